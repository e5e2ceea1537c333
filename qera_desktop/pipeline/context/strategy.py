"""Which way a scope is read, the material that comes of it, and how much that covers."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property

from msgspec.structs import replace

from qera_desktop.errors import ModelError
from qera_desktop.library.browse import neighbours
from qera_desktop.library.people.roster import who_is_who
from qera_desktop.pipeline.calls import Calls
from qera_desktop.pipeline.context.access import Access, Workspace
from qera_desktop.pipeline.context.budget import Budget
from qera_desktop.pipeline.context.by_date import ByDate
from qera_desktop.pipeline.context.by_search import BySearch
from qera_desktop.pipeline.context.calendar import Calendar
from qera_desktop.pipeline.context.chunks import in_pieces, pieces
from qera_desktop.pipeline.context.full_scan import FullScan
from qera_desktop.pipeline.context.prompt import Reading
from qera_desktop.pipeline.context.render import Key, Material, Piece
from qera_desktop.pipeline.context.routing import route
from qera_desktop.pipeline.request import Request
from qera_desktop.pipeline.results import Answer, Coverage, Noun
from qera_desktop.pipeline.stages.audit import Quote
from qera_desktop.pipeline.stages.filter import Plan
from qera_desktop.records import Scope

_FEWEST_TOKENS_A_RECORD = 3
_MOST_CHARACTERS_A_TOKEN = 20
_SMALLEST_PREFIX = 800
_NOUNS: dict[frozenset[str], Noun] = {frozenset({"chat"}): "message", frozenset({"table"}): "row"}


class Choice:
    """Nothing is loaded or read before a stage needs it: a request that tallies settle needs neither."""

    def __init__(self, access: Access, scope: Scope, request: Request, calls: Calls) -> None:
        self._library, self._request, self._calls = access.library, request, calls
        sources = self._library.sources(scope)
        # A source that is imported meanwhile stays out.
        self._scope = replace(scope, sources=tuple(source.id for source in sources))
        self._purpose = request.user_words
        self.calendar = Calendar(request.today, sources)
        self.reading = Reading(self._material, request, calls)
        room = Budget(calls, self.reading, access.seconds)
        self._desk = Workspace(access, calls, self.reading, room, sources, who_is_who(self._library))
        noun = _NOUNS.get(frozenset(source.shape for source in sources), "record")
        self.coverage = Coverage(0, self._library.count(self._scope), noun=noun)
        self.nothing_to_read: dict[int, str] = {}
        """The reason, for each requirement whose dates hold no records."""
        self._chosen: Material | None = None
        self._by_date: ByDate | None = None
        self._by_search: BySearch | None = None
        self._unshown = 0

    def read_ahead(self) -> None:
        if self._whole:
            self.choose(Plan())
            self.reading.read()

    def choose(self, plan: Plan, on_window: Callable[[], None] = lambda: None) -> None:
        """`on_window` is called whenever a read of everything has moved on."""
        if self._whole:
            self._chosen, self.coverage = self._whole, replace(self.coverage, read=len(self._whole.records))
            return
        if self._desk.room.most < _SMALLEST_PREFIX:
            raise ModelError("This model's window is too small for these sources. Choose another model, or fewer.")
        before = self._request.earlier[-1:]
        is_writing = all(r.kind in ("write", "rule") for r in plan.requirements)
        if plan.requirements and before and is_writing and any(turn.needs for turn in before):
            self._chosen = self._as_for(before, on_window)
        else:
            # A need is complete in itself. Only a question without one leans on the turn before it.
            self._chosen = self._in_parts(plan, self._request.question, () if plan.needs else before, on_window)
        self.reading.lasting = self.coverage.way == "whole"

    @property
    def is_partial(self) -> bool:
        """Whether records that may matter are unread."""
        return self.coverage.seconds_for_the_rest is not None

    @property
    def sweeps(self) -> list[FullScan]:
        return [part.sweep for part in (self._by_date, self._by_search) if part and part.sweep]

    @property
    def is_from_notes(self) -> bool:
        return bool(self._by_date and self._by_date.sweep)

    @property
    def incomplete(self) -> set[int]:
        """The needs whose findings reached their bound in some window."""
        return {need for sweep in self.sweeps for need in sweep.state.incomplete}

    def found_in_everything(self) -> dict[int, list[Quote]]:
        sweep = self._by_search and self._by_search.sweep
        return sweep.quotes(self._material()) if sweep else {}

    def found_so_far(self) -> tuple[Material, dict[int, list[Quote]]]:
        material = self._desk.render(_each_once([p for s in self.sweeps for p in s.pieces_of(s.state.found)]))
        return material, {id: found for sweep in self.sweeps for id, found in sweep.quotes(material).items()}

    def cautions(self, not_found: bool) -> list[str]:
        cautions = [words for part in (self._by_date, self._by_search) if part for words in part.cautions(not_found)]
        unshown = (
            "More was found than the model can read at once. The answer was written without "
            f"{self._unshown:,} of the passages; the evidence has them all."
        )
        return [*cautions, unshown] if self._unshown else cautions

    def _material(self) -> Material:
        assert self._chosen is not None, "A stage has asked for the material before it was chosen."
        return self._chosen

    @cached_property
    def _whole(self) -> Material | None:
        with self._calls.stage("read"):
            material = self._fitting(self._scope, self.coverage.total)
            hurried = self._desk.access.way == "gathered"
            return None if material and hurried and self.reading.tokens(material) > self._desk.room.part else material

    def _fitting(self, scope: Scope, count: int) -> Material | None:
        window = self._calls.window
        if count * _FEWEST_TOKENS_A_RECORD > window:
            return None
        if count * neighbours.mean_length(self._library, scope) > _MOST_CHARACTERS_A_TOKEN * window:
            return None
        material = Material(self._desk.sources, list(self._library.records(scope)), self._desk.people)
        return material if self._desk.room.holds(material) else None

    def _as_for(self, before: Sequence[Answer], on_window: Callable[[], None]) -> Material:
        """For "make that shorter": what the reply was written from, or its evidence where that took a long read."""
        at, last = next((at, turn) for at, turn in reversed(list(enumerate(before))) if turn.needs)
        if last.coverage.way != "everything":
            return self._in_parts(Plan(last.requirements, last.needs), last.question, before[:at], on_window)
        self._by_search = BySearch(self._desk, self._scope, self.coverage.total, (), before)
        with self._calls.stage("gather"):
            return self._fitted(self._by_search.gathered((), self.calendar), set())

    def _in_parts(self, plan: Plan, question: str, before: Sequence[Answer], on_window: Callable[[], None]) -> Material:
        desk = self._desk
        routed = route(plan, question, [turn.question for turn in before], self.calendar, self._scope, desk.sources)
        if routed.sought:
            self._by_search = BySearch(desk, self._scope, self.coverage.total, routed.sought, before)

        def moved_on() -> None:
            self._cover(0)
            on_window()

        chosen: list[Piece] = []
        found: list[Piece] = []
        with self._calls.stage("read"):
            if routed.by_date:
                self._by_date = by_date = ByDate(desk, routed, routed.scope != self._scope)
                if not by_date.count:
                    reason = by_date.why_nothing(self.coverage.noun, self.calendar)
                    self.nothing_to_read = {id: reason for need in routed.by_date for id in need.serves}
                whole = self._fitting(routed.scope, by_date.count)
                if whole and not routed.sought:
                    self._cover(by_date.count)
                    return whole
                tokens = desk.room.part // (1 + bool(routed.sought))
                if whole and self.reading.tokens(whole) <= tokens:
                    chosen = in_pieces(self._library.records(routed.scope))
                else:
                    chosen = by_date.noted(tokens, self._purpose, moved_on)
            if self._by_search and desk.access.way == "everything":
                found = self._by_search.found(self._purpose, moved_on)
        with self._calls.stage("gather"):
            needed = {piece.key for piece in (*chosen, *found)}
            gathered = self._by_search.gathered(found, self.calendar) if self._by_search else []
            return self._fitted([*chosen, *gathered], needed)

    def _fitted(self, ranked: Sequence[Piece], needed: set[Key]) -> Material:
        """The `needed` pieces come first, and may take all the room that there is. Passages for context may not."""
        desk, ranked = self._desk, _each_once(ranked)
        count = desk.fit(ranked, desk.room.part)
        if count < len(needed):
            count = desk.fit(ranked[: len(needed)], desk.room.most)
        unshown = [replace(piece, shown=False) for piece in ranked[count : len(needed)]]
        self._unshown = len(unshown)
        shown = Counter(piece.id for piece in ranked[:count])
        self._cover(sum(len(pieces(record)) == shown[record.id] for record in self._library.get(shown)))
        return desk.render([*ranked[:count], *unshown])

    def _cover(self, shown: int) -> None:
        """`shown` is how many whole records the answer is written from. A search, if there is one, names the way."""
        parts = [part.covered for part in (self._by_date, self._by_search) if part]
        rests = [part.seconds_for_the_rest for part in parts if part.seconds_for_the_rest is not None]
        looking = self._desk.access.way == "everything" and any(part.way == "everything" for part in parts)
        self.coverage = replace(
            self.coverage,
            read=max(shown, parts[-1].read if parts[-1].way == "everything" else parts[0].read),
            way="everything" if looking else parts[-1].way,
            asked_about=parts[-1].asked_about,
            seconds_for_the_rest=sum(rests) if rests else None,
        )


def _each_once(ranked: Sequence[Piece]) -> list[Piece]:
    firsts: dict[Key, Piece] = {}
    for piece in ranked:
        firsts.setdefault(piece.key, piece)
    return list(firsts.values())
