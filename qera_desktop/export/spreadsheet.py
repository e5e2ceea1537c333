"""A tally's rows and groups as CSV that a spreadsheet opens rightly, and runs none of."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from functools import partial
from threading import Event

from qera_desktop.errors import QeraError, Stopped
from qera_desktop.library import Library
from qera_desktop.library.db.sql import in_user_zone
from qera_desktop.library.people.roster import who_is_who
from qera_desktop.library.tallies import tally_record_ids
from qera_desktop.library.tallies.query import Tally
from qera_desktop.records import Column, Record, Scope

_BATCH = 2000
_NUMBER = re.compile(r"-[0-9]+(?:\.[0-9]+)?")
# Where a spreadsheet expects semicolons or tabs it ignores these quotes, and begins a cell after any of them and after
# a line break. It may drop spaces and quotes before a formula's sign, and reads the full-width signs as the plain ones.
_FORMULA = re.compile(r'^(?=[\t\r])|(?:^|(?<=[;\t\r\n]))(?=(?:[^\S\t\r\n]|["\x00])*+[=+\-@＝＋－＠])')

_Cell = Callable[[Record], object]


def rows_csv(library: Library, tally: Tally, group: str | None = None, stop: Event | None = None) -> Iterator[str]:
    """The records behind a figure, or behind one of its groups, a batch at a time."""
    if group is not None and group not in (each.label for each in (*tally.groups, *tally.subtotals)):
        raise QeraError(f"This tally has no group “{group}”.")
    ids = tally_record_ids(library, tally, group)

    def batches() -> Iterator[list[Record]]:
        for start in range(0, len(ids), _BATCH):
            if stop is not None and stop.is_set():
                raise Stopped
            yield library.get(ids[start : start + _BATCH])

    columns = _columns(library, (record for batch in batches() for record in batch))
    yield _heading(name for name, _ in columns)
    for batch in batches():
        yield _lines([cell(record) for _, cell in columns] for record in batch)


def groups_csv(tally: Tally) -> Iterator[str]:
    if not tally.groups:
        raise QeraError("This tally has no groups. Export its rows instead.")
    yield _heading(("Group", f"Value ({tally.unit})" if tally.unit else "Value", "As shown", "Rows"))
    yield _lines((group.label, group.value, group.figure, group.rows) for group in tally.groups)


def _columns(library: Library, records: Iterable[Record]) -> list[tuple[str, _Cell]]:
    """Only what these records have: the tally's scope may hold sources of quite another kind."""
    kinds = {(each.source, each.time is not None, bool(each.sender), bool(each.thread)) for each in records}
    timed, sent, threaded = (any(kind[at] for kind in kinds) for at in (1, 2, 3))
    sources = library.sources(Scope(tuple(kind[0] for kind in kinds)))
    names, people = {source.id: source.name for source in sources}, who_is_who(library)
    # Two logs may each have a "Distance", one in miles.
    owners: dict[Column, set[int]] = {}
    for source in sources:
        for column in source.columns:
            owners.setdefault(Column(column.name, column.type, column.unit), set()).add(source.id)
    own = [(_name(column), partial(_field, column, ids)) for column, ids in owners.items()]
    taken = {name.casefold() for name, _ in own}

    def common(name: str, cell: _Cell, wanted: bool = True) -> list[tuple[str, _Cell]]:
        return [(f"{name} (record)" if name.casefold() in taken else name, cell)] if wanted else []

    return [
        *common("Source", lambda record: names[record.source]),
        *common("Time", lambda record: record.time, timed),
        *common("Thread", lambda record: record.thread, threaded),
        *common("Sender", lambda record: record.sender and people.name(record.sender), sent),
        *own,
        *common("Text", lambda record: record.text),
        *common("Place", lambda record: record.place),
    ]


def _name(column: Column) -> str:
    unit = "seconds" if column.type == "duration" else column.unit
    named = not unit or re.search(rf"(?<!\w){re.escape(unit)}(?!\w)", column.name, re.IGNORECASE)
    return column.name if named else f"{column.name} ({unit})"


def _field(column: Column, sources: set[int], record: Record) -> object:
    value = record.fields.get(column.name) if record.source in sources else None
    if column.type == "date" and isinstance(value, str) and len(value) > len("2026-03-31"):
        with suppress(ValueError):
            time = datetime.fromisoformat(value)
            return in_user_zone(time) if time.tzinfo else time
    return value


def _heading(names: Iterable[str]) -> str:
    # Without the byte order mark, Excel reads the file in the system's old code page.
    return "\ufeff" + _lines([list(names)])


def _lines(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: object) -> str:
    match value:
        case None:
            return ""
        case Decimal():
            return f"{value:f}"
        case datetime():
            # Excel takes a time with a zone, or with a "T", for text.
            return value.replace(tzinfo=None).isoformat(" ", "seconds")
    text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
    return text if _NUMBER.fullmatch(text) else _FORMULA.sub("'", text)
