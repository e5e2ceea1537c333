"""Settles a requirement with figures: from the records' fields, or from items that the model points at."""

from collections.abc import Sequence
from decimal import Decimal

from msgspec import Struct
from msgspec.structs import replace

from qera_desktop.errors import ModelError, QeraError, Stopped
from qera_desktop.library import Library
from qera_desktop.library.tallies import run_query
from qera_desktop.library.tallies.describe import describe_query
from qera_desktop.library.tallies.persons import with_persons
from qera_desktop.library.tallies.query import Compares, Filter, FromSource, Query, Tally
from qera_desktop.pipeline.calls import Calls
from qera_desktop.pipeline.request import Request
from qera_desktop.pipeline.results import Removal, Requirement
from qera_desktop.pipeline.stages.tally.conditions import Inexpressible, NeedsJudgement
from qera_desktop.pipeline.stages.tally.cues import MESSAGES
from qera_desktop.pipeline.stages.tally.doubts import leaves_something_out, may_bound_totals, rests_on_a_guess
from qera_desktop.pipeline.stages.tally.figures import (
    in_asked_unit,
    mean_of_groups,
    singled_out,
    with_runners_up,
    with_sources_left_out,
)
from qera_desktop.pipeline.stages.tally.intent import Intent
from qera_desktop.pipeline.stages.tally.myself import with_sources_without_me
from qera_desktop.pipeline.stages.tally.queries import Planned, Planner
from qera_desktop.pipeline.stages.tally.signs import names_a_direction, with_direction, without_direction
from qera_desktop.pipeline.stages.tally.slots import choose_subject, dimension_of
from qera_desktop.pipeline.stages.tally.subjects import Subject
from qera_desktop.pipeline.stages.tally.verify import verify
from qera_desktop.records import Column, People, Record

_OF_NUMBERS = ("sum", "mean", "median", "max", "min", "first value", "last value")


class Settled(Struct, frozen=True):
    tallies: tuple[Tally, ...] = ()
    rows: tuple[Record, ...] = ()
    """The records that a highest, lowest, first or last figure comes from."""
    dropped: Removal | None = None
    readable: bool = False
    """The tally was dropped, but a message may still say what was asked."""
    nothing_to_read: str = ""
    """Why no record can meet the requirement, as when there is none of its dates."""

    @property
    def is_final(self) -> bool:
        """Otherwise the requirement is left to the Answer stage."""
        return bool(self.tallies or self.nothing_to_read or (self.dropped and not self.readable))


def _with_todays_persons(query: Query, then: People, subject: Subject) -> Query:
    """A follow-up is about the same senders, even if they have been joined, separated or renamed since."""

    def today(name: str) -> list[str]:
        senders = (subject.names.get(sender, sender) for sender in then.senders(name))
        return [person for person in senders if any(person in some for some in subject.writers.values())] or [name]

    return with_persons(query, today)


class Tallier:
    def __init__(self, calls: Calls, library: Library, request: Request, subjects: Sequence[Subject]) -> None:
        self._calls, self._library, self._request = calls, library, request
        self._subjects = subjects
        self._before: tuple[str, Query, Subject] | None = None
        for tally in request.earlier[-1].tallies if request.earlier else ():
            for subject in subjects:
                if tally.query and set(tally.scope.sources or ()) & set(subject.scope.sources or ()):
                    query = _with_todays_persons(tally.query, People(dict(tally.joined)), subject)
                    self._before = request.earlier[-1].question, without_direction(query), subject

    def settle(
        self, requirement: Requirement, intents: Sequence[Intent], rules: Sequence[str], background: str
    ) -> Settled:
        text, today, before = requirement.words, self._request.today, self._before
        again = intents[0] == "again"
        if again and not before:
            return Settled()
        subject = (
            before[2]
            if again and before
            else choose_subject(self._calls, f"{background} {text}".strip(), self._subjects, today)
        )
        of_text = not subject.is_table and (not subject.people or intents[0] in _OF_NUMBERS)
        try:
            if intents[0] == "items" or (of_text and not subject.measures):
                raise NeedsJudgement
            carried = before[:2] if before and before[2] == subject else None
            planner = Planner(self._calls, text, subject, today)
            planned = planner.plan(intents, rules, carried, background)
            changed = carried if again else None
            tallies, described = zip(*(self._run(text, one, subject, changed) for one in planned), strict=True)
            queries = [one.query for one in planned]
            doubtful = (
                leaves_something_out(self._calls, text, planner.mentions, subject, queries)
                or any(may_bound_totals(self._library, subject, query) for query in queries)
                or (not tallies[0].rows and rests_on_a_guess(text, planner.mentions, queries[0]))
            )
            changed = None if names_a_direction(text) else changed
            verify(self._calls, text, queries[0], "; ".join(described), changed, subject.is_table, doubtful)
        except NeedsJudgement:
            return Settled()
        except ModelError, Stopped:
            raise
        except (Inexpressible, QeraError) as reason:
            return Settled(
                dropped=Removal(text, str(reason)), readable=not (subject.is_table or MESSAGES.found_in(text))
            )
        self._before = text, planned[-1].query, subject
        others = [other for other in self._subjects if other is not subject]
        tallies = tuple(
            with_sources_left_out(with_sources_without_me(with_runners_up(t, text, planner.mentions), subject), others)
            for t in tallies
        )
        return Settled(tallies, singled_out(self._library, tallies[0]) if len(tallies) == 1 else ())

    def _run(
        self, text: str, planned: Planned, subject: Subject, before: tuple[str, Query] | None
    ) -> tuple[Tally, str]:
        """The tally, and what it computes in words."""
        query = planned.query
        used = {query.column, *(filter.column for filter in query.filters if isinstance(filter, Compares))}
        for column in subject.measures:
            if column.name in used and self._moves_both_ways(column, subject):
                others = tuple(filter for filter in query.filters if not isinstance(filter, Compares))
                said = f"{before[0]} {text}" if before and not names_a_direction(text) else text
                query = with_direction(self._calls, said, query, column.name, self._below_zero(column, subject, others))
        if len(self._subjects) > 1 and not any(isinstance(filter, FromSource) for filter in query.filters):
            # The description then says which of the sources were counted.
            query = replace(query, filters=(*query.filters, FromSource(subject.scope.sources or ())))
        tally = run_query(self._library, subject.scope, query)
        tally = mean_of_groups(tally, query) if planned.averaged else in_asked_unit(tally, text, subject)
        what = describe_query(query, "row" if subject.is_table else "message", subject.sources)
        return tally, tally.description if planned.averaged or query.minus else what

    def _moves_both_ways(self, column: Column, subject: Subject) -> bool:
        # Otherwise a few numbers below 0 are refunds, which a total is right to net off.
        return column.signed or (dimension_of(column) == "money" and self._below_zero(column, subject) >= 30)

    def _below_zero(self, column: Column, subject: Subject, filters: tuple[Filter, ...] = ()) -> Decimal:
        """In percent of the rows."""
        below = Query("share", filters=filters, part=(Compares(column.name, "<", Decimal(0)),))
        return run_query(self._library, subject.scope, below).exact or Decimal(0)
