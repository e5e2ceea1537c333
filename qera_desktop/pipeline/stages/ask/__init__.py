"""Stage 1: what the reply must deliver, and what must be found for it."""
