"""Google Takeout's My Activity and YouTube history, as JSON or HTML, and its Chrome history.

One Takeout gives up to three sources: YouTube history, Chrome history, and Google activity for all other products.
My Activity repeats what YouTube's and Chrome's own files hold; within a Takeout such an event is kept once.

Times are absolute, to the second. A page without a zone is read as UTC, and one whose zone abbreviation has several
meanings (IST, CST) stays wall-clock unless it is this computer's. Action comes from an event's link where that tells
it, and else from the verb in English and a few other languages; an unknown verb stays in the Title. Adverts that Google
marks get the Action "Advert". Frames that Chrome loaded within a page are no visits, and are skipped.
"""

from collections.abc import Hashable, Iterator
from datetime import UTC, datetime
from typing import Any

from qera_desktop.importers.duplicates import DuplicateFilter, export_of, place_in, sparing_others
from qera_desktop.importers.html_text import html_to_text
from qera_desktop.importers.job import File, Job, NewRecord, NewSource
from qera_desktop.importers.json_streams import json_items
from qera_desktop.importers.logs.google_events import ADVERT, Event, is_channel, to_record
from qera_desktop.importers.logs.google_pages import first_products, is_activity_page, page_events
from qera_desktop.records import Column

_CHROME_KEY = "Browser History"
_NAMES = {"youtube": "YouTube history", "chrome_history": "Chrome history", "google_activity": "Google activity"}
_COLUMNS = ("Action", "Title", "Channel", "Site", "Product")
_DAMAGED = (AttributeError, LookupError, TypeError, ValueError, ArithmeticError, OSError)


def recognise(file: File) -> bool:
    if isinstance(file.head_json, list):
        signs = {"header", "products", "titleUrl", "activityControls"}
        return any({"title", "time"} <= row.keys() and signs & row.keys() for row in file.head_json[:5])
    return _is_chrome(file) or is_activity_page(file)


def group(file: File) -> Hashable:
    return export_of(file), _format(file)


def read(files: list[File], job: Job) -> Iterator[NewSource]:
    format = _format(files[0])
    source = NewSource(_NAMES[format], format, "table", (), order="time")
    source.records = _records(sorted(files, key=lambda file: not _is_chrome(file)), job, source)
    yield source


def _is_chrome(file: File) -> bool:
    return isinstance(file.head_json, dict) and _CHROME_KEY in file.head_json


def _format(file: File) -> str:
    if _is_chrome(file):
        return "chrome_history"
    if isinstance(file.head_json, list):
        products = [_product(row) for row in file.head_json[:20] if isinstance(row, dict) and "time" in row]
    else:
        products = first_products(file)
    if products and all("youtube" in product.lower() for product in products):
        return "youtube"
    return "chrome_history" if set(products) == {"Chrome"} else "google_activity"


def _records(files: list[File], job: Job, source: NewSource) -> Iterator[NewRecord]:
    repeats = DuplicateFilter(job)
    filled: set[str] = set()
    adverts = 0
    for file in files:
        events = _visits if _is_chrome(file) else page_events if file.head_json is None else _activities
        for event in sparing_others(file, files, job, events(file, job)):
            record = to_record(event)
            record.place, fields = place_in(file, files, event.place), record.fields or {}
            if event.time is None:
                job.skip(record.place, "Its time cannot be read.")
            elif not repeats.is_repeat((event.time, fields.get("link") or record.text)):
                # A video's title can change between exports.
                record.own_id = f"{event.time.timestamp():.0f} {fields['link'][:80]}" if "link" in fields else None
                filled.update(fields)
                adverts += fields.get("Action") == ADVERT
                yield record
        repeats.end_of(file)
    source.columns = [Column(name, "text") for name in _COLUMNS if name in filled]
    if adverts:
        job.note(f"Rows that are adverts have the Action “{ADVERT}”: {adverts:,}.")


def _product(row: dict[str, Any]) -> str:
    """Android's and Chrome's `header` is the app or the site."""
    header, products = str(row.get("header") or ""), row.get("products")
    product = str(products[0]) if products and isinstance(products, list) else ""
    return product if product == "Chrome" else header or product


def _activities(file: File, job: Job) -> Iterator[Event]:
    for number, row in enumerate(json_items(file), 1):
        try:
            when = datetime.fromisoformat(row["time"]).replace(microsecond=0)
            subtitles = [(str(line.get("name", "")), str(line.get("url", ""))) for line in row.get("subtitles") or ()]
            channel = next((name for name, link in subtitles if is_channel(link)), "")
            more = [name for name, _ in subtitles if name != channel] + [str(row.get("description") or "")]
            more += [html_to_text(answer.get("html", "")) for answer in row.get("safeHtmlItem") or ()]
            event = Event(
                f"item {number}",
                when if when.tzinfo else when.replace(tzinfo=UTC),
                _product(row),
                str(row.get("title") or _product(row)),
                str(row.get("titleUrl") or ""),
                channel=channel,
                more=tuple(filter(None, more)),
                details=" ".join(str(detail.get("name")) for detail in row.get("details") or ()),
            )
        except _DAMAGED:
            event = Event(f"item {number}", None, "", "")
        yield event


def _visits(file: File, job: Job) -> Iterator[Event]:
    frames = 0
    for number, row in enumerate(json_items(file, _CHROME_KEY), 1):
        try:
            if row.get("page_transition") == "AUTO_SUBFRAME":
                frames += 1
                continue
            when, link = datetime.fromtimestamp(float(row["time_usec"]) // 10**6, UTC), str(row.get("url") or "")
            title = str(row.get("title") or link)
            event = Event(f"item {number}", when, "Chrome", f"Visited {title}", link, title)
        except _DAMAGED:
            event = Event(f"item {number}", None, "", "")
        yield event
    if frames:
        job.skip(file.name, f"Frames that loaded within a page are no visits: {frames:,}.")
