"""Each column's type, judged from its cells, and how its cells are read."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

from msgspec import Struct

from qera_desktop.importers.tables import headers
from qera_desktop.importers.tables.layout import kind_of
from qera_desktop.importers.values.durations import read_duration
from qera_desktop.importers.values.numbers import NumberCell, spell_number
from qera_desktop.records import Column
from qera_desktop.text.currencies import is_currency

PLACEHOLDER = re.compile(r"[-–—?]+|n/?a|n\.a\.|nan|null|none|nil|#[\w/]+[!?]?|[-+]?inf(?:inity)?", re.IGNORECASE)
DITTO_MARKS = frozenset(('"', "''", "“", "”", "„", "〃", "″", '-"-', "ditto", "Ditto", "dito", "do.", "same", "Same"))

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_EPOCH_SECONDS = (788_918_400, 4_102_444_800)
"""1995 to 2100."""
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_SPREADSHEET_DAYS = (25_569, 73_051)
"""1970 to 2100."""


class Field(Struct, eq=False):
    """A column while its table is being read."""

    name: str
    index: int
    sample: list[str]
    """Some of its cells that are not empty."""
    cells: Callable[[], Iterator[str]]
    """All of them, from the top."""
    type: Literal["text", "number", "duration", "date"] = "text"
    unit: str | None = None
    unit_field: str | None = None
    additive: bool = True
    signed: bool = False
    counts_time: bool = False
    """A date that is written as one number."""
    read: Callable[[str], Any] | None = None
    """Gives None for a cell that it cannot read. Text needs no reader."""

    def to_column(self) -> Column:
        return Column(self.name, self.type, self.unit, self.unit_field, self.additive, self.signed)


def decide_type(field: Field) -> None:
    cells = [cell for cell in field.sample if not PLACEHOLDER.fullmatch(cell) and cell not in DITTO_MARKS]
    kinds = Counter("number" if kind == "year" else kind for kind in map(kind_of, cells))
    if not cells or kinds["text"] * 2 > len(cells) or (kinds["text"] * 2 == len(cells) and not _is_measured(field)):
        return
    if headers.ZONE.within(field.name) and all(re.fullmatch(r"[+-]\d\d:\d\d", cell) for cell in cells):
        return
    if kinds["date"] > kinds["number"] + kinds["duration"]:
        field.type = "date"
    elif (kinds["duration"] or _mixes_time_units(cells)) and sum(
        read_duration(cell) is not None for cell in cells
    ) * 2 > len(cells):
        field.type = "duration"
    else:
        numbers = [cell for cell in cells if spell_number(cell)]
        if _counts_time(field.name, numbers):
            field.type, field.counts_time = "date", True
        elif numbers and not _is_identifier(field.name, numbers):
            field.type, field.unit = "number", headers.unit_in(field.name)
    if field.type in ("number", "duration"):
        sums_badly = headers.BALANCE.within(field.name) or headers.NOT_A_SUM.within(field.name)
        field.additive = not sums_badly


def counted_time(cell: str) -> datetime | None:
    """20240131, a spreadsheet's day number, or Unix time in seconds or any of their thousandth parts."""
    spelled = spell_number(cell)
    number = spelled and spelled.with_point
    if not number:
        return None
    if re.fullmatch(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d(\d{6})?", cell):
        try:
            return datetime.strptime(cell.ljust(14, "0"), "%Y%m%d%H%M%S")
        except ValueError:
            return None
    if _SPREADSHEET_DAYS[0] <= number < _SPREADSHEET_DAYS[1]:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86400))
    for parts in (1, 10**3, 10**6, 10**9):
        if _EPOCH_SECONDS[0] * parts <= number < _EPOCH_SECONDS[1] * parts:
            return _EPOCH + timedelta(microseconds=int(number * 10**6 // parts))
    return None


def _counts_time(name: str, numbers: list[str]) -> bool:
    if not numbers or not headers.WHEN.within(name) or headers.LENGTH_OF_TIME.within(name):
        return False
    times = [time for time in map(counted_time, numbers) if time]
    # An ordinary count, such as 45000 ms, looks like a spreadsheet's day.
    return len(times) * 10 >= len(numbers) * 9 and (times[0].tzinfo is not None or headers.DAY.within(name))


def _mixes_time_units(cells: list[str]) -> bool:
    """As "45 min" and "2 h" do. An "m" alone is as likely metres."""
    units = {spelled.unit for spelled in map(spell_number, cells) if spelled and spelled.unit}
    return len(units) > 1 and all(read_duration(f"1{unit}") for unit in units)


def _is_measured(field: Field) -> bool:
    return bool(headers.unit_in(field.name)) or headers.MONEY.within(field.name) or headers.WHEN.within(field.name)


def _is_identifier(name: str, numbers: list[str]) -> bool:
    """Ids, phone numbers and postcodes are digits that nobody adds up."""
    if any((spelled := spell_number(cell)) and is_currency(spelled.unit or "") for cell in numbers):
        return False
    whole = [cell for cell in numbers if re.fullmatch(r"\+?[\d ]+|\d+E\d+", cell)]
    if len(whole) < len(numbers) or headers.unit_in(name):
        return False
    if headers.IDENTIFIER.within(name):
        return True
    if headers.MONEY.within(name):
        return False
    lengths = {len(cell) for cell in whole}
    return (
        any(re.match(r"0\d\d|\+[\d ]{8}", cell) for cell in whole)
        or min(lengths) >= 15
        or (len(lengths) == 1 and min(lengths) >= 10 and not isinstance(whole[0], NumberCell))
    )
