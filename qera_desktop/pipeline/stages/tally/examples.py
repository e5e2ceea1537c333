"""Picks the worked examples that are most like a request."""

import re
from collections import Counter
from collections.abc import Container, Iterable
from functools import cache
from importlib.resources import files
from itertools import pairwise
from math import log, sqrt

from msgspec import Struct
from rapidfuzz.distance import OSA
from rapidfuzz.process import extractOne

from qera_desktop.pipeline.stages.tally.mentions import Mention
from qera_desktop.text.tokenize import stem, words

_MARKED = re.compile(r"\{(\w) ([^}]*)\}")
_NEAREST = 6


class Example(Struct, frozen=True):
    offered: str
    always: bool
    request: str
    asks_for: str
    features: frozenset[str]


def standing(offered: Container[str]) -> list[Example]:
    return [example for example in _examples() if example.always and example.offered in offered]


def nearest(text: str, mentions: Iterable[Mention], offered: Container[str]) -> list[tuple[Example, float]]:
    """With their likeness from 0 to 1, the most alike last. Names, dates and numbers count by their kind alone."""
    for mention in sorted(mentions, key=lambda mention: -mention.start):
        text = f"{text[: mention.start]}{{{mention.kind[0]} }}{text[mention.end :]}"
    weights = _weights()
    features = _features(_respelled(text)) & weights.keys()

    def size(features: Iterable[str]) -> float:
        return sqrt(sum(weights[feature] for feature in features))

    likeness = [
        (example, size(features & example.features) ** 2 / (size(features) * size(example.features) or 1))
        for example in _examples()
        if example.offered in offered
    ]
    return sorted(likeness, key=lambda pair: pair[1])[-_NEAREST:]


def _respelled(text: str) -> str:
    """Mends a slip of the finger in a word that the examples know."""

    def mended(word: re.Match[str]) -> str:
        if stem(word[0].lower()) in _weights():
            return word[0]
        near = extractOne(word[0].lower(), _vocabulary(), scorer=OSA.distance, score_cutoff=1)
        return near[0] if near and (len(word[0]) > 6 or sorted(near[0]) == sorted(word[0].lower())) else word[0]

    return re.sub(r"[A-Za-z]{4,}", mended, text)


@cache
def _vocabulary() -> list[str]:
    return sorted({token.word for example in _examples() for token in words(example.request)})


def _features(marked: str) -> frozenset[str]:
    stems = ["^", *(stem(token.word) for token in words(_MARKED.sub(r" zz\1 ", marked)))]
    return frozenset([*stems, *map(" ".join, pairwise(stems))])


@cache
def _examples() -> list[Example]:
    lines = files(__package__).joinpath("examples.txt").read_text("utf-8").splitlines()
    rows = (line.split("|") for line in lines if not line.startswith("#"))
    return [
        Example(when[0], "*" in when, _MARKED.sub(r"\2", request), asks_for, _features(request))
        for when, request, asks_for in rows
    ]


@cache
def _weights() -> dict[str, float]:
    counts = Counter(feature for example in _examples() for feature in example.features)
    return {feature: log(len(_examples()) / count) for feature, count in counts.items()}
