"""Sorting buckets into named groups."""

from collections import Counter
from collections.abc import Sequence
from datetime import date

from msgspec.structs import replace

from qera_desktop.library.tallies.conditions import caseless
from qera_desktop.library.tallies.coverage import covered_days, holds
from qera_desktop.library.tallies.describe import MONTHS, WEEKDAYS, describe_day, name_window
from qera_desktop.library.tallies.plan import ANY_DAY, TIME_KEYS, Plan
from qera_desktop.library.tallies.query import FieldIs, Key, Query, SentBy
from qera_desktop.library.tallies.scan import Bucket, scan

Groups = dict[str, list[Bucket]]


def by_key(key: Key, buckets: Sequence[Bucket], *, distinct: bool = False) -> Groups:
    """Times come in calendar order. A bucket without the key is in no group.

    Names that differ only in letter case are one group, under the commonest spelling.
    """
    members: dict[int | str, list[Bucket]] = {}
    spellings: dict[int | str, Counter[str]] = {}
    for bucket in buckets:
        if named := _name(key, bucket, bucket.distinct if distinct else bucket.group):
            members.setdefault(named[0], []).append(bucket)
            spellings.setdefault(named[0], Counter())[named[1]] += bucket.rows
    return {spellings[order].most_common(1)[0][0]: members[order] for order in sorted(members)}


def _name(key: Key, bucket: Bucket, value: object) -> tuple[int | str, str] | None:
    if key.by == "source":
        return bucket.source.name, bucket.source.name
    if key.by in TIME_KEYS:
        return None if bucket.day is None else _name_day(key, date.fromordinal(bucket.day))
    return (folded, str(value).strip()) if (folded := caseless(value)) else None


def _name_day(key: Key, day: date) -> tuple[int, str]:
    if key.by == "weekday":
        return day.weekday(), WEEKDAYS[day.weekday()]
    if key.by == "month":
        return day.year * 12 + day.month, f"{MONTHS[day.month - 1]} {day.year}"
    return (day.year, str(day.year)) if key.by == "year" else (day.toordinal(), describe_day(day))


def by_window(plan: Plan, buckets: Sequence[Bucket]) -> Groups:
    return {
        name_window(window): [b for b in buckets if b.day is not None and holds(window, date.fromordinal(b.day))]
        for window in plan.split
    }


def without_rows(plan: Plan, key: Key, groups: Groups) -> list[str]:
    """The groups that could have had rows: the month without a run, or the person who said nothing in March."""
    if key.by == "source":
        names = [source.name for source in plan.sources]
    elif key.by in TIME_KEYS:
        names = _calendar(plan, key)
    else:
        # Filters on other fields stay: a bookshop is not the restaurant where least was spent.
        kept = tuple(filter for filter in plan.filters if isinstance(filter, SentBy | FieldIs))
        names = list(by_key(key, scan(replace(plan, query=Query("count", filters=kept, group=key), dates=ANY_DAY))))
    present = {caseless(name) for name in groups}
    return [name for name in names if caseless(name) not in present]


def in_calendar_order(plan: Plan, key: Key, groups: Groups) -> Groups:
    """Every weekday, month or year that the data covers, with or without rows."""
    return {name: [] for name in _calendar(plan, key)} | groups


def _calendar(plan: Plan, key: Key) -> list[str]:
    return [name for _, name in sorted({_name_day(key, day) for day in covered_days(plan)})]
