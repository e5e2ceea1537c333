"""The days and the times of day that a message names."""

import re
from datetime import date, time, timedelta

from qera_desktop.pipeline.verify.values import clock_times
from qera_desktop.text.dates import find_calendar_dates, relative_days

_DAY_OF_A_MONTH = re.compile(r"(?<![\d.,:/])(\d\d?)(?:st|nd|rd|th|er|\.(?=[ ,]))(?!\w)")
_RECENT = timedelta(3)


def days_in(text: str, written_on: date) -> list[date]:
    """In the text's order. One without its month or year is the next such day, since people mostly write of plans."""
    found = {(start, end): day for start, end, day in relative_days(text, written_on)}
    years = range(written_on.year, written_on.year + 2)
    for start, end, readings in find_calendar_dates(text, years, written_on):
        if days := [first for first, last in readings if first == last]:
            found[start, end] = next((day for day in days if day >= written_on - 30 * _RECENT), days[0])
    for bare in _DAY_OF_A_MONTH.finditer(text):
        coming = (written_on - _RECENT + timedelta(ahead) for ahead in range(62))
        day = next((day for day in coming if day.day == int(bare[1])), None)
        if day and not any(start <= bare.start() < end for start, end in found):
            found[bare.span()] = day
    return [found[span] for span in sorted(found)]


def times_in(text: str) -> list[time]:
    """As written: a bare 6:30 is not moved to the evening."""
    return [time(*divmod(minutes, 60)) for minutes in clock_times(text)]
