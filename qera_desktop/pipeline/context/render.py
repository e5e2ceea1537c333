"""The records in scope as the model reads them: compact, numbered from 1, and one line each."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cached_property
from itertools import groupby
from math import log
from typing import Self

from msgspec.structs import replace

from qera_desktop.library.tallies import format_figure
from qera_desktop.pipeline.context.render_table import table_lines
from qera_desktop.pipeline.cues import topics
from qera_desktop.pipeline.stages.tally.subjects import unit_of
from qera_desktop.pipeline.verify.values import values_in
from qera_desktop.records import Column, People, Record, Source
from qera_desktop.text.dates import relative_days
from qera_desktop.text.plurals import dotted
from qera_desktop.text.tokenize import one_line, says

_FEW_PEOPLE = 12
_PAUSE = timedelta(hours=1)
_PASSAGES = 'These are passages from a larger archive. "…" stands for records that are left out.'

Key = tuple[int, int]
"""A record's id, and where in its text a piece begins."""


class Piece(Record, frozen=True, gc=False):
    """A record, or a stretch of a long one: `text` begins at `offset` in the record's own."""

    offset: int = 0
    note: str = ""
    """What the model wrote of it in an earlier window."""
    shown: bool = True
    """One that there is no room for can still be quoted."""

    @property
    def key(self) -> Key:
        return self.id, self.offset


class Material:
    """Senders go by their persons' names. `preface` stands before the records."""

    def __init__(self, sources: Iterable[Source], records: Sequence[Record], people: People, preface: str = "") -> None:
        self.sources = {source.id: source for source in sources}
        self.records = {
            number: replace(record, sender=people.name(record.sender)) if record.sender in people.names else record
            for number, record in enumerate(records, 1)
        }
        self.me = people.me and one_line(people.me)
        self._who, self._preface = people, preface
        self._pieces = {number: record for number, record in self.records.items() if isinstance(record, Piece)}
        self._numbers = {self.key_of(number): number for number in self.records}
        senders = {record.sender: one_line(record.sender) for record in self.records.values() if record.sender}
        self.people = list(senders.values())
        first_names = {sender: (name.split() or [name])[0] for sender, name in senders.items()}
        taken = Counter(first_names.values())
        self._short_names = {
            sender: first if taken[first] == 1 and first.isalpha() and len(first) > 2 else senders[sender]
            for sender, first in first_names.items()
        }

    @classmethod
    def of_passages(cls, sources: Iterable[Source], pieces: Sequence[Piece], people: People) -> Self:
        """Part of a scope, in time order."""
        return cls(sources, _in_passages(pieces), people, _PASSAGES)

    @cached_property
    def text(self) -> str:
        return "\n".join(f"{number} {line}{self._note(number)}" if number else line for number, line in self._lines)

    @property
    def line_numbers(self) -> list[int]:
        """The record on each line of `text`, or 0."""
        return [number for number, _ in self._lines]

    def thread_text(self, numbers: Sequence[int]) -> str:
        """Some records, under their days and without their numbers, which a small model takes for figures."""
        records = [self.records[number] for number in numbers]
        senders = dict.fromkeys(self.people if len(self.people) <= _FEW_PEOPLE else (r.sender for r in records))
        lines = [self._who_asks] if self.me else []
        if names := [one_line(name + self._other_names(name)) for name in senders if name]:
            lines.append("People: " + ", ".join(names))
        place, day = None, None
        for number, record in zip(numbers, records, strict=True):
            source = self.sources[record.source]
            if place != (place := (source.id, record.thread)) and (
                len(self.sources) > 1 or source.shape == "table" or record.thread
            ):
                lines.append(f"\n# {one_line(dotted(source.name, record.thread))}")
                if source.shape == "table":
                    lines.append("Columns: " + " | ".join(one_line(column.name) for column in source.columns))
            if record.time and not _has_cells(source) and record.time.date() != day:
                year = "" if day and day.year == record.time.year else f" {record.time.year}"
                day = record.time.date()
                lines.append(f"\n{day:%A} {day.day} {day:%B}{year}")
            lines.append(self.body(number) + self._note(number))
        return "\n".join(lines)

    @cached_property
    def facts(self) -> str:
        """All that the model reads, without the record numbers. Of a note, only the values are the source's."""
        notes = [piece.note for piece in self._pieces.values() if piece.note]
        values = [note[value.start : value.end] for note in notes for value in values_in(note)]
        return "\n".join([*(line for _, line in self._lines), *values])

    def key_of(self, number: int) -> Key:
        return self._pieces[number].key if self._pieces else (self.records[number].id, 0)

    def number_of(self, key: Key) -> int | None:
        return self._numbers.get(key)

    def follows(self, number: int) -> bool:
        """Whether a record comes straight after the one that is numbered before it."""
        if not {number - 1, number} <= self.records.keys():
            return False
        return not self._pieces or _adjoins(self._pieces[number - 1], self._pieces[number])

    @cached_property
    def topics(self) -> dict[int, set[str]]:
        return {number: topics(record.text) for number, record in self.records.items()}

    @cached_property
    def rarity(self) -> dict[str, float]:
        """Each stem's weight, from near 0 for one in every record to 1 for one in a single record."""
        counts = Counter(word for words in self.topics.values() for word in words)
        return {word: 1 - log(count) / log(len(self.records) + 1) for word, count in counts.items()}

    def body(self, number: int) -> str:
        """A record's line on its own. A row has all its cells."""
        return self._body(self.records[number])

    def sent(self, number: int) -> str:
        """The exact time, of which the headings give only the hour."""
        time = self.records[number].time
        return f" (sent {time:%a} {time.day} {time:%b %Y}, {time:%H:%M})" if time else ""

    def in_time_order(self, numbers: Iterable[int]) -> list[int]:
        """Within one source that is the source's own order."""
        ordered = sorted(set(numbers))
        times = {number: time.replace(tzinfo=None) for number in ordered if (time := self.records[number].time)}
        if len(times) == len(ordered) and len({self.records[number].source for number in ordered}) > 1:
            ordered.sort(key=times.__getitem__)
        return ordered

    @cached_property
    def _lines(self) -> list[tuple[int, str]]:
        lines = [(0, self._preface)] if self._preface else []
        if self.me:
            lines.append((0, self._who_asks))
        shown = [pair for pair in self.records.items() if not self._pieces or self._pieces[pair[0]].shown]
        introduced = set()
        for id, records in groupby(shown, lambda pair: pair[1].source):
            source = self.sources[id]
            lines.append((0, f"# {one_line(source.name)} ({source.format})"))
            if id not in introduced:
                introduced.add(id)
                lines += ((0, line) for line in self._introduction(source, [record for _, record in shown]))
            lines += (table_lines if _has_cells(source) else self._source_lines)(source, list(records))
        return lines

    @property
    def _who_asks(self) -> str:
        return f'The user, who says "I" and "me" in questions, is {self.me}.'

    def _note(self, number: int) -> str:
        note = self._pieces[number].note if self._pieces else ""
        return f" (your note: {note})" if note else ""

    def _introduction(self, source: Source, records: Sequence[Record]) -> Iterator[str]:
        senders = dict.fromkeys(record.sender for record in records if record.sender and record.source == source.id)
        if self._pieces:
            # A crowd's names would fill the room. Those that the lines give in full need no introduction.
            senders = {name: None for name in senders if self._short_names[name] != name or self._other_names(name)}
        if senders:
            yield "People: " + ", ".join(one_line(name + self._other_names(name)) for name in senders)
        if source.shape == "table" and not _has_cells(source):
            yield "Columns: " + ", ".join(one_line(column.name) for column in source.columns)

    def _other_names(self, name: str) -> str:
        others = [sender for sender in self._who.senders(name) if sender != name]
        return f" (also {', '.join(others)})" if others else ""

    def _source_lines(self, source: Source, records: list[tuple[int, Record]]) -> Iterator[tuple[int, str]]:
        thread, time = None, None
        for at, (number, record) in enumerate(records):
            gap = bool(at) and not self.follows(number)
            if record.thread != thread and record.thread:
                yield 0, f"## {one_line(record.thread)}"
            headings = list(_time_heading(time, record.time)) if record.time else []
            if gap or headings:
                yield 0, " ".join(["…", *headings] if gap else headings)
            thread, time = record.thread, record.time or time
            yield number, self._body(record)

    def _body(self, record: Record) -> str:
        source = self.sources[record.source]
        speaker = "(notice)" if record.kind == "system" else self._short_names.get(record.sender or "", "")
        if parent := record.reply_to and self.number_of((record.reply_to, 0)):
            speaker += f" (re {parent})"
        remarks = [] if _has_cells(source) else list(_remarks(record, source))
        text = one_line(record.text) + (f" ({one_line('; '.join(remarks))})" if remarks else "")
        return f"{speaker.strip()}: {text}" if speaker else text


def _adjoins(before: Piece, piece: Piece) -> bool:
    if before.id == piece.id:
        return before.offset + len(before.text) == piece.offset
    return (before.source, before.position + 1) == (piece.source, piece.position)


def _in_passages(pieces: Sequence[Piece]) -> list[Piece]:
    """Runs of adjoining records stay together, and go by the time at which they begin."""
    passages: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda piece: (piece.source, piece.position, piece.offset)):
        if passages and _adjoins(passages[-1][-1], piece):
            passages[-1].append(piece)
        else:
            passages.append([piece])
    passages.sort(key=lambda passage: (passage[0].time or datetime.min).replace(tzinfo=None))
    return [piece for passage in passages for piece in passage]


def _has_cells(source: Source) -> bool:
    """Whether each record's text already holds its date and all its fields."""
    return source.shape == "table" and any(column.type == "date" for column in source.columns)


def _time_heading(before: datetime | None, time: datetime) -> Iterator[str]:
    if before is None or before.date() != time.date():
        year = "" if before and before.year == time.year else f" {time.year}"
        yield f"{time:%a} {time.day} {time:%b}{year} {time.hour}h"
    elif abs(time.replace(tzinfo=None) - before.replace(tzinfo=None)) >= _PAUSE:
        yield f"{time.hour}h"


def _remarks(record: Record, source: Source) -> Iterator[str]:
    """What a record holds besides its text."""
    if record.time and record.kind == "message":
        for start, end, day in relative_days(record.text, record.time.date()):
            year = "" if day.year == record.time.year else f" {day.year}"
            yield f"{record.text[start:end]} = {day.day} {day:%b}{year}"
    columns = {column.name: column for column in source.columns}
    for name, value in record.fields.items():
        if name == "reactions" and isinstance(value, list):
            yield " ".join(f"{reaction['emoji']}×{reaction.get('count', 1)}" for reaction in value)
        elif value is True or name == "edited":
            if name != "media":
                yield name
        elif not says(record.text, shown := _shown(value, columns.get(name))):
            yield f"{name}: {shown}"


def _shown(value: object, column: Column | None) -> str:
    if column and isinstance(value, int | Decimal):
        return format_figure(round(value) if column.type == "duration" else value, unit_of(column))
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
