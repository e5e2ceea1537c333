"""The part of a reply that code writes: each computed figure, with what was counted."""

import re
from collections.abc import Iterator, Sequence

from qera_desktop.engine.model import Message, Prompt
from qera_desktop.library.tallies.query import Tally
from qera_desktop.pipeline.calls import Calls, Option, after_examples
from qera_desktop.pipeline.results import Requirement
from qera_desktop.pipeline.stages.tally.settle import Settled
from qera_desktop.pipeline.verify.constraints import breaches, is_measurable
from qera_desktop.pipeline.verify.grounding import Support
from qera_desktop.pipeline.verify.values import known_values, values_in
from qera_desktop.records import Record
from qera_desktop.text.markdown import as_markdown
from qera_desktop.text.tokenize import languages_of, one_line

_LANGUAGES = """
Request: How far did the van go?
Language: English

Request: Ile kosztował parking?
Language: other
"""


def state(calls: Calls, question: str, settled: Sequence[Settled], rules: Sequence[Requirement]) -> str:
    """The verdict comes first. The working follows as far as the user's limits allow; the side panel has all of it."""
    tallies = [tally for one in settled for tally in one.tallies]
    format = next((rule.format for rule in rules if rule.format), None)
    marker = {"bullets": "- ", "numbered": "1. "}.get(format or "", "")
    refusals = dict.fromkeys(
        as_markdown(f"This cannot be counted exactly. {one.dropped.reason}" if one.dropped else one.nothing_to_read)
        for one in settled
    )
    figures = "; ".join(f"**{as_markdown(_headline(tally))}**" for tally in tallies)
    if tallies and _wants_wording(calls, question, rules):
        figures = _worded(calls, question, tallies, rules) or figures
    verdict = [line if line.startswith(marker) else marker + line for line in filter(None, [figures, *refusals])]
    working = [marker + line.removeprefix("- ") if marker else line for line in _working(settled, len(tallies))]
    whole, short = ("\n" if marker else "\n\n").join([*verdict, *working]), "\n".join(verdict)
    return min(whole, short, key=lambda text: sum(1 for rule in rules for _ in breaches(text, rule)))


def states_figure(text: str, tally: Tally) -> bool:
    """Whether a text holds the tally's own numbers and names."""
    known = known_values(text)
    return all(value.is_among(known) for value in values_in(tally.figure, opening_names=True))


def as_facts(tallies: Sequence[Tally]) -> str:
    return "".join(f"Checked figure: {one_line(tally.description)}: {one_line(tally.figure)}\n" for tally in tallies)


def _row(record: Record) -> str:
    text = record.text[:300].replace(" | ", " · ")
    return f"{record.sender}: {text}" if record.sender else text


def _headline(tally: Tally) -> str:
    """A difference says which way it goes, and a count leaves it to the working to say that rows were counted."""
    figure = re.sub(r"(?<=\d) rows?\b", "", tally.figure)
    sides = [group.value for group in tally.groups if group.value is not None]
    if not (tally.query and tally.query.minus and tally.exact and len(sides) == 2):
        return figure
    # Spending is below 0, and more of it is further below.
    more = tally.exact < 0 if max(sides) <= 0 else tally.exact > 0
    return f"{figure.replace('-', '')} {'more' if more else 'less'}"


def _working(settled: Sequence[Settled], tallies: int) -> Iterator[str]:
    for one in settled:
        for tally in one.tallies:
            which = f"{_headline(tally)}: " if tallies > 1 else ""
            yield as_markdown(" ".join([f"{which}{tally.description}.", *tally.notes]))
            if tally.subtotals:
                yield "\n".join("- " + as_markdown(f"{group.label}: {group.figure}") for group in tally.subtotals)
            if one.rows and not any(one.rows[0].text in note for note in tally.notes):
                yield "\n".join(f"- {as_markdown(_row(record))}" for record in one.rows)


def _wants_wording(calls: Calls, question: str, rules: Sequence[Requirement]) -> bool:
    """Code's own wording is English, and knows only the rules that it can measure."""
    if any(
        rule.required or rule.format in ("table", "json") or (rule.kind == "rule" and not is_measurable(rule))
        for rule in rules
        if not rule.narrows
    ):
        return True
    languages = languages_of(question)
    if languages:
        return "en" not in languages
    case = f"Request: {one_line(question)}\nLanguage:"
    options = [Option(" English", False, 5 if question.isascii() else -3), Option(" other", True)]
    return calls.choose(after_examples("answer.language", "Name each request's language.", _LANGUAGES, case), options)


def _worded(calls: Calls, question: str, tallies: Sequence[Tally], rules: Sequence[Requirement]) -> str | None:
    """The model's wording, if its first line holds every figure and it adds no name or number of its own."""
    wishes = "".join(f"{one_line(rule.words)}\n" for rule in rules if rule.earlier and not rule.narrows)
    facts = as_facts(tallies)
    text = f"{facts}Answer with the checked figures, in the language of the question.\n{wishes}\n{question}"
    written = calls.write(Prompt((Message("user", text),), purpose="answer.figures"), 120 + 3 * len(facts) // 4)
    reply = written.text.strip()
    leading = reply if any(rule.format for rule in rules) else reply.partition("\n")[0]
    faithful = all(states_figure(leading, tally) for tally in tallies)
    return reply if faithful and not written.cut_off and not Support([text]).unsupported(reply) else None
