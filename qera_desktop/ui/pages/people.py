"""The page where the user says who they are, and joins one person's names and numbers."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QFocusEvent, QShortcut
from PySide6.QtWidgets import QPushButton, QWidget

from qera_desktop.assistant import Assistant
from qera_desktop.errors import QeraError
from qera_desktop.library.people.roster import Person, Roster, Suggestion
from qera_desktop.library.people.similar_names import as_typed, phone_number
from qera_desktop.text.plurals import counted
from qera_desktop.ui.dialogs.basic import Dialog, ask_name, tell
from qera_desktop.ui.shell.appearance import appearance
from qera_desktop.ui.shell.jobs import Job, Work
from qera_desktop.ui.shell.keyboard import tab_through
from qera_desktop.ui.widgets.basic import Heading, Line, SearchField, Text, button
from qera_desktop.ui.widgets.formatting import shortened
from qera_desktop.ui.widgets.layouts import card, centered, column, row, scrolling
from qera_desktop.ui.widgets.text_table import TextTable

_SUGGESTIONS_IN_VIEW = 3
_ABOUT = (
    "Say which person you are, so that questions can use “I” and “me”. Join the names and numbers that belong to one "
    "person, so that they count together. Messages stay as they were written, and every join can be undone."
)

Listing = list[tuple[Person, str]]
"""Each person, with the text that the filter looks through."""


class PeoplePage(QWidget):
    changed = Signal()
    back_wanted = Signal()
    closed = Signal()

    def __init__(self, assistant: Assistant, work: Work) -> None:
        super().__init__()
        self._roster, self._work = assistant.people, work
        self._listing: Listing = []
        self._shown: list[Person] = []
        self._suggested: list[Suggestion] = []
        self._changing = False

        self.filter = SearchField("Filter people", "Filter by name, number or source")
        self.filter.textChanged.connect(lambda: self._show(self._selected_names()))
        self.filter.entered.connect(self._go_to_first_match)

        self.people = TextTable(
            "People. Ctrl+Space adds one to the selection", "Name", "Also writes as", "Sources", "Messages", numbers=3
        )
        self.people.setMinimumHeight(220)
        self.people.setSelectionMode(TextTable.SelectionMode.ExtendedSelection)
        self.people.selectionModel().selectionChanged.connect(self._offer)
        self._me, self._join = button("This is me", self._toggle_me), button("Join", self._join_selected)
        self._separate, self._rename = button("Separate", self._ask_separate), button("Rename…", self._ask_name)
        self._status = Line(look="small")

        self.suggestions = TextTable("Suggestions. Enter accepts one", "May be one person", "Why")
        self.suggestions.entered.connect(self._accept)
        self.suggestions.selectionModel().selectionChanged.connect(self._offer)
        self._suggestions_title, self._take = Line(look="strong"), button("Accept", self._accept)
        self._take.setAccessibleName("Accept the selected suggestion")
        self._suggestions_card = card(row(self._suggestions_title, None, self._take), self.suggestions)
        self._suggestions_card.hide()

        actions = row(self._me, self._join, self._separate, self._rename, None)
        items = (Text(_ABOUT, "muted"), self.filter, self.people, self._status, actions, self._suggestions_card)
        page = column(*items, spacing=10, margins=20)
        page.setStretchFactor(self.people, 1)
        heading = Heading(self.back_wanted.emit, self.closed.emit)
        heading.show_title("People", "")
        self.setLayout(column(heading, scrolling(centered(page, 50)), spacing=0))
        buttons = self._me, self._join, self._separate, self._rename
        tab_through(heading.back, heading.leave, self.filter, self.people, *buttons, self.suggestions, self._take)
        appearance().zoomed.connect(self._show_suggestions)
        QShortcut(Qt.Key.Key_F2, self.people, self._rename.click, context=Qt.ShortcutContext.WidgetShortcut)
        self._offer()

    def refresh(self) -> None:
        self._load(None)

    def focusInEvent(self, event: QFocusEvent) -> None:
        # With the filter as a focus proxy, Tab would jump over the heading.
        self.filter.setFocus()

    def _go_to_first_match(self) -> None:
        """It joins the selection, so that two names are joined by filtering for one and then the other."""
        if not self._shown:
            return
        chosen = self._selected_names()
        at = next((at for at, person in enumerate(self._shown) if person.name not in chosen), 0)
        flags = QItemSelectionModel.SelectionFlag
        self.people.selectionModel().setCurrentIndex(self.people.model().index(at, 0), flags.Select | flags.Rows)
        self.people.setFocus()

    def _load(self, select: set[str] | None) -> None:
        def read(job: Job) -> tuple[Listing, list[Suggestion]]:
            return [(person, _findable(person)) for person in self._roster.all()], self._roster.suggestions()

        def loaded(found: tuple[Listing, list[Suggestion]]) -> None:
            self._listing, self._suggested = found
            self._changing &= select is None
            self._show_suggestions()
            self._show(self._selected_names() if select is None else select)

        def failed(error: QeraError) -> None:
            self._changing = False
            self._status.setText(str(error))

        self._work.start("read", self, read, loaded, failed)

    def _show(self, selected: set[str]) -> None:
        """Whoever is selected stays in view under any filter, above the matches."""
        typed = as_typed(self.filter.text())
        wanted = [number.lstrip("+0")] if (number := phone_number(typed)) else typed.split()
        matching = [person for person, text in self._listing if all(word in text for word in wanted)]
        names = {person.name for person in matching}
        kept = selected - names
        self._shown = [person for person, _ in self._listing if person.name in kept] + matching
        self.people.show_rows(len(self._shown), partial(_cells, self._shown))
        self.people.select([at for at, person in enumerate(self._shown) if person.name in selected])
        self._offer()

    def _show_suggestions(self) -> None:
        suggested, table = self._suggested, self.suggestions
        at = min(max(table.currentIndex().row(), 0), len(suggested) - 1)
        table.show_rows(len(suggested), lambda at: (_proposal(suggested[at]), suggested[at].reason))
        table.select([at] if suggested else [])
        table.horizontalHeader().hide()
        table.setFixedHeight(table.verticalHeader().defaultSectionSize() * min(len(suggested), _SUGGESTIONS_IN_VIEW))
        self._suggestions_title.setText(counted(len(suggested), "suggestion"))
        self._suggestions_card.setVisible(bool(suggested))

    def _offer(self) -> None:
        chosen = self._selected()
        self._me.setText("This is not me" if len(chosen) == 1 and chosen[0].is_me else "This is me")
        self._enable(self._me, len(chosen) == 1)
        self._enable(self._join, len(chosen) > 1)
        self._enable(self._separate, len(chosen) == 1 and bool(chosen[0].other_names))
        self._enable(self._rename, len(chosen) == 1)
        self._enable(self._take, self.suggestions.selectionModel().hasSelection())
        everyone = counted(len(self._listing), "person", "people")
        if not self._listing:
            self._status.setText("Nobody writes in your sources yet.")
        elif len(chosen) > 1:
            self._status.setText(f"{len(chosen):,} selected")
        else:
            shown = everyone if len(self._shown) == len(self._listing) else f"{len(self._shown):,} of {everyone}"
            self._status.setText(f"{shown}. To join several, select them with Ctrl or Shift.")

    def _enable(self, action: QPushButton, enabled: bool) -> None:
        if action.hasFocus() and not enabled:
            self.people.setFocus()
        action.setEnabled(enabled)

    def _selected(self) -> list[Person]:
        ranges = self.people.selectionModel().selection().toList()
        rows = {at for some in ranges for at in range(some.top(), some.bottom() + 1)}
        return [self._shown[at] for at in sorted(rows)]

    def _selected_names(self) -> set[str]:
        return {person.name for person in self._selected()}

    def _change(self, task: Callable[[], Sequence[Person]]) -> None:
        """The persons that the task returns are selected afterwards."""

        def done(persons: Sequence[Person]) -> None:
            self._load({person.name for person in persons})
            self.changed.emit()

        def failed(error: QeraError) -> None:
            self._load(self._selected_names())
            tell(self, "Nothing was changed", str(error))

        # A second press would act on a list that is about to change.
        if not self._changing:
            self._changing = True
            self._status.setText("Saving…")
            self._work.start("write", self, lambda job: task(), done, failed)

    def _toggle_me(self) -> None:
        (person,) = self._selected()

        def toggle() -> list[Person]:
            if not person.is_me:
                return [self._roster.set_me(person.name)]
            self._roster.clear_me()
            return [person]

        self._change(toggle)

    def _join_selected(self) -> None:
        names = [person.name for person in self._selected()]
        self._change(lambda: [self._roster.join(names)])

    def _accept(self) -> None:
        for index in self.suggestions.selectionModel().selectedRows():
            self._change(partial(_take_up, self._roster, self._suggested[index.row()]))

    def _ask_name(self) -> None:
        (person,) = self._selected()

        def named(name: str) -> None:
            self._change(lambda: [self._roster.rename(person.name, name)])

        ask_name(self, "Rename this person", person.name, named)

    def _ask_separate(self) -> None:
        (person,) = self._selected()

        def separate(name: str, entirely: bool = False) -> None:
            dialog.accept()
            self._change(partial(self._roster.separate, name, entirely))

        if len(person.senders) <= 2:
            self._change(partial(self._roster.separate, person.name, True))
            return
        rows = []
        for sender in person.senders:
            action = button("Separate", partial(separate, sender.name))
            action.setAccessibleName(f"Separate {sender.name}")
            rows.append(row(Line(sender.name), Line(counted(sender.records, "message"), "small"), None, action))
        dialog = Dialog(self, f"Which sender is not {shortened(person.name, 60)}?", *rows)
        dialog.offer("Separate all", partial(separate, person.name, True))
        dialog.offer("Cancel", default=True)
        dialog.open()


def _take_up(roster: Roster, suggestion: Suggestion) -> list[Person]:
    first, *others = suggestion.names
    return [roster.join(suggestion.names) if others else roster.set_me(first)]


def _proposal(suggestion: Suggestion) -> str:
    *others, last = suggestion.names
    return f"Join {', '.join(others)} and {last}" if others else f"Mark {last} as you"


def _findable(person: Person) -> str:
    names = [person.name, *person.other_names]
    return as_typed(" ".join([*names, *filter(None, map(phone_number, names)), *person.sources]))


def _cells(persons: Sequence[Person], at: int) -> tuple[str, ...]:
    person = persons[at]
    name = person.name + (" (you)" if person.is_me else "")
    return name, ", ".join(person.other_names), ", ".join(person.sources), f"{person.records:,}"
