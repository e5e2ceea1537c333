"""Summaries, timelines and writing: the records asked about are read whole, or window by window from the newest."""

from collections.abc import Callable, Iterator, Sequence
from math import inf

from qera_desktop.library.tallies import describe_window
from qera_desktop.library.tallies.describe import describe_day, listed
from qera_desktop.pipeline.context.access import Covered, Workspace
from qera_desktop.pipeline.context.calendar import Calendar
from qera_desktop.pipeline.context.full_scan import Found, FullScan
from qera_desktop.pipeline.context.notes import take_notes
from qera_desktop.pipeline.context.prompt import Reading
from qera_desktop.pipeline.context.render import Piece
from qera_desktop.pipeline.context.routing import Route
from qera_desktop.pipeline.stages.audit import quote_around


class ByDate:
    def __init__(self, desk: Workspace, route: Route, is_narrowed: bool) -> None:
        self._desk, self._route, self._is_narrowed = desk, route, is_narrowed
        self._sources = [source for source in desk.sources if source.id in (route.scope.sources or ())]
        self.count = desk.access.library.count(route.scope)
        self.sweep: FullScan | None = None

    def noted(self, tokens: int, purpose: object, on_window: Callable[[], None]) -> list[Piece]:
        """The records that the model took notes on, each with its note."""
        desk, access = self._desk, self._desk.access
        self.sweep = sweep = FullScan(desk, self._route.scope, self._route.by_date, purpose, newest_first=True)
        # A read within the budget starts afresh, so that its answer is the same whether or not a longer one was begun.
        if access.way == "everything":
            sweep.resume()
        seconds = inf if access.way == "everything" else access.seconds
        sweep.run(lambda window: (list(self._notes(window)), ()), on_window, seconds=seconds)
        return self._condensed(sweep, tokens)

    @property
    def covered(self) -> Covered:
        asked_about = self.count if self._is_narrowed else None
        if self.sweep is None:
            return Covered("whole", 0, asked_about)
        return Covered("everything", self.sweep.state.records, asked_about, self.sweep.seconds_left)

    def cautions(self, not_found: bool) -> Iterator[str]:
        undated = [source.name for source in self._sources if not source.last]
        if self._route.days and undated:
            yield f"Left out for having no dates: {listed(undated)}."
        if self.sweep and not self.sweep.finished:
            which = f"{self.sweep.state.records:,} of the {self.sweep.total:,} records"
            yield f"This may be incomplete: it rests on only {'' if undated else 'the latest '}{which}."
        elif self.sweep and not_found:
            yield "This may be incomplete: it was written from notes on the records."

    def why_nothing(self, noun: str, calendar: Calendar) -> str:
        days, first, last = self._route.days, calendar.first, calendar.last
        span = f" The sources run from {describe_day(first)} to {describe_day(last)}." if first and last else ""
        return f"There are no {noun}s in scope for {describe_window(days) if days else 'that'}.{span}"

    def _condensed(self, sweep: FullScan, tokens: int) -> list[Piece]:
        """Notes that are too many for one prefix are themselves read window by window, until they fit."""
        desk, noted = self._desk, sweep.pieces_of(sweep.state.found)
        while desk.fit(noted, tokens) < len(noted):
            left: Sequence[Piece] = noted
            fewer: list[Found] = []
            while left:
                count = desk.fit(left, desk.room.part)
                fewer += self._notes(desk.reading.of(desk.render(left[:count]), lasting=False))
                left = left[count:]
            if not 0 < len(fewer) < len(noted):
                break
            noted = sweep.pieces_of(fewer)
        return noted

    def _notes(self, window: Reading) -> Iterator[Found]:
        needs = self._route.by_date
        for number, note in take_notes(self._desk.calls, window, " ".join(dict.fromkeys(n.question for n in needs))):
            yield Found(
                needs[0].id, window.material.key_of(number), quote_around(0, window.material.records[number].text), note
            )
