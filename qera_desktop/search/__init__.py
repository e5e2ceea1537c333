"""The one ranking behind gathering, `qera search` and the window's search box."""

from collections.abc import Callable
from threading import Event

from msgspec import Struct

from qera_desktop.engine.shelf import Shelf
from qera_desktop.library import Library
from qera_desktop.library.people import who_is_who
from qera_desktop.records import Record, Scope

_EVERYTHING = Scope()


class Hit(Struct, frozen=True):
    record: Record
    score: float
    """Above 0, and comparable only within one search."""
    matched: tuple[tuple[int, int], ...] = ()
    """The stretches of the record's text that hold the query's words. A hit for its context alone has none."""


class Search:
    """Any thread may call it."""

    def __init__(self, library: Library, models: Shelf) -> None:
        self._library, self._models = library, models

    def hits(
        self, text: str, scope: Scope = _EVERYTHING, limit: int = 10, person: str | None = None, typing: bool = False
    ) -> list[Hit]:
        """Best first. Any text is accepted. With `typing`, the last word may be unfinished."""
        people = who_is_who(self._library)
        found = [r for r in self._library.search(text, scope, limit) if person in (None, people.name(r.sender or ""))]
        return [Hit(record, 1 / rank) for rank, record in enumerate(found, 1)]

    def backlog(self) -> int:
        """How many records `index` has still to take in."""
        return 0

    def index(self, on_progress: Callable[[int, int], None] | None = None, stop: Event | None = None) -> None:
        """Finishes any slower index. It can be stopped, and goes on from there."""

    def close(self) -> None:
        """Frees any model's memory. The next call loads it again."""
