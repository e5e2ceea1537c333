"""A program that starts the window as `qera` does, and then uses it: at_the_window.py ERRAND CHAT [EXPORT]."""

import os
import signal
import sys
from pathlib import Path

import psutil
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit
from pytestqt.qt_compat import qt_api
from pytestqt.qtbot import QtBot
from ui.driving import User, highlighted, shown

from qera_desktop import cli
from qera_desktop.pipeline.calls import Calls
from qera_desktop.ui import app
from qera_desktop.ui.panel.evidence import Quote
from qera_desktop.ui.shell.window import Window

PATIENCE = 120


class Visitor(User):
    def __init__(self):
        qt_api.set_qt_api("pyside6")
        self.qtbot = QtBot(None)
        [self.window] = [each for each in QApplication.topLevelWidgets() if isinstance(each, Window)]
        self.window.resize(1240, 780)
        self.activate(self.window)
        self.settle(PATIENCE)


def ask_click_and_export(user, export):
    user.ask("Where is the quokka?", PATIENCE)
    quote = shown(user.window.panel, Quote)[0]
    user.click(quote)
    user.settle()
    view = user.window.reader.view
    assert highlighted(view.message(view.current)) == quote.evidence.quote
    user.window.conversations.export(1)
    [dialog] = shown(user.window, QFileDialog)
    dialog.findChild(QLineEdit, "fileNameEdit").setText(export)
    dialog.accept()
    user.settle()


def die_in_mid_read(user):
    def report(self, done=0, total=0, *more):
        if 0 < done < total:
            print(*(child.pid for child in psutil.Process().children(recursive=True)), flush=True)
            os.kill(os.getpid(), signal.SIGKILL)

    Calls.report = report
    user.ask("Where is the quokka?", PATIENCE)


class Visited(QApplication):
    def exec(self):
        errand, chat, *more = sys.argv[1:]
        user = Visitor()
        user.add(Path(chat))
        globals()[errand](user, *more)
        user.window.close()
        return 0


if __name__ == "__main__":
    app.QApplication = Visited
    sys.exit(cli.run([]))
