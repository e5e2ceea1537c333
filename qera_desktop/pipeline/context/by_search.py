"""Facts, lists and items: passages are gathered by search, after a look through everything if the user asks for it."""

from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from qera_desktop.pipeline.context.access import Covered, Workspace
from qera_desktop.pipeline.context.calendar import Calendar
from qera_desktop.pipeline.context.full_scan import Found, FullScan, seconds_for
from qera_desktop.pipeline.context.prompt import Reading
from qera_desktop.pipeline.context.render import Piece
from qera_desktop.pipeline.results import Answer, Need
from qera_desktop.pipeline.stages.findings import point_at
from qera_desktop.pipeline.stages.gather.passages import Gathering
from qera_desktop.pipeline.stages.gather.searches import Sought, searches_for
from qera_desktop.records import Scope

# With the latest findings before it, the model can see that a record corrects one of them.
_CARRIED = 4
_WORTH_OF_A_FINDING = 0.7


class BySearch:
    """`leaned_on` are the earlier turns that the question needs to be understood."""

    def __init__(
        self, desk: Workspace, scope: Scope, total: int, needs: Sequence[Need], leaned_on: Sequence[Answer]
    ) -> None:
        self._desk, self._scope, self._total, self._needs, self._leaned_on = desk, scope, total, needs, leaned_on
        self._before = [turn.question for turn in leaned_on]
        self.sweep: FullScan | None = None

    def found(self, purpose: object, on_window: Callable[[], None]) -> list[Piece]:
        """What a look through every record finds."""
        needs = [replace(need, question=" ".join([*self._before, need.question])) for need in self._needs]
        self.sweep = sweep = FullScan(self._desk, self._scope, needs, purpose, newest_first=False)
        sweep.resume()
        sweep.run(lambda window, known: self._look(window, needs, known), on_window, _CARRIED)
        return sweep.pieces_of(sweep.state.found)

    def gathered(self, found: Sequence[Piece], calendar: Calendar) -> list[Piece]:
        """What was found comes first, and among that what a search would rank first."""
        desk, library = self._desk, self._desk.access.library
        gathering = Gathering(library, desk.access.search, self._scope)
        gathering.add(library.get(piece.id for piece in found), _WORTH_OF_A_FINDING)
        people = library.people(Scope(self._scope.sources))
        for need in self._needs:
            searches = searches_for(desk.calls, need, self._before, calendar, people, desk.people.me)
            # A need without a number comes of no plan, and gets one plain search.
            for sought in searches if need.id else [Sought(" ".join([*self._before, need.question]))]:
                gathering.seek(sought)
        for turn in self._leaned_on:
            gathering.add_quoted(evidence.record_id for evidence in turn.evidence)
        ranked = gathering.ranked(3 * desk.room.part)
        keys, aside = {piece.key for piece in found}, any(piece.aside for piece in ranked)
        return [*(p for p in ranked if p.key in keys), *(replace(p, aside=aside) for p in found), *ranked]

    @property
    def covered(self) -> Covered:
        if self.sweep:
            return Covered("everything", self.sweep.state.records, None, self.sweep.seconds_left)
        return Covered("gathered", 0, None, seconds_for(self._desk, self._scope, self._total))

    def cautions(self, not_found: bool) -> Iterator[str]:
        if not self.sweep and (not_found or any(need.is_itemised for need in self._needs)):
            what = "the answer could be" if not_found else "there could be more"
            yield f"This may be incomplete: {what} in records that the search did not bring up."

    def _look(self, window: Reading, needs: Sequence[Need], known: Sequence[Found]) -> tuple[list[Found], list[int]]:
        material, found, incomplete = window.material, [], []
        for need in needs:
            numbers = [n for one in known if one.need == need.id and (n := material.number_of(one.piece))]
            findings = point_at(self._desk.calls, window, need, known=numbers)
            found += [Found(need.id, material.key_of(quote.record), quote) for quote in findings.quotes]
            incomplete += [need.id] * (not findings.complete)
        return found, incomplete
