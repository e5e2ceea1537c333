"""Whether a short answer holds what its task expects. A rough gauge, not a style guide."""

import math
import re
from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta, Struct

# Both bounds keep an answer from scoring by pasting its sources or inputs.
_MOST_WORDS = 200
_MOST_NUMBERS_IN_A_VERDICT = 8
_ROUNDING = 0.051

_CITATION = re.compile(r"\[\d+(?:, ?\d+)*\]")
_AFTERNOON = re.compile(r"\b(?P<hour>\d{1,2}):(?P<minute>\d\d) ?p\.?m\b", re.IGNORECASE)
_THOUSANDS_COMMA = re.compile(r"(?<=\d),(?=\d{3}\b)")
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")
_BULLET = re.compile(r"\s*[-*•]\s")
_DENIALS = "cannot|never|no|nobody|not|nothing|n't"
_TELLING = "appear|contain|find|found|hold|includ|information|mention|record|said|say|specif|state"
_NOT_IN_THE_SOURCES = re.compile(rf"\b(?:{_DENIALS})\b[^.]{{0,50}}\b(?:{_TELLING})", re.IGNORECASE)


class Expect(Struct, frozen=True, forbid_unknown_fields=True):
    """Every entry that is given must hold."""

    number: float | None = None
    """Stands in the first or the last line."""
    all: tuple[str, ...] = ()
    first_of: Annotated[tuple[str, ...], Meta(min_length=1)] | None = None
    """The right phrase, then the rivals that must not come before it."""
    max_words: int | None = None
    bullets: int | None = None
    absent: bool | None = None

    def __post_init__(self) -> None:
        if self.absent is False:
            raise ValueError("`absent` must be true or left out")


def is_solved(expect: Expect, answer: str, not_found: bool = False) -> bool:
    return all(verdicts(expect, answer, not_found))


def without_citations(answer: str) -> str:
    return _CITATION.sub("", answer).replace("’", "'")


def says_not_found(line: str) -> bool:
    return _NOT_IN_THE_SOURCES.search(line.replace("n't", " not")) is not None


def verdicts(expect: Expect, answer: str, not_found: bool) -> Iterator[bool]:
    text = _AFTERNOON.sub(lambda time: f"{12 + int(time['hour']) % 12}:{time['minute']}", without_citations(answer))
    words = len(text.split())
    lines = [line for line in text.splitlines() if line.strip()]
    opening, closing = (lines[0], lines[-1]) if lines else ("", "")
    yield words <= _MOST_WORDS
    yield all(_place(phrase, text) < math.inf for phrase in expect.all)
    if expect.number is not None:
        yield states(expect.number, opening) or states(expect.number, closing)
    if expect.first_of:
        right, *rivals = (_place(phrase, text) for phrase in expect.first_of)
        yield right < min(rivals, default=math.inf)
    if expect.max_words is not None:
        yield words <= expect.max_words
    if expect.bullets is not None:
        yield len([line for line in lines if _BULLET.match(line)]) == expect.bullets
    if expect.absent:
        yield not_found or says_not_found(opening)


def _place(phrase: str, text: str) -> float:
    """A phrase may run on into letters ("peanuts") but not into digits."""
    match = re.search(r"(?<!\w)" + re.escape(phrase) + r"(?!\d)", text, re.IGNORECASE)
    return match.start() if match else math.inf


def states(number: float, line: str) -> bool:
    written = re.findall(r"\d+(?:\.\d+)?", _DECIMAL_COMMA.sub(".", _THOUSANDS_COMMA.sub("", line)))
    slack = _ROUNDING if number % 1 else 1e-9
    return len(written) <= _MOST_NUMBERS_IN_A_VERDICT and any(abs(float(each) - number) < slack for each in written)
