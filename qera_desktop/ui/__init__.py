"""The window. app.py starts it, and shell/window.py lays it out."""
