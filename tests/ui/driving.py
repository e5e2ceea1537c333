"""Drives the window as a person would: with drops, clicks and keys."""

import json

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QLabel

from qera_desktop.ui.pages.reader.rows import PAGE
from qera_desktop.ui.pages.search.page import SearchPage
from qera_desktop.ui.panel.evidence import Quote
from qera_desktop.ui.shell.menus import add_menus
from qera_desktop.ui.shell.window import Window
from qera_desktop.ui.widgets.formatting import records_title
from qera_desktop.ui.widgets.rich_text import RichText

OFFSCREEN_LIMITS = r"This plugin does not support .*\n?"
"""What Qt's offscreen platform says of any window with a minimum size, and of any pop-up."""
LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def shown(parent, kind):
    return [each for each in parent.findChildren(kind) if each.isVisible()]


def text_of(parent):
    """Everything that can be read on the widget."""
    texts = [each.text() for each in shown(parent, QLabel) + shown(parent, QAbstractButton)]
    texts += [each.toPlainText() for each in shown(parent, RichText)]
    return "\n".join(texts).replace("\u200b", "")


def files(*paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    return data


def plain_text(text):
    data = QMimeData()
    data.setText(text)
    return data


def telegram(path, *messages, name="Climbing"):
    """Writes an export. A message is a sender, the seconds since noon UTC on 1 March 2025, a text and any more keys."""

    def entry(id, sender, seconds, text, more=()):
        time = {"date": "2025-03-01T12:00:00", "date_unixtime": str(1740830400 + seconds)}
        return (
            {"id": id, "type": "message", "from": sender, "from_id": f"user{sender}", "text": text} | time | dict(more)
        )

    entries = [entry(id, *message) for id, message in enumerate(messages, 1)]
    path.write_text(json.dumps({"name": name, "type": "private_group", "id": 1, "messages": entries}))
    return path


def text_messages(path, *messages):
    """Writes an SMS backup, which has a thread for each contact. A message is a contact, a day of March and a text."""
    line = '<sms address="{0}" contact_name="{0}" type="1" date="{1}" body="{2}"/>'
    lines = (line.format(who, (1740744000 + 86400 * day) * 1000, text) for who, day, text in messages)
    path.write_text(f'<?xml version="1.0"?><smses count="{len(messages)}">{"".join(lines)}</smses>')
    return path


def texts(view):
    """Of the first page of a list of records."""
    return [view.rows.at(row).record.text for row in range(min(view.rows.count, PAGE))]


class User:
    def __init__(self, qtbot, assistant):
        self.qtbot, self.assistant = qtbot, assistant
        self.window = Window(assistant)
        add_menus(self.window)
        self.window.resize(1240, 780)
        self.window.show()
        self.activate(self.window)
        self.settle()

    def activate(self, widget):
        widget.activateWindow()
        self.wait(widget.isActiveWindow)

    def wait(self, condition, seconds=10):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=seconds * 1000)
        QApplication.processEvents()

    def settle(self, seconds=20):
        self.wait(
            lambda: (
                not self.window.work.busy and not any(each.searching for each in self.window.findChildren(SearchPage))
            ),
            seconds,
        )
        self.qtbot.wait(1)

    def close(self):
        for dialog in shown(self.window, QDialog):
            dialog.reject()
        self.window.close()
        self.window.work.join()
        self.window.deleteLater()
        self.qtbot.wait(1)
        self.assistant.close()

    def drop(self, data, onto=None):
        """Sends the events to the native window, which finds the widget that takes them, as a real drop does."""
        onto = onto or self.window
        point = onto.mapTo(self.window, onto.rect().center())
        actions = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction
        for kind in (QDragEnterEvent, QDropEvent):
            event = kind(QPointF(point), actions, data, LEFT, PLAIN)
            QApplication.sendEvent(self.window.windowHandle(), event)
        return event

    def add(self, *paths):
        self.drop(files(*paths))
        self.settle()

    def click(self, widget, point=None):
        assert widget.isVisible()
        QTest.mouseClick(widget, LEFT, PLAIN, point or widget.rect().center())
        QApplication.processEvents()

    def press(self, name, within=None):
        buttons = shown(within or self.window, QAbstractButton)
        matches = [each for each in buttons if name in (each.text().strip(), each.accessibleName())]
        assert matches, f"no button {name!r} among {[each.text() or each.accessibleName() for each in buttons]}"
        self.click(matches[0])

    def keys(self, sequence):
        top = (shown(self.window, QDialog) or [self.window])[-1]
        self.activate(top)
        QTest.keySequence(top.windowHandle(), QKeySequence(sequence))
        QApplication.processEvents()

    def type(self, text):
        self.activate((shown(self.window, QDialog) or [self.window])[-1])
        QTest.keyClicks(QApplication.focusWidget(), text)

    def send(self, question):
        self.keys("Ctrl+3")
        self.type(question)
        self.keys("Return")

    def ask(self, question, seconds=20):
        self.send(question)
        self.settle(seconds)

    def dialog(self):
        self.wait(lambda: shown(self.window, QDialog))
        return shown(self.window, QDialog)[-1]

    def click_entry(self, entries, row, tick=False):
        area = entries.visualItemRect(entries.item(row))
        self.click(entries.viewport(), QPoint(14 if tick else 80, area.center().y()))

    def open_source(self, row=0):
        """Returns the source's overview."""
        self.click_entry(self.window.sources.list, row)
        self.settle()
        return self.window.reader.overview

    def read_source(self, row=0):
        """Returns the view of the source's records."""
        self.open_source(row)
        self.press(records_title(self.window.reader.source), self.window.reader)
        self.settle()
        return self.window.reader.view

    def pick(self, chip, name):
        """Chooses from a filter's list by typing the name."""
        self.press(chip)
        self.wait(QApplication.activePopupWidget)
        field = QApplication.activePopupWidget().focusWidget()
        QTest.keyClicks(field, name)
        QTest.keyClick(field, Qt.Key.Key_Return)
        self.settle()

    def quote(self, number):
        return next(each for each in shown(self.window.panel, Quote) if each.evidence.number == number)

    @property
    def turn(self):
        return self.window.chat.transcript.selected


def names(entries):
    return [entries.item(row).text() for row in range(entries.count())]


def highlighted(message):
    """The words that Qt draws on a background, cut by Qt's own UTF-16 offsets."""
    units = message.text.text().encode("utf-16-le")
    runs = [run for run in message.text.formats() if run.format.background().style() != Qt.BrushStyle.NoBrush]
    return "".join(units[2 * run.start : 2 * (run.start + run.length)].decode("utf-16-le") for run in runs)
