"""The main window and all that surrounds its pages."""
