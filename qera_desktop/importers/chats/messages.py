"""What the messages of all chat formats have in common: their fields, stand-in text, names and times."""

import re
import zlib
from collections import Counter, OrderedDict
from collections.abc import Hashable, Iterable, Iterator
from datetime import UTC, datetime
from typing import Any
from urllib.parse import unquote

from qera_desktop.importers.archives.limits import checked_name
from qera_desktop.importers.job import NewRecord, NewSource
from qera_desktop.library.ingest.staging import Order

OWNER = "Me"
"""The sender of the owner's messages, in a format that does not name them."""
UNKNOWN = "Unknown"
TAPBACKS = {"Loved": "❤️", "Liked": "👍", "Disliked": "👎", "Laughed": "😂", "Emphasized": "‼️", "Questioned": "❓"}
"""Apple's reactions, in the order of their numbers."""

_QUOTE_LENGTH = 200
_MOST_QUOTABLE = 50_000


class Namesakes(dict[tuple[Hashable, str], str]):
    """Maps an id and a name to the name to show. Of two people or threads called Alex, the second is "Alex (2)"."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def __missing__(self, key: tuple[Hashable, str]) -> str:
        own_id, name = key
        if checked_name(name) != name.strip():
            return self[own_id, name.strip()]
        self._counts[name] += own_id is not None
        self[key] = f"{name} ({self._counts[name]})" if own_id is not None and self._counts[name] > 1 else name
        return self[key]


class Quotes:
    """Links replies in a format that quotes the earlier message's words and gives no id for it."""

    def __init__(self) -> None:
        self._ids: OrderedDict[str, str] = OrderedDict()

    def link(self, record: NewRecord, quote: str | None) -> NewRecord:
        record.own_id = record.own_id or f"{record.time} {fingerprint(record.text)}"
        if quote:
            record.reply_to = self._ids.get(quote.strip()[:_QUOTE_LENGTH]) or record.reply_to
        self._ids[record.text[:_QUOTE_LENGTH]] = record.own_id
        if len(self._ids) > _MOST_QUOTABLE:
            self._ids.popitem(last=False)
        return record


def chat(
    name: str | None, format: str, records: Iterable[NewRecord], identity: str | None = None, order: Order = "file"
) -> NewSource:
    """A chat without a name is called after its first speakers."""

    def naming() -> Iterator[NewRecord]:
        speakers: dict[str, None] = {}
        for record in records:
            if record.sender and record.sender != OWNER and len(speakers) < 3:
                speakers[record.sender] = None
            yield record
        source.name = source.name or ", ".join(speakers)

    identity = str(identity) if identity else None
    source = NewSource(str(name or ""), format, "chat", records if name else naming(), identity=identity, order=order)
    return source


def message(text: str | None, time: datetime | None, sender: str, place: str | int, **fields: Any) -> NewRecord:
    """Empty fields are dropped. A message without words gets a stand-in in brackets, so that it can be cited."""
    fields = {name: value for name, value in fields.items() if value}
    if "attachments" in fields:
        fields["attachments"] = list(map(str, fields["attachments"]))
    return NewRecord(
        (text or "").strip() or _stand_in(fields), _to_the_second(time), sender.strip(), "message", place, fields
    )


def notice(text: str, time: datetime | None, place: str | int) -> NewRecord:
    return NewRecord(text.strip(), _to_the_second(time), None, "system", place)


def reactions(given: Iterable[tuple[str, str | None]]) -> list[dict[str, Any]]:
    """From each reaction's emoji and who gave it."""
    names: dict[str, list[str | None]] = {}
    for emoji, name in given:
        names.setdefault(emoji, []).append(name)
    return [reaction(emoji, len(by), by) for emoji, by in names.items()]


def reaction(emoji: str, count: int | None, by: Iterable[str | None] = ()) -> dict[str, Any]:
    names, digits = [str(name) for name in by if name], re.fullmatch(r"([0-9]{1,9})(?:\.0*)?", str(count))
    count = int(digits[1]) if digits else None
    return {"emoji": str(emoji or "?"), "count": count or len(names) or 1} | ({"by": names} if names else {})


def paragraphs(*texts: str | None) -> str:
    """The texts that say something, each once, one below the other."""
    return "\n".join(dict.fromkeys(text.strip() for text in texts if text and text.strip()))


def unescaped(text: str) -> str:
    """Slack and Reddit escape these three and no others, so "&copy=1" in a link stays."""
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def base_name(address: str) -> str:
    """The file name at the end of a path or a link."""
    if address.startswith(("http://", "https://")):
        address = unquote(address.partition("?")[0])
    return re.split(r"[/\\]", address)[-1]


def fingerprint(text: str) -> int:
    """For the id of a message that has none: the same in every export."""
    return zlib.crc32(text.encode(errors="replace"))


def from_epoch(count: Any) -> datetime:
    """Seconds or milliseconds since 1970. Exporters have changed between the two, and no chat is older than 1973."""
    number = float(count)
    return datetime.fromtimestamp(int(number / 1000 if number > 1e11 else number), UTC)


def from_iso_utc(text: str) -> datetime:
    """For a format that writes UTC, and does not always say so."""
    time = datetime.fromisoformat(text.removesuffix(" UTC"))
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def _to_the_second(time: datetime | None) -> datetime | None:
    """No chat shows fractions, and two forms of one export differ in how many digits they keep."""
    return time.replace(microsecond=0) if time and time.microsecond else time


def _stand_in(fields: dict[str, Any]) -> str:
    if "attachments" in fields:
        return f"[attached: {', '.join(fields['attachments'])}]"
    return next((f"[{mark}]" for mark in ("deleted", "call", "poll", "location", "media") if mark in fields), "")
