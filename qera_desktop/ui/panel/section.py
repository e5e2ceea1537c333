"""A part of the panel that folds away under its heading."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from itertools import islice
from math import ceil
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from qera_desktop.pipeline.results import Removal
from qera_desktop.ui.shell.keyboard import tab_through
from qera_desktop.ui.shell.theme import icon
from qera_desktop.ui.widgets.basic import Line, Pressable, Text, button, picture
from qera_desktop.ui.widgets.layouts import card, column, discard, frame, row

_AT_ONCE = 8
"""More cards than this in one go would hold the window up."""
_PAGE = 40
"""Laying out hundreds of cards is slow, so they are shown so many at a time."""

Card = partial[Any]
"""Makes a widget from arguments that say all about it, so that equal cards are one and the same widget."""


class Section(QWidget):
    turned = Signal()
    """The user has gone to another page of cards."""

    def __init__(self, title: str, unfolded: bool = True) -> None:
        super().__init__()
        self._arrow, self._summary = picture("open"), Line(look="small")
        heading = row(self._arrow, Line(title, "strong"), None, self._summary, spacing=4, margins=(2, 5, 6, 5))
        self._heading = Pressable(heading, title, lambda: self.unfold(self._body.isHidden()), "plain")
        self._items = column(spacing=6)
        self._made: dict[Hashable, QWidget] = {}
        self._wanted: dict[Hashable, Card] = {}
        self._first = 0
        self._next = QTimer(self, singleShot=True, interval=0)
        self._next.timeout.connect(self._build_more)
        self._nothing = aside("")
        self._back = button("Previous", partial(self._step, -1), "link")
        self._on = button("Next", partial(self._step, 1), "link")
        self._page = Line(look="small")
        self._pages = frame(row(self._back, None, self._page, None, self._on, margins=(0, 6, 0, 0)))
        self._content = column(self._nothing, self._items, self._pages, spacing=0, margins=(0, 0, 0, 10))
        self._body = frame(self._content)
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
        self._wanted = wanted
        self._summary.setText(summary)
        self._nothing.setText(or_else)
        self._nothing.setVisible(not wanted)
        self._turn_to(self._first)

    def rewind(self) -> None:
        """Has the next filling begin at the first page."""
        self._first = 0

    def turn_to_card(self, matches: Callable[[Card], bool]) -> None:
        """Turns to the page of the first card that matches."""
        self._turn_to(next((at for at, each in enumerate(self._wanted.values()) if matches(each)), self._first))

    def _turn_to(self, position: int) -> None:
        pages = max(1, ceil(len(self._wanted) / _PAGE))
        page = min(position // _PAGE, pages - 1)
        self._first = page * _PAGE
        self._page.setText(f"Page {page + 1} of {pages}")
        self._back.setEnabled(page > 0)
        self._on.setEnabled(page + 1 < pages)
        self._pages.setVisible(pages > 1)
        for gone in self._made.keys() - self._on_page().keys():
            self._items.removeWidget(self._made[gone])
            discard(self._made.pop(gone))
        self._build_more()

    def _step(self, by: int) -> None:
        self._heading.setFocus()
        self._turn_to(self._first + by * _PAGE)
        self.turned.emit()

    def _on_page(self) -> dict[Hashable, Card]:
        return dict(islice(self._wanted.items(), self._first, self._first + _PAGE))

    def _build_more(self) -> None:
        placed = 0
        for at, (key, make) in enumerate(self._on_page().items()):
            if key in self._made and self._items.indexOf(self._made[key]) == at:
                continue
            if placed == _AT_ONCE:
                self._next.start()
                return
            if key in self._made:
                self._items.removeWidget(self._made[key])
            else:
                self._made[key] = make()
            self._items.insertWidget(at, self._made[key])
            placed += 1
        self._next.stop()
        if placed:
            tab_through(self._heading, self._content)


def aside(text: str, look: str = "small") -> Text:
    made = Text(text, look)
    made.setContentsMargins(4, 2, 4, 0)
    return made


def removals(heading: str, removed: Sequence[Removal]) -> list[Card]:
    return [partial(aside, heading, "label"), *(partial(_removal, each) for each in removed)] if removed else []


def _removal(removal: Removal) -> QWidget:
    return card(Text(removal.what), Text(removal.reason, "small"), look="removed", spacing=2)
