"""From staged records to stored ones, without doubling what the library already holds."""
