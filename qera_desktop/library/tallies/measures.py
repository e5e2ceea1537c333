"""The figure that an operation gives for some buckets."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from decimal import Context, Decimal, localcontext
from itertools import chain

from msgspec import Struct

from qera_desktop.library.db.sql import in_user_zone, to_datetime
from qera_desktop.library.tallies.conditions import column_of
from qera_desktop.library.tallies.describe import (
    EXACT,
    counted,
    describe_time,
    distinct_noun,
    format_figure,
    listed,
    rounded,
)
from qera_desktop.library.tallies.groups import by_key
from qera_desktop.library.tallies.plan import Plan
from qera_desktop.library.tallies.scan import Bucket, column_unit
from qera_desktop.records import Record

_DIVIDING = Context(prec=40)


class Measure(Struct, frozen=True):
    figure: str
    amounts: dict[str, Decimal] = {}
    """One for each unit of the cells. A share is listed under its cells' unit too."""
    unit: str = ""
    """Of the only amount."""
    other: datetime | str | None = None
    """A first or last record's time, or its cell of text."""

    @property
    def exact(self) -> Decimal | None:
        return next(iter(self.amounts.values())) if len(self.amounts) == 1 else None


def total(values: Iterable[Decimal]) -> Decimal:
    with localcontext(EXACT):
        return sum(values, Decimal(0))


def values_of(buckets: Iterable[Bucket]) -> Iterable[Decimal]:
    return chain.from_iterable(bucket.values for bucket in buckets)


def rows_of(buckets: Iterable[Bucket]) -> int:
    return sum(bucket.rows for bucket in buckets)


def by_unit(buckets: Iterable[Bucket]) -> dict[str, list[Bucket]]:
    units: dict[str, list[Bucket]] = {}
    for bucket in sorted(buckets, key=lambda bucket: bucket.unit):
        units.setdefault(bucket.unit, []).append(bucket)
    return units


def measure(plan: Plan, buckets: Sequence[Bucket], everything: dict[str, Decimal]) -> Measure:
    """`everything` is the `sizes` of what the buckets are a group of."""
    operation = plan.query.operation
    if plan.is_pick and buckets:
        return _picked(plan, pick(plan, buckets))
    if plan.distinct:
        amounts = {"": Decimal(len(by_key(plan.distinct, buckets, distinct=True)))}
    elif operation == "count":
        amounts = {"": Decimal(rows_of(buckets))}
    elif operation == "share":
        amounts = _shares(plan, buckets, sizes(plan, buckets) if plan.part else everything)
    elif operation == "sum" and not buckets:
        units = set(everything) or {column_unit(source, plan.column) for source in plan.sources}
        amounts = {units.pop() if len(units) == 1 else "": Decimal(0)}
    else:
        amounts = {unit: _combine(operation, list(values_of(alike))) for unit, alike in by_unit(buckets).items()}
    if not amounts:
        return Measure("the whole is 0, so there is no share" if buckets else f"no matching {plan.noun}s")
    figure = listed([show(plan, amount, unit, several=len(amounts) > 1) for unit, amount in amounts.items()])
    return Measure(figure, amounts, "%" if operation == "share" else next(iter(amounts)) if len(amounts) == 1 else "")


def show(plan: Plan, amount: Decimal, unit: str, *, several: bool = False) -> str:
    operation = plan.query.operation
    if operation in ("count", "distinct"):
        return counted(amount, distinct_noun(plan.distinct) if plan.distinct else plan.noun)
    if operation == "share":
        return format_figure(rounded(amount), "%") + (f" of the {unit or 'rest'}" if several else "")
    figure = format_figure(rounded(amount) if operation == "mean" else amount, unit)
    return f"{figure} without a unit" if several and not unit else figure


def _combine(operation: str, values: list[Decimal]) -> Decimal:
    if operation == "sum":
        return total(values)
    if operation == "mean":
        return _DIVIDING.divide(total(values), len(values))
    if operation == "median":
        values.sort()
        middle = values[(len(values) - 1) // 2 : len(values) // 2 + 1]
        return middle[0] if len(middle) == 1 else EXACT.multiply(total(middle), Decimal("0.5"))
    return min(values) if operation == "min" else max(values)


def sizes(plan: Plan, buckets: Iterable[Bucket]) -> dict[str, Decimal]:
    """For each unit, the sum of the measured column, or else the number of rows."""
    units = by_unit(buckets).items()
    return {unit: total(values_of(alike)) if plan.column else Decimal(rows_of(alike)) for unit, alike in units}


def _shares(plan: Plan, buckets: Sequence[Bucket], wholes: dict[str, Decimal]) -> dict[str, Decimal]:
    parts = sizes(plan, (bucket for bucket in buckets if bucket.in_part))
    return {
        unit: _DIVIDING.divide(EXACT.multiply(parts.get(unit, 0), 100), whole)
        for unit, whole in wholes.items()
        if whole
    }


def pick(plan: Plan, buckets: Sequence[Bucket]) -> tuple[Record, Bucket]:
    """The first or last record. Those of one time go by their order in the source."""
    choose = min if plan.query.operation == "first" else max

    def end_of(index: int) -> tuple[datetime, int, int, int, int]:
        bucket = buckets[index]
        time, position, id = choose(bucket.in_order())
        return in_user_zone(to_datetime(time, bucket.absolute) or datetime.min), bucket.source.id, position, id, index

    *_, id, index = choose(map(end_of, range(len(buckets))))
    return plan.library.get([id])[0], buckets[index]


def _picked(plan: Plan, picked: tuple[Record, Bucket]) -> Measure:
    record, bucket = picked
    column = column_of(bucket.source, plan.column) if plan.column else None
    if column is None:
        return Measure(describe_time(record.time) if record.time else "no time", other=record.time)
    value = record.fields[column.name]
    if column.type not in ("number", "duration"):
        return Measure(str(value), other=str(value))
    return Measure(format_figure(value, bucket.unit), {bucket.unit: Decimal(value)}, bucket.unit)
