"""What a reader must know beside a figure: what was left out, and which record it comes from."""

from collections.abc import Sequence

from qera_desktop.library.tallies.conditions import caseless, column_of
from qera_desktop.library.tallies.describe import counted, describe_key, describe_time, format_figure, listed
from qera_desktop.library.tallies.groups import by_key
from qera_desktop.library.tallies.measures import Measure, by_unit, pick, rows_of, total, values_of
from qera_desktop.library.tallies.plan import Plan
from qera_desktop.library.tallies.query import Compares
from qera_desktop.library.tallies.scan import NO_TIME, Bucket, column_unit
from qera_desktop.records import Record

_LONGEST_QUOTE = 120
_MOST_ROWS_NAMED = 3


def gap_notes(plan: Plan, left_out: Sequence[Bucket]) -> list[str]:
    notes = []
    for gap in sorted({bucket.gap or "" for bucket in left_out}):
        alike = [bucket for bucket in left_out if bucket.gap == gap]
        kind, _, name = gap.partition(":")
        if gap == NO_TIME:
            why = "without a date"
        elif kind == "empty":
            why = f"with an empty {name}"
        else:
            (example,) = plan.library.get(alike[0].ids[:1])
            column = column_of(alike[0].source, name)
            written = example.fields[column.name if column else name]
            why = f"whose {name} is not a number, such as {_quoted(str(written))}"
        notes.append(f"Left out: {counted(rows_of(alike), plan.noun)} {why}.")
    return notes


def figure_notes(plan: Plan, buckets: Sequence[Bucket], whole: Measure) -> list[str]:
    operation = plan.query.operation
    notes = _key_notes(plan, buckets) + _comparison_notes(plan)
    if len(whole.amounts) > 1:
        notes.append("The units or currencies differ, so each has its own figure.")
    if plan.is_pick and buckets:
        record, _ = pick(plan, buckets)
        notes.append(f"The {operation} {plan.noun}: {_named(plan, record)}: {_quoted(record.text)}")
    for unit, alike in by_unit(buckets).items():
        if operation in ("min", "max"):
            notes.append(_extreme_note(plan, alike, whole, unit))
        elif operation in ("sum", "share") and (below := total(value for value in values_of(alike) if value < 0)):
            above = total(value for value in values_of(alike) if value > 0)
            if above:
                money_in, money_out = format_figure(above, unit), format_figure(below.copy_abs(), unit)
                notes.append(f"The total is net: {money_in} in (positive) and {money_out} out (negative).")
    return notes


def joined_notes(plan: Plan) -> list[str]:
    """Names the senders who were counted under another name, where that bears on the figure."""
    named = set(map(caseless, plan.named))
    written: dict[str, list[str]] = {}
    for sender in dict.fromkeys(sender for source in plan.sources for sender in plan.senders.get(source.id, ())):
        written.setdefault(plan.people.name(sender), []).append(sender)
    joined = [
        f"{name} (as {listed(senders)})"
        for name, senders in written.items()
        if senders != [name] and (plan.by_sender or caseless(name) in named)
    ]
    return [f"Joined names count as one person: {listed(joined)}."] if joined else []


def _key_notes(plan: Plan, buckets: Sequence[Bucket]) -> list[str]:
    notes = []
    for key, distinct in ((plan.distinct, True), (plan.query.group, False)):
        if key:
            groups = by_key(key, buckets, distinct=distinct)
            if missing := rows_of(buckets) - sum(map(rows_of, groups.values())):
                effect = "Not counted as a value" if distinct else "In no group"
                notes.append(f"{effect}: {counted(missing, plan.noun)} with no {describe_key(key)}.")
            if distinct and groups:
                notes.append(f"They are {listed(list(groups))}.")
    return notes


def _comparison_notes(plan: Plan) -> list[str]:
    notes = []
    for name in dict.fromkeys(filter.column for filter in plan.filters + plan.part if isinstance(filter, Compares)):
        if len(units := {column_unit(source, name) for source in plan.sources} - {""}) > 1:
            notes.append(f"{name} is compared in each source's own unit: {listed(sorted(units))}.")
    return notes


def _extreme_note(plan: Plan, buckets: Sequence[Bucket], whole: Measure, unit: str) -> str:
    extreme = whole.amounts[unit]
    ids = sorted(id for b in buckets for id, value in zip(b.ids, b.values, strict=True) if value == extreme)
    rows = [_named(plan, record) for record in plan.library.get(ids[:_MOST_ROWS_NAMED])]
    more = [f"{len(ids) - len(rows)} more"] if len(ids) > len(rows) else []
    return f"{format_figure(extreme, unit)}: {listed(rows + more)}."


def _named(plan: Plan, record: Record) -> str:
    when = describe_time(record.time) if record.time else record.place or f"record {record.position + 1}"
    return f"{when}, {plan.people.name(record.sender)}" if record.sender else when


def _quoted(text: str) -> str:
    text = " ".join(text.split())
    return f"“{text[:_LONGEST_QUOTE]}…”" if len(text) > _LONGEST_QUOTE else f"“{text}”"
