"""Opens the window, having first ruled out what would make Qt abort the process."""

import importlib.util
import sys
from pathlib import Path


def open_window(paths: list[Path]) -> int:
    if sys.platform == "linux" and (qt := importlib.util.find_spec("PySide6")) and qt.origin:
        from qera_desktop.cli.display import check_display

        check_display(Path(qt.origin).parent / "Qt" / "plugins" / "platforms")
    from qera_desktop.ui.app import run

    return run(paths)
