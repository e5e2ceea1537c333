"""How many records a source has in each hour, day, week, month or year."""

from contextlib import suppress
from datetime import datetime, time, timedelta
from itertools import count, pairwise
from threading import Event
from typing import Literal

import numpy as np
from msgspec import Struct

from qera_desktop.library import Library
from qera_desktop.library.browse.listing import TICK, Period, absolute_time, numbers, scan
from qera_desktop.library.db.sql import sql, to_datetime, to_microseconds

Unit = Literal["hour", "day", "week", "month", "year"]

_LONGEST_DAYS: dict[Unit, int] = {"hour": 2, "day": 92, "week": 550, "month": 3660}
_MOST_YEARS = 120


class Timeline(Struct, frozen=True):
    unit: Unit
    periods: dict[Period, int]
    """From the first record's period to the last one's, empty ones included. Notices are not counted."""
    undated: int


def timeline(library: Library, source: int, stop: Event | None = None) -> Timeline:
    """The unit is the finest that gives no more periods than a chart can show."""
    query = """SELECT group_concat(iif(absolute, NULL, time)), group_concat(iif(absolute, time, NULL)),
                      count(*) - count(time) FROM records WHERE source = {0} AND kind != 'system'"""
    [(*stored, undated)] = scan(library, sql(query, source), stop)
    kinds = {absolute: np.sort(numbers(text)) for absolute, text in enumerate(stored) if text}
    ends = [to_datetime(int(times[at]), absolute) for absolute, times in kinds.items() for at in (0, -1)]
    clocks = [end.replace(tzinfo=None) for end in ends if end]
    if not clocks:
        return Timeline("day", {}, undated)
    first, last = min(clocks), max(clocks)
    unit = _unit(first, last)
    starts = _starts(unit, first, last)
    periods = [Period(start, following - TICK) for start, following in pairwise(starts)]
    counts = np.zeros(len(periods), dtype=np.int64)
    for absolute, times in kinds.items():
        edges = [(absolute_time if absolute else to_microseconds)(start) for start in starts]
        counts += np.diff(np.searchsorted(times, edges))
    return Timeline(unit, dict(zip(periods, counts.tolist(), strict=True)), undated)


def _unit(first: datetime, last: datetime) -> Unit:
    unit: Unit = next((unit for unit, days in _LONGEST_DAYS.items() if (last - first).days < days), "year")
    # Midnight is how a record with only a date is stored.
    return "day" if unit == "hour" and time.min in (first.time(), last.time()) else unit


def _starts(unit: Unit, first: datetime, last: datetime) -> list[datetime]:
    """Where each period starts, and where the one after the last would."""
    midnight = datetime.combine(first, time.min)

    def start(number: int) -> datetime:
        match unit:
            case "hour":
                return midnight + timedelta(hours=first.hour + number)
            case "day":
                return midnight + timedelta(days=number)
            case "week":
                return midnight + timedelta(days=7 * number - first.weekday())
            case "month":
                years, month = divmod(first.month - 1 + number, 12)
                return datetime(first.year + years, month + 1, 1)
            case "year":
                return datetime(first.year + number * ((last.year - first.year) // _MOST_YEARS + 1), 1, 1)

    starts = []
    # Some programs write the calendar's last day for "never".
    with suppress(OverflowError, ValueError):
        for number in count():
            starts.append(start(number))
            if starts[-1] > last:
                return starts
    return [*starts, datetime.max]
