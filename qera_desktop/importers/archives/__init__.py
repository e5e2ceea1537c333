"""Folders and zips, and the limits on all that is imported."""
