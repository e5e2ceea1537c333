"""Lists of records for a person to look through: filtered, sorted, and entered at a date.

SQLite does the work and hands over one value, so a million records never hold up Python's other threads.
"""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from threading import Event
from typing import Any, Literal, Self

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from qera_desktop.library import Library
from qera_desktop.library.db.connection import STEPS_BETWEEN_STOP_CHECKS
from qera_desktop.library.db.sql import Sql, field_sql, in_user_zone, joined, sql, to_microseconds
from qera_desktop.library.ingest.staging import Numbers, as_json
from qera_desktop.library.people.roster import who_is_who
from qera_desktop.records import Column
from qera_desktop.text.fold import fold

TICK = timedelta(microseconds=1)

SortKey = Column | Literal["source", "time", "sender", "text"]


class Period(Struct, frozen=True):
    """Two readings of the user's clock, both included."""

    start: datetime
    end: datetime

    @classmethod
    def of_days(cls, first: date, last: date) -> Self:
        return cls(datetime.combine(first, time.min), datetime.combine(last, time.max))

    @property
    def is_whole_days(self) -> bool:
        return (self.start.time(), self.end.time()) == (time.min, time.max)


class Selection(Struct, frozen=True):
    """Some of one source's records. A person or a period leaves notices out, as every count of messages does."""

    source: int
    person: str | None = None
    thread: str | None = None
    period: Period | None = None
    value: tuple[str, str] | None = None
    """A text column's name, and what it holds."""

    @property
    def is_whole(self) -> bool:
        return self == Selection(self.source)


class Order(Struct, frozen=True):
    by: SortKey
    descending: bool = False


def selected_ids(
    library: Library, selection: Selection, order: Order | None = None, stop: Event | None = None
) -> Numbers:
    """In the source's order, unless another is given."""
    return _ids(library, _condition(library, selection), order, stop)


def sorted_ids(library: Library, ids: Numbers, order: Order, stop: Event | None = None) -> Numbers:
    """By typed value. Equal cells keep the source's order; unreadable cells, then empty ones, come last either way."""
    return _ids(library, sql("id IN (SELECT value FROM json_each({0}))", as_json(ids)), order, stop)


def record_at_day(
    library: Library, selection: Selection, day: date, thread: str | None = None, stop: Event | None = None
) -> int | None:
    """The first record of that day, in `thread` if it has one. Else the next after it, or else the last of all."""
    among, whole_day = _condition(library, selection), Period.of_days(day, day)
    tries = [
        (sql("{0} AND time >= {1}", among, _stored(whole_day.start)), "time, position"),
        (sql("{0} AND time IS NOT NULL", among), "time DESC, position DESC"),
    ]
    if thread is not None:
        in_thread = _condition(library, replace(selection, thread=thread))
        tries.insert(0, (sql("{0} AND {1}", in_thread, _during(whole_day)), "time, position"))
    for where, order in tries:
        for (id,) in scan(library, sql(f"SELECT id FROM records WHERE {{0}} ORDER BY {order} LIMIT 1", where), stop):
            return int(id)
    return None


def scan(library: Library, query: Sql, stop: Event | None) -> Sequence[Any]:
    """Runs a query that may go through many records. Raises Stopped soon after `stop` is set."""
    with library.reading() as db:
        db.register_function(_without_case_and_accents, deterministic=True)
        db.conn.set_progress_handler(stop.is_set if stop else None, STEPS_BETWEEN_STOP_CHECKS)
        try:
            return db.execute(*query).fetchall()
        finally:
            db.conn.set_progress_handler(None, 0)


def absolute_time(clock: datetime) -> int:
    """The stored form of the moment when the user's clock first shows that time, or jumps past it."""
    moment = in_user_zone(clock)
    return to_microseconds(moment) + max(timedelta(0), clock - moment.replace(tzinfo=None)) // TICK


def numbers(joined_by_commas: str | None) -> Numbers:
    return np.fromstring(joined_by_commas or "", dtype=np.int64, sep=",")


def _ids(library: Library, where: Sql, order: Order | None, stop: Event | None) -> Numbers:
    value, keys = Sql("NULL"), ""
    if order:
        value = field_sql(order.by.name) if isinstance(order.by, Column) else Sql(order.by)
        keys = f"{_sort_key(order)} {'DESC' if order.descending else 'ASC'} NULLS LAST, coalesce(value, '') = '',"
    # The offset keeps SQLite from reading the cell out of its JSON anew for each mention.
    rows = "SELECT id, source, position, {0} AS value FROM records WHERE {1}" + (" LIMIT -1 OFFSET 0" if order else "")
    query = f"SELECT group_concat(id) FROM (SELECT id FROM ({rows}) ORDER BY {keys} source, position)"
    return numbers(scan(library, sql(query, value, where), stop)[0][0])


def _sort_key(order: Order) -> str:
    """NULL where the cell holds no value of its column's type."""
    match order.by.type if isinstance(order.by, Column) else order.by:
        case "number" | "duration" | "time" | "source":
            return "iif(typeof(value) IN ('integer', 'real'), value, NULL)"
        case "date":
            return "iif(value GLOB '[0-9][0-9][0-9][0-9]-*', julianday(value), NULL)"
        case _:
            ascii_only = "length(value) = length(CAST(value AS BLOB))"
            return f"nullif(iif(value IS NULL OR {ascii_only}, lower(value), _without_case_and_accents(value)), '')"


def _without_case_and_accents(text: str) -> str:
    return fold(text[:200])


def _condition(library: Library, selection: Selection) -> Sql:
    parts = [sql("source = {0}", selection.source)]
    if selection.person is not None:
        senders = who_is_who(library).senders(selection.person)
        parts.append(sql("sender IN ({0})", joined(", ", [sql("{0}", each) for each in senders], "NULL")))
    if selection.thread is not None:
        parts.append(sql("thread = {0}", selection.thread))
    if selection.period:
        parts.append(_during(selection.period))
    if selection.value:
        parts.append(sql("CAST({0} AS TEXT) = {1}", field_sql(selection.value[0]), selection.value[1]))
    if selection.person is not None or selection.period:
        parts.append(Sql("kind != 'system'"))
    return joined(" AND ", parts)


def _during(period: Period) -> Sql:
    # Up to where the next period starts, so that an hour that the clocks repeat belongs to one of them.
    following = min(period.end, datetime.max - TICK) + TICK
    return sql("time >= {0} AND time < {1}", _stored(period.start), _stored(following))


def _stored(clock: datetime) -> Sql:
    return sql("iif(absolute, {0}, {1})", absolute_time(clock), to_microseconds(clock))
