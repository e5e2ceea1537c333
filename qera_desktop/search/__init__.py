"""The one ranking behind gathering, `qera search` and the window's search box."""

from collections.abc import Callable
from threading import Event

from msgspec import Struct
from sqlite_utils import Database

from qera_desktop.engine.shelf import Shelf
from qera_desktop.library import Library
from qera_desktop.library.indexing import index_the_rest, unindexed
from qera_desktop.library.people import who_is_who
from qera_desktop.library.word_index import WordIndex, editions
from qera_desktop.records import Record, Scope
from qera_desktop.search.filters import Filter
from qera_desktop.search.marks import matched
from qera_desktop.search.query import read_query
from qera_desktop.search.ranking import latest, rank
from qera_desktop.search.senders import Senders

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
        self._last: tuple[WordIndex, Senders] | None = None

    def hits(
        self, text: str, scope: Scope = _EVERYTHING, limit: int = 10, person: str | None = None, typing: bool = False
    ) -> list[Hit]:
        """Best first. Any text is accepted. With `typing`, the last word may be unfinished."""
        with self._library.snapshot() as db:
            index, senders = self._opened(db, scope)
            if not len(index) or limit < 1:
                return []
            allowed = Filter(index, scope, None if person is None else senders.of(person))
            query = read_query(db, index, senders, allowed, text, typing)
            is_listing = query.is_a_name or (person is not None and not text.strip())
            found = (latest if is_listing else rank)(
                index, query, allowed, limit, lambda slots: self._library.get(index.entries["id"][slots].tolist())
            )
        return [Hit(record, score, matched(record.text, query.spellings)) for record, score in found]

    def backlog(self) -> int:
        """How many records `index` has still to take in. An import leaves none."""
        return sum(unindexed(self._library).values())

    def index(self, on_progress: Callable[[int, int], None] | None = None, stop: Event | None = None) -> None:
        """Indexes the sources of a library from an earlier version. It can be stopped, and goes on from there."""
        index_the_rest(self._library, on_progress, stop)

    def close(self) -> None:
        """Frees what is held in memory. The next search loads it again."""
        self._last = None

    def _opened(self, db: Database, scope: Scope) -> tuple[WordIndex, Senders]:
        """The last search's, unless its sources or the people have changed."""
        wanted, people, last = editions(db, scope.sources), who_is_who(self._library), self._last
        if last is None or last[0].editions != wanted or last[1].people != people:
            index = WordIndex(db, wanted)
            last = self._last = index, Senders(index, people)
        return last
