"""Facts, lists and items: passages are gathered by search, after a look through everything if the user asks for it."""

from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from qera_desktop.pipeline.context.access import Covered, Workspace
from qera_desktop.pipeline.context.calendar import Calendar
from qera_desktop.pipeline.context.full_scan import Found, FullScan, seconds_for
from qera_desktop.pipeline.context.prompt import Reading
from qera_desktop.pipeline.context.render import Piece
from qera_desktop.pipeline.results import Answer, Need
from qera_desktop.pipeline.stages.gather.passages import Gathering
from qera_desktop.pipeline.stages.gather.searches import Sought, searches_for
from qera_desktop.pipeline.stages.gather.threads import Relevance
from qera_desktop.pipeline.stages.judge import chance_of_bearing
from qera_desktop.pipeline.verify.quotes import quote_for
from qera_desktop.records import Scope

_MOST_JUDGED, _MISSES = 48, 4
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
        sweep.run(lambda window: self._look(window, needs), on_window)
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
        keys = {piece.key for piece in found}
        return [*(piece for piece in ranked if piece.key in keys), *found, *ranked]

    @property
    def covered(self) -> Covered:
        if self.sweep:
            return Covered("everything", self.sweep.state.records, None, self.sweep.seconds_left)
        return Covered("gathered", 0, None, seconds_for(self._desk, self._scope, self._total))

    def cautions(self, not_found: bool) -> Iterator[str]:
        if not self.sweep and (not_found or any(need.is_itemised for need in self._needs)):
            what = "the answer could be" if not_found else "there could be more"
            yield f"This may be incomplete: {what} in records that the search did not bring up."

    def _look(self, window: Reading, needs: Sequence[Need]) -> tuple[list[Found], list[int]]:
        """The model judges the records that it looks at most, until several in a row hold no answer."""
        calls, material = self._desk.calls, window.material
        relevance, found, incomplete = Relevance(calls, window), [], []
        for need in needs:
            scores, misses = relevance.to(need.question), 0
            for number in sorted(scores, key=lambda number: -scores[number])[:_MOST_JUDGED]:
                if chance_of_bearing(calls, need.question, material.body(number)) >= 0.5:
                    found.append(Found(need.id, material.key_of(number), quote_for(number, material, need.question)))
                    misses = 0
                elif (misses := misses + 1) == _MISSES:
                    break
            else:
                incomplete += [need.id] if len(scores) > _MOST_JUDGED else []
        return found, incomplete
