from scratch_library import drop, library, read  # noqa: F401
