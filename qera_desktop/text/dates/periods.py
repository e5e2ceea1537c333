"""Calendar arithmetic on periods, which may lack a year."""

from calendar import monthrange
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, timedelta

Days = tuple[date, date]
"""The first and the last."""

DAY = timedelta(1)
_DAYS = {"day": 1, "week": 7, "fortnight": 14}
_MONTHS = {"month": 1, "quarter": 3, "half-year": 6, "year": 12}


@dataclass(frozen=True)
class Period:
    place: Callable[[int], Days]
    """Its days in a given year. Raises ValueError where it has none."""
    year: int | None = None
    """None where it comes round every year."""
    named_year: bool = False
    """The user named the year, so it carries over to neighbours: "January and March 2025"."""
    whole_year: bool = False
    month: int | None = None
    day: int | None = None
    """Set for a single day. Without `month`, a neighbour may supply it: "10-20 May"."""
    third: int | None = None
    """0, 1 or 2 for the start, middle or end of something, whose edges are not sharp."""

    def in_year(self, year: int) -> Days | None:
        try:
            return self.place(year)
        except ValueError, OverflowError:
            return None

    def days(self) -> Days | None:
        return None if self.year is None else self.in_year(self.year)

    def pinned(self, year: int) -> Period:
        return replace(self, year=year, named_year=True)

    def narrowed(self, narrow: Callable[..., Days], *how: object) -> Period:
        return Period(lambda year: narrow(self.place(year), *how), self.year, self.named_year)

    def around(self, year: int, reach: int = 4) -> list[Days]:
        """Its days in the years around one, in order. Four years reach a 29 February."""
        return [days for near in range(year - reach, year + reach + 1) if (days := self.in_year(near))]


def fixed(days: Days) -> Period:
    return Period(lambda _: days, days[0].year)


def months(first: int, count: int = 1) -> Period:
    return Period(lambda year: length_from(date(year, first, 1), "month", count))


def whole_year(year: int | None) -> Period:
    return replace(months(1, 12), year=year, named_year=year is not None, whole_year=True)


def single_day(month: int, day: int) -> Period:
    def place(year: int) -> Days:
        # People write "31 April" for the month's last day.
        found = date(year, month, 30 if day == 31 and month in (4, 6, 9, 11) else day)
        return found, found

    return Period(place, month=month, day=day)


def season(first_month: int) -> list[Period]:
    """By whole months, by the solstices and equinoxes, and south of the equator."""
    solar = Period(lambda year: length_from(date(year, first_month, 21), "month", 3))
    return [months(first_month, 3), solar, months((first_month + 5) % 12 + 1, 3)]


def shift(day: date, unit: str, count: int) -> date:
    if unit in _MONTHS:
        year, month = divmod(day.year * 12 + day.month - 1 + count * _MONTHS[unit], 12)
        return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))
    return day + timedelta(count * _DAYS.get(unit, 7))


def length_from(start: date, unit: str, count: int) -> Days:
    return start, shift(start, unit, count) - DAY


def length_until(end: date, unit: str, count: int) -> Days:
    return shift(end + DAY, unit, -count), end


def containing(day: date, unit: str) -> Days:
    """The calendar's week, month or other unit around a day. Weeks start on Monday."""
    if unit in _MONTHS:
        return length_from(date(day.year, day.month - (day.month - 1) % _MONTHS[unit], 1), unit, 1)
    monday = day - timedelta(day.weekday())
    if unit == "weekend":
        return monday + 5 * DAY, monday + 6 * DAY
    return (day, day) if unit == "day" else length_from(monday, unit, 1)


def nearest_weekday(day: date, weekday: int, direction: int) -> date:
    """The one before `day`, the one after it, or for direction 0 the one in its week."""
    if direction == 0:
        return day + timedelta(weekday - day.weekday())
    step = 1 if direction > 0 else -1
    return day + timedelta(step * ((step * (weekday - day.weekday()) - 1) % 7 + 1) + 7 * (direction - step))


def nth_unit(days: Days, nth: int, unit: str, count: int = 1) -> Days:
    """The first week, the last ten days, the second weekend. `nth` is -1 for the last."""
    if unit == "weekend":
        saturday = nth_weekday(days, nth, 5)[0]
        return saturday, saturday + DAY
    if nth < 0:
        return _within(length_until(days[1], unit, count), days)
    return _within(length_from(shift(days[0], unit, (nth - 1) * count), unit, count), days)


def nth_full_week(days: Days, nth: int) -> Days:
    day = nth_weekday(days, nth, 6 if nth < 0 else 0)[0]
    return _within(containing(day, "week"), days)


def nth_weekday(days: Days, nth: int, weekday: int) -> Days:
    day = nearest_weekday(days[1] + DAY if nth < 0 else days[0] - DAY, weekday, nth)
    return _within((day, day), days)


def share(days: Days, index: int, parts: int) -> Days:
    """One of two halves or three thirds: whole months where they divide, and a month at its 15th, or 10th and 20th."""
    start, end = days
    length = (end - start).days + 1
    whole_months = round(length / 30.4)
    if whole_months >= parts and whole_months % parts == 0:
        return nth_unit(days, index + 1, "month", whole_months // parts)
    size = max(1, (30 if whole_months == 1 else length) // parts)
    start += index * size * DAY
    return _within((start, end if index == parts - 1 else start + (size - 1) * DAY), days)


def _within(days: Days, bounds: Days) -> Days:
    start, end = max(days[0], bounds[0]), min(days[1], bounds[1])
    if start > end:
        raise ValueError("the period has no such part")
    return start, end


def from_to(left: Period, right: Period) -> Period:
    """From the start of one to the end of the other. A missing year is the one that makes the range shortest."""
    if right.month == 2 and (right.day or 0) > 28:
        right = replace(right, place=months(2).place)

    def place(year: int) -> Days:
        if left.year is None and right.year is not None:
            end = right.place(right.year)[1]
            return max(start for start, _ in left.around(end.year) if start <= end), end
        first = left.place(year)
        if right.year is None:
            return first[0], min(end for _, end in right.around(year) if end >= first[0])
        second = right.place(right.year)
        return min(first[0], second[0]), max(first[1], second[1])

    year = right.year if left.year is None else left.year
    return Period(place, year, left.named_year or right.named_year)
