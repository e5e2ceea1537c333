"""The second way to read: the best hits of each search, with their neighbours, replies and later corrections."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain

from msgspec.structs import replace

from qera_desktop.library import Library
from qera_desktop.library.browse import neighbours
from qera_desktop.pipeline.context.budget import LINE_CHARACTERS, length_of
from qera_desktop.pipeline.context.calendar import within
from qera_desktop.pipeline.context.chunks import in_pieces, pieces
from qera_desktop.pipeline.context.render import Piece
from qera_desktop.pipeline.cues import topics
from qera_desktop.pipeline.stages.gather.participants import circle_of
from qera_desktop.pipeline.stages.gather.searches import Sought
from qera_desktop.records import Record, Scope
from qera_desktop.search import Search

_HITS, _HITS_FOR_A_LIST = 30, 100
_SET_IN_CONTEXT = 30
_TRAILS = 12
_REPLY, _NEIGHBOURS = 0.9, (0.7, 0.45)
_SEQUEL = 0.75
_WHOLE_SHARE, _OTHERS_SHARE = 2 / 3, 1 / 4
_STRONG, _DENSER = 0.7, 8
_MOST_WHOLE, _MOST_CIRCLES = 30, 12
_CROWD = 20
_LEAST_WORTH = 0.15


class Gathering:
    """Gives each record a worth: 1 for a search's best hit, and a share of that for what belongs with it."""

    def __init__(self, library: Library, search: Search, scope: Scope) -> None:
        self._library, self._search, self._scope = library, search, scope
        self._sources = {source.id: source for source in library.sources(scope)}
        self._records: dict[int, Record] = {}
        self._worth: dict[int, float] = defaultdict(float)
        self._matches: dict[int, float] = {}
        self._dated: set[Scope] = set()
        self._texts: list[str] = []

    def add(self, records: Iterable[Record], worth: float) -> None:
        for record in records:
            self._records[record.id] = record
            self._worth[record.id] = max(self._worth[record.id], worth)

    def add_quoted(self, ids: Iterable[int]) -> None:
        """The evidence of an earlier answer, as far as it is still in scope."""
        self.add(neighbours.in_scope(self._library, self._scope, list(ids)[:_HITS]), _REPLY)

    def seek(self, sought: Sought) -> None:
        self._texts.append(sought.text)
        scope = within(self._scope, sought.days)
        self._dated |= {scope} if sought.days else set()
        hits = self._search.hits(sought.text, scope, _HITS_FOR_A_LIST if sought.many else _HITS, sought.person)
        for rank, hit in enumerate(hits):
            # A long record scores low, though it may be the only other one with the words.
            worth = sought.weight * max(hit.score / hits[0].score, 2 * _LEAST_WORTH * (rank < 5 and bool(hit.matched)))
            self.add([hit.record], worth)
            if hit.matched or sought.person:
                self._matches[hit.record.id] = max(self._matches.get(hit.record.id, 0), worth)

    def ranked(self, characters: float) -> list[Piece]:
        """Best first. `characters` is about how much of it will be read."""
        placed: set[int] = set()
        while len(placed) < _SET_IN_CONTEXT and (left := [id for id in self._records if id not in placed]):
            best = self._records[max(left, key=self._worth.__getitem__)]
            placed.add(best.id)
            self._add_context(best)
            if len(placed) <= _TRAILS:
                self._add_sequels(best)
        worth = {
            piece.key: (self._worth[record.id] * share, piece)
            for record in self._records.values()
            for piece, share in self._shares(pieces(record))
        }
        ranked = [piece for value, piece in sorted(worth.values(), key=lambda pair: -pair[0]) if value >= _LEAST_WORTH]
        whole: list[Piece] = []
        subject: set[int] = set()
        room = characters * _WHOLE_SHARE
        for records in chain(self._few_days(room), self._small_sources(room), self._circles(room)):
            if (length := sum(map(length_of, records))) <= room:
                room -= length
                whole += in_pieces(records)
                subject |= {record.id for record in records} if self._is_the_subject(records) else set()
        if not subject:
            first = _count_within(ranked, characters * (1 - _WHOLE_SHARE))
            return [*ranked[:first], *whole, *ranked[first:]]
        # The rest of the room is left empty: weak hits would only lengthen the wait, and mislead.
        others = [piece for piece in ranked if piece.id not in subject]
        return [*whole, *others[: _count_within(others, characters * _OTHERS_SHARE)]]

    def _is_the_subject(self, records: Sequence[Record]) -> bool:
        """Whether a talk holds one of the best matches, and matches far more densely than the rest of the scope."""
        # One message that happens to repeat the question's very words would dwarf all others.
        bar = min(sorted(self._matches.values())[-3:], default=1)
        shares = {id: min(1, worth / bar) for id, worth in self._matches.items()}
        inside = [shares[record.id] ** 2 for record in records if record.id in shares]
        outside = sum(share**2 for share in shares.values()) - sum(inside)
        total = sum(source.records for source in self._sources.values())
        return max(inside, default=0) >= _STRONG**2 and sum(inside) / len(records) >= _DENSER * outside / total

    def _add_context(self, record: Record) -> None:
        if self._sources[record.source].shape == "table":
            return
        library, scope, worth = self._library, self._scope, self._worth[record.id]
        self.add(neighbours.replies(library, scope, record, 5), _REPLY * worth)
        for side in (neighbours.before, neighbours.after):
            for neighbour, share in zip(side(library, scope, record, len(_NEIGHBOURS)), _NEIGHBOURS, strict=False):
                self.add([neighbour], share * worth)

    def _add_sequels(self, record: Record) -> None:
        """Later messages that come back to this one's words. A correction seldom repeats the question's."""
        if record.kind != "message":
            return
        own = topics(record.text[:400])
        hits = self._search.hits(record.text[:400], replace(self._scope, sources=(record.source,)), _HITS)
        later = [hit for hit in hits if hit.record.position > record.position and own & topics(hit.record.text[:800])]
        for hit in later:
            self.add([hit.record], self._worth[record.id] * _SEQUEL * hit.score / later[0].score)

    def _few_days(self, characters: float) -> Iterator[list[Record]]:
        """The dates that the question names come whole, where little was written then."""
        for scope in self._dated:
            if 0 < self._library.count(scope) * LINE_CHARACTERS <= characters:
                yield list(self._library.records(scope))

    def _small_sources(self, characters: float) -> Iterator[list[Record]]:
        """A small source comes whole: beside a large one its hits rank low, and its answer may be in other words.

        Where there are too many, those with the best hits come.
        """
        small = {id: s.records * LINE_CHARACTERS for id, s in self._sources.items()}
        small = {id: least for id, least in small.items() if least <= characters}
        chosen = list(small)
        if sum(small.values()) > characters:
            hits = self._search.hits(" ".join(self._texts), replace(self._scope, sources=tuple(small)), _HITS)
            chosen = list(dict.fromkeys(hit.record.source for hit in hits))
        for id in chosen[:_MOST_WHOLE]:
            if records := list(self._library.records(replace(self._scope, sources=(id,)))):
                yield records

    def _circles(self, characters: float) -> list[list[Record]]:
        """For the best hits in crowded chats, all that their senders' circles wrote. Those with the most hits first."""
        matches = [self._records[id] for id in sorted(self._matches, key=lambda id: -self._matches[id])]
        crowded = {id for id in {record.source for record in matches} if self._is_crowded(id)}
        seeds = [record for record in matches if record.source in crowded]
        circles: list[list[int]] = []
        for record in seeds[:_MOST_CIRCLES]:
            if record.kind == "message" and record.sender and not any(record.id in ids for ids in circles):
                lines = neighbours.senders_around(self._library, self._scope, record)
                names = circle_of(record.sender, [sender for _, sender in lines])
                circles.append([id for id, sender in lines if sender in names and len(names) > 1])
        circles.sort(key=lambda ids: -sum(self._matches.get(id, 0) ** 4 for id in ids))
        return [self._library.get(ids) for ids in circles if 0 < len(ids) * LINE_CHARACTERS <= characters]

    def _is_crowded(self, source: int) -> bool:
        return len(self._library.people(Scope((source,)))) > _CROWD

    def _shares(self, parts: Sequence[Piece]) -> Iterable[tuple[Piece, float]]:
        """Of a long record, the pieces with the words that were sought."""
        if len(parts) == 1:
            return [(parts[0], 1.0)]
        wanted = topics(" ".join(self._texts))
        shared = [len(wanted & topics(piece.text)) + 0.5 * (not piece.offset) for piece in parts]
        return [(piece, count / max(shared)) for piece, count in zip(parts, shared, strict=True)]


def _count_within(ranked: Sequence[Piece], characters: float) -> int:
    return bisect_right(list(accumulate(map(length_of, ranked))), characters)
