"""WhatsApp's text export, from Android and iOS, in any locale, and messages that were copied from the app."""

import re
from collections.abc import Callable, Iterator
from datetime import date, datetime, time
from functools import lru_cache, partial
from itertools import groupby

from qera_desktop.importers.archives.limits import RecordTooLong
from qera_desktop.importers.chats.whatsapp_notices import (
    APP_MARK,
    STOCK_TEXTS,
    is_by_the_app,
    is_cut_notice,
    may_be_notice,
    read_body,
)
from qera_desktop.importers.job import File, Job, NewRecord, NewSource
from qera_desktop.importers.logs.stamps import as_shown
from qera_desktop.importers.missing_years import LEAP_YEAR, MissingYears
from qera_desktop.importers.values.dates import Dates, is_date
from qera_desktop.importers.values.languages import DIRECTION_MARKS, without_marks
from qera_desktop.importers.values.times import read_clock
from qera_desktop.library.db.sql import to_microseconds
from qera_desktop.library.ingest.staging import LONGEST_RECORD, NO_TIME
from qera_desktop.library.ingest.time_shifts import MINUTE

_MARKS = f"[{DIRECTION_MARKS}]*+"
_DATE = (
    rf"(?P<day>(?:[RH]|令和|平成)?\d{{1,4}}+{_MARKS}[./年년-] ?\d\d?+{_MARKS}[./月월-] ?[RH]?\d{{1,4}}+"
    r"(?:[日일]|\sBE\b|\s?[гр]\.)?)"
)
_CLOCK = r"\d\d?(?:[:.]|\sh\s)\d\d(?:[:.]\d\d)?+[^\d\n\]:]{0,25}?"
_DATE_FIRST = rf"{_DATE}(?P<clock>[^\d\n\]]{{1,20}}+{_CLOCK})"
# Each splits a text into headers, their two parts, and bodies.
*_LAYOUTS, _YEARLESS = [
    re.compile(rf"\n([{DIRECTION_MARKS} ]*+{header})")
    for header in (
        rf"\[{_MARKS}{_DATE_FIRST}\] ?",
        rf"{_DATE_FIRST}\s[-–] ?",
        rf"\[(?P<clock>[^\d\n\]]{{0,8}}{_CLOCK}),? {_DATE}\] ?",
        rf"(?P<clock>{_CLOCK}),? {_DATE}\s[-–] ?",
        rf"{_DATE_FIRST}: ",
        rf"\[{_MARKS}(?P<day>\d\d?{_MARKS}[./-] ?\d\d?+\.?+)(?P<clock>[^\d\n\]/-]{{1,20}}+{_CLOCK})\] ?",
    )
]
_DATED_LINE = re.compile(r"\n[^\d\n]{0,10}\d")
_SENDER = re.compile(r"(?!<\S+> |\* )(?:([^\n]{1,80}?)(?:: |:$|：)|([^:\n]{1,80}):(?!//|\d\d))", re.MULTILINE)
_APP_ENDINGS = (">", ")", "）", " omitted")
_TITLED_NOTICE = re.compile(rf"[^\n{APP_MARK}]{{1,60}}: ({APP_MARK}[^<].*)", re.DOTALL)
_LOG_LEVEL = re.compile(r"\b(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|FATAL|CRITICAL)\b|\[\d+\]|^[a-z]\S* - ")
# What diaries and programs put before a colon.
_LABEL = re.compile(
    r"(?i:breakfast|lunch|dinner|snack|weight|mood|sleep|workout|run|note|idea|todo|done|info|debug|warn|warning|error)"
    r"|api|app|auth|backup|cron|database|db|http|kernel|main|server|sync|worker|[a-z]+(?:[._/][a-z]+){2,}"
)
_TITLE = re.compile(r"WhatsApp\W?(?:\w+\s)?(?:with|mit|con|avec|com|met|med|dengan|z|s|с|مع|[-–])\s(.+)", re.IGNORECASE)
# Thai phones write 2565, which is 2022, as "65". No chat is from 1965 or 2065.
_SHORT_BUDDHIST_YEAR = re.compile(r"\d\d?/\d\d?/(?:5[2-9]|[67]\d)")
_MOST_LINES_ABOVE = 5
_LONGEST_PLACEHOLDER = 4
"""In words."""
_LONGEST_MESSAGE = 65_536
"""In characters. The app sends no more."""
_SHORTEST_FIRST_NOTICE = 60
_ENTRIES_PER_STRAY = 20

_Entry = tuple[int, str, int, str]
"""Its line, header, time and body."""


def recognise(file: File) -> bool:
    layout = _layout(file)
    if layout is None:
        return False
    above, parts = _split(layout, "\n" + _uncoloured(file.head_text))
    marked = [(_punctuation(header), body) for header, _, _, body in parts]
    bodies = [body for marks, body in marked if marks == marked[0][0] or _named(body)[0]]
    if "whatsapp" in f"{file.name} {bodies[0][:300]}".lower() or file.name == "_chat.txt":
        return True
    if layout is _YEARLESS and above.count("\n") >= len(bodies):
        return False
    # A log or a diary has the same headers, but its entries are neither by people nor notices about them.
    entries = [_named(body) for body in bodies]
    people = {name for name, _ in entries if name and not (_LOG_LEVEL.search(name) or _LABEL.fullmatch(name))}
    others = [body for body, (name, _) in zip(bodies, entries, strict=True) if name not in people]
    if not people or len(others) * 3 > len(bodies) * 2:
        return False
    # Notices come in any language, and a diary seldom has both the comma and the dash of "13/03/2024, 07:30 - ".
    if layout is _LAYOUTS[1] and marked[0][0].endswith(","):
        return True
    strays = [body for body in others if not may_be_notice(body, people)]
    # An export begins with a long notice, in any language.
    first = strays[:1] == bodies[:1] and len(bodies[0]) >= _SHORTEST_FIRST_NOTICE
    return (len(strays) - first) * _ENTRIES_PER_STRAY <= len(bodies) or any(is_by_the_app(text) for _, text in entries)


def read(files: list[File], job: Job) -> Iterator[NewSource]:
    [file] = files
    source = NewSource(_title(file), "whatsapp", "chat", ())
    source.records = _Chat(file, job, source).records()
    yield source


def _layout(file: File) -> re.Pattern[str] | None:
    """That of the first header."""
    lines = _uncoloured(file.head_text).split("\n", 50)[:50]
    for line in [line for line in lines if line.strip()][: _MOST_LINES_ABOVE + 1]:
        for layout in (*_LAYOUTS, _YEARLESS):
            if found := layout.match("\n" + line):
                day = _in_year(found["day"], LEAP_YEAR) if layout is _YEARLESS else _with_era(found["day"])
                if is_date(day) and read_clock(found["clock"]) is not None:
                    return layout
    return None


def _uncoloured(text: str) -> str:
    return as_shown(text) if "\x1b" in text else text


def _split(layout: re.Pattern[str], text: str) -> tuple[str, Iterator[tuple[str, str, str, str]]]:
    """The text above the first header, and each entry's header, day, clock and body."""
    parts, day, clock = layout.split(text), layout.groupindex["day"], layout.groupindex["clock"]
    return parts[0], zip(parts[1::4], parts[day::4], parts[clock::4], parts[4::4], strict=True)


def _named(body: str) -> tuple[str | None, str]:
    """The sender as written, if there is one, and the rest."""
    found = _SENDER.match(body)
    name, rest = (found[1] or found[2], body[found.end() :]) if found else ("", body)
    return (name, rest) if without_marks(name).strip() and not is_cut_notice(name, rest) else (None, body)


def _title(file: File) -> str:
    name = file.title
    if name.startswith("_chat"):
        name = file.folder.name.removesuffix(".zip")
    found = _TITLE.search(name)
    return without_marks(found[1] if found else name)


class _Chat:
    def __init__(self, file: File, job: Job, source: NewSource) -> None:
        self._file, self._job, self._source = file, job, source
        self._layout = _layout(file) or _LAYOUTS[0]
        self._people: dict[str, str] = {}
        """Each sender as written, and as shown."""
        self._announcers: set[str] = set()
        self._punctuation: str | None = None
        self._midnight = self._calendar()

    def records(self) -> Iterator[NewRecord]:
        people = self._people
        for line, header, when, body in self._entries():
            written, _, text = body.partition(": ")
            sender = people.get(written)
            text = text.strip()
            # Most messages are one plain line, with no direction mark and nothing that the app wrote.
            plain = text.isprintable() and ":" not in text and not text.endswith(_APP_ENDINGS)
            if sender and text and plain and text not in STOCK_TEXTS:
                yield NewRecord(text, when, sender, "message", line)
            else:
                yield self._read_closely(line, header, when, body)
        if not self._source.name:
            self._source.name = ", ".join(list(dict.fromkeys(people.values()))[:3]) or "WhatsApp chat"

    def _calendar(self) -> Callable[[str], int | None]:
        """Gives the start of each entry's day, in file order."""
        job, file = self._job, self._file
        if self._layout is not _YEARLESS:
            return lru_cache(None)(partial(_midnight, Dates(job, file, self._days, forwards=True)))
        dates = Dates(job, file, lambda: (_in_year(day, date.today().year) for day in self._days()), forwards=True)
        days = (dates.read_day(_in_year(day, LEAP_YEAR)) for day in self._days())
        years = MissingYears(job, file, filter(None, days), forwards=True)

        def midnight(text: str) -> int | None:
            day = dates.read_day(_in_year(text, LEAP_YEAR))
            return _midnight(dates, _in_year(text, years.of(day))) if day else None

        return midnight

    def _entries(self) -> Iterator[_Entry]:
        """In file order."""
        midnight, since_midnight = self._midnight, lru_cache(None)(_since_midnight)
        line, header, when, body = 0, "", 0, ""
        gap = mark = ""
        for lead_in, entries in self._blocks():
            body += lead_in
            for next_header, day, clock, next_body in entries:
                start, offset = midnight(day), since_midnight(clock)
                usual = clock[0] == gap and mark in day
                if start is None or offset is None or not (usual or self._is_entry(next_header, next_body)):
                    if usual and _SENDER.match(next_body):
                        at = line + body.count("\n") + 1 if self._job.lists_skips else line
                        self._job.skip(at, "Its time cannot be read, so it is kept as part of the message above.")
                    body += f"\n{next_header}{next_body}"
                    continue
                if "\n" in body and header and _DATED_LINE.search(body):
                    yield from self._divided((line, header, when, body), start + offset)
                elif header:
                    yield line, header, when, body
                else:
                    self._begin(next_header, body)
                    gap, mark = clock[0], _punctuation(day)[0]
                line += body.count("\n") + 1
                header, when, body = next_header, start + offset, next_body
            if header and len(body) > _LONGEST_MESSAGE:
                *whole, (line, header, when, body) = self._divided((line, header, when, body), NO_TIME)
                yield from whole
            if len(body) > LONGEST_RECORD:
                raise RecordTooLong(line)
        if header:
            yield from self._divided((line, header, when, body), NO_TIME)

    def _divided(self, entry: _Entry, until: int) -> list[_Entry]:
        """Lines in another layout were pasted into the message, unless they go on from it: then exports were joined."""
        _, header, when, body = entry
        for layout in _LAYOUTS if self._layout is not _YEARLESS else ():
            if layout is self._layout or not layout.search(body):
                continue
            _, *inner = entries = self._entries_within(entry, layout)
            if names := {_named(text)[0] for *_, text in inner} - {None}:
                known = any(name in self._people or name == _named(body)[0] for name in names)
                follows = known and when + MINUTE <= inner[-1][2] < until + MINUTE
                if follows or len(body) > _LONGEST_MESSAGE or layout.match(f"\n{header}"):
                    return entries
                self._job.note("Lines of another chat or export that stand within a message were kept as part of it.")
        return [entry]

    def _entries_within(self, entry: _Entry, layout: re.Pattern[str]) -> list[_Entry]:
        above, parts = _split(layout, entry[3])
        inner, midnight = list(parts), self._midnight
        days = [day for _, day, _, _ in inner]
        if None in map(midnight, days):
            # The other phone writes day and month the other way round.
            midnight = partial(_midnight, Dates(self._job, self._file, lambda: days, usual="dmy", forwards=True))
        line, header, when, _ = entry
        entries, lines = [], [above]
        for next_header, day, clock, body in inner:
            start, offset = midnight(day), _since_midnight(clock)
            if start is None or offset is None:
                lines.append(next_header + body)
                continue
            entries.append((line, header, when, text := "\n".join(lines)))
            line, header, when, lines = line + text.count("\n") + 1, next_header, start + offset, [body]
        return [*entries, (line, header, when, "\n".join(lines))]

    def _blocks(self) -> Iterator[tuple[str, Iterator[tuple[str, str, str, str]]]]:
        return (_split(self._layout, "\n" + _uncoloured(block).removesuffix("\n")) for block in self._file.blocks())

    def _days(self) -> Iterator[str]:
        return (day for day, _ in groupby(entry[1] for _, entries in self._blocks() for entry in entries))

    def _begin(self, header: str, above: str) -> None:
        self._punctuation = _punctuation(header)
        if above.strip():
            self._job.skip(1, "The text above the first message has no time or sender.")

    def _is_entry(self, header: str, body: str) -> bool:
        """Tells a header from a line of a message such as "23.03.21 10:00 - 12:00 workshop"."""
        return self._punctuation in (None, _punctuation(header)) or bool(re.match(r"[^:\n]+: ", body))

    def _read_closely(self, line: int, header: str, when: int, body: str) -> NewRecord:
        written, rest = self._split_sender(body)
        if written is None:
            return NewRecord(without_marks(body).strip(), when, None, "system", line)
        sender = " ".join(without_marks(written).split())
        media_line = header.startswith(APP_MARK) and "[" in header and APP_MARK in rest
        if written not in self._people and not media_line and (titled := _TITLED_NOTICE.match(rest)):
            rest = titled[1]
        text, fields = read_body(rest, media_line)
        if "[" in header and rest.startswith(APP_MARK) and self._is_notice(written, sender, text, set(fields)):
            self._announcers.add(written)
            return NewRecord(text, when, None, "system", line)
        self._people[written] = sender
        for name in fields.get("attachments", ()):
            if attached := self._file.folder.files.get(name) or self._file.folder.folders.get(name):
                self._job.claim(attached, "It is an attachment of the chat.")
        return NewRecord(text, when, sender, "message", line, fields)

    def _split_sender(self, body: str) -> tuple[str | None, str]:
        written, colon, rest = body.partition(":")
        return (written, rest.removeprefix(" ")) if colon and written in self._people else _named(body)

    def _is_notice(self, written: str, sender: str, text: str, marks: set[str]) -> bool:
        """Of text that the app wrote under somebody's name."""
        if marks != {"media"}:
            return not marks
        only_announces = written in self._announcers and written not in self._people
        return len(text.split()) > _LONGEST_PLACEHOLDER and (only_announces or text.startswith(sender))


def _midnight(dates: Dates, text: str) -> int | None:
    day = dates.read_day(_with_era(text))
    return None if day is None else to_microseconds(datetime.combine(day, time.min))


def _in_year(day: str, year: int) -> str:
    return "/".join([*re.findall(r"\d+", day), str(year)])


def _with_era(day: str) -> str:
    return f"{day} BE" if _SHORT_BUDDHIST_YEAR.fullmatch(day) else day


def _since_midnight(text: str) -> int | None:
    clock = read_clock(text)
    return None if clock is None else (clock.hour * 3600 + clock.minute * 60 + clock.second) * 1_000_000


def _punctuation(header: str) -> str:
    """The marks within the date and straight after it."""
    return "".join(gap[0] for gap in re.findall(r"(?<=\d)\D+", without_marks(header))[:3])
