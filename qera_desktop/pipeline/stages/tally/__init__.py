"""Stage 3: the model picks a typed query from what code offers, one small choice at a time, and SQL runs it."""
