"""Stage 4: one call writes the draft, from the thread or else from the whole material."""

import re
from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct

from qera_desktop.pipeline.calls import Calls
from qera_desktop.pipeline.context.prompt import Reading
from qera_desktop.pipeline.results import Requirement, RequirementKind
from qera_desktop.pipeline.stages.judge import chance_of_not_found
from qera_desktop.pipeline.verify.citations import keep_valid_citations, without_citations
from qera_desktop.text.tokenize import one_line, sentences, words

NOTHING_FOUND = "I could not find this in the sources."
_OPENINGS = {"bullets": "-", "numbered": "1."}
_LENGTHS: dict[RequirementKind, str] = {
    "list": "Give every item, in few words each.",
    "classification": "Give every item, in few words each.",
    "timeline": "Give each step in a short line, oldest first.",
    "summary": "Give the main points, in a short line each.",
    "write": "Write only the text itself, and keep it short.",
}
# Nothing invites "the messages do not say": a small model then says it of half of what they do say.
_PROTOCOL = "Use my language, with no preamble."


class Draft(Struct, frozen=True):
    text: str
    not_found: bool = False
    cut_off: bool = False


def write_draft(
    calls: Calls,
    reading: Reading,
    question: str,
    requirements: Sequence[Requirement],
    facts: Sequence[str],
    on_text: Callable[[str], None],
) -> Draft:
    """`facts` are what code has worked out. Code adds the citations too, once it knows what each claim rests on."""
    text = "\n\n".join(filter(None, ["\n".join(facts), question, f"({' '.join(_guidance(requirements))})"]))
    format = next((requirement.format for requirement in requirements if requirement.format), "")
    most = min(reading.longest_reply, _most_tokens(requirements, reading.tokens(reading.material)))
    opening = _OPENINGS.get(format, "")
    draft = write_reply(calls, reading, text, lambda text: on_text(without_citations(text)), opening, most)
    reply = without_citations(draft.text)
    return Draft(reply, cut_off=draft.cut_off) if words(reply) else Draft(NOTHING_FOUND, not_found=True)


def says_not_found(calls: Calls, question: str, reply: str) -> bool:
    """A long reply says more than that it does not know."""
    return len(sentences(reply)) <= 3 and chance_of_not_found(calls, question, reply) >= 0.6


def write_reply(
    calls: Calls,
    reading: Reading,
    text: str,
    on_text: Callable[[str], None],
    opening: str = "",
    most: int | None = None,
) -> Draft:
    pieces = [opening]

    def tidy() -> str:
        return keep_valid_citations("".join(pieces), reading.material.records).strip()

    def stream(piece: str) -> None:
        pieces.append(piece)
        on_text(tidy())

    prompt = reading.prompt("answer", text, opening, with_turns=True)
    written = calls.write(prompt, most or reading.longest_reply, on_text=stream)
    pieces[1:] = [written.text]
    return Draft(_without_repeats(tidy()) if written.cut_off else tidy(), cut_off=written.cut_off)


def _most_tokens(requirements: Sequence[Requirement], read: int) -> int:
    """A model that loses its way can go on for many minutes. No list needs to be much longer than half its source."""
    asked_for = max((limit.least or 0 for each in requirements for limit in each.limits), default=0)
    kinds = [each.kind for each in requirements if each.kind != "rule"]
    if asked_for or not kinds or "write" in kinds:
        return max(read, 700, 4 * asked_for)
    return max(300, read // 2) if any(kind in _LENGTHS for kind in kinds) else 120 * (1 + len(kinds))


def _guidance(requirements: Sequence[Requirement]) -> Iterator[str]:
    """The user's own rules come last, and outrank ours on length."""
    if not any(requirement.limits for requirement in requirements):
        kinds = [requirement.kind for requirement in requirements if requirement.kind != "rule"]
        if longer := [_LENGTHS[kind] for kind in kinds if kind in _LENGTHS]:
            yield from dict.fromkeys(longer)
        elif kinds:
            # Given more room, a small model fills it with claims that nobody asked for.
            yield "Reply in one sentence." if len(kinds) == 1 else f"Reply in {len(kinds)} sentences."
    yield _PROTOCOL
    yield from (one_line(requirement.words) for requirement in requirements if requirement.earlier)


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
        if len(spans) >= 4:
            kept.append(line[: spans[0][0]] + " ".join(filter(is_new, (line[start:end] for start, end in spans))))
        elif is_new(line):
            kept.append(line)
    return "\n".join(kept).strip()
