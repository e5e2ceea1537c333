from dropping import drop, library, read  # noqa: F401
