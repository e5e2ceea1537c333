"""The SQLite file: connections, migrations and how values are spelled in SQL."""
