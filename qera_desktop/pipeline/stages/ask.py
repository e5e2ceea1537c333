"""Stage 1: the model states what the reply must deliver and what must be found, for the request as a whole."""

import re
from collections.abc import Iterator, Sequence
from typing import cast, get_args

from msgspec.structs import replace

from qera_desktop.engine.model import Prompt
from qera_desktop.errors import ModelError
from qera_desktop.pipeline.calls import Calls, after_examples
from qera_desktop.pipeline.cues import QUESTION_WORD
from qera_desktop.pipeline.request import Request, parts
from qera_desktop.pipeline.results import Answer, Format, LengthUnit, Limit, Need, Requirement, RequirementKind
from qera_desktop.pipeline.stages.filter import NEED_KINDS, Plan
from qera_desktop.pipeline.verify.citations import without_citations
from qera_desktop.text.tokenize import one_line

_INSTRUCTION = (
    "State what the reply to each request must deliver. Each sentence gets a line with its number, its kind, and a "
    "question that is complete in itself."
)
_EXAMPLES = """
Request: (1) When do we rehearse (2) who has a key? (3) Names only.
1 when: When do we rehearse?
2 list: Who has a key?
3 style

Request: (1) Who wrote the most messages in May?
1 count: Who wrote the most messages in May?

Request: (1) Which films were proposed?
1 list: Which films were proposed?

Request: (1) I'm Noor, back from a week away. (2) What do I have to do?
1 background
2 list: What is Noor asked or expected to do?

Request: (1) From now on use bullets, under 30 words. (2) And ignore Tom when I ask about the van.
1 layout: bullets
1 length: under 30 words
2 leave out: Tom

Earlier: Who is paying for the van?
Request: (1) ¿Y cuánto pone cada uno?
1 compute: ¿Cuánto paga cada uno por la furgoneta?

Request: (1) How much is the hall? (2) Price and deposit, please.
1 lookup: How much is the hall, and its deposit?
2 style

Request: (1) Text Ines about the tour. (2) End with "Cheers".
1 write: When and where is the tour?
2 must say: Cheers

Request: (1) Warum fällt das Grillen aus (2) wann hat Jan das geschrieben?
1 infer: Warum fällt das Grillen aus?
2 sent: Wann hat Jan geschrieben, dass das Grillen ausfällt?

Request: (1) Sum up last week. (2) Then take me through the story of the roof.
1 summary: What happened last week?
2 timeline: What happened with the roof, and when?

Request: (1) When is the van serviced?
1 when: When is the van serviced?
"""
_KINDS: dict[str, RequirementKind] = {kind: kind for kind in get_args(RequirementKind) if kind != "rule"}
_KINDS |= {"when": "lookup", "sent": "lookup"}
_MAY_BE_TIMED = ("when", "timeline", "write")
_TOKENS_A_SENTENCE = 420
"""Enough for the longest lines that the grammar allows, even at a token a letter."""
_LINE = re.compile(r"^(\d+) ([a-z ]+?)(?:: (.+))?\n", re.MULTILINE)
_LENGTH = rf"(at most|under|at least|exactly) ([1-9][0-9]{{0,3}}) ({'|'.join(get_args(LengthUnit))})( each)?"
_TURNS_IN_MIND = 2
_LONGEST_TURN = 300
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


def ask(calls: Calls, request: Request) -> Plan:
    """The rules that still hold from earlier turns come first."""
    own = _stated(calls, request.question, request.earlier)
    rules = [rule for rule in _earlier_rules(calls, request) if not _is_replaced(rule, [r for r, _ in own])]
    asked = [*((rule, []) for at, rule in enumerate(rules) if not _is_replaced(rule, rules[at + 1 :])), *own]
    return Plan(
        tuple(replace(requirement, id=id) for id, (requirement, _) in enumerate(asked, 1)),
        tuple(replace(need, serves=(id,)) for id, (_, needs) in enumerate(asked, 1) for need in needs),
    )


def worked_examples(case: str = "") -> Prompt:
    return after_examples("ask.plan", _INSTRUCTION, _EXAMPLES, case)


def _stated(calls: Calls, turn: str, earlier: Sequence[Answer]) -> list[tuple[Requirement, list[Need]]]:
    """The model points at the user's sentences by number, so a requirement's words are always the user's own."""
    sentences = parts(turn)
    context = [f"Earlier: {one_line(each.question)[-_LONGEST_TURN:]}\n" for each in earlier[-_TURNS_IN_MIND:]]
    context += [f"Reply: {one_line(without_citations(each.answer))[:_LONGEST_TURN]}\n" for each in earlier[-1:]]
    numbered = " ".join(f"({number}) {one_line(sentence)}" for number, sentence in enumerate(sentences, 1))
    prompt = worked_examples(f"{''.join(context)}Request: {numbered}\n")
    written = calls.write(prompt, _TOKENS_A_SENTENCE * len(sentences), _grammar(len(sentences)))
    if written.cut_off:
        raise ModelError("The model's reply was cut off.")
    stated: dict[tuple[int, RequirementKind], tuple[Requirement, list[Need]]] = {}
    for number, label, text in dict.fromkeys(_LINE.findall(written.text)):
        if label == "background" or not 0 < int(number) <= len(sentences):
            continue
        # A sentence that brings no question of its own, such as "Names only", is about the reply's form.
        if label in _KINDS and any(need.question == text for _, needs in stated.values() for need in needs):
            label = "style"
        key = int(number), _KINDS.get(label, "rule")
        requirement, needs = stated.get(key) or (Requirement(id=0, words=sentences[key[0] - 1], kind=key[1]), [])
        if label in _KINDS:
            timed, sent = label in _MAY_BE_TIMED, label == "sent"
            needs.append(Need(id=0, kind=NEED_KINDS[key[1]], question=text, serves=(), timed=timed, sent=sent))
        stated[key] = _with_demand(requirement, label, text), needs
    for number, sentence in enumerate(sentences, 1):
        # Whatever the model made of it, a question is never passed over.
        kinds = {kind for at, kind in stated if at == number}
        if sentence.endswith(("?", "？")) and (not kinds or (kinds == {"rule"} and QUESTION_WORD.found_in(sentence))):
            stated[number, "lookup"] = Requirement(id=0, words=sentence, kind="lookup"), []
    return [stated[key] for key in sorted(stated, key=lambda key: key[0])]


def _grammar(sentences: int) -> str:
    """Each sentence in turn gets one line of any kind, and then a line for each further demand on the reply's form."""
    form = rf"(leave out|must say): [^\n]{{1,60}}|layout: ({'|'.join(get_args(Format))})|length: {_LENGTH}"
    first = rf"({'|'.join(_KINDS)}): [^\n]{{2,160}}|style|background|{form}"
    lines = (rf"{number} ({first})\n({number} ({form})\n){{0,3}}" for number in range(1, sentences + 1))
    return rf"start: /{''.join(lines)}\n/"


def _with_demand(rule: Requirement, label: str, text: str) -> Requirement:
    phrase = text.strip(" \"'“”.")
    if label == "layout" and text in get_args(Format):
        return replace(rule, format=cast(Format, text))
    if label == "leave out":
        return replace(rule, narrows=True, exclusions=(*rule.exclusions, phrase))
    if label == "must say":
        return replace(rule, required=(*rule.required, phrase))
    if label == "length" and (length := re.fullmatch(_LENGTH, text)):
        bound, count, unit, each = length[1], int(length[2]), cast(LengthUnit, length[3]), bool(length[4])
        least = count if bound in ("at least", "exactly") else None
        most = {"at least": None, "under": count - 1}.get(bound, count)
        return replace(rule, limits=(*rule.limits, Limit(unit, least, most, each)))
    return rule


def _earlier_rules(calls: Calls, request: Request) -> Iterator[Requirement]:
    said = [*(turn.question for turn in request.earlier), request.question]
    for at, turn in enumerate(request.earlier):
        # A saved answer remembers its requirements. A turn that comes without them is asked about afresh.
        own = [each for each in turn.requirements if not each.earlier]
        own = own or [each for each, _ in _stated(calls, turn.question, request.earlier[:at])]
        since = " / ".join(one_line(text)[:_LONGEST_TURN] for text in said[at + 1 :][-6:])
        # A turn that holds nothing but rules was meant to last, so the model must be sure that it no longer does.
        bar = 0.1 if all(each.kind == "rule" for each in own) else 0.5
        for rule in own:
            if rule.kind == "rule" and not _has_lapsed(rule, request.earlier[at + 1 :]):
                case = f"Rule: {one_line(rule.words)}\nSaid since: {since}\nThe rule still holds?"
                prompt = after_examples("ask.rule", "Say whether each rule still holds.", _STILL_HOLDS, case)
                if calls.chance(prompt) > bar:
                    yield replace(rule, earlier=True, status="not_checked", note="")


def _has_lapsed(rule: Requirement, later: Sequence[Answer]) -> bool:
    return any(turn.requirements and all(kept.words != rule.words for kept in turn.requirements) for turn in later)


def _is_replaced(rule: Requirement, later: Sequence[Requirement]) -> bool:
    """A later format, or a later limit of the same kind, takes the place of an earlier turn's."""

    def settings(requirement: Requirement) -> set[object]:
        limits = {(limit.unit, limit.per_item) for limit in requirement.limits}
        return {*limits, requirement.words, *(["format"] if requirement.format else [])}

    return any(settings(rule) & settings(other) for other in later)
