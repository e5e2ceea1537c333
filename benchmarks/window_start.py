"""One start for window_speed.py, of `qera` or of a bare window. Prints the clock and the CPU time once it is usable."""

import os
import sys
import time
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QLabel, QMainWindow

run_loop = QApplication.exec


def watch(app: QApplication) -> int:
    window: Any = next(each for each in app.topLevelWidgets() if isinstance(each, QMainWindow))

    def check() -> None:
        if window.windowHandle().isExposed() and (sys.argv[1] == "bare" or window.sources.all):
            window.repaint()
            print(time.time(), time.thread_time(), flush=True)
            os._exit(0)

    timer = QTimer(interval=1)
    timer.timeout.connect(check)
    timer.start()
    return run_loop()


if __name__ == "__main__":
    QApplication.exec = watch  # type: ignore[method-assign, assignment]
    if sys.argv[1] == "bare":
        app, bare = QApplication([]), QMainWindow()
        bare.setCentralWidget(QLabel("A bare window"))
        bare.resize(1240, 780)
        bare.show()
        app.exec()
    else:
        from qera_desktop import cli

        cli.run([])
