"""Values that a table spreads over several columns: a date in three, and its time in a fourth."""

from contextlib import suppress
from datetime import datetime
from functools import lru_cache

from qera_desktop.importers.tables import headers
from qera_desktop.importers.tables.columns import Field
from qera_desktop.importers.values.day_formats import spell
from qera_desktop.importers.values.times import read_clock

_DATE_PARTS = (
    headers.Hint("year yr yyyy jahr año ano année anno jaar år год 年"),
    headers.Hint("month mon mm monat mes mois mese maand månad месяц 月"),
    headers.Hint("day(?:_of_month)? dd tag día jour giorno dag день 日"),
)


def date_parts(fields: list[Field]) -> list[Field]:
    """The columns for year, month and day, if all three are there and make dates."""
    parts = [field for hint in _DATE_PARTS for field in [f for f in fields if hint.matches(f.name)][:1]]
    if len(parts) < len(_DATE_PARTS):
        return []
    days = [joined_date(*cells) for cells in zip(*(part.sample for part in parts), strict=False)]
    if sum(day is not None for day in days) * 2 <= len(days):
        return []
    for part in parts:
        part.additive = False
    return parts


@lru_cache(4096)
def joined_date(year: str, month: str, day: str) -> datetime | None:
    if not (year and month and day):
        return None
    if not month.isdecimal():
        spelled = spell(f"{day} {month} {year}")
        readings = {str(found) for found in (spelled.values() if isinstance(spelled, dict) else [spelled])}
        year, month, day = readings.pop().split("-") if spelled and len(readings) == 1 else ("", "", "")
    with suppress(ValueError, OverflowError):
        return datetime(int(year) + 2000 * (len(year) == 2), int(month), int(day))
    return None


def clock_beside(parts: list[Field], fields: list[Field]) -> Field | None:
    """The column after a split date, if it holds times of day. Durations are no longer text by now."""
    after = max((part.index + 1 for part in parts), default=None)
    texts = (field for field in fields if field.index == after and field.type == "text")
    return next((field for field in texts if read_clock(field.sample[0]) is not None), None)
