"""The model's child process, and how the product talks to it."""
