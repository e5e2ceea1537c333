"""Sources and the rows behind a figure, read a page at a time."""
