"""Which way a scope is read, the material that comes of it, and how much that covers."""

from collections.abc import Callable, Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from qera_desktop.library import Library, passages
from qera_desktop.library.people import who_is_who
from qera_desktop.library.tallies import describe_window
from qera_desktop.library.tallies.query import Window
from qera_desktop.library.tallies.wording import describe_day
from qera_desktop.pipeline.audit import Findings
from qera_desktop.pipeline.calls import Calls
from qera_desktop.pipeline.cues import OVERVIEW, topics
from qera_desktop.pipeline.filter import Plan
from qera_desktop.pipeline.material import Key, Material, Piece
from qera_desktop.pipeline.reading import Reading
from qera_desktop.pipeline.request import Request
from qera_desktop.pipeline.results import Coverage, Need, Noun, Requirement, Way
from qera_desktop.pipeline.ways.dates import Calendar, within
from qera_desktop.pipeline.ways.gathering import Gathering
from qera_desktop.pipeline.ways.overview import overview
from qera_desktop.pipeline.ways.pieces import pieces
from qera_desktop.pipeline.ways.room import Room
from qera_desktop.pipeline.ways.searches import Sought, leaned_on, searches_for
from qera_desktop.pipeline.ways.sweep import Sweep, seconds_for
from qera_desktop.pipeline.words import blanked_spans
from qera_desktop.records import Scope
from qera_desktop.search import Search

_FEWEST_TOKENS_A_RECORD = 3
# These give a search no words to go by.
_READ_BY_DATE = ("summary", "timeline", "write")
_FOUND = 0.7
"""What a finding is worth beside the best hit of a search."""
_NOUNS: dict[frozenset[str], Noun] = {frozenset({"chat"}): "message", frozenset({"table"}): "row"}


class Access(Struct, frozen=True):
    """How a run gets at the records."""

    library: Library
    search: Search
    seconds: float = 300
    """The reading budget."""
    way: Way | None = None
    """The user's choice for a scope past the budget. `gathered` also holds for a long one within it."""


class Choice:
    """Nothing is loaded or read before a stage needs it: a request that tallies settle needs neither."""

    def __init__(self, access: Access, scope: Scope, request: Request, calls: Calls, instruction: str) -> None:
        self._access, self._library, self._scope = access, access.library, scope
        self._request, self._calls = request, calls
        self._sources = self._library.sources(scope)
        self._people = who_is_who(self._library)
        self._calendar = Calendar(request.today, self._sources)
        self._sweeps: list[Sweep] = []
        self._searched = False
        self._chosen: Material | None = None
        self.reading = Reading(lambda: self._chosen or self.choose(Plan()), request, calls, instruction)
        self._room = Room(calls, self.reading, access.seconds)
        noun = _NOUNS.get(frozenset(source.shape for source in self._sources), "record")
        self.coverage = Coverage(0, self._library.count(scope), noun=noun)
        self.nothing_to_read: dict[int, str] = {}
        """The reason, for each requirement whose dates hold no records."""
        self.notices: list[str] = []

    @property
    def is_whole(self) -> bool:
        return self._whole is not None

    @property
    def is_partial(self) -> bool:
        """Whether records that may matter are unread."""
        return self.coverage.seconds_for_the_rest is not None

    @cached_property
    def outline(self) -> Reading:
        """What Ask sees."""
        if self.is_whole:
            return self.reading
        return self.reading.of(Material([], [], self._people, preface=overview(self._library, self._scope)))

    def choose(self, plan: Plan, on_window: Callable[[], None] = lambda: None) -> Material:
        """`on_window` is called whenever a read of everything has moved on."""
        if self._chosen is None and (whole := self._whole):
            self._chosen, self.coverage = whole, replace(self.coverage, read=len(whole.records))
        if self._chosen is None:
            self._chosen = self._parts(plan, on_window)
            self.reading.lasting = self.coverage.way == "whole"
        return self._chosen

    def findings(self, material: Material, notes_too: bool = False) -> dict[int, Findings]:
        """By need, what a read of everything has found among the material's records. Corrections are not yet known."""
        found: dict[int, Findings] = {}
        for sweep in (sweep for sweep in self._sweeps if notes_too or not sweep.noted):
            for need in sweep.needs:
                quotes = [
                    replace(one.quote, record=number)
                    for one in sweep.state.found
                    if one.need == need.id and (number := material.number_of(one.piece))
                ]
                found[need.id] = Findings(tuple(quotes), (), sweep.finished and need.id not in sweep.state.incomplete)
        return found

    def found_so_far(self) -> Material:
        return self._render([piece for sweep in self._sweeps for piece in sweep.pieces_of(sweep.state.found)])

    @cached_property
    def _whole(self) -> Material | None:
        with self._calls.stage("read"):
            material = self._fitting(self._scope, self.coverage.total)
            hurried = material and self._access.way == "gathered" and self.reading.tokens(material) > self._room.part
            return None if hurried else material

    def _fitting(self, scope: Scope, count: int) -> Material | None:
        if count * _FEWEST_TOKENS_A_RECORD > self._calls.window:
            return None
        if count * passages.mean_length(self._library, scope) > 20 * self._calls.window:
            return None
        material = Material(self._sources, list(self._library.records(scope)), self._people)
        return material if self._room.holds(material) else None

    def _parts(self, plan: Plan, on_window: Callable[[], None]) -> Material:
        with self._calls.stage("gather"):
            turns = leaned_on(self._calls, self._request) if plan.needs else len(self._request.earlier[-1:])
        before = [turn.question for turn in self._request.earlier[len(self._request.earlier) - turns :]]
        by_date = {r.id for r in plan.requirements if r.kind in _READ_BY_DATE or self._has_no_subject(r, before)}
        noted = [need for need in plan.needs if by_date & set(need.serves)]
        sought = [need for need in plan.needs if need not in noted]
        if not plan.needs:
            sought = [Need(id=0, kind="lookup", question=self._request.question, serves=())]
        records: list[Piece] = []
        if noted:
            days = self._days(plan, by_date, before)
            scope = within(self._scope, days)
            count = self._library.count(scope) if days else self.coverage.total
            self.coverage = replace(self.coverage, asked_about=count if days else None)
            if days and not count:
                self.nothing_to_read = dict.fromkeys(by_date, self._no_records(days))
            with self._calls.stage("read"):
                dated = self._fitting(scope, count) if days else None
                if dated and not sought:
                    self.coverage = replace(self.coverage, read=count)
                    return dated
                room = self._room.part // (1 + bool(sought))
                records = self._noted(noted, scope, dated, room, on_window)
        if sought:
            records += self._sought(sought, before, on_window)
        return self._fitted(records)

    def _has_no_subject(self, requirement: Requirement, before: Sequence[str]) -> bool:
        """As in "what happened in April?", whatever kind of request the model took it for."""
        said = " ".join(blanked_spans(text, self._calendar.spans(text)) for text in (*before, requirement.words))
        return requirement.kind != "rule" and not topics(said) - OVERVIEW.stems

    def _days(self, plan: Plan, by_date: set[int], before: Sequence[str]) -> Window | None:
        asked = " ".join(requirement.words for requirement in plan.requirements if requirement.id in by_date)
        said = (self._calendar.days(text) for text in (asked, self._request.question, *reversed(before)))
        days = next(filter(None, said), None)
        # "Write an invitation for Saturday" names a day to come, and not which records to read.
        writes = all(r.kind == "write" for r in plan.requirements if r.id in by_date)
        return None if days and writes and not self._library.count(within(self._scope, days)) else days

    def _no_records(self, days: Window) -> str:
        first, last = self._calendar.first, self._calendar.last
        span = f" The sources run from {describe_day(first)} to {describe_day(last)}." if first and last else ""
        return f"There are no {self.coverage.noun}s in scope for {describe_window(days)}.{span}"

    def _noted(
        self, needs: Sequence[Need], scope: Scope, dated: Material | None, room: int, on_window: Callable[[], None]
    ) -> list[Piece]:
        if dated and self.reading.tokens(dated) <= room:
            return [piece for record in self._library.records(scope) for piece in pieces(record)]
        return self._sweep(needs, scope, True, on_window).condensed(room)

    def _sought(self, needs: Sequence[Need], before: Sequence[str], on_window: Callable[[], None]) -> list[Piece]:
        gathering = Gathering(self._library, self._access.search, self._scope)
        found: list[Piece] = []
        self._searched = True
        if self._access.way == "everything":
            with self._calls.stage("read"):
                asked = [replace(need, question=" ".join([*before, need.question])) for need in needs]
                sweep = self._sweep(asked, self._scope, False, on_window)
            found = sweep.pieces_of(sweep.state.found)
            gathering.add(self._library.get(piece.id for piece in found), _FOUND)
        with self._calls.stage("gather"):
            people = self._library.people(Scope(self._scope.sources))
            for need in needs:
                searches = searches_for(self._calls, need, before, self._calendar, people, self._people.me)
                for sought in searches if need.serves else [Sought(" ".join([*before, need.question]))]:
                    gathering.seek(sought)
            for turn in self._request.earlier[len(self._request.earlier) - len(before) :]:
                gathering.add_quoted([evidence.record_id for evidence in turn.evidence])
            ranked = gathering.ranked(3 * self._room.part)
        if not found:
            return ranked
        # What was found comes first, and among that what the search would rank first.
        keys = {piece.key for piece in found}
        best = [piece for piece in ranked if piece.key in keys]
        aside = any(piece.aside for piece in ranked)
        return [*best, *(replace(piece, aside=aside) for piece in found), *ranked]

    def _sweep(self, needs: Sequence[Need], scope: Scope, noted: bool, on_window: Callable[[], None]) -> Sweep:
        about = (self._request.user_words, self._calls.model_name, self._people)
        sweep = Sweep(self._calls, self.reading, self._room, self._render, self._library, scope, needs, noted, about)
        self._sweeps.append(sweep)

        def note_progress() -> None:
            rest = None if sweep.finished else sweep.seconds_left
            self.coverage = replace(
                self.coverage, read=sweep.state.records, way="everything", seconds_for_the_rest=rest
            )

        windows = sweep.windows(None if self._access.way == "everything" else self._access.seconds)
        note_progress()
        for _ in windows:
            note_progress()
            on_window()
        return sweep

    def _fitted(self, records: Sequence[Piece]) -> Material:
        firsts: dict[Key, Piece] = {}
        for piece in records:
            firsts.setdefault(piece.key, piece)
        records = list(firsts.values())
        found = {one.piece for sweep in self._sweeps if not sweep.noted for one in sweep.state.found}
        with self._calls.stage("gather"):
            # Findings may take all the room that there is; passages for context may not.
            musts = sum(piece.key in found or bool(piece.note) for piece in records)
            count = self._room.fit(records, self._render, self._room.part)
            if count < musts:
                count = self._room.fit(records[:musts], self._render, self._room.most)
        unshown = [replace(piece, shown=False) for piece in records[count:] if piece.key in found]
        if unshown:
            self.notices.append(
                f"{len(found):,} passages were found, more than the model can read at once. "
                f"The answer was written from {len(found) - len(unshown):,} of them; the evidence has them all."
            )
        swept = max((sweep.state.records for sweep in self._sweeps), default=0)
        read = len({piece.id for piece in records[:count]})
        self.coverage = replace(self.coverage, read=max(read, swept))
        if self._searched and self._access.way != "everything":
            rest = seconds_for(self._calls, self._room, self._library, self._scope, self.coverage.total)
            self.coverage = replace(self.coverage, way="gathered", asked_about=None, seconds_for_the_rest=rest)
        return self._render([*records[:count], *unshown])

    def _render(self, records: Sequence[Piece]) -> Material:
        return Material.of_passages(self._sources, records, self._people)
