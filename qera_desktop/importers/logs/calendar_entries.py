"""The events and tasks of an ICS file. Each is read by itself, so that a damaged one does not spoil the others."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import cached_property
from typing import Any, cast
from zoneinfo import ZoneInfo

from qera_desktop.errors import QeraError
from qera_desktop.importers.archives.limits import DEEPEST_MARKUP, PastLimit, check_lines
from qera_desktop.importers.files import encoding_of
from qera_desktop.importers.job import File, Job

_KINDS = {"VEVENT": "Event", "VTODO": "Task", "VJOURNAL": "Journal entry"}
_SHOWN = ("UID", "SUMMARY", "DESCRIPTION", "LOCATION", "CATEGORIES", "ORGANIZER", "ATTENDEE", "ATTACH")
_FOLD = r"(?:\r{0,2}\n){1,2}[ \t]"
_ZONE_BLOCK = re.compile(
    r"^BEGIN:VTIMEZONE\s(?:(?!^BEGIN:VTIMEZONE).)*?^END:VTIMEZONE", re.MULTILINE | re.DOTALL | re.IGNORECASE
)
_TIME = re.compile(r"(\d{4})-?(\d\d)-?(\d\d)(?:T(\d\d):?(\d\d):?(\d\d)?(Z)?|Z)?", re.IGNORECASE)
_DEEPEST_ZONE_NAME = len(["America", "Argentina", "Salta"])
_MOST_ZONE_RULES = 100
# A rule for more often than yearly is no zone's, and would take hours to unroll.
_TOO_OFTEN = re.compile(r"FREQ=(?!YEARLY)|BY(?:SECOND|MINUTE|HOUR|SETPOS|DAY)=[-+\w]+,", re.IGNORECASE)
_READ = re.compile(
    r"(?:UID|SUMMARY|DESCRIPTION|LOCATION|CATEGORIES|STATUS|ORGANIZER|ATTENDEE|ATTACH|DT\w+|DUE|DURATION|SEQUENCE"
    r"|LAST-MODIFIED|RRULE|RDATE|EXDATE|RECURRENCE-ID) *[;:]",
    re.IGNORECASE,
)


class Zones:
    """A file's own definitions hold for that file alone: Outlook calls any number of zones "Customized Time Zone"."""

    def __init__(self, text: str, job: Job) -> None:
        self._job = job
        self._found: dict[str, tzinfo | None] = {}
        self._defined = {
            name[1].replace("\\", "").strip(): block
            for block in _ZONE_BLOCK.findall(text)
            if (name := re.search(r"(?im)^TZID[^:\n]*:(.*)", block))
        }

    def get(self, name: str) -> tzinfo | None:
        if name not in self._found:
            self._found[name] = self._look_up(name)
            if self._found[name] is None:
                self._job.note(f"The time zone “{name[:60]}” is not defined, so its times stay as written.")
        return self._found[name]

    def _look_up(self, name: str) -> tzinfo | None:
        from icalendar import Timezone
        from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

        # Old programs put a path of their own before the name.
        parts = WINDOWS_TO_OLSON.get(name, name).split("/")[-_DEEPEST_ZONE_NAME:]
        for start in range(len(parts)):
            with suppress(LookupError, ValueError, OSError):
                return ZoneInfo("/".join(parts[start:]))
        block = self._defined.get(name)
        if block and not _TOO_OFTEN.search(block) and block.upper().count("RRULE") <= _MOST_ZONE_RULES:
            with suppress(LookupError, ValueError, TypeError, AttributeError, AssertionError, OverflowError):
                zone: tzinfo = cast(Timezone, Timezone.from_ical(block)).to_tz(lookup_tzid=False)
                # Its rules are not looked at before the first use.
                datetime(2000, 1, 1, tzinfo=zone).utcoffset()
                return zone
        return None


class Entry:
    def __init__(self, kind: str, place: str, zones: Zones) -> None:
        self.kind, self.place, self._zones = kind, place, zones
        self.properties: dict[str, list[tuple[Any, str]]] = {}
        """The parameters and the value of each line, by its name."""

    def text(self, name: str) -> str:
        return self.properties[name][0][1].strip() if name in self.properties else ""

    def people(self, name: str) -> list[str]:
        lines = self.properties.get(name, ())
        return [str(given.get("CN") or re.sub(r"(?i)^mailto:", "", value)) for given, value in lines]

    def attachments(self) -> list[str]:
        lines = self.properties.get("ATTACH", ())
        return [
            str(given.get("FILENAME") or given.get("X-FILENAME") or ("file" if "ENCODING" in given else value))
            for given, value in lines
        ]

    def times(self, name: str) -> list[date]:
        return [start for start, _ in self.periods(name)]

    def periods(self, name: str) -> list[tuple[date, timedelta | None]]:
        """Each value's time and, where it is written as a period, its length."""
        found = []
        for given, values in self.properties.get(name, ()):
            zone = self._zones.get(str(given["TZID"])) if given.get("TZID") else None
            for value in filter(None, values.strip().split(",")):
                first, _, second = value.partition("/")
                start = read_time(first, zone)
                length = _duration(second) if "P" in second else second and _between(start, read_time(second, zone))
                found.append((start, length or None))
        return found

    def start(self) -> date | None:
        times = self.times("DTSTART") or self.times("DUE") or self.times("RECURRENCE-ID")
        return times[0] if times else None

    def length(self) -> timedelta | None:
        """None where there is no end, or it lies before the start."""
        with suppress(ValueError, IndexError, OverflowError):
            if "DURATION" in self.properties:
                length = _duration(self.text("DURATION"))
            else:
                length = _between(self.times("DTSTART")[0], self.times("DTEND")[0])
            return length if length > timedelta(0) else None
        return None

    @cached_property
    def size(self) -> int:
        """About how many characters its row has. A file that is enclosed in it is only named."""
        lines = (line for name in _SHOWN for line in self.properties.get(name, ()) if "ENCODING" not in line[0])
        return sum(len(value) + len(given.get("CN", "")) for given, value in lines)

    @cached_property
    def moved(self) -> str:
        """The occurrence of a series that this entry stands in for."""
        return self.text("RECURRENCE-ID")

    @property
    def holds_onwards(self) -> bool:
        return str(self.properties["RECURRENCE-ID"][0][0].get("RANGE")).upper() == "THISANDFUTURE"

    @cached_property
    def revision(self) -> int:
        return int(self.text("SEQUENCE")) if re.fullmatch(r"[0-9]{1,18}", self.text("SEQUENCE")) else 0

    @cached_property
    def changed(self) -> datetime:
        for name in ("DTSTAMP", "LAST-MODIFIED", "DTSTART"):
            with suppress(ValueError):
                return datetime.combine(read_time(self.text(name), None), datetime.min.time())
        return datetime.min


def calendar_name(file: File) -> str:
    found = re.search(r"(?im)^X-WR-CALNAME[^:\n]*:(.*)", _unfolded(file.head[:4000].rpartition(b"\n")[0]))
    return found[1].replace("\\", "").strip() if found else ""


def read_entries(file: File, job: Job) -> Iterator[Entry]:
    from icalendar.parser import Contentline

    file.check_fits_in_memory()
    with file.open() as stream:
        text = _unfolded(stream.read())
    check_lines(text.count("\n"))
    zones = Zones(text, job)
    within: list[str] = []
    entry, number, depth = None, 0, 0
    for line in text.split("\n"):
        name, _, value = line.rstrip()[:40].upper().partition(":")
        if name == "BEGIN":
            within.append(value)
            if len(within) > DEEPEST_MARKUP:
                raise PastLimit("Its parts are nested more than {} deep", DEEPEST_MARKUP)
            if value in _KINDS:
                if entry:
                    job.skip(entry.place, "It has no end.")
                number += 1
                entry, depth = Entry(_KINDS[value], f"{_KINDS[value].lower()} {number}", zones), len(within)
            elif value == "VFREEBUSY":
                job.skip(file.name, "A list of free and busy times holds no events.")
        elif name == "END" and value in within:
            while within.pop() != value:
                pass
            if entry and len(within) < depth:
                yield entry
                entry = None
        elif entry and len(within) == depth and _READ.match(line):
            try:
                name, given, value = Contentline(line).parts()  # type: ignore[no-untyped-call]
                entry.properties.setdefault(name.upper(), []).append((given, value))
            except ValueError:
                job.skip(entry.place, f"A line cannot be read: {line[:40]}")
    if within:
        raise QeraError("The calendar is cut off before its end. Export it again.")


def read_time(text: str, zone: tzinfo | None) -> date:
    found = _TIME.fullmatch(text.strip())
    if not found:
        raise ValueError(text)
    year, month, day, hour, minute, second = (int(part or 0) for part in found.groups()[:6])
    if not found[4]:
        return date(year, month, day)
    return datetime(year, month, day, hour, minute, min(second, 59), tzinfo=UTC if found[7] else zone)


def _unfolded(data: bytes) -> str:
    """Programs fold lines by the byte, in the middle of a character too. In UTF-16 the folds show only as text."""
    data = re.sub(_FOLD.encode(), b"", data)
    return re.sub(r"\r\n?", "\n", re.sub(_FOLD, "", data.decode(encoding_of(data) or "utf-8", "replace")))


def _duration(text: str) -> timedelta:
    from icalendar import vDuration

    length: timedelta = vDuration.from_ical(text)  # type: ignore[no-untyped-call]
    return length


def _between(start: date, end: date) -> timedelta:
    """The time that really passes, also when the clocks change."""
    first, last = (t if isinstance(t, datetime) else datetime.combine(t, datetime.min.time()) for t in (start, end))
    if first.tzinfo and last.tzinfo:
        return last.astimezone(UTC) - first.astimezone(UTC)
    return last.replace(tzinfo=None) - first.replace(tzinfo=None)
