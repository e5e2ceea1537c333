"""Stage 2: takes out of the requirements and needs whatever the user's own words do not support."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date

from msgspec import Struct
from msgspec.structs import replace

from qera_desktop.library.tallies import describe_window
from qera_desktop.pipeline.cues import BREVITY, CAUTION, Cue, topics
from qera_desktop.pipeline.request import Request
from qera_desktop.pipeline.results import Limit, Need, NeedKind, Removal, Requirement, RequirementKind
from qera_desktop.pipeline.stages.demands import asks_for_format, asks_for_limit, asks_to_leave_out, asks_to_say
from qera_desktop.pipeline.verify.citations import without_citations
from qera_desktop.pipeline.verify.constraints import is_measurable
from qera_desktop.pipeline.verify.names import is_german
from qera_desktop.pipeline.verify.values import implied_values, known_values, values_in
from qera_desktop.records import Window
from qera_desktop.text.dates import find_windows
from qera_desktop.text.tokenize import says, stem, words

NEED_KINDS: dict[RequirementKind, NeedKind] = {
    "lookup": "lookup",
    "list": "enumerate",
    "timeline": "enumerate",
    "summary": "enumerate",
    "classification": "enumerate",
    "count": "count",
    "compute": "compute",
    "compare": "compare",
    "infer": "judge",
    "write": "judge",
}
_TEMPLATE_WORDS = 4
_CLAUSE_END = re.compile(r"[,.]\s|[;()，；]")


class Plan(Struct, frozen=True):
    requirements: tuple[Requirement, ...] = ()
    needs: tuple[Need, ...] = ()
    removed: tuple[Removal, ...] = ()

    def with_requirements(self, requirements: Sequence[Requirement]) -> Plan:
        return replace(self, requirements=tuple(requirements))


class Said(Struct, frozen=True):
    """What a claim about the request is tested against."""

    words: str
    replies: str
    windows: tuple[Window, ...]
    data: Window = Window(None, None)
    """The first day of the data, and the last one up to today."""

    @classmethod
    def of(cls, request: Request, first: date | None = None, last: date | None = None) -> Said:
        mentions = find_windows(request.user_words, request.today, first, last)
        windows = tuple(window for mention in mentions for reading in mention.readings for window in reading)
        replies = "\n".join(without_citations(turn.answer) for turn in request.earlier)
        return cls(request.user_words, replies, windows, Window(first, min(last or request.today, request.today)))


def filter_plan(requirements: Sequence[Requirement], needs: Sequence[Need], said: Said) -> Plan:
    removed: list[Removal] = []

    def keep(what: str, reason: str | None) -> bool:
        if reason:
            removed.append(Removal(what, reason))
        return not reason

    kept = [_filter_requirement(r, said, keep) for r in requirements if keep(r.words, not_said(r.words, said))]
    filtered = (_filter_need(need, kept, said, keep) for need in needs)
    distinct = {(need.question.casefold(), need.serves): need for need in filtered if need}
    complete = list(_with_missing_needs(kept, list(distinct.values())))
    broad = {requirement.id for requirement in kept if requirement.kind in ("summary", "timeline")}
    numbered = (replace(need, id=id, broad=need.serves[0] in broad) for id, need in enumerate(complete, 1))
    scoped = (replace(each, scope=each.scope or _scope(each, complete)) for each in kept)
    # A rule whose every demand was taken out is no rule, where its sentence also asks for something.
    asking = {each.words for each in kept if each.kind != "rule"}
    standing = (r for r in scoped if r.kind != "rule" or is_measurable(r) or r.words not in asking)
    return Plan(tuple(standing), tuple(numbered), tuple(removed))


def not_said(phrase: str, said: Said) -> str | None:
    return None if says(said.words, phrase) else "You did not write this."


def unsupported_exclusion(phrase: str, said: Said) -> str | None:
    return None if asks_to_leave_out(said.words, phrase) else "You did not ask to leave this out."


def unsupported_required(phrase: str, said: Said) -> str | None:
    return None if asks_to_say(said.words, phrase) else "You did not ask for these words in the reply."


def unsupported_window(window: Window, said: Said) -> str | None:
    """Each end must be one that the user named. Where they left it open, it must not cut into the data."""
    start, end = window.start or date.min, window.end or date.max
    starts = any(w.start == window.start or (not w.start and start <= (said.data.start or start)) for w in said.windows)
    ends = any(w.end == window.end or (not w.end and end >= (said.data.end or end)) for w in said.windows)
    return None if starts and ends and start <= end else "You did not ask for these dates."


def unsupported_limit(limit: Limit, requirement: Requirement) -> str | None:
    return None if asks_for_limit(requirement, limit) else "You set no such limit."


def unsupported_format(requirement: Requirement) -> str | None:
    return None if asks_for_format(requirement) else "You did not ask for this format."


def caution_clause(clause: str, said: Said) -> str | None:
    return "You did not ask for this caution." if _adds(CAUTION, clause, said) else None


def brevity_cue(clause: str, said: Said) -> str | None:
    return "You did not ask for a short reply." if _adds(BREVITY, clause, said) else None


def earlier_template(clause: str, said: Said) -> str | None:
    if len(words(clause)) >= _TEMPLATE_WORDS and says(said.replies, clause) and not says(said.words, clause):
        return "This comes from an earlier reply, not from your words."
    return None


def narrowing_term(text: str, said: Said, opening_names: bool = False) -> str | None:
    """An earlier reply may supply a name, since "when does she arrive?" relies on it.

    A figure may be spelled otherwise, "last month" may become its dates, and a first name the full one.
    """
    context = "\n".join([said.words, said.replies, *map(describe_window, said.windows)])
    known = known_values(context) | implied_values(context) | topics(context)
    for value in () if says(said.words, text) else values_in(text, opening_names):
        is_name = value.kind == "name"
        if is_name and (is_german(text) or any(key in known or stem(str(key)) in known for key in value.keys)):
            continue
        if not value.is_among(known):
            return f"You did not narrow it to {text[value.start : value.end]}."
    return None


def unsupported_term(term: str, said: Said) -> str | None:
    """A term is the user's own words, or a name or figure that they refer to."""
    is_one_value = any(value.end - value.start == len(term.strip()) for value in values_in(term, opening_names=True))
    if topics(term) <= topics(said.words) or (is_one_value and not narrowing_term(term, said, opening_names=True)):
        return None
    return "You did not narrow it to this."


_Keep = Callable[[str, str | None], bool]


def _filter_requirement(requirement: Requirement, said: Said, keep: _Keep) -> Requirement:
    window, format = requirement.window, requirement.format
    return replace(
        requirement,
        scope=_filter_scope(requirement.scope, said, keep),
        window=window if window and keep(describe_window(window), unsupported_window(window, said)) else None,
        format=format if format and keep(f"Format: {format}", unsupported_format(requirement)) else None,
        limits=tuple(
            limit
            for limit in requirement.limits
            if keep(f"A limit of {limit.most or limit.least} {limit.unit}", unsupported_limit(limit, requirement))
        ),
        required=tuple(p for p in requirement.required if keep(f"Must say: {p}", unsupported_required(p, said))),
        exclusions=tuple(p for p in requirement.exclusions if keep(f"Leave out: {p}", unsupported_exclusion(p, said))),
    )


def _filter_scope(scope: str, said: Said, keep: _Keep) -> str:
    rules = (caution_clause, brevity_cue, earlier_template, narrowing_term)
    clauses = [clause.strip() for clause in _CLAUSE_END.split(scope) if clause.strip()]
    kept = [c for c in clauses if keep(c, next(filter(None, (rule(c, said) for rule in rules)), None))]
    return scope if kept == clauses else "; ".join(kept)


def _filter_need(need: Need, requirements: Sequence[Requirement], said: Said, keep: _Keep) -> Need | None:
    serves = tuple(requirement.id for requirement in requirements if requirement.id in need.serves)
    if not keep(need.question, narrowing_term(need.question, said) if serves else "Nothing that you asked needs it."):
        return None
    window = need.window
    return replace(
        need,
        serves=serves,
        terms=tuple(term for term in need.terms if keep(f"Look only for: {term}", unsupported_term(term, said))),
        window=window if window and keep(describe_window(window), unsupported_window(window, said)) else None,
    )


def _with_missing_needs(requirements: Sequence[Requirement], needs: list[Need]) -> Iterator[Need]:
    """Every requirement gets a need, and a list-like one gets a need that goes item by item."""
    for requirement in requirements:
        kind = NEED_KINDS.get(requirement.kind)
        own = [need for need in needs if need.serves[0] == requirement.id]
        # A need that only repeats the request is of the request's kind.
        repeats = [n for n in own if len(n.serves) == 1 and topics(n.question) == topics(requirement.words)]
        own = [replace(need, kind=kind) if kind and need in repeats else need for need in own]
        shared = [need for need in needs if requirement.id in need.serves[1:]]
        if kind and not any(need.kind == kind or kind in ("lookup", "compare", "judge") for need in own + shared):
            yield Need(id=0, kind=kind, question=requirement.words, serves=(requirement.id,))
        yield from own


def _scope(requirement: Requirement, needs: Sequence[Need]) -> str:
    """What the model took the user's words to mean, where that adds to them."""
    own = [need.question for need in needs if requirement.id in need.serves]
    return "" if topics(" ".join(own)) <= topics(requirement.words) else " ".join(own)


def _adds(cue: Cue, clause: str, said: Said) -> bool:
    return bool(cue.found_in(clause)) and not cue.found_in(said.words)
