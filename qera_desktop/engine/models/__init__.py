"""Model files: the catalog, downloads, conversion, and those that are already on the computer."""
