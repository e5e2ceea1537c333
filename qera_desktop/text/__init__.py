"""Words, dates and numbers in text, written once for every package."""
