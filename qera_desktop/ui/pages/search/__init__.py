"""The search page, its results, and the index that is built in the background."""
