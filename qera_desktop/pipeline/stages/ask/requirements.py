"""The requirements of a request: its own parts, and the earlier rules that still hold."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from qera_desktop.pipeline.calls import Calls, after_examples
from qera_desktop.pipeline.cues import Cue, topics
from qera_desktop.pipeline.request import Request, parts
from qera_desktop.pipeline.results import Answer, Requirement
from qera_desktop.pipeline.stages.ask.form import choose_format, choose_limits
from qera_desktop.pipeline.stages.ask.intent import INTENTS, Intent, choose_intents
from qera_desktop.pipeline.stages.tally.subjects import Subject
from qera_desktop.text.tokenize import one_line

Asked = tuple[Requirement, list[Intent]]

_STILL_HOLDS = """
Rule: Always reply in French.
Said since: Who has the key? / When is the concert?
The rule still holds? Yes

Rule: Use no more than 30 words.
Said since: Forget the word limit. / What was agreed?
The rule still holds? No

Rule: Ignore tolls from now on.
Said since: What did we spend in May?
The rule still holds? Yes

Rule: Put this one in a table.
Said since: Why was the coach late?
The rule still holds? No
"""
_LIFTS = Cue("forget never_mind no_longer any_more anymore again stop lift scrap olvida vergiss oublie")
STANDS = Cue(
    "always every each all never from_now from_here going_forward whenever siempre nunca immer ab_jetzt toujours"
)


def requirements_of(calls: Calls, request: Request, subjects: Sequence[Subject]) -> list[Asked]:
    after_tally = bool(request.earlier and any(tally.query for tally in request.earlier[-1].tallies))
    own = list(_parts(calls, request.question, request, subjects, after_tally))
    if not own:
        own = [(Requirement(id=0, words=request.question, kind="infer"), ["infer"])]
    asked = [*_earlier_rules(calls, request, subjects), *own]
    return [(replace(requirement, id=id), intents) for id, (requirement, intents) in enumerate(_latest(asked), 1)]


def _parts(
    calls: Calls, turn: str, request: Request, subjects: Sequence[Subject], after_tally: bool
) -> Iterator[Asked]:
    for part in parts(turn):
        intents = choose_intents(calls, part, subjects, request.today, after_tally)
        if intents != ["background"]:
            is_style = intents == ["style"]
            format, limits = choose_format(calls, part, is_style), choose_limits(calls, part, is_style)
            kind = INTENTS[intents[0]][1]
            after_tally |= kind in ("count", "compute")
            counts = intents == ["counting rule"]
            yield Requirement(id=0, words=part, kind=kind, format=format, limits=limits, narrows=counts), intents


def _earlier_rules(calls: Calls, request: Request, subjects: Sequence[Subject]) -> Iterator[Asked]:
    said = [*(turn.question for turn in request.earlier), request.question]
    for at, turn in enumerate(request.earlier):
        own = _stated_in(calls, turn, request, subjects)
        since = " / ".join(one_line(text)[:300] for text in said[at + 1 :][-6:])
        for rule in (requirement for requirement in own if requirement.kind == "rule"):
            if _lapsed(rule, request.earlier[at + 1 :]):
                continue
            standing = all(other.kind == "rule" for other in own) or bool(STANDS.found_in(rule.words))
            lifted = any(_LIFTS.found_in(text) and topics(text) & topics(rule.words) for text in said[at + 1 :])
            case = f"Rule: {one_line(rule.words)}\nSaid since: {since}\nThe rule still holds?"
            prompt = after_examples("ask.rule", "Say whether each rule still holds.", _STILL_HOLDS, case)
            if calls.agrees(prompt, 3 if standing and not lifted else -3):
                carried = replace(rule, earlier=True, status="not_checked", note="")
                yield carried, ["counting rule" if rule.narrows else "style"]


def _stated_in(calls: Calls, turn: Answer, request: Request, subjects: Sequence[Subject]) -> list[Requirement]:
    """A saved answer remembers its requirements; a turn that comes without them is asked about afresh."""
    if turn.requirements:
        return [requirement for requirement in turn.requirements if not requirement.earlier]
    return [requirement for requirement, _ in _parts(calls, turn.question, request, subjects, False)]


def _lapsed(rule: Requirement, later: Sequence[Answer]) -> bool:
    return any(turn.requirements and all(kept.words != rule.words for kept in turn.requirements) for turn in later)


def _latest(asked: list[Asked]) -> Iterator[Asked]:
    """A later format, or a later limit of the same kind, takes the place of an earlier turn's."""

    def settings(requirement: Requirement) -> set[object]:
        limits = {(limit.unit, limit.per_item) for limit in requirement.limits}
        return {*limits, requirement.words, *(["format"] if requirement.format else [])}

    for at, (requirement, intents) in enumerate(asked):
        if not (requirement.earlier and any(settings(requirement) & settings(later) for later, _ in asked[at + 1 :])):
            yield requirement, intents
