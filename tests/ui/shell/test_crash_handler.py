import sqlite3

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QDialog, QPushButton
from ui.driving import shown, text_of

from qera_desktop.assistant import Assistant
from qera_desktop.errors import QeraError
from qera_desktop.ui.app import open_library
from qera_desktop.ui.shell.crash_handler import CrashHandler
from qera_desktop.ui.shell.single_instance import SingleInstance

SECRET = "the door code is 9038"


def fail(*_):
    raise KeyError(SECRET)


@pytest.mark.parametrize("where", ["slot", "lane"])
def test_a_bug_is_explained_and_noted_without_its_words(user, home, capfd, where):
    with CrashHandler(user.window, home):
        if where == "slot":
            QTimer.singleShot(0, fail)
        else:
            user.window.work.start("read", user.window, fail, print)
        told = text_of(user.dialog())
    log = (home / "errors.log").read_text()
    assert "Try again" in told
    assert "KeyError" in log
    assert "in fail" in log
    assert "9038" not in told + log + "".join(capfd.readouterr())


def test_a_bug_that_keeps_coming_does_not_lock_the_user_in(user, home):
    dialogs = []
    with CrashHandler(user.window, home):
        for _ in range(5):
            QTimer.singleShot(0, fail)
            user.qtbot.wait(20)
            dialogs.append(len([each.reject() for each in shown(user.window, QDialog)]))
    assert dialogs == [1, 1, 1, 0, 0]


def damage_the_library(home):
    (home / "library.db").write_bytes(b"not a database " * 500)
    return home / "library.db"


def date_the_library_ahead(home):
    Assistant(home).close()
    with sqlite3.connect(home / "library.db") as db:
        db.execute("UPDATE _sqlite_migrations SET name = 'from the future' WHERE rowid = 1")
    db.close()
    return home / "library.db"


def damage_the_settings(home):
    (home / "settings.json").write_text('{"zoom": ')
    return home / "settings.json"


def answer_the_dialog(button, first=lambda: None):
    told = []

    def answer():
        told.append(text_of(dialog := QApplication.activeModalWidget()))
        first()
        next(each for each in shown(dialog, QPushButton) if each.text() == button).click()

    QTimer.singleShot(0, answer)
    return told


@pytest.mark.parametrize(
    ("spoil", "advice"),
    [(damage_the_library, "move it away"), (date_the_library_ahead, "Update the app"), (damage_the_settings, "delete")],
)
def test_what_prevents_the_start_is_explained_and_left_untouched(themed_app, home, spoil, advice):
    home.mkdir()
    before = (file := spoil(home)).read_bytes()
    told = answer_the_dialog("Quit")
    with SingleInstance(home) as instance, pytest.raises(QeraError):
        open_library(instance, [])
    assert advice in told[0]
    assert file.read_bytes() == before


def test_the_start_goes_on_with_its_paths_once_the_cause_is_mended(themed_app, home, cabin_chat):
    home.mkdir()
    answer_the_dialog("Try again", damage_the_settings(home).unlink)
    received = []
    with SingleInstance(home) as instance, open_library(instance, [cabin_chat]):
        instance.deliver_to(received.extend)
    assert received == [cabin_chat]
