"""Starts the window, and ends its background work when it closes."""

import gc
import locale
import os
import signal
import sys
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEventLoop, QSettings, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from qera_desktop.errors import QeraError
from qera_desktop.folders import default_home, private_folder
from qera_desktop.ui.shell.appearance import appearance
from qera_desktop.ui.shell.crash_handler import CrashHandler
from qera_desktop.ui.shell.single_instance import SingleInstance
from qera_desktop.ui.shell.theme import icon

if TYPE_CHECKING:
    from qera_desktop.assistant import Assistant


def run(paths: list[Path]) -> int:
    """Opens the window, or has the one that is open import the paths. Returns the exit status."""
    # Starting up makes many objects and no garbage.
    gc.disable()
    app = QApplication(sys.argv[:1])
    # Qt has taken on the system's locale, which would put its month names into English prompts and labels.
    locale.setlocale(locale.LC_TIME, "C")
    app.setApplicationName("QERA Desktop")
    app.setDesktopFileName("qera")
    app.setWindowIcon(icon("app"))
    # Drawing calls into Python many times, and each call would wait 5 ms for a thread that is busy importing.
    sys.setswitchinterval(0.0005)
    _close_on_interrupt(app)
    with SingleInstance(default_home()) as instance:
        if (assistant := open_library(instance, paths)) is None:
            return 0
        with assistant:
            return _run_window(app, assistant, instance)


def open_library(instance: SingleInstance, paths: list[Path]) -> Assistant | None:
    """None if another window has taken the paths."""
    while True:
        try:
            private_folder(instance.home)
            if not instance.claim(paths):
                return None
            _load_sqlite_utils()
            from qera_desktop.assistant import Assistant

            return Assistant(instance.home)
        except (QeraError, OSError) as error:
            if not _wants_another_try(error, instance.home):
                raise


def _load_sqlite_utils() -> None:
    """Left alone, it loads NumPy and pandas for `Table.insert` and `Table.create`, which never get their values."""
    hidden = {"numpy", "pandas"} - sys.modules.keys()
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        import_module("sqlite_utils")
    finally:
        for name in hidden:
            del sys.modules[name]


def _wants_another_try(error: QeraError | OSError, home: Path) -> bool:
    """Started from a desktop icon, there is no terminal to read the error in."""
    from qera_desktop.ui.dialogs.basic import Dialog, show_folder
    from qera_desktop.ui.widgets.basic import Text, button

    reason = str(error)
    if isinstance(error, OSError):
        reason = f"{error.filename or home} cannot be used: {error.strerror}. Check it, or set QERA_HOME to a folder."
    appearance().use("system", 100)
    owner, loop = QWidget(), QEventLoop()
    appearance().dress(owner)
    dialog = Dialog(owner, "QERA Desktop cannot start", Text(reason))
    if home.is_dir():
        dialog.add_aside(button("Show the folder", lambda: show_folder(home), "link"))
    dialog.offer("Try again", lambda: None)
    dialog.offer("Quit", default=True)
    dialog.finished.connect(loop.exit)
    dialog.open()
    return loop.exec() == Dialog.DialogCode.Accepted


def _run_window(app: QApplication, assistant: Assistant, instance: SingleInstance) -> int:
    from qera_desktop.ui.shell.menus import add_menus
    from qera_desktop.ui.shell.window import Window

    # Qt's own file dialog would store the folders that it has been to, and their names may be sources'.
    QSettings.setPath(QSettings.Format.NativeFormat, QSettings.Scope.UserScope, os.devnull)
    window = Window(assistant)
    add_menus(window)
    with CrashHandler(window, assistant.home):
        window.show()
        instance.deliver_to(window.come_forward)
        # What exists by now lasts for the whole run. A collection that went through it would stall the window.
        gc.freeze()
        gc.enable()
        try:
            return app.exec()
        finally:
            instance.stop_listening()
            window.work.join()


def _close_on_interrupt(app: QApplication) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: QTimer.singleShot(0, QApplication.closeAllWindows))
    # Python handles a signal only when Python code runs.
    timer = QTimer(app, interval=300)
    timer.timeout.connect(lambda: None)
    timer.start()
