"""The second way to read: the best hits of each search, with their neighbours, replies and later corrections."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from qera_desktop.library import Library, passages
from qera_desktop.pipeline.cues import CORRECTION, topics
from qera_desktop.pipeline.material import Piece
from qera_desktop.pipeline.ways.dates import within
from qera_desktop.pipeline.ways.pieces import pieces
from qera_desktop.pipeline.ways.searches import Sought
from qera_desktop.records import Record, Scope
from qera_desktop.search import Search

_HITS, _HITS_FOR_A_LIST = 30, 100
_SET_IN_CONTEXT = 30
_TRAILS = 12
_REPLY, _NEIGHBOURS = 0.9, (0.7, 0.45)
_CORRECTION, _SEQUEL = 0.9, 0.6
_SMALL_SOURCE = 0.6
_LEAST_WORTH = 0.15


class Gathering:
    """Gives each record a worth: 1 for a search's best hit, and a share of that for what belongs with it."""

    def __init__(self, library: Library, search: Search, scope: Scope) -> None:
        self._library, self._search, self._scope = library, search, scope
        self._sources = {source.id: source for source in library.sources(scope)}
        self._records: dict[int, Record] = {}
        self._worth: dict[int, float] = defaultdict(float)
        self._wanted: set[str] = set()

    def add(self, records: Iterable[Record], worth: float) -> None:
        for record in records:
            self._records[record.id] = record
            self._worth[record.id] = max(self._worth[record.id], worth)

    def add_quoted(self, ids: Iterable[int]) -> None:
        """The evidence of an earlier answer, as far as it is still in scope."""
        self.add(passages.in_scope(self._library, self._scope, list(ids)[:_HITS]), _REPLY)

    def seek(self, sought: Sought) -> None:
        self._wanted |= topics(sought.text)
        scope = within(self._scope, sought.days)
        hits = self._search.hits(sought.text, scope, _HITS_FOR_A_LIST if sought.many else _HITS)
        for hit in hits:
            self.add([hit.record], sought.weight * hit.score / hits[0].score)

    def ranked(self, characters: float) -> list[Piece]:
        """Best first. `characters` is about how much of it will be read."""
        self._add_small_sources(characters * _SMALL_SOURCE)
        placed: set[int] = set()
        followed: set[int] = set()
        while best := self._best_but(placed if len(placed) < _SET_IN_CONTEXT else None):
            placed.add(best.id)
            self._add_context(best)
            if len(followed) < _TRAILS:
                followed.add(best.id)
                self._add_sequels(best)
        worth = {
            piece.key: (self._worth[record.id] * share, piece)
            for record in self._records.values()
            for piece, share in self._shares(pieces(record))
        }
        return [piece for value, piece in sorted(worth.values(), key=lambda pair: -pair[0]) if value >= _LEAST_WORTH]

    def _best_but(self, done: set[int] | None) -> Record | None:
        left = [] if done is None else [id for id in self._records if id not in done]
        return self._records[max(left, key=self._worth.__getitem__)] if left else None

    def _add_context(self, record: Record) -> None:
        if self._sources[record.source].shape == "table":
            return
        library, scope, worth = self._library, self._scope, self._worth[record.id]
        self.add(passages.replies(library, scope, record, 5), _REPLY * worth)
        for side in (passages.before, passages.after):
            for neighbour, share in zip(side(library, scope, record, len(_NEIGHBOURS)), _NEIGHBOURS, strict=False):
                self.add([neighbour], share * worth)

    def _add_sequels(self, record: Record) -> None:
        """Later messages that come back to this one's words. A correction seldom repeats the question's."""
        if record.kind != "message":
            return
        own = topics(record.text[:400]) - CORRECTION.stems
        hits = self._search.hits(record.text[:400], replace(self._scope, sources=(record.source,)), _HITS)
        later = [hit for hit in hits if hit.record.position > record.position and own & topics(hit.record.text[:800])]
        for hit in later:
            share = _CORRECTION if CORRECTION.found_in(hit.record.text[:800]) else _SEQUEL
            self.add([hit.record], self._worth[record.id] * share * hit.score / later[0].score)

    def _add_small_sources(self, characters: float) -> None:
        """A small source with a hit in it comes whole, since its answer may well be in other words."""
        best: dict[int, float] = defaultdict(float)
        for id, record in self._records.items():
            best[record.source] = max(best[record.source], self._worth[id])
        for id in sorted(best, key=lambda id: -best[id]):
            if self._sources[id].records * 20 <= characters:
                records = list(self._library.records(replace(self._scope, sources=(id,))))
                if (size := sum(len(record.text) + 16 for record in records)) <= characters:
                    characters -= size
                    self.add(records, _SMALL_SOURCE * best[id])

    def _shares(self, parts: Sequence[Piece]) -> Iterable[tuple[Piece, float]]:
        """Of a long record, the pieces with the words that were sought."""
        if len(parts) == 1:
            return [(parts[0], 1.0)]
        shared = [len(self._wanted & topics(piece.text)) + 0.5 * (not piece.offset) for piece in parts]
        return [(piece, count / max(shared)) for piece, count in zip(parts, shared, strict=True)]
