"""The words around a message's text: dividers, marks, and what an export keeps beside it."""

from typing import Any

from qera_desktop.library.people.roster import is_owner
from qera_desktop.records import People, Record, Source
from qera_desktop.text.plurals import dotted
from qera_desktop.ui.widgets.formatting import day, shortened

_BURST_SECONDS = 300
_MOST_LISTED = 24
_MARKS = {"call": "Call", "poll": "Poll", "location": "Location", "edited": "Edited", "deleted": "Deleted"}


def is_mine(record: Record, source: Source | None, people: People) -> bool:
    if record.kind != "message" or not record.sender:
        return False
    return people.name(record.sender) == people.me or (source is not None and is_owner(record.sender, source.format))


def day_of(record: Record) -> str:
    return f"{record.time:%A} {day(record.time)}" if record.time else ""


def clock(record: Record) -> str:
    return f"{record.time:%H:%M}" if record.time else ""


def divider(record: Record, before: Record | None, source: str) -> str:
    if before is None or (before.source, before.thread) != (record.source, record.thread):
        return shortened(dotted(source, record.thread, day_of(record)), 200)
    return day_of(record) if record.time and (not before.time or before.time.date() != record.time.date()) else ""


def continues(record: Record, before: Record | None, people: People) -> bool:
    """Whether the message follows straight on from the same person's last one, and so needs no heading."""
    if before is None or (before.kind, before.position) != ("message", record.position - 1):
        return False
    if people.name(before.sender or "") != people.name(record.sender or ""):
        return False
    if record.time is None or before.time is None:
        return record.time is before.time
    return abs((record.time.replace(tzinfo=None) - before.time.replace(tzinfo=None)).total_seconds()) < _BURST_SECONDS


def quoted(replied_to: Record, people: People) -> tuple[str, str]:
    return shortened(people.name(replied_to.sender or "A notice"), 60), shortened(replied_to.text, 80)


def reply(replied_to: Record | None, people: People) -> str:
    return f"In reply to {': '.join(quoted(replied_to, people))}" if replied_to else ""


def is_stand_in(record: Record) -> bool:
    """Whether the text is what the app or the import put in place of a picture or a deleted message."""
    lost = _kept(record, "media") or _kept(record, "deleted") or _listed(record, "attachments")
    text = record.text
    return bool(lost) and "\n" not in text and (text[:1] + text[-1:] in ("[]", "<>") or bool(_kept(record, "deleted")))


def above(record: Record) -> list[str]:
    author = _kept(record, "forwarded_from")
    return [shortened(f"Forwarded from {author}", 100)] if author else []


def below(record: Record) -> list[str]:
    names = (str(name) for name in _listed(record, "attachments"))
    return [shortened(f"Attached: {name}", 100) for name in names if name not in record.text]


def marks(record: Record) -> str:
    media = "Media" if _kept(record, "media") and not is_stand_in(record) else ""
    return dotted(media, *(word for name, word in _MARKS.items() if _kept(record, name)))


def reactions(record: Record) -> list[tuple[str, str]]:
    """Each emoji with its count, and who gave it."""
    given = [each for each in _listed(record, "reactions") if isinstance(each, dict)]
    return [
        (shortened(f"{each.get('emoji', '')} {each.get('count', 1)}", 40), ", ".join(map(str, each.get("by") or ())))
        for each in given
    ]


def _kept(record: Record, name: str) -> Any:
    return record.fields.get(name) if record.kind == "message" else None


def _listed(record: Record, name: str) -> list[Any]:
    # A chat that came from a table may have a column of this name, holding anything.
    return value[:_MOST_LISTED] if isinstance(value := _kept(record, name), list) else []
