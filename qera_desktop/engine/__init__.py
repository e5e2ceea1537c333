"""The models: getting them, and running them with llama.cpp in a process of their own."""
