"""Text whose lines begin with a time: programs' logs, syslog, web servers' access logs, shell histories and diaries.

A line with a time begins a row, and lines without one, such as a stack trace, continue it. A time with a zone or in
seconds since 1970 is absolute, and any other is wall-clock. Where the lines have no year (syslog, logcat), the last
line gets the year in the file's name, or else the latest year that does not put it in the future; the summary says so.
Rotated files (app.log, app.log.1) are one source. Compressed ones must be unpacked first.

Most lines must have a time, or else the timed ones a level such as INFO. With a date alone, every line must. Text that
has a time in the first of several separated columns is left to the table reader.
"""

import re
from calendar import isleap
from collections.abc import Hashable, Iterator
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from typing import Any

from qera_desktop.importers.job import File, Job, NewRecord, NewSource
from qera_desktop.importers.limits import RecordTooLong
from qera_desktop.importers.logs.stamps import (
    DAY_ALONE,
    EPOCH,
    LAYOUTS,
    LEVEL,
    YEARLESS,
    as_shown,
    day_then_clock,
)
from qera_desktop.importers.overlaps import Repeats, place_in
from qera_desktop.importers.values.dates import Dates, is_date
from qera_desktop.library.staging import LONGEST_RECORD
from qera_desktop.records import Column

_LEVEL = re.compile(rf"\b({LEVEL})\b|(?:[\[<:]|level=)((?i:{LEVEL}))(?:[\]>]|(?<!:....) )|^ +\d+ +\d+ ([VDIWEF]) ")
_LEVEL_NAMES = {"WARN": "WARNING", "ERR": "ERROR", "CRIT": "CRITICAL", "V": "TRACE", "D": "DEBUG", "I": "INFO"}
_LEVEL_NAMES |= {"W": "WARNING", "E": "ERROR", "F": "FATAL"}
_LEVEL_WITHIN = 60
_PROGRAM = re.compile(r" \S+ ([\w./()@-]+)\[\d+\]: | \S+ (kernel|sudo): ")
_COLUMNS = (
    *(Column(name, "text") for name in ("Level", "Program", "Client", "Method", "Path", "Status")),
    Column("Bytes", "number", "bytes"),
)
_ROTATION = re.compile(r"(?<=.)[.-]\d+$")
_MOST_LINES_ABOVE = 5
_SAMPLE = 200
_FEWEST_LINES = 3
_USUAL_SHARE = 0.75
_LEAP_YEAR = 2000


def recognise(file: File) -> bool:
    return _layout(file) is not None


def group(file: File) -> Hashable:
    return (file.folder if file.folder.name else None, _ROTATION.sub("", file.name)) if _is_rotated(file) else file


def read(files: list[File], job: Job) -> Iterator[NewSource]:
    name = files[0].title if len(files) == 1 else _ROTATION.sub("", files[0].name)
    source = NewSource(name, "text_log", "table", (), order="file" if len(files) == 1 else "time")
    source.records = _rows(files, job, source)
    yield source


def _is_rotated(file: File) -> bool:
    """Two loose files of one name are different logs, so a loose file without a number stands alone."""
    return bool(file.folder.name or _ROTATION.search(file.name))


def _layout(file: File) -> re.Pattern[str] | None:
    lines = [line[:1000] for line in as_shown(file.head_text).split("\n", _SAMPLE)[:_SAMPLE] if line.strip()]
    for layout in LAYOUTS:
        if any(map(layout.match, lines[: _MOST_LINES_ABOVE + 1])):
            stamps = [found for found in map(layout.match, lines) if found and _is_time(found)]
            if stamps and _is_log(lines, stamps):
                return layout
    return None


def _is_time(found: re.Match[str]) -> bool:
    return found.re is EPOCH or is_date(_spelled(found, _LEAP_YEAR))


def _is_log(lines: list[str], stamps: list[re.Match[str]]) -> bool:
    levelled = sum(bool(_level(found)) for found in stamps) >= _USUAL_SHARE * len(stamps)
    if _is_table(lines, stamps, levelled):
        return False
    if stamps[0].re in (DAY_ALONE, EPOCH):
        worded = sum(bool(re.search(r"[^\W\d]", found.string[found.end() :])) for found in stamps)
        return worded >= max(_FEWEST_LINES, 0.9 * len(lines))
    if len(stamps) == len(lines):
        return len(lines) > 1 or levelled
    if levelled:
        return len(stamps) > 1 or stamps[0].string == lines[0]
    return len(stamps) >= max(_FEWEST_LINES, _USUAL_SHARE * sum(not line[0].isspace() for line in lines))


def _is_table(lines: list[str], stamps: list[re.Match[str]], levelled: bool) -> bool:
    heading = lines[: lines.index(stamps[0].string)][-1:]
    for mark in ",;\t|":
        after = sum(found.string[found.end() :].lstrip(" ").startswith(mark) for found in stamps)
        if after * 2 > len(stamps) and (heading or mark in ",;" or not levelled):
            return True
        widths = [found.string.count(mark) for found in stamps]
        if heading and mark in heading[0] and widths.count(heading[0].count(mark)) >= _USUAL_SHARE * len(stamps):
            return True
    return False


def _level(found: re.Match[str]) -> str | None:
    start = found.string[: found.start("stamp")] if found["stamp"] else ""
    level = re.search(LEVEL, start, re.IGNORECASE) if len(start) > 2 and "Client" not in found.re.groupindex else None
    level = level or _LEVEL.search(found.string[found.end() : found.end() + _LEVEL_WITHIN])
    name = level[level.lastindex or 0].upper() if level else None
    return name and _LEVEL_NAMES.get(name, name)


def _spelled(found: re.Match[str], year: int) -> str:
    if found.re is not YEARLESS:
        return day_then_clock(found["stamp"])
    if found["stamp"]:
        return day_then_clock(f"{found['stamp']} {year}")
    return f"{year}-{found['month']}-{found['day']} {found['clock']}"


def _rows(files: list[File], job: Job, source: NewSource) -> Iterator[NewRecord]:
    repeats = Repeats(job)
    filled: set[str] = set()
    for file in files:
        for number, when, fields, lines in _entries(file, job):
            text = "\n".join(lines).strip()
            if len(files) == 1 or not repeats.is_repeat((when, text)):
                filled.update(fields)
                yield NewRecord(text, when, place=place_in(file, files, f"line {number}"), fields=fields)
        repeats.end_of(file)
    source.columns = [column for column in _COLUMNS if column.name in filled]


def _entries(file: File, job: Job) -> Iterator[tuple[int, datetime | None, dict[str, Any], list[str]]]:
    layout = _layout(file) or LAYOUTS[0]
    clock = _Clock(file, job, layout)
    named = [column.name for column in _COLUMNS if column.name in layout.groupindex]
    start, when, size = 1, None, 0
    fields: dict[str, Any] = {}
    lines: list[str] = []
    for number, line in enumerate(map(as_shown, file.lines()), 1):
        if (found := layout.match(line)) and (time := clock.read(found)):
            if any(lines):
                yield start, when, fields, lines
            start, when, size, lines = number, time, 0, []
            fields = {name: int(found[name]) if name == "Bytes" else found[name] for name in named if found[name]}
            if not named and (level := _level(found)):
                fields["Level"] = level
            if program := _PROGRAM.match(line, found.end()):
                fields["Program"] = program[1] or program[2]
        elif found:
            job.note("Lines whose date does not exist were kept as part of the row above them.")
        lines.append(line.rstrip())
        size += len(line) + 1
        if size > LONGEST_RECORD:
            raise RecordTooLong(start, "an entry")
    if any(lines):
        yield start, when, fields, lines


class _Clock:
    def __init__(self, file: File, job: Job, layout: re.Pattern[str]) -> None:
        self._file, self._layout = file, layout
        dates = Dates(job, file, lambda: (_spelled(found, _LEAP_YEAR) for found in self._stamps()))
        self._read = lru_cache(16)(dates.read)
        self._year, self._month = _LEAP_YEAR, 0
        if layout is YEARLESS:
            self._settle_year(job)

    def read(self, found: re.Match[str]) -> datetime | None:
        if self._layout is EPOCH:
            return datetime.fromtimestamp(float(found["stamp"]), UTC)
        if self._layout is YEARLESS:
            self._turn_the_year(found)
        return self._read(_spelled(found, self._year))

    def _stamps(self) -> Iterator[re.Match[str]]:
        return filter(None, map(self._layout.match, map(as_shown, self._file.lines())))

    def _turn_the_year(self, found: re.Match[str]) -> datetime | None:
        """Lines can be a little out of order, so only a leap of many months is a new year."""
        time = self._read(_spelled(found, _LEAP_YEAR))
        if time:
            self._year += (time.month < self._month - 5) - (self._month == 1 and time.month == 12)
            self._month = time.month
        return time

    def _settle_year(self, job: Job) -> None:
        last, leap_year = datetime.min, None
        for last in filter(None, map(self._turn_the_year, self._stamps())):
            leap_year = self._year if (last.month, last.day) == (2, 29) else leap_year
        soon = date.today() + timedelta(days=1)
        if named := re.search(r"(?<!\d)(?:19|20)\d\d(?=\d{4}(?!\d)|\D|$)", self._file.name):
            year = int(named[0])
        else:
            year = soon.year - ((last.month, last.day) > (soon.month, soon.day))
            while leap_year and not isleap(year - (self._year - leap_year)):
                year -= 1
        self._year, self._month = year - (self._year - _LEAP_YEAR), 0
        job.note(f"Its lines name no year, so it was taken to end in {year}. A year in the file's name overrides that.")
