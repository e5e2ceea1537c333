"""Stage 6: a finding counts only once code has found its words in its record, and only code adds findings up."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from itertools import product

from msgspec import Struct
from msgspec.structs import replace

from qera_desktop.library.tallies import format_figure
from qera_desktop.library.tallies.describe import counted, listed, rounded
from qera_desktop.library.tallies.query import Group, Tally, json_number
from qera_desktop.pipeline.results import Removal
from qera_desktop.records import Record
from qera_desktop.text.numbers import Number, find_all_numbers
from qera_desktop.text.numbers.phrases import UNSPACED
from qera_desktop.text.tokenize import Span, occurrences, says

LONGEST_QUOTE = 24
# Where a script has no spaces, three characters stand for a word.
_WORD = re.compile(rf"[{UNSPACED}]{{1,3}}|[^\s{UNSPACED}]{{1,200}}")
_CLAUSE_END = re.compile(r"[,;.]\s|[\n+，；。]|\s(?:and|y|und|et)\s")
_MOST_PLACES = 50


class Finding(Struct, frozen=True):
    """What the model points at."""

    record: int
    anchor: str
    value: str = ""


class Quote(Struct, frozen=True):
    """A finding that passed, as a stretch of its record's own text."""

    record: int
    start: int
    end: int
    item: Span
    """The anchor's or the value's place, which tells one item of a record from another."""
    value: Decimal | None = None
    unit: str = ""
    replaced_by: int | None = None
    """The index of the later quote that corrects or repeats this one."""
    retracts: bool = False
    """It only takes an earlier item back, and is no item itself."""


class Findings(Struct, frozen=True):
    """A need's audited findings, oldest first."""

    quotes: tuple[Quote, ...] = ()
    rejected: tuple[Removal, ...] = ()
    complete: bool = True

    @property
    def current(self) -> list[Quote]:
        return [quote for quote in self.quotes if quote.replaced_by is None and not quote.retracts]


def audit(findings: Iterable[Finding], records: Mapping[int, Record]) -> tuple[list[Quote], list[Removal]]:
    """Only the material's records are looked in, so an earlier reply is never evidence."""
    quotes: list[Quote] = []
    rejected = []
    for finding in findings:
        quote = _locate(finding, records)
        if isinstance(quote, str):
            rejected.append(Removal(finding.anchor, quote))
        elif not any(_same_item(quote, other) for other in quotes):
            quotes.append(quote)
    return quotes, rejected


def cut_quote(text: str, around: Span) -> Span:
    """The whole of a short record, else the words around a stretch of it. No cut falls within a word or a number."""
    spans = [word.span() for word in _WORD.finditer(text)]
    inside = [at for at, (start, end) in enumerate(spans) if end > around[0] and start < around[1]] or [0]
    first = max(0, min(inside[0] - max(0, LONGEST_QUOTE - len(inside)) // 2, len(spans) - LONGEST_QUOTE))
    chosen = spans[first : first + LONGEST_QUOTE]
    return (chosen[0][0], chosen[-1][1]) if chosen else (0, 0)


def _locate(finding: Finding, records: Mapping[int, Record]) -> Quote | str:
    record = records.get(finding.record)
    if record is None:
        return "There is no such record."
    anchors = list(occurrences(finding.anchor, record.text))
    if not anchors:
        return "These words are not in the record that was named."
    if claimed := find_all_numbers(finding.value):
        quote = _with_amount(finding.record, record.text, anchors, claimed[0])
    else:
        # A time or a code is a value too, though not one to add up.
        start, end = cut_quote(record.text, anchors[0])
        holds = not finding.value.strip() or says(record.text[start:end], finding.value)
        quote = Quote(finding.record, start, end, anchors[0]) if holds else None
    return quote or f"The value {finding.value} is not in the quote."


def _with_amount(record: int, text: str, anchors: Sequence[Span], claimed: Number) -> Quote | None:
    """The quote around an anchor and the number that belongs to it. The value and unit are the record's own."""

    def remoteness(pair: tuple[Span, Number]) -> tuple[bool, int, int]:
        anchor, number = pair
        between = text[min(anchor[1], number.end) : max(anchor[0], number.start)]
        return bool(claimed.unit) and number.unit != claimed.unit, len(_CLAUSE_END.findall(between)), len(between)

    held = [number for number in find_all_numbers(text) if set(claimed.readings) & set(number.readings)]
    for anchor, number in sorted(product(anchors[:_MOST_PLACES], held[:_MOST_PLACES]), key=remoteness):
        item = number.start, number.end
        start, end = cut_quote(text, (min(anchor[0], item[0]), max(anchor[1], item[1])))
        if end < item[1]:
            start, end = cut_quote(text, item)
        if start < anchor[1] and anchor[0] < end:
            value = next(reading for reading in number.readings if reading in claimed.readings)
            return Quote(record, start, end, item, value, number.unit)
    return None


def _same_item(one: Quote, other: Quote) -> bool:
    return one.record == other.record and one.item[0] < other.item[1] and other.item[0] < one.item[1]


def recompute(findings: Findings, operation: str, records: Mapping[int, Record]) -> Tally | None:
    """The count, sum or mean of the items that still stand. Incomplete findings never give a figure."""
    items = [quote for quote in findings.current if operation == "count" or quote.value is not None]
    if not items or not findings.complete:
        return None
    left_out = {
        "that a later message corrects or repeats": len(findings.quotes) - len(findings.current),
        "without an amount": len(findings.current) - len(items),
    }
    tally = Tally(
        description=f"Count of {counted(len(items), 'item')} that the model picked from the text",
        value=len(items),
        exact=Decimal(len(items)),
        figure=str(len(items)),
        rows=len(items),
        notes=tuple(f"Left out: {counted(count, 'item')} {why}." for why, count in left_out.items() if count),
        record_ids=tuple(dict.fromkeys(records[quote.record].id for quote in items)),
    )
    if operation == "count":
        return tally
    groups = [_total(unit, values, operation) for unit, values in _by_unit(items).items()]
    exact = groups[0].value if len(groups) == 1 else None
    return replace(
        tally,
        description=f"{operation.capitalize()} of {counted(len(items), 'amount')} that the model picked from the text",
        value=None if exact is None else json_number(exact),
        exact=exact,
        unit=groups[0].label if len(groups) == 1 else "",
        figure=listed([group.figure for group in groups]),
    )


def _by_unit(items: Sequence[Quote]) -> dict[str, list[Decimal]]:
    """Different units are never added. A bare number joins the others only where they all share one unit."""
    units = {quote.unit for quote in items} - {""}
    only = next(iter(units)) if len(units) == 1 else ""
    by_unit = defaultdict(list)
    for quote in items:
        by_unit[quote.unit or only].append(quote.value or Decimal(0))
    return by_unit


def _total(unit: str, values: Sequence[Decimal], operation: str) -> Group:
    total = sum(values, Decimal(0))
    value = rounded(total / len(values)) if operation == "mean" else total
    return Group(unit, value, format_figure(value, unit), len(values))
