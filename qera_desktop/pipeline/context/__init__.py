"""The three ways to read a scope: whole, gathered by search, or everything window by window."""
