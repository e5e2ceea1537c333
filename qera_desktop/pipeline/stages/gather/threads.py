"""A need's thread: the records on its subject, oldest first.

Once the model has read the material, a question costs only its own few tokens, and the records that the model looks
back at while reading it are the ones that bear on it, in whatever words or language. Some records draw attention
whatever is asked, so each is measured against a question that is about nothing.
"""

from collections.abc import Sequence
from datetime import timedelta
from functools import cache, cached_property
from math import exp, log
from statistics import fmean, pstdev

from qera_desktop.pipeline.calls import Calls
from qera_desktop.pipeline.context.prompt import Reading
from qera_desktop.pipeline.cues import topics
from qera_desktop.pipeline.results import Need
from qera_desktop.text.numbers import find_numbers
from qera_desktop.text.tokenize import one_line

Scores = dict[int, float]
"""By record number, in standard deviations from the material's mean."""

SHORT_THREAD, LONG_THREAD = 14, 20
_ABOUT_NOTHING = "What is the answer to my question?"
_LONGEST_QUERY = 600
# A reply such as "the other one then" draws little attention itself, so it takes some from the talk around it.
_NEIGHBOURS, _FROM_NEIGHBOURS, _FADING, _SITTING = 6, 0.5, 0.75, timedelta(hours=3)
_FAINTEST = 0.5
_MOST_AMOUNTS = 16


class Relevance:
    """How much each record of the material bears on a text."""

    def __init__(self, calls: Calls, reading: Reading) -> None:
        self._calls, self._reading = calls, reading
        self.to, self.with_neighbours = cache(self._to), cache(self._with_neighbours)

    def _to(self, text: str) -> Scores:
        material = self._reading.material
        if not any(self._usual.values()):
            # A model without attention leaves only the words to go by.
            wanted = topics(text)
            shared = {number: wanted & material.topics[number] for number in self._usual}
            return _standardised({n: sum(material.rarity[word] for word in words) for n, words in shared.items()})
        shares = self._shares(one_line(text)[-_LONGEST_QUERY:])
        return _standardised({n: log((shares[n] + 1e-9) / (usual + 1e-9)) for n, usual in self._usual.items()})

    def _with_neighbours(self, text: str) -> Scores:
        own, records = self.to(text), self._reading.material.records

        def share(number: int, other: int) -> float:
            one, two = records[number], records[other]
            if one.source != two.source or one.kind != "message":
                return 0.0
            times = [record.time.replace(tzinfo=None) for record in (one, two) if record.time]
            return _FADING ** abs(number - other) * exp((min(times) - max(times)) / _SITTING if times else 0)

        def lent(number: int) -> float:
            near = (n for n in range(number - _NEIGHBOURS, number + _NEIGHBOURS + 1) if n != number and n in own)
            return sum(share(number, other) * max(0.0, own[other]) for other in near)

        return _standardised({number: score + _FROM_NEIGHBOURS * lent(number) for number, score in own.items()})

    @cached_property
    def _usual(self) -> Scores:
        return self._shares(_ABOUT_NOTHING)

    def _shares(self, text: str) -> Scores:
        lines = self._calls.attend(self._reading.prompt("gather.attend", text))
        return self._reading.by_record(lines)


def thread_for(need: Need, question: str, relevance: Relevance, reading: Reading, needs: int = 1) -> list[int]:
    """Best first. `question` is the user's own, which has so many `needs`. A small material is its own thread."""
    material = reading.material
    size = LONG_THREAD if need.kind == "enumerate" else SHORT_THREAD
    # Every record that is beside the point misleads, so several needs share their room.
    size = size * (needs + 1) // (2 * needs)
    scores = _highest([relevance.with_neighbours(text) for text in dict.fromkeys([question, need.question])])
    ranked = sorted(scores, key=lambda number: -scores[number])
    if len(ranked) <= LONG_THREAD:
        return ranked
    thread = [number for number in ranked[:size] if scores[number] >= _FAINTEST]
    if need.kind == "compute":
        # A total is only as good as its list of amounts, and code can tell where those are.
        amounts = [n for n in ranked if any(number.unit for number in find_numbers(material.records[n].text))]
        thread += [number for number in amounts[:_MOST_AMOUNTS] if number not in thread]
    return thread


def _highest(several: Sequence[Scores]) -> Scores:
    return {number: max(scores[number] for scores in several) for number in several[0]}


def _standardised(scores: Scores) -> Scores:
    mean, spread = (fmean(scores.values()), pstdev(scores.values())) if scores else (0.0, 0.0)
    return {number: (score - mean) / (spread or 1.0) for number, score in scores.items()}
