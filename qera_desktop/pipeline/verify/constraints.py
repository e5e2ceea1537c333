"""What code can measure in a reply, citations aside: its length, its layout and the strings in it."""

import json
import re
from collections.abc import Iterator

from qera_desktop.pipeline.cues import Cue
from qera_desktop.pipeline.results import Format, LengthUnit, Limit, Requirement
from qera_desktop.pipeline.verify.citations import without_citations
from qera_desktop.text.tokenize import LIST_MARKER, occurrences, says, sentences, words

EXCEPTING = Cue(
    """except excluding apart_from aside_from other_than besides not_counting not_including leaving_out ignoring
    excepto salvo aparte_de sin_contar außer abgesehen_von sauf à_part"""
)
TABLE_RULE = re.compile(r"^(?=.*\|)(?=.*-)[ \t|:-]+$", re.MULTILINE)
HEADING = re.compile(r"^#{1,6} .*", re.MULTILINE)
_LAYOUTS = {
    "bullets": re.compile(r"^[ \t]*[-*•+] ", re.MULTILINE),
    "numbered": re.compile(r"^[ \t*#]*\d+[.)]\** ", re.MULTILINE),
    "table": TABLE_RULE,
}
# Chinese and Japanese are counted by the character.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\s|\u3040-\u30ff\u3400-\u9fff]+")


def list_items(reply: str) -> list[str]:
    return [line[marker.end() :] for line in reply.splitlines() if (marker := LIST_MARKER.match(line))]


def length(reply: str, unit: LengthUnit) -> int:
    """Headings are no sentences, and the items of an inner list are no bullets."""
    reply = without_citations(reply)
    if unit == "words":
        return sum(any(map(str.isalnum, word)) for word in _WORD.findall(LIST_MARKER.sub("", reply)))
    if unit == "sentences":
        body = HEADING.sub("", reply)
        return sum(any(map(str.isalnum, body[start:end])) for start, end in sentences(body))
    indents = [len(marker) - len(marker.lstrip()) for marker in LIST_MARKER.findall(reply.expandtabs(4))]
    outermost = min(indents, default=0)
    return sum(indent < outermost + 2 for indent in indents)


def broken_limit(reply: str, limit: Limit) -> str | None:
    """A per-item limit holds for each item of a list, and says nothing about the whole."""
    for text in list_items(reply) if limit.per_item else [reply]:
        count = length(text, limit.unit)
        has = f"{'An item' if limit.per_item else 'It'} has {count} {limit.unit[:-1] if count == 1 else limit.unit}"
        if limit.most is not None and count > limit.most:
            return f"{has}, and you allowed {limit.most}."
        if limit.least is not None and count < limit.least:
            return f"{has}, and you asked for {limit.least}."
    return None


def has_format(reply: str, format: Format) -> bool:
    if format == "prose":
        return not list_items(reply) and not TABLE_RULE.search(reply)
    if format != "json":
        return bool(_LAYOUTS[format].search(reply))
    fenced = reply.split("```")[1:2]
    body = fenced[0].removeprefix("json") if fenced else reply
    return _is_json(body) or _is_json(without_citations(body))


def is_measurable(requirement: Requirement) -> bool:
    return bool(requirement.limits or requirement.format or requirement.required or requirement.exclusions)


def breaches(reply: str, requirement: Requirement) -> Iterator[tuple[object, str]]:
    """Each measurable demand that the reply fails, with the failure in words."""
    for limit in requirement.limits:
        if failure := broken_limit(reply, limit):
            yield limit, failure
    if requirement.format and not has_format(reply, requirement.format):
        yield requirement.format, f"It is not laid out as {requirement.format}."
    plain = without_citations(reply)
    for phrase in requirement.required:
        if not says(plain, phrase):
            yield phrase, f'It lacks "{phrase}".'
    for phrase in requirement.exclusions:
        if _mentions(plain, phrase, requirement):
            yield phrase, f'It mentions "{phrase}", which you ruled out.'


def _is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict | list)
    except ValueError, RecursionError:
        return False


def _mentions(reply: str, phrase: str, requirement: Requirement) -> bool:
    """Whoever asks "Who apart from Maya?" may be told "Apart from Maya, ..."."""
    may_echo = EXCEPTING.found_in(requirement.words)
    for start, _ in occurrences(phrase, reply):
        before = " ".join(token.word for token in words(reply[max(0, start - 40) : start])[-3:])
        if not (may_echo and EXCEPTING.found_in(before)):
            return True
    return False
