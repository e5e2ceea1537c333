"""The strip above a source's records: which of them are listed, and the way to a date."""

from datetime import date

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from qera_desktop.library.browse.contents import Contents
from qera_desktop.library.browse.listing import Period, Selection
from qera_desktop.records import Scope
from qera_desktop.ui.dialogs.date_picker import choose_days
from qera_desktop.ui.widgets.basic import button
from qera_desktop.ui.widgets.chip import Chip
from qera_desktop.ui.widgets.choice_list import choose_name
from qera_desktop.ui.widgets.formatting import about_period
from qera_desktop.ui.widgets.layouts import row


class Filters(QFrame):
    chosen = Signal(Selection)
    day_wanted = Signal()
    asked = Signal(Scope)

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("look", "head")
        self._contents: Contents
        self._selection: Selection
        self._person = Chip("person", "Person", "Anyone", self._choose_person, lambda: self._change(person=None))
        self._thread = Chip("thread", "Thread", "All threads", self._choose_thread, lambda: self._change(thread=None))
        self._value = Chip("filter", "Value", "All values", self._choose_value, lambda: self._change(value=None))
        self._dates = Chip("calendar", "Dates", "All dates", self._choose_dates, lambda: self._change(period=None))
        self._ask = button("Ask about these", self._ask_about, "link")
        self._go = button("Go to date", self.day_wanted.emit, "link")
        chips = self._person, self._thread, self._value, self._dates
        self.setLayout(row(*chips, None, self._ask, self._go, spacing=6, margins=(14, 6, 10, 6)))

    def show_selection(self, contents: Contents, selection: Selection, count: int) -> None:
        self._contents, self._selection = contents, selection
        dated, period = contents.source.first is not None, selection.period
        chips = (
            (self._person, selection.person, len(contents.people) > 1),
            (self._thread, selection.thread, len(contents.threads) > 1),
            (self._value, selection.value and ": ".join(selection.value), bool(contents.categories)),
            (self._dates, about_period(period) if period else None, dated),
        )
        for chip, choice, useful in chips:
            chip.show_choice(choice)
            chip.setVisible(useful or bool(choice))
        # A question's scope knows sources, threads and days, and nothing finer.
        is_scope = count > 0 and selection == Selection(selection.source, thread=selection.thread, period=period)
        self._ask.setVisible(is_scope and not selection.is_whole and (period is None or period.is_whole_days))
        self._go.setVisible(dated and period is None)
        self.setVisible(not all(chip.isHidden() for chip, _, _ in chips))

    def _change(self, **changes: object) -> None:
        self.chosen.emit(replace(self._selection, **changes))

    def _choose_person(self) -> None:
        choose_name(self._person, "People", self._contents.people, lambda name: self._change(person=name))

    def _choose_thread(self) -> None:
        choose_name(self._thread, "Threads", self._contents.threads, lambda name: self._change(thread=name))

    def _choose_value(self) -> None:
        values = self._contents.values
        pairs = {f"{name}: {value}": (name, value) for name in self._contents.categories for value in values[name]}
        counts = {label: values[name][value] for label, (name, value) in pairs.items()}
        choose_name(self._value, "Values", counts, lambda label: self._change(value=pairs[label]))

    def _choose_dates(self) -> None:
        def chosen(start: date | None, end: date | None) -> None:
            self._change(period=Period.of_days(start, end) if start and end else None)

        choose_days(self, "Show these days only", [self._contents.source], self._days(), chosen)

    def _ask_about(self) -> None:
        thread = self._selection.thread
        self.asked.emit(Scope((self._selection.source,), *self._days(), None if thread is None else (thread,)))

    def _days(self) -> tuple[date | None, date | None]:
        period = self._selection.period
        return (period.start.date(), period.end.date()) if period else (None, None)
