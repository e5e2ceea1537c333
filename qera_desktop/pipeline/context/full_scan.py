"""A walk through every record, window by window. What it finds is saved after each, so it can be resumed."""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from hashlib import sha256
from math import exp, inf

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from qera_desktop.errors import QeraError
from qera_desktop.library import LibraryError, scan_progress
from qera_desktop.library.browse import neighbours
from qera_desktop.pipeline.context.access import Workspace
from qera_desktop.pipeline.context.budget import LINE_CHARACTERS
from qera_desktop.pipeline.context.chunks import in_pieces
from qera_desktop.pipeline.context.prompt import Reading
from qera_desktop.pipeline.context.render import Key, Material, Piece
from qera_desktop.pipeline.results import Need
from qera_desktop.pipeline.stages.audit import Quote
from qera_desktop.records import Scope

# Looking through a window takes about half as long again as reading it.
_LOOKING = 1.5


class Found(Struct, frozen=True):
    need: int
    piece: Key
    quote: Quote
    note: str = ""


class State(Struct, frozen=True):
    batches: tuple[tuple[int, int], ...] = ()
    """The highest id and the sum of the ids, at the start and at each resumption. Newer records are read last."""
    records: int = 0
    pieces: int = 0
    """How many pieces of the next record are read as well."""
    found: tuple[Found, ...] = ()
    incomplete: frozenset[int] = frozenset()
    """The needs whose findings reached their bound in some window."""
    seconds: float = 0.0


Look = Callable[[Reading], tuple[Iterable[Found], Iterable[int]]]
"""From a window to its findings, and to the needs that are incomplete."""


class FullScan:
    """`purpose` is whatever must be the same for a saved sweep to be resumed."""

    def __init__(
        self, desk: Workspace, scope: Scope, needs: Sequence[Need], purpose: object, newest_first: bool
    ) -> None:
        self._desk, self._library, self._scope, self.needs = desk, desk.access.library, scope, needs
        same = purpose, [(need.id, need.kind) for need in needs], desk.calls.model_name, desk.people, newest_first
        self._key = sha256(msgspec.json.encode([same, replace(scope, sources=None)])).hexdigest()
        self._ids = neighbours.ids_in(self._library, scope, newest_first)
        self.total = len(self._ids)
        self.state = State(((max(self._ids, default=0), sum(self._ids)),))

    def resume(self) -> None:
        saved, ids = self._saved(), self._ids
        if saved and all(sum(id for id in ids if id <= highest) == total for highest, total in saved.batches):
            batches = tuple(dict.fromkeys([*saved.batches, *self.state.batches]))
            self._ids = sorted(ids, key=lambda id: sum(id > highest for highest, _ in batches))
            self.state = replace(saved, batches=batches)

    @property
    def finished(self) -> bool:
        return self.state.records >= self.total

    @property
    def seconds_left(self) -> float | None:
        done = self.state.records
        if self.finished:
            return None
        if done and self.state.seconds:
            return self.state.seconds / done * (self.total - done)
        return seconds_for(self._desk, self._scope, self.total - done)

    def run(self, look: Look, on_window: Callable[[], None], seconds: float = inf) -> None:
        """Reads as far as is expected to take `seconds`."""
        each = _LOOKING * self._desk.calls.seconds_to_read(self._desk.room.part)
        left = inf if seconds == inf else max(1, seconds // each)
        while not self.finished and left:
            began = time.monotonic()
            self._read_window(look, each, left)
            each, left = time.monotonic() - began, left - 1
            self._save()
            on_window()

    def pieces_of(self, found: Sequence[Found]) -> list[Piece]:
        notes = {one.piece: one.note for one in found}
        records = self._library.get(dict.fromkeys(id for id, _ in notes))
        held = {piece.key: piece for piece in in_pieces(records)}
        return [replace(held[key], note=note) for key, note in notes.items() if key in held]

    def quotes(self, material: Material) -> dict[int, list[Quote]]:
        """By need, what has been found among the material's records."""
        numbered = [(one, number) for one in self.state.found if (number := material.number_of(one.piece))]
        return {
            need.id: [replace(one.quote, record=number) for one, number in numbered if one.need == need.id]
            for need in self.needs
        }

    def _read_window(self, look: Look, expected: float, windows_left: float) -> None:
        """`expected` is how many seconds a full window takes."""
        began, state, desk = time.monotonic(), self.state, self._desk
        ids = self._ids[state.records : state.records + desk.room.part // 4]
        ahead = self._library.get(ids)
        if len(ahead) < len(ids):
            raise QeraError("Records were removed or replaced while they were being read. Ask again.")
        unread = in_pieces(ahead)[state.pieces :]
        count = desk.fit(unread, desk.room.part)
        whole = ids.index(unread[count].id) if count < len(unread) else len(ids)
        windows = min(windows_left, (self.total - state.records) / max(1, whole))

        def report(read: float) -> None:
            share, seconds = _window_progress(read, time.monotonic() - began, expected)
            done = state.records + int(share * whole)
            desk.calls.report(done, self.total, seconds * (windows - share), "everything")

        report(0)
        with desk.calls.followed_by(report):
            found, incomplete = look(desk.reading.of(desk.render(unread[:count]), lasting=False))
        part = sum(piece.id == unread[count].id for piece in unread[:count]) if count < len(unread) else 0
        self.state = replace(
            state,
            records=state.records + whole,
            pieces=part if whole else part + state.pieces,
            found=(*state.found, *found),
            incomplete=state.incomplete.union(incomplete),
            seconds=state.seconds + time.monotonic() - began,
        )

    def _saved(self) -> State | None:
        saved = scan_progress.load(self._library, self._key)
        return msgspec.json.decode(saved, type=State) if saved else None

    def _save(self) -> None:
        # While an import holds the library, the next window's save makes up for this one.
        with suppress(LibraryError):
            saved = self._saved()
            if not saved or saved.batches[0] != self.state.batches[0] or saved.records <= self.state.records:
                state = msgspec.json.encode(self.state).decode()
                scan_progress.save(self._library, self._key, state, self._scope.sources or ())


def _window_progress(read: float, elapsed: float, expected: float) -> tuple[float, float]:
    """The share of a window's work that is done, and how long all of it will take, given the share that is read.

    Nobody knows how much the model will write once it has read, so that part nears its end without reaching it.
    """
    reading = 1 / _LOOKING
    looking = max(0.0, elapsed / expected - reading) if read == 1 else 0.0
    share = reading * read + (1 - reading) * (1 - exp(-looking / (1 - reading)))
    return share, max(expected, elapsed / share) if share else expected


def seconds_for(desk: Workspace, scope: Scope, records: int) -> float:
    """How long that many of a scope's records are expected to take."""
    room = desk.room
    tokens = room.tokens_for(records * (neighbours.mean_length(desk.access.library, scope) + LINE_CHARACTERS))
    return _LOOKING * desk.calls.seconds_to_read(room.part) * max(1.0, tokens / (0.9 * room.part))
