"""llama.cpp inside the model's process: contexts, tokens, templates and snapshots."""
