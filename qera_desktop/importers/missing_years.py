"""Years for a file whose dates have none."""

import re
from calendar import isleap
from collections.abc import Iterable
from datetime import date, timedelta

from qera_desktop.importers.job import File, Job

LEAP_YEAR = 2000
"""Every day can be read in it."""

_MOST_MONTHS_BACK = 5


class MissingYears:
    """The last day gets the year in the file's name, or else the latest year that does not put it in the future.

    `days` are all the file's, in its order and in LEAP_YEAR. A log's lines can be a little out of order, so only a leap
    of many months is a new year. Where time runs strictly `forwards`, any earlier month is.
    """

    def __init__(self, job: Job, file: File, days: Iterable[date], *, forwards: bool = False) -> None:
        self._forwards, self._year, self._month = forwards, LEAP_YEAR, 0
        last, leap_year = date.min, None
        for last in days:
            year = self.of(last)
            leap_year = year if (last.month, last.day) == (2, 29) else leap_year
        soon = date.today() + timedelta(days=1)
        year = soon.year - ((last.month, last.day) > (soon.month, soon.day))
        if named := re.search(r"(?<!\d)(?:19|20)\d\d(?=\d{4}(?!\d)|\D|$)", file.name):
            year = min(year, int(named[0]))
        while leap_year and not named and not isleap(year - (self._year - leap_year)):
            year -= 1
        self._year, self._month = year - (self._year - LEAP_YEAR), 0
        job.note(f"Its lines name no year, so it was taken to end in {year}. A year in the file's name overrides that.")

    def of(self, day: date) -> int:
        """To be called with each day in turn."""
        if self._forwards:
            self._year += day.month < self._month
        else:
            self._year += (day.month < self._month - _MOST_MONTHS_BACK) - (self._month == 1 and day.month == 12)
        self._month = day.month
        return self._year
