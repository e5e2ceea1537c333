"""The saved conversations, newest first, and a search through them."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from qera_desktop.assistant import Assistant
from qera_desktop.library.conversations import Conversation, Match
from qera_desktop.ui.dialogs.basic import ask_name, confirm
from qera_desktop.ui.pages.chat.exporting import Exporting
from qera_desktop.ui.shell.jobs import Job, Work
from qera_desktop.ui.shell.keyboard import on_escape
from qera_desktop.ui.sidebar.entries import Entry, EntryList
from qera_desktop.ui.widgets.basic import Line, SearchField, Text, icon_button
from qera_desktop.ui.widgets.formatting import moment
from qera_desktop.ui.widgets.layouts import column, row


class Conversations(QWidget):
    changed = Signal()
    deleted = Signal(int)

    def __init__(self, assistant: Assistant, work: Work) -> None:
        super().__init__()
        self._saved, self._work = assistant.conversations, work
        self.all: dict[int, Conversation] = {}
        self._matches: dict[int, Match] | None = None
        self._searching: Job | None = None
        self._shown: tuple[int | None, Entry | None] = None, None
        self._exporting = Exporting(self, assistant.library, work)
        self._find = icon_button("search", "Search the conversations", self._toggle_search)
        self.field = SearchField("Words in a conversation", "Search conversations")
        self._no_match = Text("No conversation has all of these words.", "small")
        self._no_match.setContentsMargins(8, 4, 8, 0)
        self._no_match.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.list = EntryList("Conversations", "Your questions and their answers are kept here.", "Delete…")
        heading = row(Line("Conversations", "label"), None, self._find, margins=(8, 0, 0, 0))
        self.setLayout(layout := column(heading, self.field, self._no_match, self.list, spacing=4))
        layout.setStretchFactor(self._no_match, 1)
        on_escape(self.field, self._toggle_search)
        self.field.hide()
        self._no_match.hide()
        self.field.textChanged.connect(self._search)
        self.field.entered.connect(self._enter_list)
        self.list.more_actions = {"Export…": self.export}
        self.list.rename_wanted.connect(self.rename)
        self.list.removal_wanted.connect(self.delete)

    def refresh(self) -> None:
        def loaded(conversations: list[Conversation]) -> None:
            before, self.all = self.all, {each.id: each for each in conversations}
            for id in before.keys() - self.all.keys():
                self.deleted.emit(id)
            self._search()
            self.changed.emit()

        self._work.start("read", self, lambda job: self._saved.all(), loaded)

    def show_list(self, active: int | None, pending: Entry | None) -> None:
        """`pending` is the conversation with a question that has no answer, which may not be saved yet."""
        self._shown = active, pending
        if self._matches is None:
            entries = {pending.id: pending} if pending else {}
            for id, each in self.all.items():
                entries[id] = Entry(id, each.title, entries[id].detail if id in entries else moment(each.updated))
        else:
            found = (each for each in self._matches.values() if each.id in self.all)
            entries = {each.id: Entry(each.id, each.title, each.excerpt or moment(each.updated)) for each in found}
        self.list.show_entries(list(entries.values()))
        self.list.set_active(active)
        unmatched = self._matches is not None and not entries
        self._no_match.setVisible(unmatched)
        self.list.setVisible(not unmatched)

    def begin_search(self) -> None:
        self.field.show()
        self.field.setFocus()
        self.field.selectAll()

    def found_at(self, id: int) -> int | None:
        """The turn of a conversation, counted from 0, that the search has found."""
        return self._matches[id].turn if self._matches and id in self._matches else None

    def export(self, id: int) -> None:
        if id in self.all:
            self._exporting.conversation(id, self.all[id].title)

    def rename(self, id: int) -> None:
        def named(title: str) -> None:
            self._work.start("write", self, lambda job: self._saved.rename(id, title), lambda _: self.refresh())

        if id in self.all:
            ask_name(self, "Rename this conversation", self.all[id].title, named)

    def delete(self, id: int) -> None:
        def erase() -> None:
            self.deleted.emit(id)
            self._work.start("write", self, lambda job: self._saved.delete(id), lambda _: self.refresh())

        if id in self.all:
            message = "Its questions and answers are erased. The sources stay."
            confirm(self, f"Delete “{self.all[id].title}”?", message, "Delete", erase)
        else:
            message = "If it is still running it stops, and a draft that is already written is kept."
            confirm(self, "Give up on this question?", message, "Give up", lambda: self.deleted.emit(id))

    def _toggle_search(self) -> None:
        if self.field.isHidden():
            self.begin_search()
        else:
            self.field.clear()
            self.list.setFocus()
            self.field.hide()

    def _enter_list(self) -> None:
        if self.list.count():
            self.list.setCurrentRow(0)
            self.list.setFocus(Qt.FocusReason.TabFocusReason)

    def _search(self) -> None:
        def found(matches: list[Match]) -> None:
            if self._searching is job:
                self._matches = {each.id: each for each in matches}
                self.show_list(*self._shown)

        if self._searching is not None:
            self._searching.stop.set()
            self._searching = None
        if text := self.field.text().strip():
            self._searching = job = self._work.start("search", self, lambda job: self._saved.search(text), found)
        elif self._matches is not None:
            self._matches = None
            self.show_list(*self._shown)
