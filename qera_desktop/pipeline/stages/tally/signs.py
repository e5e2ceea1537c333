"""In a bank's signed column, spending is what lies below 0, so the largest expense is the lowest number."""

from decimal import Decimal

from msgspec.structs import replace

from qera_desktop.library.tallies.query import Compares, Comparison, Filter, Operation, Query
from qera_desktop.pipeline.calls import Calls, Option, after_examples
from qera_desktop.pipeline.cues import Cue
from qera_desktop.text.tokenize import one_line

_EXAMPLES = """
Request: What did tolls cost us?
It is about: money going out

Request: How much did we earn in May?
It is about: money coming in

Request: What was the net change last year?
It is about: both
"""
_OUT = Cue(
    """spend spent spending cost costs pay paid expense expenses expensive cheapest purchase purchases bought outgoings
    payments payment charge charges debit debits withdraw withdrew withdrawals bill bills went_out gasté gastado gastos
    pagado ausgegeben ausgaben bezahlt dépensé"""
)
_IN = Cue(
    """earn earned income receive received salary deposits credit credits came_in paid_in got_paid get_paid ingresos
    einnahmen"""
)
_DIRECTION = "the way the money moves"
_MIRRORED: dict[Comparison, Comparison] = {"<": ">", "<=": ">=", "=": "=", ">=": "<=", ">": "<"}
_OTHER_END: dict[Operation, Operation] = {"max": "min", "min": "max"}


def with_direction(calls: Calls, text: str, query: Query, column: str, percent_below: Decimal) -> Query:
    """`percent_below` is the share of the rows asked about that lie below 0."""
    into = _IN.found_in(text)
    # The "paid" of "got paid" is no payment.
    out = [word for word in _OUT.found_in(text) if not any(word in phrase for phrase in into)]
    if percent_below == 0:
        return query
    if percent_below == 100:
        return _on_side(query, Compares(column, "<", Decimal(0), words=_DIRECTION))
    options: list[Option[Compares | None]] = [
        Option(" money going out", Compares(column, "<", Decimal(0), words=_DIRECTION), 5 if out and not into else -3),
        Option(" money coming in", Compares(column, ">", Decimal(0), words=_DIRECTION), 5 if into and not out else -3),
        Option(" both", None),
    ]
    case = f"Request: {one_line(text)}\nIt is about:"
    side = calls.choose(
        after_examples("tally.direction", "Say which way the money moves.", _EXAMPLES, case), options, text
    )
    return _on_side(query, side) if side else _by_size(query, column)


def names_a_direction(text: str) -> bool:
    return bool(_OUT.found_in(text) or _IN.found_in(text))


def without_direction(query: Query) -> Query:
    """The query as the user put it, for a follow-up to build on."""
    side = next((f for f in query.filters if isinstance(f, Compares) and f.words == _DIRECTION), None)
    if side is None:
        return _by_size(query, None)
    plain = replace(query, filters=tuple(filter for filter in query.filters if filter != side))
    return replace(_mirrored(plain, side), minus=query.minus and without_direction(query.minus))


def _by_size(query: Query, column: str | None) -> Query:
    """Where the money may move either way, "over 50" is met by -80 too. Other columns keep their sign."""

    def sized(filter: Filter) -> Filter:
        if isinstance(filter, Compares):
            return replace(filter, unsigned=filter.column == column and filter.number > 0)
        return filter

    filters, part = tuple(map(sized, query.filters)), tuple(map(sized, query.part))
    return replace(query, filters=filters, part=part, minus=query.minus and _by_size(query.minus, column))


def _on_side(query: Query, side: Compares) -> Query:
    turned = _mirrored(query, side)
    return replace(turned, filters=(*turned.filters, side), minus=query.minus and _on_side(query.minus, side))


def _mirrored(query: Query, side: Compares) -> Query:
    if side.comparison == ">":
        return query

    def mirrored(filter: Filter) -> Filter:
        if isinstance(filter, Compares) and filter.column == side.column and not filter.words.startswith("-"):
            return replace(filter, comparison=_MIRRORED[filter.comparison], number=-filter.number)
        return filter

    measured = query.column == side.column
    return replace(
        query,
        operation=_OTHER_END.get(query.operation, query.operation) if measured else query.operation,
        filters=tuple(map(mirrored, query.filters)),
        part=tuple(map(mirrored, query.part)),
        rank=query.rank if not (measured and query.rank) else "least" if query.rank == "most" else "most",
    )
