import threading
from datetime import datetime
from threading import Event

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QLineEdit
from ui.driving import shown, text_of

from qera_desktop.assistant import Assistant
from qera_desktop.library.ingest.commit import import_transaction
from qera_desktop.library.ingest.staging import NewRecord, NewSource
from qera_desktop.library.people.roster import who_is_who
from qera_desktop.ui.pages.people import PeoplePage
from qera_desktop.ui.shell.jobs import Work


class Page:
    def __init__(self, qtbot, chats):
        self.qtbot, self.assistant = qtbot, Assistant()
        for name, senders in chats.items():
            records = [
                NewRecord(f"{name} {at}", datetime(2025, 3, 1), who, "message") for at, who in enumerate(senders)
            ]
            with import_transaction(self.assistant.library, Event()) as taking:
                taking.add(NewSource(name, name, "chat", records))
                taking.commit(assumed=False)
        self.work = Work(QApplication.instance(), self.assistant.home)
        self.page = PeoplePage(self.assistant, self.work)
        self.page.resize(800, 640)
        self.page.show()
        self.page.refresh()
        self.page.setFocus()
        self.settle()

    def settle(self):
        self.qtbot.waitUntil(lambda: not self.work.busy, timeout=20_000)
        top = (shown(self.page, QDialog) or [self.page])[-1]
        top.activateWindow()
        self.qtbot.waitUntil(top.isActiveWindow)
        return top

    def keys(self, sequence):
        QTest.keySequence(self.settle().windowHandle(), QKeySequence(sequence))
        self.settle()

    def pick(self, text):
        self.page.filter.setFocus()
        self.page.filter.selectAll()
        QTest.keyClicks(self.page.filter, text)
        self.keys("Down")

    def press(self, name):
        buttons = shown(self.page, QAbstractButton)
        next(each for each in reversed(buttons) if name in (each.text(), each.accessibleName())).click()
        self.settle()

    def column(self, at, table=None):
        model = (table or self.page.people).model()
        return [model.index(row, at).data() for row in range(model.rowCount())]

    @property
    def people(self):
        return who_is_who(self.assistant.library)


@pytest.fixture
def opening(themed_app, qtbot):
    opened = []

    def start(**chats):
        opened.append(Page(qtbot, chats))
        return opened[-1]

    yield start
    for one in opened:
        one.work.join()
        one.page.close()
        one.page.deleteLater()
        one.assistant.close()


@pytest.fixture
def open(opening):
    return opening(family=["Ána Silva"] * 3 + ["Tom"] * 2, work=["ana.silva", "+49 170 1234567"])


def test_two_names_are_joined_and_separated_from_the_keyboard(open, qtbot):
    open.pick("ana silva fam")
    open.pick("01701234567")
    assert open.column(0) == ["Ána Silva", "+49 170 1234567"]
    with qtbot.waitSignal(open.page.changed):
        open.keys("Tab, Return")

    assert open.people.name("+49 170 1234567") == "Ána Silva"
    assert (open.column(1), open.column(2), open.column(3)) == (["+49 170 1234567"], ["family, work"], ["4"])
    open.keys("Tab, Tab, Return")
    assert open.people.names == {}


def test_me_is_set_and_cleared(open):
    open.pick("tom")
    open.press("This is me")
    assert (open.people.me, open.column(0)) == ("Tom", ["Tom (you)"])
    open.press("This is not me")
    assert open.people.me is None


def test_a_suggestion_changes_nothing_until_it_is_accepted(open):
    assert open.column(0, open.page.suggestions) == ["Join Ána Silva and ana.silva"]
    assert open.people.names == {}
    open.page.suggestions.setFocus()
    open.keys("Return")

    assert open.people.name("ana.silva") == "Ána Silva"
    assert not open.page.suggestions.isVisible()


def test_one_of_three_senders_is_separated(open):
    for name in ("silva family", "ana.silva", "+49"):
        open.pick(name)
    open.press("Join")
    open.press("Separate")
    open.press("Separate +49 170 1234567")

    assert open.people.senders("Ána Silva") == ("Ána Silva", "ana.silva")


def test_a_name_that_is_taken_is_refused_in_words(open):
    open.pick("+49")
    for name, outcome in (("tom", "somebody else's name"), ("Mum", "1 of 4 people")):
        open.page.people.setFocus()
        open.keys("F2")
        open.settle().findChild(QLineEdit).setText(name)
        open.press("Rename")
        assert outcome in text_of(open.page)
        open.keys("Escape")

    assert open.people.name("+49 170 1234567") == "Mum"


def test_names_stay_text(opening):
    open = opening(chat=["<b>Ana</b> &amp;"])
    index = open.page.people.model().index(0, 0)

    assert index.data() == "<b>Ana</b> &amp;"
    assert "<b>" not in index.data(Qt.ItemDataRole.ToolTipRole)


def test_thousands_of_senders_are_filtered_without_the_library_on_the_windows_thread(opening, monkeypatch):
    open = opening(irc=[f"nick{number}" for number in range(5000)])
    library, threads = open.assistant.library, set()
    reading = library.reading
    monkeypatch.setattr(library, "reading", lambda: threads.add(threading.current_thread()) or reading())
    open.page.refresh()
    open.pick("nick499")
    open.keys("Ctrl+A")
    open.press("Join")

    assert "1 of 4,990 people" in text_of(open.page)
    assert threads
    assert threading.main_thread() not in threads


def test_an_empty_library_says_so_and_the_page_can_be_left(opening, qtbot):
    open = opening()

    assert "Nobody writes" in text_of(open.page)
    with qtbot.waitSignal(open.page.closed):
        open.press("Back to the conversation")
