"""The stored word index and vectors, which search reads."""
