"""How scopes, times, fields and records are spelled in SQL."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

import msgspec

from qera_desktop.records import Record, Scope

RECORD_COLUMNS = "id, source, position, thread, time, absolute, sender, kind, text, fields, reply_to, place"

_EPOCH = datetime(1970, 1, 1)
_UTC_EPOCH = _EPOCH.replace(tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_FIELDS = msgspec.json.Decoder(dict[str, Any], float_hook=Decimal)


class Sql(NamedTuple):
    text: str
    params: tuple[object, ...] = ()


def sql(template: str, *parts: object) -> Sql:
    """Fills each "{0}" with a piece of SQL, or else with a parameter."""
    pieces = [part if isinstance(part, Sql) else Sql("?", (part,)) for part in parts]
    used = [pieces[int(index)] for index in re.findall(r"{(\d+)}", template)]
    return Sql(template.format(*(piece.text for piece in pieces)), tuple(p for piece in used for p in piece.params))


def joined(separator: str, parts: list[Sql], empty: str = "0") -> Sql:
    return Sql(separator.join(part.text for part in parts) or empty, tuple(p for part in parts for p in part.params))


def to_datetime(time: int | None, absolute: int) -> datetime | None:
    """A stored time: in the user's zone if it is absolute, else as it was written."""
    if time is None:
        return None
    # Midnight of the year 1 in a zone east of Greenwich, a common "no date", lies before the calendar's start.
    since = min(max(time * _MICROSECOND, datetime.min - _EPOCH), datetime.max - _EPOCH)
    return in_user_zone(_UTC_EPOCH + since) if absolute else _EPOCH + since


def to_microseconds(time: datetime) -> int:
    """The stored form of a time. It is absolute if it has a zone."""
    return (time - (_EPOCH if time.tzinfo is None else _UTC_EPOCH)) // _MICROSECOND


def in_user_zone(time: datetime) -> datetime:
    try:
        return time.astimezone()
    except OverflowError, OSError, ValueError:
        # The system knows no zone rules at the calendar's ends, nor on Windows before 1970.
        return time if time.tzinfo else time.replace(tzinfo=UTC)


def to_record(row: Sequence[Any]) -> Record:
    """A row of RECORD_COLUMNS."""
    id, source, position, thread, time, absolute, sender, kind, text, fields, reply_to, place = row
    decoded = _FIELDS.decode(fields) if fields else {}
    return Record(
        id, source, position, thread, to_datetime(time, absolute), sender, kind, text, decoded, reply_to, place
    )


def day_edges(start: date | None, end: date | None) -> list[tuple[int, int]]:
    """The first moment of one local day and the last of another, each as an absolute and as a wall-clock time."""
    first = datetime.combine(start or date.min, datetime.min.time())
    last = datetime.combine(end or date.max, datetime.max.time())
    return [(to_microseconds(in_user_zone(edge)), to_microseconds(edge)) for edge in (first, last)]


def days_sql(start: date | None, end: date | None) -> tuple[str, list[int]]:
    """The records from the start of one local day to the end of another. None leaves an end open."""
    conditions: list[str] = []
    params: list[int] = []
    for day, edge, comparison in zip((start, end), day_edges(start, end), (">=", "<="), strict=True):
        if day is not None:
            conditions.append(f"time {comparison} CASE WHEN absolute THEN ? ELSE ? END")
            params += edge
    return f"({' AND '.join(conditions) or 1})", params


def scope_sql(scope: Scope) -> tuple[str, list[Any]]:
    """A condition on `records`, always valid after WHERE."""
    days, edges = days_sql(scope.start, scope.end)
    chosen = {
        name: among for name, among in (("source", scope.sources), ("thread", scope.threads)) if among is not None
    }
    conditions = [f"{name} IN ({marks(among)})" for name, among in chosen.items()]
    return f"({' AND '.join([*conditions, days])})", [*(each for among in chosen.values() for each in among), *edges]


def field_sql(name: str) -> Sql:
    """An expression for one field of a record."""
    if name.isprintable() and not {'"', "\\"} & set(name):
        return Sql("json_extract(fields, ?)", (f'$."{name}"',))
    # A JSON path cannot spell such a name.
    return Sql("(SELECT value FROM json_each(fields) WHERE key = ?)", (name,))


def marks(values: Sequence[object]) -> str:
    return ", ".join("?" * len(values))
