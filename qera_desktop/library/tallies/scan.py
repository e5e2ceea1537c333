"""One pass over each source, which sorts its matching records into buckets of like records."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from qera_desktop.library.db.sql import Sql, joined, scope_sql, sql
from qera_desktop.library.tallies.conditions import (
    LOCAL_DAY,
    add_functions,
    caseless,
    cell,
    column_of,
    condition,
    digits,
    is_number,
)
from qera_desktop.library.tallies.plan import TIME_KEYS, Plan
from qera_desktop.library.tallies.query import Compares, During, Key, OnWeekday
from qera_desktop.records import Scope, Source
from qera_desktop.text.currencies import as_code

NO_TIME = "time"
"""As `Bucket.gap`. The other gaps are "empty:" or "unreadable:" and a column's name."""

_NULL = Sql("NULL")
_SENDER = Key("sender")


@dataclass
class Bucket:
    source: Source
    gap: str | None
    """Why the records cannot be used, if they cannot."""
    day: int | None
    """As `date.toordinal` counts. Only where the query tells days apart."""
    group: object
    distinct: object
    unit: str
    in_part: bool
    absolute: bool
    rows: int
    # SQLite joins these with commas, record by record in one order.
    joined_ids: str
    joined_digits: str | None
    joined_order: str | None

    @cached_property
    def ids(self) -> list[int]:
        return list(map(int, self.joined_ids.split(",")))

    @cached_property
    def values(self) -> list[Decimal]:
        return list(map(Decimal, self.joined_digits.split(","))) if self.joined_digits else []

    def lacks(self, column: str) -> bool:
        return self.gap in (f"empty:{column}", f"unreadable:{column}")

    def in_order(self) -> Iterator[tuple[int, int, int]]:
        """Each record's stored time, position and id."""
        numbers = map(int, (self.joined_order or "").split(","))
        return zip(numbers, numbers, self.ids, strict=False)


def scan(plan: Plan) -> list[Bucket]:
    buckets = []
    with plan.library.reading() as db:
        add_functions(db)
        for source in plan.sources:
            buckets += [Bucket(source, *row) for row in db.execute(*_select(plan, source)).fetchall()]
    spellings: dict[str, str] = {}
    for unit in sorted({bucket.unit for bucket in buckets}):
        spellings.setdefault(caseless(as_code(unit)), unit)
    for bucket in buckets:
        bucket.unit = spellings[caseless(as_code(bucket.unit))]
        if plan.query.group == _SENDER and isinstance(bucket.group, str):
            bucket.group = plan.people.name(bucket.group)
        if plan.distinct == _SENDER and isinstance(bucket.distinct, str):
            bucket.distinct = plan.people.name(bucket.distinct)
    return buckets


def column_unit(source: Source, name: str | None) -> str:
    column = column_of(source, name) if name else None
    return "" if column is None else "s" if column.type == "duration" else column.unit or ""


def _select(plan: Plan, source: Source) -> Sql:
    query = plan.query
    by_day = plan.split or any(key and key.by in TIME_KEYS for key in (query.group, plan.distinct))
    traits = [
        _gap(plan, source),
        LOCAL_DAY if by_day else _NULL,
        _key(query.group, source),
        _key(plan.distinct, source),
        _unit(plan.column, source),
        joined(" AND ", [condition(plan.as_written(filter, source), source) for filter in plan.part], "true"),
        Sql("absolute") if plan.is_pick else _NULL,
    ]
    # SQLite sorts every record even to group by a constant.
    varying = [str(at) for at, trait in enumerate(traits, 1) if trait.text not in ("NULL", "true", "?")]
    # Dates are the cheapest to test, and rule out the most.
    filters = sorted(plan.filters, key=lambda filter: not isinstance(filter, During))
    holding = [sql("{0} IS NOT 0", condition(plan.as_written(filter, source), source)) for filter in filters]
    where, params = scope_sql(Scope((source.id,), threads=plan.threads))
    return sql(
        """SELECT {0}, count(*), group_concat(id), group_concat({1}), group_concat({2})
           FROM records WHERE {3} AND id <= {4} AND kind != 'system' AND {5} GROUP BY {6}""",
        joined(", ", traits),
        digits(source, plan.column) if plan.column and not plan.is_pick else _NULL,
        Sql("coalesce(time, 0) || ',' || position") if plan.is_pick else _NULL,
        Sql(where, tuple(params)),
        plan.newest_record,
        joined(" AND ", holding, "true"),
        Sql(", ".join(varying) or "source"),
    )


def _gap(plan: Plan, source: Source) -> Sql:
    filters = plan.filters + plan.part
    numbers = [filter.column for filter in filters if isinstance(filter, Compares)]
    cases = []
    # Where no source has times, the first record is the one that stands first.
    in_time = plan.is_pick and (not plan.column or any(other.first for other in plan.sources))
    if in_time or any(isinstance(filter, During | OnWeekday) for filter in filters):
        cases.append(sql("WHEN time IS NULL THEN {0}", NO_TIME))
    if plan.column:
        column = column_of(source, plan.column)
        if column and column.type in ("number", "duration"):
            numbers.append(plan.column)
        else:
            cases.append(sql("WHEN {0} IS NULL THEN {1}", cell(source, plan.column), f"empty:{plan.column}"))
    for name in dict.fromkeys(numbers):
        why = sql(
            "CASE WHEN {0} IS NULL THEN {1} ELSE {2} END", cell(source, name), f"empty:{name}", f"unreadable:{name}"
        )
        cases.append(sql("WHEN NOT {0} THEN {1}", is_number(source, name), why))
    return sql("CASE {0} END", joined(" ", cases)) if cases else _NULL


def _key(key: Key | None, source: Source) -> Sql:
    if key and key.column and key.by == "field":
        return cell(source, key.column)
    return Sql(key.by) if key and key.by in ("sender", "thread") else _NULL


def _unit(name: str | None, source: Source) -> Sql:
    column = column_of(source, name) if name else None
    if column and column.unit_field:
        return sql("coalesce(nullif(trim({0}), ''), {1})", cell(source, column.unit_field), column_unit(source, name))
    return sql("{0}", column_unit(source, name))
