"""A source at a glance: its figures, charts, columns and a few questions to start with."""
