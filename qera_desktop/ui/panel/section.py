"""A part of the panel that folds away under its heading."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import partial
from time import perf_counter

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from qera_desktop.pipeline.results import Removal
from qera_desktop.ui.keyboard import tab_through
from qera_desktop.ui.parts import Line, Pressable, Text, card, column, discard, frame, picture, row
from qera_desktop.ui.theme import icon

_FIRST_CARDS = 6
"""So many are in sight, and are made at once. The rest are made a few at a time."""
_SECONDS_AT_ONCE = 0.008

Card = partial[QWidget]
"""Makes a widget from arguments that say all about it, so that equal cards are one and the same widget."""


class Section(QWidget):
    def __init__(self, title: str, unfolded: bool = True) -> None:
        super().__init__()
        self._arrow, self._summary = picture("open"), Line(look="small")
        heading = row(self._arrow, Line(title, "strong"), None, self._summary, spacing=4, margins=(2, 5, 6, 5))
        self._heading = Pressable(heading, title, lambda: self.unfold(self._body.isHidden()), "plain")
        self._items = column(spacing=6)
        self._made: dict[Hashable, QWidget] = {}
        self._to_come: Iterator[tuple[int, Hashable, Card]] = iter(())
        self._next = QTimer(self, singleShot=True, interval=0)
        self._next.timeout.connect(self._build_more)
        self._nothing = aside("")
        self._body = frame(column(self._nothing, self._items, spacing=0, margins=(0, 0, 0, 10)))
        self.setLayout(column(self._heading, self._body, spacing=4))
        self.setFocusProxy(self._heading)
        self.unfold(unfolded)

    @property
    def complete(self) -> bool:
        return not self._next.isActive()

    def unfold(self, unfolded: bool = True) -> None:
        self._body.setVisible(unfolded)
        self._arrow.setPixmap(icon("open" if unfolded else "next").pixmap(16, 16))
        self._heading.setAccessibleDescription("Expanded" if unfolded else "Collapsed")

    def fill(self, summary: str, cards: Iterable[Card], or_else: str = "") -> None:
        """Keeps the widgets of cards that are there already, so that a live update leaves focus and scroll alone."""
        seen: Counter[Hashable] = Counter()
        wanted: dict[Hashable, Card] = {}
        for each in cards:
            seen[key := (each.func, each.args)] += 1
            wanted[key, seen[key]] = each
        for gone in self._made.keys() - wanted.keys():
            self._items.removeWidget(self._made[gone])
            discard(self._made.pop(gone))
        self._summary.setText(summary)
        self._nothing.setText(or_else)
        self._nothing.setVisible(not wanted)
        self._to_come = ((at, key, each) for at, (key, each) in enumerate(wanted.items()))
        self._build_more()

    def _build_more(self) -> None:
        """Hundreds of cards at once would hold the window up."""
        deadline, changed = perf_counter() + _SECONDS_AT_ONCE, False
        for at, key, make in self._to_come:
            if key not in self._made:
                self._made[key] = make()
            if self._items.indexOf(self._made[key]) != at:
                self._items.removeWidget(self._made[key])
                self._items.insertWidget(at, self._made[key])
                changed = True
                if at >= _FIRST_CARDS and perf_counter() > deadline:
                    self._next.start()
                    return
        self._next.stop()
        if changed:
            tab_through(self._heading, self._items)


def aside(text: str, look: str = "small") -> Text:
    made = Text(text, look)
    made.setContentsMargins(4, 2, 4, 0)
    return made


def removals(heading: str, removed: Sequence[Removal]) -> list[Card]:
    return [partial(aside, heading, "label"), *(partial(_removal, each) for each in removed)] if removed else []


def _removal(removal: Removal) -> QWidget:
    return card(Text(removal.what), Text(removal.reason, "small"), look="removed", spacing=2)
