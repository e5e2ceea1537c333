"""The time of an IRC line, whose date may stand in the line, in a banner above it or in the file's name."""

import re
from collections.abc import Callable, Iterable
from datetime import date, datetime, timedelta
from functools import lru_cache

from qera_desktop.importers.job import File, Job
from qera_desktop.importers.values.dates import Dates
from qera_desktop.importers.values.languages import plain
from qera_desktop.importers.values.times import read_clock

CLOCK = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:\s?[AaPp][Mm]\b)?(?:Z|[+-]\d\d:?\d\d)?"

_BANNER_DAY = re.compile(r"([^\W\d]+)\.? +(\d\d?),? +(?:\d\d:\d\d(?::\d\d)? +)?(\d{4})|\d\d? [^\W\d]+\.? \d{4}")
_MONTH_AND_DAY = re.compile(r"[^\W\d]+\.? +\d\d?")
_SET_BACK = timedelta(minutes=65)
"""A clock that goes back by more has passed midnight. Less is the end of summer time, or lines out of order."""
_DAY = timedelta(days=1)

_read_clock = lru_cache(4096)(read_clock)


class Timeline:
    """Follows a log from line to line. `now` is None for as long as no date is known."""

    def __init__(self, job: Job, file: File, day: date | None, days: Callable[[], Iterable[str]]) -> None:
        self._job, self._day = job, day
        self._dates = Dates(job, file, lambda: filter(None, days()), forwards=True)
        self._follows_banner = True
        self._has_24_hours = self._has_12_hours = False
        self.now: datetime | None = None

    def take_banner(self, line: str) -> bool:
        """Takes the date from a line such as "--- Log opened Mon Jan 01 10:00:00 2024". False if it is no banner."""
        found = _BANNER_DAY.search(plain(line[:200]))
        day = found and self._dates.read_day(" ".join(found.groups()) if found[1] else found[0])
        if day:
            self._day, self._follows_banner = day, True
        return bool(day) or line.startswith("Session ")

    def advance(self, day_text: str | None, clock_text: str) -> bool:
        """False if the stamp is no time."""
        clock = _read_clock(clock_text)
        if clock is None:
            return False
        if day_text and not _MONTH_AND_DAY.fullmatch(day_text):
            if (day := self._dates.read_day(day_text)) is None:
                return False
            self.now = datetime.combine(day, clock)
        elif self._day is None:
            self._job.note("No date was found in the log or in its file's name, so its lines have no time.")
            return True
        elif day_text:
            if (day := self._in_year(day_text, self._day)) is None:
                return False
            self.now = datetime.combine(day, clock)
        else:
            self.now = self._after_the_last(datetime.combine(self._day, clock))
        self._day, self._follows_banner = self.now.date(), False
        return True

    def _in_year(self, text: str, last: date) -> date | None:
        """XChat names the year only when a log is opened, and the log may run into the next."""
        days = (self._dates.read_day(f"{text} {year}") for year in (last.year, last.year + 1))
        return next((day for day in days if day and day >= last - _DAY), None)

    def _after_the_last(self, time: datetime) -> datetime:
        last = self.now
        self._has_24_hours |= not 1 <= time.hour <= 12
        if last is None or self._follows_banner or last.tzinfo != time.tzinfo:
            return time
        if (last.hour, time.hour) == (12, 1) and not self._has_24_hours:
            self._has_12_hours = True
            self._job.note("The log has a 12-hour clock without AM or PM. The hours after 12 were read as afternoon.")
        step = _DAY
        if self._has_12_hours and not self._has_24_hours:
            time, step = time.replace(hour=time.hour % 12), _DAY / 2
        while time < last - _SET_BACK:
            time += step
        return time
