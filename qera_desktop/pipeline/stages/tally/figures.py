"""What is added to a query's result before it is stated."""

from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal

from msgspec.structs import replace

from qera_desktop.library import Library
from qera_desktop.library.tallies import format_figure, run_query, tally_record_ids
from qera_desktop.library.tallies.describe import counted, listed, rounded
from qera_desktop.library.tallies.query import Compares, During, Query, Tally, json_number
from qera_desktop.pipeline.cues import PLAIN, Cue
from qera_desktop.pipeline.stages.tally.mentions import Mention
from qera_desktop.pipeline.stages.tally.subjects import Subject, unit_meant, unit_of
from qera_desktop.pipeline.stages.tally.terms import is_a_placing
from qera_desktop.records import Record, Window
from qera_desktop.text.numbers import convert, find_numbers
from qera_desktop.text.tokenize import words

_MOST_ROWS_SHOWN = 3
_BEFORE_A_PERIOD = Cue("each every per a an one single the this last next that which what my best by pro por cada")


def singled_out(library: Library, tally: Tally) -> tuple[Record, ...]:
    """The records that a highest, lowest, first or last figure comes from."""
    query = tally.query
    if not query or query.group or query.minus or tally.value is None:
        return ()

    def ids(only: Compares | During) -> list[int]:
        return tally_record_ids(library, replace(tally, query=Query("count", filters=(*query.filters, only))))

    if query.operation in ("min", "max") and query.column and tally.exact is not None:
        return tuple(library.get(ids(Compares(query.column, "=", tally.exact))[:_MOST_ROWS_SHOWN]))
    if query.operation not in ("first", "last"):
        return ()
    when = run_query(library, tally.scope, replace(query, column=None)).value
    if not isinstance(when, str):
        return ()
    day = datetime.fromisoformat(when).date()
    that_day = library.get(ids(During((Window(day, day),))))
    that_day.sort(key=lambda record: (record.time or datetime.min).replace(tzinfo=None))
    return tuple(that_day[:1] if query.operation == "first" else that_day[-1:])


def in_asked_unit(tally: Tally, text: str, subject: Subject) -> Tally:
    """Adds the figure in the unit that the request asks for, or says that the data gives no unit."""
    query = tally.query
    units = {column.name: unit_of(column) for column in subject.measures}
    if query is None:
        return tally
    tokens, bounds = words(text), find_numbers(text)
    asked = next(
        (
            unit
            for at, token in enumerate(tokens)
            if (at == 0 or tokens[at - 1].word not in _BEFORE_A_PERIOD)
            and token.word not in PLAIN
            and not any(bound.start <= token.start < bound.end for bound in bounds)
            and (unit := unit_meant(token.word, subject))
        ),
        "",
    )
    stated = [(query.column, asked)]
    stated += [(f.column, n.unit) for f in query.filters if isinstance(f, Compares) for n in find_numbers(f.words)]
    unknown = [name for name, unit in stated if name and unit and not unit.isupper() and not units.get(name)]
    if unknown and not tally.unit:
        return replace(
            tally, notes=(*tally.notes, f"The data gives no unit for {unknown[0]}, so it is taken as it stands.")
        )
    if tally.exact is None or query.group or query.operation == "share" or len(tally.groups) > 2:
        return tally
    unit = tally.unit or units.get(query.column or "", "")
    figure = format_figure(tally.exact, unit) if tally.figure == format_figure(tally.exact) else tally.figure
    converted = convert(tally.exact, unit, asked) if unit and asked and (asked != unit or unit == "s") else None
    if converted is not None:
        shown = format_figure(rounded(converted), "seconds" if asked == "s" else asked)
        figure = figure if shown == figure else f"{shown} ({figure})"
    return replace(tally, unit=unit, figure=figure)


def with_runners_up(tally: Tally, text: str, mentions: Sequence[Mention]) -> Tally:
    """A ranking of "the top 3" names three, and any that tie with the third."""
    places = next((int(m.number.readings[0]) for m in mentions if m.number and is_a_placing(text, m)), 0)
    if places < 2 or not (tally.query and tally.query.rank) or tally.exact is None:
        return tally
    # As for the winner, a group without rows can have the least, but never the most.
    ranked = [g for g in tally.groups if g.value is not None and (g.rows or tally.query.rank == "least")]
    shown = [group for at, group in enumerate(ranked) if at < places or group.value == ranked[places - 1].value]
    return replace(tally, figure="; ".join(f"{group.label} ({group.figure})" for group in shown))


def with_sources_left_out(tally: Tally, others: list[Subject]) -> Tally:
    """Names the other tables that the query could have run over, had their columns been the same."""
    query = tally.query
    used = {query.column, *(getattr(filter, "column", None) for filter in query.filters)} - {None} if query else set()
    names = [other.name for other in others if used and used <= {*other.values, *(c.name for c in other.measures)}]
    note = f"Not counted, since its other columns differ: {listed(names)}."
    return replace(tally, notes=(*tally.notes, note)) if names else tally


def mean_of_groups(tally: Tally, query: Query) -> Tally:
    values = [group.value for group in tally.groups if group.value is not None]
    if tally.exact is None or not values or not query.group:
        return tally
    mean, period = rounded(sum(values, Decimal(0)) / len(values)), query.group.by
    periods = counted(len(values), period) + (" with records" if period == "day" else "")
    return replace(
        tally,
        description=f"Mean over {periods} of: {tally.description}",
        value=json_number(mean),
        exact=mean,
        figure=f"{format_figure(mean, tally.unit)} per {period}",
    )
