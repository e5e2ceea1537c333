"""The one ranking behind gathering, `qera search` and the window's search box."""

from collections.abc import Callable
from contextlib import suppress
from threading import Event

from msgspec import Struct
from sqlite_utils import Database

from qera_desktop.engine.models.installed import InstalledModels
from qera_desktop.errors import ModelError, Stopped
from qera_desktop.library import Library
from qera_desktop.library.index.backfill import index_the_rest
from qera_desktop.library.index.status import unindexed
from qera_desktop.library.index.vectors import Vectors, has_vectors
from qera_desktop.library.index.words import WordIndex, editions
from qera_desktop.library.ingest.staging import Numbers
from qera_desktop.library.people.roster import who_is_who
from qera_desktop.records import People, Record, Scope
from qera_desktop.search.filters import Filter
from qera_desktop.search.highlights import matched
from qera_desktop.search.query import Query, read_query
from qera_desktop.search.ranking import latest, rank
from qera_desktop.search.semantic import SemanticSearch
from qera_desktop.search.senders import Senders
from qera_desktop.search.similarity import Similarity

_EVERYTHING = Scope()
_KEPT_OPEN = 3


class Hit(Struct, frozen=True):
    record: Record
    score: float
    """Above 0, and comparable only within one search."""
    matched: tuple[tuple[int, int], ...] = ()
    """The stretches of the record's text that hold the query's words. A hit for its context alone has none."""


class _Opened:
    """What stays in memory between searches of the same sources."""

    def __init__(self, index: WordIndex, people: People) -> None:
        self.index, self.senders = index, Senders(index, people)
        self.vectors: Vectors | None = None


class Search:
    """Any thread may call it."""

    def __init__(self, library: Library, models: InstalledModels) -> None:
        self._library, self._meaning = library, SemanticSearch(library, models)
        self._recent: list[_Opened] = []

    def hits(
        self, text: str, scope: Scope = _EVERYTHING, limit: int = 10, person: str | None = None, typing: bool = False
    ) -> list[Hit]:
        """Best first. Any text is accepted. With `typing`, the last word may be unfinished."""

        def fetch(slots: Numbers) -> list[Record]:
            return self._library.get(index.entries["id"][slots].tolist())

        with self._library.snapshot() as db:
            opened = self._open(db, scope)
            index, senders = opened.index, opened.senders
            if not len(index) or limit < 1:
                return []
            allowed = Filter(index, scope, None if person is None else senders.of(person))
            query = read_query(db, index, senders, allowed, text, typing)
            if query.is_a_name or (person is not None and not text.strip()):
                found = latest(index, query, allowed, limit, fetch)
            else:
                found = rank(index, query, self._similarity(db, opened, query, limit), allowed, limit, fetch)
        return [Hit(record, score, matched(record.text, query.spellings)) for record, score in found]

    @property
    def finds_meaning(self) -> bool:
        """Whether the model for search by meaning is installed."""
        return self._meaning.is_available

    def backlog(self) -> int:
        """How many records `index` has still to take in."""
        return sum(unindexed(self._library).values()) + self._meaning.backlog()

    def index(self, on_progress: Callable[[int, int], None] | None = None, stop: Event | None = None) -> None:
        """Finishes the index of meanings, if its model is installed. After Stopped, it goes on from there."""
        index_the_rest(self._library, stop)
        self._meaning.index(on_progress or (lambda done, total: None), stop or Event())

    def close(self) -> None:
        """Frees the model's memory and the indexes'. The next call loads them again."""
        self._meaning.close()
        self._recent = []

    def _open(self, db: Database, scope: Scope) -> _Opened:
        wanted, people, current = editions(db, scope.sources), who_is_who(self._library), set(editions(db, None))
        recent = [o for o in self._recent if o.senders.people == people and current.issuperset(o.index.editions)]
        opened = next((o for o in recent if o.index.editions == wanted), None) or _Opened(WordIndex(db, wanted), people)
        self._recent = [opened, *(other for other in recent if other is not opened)][:_KEPT_OPEN]
        return opened

    def _similarity(self, db: Database, opened: _Opened, query: Query, limit: int) -> Similarity | None:
        # Records that hold a keyword come first anyway, so where there are enough the model need not be run.
        is_settled = len(query.keywords) == 1 and sum(len(places) for _, places in query.keywords[0].places) >= limit
        if is_settled or not query.subject or not has_vectors(db) or not self._meaning.is_available:
            return None
        vectors = opened.vectors = opened.vectors or Vectors(opened.index)
        vectors.catch_up(db)
        # `index` reports a model that cannot be run. A search goes on with words.
        with suppress(ModelError, Stopped):
            return Similarity(vectors, self._meaning.direction(query.subject)) if vectors.known.any() else None
        return None
