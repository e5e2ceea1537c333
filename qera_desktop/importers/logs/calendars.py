"""ICS calendars. Files of one folder that name the same calendar, or none, are one source.

Each occurrence of an event is a row at its start, and so is a task at its start or due time. A time in UTC or a known
zone is absolute. All-day events, floating times and zones that neither the file nor the system defines are wall-clock.
All-day events have Days and no Duration, so that they do not swell a total of hours. Cancelled events are skipped, and
alarms are not read.

A series that has an end is expanded to it. An endless one is expanded to a year after the calendar was last changed or
exported. Either way it gives at most 5,000 rows. Series that repeat more often than daily give their first event only.
A later export moves the events that it knows by UID, and drops the occurrences that their series no longer have.
"""

import re
from bisect import bisect_left
from collections.abc import Hashable, Iterator
from datetime import date, datetime, timedelta
from typing import Any

from qera_desktop.importers.duplicates import place_in, sparing_others
from qera_desktop.importers.html_text import html_to_text
from qera_desktop.importers.job import File, Job, NewRecord, NewSource
from qera_desktop.importers.logs.calendar_entries import Entry, calendar_name, read_entries
from qera_desktop.importers.logs.calendar_series import Unrolling, occurrences, on_clock_of
from qera_desktop.library.db.sql import to_microseconds
from qera_desktop.records import Column

_Occurrence = tuple[Entry, date | None, timedelta | None, date | None]
"""The entry that describes it, its start and length, and when its series would have it."""

_COLUMNS = (
    Column("Event", "text"),
    Column("Duration", "duration"),
    Column("Days", "number", "days"),
    *(Column(name, "text") for name in ("Location", "Organiser", "Category", "Type")),
)
_YEAR = timedelta(days=366)


def recognise(file: File) -> bool:
    return bool(re.match(r"(?i)(?:ï»¿)?\s*BEGIN:V(?:CALENDAR|EVENT)", file.head_text))


def group(file: File) -> Hashable:
    return file.folder, calendar_name(file)


def read(files: list[File], job: Job) -> Iterator[NewSource]:
    name = calendar_name(files[0]) or (files[0].title if len(files) == 1 else files[0].folder.name)
    source = NewSource(name, "ics", "table", (), order="time")
    source.records = _rows(files, job, source)
    yield source


def _rows(files: list[File], job: Job, source: NewSource) -> Iterator[NewRecord]:
    series: dict[str, list[Entry]] = {}
    for file in files:
        for entry in sparing_others(file, files, job, read_entries(file, job)):
            entry.place = place_in(file, files, entry.place)
            series.setdefault(entry.text("UID") or entry.place, []).append(entry)
    changed = max((entry.changed for entries in series.values() for entry in entries), default=datetime.min)
    unrolling = Unrolling(min(changed, datetime.now()) + _YEAR)
    source.edition = to_microseconds(changed)
    source.whole_series = {uid for uid, entries in series.items() if _is_one_event(entries)}
    filled: set[str] = set()
    # All are counted before any becomes a row, so that too many are refused quickly.
    planned = {uid: list(_series(entries, unrolling, job)) for uid, entries in series.items()}
    for uid, entries in series.items():
        shared_uid = uid not in source.whole_series and not all(entry.moved for entry in entries)
        for occurrence in planned.pop(uid):
            record = _row(*occurrence)
            if shared_uid:
                record.own_id = None
            filled.update(record.fields or ())
            yield record
    source.columns = [column for column in _COLUMNS if column.name in filled]


def _is_one_event(entries: list[Entry]) -> bool:
    """Not so of an invitation to a single occurrence, nor in a feed that gives every event the same UID."""
    latest = _latest_revision(entries)
    versions = {_version(entry) for entry in entries if not entry.moved and entry.revision == latest}
    return len(versions) == 1 and bool(entries[0].text("UID"))


def _latest_revision(entries: list[Entry]) -> int:
    return max((entry.revision for entry in entries if not entry.moved), default=0)


def _version(entry: Entry) -> Hashable:
    return entry.moved or (entry.text("DTSTART"), entry.text("SUMMARY"))


def _series(entries: list[Entry], unrolling: Unrolling, job: Job) -> Iterator[_Occurrence]:
    """The entries of one UID: an event, and the changes to single occurrences of it."""
    latest = _latest_revision(entries)
    versions: dict[Hashable, Entry] = {}
    for entry in sorted(entries, key=lambda entry: (entry.revision, entry.changed), reverse=True):
        # Some feeds give every event the same UID. Only a higher revision makes another start a later version.
        key = _version(entry)
        if key in versions or (not entry.moved and entry.revision < latest):
            job.skip(entry.place, "The calendar has another version of this event.")
        else:
            versions[key] = entry
    changes = [entry for entry in versions.values() if entry.moved]
    for entry in versions.values():
        try:
            found = list(_occurrences(entry, changes, unrolling, job))
        except ValueError, IndexError, OverflowError:
            job.skip(entry.place, "Its dates cannot be read.")
        else:
            unrolling.count_events(len(found), max((shown.size for shown, *_ in found), default=0))
            yield from found


def _occurrences(entry: Entry, changes: list[Entry], unrolling: Unrolling, job: Job) -> Iterator[_Occurrence]:
    start = entry.start()
    if entry.text("STATUS").upper() == "CANCELLED":
        job.skip(entry.place, f"“{entry.text('SUMMARY')[:60]}” was cancelled.")
    elif start is None:
        yield entry, None, None, None
    elif entry.moved:
        yield entry, start, entry.length(), entry.times("RECURRENCE-ID")[0]
    else:
        unrolling.count_days(len(changes))
        replaced = {on_clock_of(start, change.times("RECURRENCE-ID")[0]): change for change in changes}
        onwards = sorted(at for at, change in replaced.items() if change.holds_onwards)
        repeats = not entry.properties.keys().isdisjoint(("RRULE", "RDATE"))
        for at, length in occurrences(entry, start, unrolling, job):
            if at in replaced:
                continue
            planned = _like(start, at) if repeats else None
            shown = entry
            if earlier := bisect_left(onwards, at):
                shown = replaced[since := onwards[earlier - 1]]
                at, length = at + (on_clock_of(start, shown.start() or since) - since), shown.length()
            if shown.text("STATUS").upper() != "CANCELLED":
                yield shown, _like(start, at), length, planned


def _like(start: date, at: datetime) -> date:
    return at.replace(tzinfo=start.tzinfo) if isinstance(start, datetime) else at.date()


def _row(entry: Entry, start: date | None, length: timedelta | None, planned: date | None) -> NewRecord:
    """`planned` is when its series would have this occurrence, by which it is known after a move."""
    title, location = entry.text("SUMMARY") or "(no title)", ", ".join(entry.text("LOCATION").splitlines())
    description, guests = entry.text("DESCRIPTION"), entry.people("ATTENDEE")
    fields: dict[str, Any] = {
        "Event": title,
        "Location": location,
        "Organiser": ", ".join(entry.people("ORGANIZER")),
        "Category": entry.text("CATEGORIES"),
        "Type": entry.kind if entry.kind != "Event" or type(start) is not date else "All-day event",
        "attachments": entry.attachments(),
    }
    if isinstance(start, datetime):
        minutes = int(length.total_seconds()) // 60 if length else 0
        fields["Duration"], lasting = length and int(length.total_seconds()), f"{minutes} min" if minutes else ""
    elif start and entry.kind == "Event":
        days = max(1, length.days if length else 1)
        fields["Days"], lasting = days, "all day" if days == 1 else f"{days} days"
    else:
        lasting = ""
    time = start if start is None or isinstance(start, datetime) else on_clock_of(start, start)
    lines = (
        " – ".join(filter(None, (f"{title} ({lasting})" if lasting else title, location))),
        f"With {', '.join(guests)}" if guests else "",
        html_to_text(description.replace("\n", "<br>")) if "</" in description or "<br" in description else description,
    )
    fields = {name: value for name, value in fields.items() if value}
    occurrence = to_microseconds(planned) if isinstance(planned, datetime) else planned or ""
    own_id = f"{entry.text('UID')}\n{occurrence}" if entry.text("UID") else None
    return NewRecord("\n".join(filter(None, lines)), time, place=entry.place, fields=fields, own_id=own_id)
