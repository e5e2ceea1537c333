"""The window. app.py starts it, and window.py lays it out."""
