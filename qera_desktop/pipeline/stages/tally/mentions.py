"""The candidates in the user's words: people, values and columns that occur in the data, dates and numbers."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal
from typing import Literal

from msgspec import Struct
from rapidfuzz.distance import OSA

from qera_desktop.library.people.similar_names import phone_number, same_number
from qera_desktop.library.tallies.query import During, FieldIs, Filter, FromSource, Mentions, OnWeekday, SentBy
from qera_desktop.pipeline.cues import PLAIN, topics
from qera_desktop.pipeline.stages.tally.subjects import Subject, unit_meant, unit_of
from qera_desktop.text import dates
from qera_desktop.text.fold import fold
from qera_desktop.text.numbers import Number, convert, find_number_words, find_numbers
from qera_desktop.text.tokenize import Span, says, stem, words

Kind = Literal["date", "value", "person", "source", "number", "measure", "category"]
_MOST_LISTED = 3
_DIALLED = re.compile(r"[+(]?\d[\d ()/-]{5,24}\d")


class Mention(Struct, frozen=True):
    start: int
    end: int
    kind: Kind
    readings: tuple[Filter, ...] = ()
    """The filters that the words could stand for, likeliest first."""
    columns: tuple[str, ...] = ()
    number: Number | None = None
    whole: bool = True
    """False where the words are only a part of a value, or misspell it."""
    parts: tuple[Mention, ...] = ()
    """Each period of a range or list of dates, on its own."""
    first_person: bool = False


def find_mentions(text: str, subject: Subject, today: date) -> list[Mention]:
    """In the order of the text. Mentions that share words are merged if both are filters; else the longer wins."""
    found = [*_named(text, subject), *_dates(text, subject, today), *_numbers(text), *_columns(text, subject)]
    kept: dict[Span, Mention] = {}
    for mention in sorted(found, key=lambda mention: (mention.start - mention.end, not mention.whole)):
        span = mention.start, mention.end
        same = kept.get(span)
        if same and same.readings and mention.readings and (mention.whole or _misspells(text, mention)):
            kept[span] = Mention(*span, same.kind, same.readings + mention.readings, whole=same.whole)
        elif same and same.readings and mention.number:
            kept[span] = Mention(*span, same.kind, same.readings, number=mention.number, whole=same.whole)
        elif not any(start < mention.end and mention.start < end for start, end in kept):
            kept[span] = mention
    return [kept[span] for span in sorted(kept)]


def _misspells(text: str, mention: Mention) -> bool:
    """Whether the words are all of a value but for a slip, as "weekend" is of The Weeknd."""
    said, reading = topics(text[mention.start : mention.end]), mention.readings[0]
    return isinstance(reading, FieldIs) and any(len(topics(value)) == len(said) for value in reading.values)


def _dates(text: str, subject: Subject, today: date) -> Iterator[Mention]:
    # A bare "Sunday" is likelier to mean Sundays than the Sunday just gone, so weekdays come first.
    for days in dates.find_weekdays(text):
        yield Mention(days.start, days.end, "date", (OnWeekday(tuple(days.weekdays)),))
    yield from map(_date, dates.find_windows(text, today, subject.first, subject.last))


def _date(found: dates.Mention) -> Mention:
    readings = tuple(During(windows) for windows in found.readings)
    return Mention(found.start, found.end, "date", readings, parts=tuple(map(_date, found.parts)))


def _numbers(text: str) -> Iterator[Mention]:
    for number in find_numbers(text):
        yield Mention(number.start, number.end, "number", number=number)
    for number in find_number_words(text):
        yield Mention(number.start, number.end, "number", number=number, whole=False)


def _people(text: str, subject: Subject) -> Iterator[Mention]:
    for span, whole, names in (*_matches(text, subject.names), *_phone_numbers(text, subject.names)):
        persons = tuple(dict.fromkeys(subject.names[name] for name in names))
        # A first name is as good as the full one.
        said = fold(text[slice(*span)])
        exact = whole or set(persons) == {subject.names[name] for name in names if said in fold(name).split()}
        each = [SentBy((person,)) for person in persons] if len(persons) > 1 else []
        yield Mention(*span, "person", (SentBy(persons), *each), whole=exact)


def _phone_numbers(text: str, names: Iterable[str]) -> Iterator[tuple[Span, bool, tuple[str, ...]]]:
    for found in _DIALLED.finditer(text):
        number = phone_number(found[0])
        if number and (same := tuple(name for name in names if same_number(number, phone_number(name)))):
            yield (found.start() + (not found[0][0].isdigit()), found.end()), True, same


def _named(text: str, subject: Subject) -> Iterator[Mention]:
    yield from _people(text, subject)
    for column, values in subject.values.items():
        for span, whole, matched in _matches(text, values):
            said = text[slice(*span)]
            # A shop's name in a bank's descriptions may stand in more values than were looked at.
            scattered = not whole and len(matched) > _MOST_LISTED and all(says(value, said) for value in matched)
            yield Mention(*span, "value", (Mentions((said,)) if scattered else FieldIs(column, matched),), whole=whole)
    if len(subject.sources) > 1:
        for span, whole, names in _matches(text, [source.name for source in subject.sources]):
            ids = tuple(source.id for source in subject.sources if source.name in names)
            yield Mention(*span, "source", (FromSource(ids),), whole=whole)


def _columns(text: str, subject: Subject) -> Iterator[Mention]:
    measures = [column.name for column in subject.measures]
    named: list[tuple[Kind, Iterable[str]]] = [("measure", measures), ("category", subject.values)]
    for kind, names in named:
        for span, _, columns in _matches(text, names):
            # "Paid with" is not named by "paid" alone, but "Distance (km)" is by "distance", and "Avg HR" by "HR".
            bare = (re.sub(r"(?i)^avg\b|\(.*", "", column) for column in columns)
            yield Mention(
                *span, kind, columns=columns, whole=any(len(words(name)) <= _length(text, span) for name in bare)
            )
    for token in words(text):
        said = text[token.start : token.end]
        unit = unit_meant(said, subject) if token.word not in PLAIN and len(token.word) > 1 else ""
        same = [column.name for column in subject.measures if unit and unit_of(column) == unit]
        alike = [c.name for c in subject.measures if unit and unit_of(c) and convert(Decimal(1), unit, unit_of(c))]
        if columns := tuple(same or alike):
            yield Mention(token.start, token.end, "measure", columns=columns)


def _length(text: str, span: Span) -> int:
    return len(words(text[slice(*span)]))


def _matches(text: str, names: Iterable[str]) -> Iterator[tuple[Span, bool, tuple[str, ...]]]:
    """Each stretch of the text that is a name or a run of its words, whether it is all of the name, and the names."""
    tokens = words(text)
    stems = [stem(token.word) for token in tokens]
    found: dict[tuple[Span, bool], list[str]] = defaultdict(list)
    for name in names:
        wanted = [stem(token.word) for token in words(name[:120])]
        for at in range(len(stems)):
            for offset in (offset for offset, word in enumerate(wanted) if _alike(stems[at], word)):
                length = 1
                while at + length < len(stems) and offset + length < len(wanted):
                    if not _alike(stems[at + length], wanted[offset + length]):
                        break
                    length += 1
                run = tokens[at : at + length]
                whole = stems[at : at + length] == wanted
                if not whole:
                    run = [token for token in run if token.word not in PLAIN and token.word.isalpha()]
                # A plain word such as "will" or "no" is a name only where it is written like one.
                if run and not (len(run) == 1 and run[0].word in PLAIN and not _written_as(text, run[0][1:], name)):
                    found[(run[0].start, run[-1].end), whole].append(name)
    for (span, whole), matched in found.items():
        if whole or (span, True) not in found:
            yield span, whole, tuple(dict.fromkeys(matched))


def _written_as(text: str, span: tuple[int, ...], name: str) -> bool:
    return span[0] > 0 and text[slice(*span)] == name.strip() != "I"


def _alike(one: str, other: str) -> bool:
    """The same stem, or a long word with one slip of the finger."""
    if one == other:
        return True
    shorter = min(len(one), len(other))
    close = shorter > 5 or (shorter == 5 and one[:5] == other[:5])
    return close and one[0] == other[0] and one.isalpha() and OSA.distance(one, other) == 1
