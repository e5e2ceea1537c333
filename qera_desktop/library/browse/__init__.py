"""Reading what is stored: lists of records, their neighbours, and counts over time."""
