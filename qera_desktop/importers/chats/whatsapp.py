"""WhatsApp's text export, from Android and iOS, in any locale."""

import re
from collections.abc import Iterator
from datetime import datetime, time
from functools import lru_cache, partial
from itertools import groupby

from qera_desktop.importers.chats.whatsapp_wording import APP_MARK, STOCK_TEXTS, is_cut_notice, read_body
from qera_desktop.importers.job import File, Job, NewRecord, NewSource
from qera_desktop.importers.limits import RecordTooLong
from qera_desktop.importers.values.clocks import read_clock
from qera_desktop.importers.values.dates import Dates, is_date
from qera_desktop.importers.values.languages import DIRECTION_MARKS, without_marks
from qera_desktop.library.sql import to_microseconds
from qera_desktop.library.staging import LONGEST_RECORD

_MARKS = f"[{DIRECTION_MARKS}]*+"
_DATE = (
    rf"(?P<day>(?:[RH]|令和|平成)?\d{{1,4}}+{_MARKS}[./年년-] ?\d\d?+{_MARKS}[./月월-] ?[RH]?\d{{1,4}}+"
    r"(?:[日일]|\sBE\b|\s?[гр]\.)?)"
)
_CLOCK = r"\d\d?(?:[:.]|\sh\s)\d\d(?:[:.]\d\d)?+[^\d\n\]:]{0,25}?"
_DATE_FIRST = rf"{_DATE}(?P<clock>[^\d\n\]]{{1,20}}+{_CLOCK})"
# Each splits a text into headers, their two parts, and bodies.
_LAYOUTS = [
    re.compile(rf"\n([{DIRECTION_MARKS} ]*+{header})")
    for header in (
        rf"\[{_MARKS}{_DATE_FIRST}\] ?",
        rf"{_DATE_FIRST}\s[-–] ?",
        rf"\[(?P<clock>[^\d\n\]]{{0,8}}{_CLOCK}),? {_DATE}\] ?",
        rf"(?P<clock>{_CLOCK}),? {_DATE}\s[-–] ?",
        rf"{_DATE_FIRST}: ",
    )
]
_SENDER = re.compile(r"(?!<\S+> |\* )(?:([^\n]{1,80}?)(?:: |:$|：)|([^:\n]{1,80}):(?!//|\d\d))", re.MULTILINE)
_APP_ENDINGS = (">", ")", "）", " omitted")
_TITLED_NOTICE = re.compile(rf"[^\n{APP_MARK}]{{1,60}}: ({APP_MARK}[^<].*)", re.DOTALL)
_LOG_LEVEL = re.compile(r"\b(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|FATAL|CRITICAL)\b|\[\d+\]| - ")
_TITLE = re.compile(r"WhatsApp\W?(?:\w+\s)?(?:with|mit|con|avec|com|met|med|dengan|z|s|с|مع|[-–])\s(.+)", re.IGNORECASE)
# Thai phones write 2565, which is 2022, as "65". No chat is from 1965 or 2065.
_SHORT_BUDDHIST_YEAR = re.compile(r"\d\d?/\d\d?/(?:5[2-9]|[67]\d)")
_MOST_LINES_ABOVE = 5
_LONGEST_PLACEHOLDER = 4
"""In words."""


def recognise(file: File) -> bool:
    layout = _layout(file)
    if layout is None:
        return False
    bodies = layout.split("\n" + file.head_text)[4::4]
    if "whatsapp" in f"{file.name} {bodies[0][:300]}".lower() or file.name == "_chat.txt":
        return True
    # A timestamped log has the same headers, but no people.
    senders = [found[0] for body in bodies if (found := _SENDER.match(body)) and not _LOG_LEVEL.search(found[0])]
    return bool(senders) and len(senders) * 3 >= len(bodies)


def read(files: list[File], job: Job) -> Iterator[NewSource]:
    [file] = files
    source = NewSource(_title(file), "whatsapp", "chat", ())
    source.records = _Chat(file, job, source).records()
    yield source


def _layout(file: File) -> re.Pattern[str] | None:
    """That of the first header. Lines in another layout were pasted into a message."""
    for line in [line for line in file.head_text.split("\n", 50)[:50] if line.strip()][: _MOST_LINES_ABOVE + 1]:
        for layout in _LAYOUTS:
            found = layout.match("\n" + line)
            if found and is_date(_with_era(found["day"])) and read_clock(found["clock"]) is not None:
                return layout
    return None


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

    def _entries(self) -> Iterator[tuple[int, str, int, str]]:
        """Each entry's line, header, time and body, in file order."""
        midnight = lru_cache(None)(partial(_midnight, Dates(self._job, self._file, self._days, forwards=True)))
        since_midnight = lru_cache(None)(_since_midnight)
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
                if header:
                    yield line, header, when, body
                else:
                    self._begin(next_header, body)
                    gap, mark = clock[0], _punctuation(day)[0]
                line += body.count("\n") + 1
                header, when, body = next_header, start + offset, next_body
            if len(body) > LONGEST_RECORD:
                raise RecordTooLong(line)
        if header:
            yield line, header, when, body

    def _blocks(self) -> Iterator[tuple[str, Iterator[tuple[str, str, str, str]]]]:
        day, clock = self._layout.groupindex["day"], self._layout.groupindex["clock"]
        for block in self._file.blocks():
            parts = self._layout.split("\n" + block.removesuffix("\n"))
            yield parts[0], zip(parts[1::4], parts[day::4], parts[clock::4], parts[4::4], strict=True)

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
        if colon and written in self._people:
            return written, rest.removeprefix(" ")
        found = _SENDER.match(body)
        if not found or is_cut_notice(found[0]) or not without_marks(found[1] or found[2]).strip():
            return None, body
        return found[1] or found[2], body[found.end() :]

    def _is_notice(self, written: str, sender: str, text: str, marks: set[str]) -> bool:
        """Of text that the app wrote under somebody's name."""
        if marks != {"media"}:
            return not marks
        only_announces = written in self._announcers and written not in self._people
        return len(text.split()) > _LONGEST_PLACEHOLDER and (only_announces or text.startswith(sender))


def _midnight(dates: Dates, text: str) -> int | None:
    day = dates.read_day(_with_era(text))
    return None if day is None else to_microseconds(datetime.combine(day, time.min))


def _with_era(day: str) -> str:
    return f"{day} BE" if _SHORT_BUDDHIST_YEAR.fullmatch(day) else day


def _since_midnight(text: str) -> int | None:
    clock = read_clock(text)
    return None if clock is None else (clock.hour * 3600 + clock.minute * 60 + clock.second) * 1_000_000


def _punctuation(header: str) -> str:
    """The marks within the date and straight after it."""
    return "".join(gap[0] for gap in re.findall(r"(?<=\d)\D+", without_marks(header))[:3])
