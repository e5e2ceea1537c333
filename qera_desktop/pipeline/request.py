"""What the user typed. Nothing else counts as their words: not imported or pasted material, and not earlier replies."""

import re
from collections.abc import Sequence
from datetime import date
from itertools import pairwise

from msgspec import Struct

from qera_desktop.errors import QeraError
from qera_desktop.pipeline.cues import AND, HOW_MANY, QUESTION_WORD, topics
from qera_desktop.pipeline.results import Answer
from qera_desktop.text.tokenize import sentences, words

LONGEST_QUESTION = 8_000
MOST_PARTS = 12


class Request(Struct, frozen=True):
    question: str
    earlier: Sequence[Answer]
    today: date

    @property
    def user_words(self) -> str:
        return "\n".join([*(turn.question for turn in self.earlier), self.question])


def clean_question(question: str) -> str:
    question = question.encode(errors="replace").decode().strip()
    if not words(question):
        raise QeraError("Type a question first.")
    if len(question) > LONGEST_QUESTION:
        raise QeraError(
            f"A question can hold {LONGEST_QUESTION:,} characters, and this one has {len(question):,}. "
            "Import long text as a source, then ask about it."
        )
    return question


def parts(turn: str) -> list[str]:
    """A turn's sentences, and the questions that an "and" joins within one, each verbatim."""
    spans = []
    for start, end in sentences(turn):
        sentence = turn[start:end]
        tokens, begun = words(sentence), 0
        for joint, following in pairwise(tokens):
            joins = joint.word in AND and following.word in QUESTION_WORD
            # "Where and when do we meet?" is one question, and so is "Who paid, and when?"
            # Nor can "how many runs and how many swims in May?" lose the month from its first half.
            joins &= not any(token.word in QUESTION_WORD for token in words(sentence[: joint.start])[-1:])
            stub = HOW_MANY.match(sentence, begun) and len(words(sentence[begun : joint.start])) < 4
            if (
                joins
                and not stub
                and topics(sentence[begun : joint.start])
                and len(words(sentence[following.start :])) > 2
            ):
                spans.append((start + begun, start + joint.start))
                begun = following.start
        spans.append((start + begun, end))
    spans = [span for span in spans if words(turn[slice(*span)])]
    if len(spans) > MOST_PARTS:
        spans[MOST_PARTS - 1 :] = [(spans[MOST_PARTS - 1][0], spans[-1][1])]
    return [re.sub(r"[\s,;¿]+$", "", turn[start:end]) for start, end in spans]
