"""The model points at the records that settle a need: first among the leads, then anywhere in the material."""

import re
from collections.abc import Callable, Iterator, Sequence
from string import Template

from msgspec.structs import replace

from qera_desktop.engine.model import Prompt
from qera_desktop.pipeline.calls import Calls, Option
from qera_desktop.pipeline.context.prompt import Reading
from qera_desktop.pipeline.context.render import Material
from qera_desktop.pipeline.context.render_table import as_written
from qera_desktop.pipeline.cues import CORRECTION, topics
from qera_desktop.pipeline.grammars import record_rule
from qera_desktop.pipeline.results import Need
from qera_desktop.pipeline.stages import leads
from qera_desktop.pipeline.stages.amounts import COMES_BACK, amounts_in
from qera_desktop.pipeline.stages.audit import LONGEST_QUOTE, Finding, Findings, Quote, audit
from qera_desktop.pipeline.verify.values import values_in
from qera_desktop.text.tokenize import one_line, stem, words

FINDINGS_A_CALL = 12
MOST_CALLS = 4
_MOST_AMOUNTS = 40
_LEAD_LENGTH = 400
_LINE = re.compile(r'^(\d+) "(.*)"(?: = (.+))?\n', re.MULTILINE)
_GRAMMAR = Template(
    r"""start: line{1,$findings} "end"
line: record " \"" /[^"\n]{1,80}/ "\"" (" = " /-?[0-9][0-9.,]{0,14}/)? "\n"
"""
)
_PROMPT = """Find the evidence for this question in all the records: {question}
A record is evidence if it answers the question or holds one of its items, even if a later one corrects it.
List a record as its number and a few of its exact words, one line for each item{values}, then "end"."""

_Ask = Callable[[str, str], Prompt]


def find(calls: Calls, reading: Reading, need: Need, draft: str = "", doubt: bool = False) -> Findings:
    """With `doubt`, the draft says that there is nothing to find, and a lead needs more than shared words."""
    return with_corrections(calls, reading, need, point_at(calls, reading, need, draft, doubt))


def point_at(
    calls: Calls, reading: Reading, need: Need, draft: str = "", doubt: bool = False, known: Sequence[int] = ()
) -> Findings:
    """`known` records were found in an earlier window. They are not found again, but what corrects them is."""
    material, ask, adds_up = reading.material, _asking(reading, need), need.kind == "compute"
    offered = amounts_in(material, need.question) if adds_up else _records(material, need, draft, doubt, known)
    offered = [(finding, hint) for finding, hint in offered if finding.record not in known]
    found = [
        finding
        for finding, hint in offered[:_MOST_AMOUNTS]
        if calls.agrees(
            ask("lead", f"{finding.record} {material.body(finding.record)[:_LEAD_LENGTH]}\n{_claim(finding)}"), hint
        )
    ]
    listed = [*(Finding(number, material.records[number].text) for number in known), *found]
    more, complete = _others(
        calls, ask, listed, len(material.records), expected=need.kind == "count" or len(offered) > _MOST_AMOUNTS
    )
    quotes, rejected = audit([*found, *more], material.records)
    for at, quote in enumerate(quotes):
        text = material.records[quote.record].text[quote.start : quote.end]
        if adds_up and quote.value and quote.value > 0 and COMES_BACK.found_in(text):
            opening = f'{quote.record} "{one_line(text)}"\nIs {quote.value} money back, to be taken off?'
            quotes[at] = replace(quote, value=-quote.value) if calls.agrees(ask("refund", opening), 2) else quote
    # An item that failed the audit may be a real one, misquoted, so a figure cannot rest on the others.
    complete &= not (rejected and need.kind in ("count", "compute"))
    return Findings(tuple(quotes), tuple(rejected), complete)


def with_corrections(calls: Calls, reading: Reading, need: Need, findings: Findings) -> Findings:
    """The findings in time order, each knowing which later one corrects or repeats it."""
    material = reading.material
    order = {number: at for at, number in enumerate(material.in_time_order(q.record for q in findings.quotes))}
    quotes = sorted(findings.quotes, key=lambda quote: (order[quote.record], quote.item))
    return replace(findings, quotes=tuple(_corrected(calls, _asking(reading, need), material, need, quotes)))


def _asking(reading: Reading, need: Need) -> _Ask:
    values = ', with " = " and its amount' * (need.kind == "compute")
    text = _PROMPT.format(question=one_line(need.question), values=values)
    return lambda purpose, opening: reading.prompt(f"findings.{purpose}", text, opening, with_turns=True)


def _claim(finding: Finding) -> str:
    return f"Does {finding.value} count towards it?" if finding.value else "Is this evidence?"


def _records(
    material: Material, need: Need, draft: str, doubt: bool, known: Sequence[int]
) -> list[tuple[Finding, float]]:
    if need.kind == "count":
        return []  # One record may hold several items, so the model names each.
    question = " ".join([need.question, *need.terms])
    matches = leads.for_need(material, need)
    hints = {number: 6 * score - 3 for number, score in matches.items()}
    drawn_on = leads.behind(material, draft, question)
    for number in drawn_on:
        stray = need.kind == "lookup" and number not in matches and leads.is_foreign_to(material, question)
        hints[number] = max(hints.get(number, -3), -2.0 if stray else 2.5)
        for later in leads.corrections_of(material, number):
            hints[later] = max(hints.get(later, -3), hints[number] - 1)
    for later in (later for number in known for later in leads.corrections_of(material, number)):
        hints[later] = max(hints.get(later, -3), 0.5)
    for number in matches if need.kind == "lookup" else ():
        # A correction counts for more where the draft has drawn on another match, which it may replace.
        follows = any(drawn < number for drawn in drawn_on if drawn in matches)
        hints[number] += 2 * bool(follows and CORRECTION.found_in(material.records[number].text))
    wanted = topics(f"{question} {draft}")
    return [
        (Finding(number, _anchor(material, number, wanted)), min(hints[number], -2) if doubt else hints[number])
        for number in material.in_time_order(hints)
        if words(material.records[number].text)
    ]


def _anchor(material: Material, number: int, wanted: set[str]) -> str:
    """The record's rarest word among those sought, around which a long record's quote is cut."""
    text = material.records[number].text
    tokens = words(text)
    best = max(
        tokens, key=lambda t: (t.word.isalpha(), material.rarity.get(stem(t.word), 0) * (stem(t.word) in wanted))
    )
    return text if len(tokens) <= LONGEST_QUOTE else text[best.start : best.end]


def _others(calls: Calls, ask: _Ask, found: list[Finding], records: int, expected: bool) -> tuple[list[Finding], bool]:
    """What the model finds on its own, and whether it said that there is no more."""
    more: list[Finding] = []
    for _ in range(MOST_CALLS):
        listed = "".join(f'{f.record} "{one_line(f.anchor)[:40]}"\n' for f in [*found, *more])
        if not calls.agrees(
            ask("more", f"{listed}Is any evidence missing?"), 2 if expected and not more else -2 if listed else -1
        ):
            return more, True
        grammar = _GRAMMAR.substitute(findings=FINDINGS_A_CALL) + record_rule(records)
        written = calls.write(ask("others", f"{listed}Also:\n"), 40 * FINDINGS_A_CALL, grammar)
        lines = [
            Finding(int(number), as_written(anchor), value) for number, anchor, value in _LINE.findall(written.text)
        ]
        new = [finding for finding in dict.fromkeys(lines) if finding not in more]
        more += new
        if len(lines) < FINDINGS_A_CALL and not written.cut_off:
            return more, True
        if not new:
            break
    return more, False


def _corrected(calls: Calls, ask: _Ask, material: Material, need: Need, quotes: list[Quote]) -> Iterator[Quote]:
    replaced: dict[int, int] = {}

    def shown(quote: Quote) -> str:
        return f'{quote.record} "{material.quoted(quote)}"'

    for at, later in enumerate(quotes):
        earlier = [i for i in range(at) if i not in replaced and (quotes[i].record != later.record or later.value)]
        if earlier:
            hints = {i: _sounds_replaced(material, need, quotes[i], later) for i in earlier[-FINDINGS_A_CALL:]}
            options = [Option(f" {shown(quotes[i])}{_amount(quotes[i])}", i, hints[i]) for i in hints]
            opening = f"{shown(later)}{_amount(later)}\nDoes this correct or merely repeat earlier evidence?"
            if calls.agrees(ask("corrects", opening), max(hints.values())):
                replaced[calls.choose(ask("replaces", f"{opening} Yes, this:"), options)] = at
                itemised = need.kind in ("count", "enumerate")
                if itemised and calls.agrees(ask("retracts", f"{shown(later)}\nDoes this only take an item back?"), -1):
                    quotes[at] = replace(later, retracts=True)
    return (replace(quote, replaced_by=replaced.get(at)) for at, quote in enumerate(quotes))


def _amount(quote: Quote) -> str:
    return "" if quote.value is None else f" = {quote.value}"


def _sounds_replaced(material: Material, need: Need, earlier: Quote, later: Quote) -> float:
    one, other = material.records[earlier.record], material.records[later.record]
    if earlier.record == later.record or not CORRECTION.found_in(other.text):
        return -7.0
    kinds = [{value.kind for value in values_in(record.text)} for record in (one, other)]
    close = leads.closeness(material, earlier.record, later.record)
    if earlier.value is not None:
        if (later.value or 0) < 0:
            return -7.0
        return min(close, 2) * 3 + (2 if one.sender == other.sender else -2) if close else -5.0
    if need.kind == "enumerate":
        return -3.0
    on_topic = close or topics(need.question) & material.topics[later.record]
    return 3 + min(close, 2) if on_topic and kinds[0] & kinds[1] else -3.0
