"""What the user is told of a bug, and what is noted of it: never its own words, which may quote a message."""

import os
import sys
import traceback
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from types import TracebackType
from typing import Self

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from qera_desktop.errors import QeraError

LOG = "errors.log"
_LONGEST_LOG = 100_000
_MOST_TOLD = 3
"""A bug in drawing comes again each time that its own dialog closes."""


def in_words(error: BaseException, home: Path) -> QeraError:
    """Any thread may call it."""
    match error:
        case QeraError():
            return error
        case MemoryError():
            return QeraError("This computer ran out of memory. Close other programs, and try again.")
        case OSError(strerror=str(cause), filename=name):
            return QeraError(f"{name or 'A file'} could not be used: {cause}. Check it, and try again.")
    if os.environ.get("QERA_DEBUG"):
        traceback.print_exception(error)
    _note(error, home / LOG)
    return QeraError(
        f"QERA Desktop ran into a fault of its own ({type(error).__name__}). Try again, or restart it. "
        f"To report the fault, attach {home / LOG}, which holds none of your text."
    )


class CrashHandler(QObject):
    """While it is entered, an exception that nothing caught becomes a dialog."""

    _happened = Signal(str)

    def __init__(self, window: QWidget, home: Path) -> None:
        super().__init__(window)
        self._window, self._home = window, home
        self._dialog: QWidget | None = None
        self._told: list[str] = []
        # A dialog must not open in the midst of whatever failed.
        self._happened.connect(self._tell, Qt.ConnectionType.QueuedConnection)

    def __enter__(self) -> Self:
        self._before, sys.excepthook = sys.excepthook, self._catch
        return self

    def __exit__(self, *failure: object) -> None:
        sys.excepthook = self._before

    def _catch(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if self._told.count(place := _place(error)) < _MOST_TOLD:
            self._told.append(place)
            self._happened.emit(str(in_words(error, self._home)))

    def _tell(self, message: str) -> None:
        from qera_desktop.ui.dialogs.basic import tell

        if self._dialog is None or not isValid(self._dialog) or self._dialog.isHidden():
            self._dialog = tell(self._window, "That did not work", message)


def _place(error: BaseException) -> str:
    frames = traceback.walk_tb(error.__traceback__)
    lines = (f"  {frame.f_globals.get('__name__')}:{line} in {frame.f_code.co_qualname}" for frame, line in frames)
    return "\n".join([type(error).__name__, *lines])


def _note(error: BaseException, log: Path) -> None:
    with suppress(OSError):
        log.touch(0o600)
        with log.open("a" if log.stat().st_size < _LONGEST_LOG else "w", encoding="utf-8") as file:
            file.write(f"{datetime.now():%Y-%m-%d %H:%M:%S} {_place(error)}\n")
