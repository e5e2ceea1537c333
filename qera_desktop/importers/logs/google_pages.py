"""The HTML form of Google's My Activity and of YouTube's history."""

import re
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, timezone

from msgspec import Struct

from qera_desktop.errors import QeraError
from qera_desktop.importers.html_text import html_to_text, parse_html
from qera_desktop.importers.job import File, Job
from qera_desktop.importers.logs.google_events import Event, is_channel
from qera_desktop.importers.values.dates import Dates, is_date
from qera_desktop.importers.values.times import split_zone
from qera_desktop.library.ingest.staging import LONGEST_RECORD

_CELL = re.compile(r"""(?=<div class=["']outer-cell)""")
_TO_THE_SECOND = re.compile(r"\d(?:[:.]|[시時时] ?)\d\d?(?:[:.]|[분分] ?)\d")
# Some languages write the zone before the time.
_ZONE = re.compile(r"(?:UTC|GMT)[+−-]\d\d?(?:[:.]?\d\d)?|(?<![A-Za-z])(?![AP]M\b)[A-ZА-Я]{2,5}(?![A-Za-z])")
_CHUNK = 256 * 1024


class _Cell(Struct, frozen=True):
    product: str
    lines: list[str]
    links: list[tuple[str, str]]
    caption: str


def is_activity_page(file: File) -> bool:
    if not file.head_text.lstrip().startswith("<"):
        return False
    if "<body" in file.head_text or "<style" not in file.head_text:
        return bool(_CELL.search(file.head_text))
    # The page's styles fill more than a file's head, and its title is translated.
    with file.open_text() as stream:
        return bool(_CELL.search(stream.read(2 * _CHUNK)))


def first_products(file: File) -> list[str]:
    return [cell.product for _, cell in zip(range(20), _cells(file), strict=False)]


def page_events(file: File, job: Job) -> Iterator[Event]:
    dates = Dates(job, file, lambda: (_without_zone(stamp) for cell in _cells(file) if (stamp := _stamp(cell.lines))))
    for number, cell in enumerate(_cells(file), 1):
        stamp = _stamp(cell.lines)
        sentence, *more = [line for line in cell.lines if line != stamp] or [""]
        title, link = cell.links[0] if cell.links and cell.links[0][0] in sentence else ("", "")
        channel = next((name for name, target in cell.links if is_channel(target) and name in more), "")
        more = [line for line in more if line != channel]
        when = _read_time(stamp, dates, job) if stamp else None
        yield Event(f"entry {number}", when, cell.product, sentence, link, title, channel, tuple(more), cell.caption)


def _stamp(lines: list[str]) -> str | None:
    """The line with the time. An assistant's answer may follow it."""
    timed = (line for line in lines[1:] if len(line) < 80 and _TO_THE_SECOND.search(line))
    return next((line for line in timed if is_date(_without_zone(line))), None)


def _without_zone(stamp: str) -> str:
    return " ".join(_ZONE.sub("", stamp).split())


def _read_time(stamp: str, dates: Dates, job: Job) -> datetime | None:
    """The zone's abbreviation is that of the export day and so is the offset, whatever the season of the event."""
    when, name = dates.read(_without_zone(stamp)), "".join(_ZONE.findall(stamp)[-1:])
    if when is None or when.tzinfo:
        return when
    zone = split_zone(name.replace(".", ":"))[0]
    if not name:
        job.note("The page names no time zone. Such pages are written in UTC, and were read so.")
        zone = UTC
    elif not zone and name in time.tzname:
        zone = timezone(-timedelta(seconds=time.timezone if name == time.tzname[0] else time.altzone))
    elif not zone:
        job.note(f"The time zone {name} is not known for certain, so times stay as written. JSON has exact times.")
    return when.replace(tzinfo=zone)


def _cells(file: File) -> Iterator[_Cell]:
    for markup in _cut_into_cells(file):
        page = parse_html(markup)
        header, body = page.css_first(".header-cell"), page.css_first(".content-cell")
        caption = page.css_first(".mdl-typography--caption")
        links = [(" ".join(a.text().split()), a.attributes.get("href") or "") for a in body.css("a")] if body else []
        lines = html_to_text(body.html or "").split("\n") if body else []
        product = header.text(strip=True) if header else ""
        yield _Cell(product, lines, links, caption.text(separator=" ") if caption else "")


def _cut_into_cells(file: File) -> Iterator[str]:
    """The whole page is one line, often of tens of megabytes."""
    rest = ""
    with file.open_text() as stream:
        while chunk := stream.read(_CHUNK):
            *whole, rest = _CELL.split(rest + chunk)
            yield from filter(_CELL.match, whole)
            if len(rest) > LONGEST_RECORD:
                raise QeraError(f"It has an entry of more than {LONGEST_RECORD:,} characters, which is the limit.")
    if "<html" in file.head_text and "</html>" not in rest:
        raise QeraError("The page is cut off before its end. Export it again.")
    if _CELL.match(rest):
        yield rest
