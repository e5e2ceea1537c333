"""What one part of a request asks for. The model restates it, and can begin only in the ways listed here."""

import re
from collections.abc import Container, Sequence
from datetime import date
from typing import Literal

from msgspec.structs import replace

from qera_desktop.engine.model import Prompt
from qera_desktop.pipeline.calls import Calls, Option, after_examples
from qera_desktop.pipeline.cues import AND, HOW_MANY, Cue
from qera_desktop.pipeline.request import Request, parts
from qera_desktop.pipeline.results import Requirement, RequirementKind
from qera_desktop.pipeline.stages.filter import Plan
from qera_desktop.pipeline.stages.tally.examples import Example, nearest, standing
from qera_desktop.pipeline.stages.tally.mentions import Mention, find_mentions
from qera_desktop.pipeline.stages.tally.subjects import Subject
from qera_desktop.pipeline.verify.constraints import is_measurable
from qera_desktop.text.tokenize import languages_of, one_line, words

Intent = Literal[
    "count", "distinct", "sum", "mean", "median", "max", "min", "first", "last", "share", "rank", "difference",
    "breakdown", "first value", "last value", "again", "items", "lookup", "list", "summary", "timeline", "write",
    "compare", "infer", "classification", "style", "counting rule", "background",
]  # fmt: skip

INTENTS: dict[Intent, tuple[str, RequirementKind]] = {
    "count": ("the number of", "count"),
    "distinct": ("how many different", "count"),
    "sum": ("the total", "compute"),
    "mean": ("the average", "compute"),
    "median": ("the median", "compute"),
    "max": ("the highest", "compute"),
    "min": ("the lowest", "compute"),
    "first": ("the date of the first", "compute"),
    "last": ("the date of the last", "compute"),
    "first value": ("the earliest value", "compute"),
    "last value": ("the latest value", "compute"),
    "share": ("the percentage", "compute"),
    "rank": ("which", "compute"),
    "difference": ("the difference", "compute"),
    "breakdown": ("a breakdown", "compute"),
    "again": ("the same as before", "compute"),
    "items": ("a count of things", "count"),
    "lookup": ("a fact", "lookup"),
    "list": ("a list", "list"),
    "summary": ("a summary", "summary"),
    "timeline": ("a timeline", "timeline"),
    "write": ("a piece of writing", "write"),
    "compare": ("a comparison", "compare"),
    "infer": ("an opinion", "infer"),
    "classification": ("a sorting", "classification"),
    "style": ("a style of reply", "rule"),
    "counting rule": ("a rule on what counts", "rule"),
    "background": ("nothing", "rule"),
}
_NEIGHBOURS_HINT = 5.0
_ASKS = re.compile(
    r"(?<!, ok)(?<!, okay)(?<!, right)\?$|^(\w+,? )?(how|what|which|who|count|can you count)\b", re.IGNORECASE
)
_EXTREME = r"\b(\w{2,}est|most|least|best|worst|max\w*|min|minimum|top|peak|record|more|less|fewer)\b"
_FIRST, _LAST = (
    r"\b(first|earliest|start\w*|beg[ia]n|initial)\b",
    r"\b(last(?! (week|month|year))|latest|recent\w*|current\w*|final|now)\b",
)
_NAMED: dict[Intent, str] = {
    "difference": r"\b(difference|gap) (in|between)\b",
    "count": r"\b(my|our|the) \w+ count\b",
    "summary": r"^(?!wh[eo]|how).*\b(summar\w+|recap|tl;?dr|gist|catch me up|did i miss|resum\w+|résum\w+)\b",
    "timeline": r"\b(timeline|chronolog\w+|cronolog\w+)\b",
    "write": r"^(please |can you |could you )?(write|draft|compose) (me |us )?(an?|the|some)\b",
}
# In English, each of these figures is hardly ever asked for without one of its words.
_SIGNS: dict[Intent, str] = {
    "mean": r"\b(av[eg]\w*|mean|typical\w*|usual\w*|normal\w*|per|tend)\b",
    "median": r"\b(median|middle)\b",
    "max": _EXTREME,
    "min": _EXTREME,
    "first": _FIRST,
    "first value": _FIRST,
    "last": _LAST,
    "last value": _LAST,
    "share": r"%|\b(percent\w*|per cent|share|fraction|proportion|ratio|rate|portion|out of)\b",
    "breakdown": r"\b(by|per|each|every|breakdown|break|split|monthly|daily|yearly)\b",
}


def with_figures(
    calls: Calls, plan: Plan, request: Request, subjects: Sequence[Subject]
) -> tuple[Plan, dict[int, list[Intent]]]:
    """Settles which sentences ask for a figure, and gives the intents of those by requirement.

    Any sentence may where a table is in scope. Of chats, only one that Ask took for a figure does.
    """
    after_tally = bool(request.earlier and any(tally.query for tally in request.earlier[-1].tallies))
    requirements, needs, figures = list(plan.requirements), list(plan.needs), {}
    for part in parts(request.question):
        own = [each for each in requirements if each.words == part and not each.earlier]
        asking = [each for each in own if each.kind != "rule"]
        sounds_so = any(each.is_figure or each.kind == "compare" for each in asking)
        # "Only Ana's" is a rule on what counts where something is being counted.
        sounds_so |= not asking and any(each.is_figure for each in plan.requirements)
        if not (sounds_so or after_tally or any(subject.is_table for subject in subjects)):
            continue
        intents = choose_intents(calls, part, subjects, request.today, after_tally)
        kind, id = INTENTS[intents[0]][1], max((each.id for each in requirements), default=0) + 1
        if kind in ("count", "compute") or intents == ["counting rule"]:
            gone = own if kind == "rule" else asking
            id = min((each.id for each in gone), default=id)
            requirements = [each for each in requirements if each not in gone]
            rules = (replace(each, id=id, narrows=True) for each in gone if each.kind == "rule")
            requirements.append(next(rules, Requirement(id=id, words=part, kind=kind, narrows=kind == "rule")))
            # The model's own needs serve a figure that turns out to be in the text.
            served: dict[tuple[int, ...], bool] = {(each.id,): each.kind == kind for each in gone}
            needs = [replace(n, serves=(id,)) if n.serves in served else n for n in needs if served.get(n.serves, True)]
            if kind != "rule":
                figures[id], after_tally = intents, True
    for at, rule in enumerate(requirements):
        # An earlier turn that came without its requirements has been through Ask alone.
        if figures and rule.earlier and not (rule.narrows or is_measurable(rule)):
            narrows = choose_intents(calls, rule.words, subjects, request.today, False) == ["counting rule"]
            requirements[at] = replace(rule, narrows=narrows)
    return Plan(tuple(sorted(requirements, key=lambda each: each.id)), tuple(needs)), figures


def choose_intents(
    calls: Calls, part: str, subjects: Sequence[Subject], today: date, after_tally: bool
) -> list[Intent]:
    """One intent, or several for figures over the same records: "the total and the average distance"."""
    found = [(subject, find_mentions(part, subject, today)) for subject in subjects]
    subject, mentions = max(found, key=lambda pair: _data_named(pair[1]))
    offered = _offered(subjects, after_tally)
    # A request that names a table's values or columns is measured against the examples for tables.
    like = offered - {"c"} if subject.is_table and _data_named(mentions) else offered
    neighbours = nearest(part, [mention for mention in mentions if mention.whole or mention.readings], like)
    votes = dict.fromkeys(INTENTS, 0.0)
    for example, likeness in neighbours:
        votes[_intent_of(example)] += likeness**3
    scale = _NEIGHBOURS_HINT / (sum(votes.values()) + 0.02)
    if counted := HOW_MANY.search(part):
        # "How many hours" adds up a column, and "how many films" counts rows.
        adds = any(mention.kind == "measure" and mention.start == counted.end() for mention in mentions)
        votes["count" if adds else "sum"] -= 3 / scale
    if "en" in languages_of(part):
        for intent, sign in _SIGNS.items():
            votes[intent] += -3 * (not re.search(sign, part, re.IGNORECASE)) / scale
    for intent, name in _NAMED.items():
        votes[intent] += 4 * bool(re.search(name, part, re.IGNORECASE)) / scale
    asks = bool(_ASKS.search(part))
    options = [
        Option(f" {phrase}", intent, scale * votes[intent] - 5 * (kind == "rule" and asks))
        for intent, (phrase, kind) in INTENTS.items()
        if intent != "again" or after_tally
    ]
    shown = [example for example, _ in neighbours if not example.always]
    chosen = [calls.choose(_prompt(part, shown, offered), options)]
    if any(token.word in AND for token in words(part)):
        chosen += _further_figures(calls, part, chosen[0])
    return chosen


FIGURES: dict[Intent, Cue] = {
    "count": Cue("count number_of"),
    "sum": Cue("total_and and_total and_the_total sum"),
    "mean": Cue("average mean avg typical promedio media durchschnitt durchschnittlich moyenne"),
    "median": Cue("median mediana"),
    "max": Cue("longest highest biggest largest maximum max furthest"),
    "min": Cue("shortest lowest smallest cheapest minimum"),
    "first": Cue("first_and and_first earliest"),
    "last": Cue("last_and first_and_last latest"),
}
_FURTHER = """
Request: What are the total and the average weight?
It asks for: the total, and also the average

Request: How many vans and bikes are there?
It asks for: the number of, and also nothing else

Request: Give me the longest and shortest trip
It asks for: the highest, and also the lowest

Request: How much did we earn between May and July?
It asks for: the total, and also nothing else
"""


def _further_figures(calls: Calls, part: str, first: Intent) -> list[Intent]:
    chosen = [first]
    while chosen[-1] in FIGURES:
        so_far = ", ".join(INTENTS[intent][0] for intent in chosen)
        case = f"Request: {one_line(part)}\nIt asks for: {so_far}, and also"
        options = [
            Option(f" {INTENTS[intent][0]}", intent, 5 * bool(cue.found_in(part)))
            for intent, cue in FIGURES.items()
            if intent not in chosen
        ]
        prompt = after_examples("ask.further", "Say what else each request asks for.", _FURTHER, case)
        chosen.append(calls.choose(prompt, [*options, Option(" nothing else", "background", 3)]))
    return chosen[1:-1]


def worked_examples(subjects: Sequence[Subject]) -> Prompt:
    """The part of the prompt that every first question about these subjects shares."""
    return _prompt("", [], _offered(subjects, False))


def _offered(subjects: Sequence[Subject], after_tally: bool) -> set[str]:
    return {"a", *("t" if subject.is_table else "c" for subject in subjects), *(["f"] if after_tally else [])}


def _prompt(part: str, shown: list[Example], offered: Container[str]) -> Prompt:
    def worked(examples: list[Example]) -> str:
        return "".join(f"Request: {example.request}\nIt asks for: {example.asks_for}\n\n" for example in examples)

    case = f"{worked(shown)}Request: {one_line(part)}\nIt asks for:"
    return after_examples("ask.intent", "Say what each request asks for.", worked(standing(offered)), case)


def _intent_of(example: Example) -> Intent:
    return next(intent for intent, (phrase, _) in INTENTS.items() if example.asks_for.startswith(phrase))


def _data_named(mentions: list[Mention]) -> int:
    return sum(1 + m.whole for m in mentions if m.kind not in ("date", "number") and (m.whole or m.readings))
