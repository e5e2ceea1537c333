"""The vocabulary that every part of the product shares."""

from collections.abc import Iterable
from datetime import date, datetime
from typing import Any, Literal

from msgspec import Struct

Kind = Literal["message", "system", "entry"]
PASTED = "Pasted text"
"""What a source is called that came from no file."""


class Record(Struct, frozen=True, gc=False):
    """One message, notice, log row or paragraph of a note."""

    id: int
    """Stable for as long as the source is in the library, and never used again."""
    source: int
    position: int
    """Counts from 0 in the source's order, without gaps. A later import may shift it."""
    thread: str | None
    time: datetime | None
    """An absolute time carries the user's zone; a wall-clock time carries none."""
    sender: str | None
    kind: Kind
    text: str
    """What can be quoted. For a table row, its cells as written."""
    fields: dict[str, Any] = {}
    """Numbers are int or Decimal, durations are seconds and dates are ISO 8601 text. An empty cell is left out, and
    one that its column's type cannot read stays text."""
    reply_to: int | None = None
    place: str = ""
    """Where it stands in the original, such as "line 12"."""


class Column(Struct, frozen=True):
    """A field that a source's records can be filtered, grouped or totalled by."""

    name: str
    type: Literal["text", "number", "duration", "date"]
    unit: str | None = None
    """The unit or currency of the whole column."""
    unit_field: str | None = None
    """The field that holds each row's own unit or currency, where rows differ."""
    additive: bool = True
    """False where a sum would mislead, as for a running balance."""
    signed: bool = False
    """The file says which way each amount went, and what went out has been put below 0."""


class Source(Struct, frozen=True):
    """One imported chat, log or note."""

    id: int
    name: str
    format: str
    shape: Literal["chat", "table", "notes"]
    records: int
    first: datetime | None = None
    last: datetime | None = None
    columns: tuple[Column, ...] = ()


class Window(Struct, frozen=True):
    """A run of days, both ends included. None leaves an end open."""

    start: date | None
    end: date | None


class Scope(Struct, frozen=True):
    """The records that a question is about: some sources (None for all) between two days, both included.

    A date range leaves out records that have no time.
    """

    sources: tuple[int, ...] | None = None
    start: date | None = None
    end: date | None = None
    threads: tuple[str, ...] | None = None
    """Only the records of these threads, in whichever of the sources."""

    @property
    def is_narrowed(self) -> bool:
        """Whether it may leave out records of its own sources."""
        return bool(self.start or self.end or self.threads is not None)


class People(Struct, frozen=True):
    """Which senders the user has joined into one person, and which person is the user."""

    names: dict[str, str] = {}
    """The person's name for a sender. Any other sender is a person of that name."""
    me: str | None = None
    """A person's name."""

    def name(self, sender: str) -> str:
        return self.names.get(sender, sender)

    def senders(self, name: str) -> tuple[str, ...]:
        """Every sender that a person writes as."""
        return tuple(dict.fromkeys(sender for sender in (name, *self.names) if self.name(sender) == name))


def first_and_last_day(sources: Iterable[Source]) -> tuple[date | None, date | None]:
    """Both are None where no record has a time."""
    days = [time.date() for source in sources for time in (source.first, source.last) if time]
    return min(days, default=None), max(days, default=None)
