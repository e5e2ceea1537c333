"""Runs a query: plan, scan, measure, group, rank, and say what was done."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from decimal import Decimal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from qera_desktop.library import Library
from qera_desktop.library.browse import counts
from qera_desktop.library.db.sql import in_user_zone
from qera_desktop.library.people.roster import who_is_who
from qera_desktop.library.tallies.coverage import coverage_notes, is_outside, why_outside
from qera_desktop.library.tallies.describe import (
    EXACT,
    counted,
    describe_query,
    describe_window,
    format_figure,
    listed,
    name_window,
    rounded,
)
from qera_desktop.library.tallies.groups import Groups, by_key, by_window, in_calendar_order, without_rows
from qera_desktop.library.tallies.measures import Measure, measure, rows_of, show, sizes
from qera_desktop.library.tallies.notes import figure_notes, gap_notes, joined_notes
from qera_desktop.library.tallies.persons import under_current_names
from qera_desktop.library.tallies.plan import ANY_DAY, TIME_KEYS, Plan, make_plan
from qera_desktop.library.tallies.query import Group, Key, Query, Tally, json_number
from qera_desktop.library.tallies.scan import Bucket, scan
from qera_desktop.records import People, Scope

_MOST_IN_A_FIGURE = 12
_SOME_IDS = re.compile(r"\d.{0,100000}(?<!,)\d*")


class _Result(Struct, frozen=True):
    tally: Tally
    title: str
    """The description without the number of rows."""
    buckets: list[Bucket]
    """The records behind the figure."""
    members: Groups
    """The records behind each group and subtotal."""
    time: datetime | None = None


def run_query(library: Library, scope: Scope, query: Query) -> Tally:
    """Raises QeraError, with the reason, for a query that these sources cannot answer."""
    people = who_is_who(library)
    with library.reading() as db:
        [(newest,)] = db.execute("SELECT coalesce(max(id), 0) FROM records").fetchall()
        senders = counts.senders(db) if people.names else {}
    query = under_current_names(query, people, {sender for some in senders.values() for sender in some})
    # A saved tally is erased with its own sources, so it must hold no sender of another.
    own = {sender for source in library.sources(scope) for sender in senders.get(source.id, ())}
    joined = tuple((sender, name) for sender, name in sorted(people.names.items()) if sender in own and sender != name)
    return replace(_run(library, scope, query, newest, People(dict(joined))).tally, joined=joined)


def tally_record_ids(library: Library, tally: Tally, group_label: str | None = None) -> list[int]:
    """The records behind a figure, or behind one of its groups or subtotals, in source order."""
    if tally.query is None:
        return list(tally.record_ids)
    result = _run(library, tally.scope, tally.query, tally.newest_record, People(dict(tally.joined)))
    buckets = result.buckets if group_label is None else result.members.get(group_label, ())
    # SQLite hands over one value, and Python takes it in pieces, so that other threads get their turns.
    query = """SELECT group_concat(id) FROM
               (SELECT id FROM records WHERE id IN (SELECT value FROM json_each(?)) ORDER BY source, position)"""
    with library.reading() as db:
        [(joined,)] = db.execute(query, [f"[{','.join(bucket.joined_ids for bucket in buckets)}]"]).fetchall()
    ids: list[int] = []
    for piece in _SOME_IDS.finditer(joined or ""):
        ids += msgspec.json.decode(f"[{piece[0]}]")
    return ids


def _run(library: Library, scope: Scope, query: Query, newest: int, people: People) -> _Result:
    result = _single(make_plan(library, scope, query, newest, people))
    if query.minus:
        result = _difference(result, _run(library, scope, query.minus, newest, people), query)
    return replace(result, tally=replace(result.tally, query=query, scope=scope, newest_record=newest))


def _single(plan: Plan) -> _Result:
    query = plan.query
    title = describe_query(query, plan.noun, plan.library.sources())
    if plan.threads is not None:
        title += f", within the chosen thread{'s' if len(plan.threads) > 1 else ''} ({listed(plan.threads)})"
    if plan.dates != ANY_DAY:
        title += f", within the chosen dates ({describe_window(plan.dates)})"
    scanned = scan(plan)
    buckets = [bucket for bucket in scanned if not bucket.gap]
    left_out = [bucket for bucket in scanned if bucket.gap]
    notes = [*plan.notes, *joined_notes(plan), *gap_notes(plan, left_out)]
    if why := why_outside(plan) or _why_unknown(plan, buckets, left_out):
        tally = Tally(description=f"{title}, 0 {plan.noun}s", value=None, figure=why, rows=0, notes=tuple(notes))
        return _Result(tally, title, [], {})
    all_sizes = sizes(plan, buckets)
    whole = measure(plan, buckets, all_sizes)
    notes += coverage_notes(plan) + figure_notes(plan, buckets, whole)
    by_source = by_key(Key("source"), buckets)
    by_source = by_source if len(by_source) > 1 else {}
    behind = _in_part(buckets)
    of_all = f"{rows_of(behind)} of " if plan.part else ""
    tally = Tally(
        description=f"{title}, {of_all}{counted(rows_of(buckets), plan.noun)}",
        value=_value(whole),
        exact=whole.exact,
        unit=whole.unit,
        figure=whole.figure,
        rows=rows_of(behind),
        subtotals=_subtotals(plan, by_source, all_sizes),
        notes=tuple(notes),
    )
    members: Groups = {}
    if query.group or plan.split:
        tally, members = _grouped(plan, tally, buckets, left_out)
    members = {label: _in_part(group) for label, group in (by_source | members).items()}
    return _Result(tally, title, behind, members, whole.other if isinstance(whole.other, datetime) else None)


def _why_unknown(plan: Plan, buckets: Sequence[Bucket], left_out: Sequence[Bucket]) -> str | None:
    """Rows that match but hold no number do not add up to 0."""
    unknown = plan.column and not buckets and any(bucket.lacks(plan.column) for bucket in left_out)
    return f"no matching {plan.noun} has a usable {plan.column}" if unknown else None


def _in_part(buckets: Sequence[Bucket]) -> list[Bucket]:
    return [bucket for bucket in buckets if bucket.in_part]


def _value(result: Measure) -> int | float | str | None:
    if isinstance(result.other, datetime):
        return result.other.isoformat()
    return result.other if result.exact is None else json_number(result.exact)


def _measures(plan: Plan, groups: Groups, buckets: list[Bucket], unknown: Iterable[str]) -> dict[str, Measure]:
    everything = sizes(plan, buckets)
    measures = {label: measure(plan, members, everything) for label, members in groups.items()}
    return measures | {label: Measure(f"no usable {plan.column}") for label in unknown if not groups[label]}


def _subtotals(plan: Plan, by_source: Groups, all_sizes: dict[str, Decimal]) -> tuple[Group, ...]:
    alone = {name: replace(plan, sources=(buckets[0].source,)) for name, buckets in by_source.items()}
    return tuple(_rows(by_source, {name: measure(alone[name], by_source[name], all_sizes) for name in by_source}))


def _rows(groups: Groups, measures: dict[str, Measure]) -> list[Group]:
    return [
        Group(label, result.exact, result.figure, rows_of(_in_part(groups[label])))
        for label, result in measures.items()
    ]


def _grouped(plan: Plan, tally: Tally, buckets: list[Bucket], left_out: list[Bucket]) -> tuple[Tally, Groups]:
    key, rank = plan.query.group, plan.query.rank
    blank = [bucket for bucket in left_out if plan.column and bucket.lacks(plan.column)]
    groups = by_window(plan, buckets)
    measures = _measures(plan, groups, buckets, (label for label, some in by_window(plan, blank).items() if some))
    measures |= {name_window(window): Measure("outside the data") for window in plan.split if is_outside(plan, window)}
    notes = []
    if key:
        notes += [f"By period: {_each(measures)}."] if measures else []
        groups, unknown = by_key(key, buckets), by_key(key, blank)
        if key.by == "day":
            # Most days of a log have no row, and naming them all would answer nothing.
            if rank == "least" and (idle := without_rows(plan, key, groups)):
                notes.append(f"Not ranked: {counted(len(idle), 'day')} without any such {plan.noun}.")
        elif key.by in TIME_KEYS:
            groups = in_calendar_order(plan, key, groups)
        elif rank == "least":
            groups |= {label: [] for label in without_rows(plan, key, groups)}
        measures = _measures(plan, groups, buckets, (label for label in unknown if label in groups))
    if rank or (key and key.by not in TIME_KEYS):
        sign = 1 if rank == "least" else -1
        order = sorted(measures.items(), key=lambda item: (item[1].exact is None, sign * (item[1].exact or 0)))
        measures = dict(order)
    tally = replace(tally, groups=tuple(_rows(groups, measures)), notes=(*tally.notes, *notes))
    if rank:
        return _ranked(plan, tally, groups, measures), groups
    if plan.query.operation == "share" and not plan.part:
        return replace(tally, value=None, exact=None, figure=_each(measures) or tally.figure), groups
    return replace(tally, figure=f"{_each(measures)} (overall: {tally.figure})" if measures else tally.figure), groups


def _each(measures: dict[str, Measure]) -> str:
    named = [f"{label}: {result.figure}" for label, result in measures.items()]
    more = len(named) - _MOST_IN_A_FIGURE
    return "; ".join([*named[:_MOST_IN_A_FIGURE], f"and {more} more"] if more > 1 else named)


def _ranked(plan: Plan, tally: Tally, groups: Groups, measures: dict[str, Measure]) -> Tally:
    filled = {label: result for label, result in measures.items() if groups[label] and result.amounts}
    if not filled:
        return replace(tally, value=None, exact=None, unit="", figure=f"no matching {plan.noun}s to rank")
    units = sorted({unit for result in filled.values() for unit in result.amounts})
    # A group without rows can have the least, but never the most, even where the others are below 0.
    winners = [_winners(plan, measures if plan.query.rank == "least" else filled, unit, units) for unit in units]
    names, best, figure = winners[0]
    notes = tally.notes
    if len(units) > 1:
        return replace(tally, value=None, exact=None, unit="", figure="; ".join(figure for _, _, figure in winners))
    if not any(groups[name] for name in names):
        notes += (f"Least of those with any {plan.noun}s: {_winners(plan, filled, units[0], units)[2]}.",)
    return replace(tally, value=listed(names), exact=best, figure=figure, notes=notes)


def _winners(plan: Plan, measures: dict[str, Measure], unit: str, units: list[str]) -> tuple[list[str], Decimal, str]:
    amounts = {label: result.amounts[unit] for label, result in measures.items() if unit in result.amounts}
    best = (min if plan.query.rank == "least" else max)(amounts.values())
    names = [label for label, amount in amounts.items() if amount == best]
    figure = show(plan, best, unit, several=len(units) > 1)
    return names, best, f"{listed(names)} ({figure}{' each' if len(names) > 1 else ''})"


def _difference(left: _Result, right: _Result, query: Query) -> _Result:
    one, other = left.tally, right.tally
    exact, unit = None, ""
    if left.time and right.time:
        on_the_wall = not (left.time.tzinfo or right.time.tzinfo)
        elapsed = left.time - right.time if on_the_wall else in_user_zone(left.time) - in_user_zone(right.time)
        exact, unit = Decimal(elapsed // elapsed.resolution).scaleb(-6), "s"
        figure = counted(elapsed.days, "day") if not elapsed.seconds and elapsed.days else format_figure(exact, unit)
    elif one.exact is None or other.exact is None:
        figure = f"no difference can be given: {(one if one.exact is None else other).figure}"
    elif one.unit.casefold() != other.unit.casefold() and one.rows and other.rows:
        figure = f"no difference can be given: {one.figure} and {other.figure} are in different units"
    else:
        exact, unit = EXACT.subtract(one.exact, other.exact), one.unit or other.unit
        unit = "percentage points" if query.operation == "share" else unit
        figure = format_figure(rounded(exact) if query.operation in ("mean", "share") else exact, unit)
    title = f"{left.title} minus {right.title}"
    buckets = left.buckets + right.buckets
    tally = Tally(
        description=f"{one.description}: {one.figure}; minus {other.description}: {other.figure}",
        value=None if exact is None else json_number(exact),
        exact=exact,
        unit=unit,
        figure=figure,
        rows=len({id for bucket in buckets for id in bucket.ids}),
        groups=tuple(Group(side.title, side.tally.exact, side.tally.figure, side.tally.rows) for side in (left, right)),
        notes=tuple(dict.fromkeys(one.notes + other.notes)),
    )
    return _Result(tally, title, buckets, {side.title: side.buckets for side in (left, right)})
