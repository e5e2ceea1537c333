"""Text whose lines begin with a time: programs' logs, syslog, web servers' access logs, shell histories and diaries.

A line with a time begins a row, and lines without one, such as a stack trace, continue it. A time with a zone or in
seconds since 1970 is absolute, and any other is wall-clock. Where the lines have no year (syslog, logcat), the last
line gets the year in the file's name, or else the latest year that does not put it in the future; the summary says so.
In a diary, only some entries may have a time of day: a line of the other form begins a row if its day fits there.
Rotated files (app.log, app.log.1) are one source. Compressed ones must be unpacked first.

Most lines must have a time, or else the timed ones a level such as INFO. With a date alone, every line must. Text that
has a time in the first of several separated columns is left to the table reader.
"""

import re
from collections.abc import Hashable, Iterable, Iterator
from datetime import UTC, date, datetime
from functools import lru_cache
from typing import Any

from qera_desktop.importers.archives.limits import RecordTooLong
from qera_desktop.importers.duplicates import DuplicateFilter, place_in
from qera_desktop.importers.job import File, Job, NewRecord, NewSource
from qera_desktop.importers.logs.stamps import (
    DAY_ALONE,
    EPOCH,
    LAYOUTS,
    LEVEL,
    YEARLESS,
    as_shown,
    day_then_clock,
)
from qera_desktop.importers.missing_years import LEAP_YEAR, MissingYears
from qera_desktop.importers.values.dates import Dates, is_date
from qera_desktop.library.ingest.staging import LONGEST_RECORD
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
_OTHER_FORM = {LAYOUTS[0]: DAY_ALONE, DAY_ALONE: LAYOUTS[0]}
_HOUR = re.compile(r",? (?:at )?(\d\d?(?:\.\d\d)? ?[ap]m)\b", re.IGNORECASE)

_Entry = tuple[int, datetime | None, dict[str, Any], list[str]]
"""Its first line's number, its time, its fields and its lines."""


def recognise(file: File) -> bool:
    return bool(_layouts(file))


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


def _layouts(file: File) -> list[re.Pattern[str]]:
    """The usual one, and for a diary its other form."""
    lines = [line[:1000] for line in as_shown(file.head_text).split("\n", _SAMPLE)[:_SAMPLE] if line.strip()]
    for layout in LAYOUTS:
        if any(map(layout.match, lines[: _MOST_LINES_ABOVE + 1])) and (stamps := _times([layout], lines)):
            is_diary = layout in _OTHER_FORM and not _is_levelled(stamps)
            layouts = [layout, _OTHER_FORM[layout]] if is_diary else [layout]
            if _is_log(layout, lines, _times(layouts, lines)):
                return layouts
    return []


def _stamps(layouts: list[re.Pattern[str]], lines: Iterable[str]) -> Iterator[re.Match[str]]:
    return (found for line in lines if (found := layouts[0].match(line) or layouts[-1].match(line)))


def _times(layouts: list[re.Pattern[str]], lines: list[str]) -> list[re.Match[str]]:
    return [found for found in _stamps(layouts, lines) if found.re is EPOCH or is_date(_spelled(found, LEAP_YEAR))]


def _is_levelled(stamps: list[re.Match[str]]) -> bool:
    return sum(bool(_level(found)) for found in stamps) >= _USUAL_SHARE * len(stamps)


def _is_log(layout: re.Pattern[str], lines: list[str], stamps: list[re.Match[str]]) -> bool:
    levelled = _is_levelled(stamps)
    if _is_table(lines, stamps, levelled):
        return False
    if layout in (DAY_ALONE, EPOCH):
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
    repeats = DuplicateFilter(job)
    filled: set[str] = set()
    for file in files:
        for number, when, fields, lines in _entries(file, job):
            text = "\n".join(lines).strip()
            if len(files) == 1 or not repeats.is_repeat((when, text)):
                filled.update(fields)
                yield NewRecord(text, when, place=place_in(file, files, f"line {number}"), fields=fields)
        repeats.end_of(file)
    source.columns = [column for column in _COLUMNS if column.name in filled]


def _entries(file: File, job: Job) -> Iterator[_Entry]:
    layout, *others = layouts = _layouts(file) or [LAYOUTS[0]]
    clock = _Clock(file, job, layouts)
    named = [column.name for column in _COLUMNS if column.name in layout.groupindex]
    start, when, size, onwards = 1, None, 0, True
    fields: dict[str, Any] = {}
    lines: list[str] = []
    within: list[tuple[int, datetime]] = []
    for number, line in enumerate(map(as_shown, file.lines()), 1):
        if (found := layout.match(line)) and (time := clock.read(found)):
            yield from _divided((start, when, fields, lines), within, time.date())
            if others and when and when.date() != time.date():
                onwards = when.date() < time.date()
            start, when, size, lines, within = number, time, 0, [], []
            fields = {name: int(found[name]) if name == "Bytes" else found[name] for name in named if found[name]}
            if not named and (level := _level(found)):
                fields["Level"] = level
            if program := _PROGRAM.match(line, found.end()):
                fields["Program"] = program[1] or program[2]
        elif found:
            job.note("Lines whose date does not exist were kept as part of the row above them.")
        elif others and (found := others[0].match(line)) and (time := clock.read(found)):
            within.append((len(lines), time))
        lines.append(line.rstrip())
        size += len(line) + 1
        if size > LONGEST_RECORD:
            raise RecordTooLong(start, "an entry")
    yield from _divided((start, when, fields, lines), within, date.max if onwards else date.min)


def _divided(entry: _Entry, within: list[tuple[int, datetime]], next_day: date) -> Iterator[_Entry]:
    """Cuts an entry at those of the dated lines `within` it whose day lies between its own and the next entry's."""
    start, when, fields, lines = entry
    begin = 0
    for index, time in within:
        if entry[1] is None or min(entry[1].date(), next_day) <= time.date() <= max(entry[1].date(), next_day):
            if any(lines[begin:index]):
                yield start + begin, when, fields, lines[begin:index]
            begin, when, fields = index, time, {}
    if any(lines):
        yield start + begin, when, fields, lines[begin:]


class _Clock:
    def __init__(self, file: File, job: Job, layouts: list[re.Pattern[str]]) -> None:
        def texts() -> Iterator[str]:
            return (_spelled(found, LEAP_YEAR) for found in _stamps(layouts, map(as_shown, file.lines())))

        self._layout = layouts[0]
        self._read = lru_cache(16)(Dates(job, file, texts).read)
        self._years = (
            MissingYears(job, file, filter(None, map(self._read, texts()))) if self._layout is YEARLESS else None
        )

    def read(self, found: re.Match[str]) -> datetime | None:
        if self._layout is EPOCH:
            return datetime.fromtimestamp(float(found["stamp"]), UTC)
        if found.re is not self._layout and (hour := _HOUR.match(found.string, found.end())):
            return self._read(f"{found['stamp']} {hour[1]}") or self._read(found["stamp"])
        time = self._read(_spelled(found, LEAP_YEAR))
        return self._read(_spelled(found, self._years.of(time))) if time and self._years else time
