"""The readings of expressions that count from today, likeliest first."""

from datetime import date

from qera_desktop.text.dates.periods import (
    DAY,
    Days,
    Period,
    containing,
    fixed,
    length_from,
    length_until,
    nearest_weekday,
    shift,
)
from qera_desktop.text.dates.vocabulary import WEEKDAYS


def step(today: date, unit: str, offset: int) -> list[Period]:
    """Such as "last month", "this week", "tomorrow" and "next Friday"."""
    return [fixed(days) for days in _step(today, unit, offset)]


def _step(today: date, unit: str, offset: int) -> list[Days]:
    if unit in WEEKDAYS:
        weekday = WEEKDAYS.index(unit)
        days = [nearest_weekday(today, weekday, offset), nearest_weekday(shift(today, "week", offset), weekday, 0)]
        if offset == 0:
            days.append(nearest_weekday(today - DAY, weekday, 1))
        return [(day, day) for day in days]
    readings = [containing(shift(today, unit, offset), unit)]
    if unit in ("day", "weekend"):
        # On a weekday "this weekend" may be the one just gone.
        return readings + (_step(today, unit, -1) if (unit, offset) == ("weekend", 0) and today.weekday() < 5 else [])
    if offset == -1:
        readings.insert(0 if unit == "fortnight" else 1, length_until(today, unit, 1))
    if unit == "week":
        monday = containing(shift(today + DAY, unit, offset), unit)[0]
        readings.append(length_from(monday - DAY, unit, 1))
    return readings


def stretch(today: date, unit: str, count: int, direction: int) -> list[Period]:
    """Such as "the last 30 days": up to today, and as whole units of the calendar."""
    if count < 1:
        return []
    if unit == "weekend":
        return step(today, unit, direction) if count == 1 else stretch(today, "week", count, direction)
    start, end = containing(today, unit)
    if direction > 0:
        return [fixed(length_from(day, unit, count)) for day in (today, end + DAY)]
    readings = [length_until(day, unit, count) for day in (today, start - DAY)]
    return [fixed(days) for days in (*readings, (length_until(end, unit, count)[0], today))]


def away(today: date, unit: str, offset: int) -> list[Period]:
    """Such as "three weeks ago": that week, or that very day."""
    day = shift(today, unit, offset)
    return [fixed(containing(day, unit)), fixed((day, day))]


def occurrence(today: date, period: Period, direction: int) -> list[Period]:
    """Such as "last March": the latest that is over, or the one in last year."""
    if period.year is not None:
        return []
    around = period.around(today.year, 8)
    if direction < 0:
        nearest = [days for days in around if days[1] < today][direction:][:1]
    elif direction > 0:
        nearest = [days for days in around if days[0] > today][:1]
    else:
        nearest = [days for days in around if days[0] <= today <= days[1]]
    latest = [days for days in around if days[0] <= today][-1:] if direction == 0 else []
    return [fixed(days) for days in nearest + period.around(today.year + direction, 0) + latest]
