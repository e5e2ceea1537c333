"""The left column: search, sources, conversations, work under way, and the ways to the other pages."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFrame, QWidget

from qera_desktop.ui.pages.models.status_bar import ModelStrip
from qera_desktop.ui.widgets.basic import Line, Pressable, SearchField, bar, beside, icon_button, picture
from qera_desktop.ui.widgets.layouts import column, frame, row


class Sidebar(QFrame):
    new_wanted = Signal()
    people_wanted = Signal()
    settings_wanted = Signal()

    def __init__(self, sources: QWidget, conversations: QWidget, *under_way: QWidget) -> None:
        super().__init__()
        self.setProperty("look", "side")
        self.setAccessibleName("Sidebar")
        keys = QKeySequence(QKeySequence.StandardKey.Find).toString(QKeySequence.SequenceFormat.NativeText)
        self.box, self.model = SearchField("Search all sources", f"Search ({keys})"), ModelStrip()
        new = icon_button("new", "New conversation", self.new_wanted.emit)
        name = bar(picture("app", 22), Line("QERA Desktop", "strong"), None, new)
        lists = column(row(self.box, margins=(4, 2, 4, 0)), sources, conversations, spacing=8, margins=(8, 8, 8, 0))
        lists.setStretch(2, 1)
        label = beside("person", Line("People"))
        label.setContentsMargins(8, 5, 8, 5)
        people = Pressable(label, "People", self.people_wanted.emit, "plain")
        others = row(people, icon_button("settings", "Settings", self.settings_wanted.emit), spacing=2)
        others.setStretch(0, 1)
        foot = frame(column(others, self.model, spacing=0, margins=(8, 6, 8, 6)), "foot")
        self.setLayout(
            layout := column(name, lists, column(*under_way, spacing=4, margins=(16, 0, 12, 8)), foot, spacing=0)
        )
        layout.setStretch(1, 1)
