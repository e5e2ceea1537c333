"""Stage 5: the draft is put to the same questions again, and each actionable flaw is named."""

import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Annotated, Literal

from msgspec import Meta, Struct

from qera_desktop.library.tallies.describe import MONTHS, WEEKDAYS
from qera_desktop.library.tallies.query import Tally
from qera_desktop.pipeline.calls import SURE, Calls, Option
from qera_desktop.pipeline.context.prompt import Reading
from qera_desktop.pipeline.context.render import Material
from qera_desktop.pipeline.cues import CORRECTION, HEDGE, THE_PAST, Cue, topics
from qera_desktop.pipeline.grammars import write_json
from qera_desktop.pipeline.results import Need, Requirement, Status
from qera_desktop.pipeline.stages import leads
from qera_desktop.pipeline.stages.audit import Findings, Quote, recompute
from qera_desktop.pipeline.stages.statement import states_figure
from qera_desktop.pipeline.verify.citations import without_citations
from qera_desktop.pipeline.verify.constraints import breaches, length
from qera_desktop.pipeline.verify.grounding import Support
from qera_desktop.pipeline.verify.values import Value, known_values, values_in
from qera_desktop.text.tokenize import Span, find_phrase, one_line, sentences

MOST_EDITS = 12
_CALENDAR = {name.lower() for name in (*MONTHS, *WEEKDAYS)}
_SO_IT_IS = Cue("is are es son ist sind est sont")
_RANGE = re.compile(r"(?<![\d-])\d{1,4}(?::\d\d)? ?[-–] ?\d{1,4}(?::\d\d)?(?![\d-])")
FlawKind = Literal["outdated", "unsupported", "missing", "wrong", "derived", "form", "misquoted"]


class Flaw(Struct, frozen=True):
    kind: FlawKind
    sentence: str
    """The stretch of the draft to be replaced. Empty where something is to be added."""
    reason: str
    culprit: str = ""
    """The words of that stretch that are at fault."""
    quotes: tuple[Quote, ...] = ()
    """The checked facts that a repair may use."""


def outdated(draft: str, question: str, findings: Findings, material: Material, one_fact: bool) -> Iterator[Flaw]:
    """Sentences that give a value from a corrected record, and not the correction's."""
    asked = known_values(question)
    # "The code is 4471. It was changed to 9038." leads with a wrong verdict, whatever follows.
    verdict = _sentence_at(draft, (0, 1)) if one_fact else ""
    verdict *= bool(_SO_IT_IS.found_in(verdict)) and not (THE_PAST.found_in(verdict) or CORRECTION.found_in(verdict))
    for quote in findings.quotes:
        latest = quote
        while latest.replaced_by is not None:
            latest = findings.quotes[latest.replaced_by]
        old, new = material.quoted(quote), material.quoted(latest)
        for value in values_in(draft, opening_names=True) if latest is not quote else ():
            stale = value.is_among(known_values(old)) and not value.is_among(asked)
            rivals = rivals_of(value, old, new, question, material)
            # "Fibrely don't cover us, so Northlink" repeats the old name while it corrects it.
            repeated = value.is_among(known_values(new)) and not (value.kind == "name" and _only_name(value, old))
            sentence = _sentence_at(draft, (value.start, value.end))
            given = known_values(without_citations(verdict if sentence == verdict else draft))
            if stale and rivals and not repeated and not any(rival.is_among(given) for rival in rivals):
                if leads.drawn_on(material, sentence, question) not in (quote.record, latest.record, None):
                    continue
                culprit = with_its_range(draft, value)
                yield Flaw("outdated", sentence, f'A later message replaces "{culprit}".', culprit, (latest,))
                break


def rivals_of(value: Value, old: str, new: str, question: str, material: Material) -> list[Value]:
    """The values of the same kind that a correction brings in."""
    before = known_values(f"{old}\n{question}")
    return [
        rival
        for rival in values_in(new, opening_names=True)
        if rival.kind == value.kind
        and bool(rival.keys & _CALENDAR) == bool(value.keys & _CALENDAR)
        and not rival.is_among(before)
        and _measures_alike(value, rival)
        and (rival.kind != "name" or material.is_name(new[rival.start : rival.end]))
    ]


def with_its_range(text: str, value: Value) -> str:
    """Half of "9-11 May" cannot be replaced on its own."""
    ranges = (found for found in _RANGE.finditer(text) if found.start() < value.end and value.start < found.end())
    start, end = next((found.span() for found in ranges), (value.start, value.end))
    return text[min(start, value.start) : max(end, value.end)]


def _measures_alike(value: Value, rival: Value) -> bool:
    """A bare number corrects an amount only if it is of that order: "105, not 95", but not a door code a price."""
    if not value.unit or rival.unit:
        return not value.unit or value.unit == rival.unit
    old, new = (max((abs(key) for key in one.keys if isinstance(key, Decimal)), default=0) for one in (value, rival))
    return old <= 10 * new and new <= 10 * old


def _only_name(value: Value, text: str) -> bool:
    return all(other.keys & value.keys for other in values_in(text) if other.kind == "name")


def unsupported(draft: str, support: Support, findings: Sequence[Findings]) -> Iterator[Flaw]:
    facts = tuple(quote for found in findings for quote in found.current)
    for start, end in support.unsupported(draft):
        reason = f'"{draft[start:end]}" is in neither the sources, the request nor a tally.'
        yield Flaw("unsupported", _sentence_at(draft, (start, end)), reason, draft[start:end], facts)


def unanswered(draft: str, need: Need, findings: Findings, material: Material, not_found: bool) -> Iterator[Flaw]:
    """A draft that misses what was found, or that answers where nothing was."""
    if not_found and findings.current:
        yield Flaw("wrong", draft, "The sources do hold an answer.", quotes=tuple(findings.current))
    elif not not_found and need.kind == "lookup" and findings.complete and not findings.quotes:
        yield Flaw("unsupported", draft, "The check found no record that answers this.")
    elif not not_found and need.kind == "enumerate":
        for quote in findings.current:
            own = {
                w for w in topics(material.quoted(quote)) - topics(need.question) if material.rarity.get(w, 0) > 0.65
            }
            if own and not own & topics(draft) and f"[{quote.record}]" not in draft:
                yield Flaw("missing", "", "An item in the sources is missing from the answer.", quotes=(quote,))


def miscounted(draft: str, tally: Tally, findings: Findings) -> Iterator[Flaw]:
    """A draft whose figure is not what the audited items come to."""
    if not states_figure(draft, tally):
        figures = [value for value in values_in(draft) if value.kind == "number"]
        span = (figures[0].start, figures[0].end) if figures else (0, len(draft))
        reason = f"The items in the sources come to {tally.figure}."
        yield Flaw("wrong", _sentence_at(draft, span), reason, draft[slice(*span)], tuple(findings.current))


def against_form(reply: str, written: str, requirements: Sequence[Requirement]) -> Iterator[Flaw]:
    for requirement in requirements:
        for _, failure in breaches(reply, requirement):
            yield Flaw("form", written, f'{failure} You said: "{one_line(requirement.words)}"')


class _Edit(Struct, forbid_unknown_fields=True):
    problem: Annotated[str, Meta(min_length=3, max_length=160)]
    words: Annotated[str, Meta(max_length=80)]
    record: Annotated[int, Meta(ge=0, le=999_999)]


class _Edits(Struct, forbid_unknown_fields=True):
    edits: Annotated[tuple[_Edit, ...], Meta(max_length=MOST_EDITS)]


_EDITS = """In JSON, list as "edits" what must change: each "problem", the reply's exact "words" that are at fault \
(empty if something is missing), and the "record" of evidence that shows it (0 if the words have no support). A \
count is wrong only if you name the item that is missed, doubled or wrongly included. Never ask for a hedge."""


_VERDICTS: dict[str, Status] = {" Yes": "met", " Partly": "partly", " No": "not_met"}


class Checker:
    """The model's judgement of a reply, with the audited evidence beside it."""

    def __init__(self, calls: Calls, reading: Reading, question: str, findings: Mapping[int, Findings]) -> None:
        self._calls, self._reading, self._question = calls, reading, question
        self._quotes = {quote.record: quote for found in findings.values() for quote in found.current}

    def edits(self, draft: str) -> list[Flaw]:
        """Latent gaps and claims without support. An edit that points outside the draft or the findings is dropped."""
        opening = "Does the reply have a gap or a false claim?"
        if not self._calls.agrees(self._reading.prompt("check.gaps", self._case(draft), opening), -4):
            return []
        prompt = self._reading.prompt("check.edits", f"{self._case(draft)}\n\n{_EDITS}")
        flaws = []
        for edit in write_json(self._calls, prompt, _Edits, 900).edits:
            quote, span = self._quotes.get(edit.record), find_phrase(edit.words, draft)
            if HEDGE.found_in(edit.problem) or (edit.words and not span) or (not quote and (edit.record or not span)):
                continue
            kind: FlawKind = "unsupported" if not quote else "wrong" if span else "missing"
            sentence = _sentence_at(draft, span) if span else ""
            flaws.append(Flaw(kind, sentence, edit.problem, edit.words, (quote,) if quote else ()))
        return flaws

    def verdict(self, reply: str, requirement: Requirement) -> Status | None:
        """None where the model is not sure."""
        opening = f'Does the reply meet "{one_line(requirement.words)}"?'
        scores = self._calls.score(self._reading.prompt("check.status", self._case(reply), opening), list(_VERDICTS))
        score, status = max(zip(scores, _VERDICTS.values(), strict=True))
        return status if score >= SURE else None

    def recomputed(self, need: Need, findings: Findings) -> Tally | None:
        """The figure that a need's items come to, where it asks for their count, total or mean."""
        operation: str | None = "count"
        if need.kind == "compute" and findings.current:
            options: list[Option[str | None]] = [
                Option(" total", "sum"),
                Option(" average", "mean"),
                Option(" neither", None, 2),
            ]
            text = f"Does this ask for a total, an average or neither? {one_line(need.question)}"
            operation = self._calls.choose(self._reading.prompt("check.operation", text, "It asks for:"), options)
        return recompute(findings, operation, self._reading.material.records) if operation else None

    def _case(self, reply: str) -> str:
        evidence = self._reading.listed(list(self._quotes.values()))
        sizes = ", ".join(f"{length(reply, unit)} {unit}" for unit in ("words", "sentences", "bullets"))
        task = f"Check a reply to: {one_line(self._question)}"
        return f"{task}\n\nEvidence:\n{evidence or 'none'}\nReply ({sizes}):\n{reply}"


def _sentence_at(draft: str, span: Span) -> str:
    touched = [(start, end) for start, end in sentences(draft) if start < span[1] and span[0] < end] or [span]
    return draft[min(touched[0][0], span[0]) : max(touched[-1][1], span[1])]
