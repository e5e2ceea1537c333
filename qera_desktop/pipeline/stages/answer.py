"""Stage 4: one call over the whole material, guided by the plan."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date

from msgspec import Struct

from qera_desktop.library.tallies import describe_window
from qera_desktop.library.tallies.query import Tally
from qera_desktop.pipeline.calls import Calls
from qera_desktop.pipeline.context.prompt import NOT_FOUND, Reading
from qera_desktop.pipeline.cues import CUED_LANGUAGES, SAYING, WHEN, topics
from qera_desktop.pipeline.results import Requirement
from qera_desktop.pipeline.stages import leads
from qera_desktop.pipeline.stages.filter import Plan
from qera_desktop.pipeline.stages.statement import as_facts
from qera_desktop.pipeline.verify.citations import cited, keep_valid_citations, without_citations
from qera_desktop.text.tokenize import languages_of, one_line, sentences

NOTHING_FOUND = "I could not find this in the sources."
_MARKED = re.compile(rf"^([\s*>-]*){NOT_FOUND}?\** *")
_COPIED = re.compile(r"^((?:[-*] |\d+\. )?)(\d{1,6}) ([^:\n]{1,60}: .*)$", re.MULTILINE)
_OPENINGS = {"bullets": "-", "numbered": "1."}
_LEAD_LENGTH = 300


class Draft(Struct, frozen=True):
    text: str
    """Cites record numbers."""
    not_found: bool = False
    cut_off: bool = False


def write_draft(
    calls: Calls,
    reading: Reading,
    question: str,
    plan: Plan,
    tallies: Sequence[Tally],
    today: date,
    on_text: Callable[[str], None],
) -> Draft:
    material = reading.material
    found: dict[int, float] = {}
    for need in plan.needs:
        found |= leads.for_need(material, need)
    timed = _may_ask_when_it_was_sent(question)
    lines = [
        f"{material.body(n)[:_LEAD_LENGTH]}{material.sent(n) * timed} [{n}]"
        for n in material.in_time_order(list(found)[:16])
    ]
    sections = [
        f"(Asked on {today:%a} {today.isoformat()}.)\n{as_facts(tallies)}",
        "These may help, oldest first, and others may matter too:\n" + "\n".join(lines) if lines else "",
        " ".join([*_guidance(plan, question), f"Now answer this question in your own words: {question}"]),
    ]
    format = next((requirement.format for requirement in plan.requirements if requirement.format), None)
    text = "\n\n".join(section.strip() for section in sections if section)
    return write_reply(
        calls, reading, text, on_text, _OPENINGS.get(format or "", ""), len({need.serves for need in plan.needs}) > 1
    )


def write_reply(
    calls: Calls, reading: Reading, text: str, on_text: Callable[[str], None], opening: str = "", several: bool = False
) -> Draft:
    pieces = [opening]

    def tidy() -> str:
        reply = _COPIED.sub(cite_copied, _MARKED.sub(r"\1", "".join(pieces)).replace(f"{NOT_FOUND} ", ""))
        return keep_valid_citations(reply, reading.material.records).strip()

    def cite_copied(line: re.Match[str]) -> str:
        """A record copied whole has its number in front, where it would read as a figure."""
        number, material = int(line[2]), reading.material
        copied = number in material.records and material.body(number).startswith(line[3].partition(":")[0] + ":")
        return f"{line[1]}{line[3]} [{number}]" if copied else line[0]

    def stream(piece: str) -> None:
        pieces.append(piece)
        if not NOT_FOUND.startswith("".join(pieces).lstrip("-* ")):
            on_text(tidy())

    prompt = reading.prompt("answer", text, opening, with_turns=True)
    written = calls.write(prompt, reading.longest_reply, on_text=stream)
    pieces[1:] = [written.text]
    reply = _without_repeats(tidy()) if written.cut_off else tidy()
    # Of several things asked, one may be missing while the others are answered.
    not_found = bool(_MARKED.match("".join(pieces))) and not (several and cited(reply))
    return Draft(reply if reply.strip("-* ") or not not_found else NOTHING_FOUND, not_found, written.cut_off)


def _may_ask_when_it_was_sent(question: str) -> bool:
    """Otherwise the times are left out, as a small model takes them for the time of what is planned."""
    languages = languages_of(question)
    has_cues = languages & CUED_LANGUAGES if languages else question.isascii()
    return not has_cues or bool(WHEN.found_in(question) and SAYING.found_in(question))


def _guidance(plan: Plan, question: str) -> Iterator[str]:
    """Only what the plan adds to the question itself."""
    for requirement in plan.requirements:
        yield from _demands(requirement)
    for need in plan.needs:
        if not topics(need.question) <= topics(question):
            yield f"Find out: {one_line(need.question)}"
        elif need.kind == "enumerate" and not need.broad:
            yield "Leave out no item that qualifies."


def _demands(requirement: Requirement) -> Iterator[str]:
    if requirement.earlier:
        yield one_line(requirement.words)
    if not topics(requirement.scope) <= topics(requirement.words):
        yield f"Cover {one_line(requirement.scope)}."
    if requirement.window:
        yield f"Keep to {describe_window(requirement.window)}."
    yield from (f'Include "{phrase}".' for phrase in requirement.required)
    yield from (f'Do not mention "{phrase}".' for phrase in requirement.exclusions)


def _without_repeats(text: str) -> str:
    """A reply that was stopped for going round in circles keeps each of its lines and sentences once."""
    seen: set[str] = set()

    def is_new(part: str) -> bool:
        said = re.sub(r"^\W*\d*\W*", "", without_citations(part))
        new = not said or not any(earlier.startswith(said) for earlier in seen)
        seen.add(said)
        return new

    kept = []
    for line in text.splitlines():
        spans = sentences(line)
        if len(spans) < 4:
            kept += [line] * is_new(line)
        else:
            kept.append(line[: spans[0][0]] + " ".join(filter(is_new, (line[start:end] for start, end in spans))))
    return "\n".join(kept).strip()
