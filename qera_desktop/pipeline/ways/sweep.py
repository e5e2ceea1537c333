"""The third way to read: every record, window by window. What it finds is saved after each, so it can be resumed."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from math import inf

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from qera_desktop.library import Library, LibraryError, passages, passes
from qera_desktop.pipeline.audit import Quote, cut_quote
from qera_desktop.pipeline.calls import Calls
from qera_desktop.pipeline.findings import point_at
from qera_desktop.pipeline.material import Key, Piece
from qera_desktop.pipeline.reading import Reading
from qera_desktop.pipeline.results import Need
from qera_desktop.pipeline.ways.notes import take_notes
from qera_desktop.pipeline.ways.pieces import pieces
from qera_desktop.pipeline.ways.room import LINE_CHARACTERS, Render, Room
from qera_desktop.records import Scope

# Looking through a window takes about half as long again as reading it.
_LOOKING = 1.5
_CARRIED = 4


class Found(Struct, frozen=True):
    need: int
    piece: Key
    quote: Quote
    note: str = ""


class State(Struct, frozen=True):
    records: int = 0
    pieces: int = 0
    """How many pieces of the next record are read as well."""
    found: tuple[Found, ...] = ()
    incomplete: frozenset[int] = frozenset()
    """The needs whose findings reached their bound in some window."""
    seconds: float = 0.0


class Sweep:
    """`noted` needs get notes, and are read from the newest record back. The others get findings."""

    def __init__(
        self,
        calls: Calls,
        reading: Reading,
        room: Room,
        render: Render,
        library: Library,
        scope: Scope,
        needs: Sequence[Need],
        noted: bool,
        about: object,
    ) -> None:
        self._calls, self._reading, self._room, self._render = calls, reading, room, render
        self._library, self._scope, self.needs, self.noted = library, scope, needs, noted
        self._ids = passages.ids_in(library, scope, newest_first=noted)
        self.total = len(self._ids)
        self._sources = tuple(source.id for source in library.sources(scope))
        same = (about, scope, noted, len(needs), self.total, sum(self._ids))
        self._key = sha256(msgspec.json.encode(same)).hexdigest()
        saved = passes.load(library, self._key)
        self.state = msgspec.json.decode(saved, type=State) if saved else State()

    @property
    def finished(self) -> bool:
        return self.state.records >= self.total

    @property
    def seconds_left(self) -> float:
        done = self.state.records
        if done and self.state.seconds:
            return self.state.seconds / done * (self.total - done)
        return seconds_for(self._calls, self._room, self._library, self._scope, self.total - done)

    def windows(self, seconds: float | None = None) -> Iterator[None]:
        """Yields after each. With `seconds`, it reads only as far as is expected to take that long."""
        each = _LOOKING * self._calls.seconds_to_read(self._room.part)
        left = inf if seconds is None else max(1, seconds // each)
        if seconds is not None:
            # A read of limited length gives the same answer whether or not a longer one was begun.
            self.state = State()
        while not self.finished and left:
            self._calls.report(self.state.records, self.total, min(self.seconds_left, each * left), "everything")
            left -= 1
            self._read_window()
            self._save()
            yield

    def pieces_of(self, found: Sequence[Found]) -> list[Piece]:
        notes = {one.piece: one.note for one in found}
        records = self._library.get(dict.fromkeys(id for id, _ in notes))
        held = {piece.key: piece for record in records for piece in pieces(record)}
        return [replace(held[key], note=note) for key, note in notes.items() if key in held]

    def condensed(self, tokens: int) -> list[Piece]:
        """Notes that are too many for one prefix are themselves read window by window, until they fit."""
        noted = self.pieces_of(self.state.found)
        while self._room.fit(noted, self._render, tokens) < len(noted):
            left, fewer = noted, list[Found]()
            while left:
                count = self._room.fit(left, self._render, self._room.part)
                fewer += self._notes(self._reading.of(self._render(left[:count]), lasting=False))
                left = left[count:]
            if not 0 < len(fewer) < len(noted):
                break
            noted = self.pieces_of(fewer)
        return noted

    def _read_window(self) -> None:
        began, state = time.monotonic(), self.state
        ahead = self._library.get(self._ids[state.records : state.records + self._room.part // 4])
        unread = [piece for record in ahead for piece in pieces(record)][state.pieces :]
        # With the latest findings before it, the model can see that a record corrects one of them.
        latest = {need.id: [one for one in state.found if one.need == need.id][-_CARRIED:] for need in self.needs}
        carried = [] if self.noted else self.pieces_of([one for some in latest.values() for one in some])
        carried = carried[: self._room.fit(carried, self._render, self._room.part // 3)]
        count = self._room.fit(unread, lambda records: self._render([*carried, *records]), self._room.part)
        reading = self._reading.of(self._render([*carried, *unread[:count]]), lasting=False)
        found, incomplete = list(state.found), set(state.incomplete)
        if self.noted:
            found += self._notes(reading)
        else:
            material, old = reading.material, {piece.key for piece in carried}
            for need in self.needs:
                known = [n for one in latest[need.id] if (n := material.number_of(one.piece))]
                findings = point_at(self._calls, reading, need, known=known)
                quotes = [(material.key_of(quote.record), quote) for quote in findings.quotes]
                found += [Found(need.id, key, quote) for key, quote in quotes if key not in old]
                incomplete |= set() if findings.complete else {need.id}
        following = unread[count] if count < len(unread) else None
        place = self._ids.index(following.id, state.records) if following else state.records + self._room.part // 4
        part = sum(piece.id == following.id for piece in unread[:count]) if following else 0
        self.state = State(
            min(place, self.total),
            part + state.pieces * (place == state.records),
            tuple(found),
            frozenset(incomplete),
            state.seconds + time.monotonic() - began,
        )

    def _notes(self, reading: Reading) -> Iterator[Found]:
        request = " ".join(dict.fromkeys(need.question for need in self.needs))
        for number, note in take_notes(self._calls, reading, request):
            span = cut_quote(reading.material.records[number].text, (0, 1))
            yield Found(self.needs[0].id, reading.material.key_of(number), Quote(0, *span, span), note)

    def _save(self) -> None:
        # While an import holds the library, the next window's save makes up for this one.
        with suppress(LibraryError):
            saved = passes.load(self._library, self._key)
            if not saved or msgspec.json.decode(saved, type=State).records <= self.state.records:
                passes.save(self._library, self._key, msgspec.json.encode(self.state).decode(), self._sources)


def seconds_for(calls: Calls, room: Room, library: Library, scope: Scope, records: int) -> float:
    """How long that many of a scope's records are expected to take."""
    tokens = room.tokens_for(records * (passages.mean_length(library, scope) + LINE_CHARACTERS))
    return _LOOKING * calls.seconds_to_read(room.part) * max(1.0, tokens / (0.9 * room.part))
