"""Getting, choosing and deleting models."""
