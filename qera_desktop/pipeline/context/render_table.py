"""A table's rows as the model reads them: shorter than their file, though each has a number in front."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime, time
from itertools import groupby

from qera_desktop.records import Record, Source
from qera_desktop.text.tokenize import one_line

_CELL_END = re.compile(r"(?:^| )\|(?= |$)")
_ENOUGH_TO_SHORTEN = 4


def table_lines(source: Source, rows: Sequence[tuple[int, Record]]) -> Iterator[tuple[int, str]]:
    """Each line with its record's number, or 0. Months become headings, and what all rows share is said once."""
    names = [one_line(column.name) for column in source.columns]
    cells = {number: [cell.strip() for cell in _CELL_END.split(one_line(record.text))] for number, record in rows}
    months = dict.fromkeys(cells, "")
    kept = list(range(len(names)))
    if len(rows) >= _ENOUGH_TO_SHORTEN and all(len(row) == len(names) for row in cells.values()):
        dated = next(at for at, column in enumerate(source.columns) if column.type == "date")
        dates = {number: _date(record.fields.get(source.columns[dated].name)) for number, record in rows}
        headed = {number: f"{date:%B %Y}" if date else "Undated" for number, date in dates.items()}
        shared = [at for at in kept if at != dated and len({row[at] for row in cells.values()}) == 1]
        kept = [at for at in kept if at not in shared]
        first = cells[rows[0][0]]
        if alike := [f"{names[at]} = {first[at]}" for at in shared if first[at]]:
            yield 0, "In all these rows: " + "; ".join(alike)
        if 2 * len(list(groupby(headed.values()))) <= len(rows):
            months = headed
            for number, date in dates.items():
                cells[number][dated] = _day(date) if date else cells[number][dated]
        cells = {number: [row[at] for at in kept] for number, row in cells.items()}
    yield 0, "Columns: " + "|".join(names[at] for at in kept)
    for month, numbers in groupby(cells, months.__getitem__):
        if month:
            yield 0, month
        yield from ((number, "|".join(cells[number]).rstrip("|")) for number in numbers)


def _date(value: object) -> datetime | None:
    try:
        date = datetime.fromisoformat(str(value))
        return date.astimezone() if date.tzinfo else date
    except ValueError, OverflowError, OSError:
        return None


def _day(date: datetime) -> str:
    ending = {1: "st", 2: "nd", 3: "rd"}.get(date.day % 10 * (date.day // 10 != 1), "th")
    return f"{date.day}{ending}" + (f" {date:%H:%M}" if date.time() != time() else "")
