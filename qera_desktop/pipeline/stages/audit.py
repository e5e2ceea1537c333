"""Stage 6: the model only points, and code cuts every quote from its record."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal

from msgspec import Struct

from qera_desktop.pipeline.results import Removal
from qera_desktop.records import Record
from qera_desktop.text.numbers import Number
from qera_desktop.text.numbers.phrases import UNSPACED
from qera_desktop.text.tokenize import Span, find_phrase

LONGEST_QUOTE = 48
# Where a script has no spaces, three characters stand for a word.
_WORD = re.compile(rf"[{UNSPACED}]{{1,3}}|[^\s{UNSPACED}]{{1,200}}")


class Quote(Struct, frozen=True):
    """A stretch of a record's own text."""

    record: int
    start: int
    end: int
    item: Span
    """The place of what was pointed at, which tells one item of a record from another."""
    value: Decimal | None = None
    unit: str = ""


def quote_around(record: int, text: str, item: Span = (0, 1), amount: Number | None = None) -> Quote:
    value, unit = (amount.readings[0], amount.unit) if amount else (None, "")
    return Quote(record, *cut_quote(text, item), item, value, unit)


def cut_quote(text: str, around: Span) -> Span:
    """The whole of a short record, else the words around a stretch of it. No cut falls within a word or a number."""
    spans = [word.span() for word in _WORD.finditer(text)]
    inside = [at for at, (start, end) in enumerate(spans) if end > around[0] and start < around[1]] or [0]
    first = max(0, min(inside[0] - max(0, LONGEST_QUOTE - len(inside)) // 2, len(spans) - LONGEST_QUOTE))
    chosen = spans[first : first + LONGEST_QUOTE]
    return (chosen[0][0], chosen[-1][1]) if chosen else (0, 0)


def audit_items(items: Iterable[str], records: Mapping[int, Record]) -> tuple[list[Quote], list[Removal]]:
    """An item counts once, and only where a record holds its words. An earlier reply is never looked in."""
    quotes: list[Quote] = []
    rejected = []
    for item in items:
        places = ((n, span) for n, record in records.items() if (span := find_phrase(item, record.text)))
        if not (place := next(places, None)):
            rejected.append(Removal(item, "These words are in none of the records."))
        elif not any(_overlaps(quote, *place) for quote in quotes):
            quotes.append(quote_around(place[0], records[place[0]].text, place[1]))
    return quotes, rejected


def _overlaps(quote: Quote, record: int, span: Span) -> bool:
    return quote.record == record and quote.item[0] < span[1] and span[0] < quote.item[1]
