"""Stage 5: each claim of the reply is held against the records that it rests on, and against what came later."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from qera_desktop.pipeline.calls import Calls
from qera_desktop.pipeline.context.render import Material
from qera_desktop.pipeline.results import Need, Requirement
from qera_desktop.pipeline.stages import judge
from qera_desktop.pipeline.stages.gather.threads import LONG_THREAD, Relevance
from qera_desktop.pipeline.verify.constraints import HEADING, TABLE_RULE, breaches
from qera_desktop.pipeline.verify.grounding import Support
from qera_desktop.pipeline.verify.values import implied_values, known_values, values_in
from qera_desktop.text.tokenize import one_line, says, sentences, words

MOST_CLAIMS = 12
SUPPORTED, OVERRULED, BEARS = 0.75, 0.3, 0.8
"""The chances from which the model's yes is believed. A doubt is cheap, so little is needed for one."""
_BASELESS = 0.15
_MOST_CITED, _MOST_LATER, _MOST_LEFT_OUT = 3, 5, 6
_NEARLY_AS_GOOD = 0.7
_GLANCED_AT, _ON_THE_SUBJECT = 0.5, 1.0
_FEW_WORDS = 5

FlawKind = Literal["outdated", "unsupported", "missing", "wrong", "form"]


class Claim(Struct, frozen=True):
    """A sentence or a list item of the reply."""

    text: str
    records: tuple[int, ...] = ()
    """Those that it rests on, if anything supports it."""
    verdict: Literal["unchecked", "verified", "unsupported", "outdated"] = "unchecked"
    overruled_by: int | None = None
    baseless: bool = False
    """The model is sure that its likeliest records do not say it."""


class Flaw(Struct, frozen=True):
    kind: FlawKind
    sentence: str
    """The stretch of the draft to be replaced. Empty where something is to be added."""
    reason: str
    culprit: str = ""
    """The words of that stretch that are at fault."""
    records: tuple[int, ...] = ()
    """The evidence that a repair is written from."""


class Checker:
    """`threads` are the needs' records, best first. `worked_out` is what code computed from a record."""

    def __init__(
        self,
        calls: Calls,
        material: Material,
        relevance: Relevance,
        support: Support,
        threads: Mapping[Need, Sequence[int]],
        worked_out: Mapping[int, Sequence[str]],
    ) -> None:
        self._calls, self._material, self._relevance, self._support = calls, material, relevance, support
        self._threads, self._worked_out = threads, worked_out
        self._question = " ".join(need.question for need in threads)
        self._order = material.in_time_order(material.records)
        self.cited, self.checked = cache(self._cited), cache(self._checked)
        self._known_in = cache(self._values_of)

    def line(self, number: int) -> str:
        sent = self._material.sent(number) if any(need.sent for need in self._threads) else ""
        return " ".join(
            [self._material.body(number) + sent, *(f"({fact})" for fact in self._worked_out.get(number, ()))]
        )

    def flaws(self, claims: Sequence[Claim]) -> Iterator[Flaw]:
        """Only those that the evidence can mend. Any other doubtful claim stays as it is, and is marked."""
        for claim in claims:
            if claim.overruled_by:
                records = tuple(self._material.in_time_order([*claim.records, *self._later(claim)]))
                yield Flaw("outdated", claim.text, "A later message changes this.", records=records)
            elif invented := [claim.text[slice(*span)] for span in self._support.unsupported(claim.text)]:
                evidence = tuple(self._worked_out) or self._answering()[:_MOST_CITED]
                reason = f'"{invented[0]}" is in neither the sources, the request nor a tally.'
                yield Flaw("unsupported", claim.text, reason, invented[0], evidence)
            elif claim.baseless and len(claims) == 1 and not self._answering():
                yield Flaw("unsupported", claim.text, "The check found no record that answers this.")

    def left_out(self, claims: Sequence[Claim]) -> Iterator[Flaw]:
        """Records that hold an item of a list, and that no claim draws on."""
        used = {number for claim in claims for number in (*claim.records, claim.overruled_by)}
        for need, thread in self._threads.items():
            if need.kind == "enumerate" and not need.broad:
                for number in [number for number in thread if number not in used][:_MOST_LEFT_OUT]:
                    if judge.chance_of_bearing(self._calls, need.question, self.line(number)) >= BEARS:
                        yield Flaw("missing", "", "An item in the sources is missing from the answer.", "", (number,))

    def _answering(self) -> tuple[int, ...]:
        """Among the best records of each thread, those that may hold an answer. Any may go into a figure."""
        return tuple(
            dict.fromkeys(
                number
                for need, thread in self._threads.items()
                for number in thread[:_MOST_CITED]
                if need.kind in ("count", "compute")
                or judge.chance_of_bearing(self._calls, need.question, self.line(number)) >= BEARS
            )
        )

    def _cited(self, text: str) -> Claim:
        """The records that the model looks at most as it reads the claim, and those that hold its names and figures."""
        scores = self._relevance.to(self._in_full(text))
        ranked = sorted(scores, key=lambda number: -scores[number])
        near = [*dict.fromkeys([*ranked[:12], *(n for thread in self._threads.values() for n in thread)])]
        asked = known_values(self._question)
        values = [value for value in values_in(text) if not value.is_among(asked)]
        best = [number for number in ranked[:2] if scores[number] >= _NEARLY_AS_GOOD * scores[ranked[0]]] or ranked[:1]
        best = [number for number in best if any(value.is_among(self._known_in(number)) for value in values)] or best
        for value in values:
            if not any(value.is_among(self._known_in(number)) for number in best):
                best += [number for number in near if value.is_among(self._known_in(number))][:1]
        return Claim(text, tuple(sorted(best[: _MOST_CITED + 1], key=self._order.index)))

    def _checked(self, text: str) -> Claim:
        claim, said = self.cited(text), self._in_full(text)
        lines = [self.line(number) for number in self._with_what_they_answer(claim.records)]
        if self._support.unsupported(text):
            return Claim(text, (), "unsupported")
        if (
            not self._is_a_listed_item(claim)
            and (chance := judge.chance_of_support(self._calls, said, lines)) < SUPPORTED
        ):
            return Claim(text, (), "unsupported", baseless=chance < _BASELESS)
        # A history is meant to tell of what was later changed.
        for number in () if all(need.broad for need in self._threads) else self._later(claim):
            if judge.chance_of_overruling(self._calls, said, self.line(number)) >= OVERRULED:
                return replace(claim, verdict="outdated", overruled_by=number)
        return replace(claim, verdict="verified")

    def _is_a_listed_item(self, claim: Claim) -> bool:
        """A bare item is no sentence to agree with. Its record must hold its words, and bear on the list."""
        lists = [need.question for need in self._threads if need.kind == "enumerate" and not need.broad]
        holding = [number for number in claim.records if says(self._material.records[number].text, claim.text)]
        if not (lists and holding) or len(words(claim.text)) >= _FEW_WORDS:
            return False
        return judge.chance_of_bearing(self._calls, lists[0], self.line(holding[0])) >= 0.5

    def _later(self, claim: Claim) -> list[int]:
        """What followed on the claim's subject or the question's, likeliest first."""
        texts = [self._in_full(claim.text), *(need.question for need in self._threads)]
        direct = [self._relevance.to(text) for text in texts]
        around = [self._relevance.with_neighbours(text) for text in texts]
        # Scores are relative, so in a material that is all on the subject none stands out.
        small = len(self._order) <= 2 * LONG_THREAD
        # A correction that the claim takes its figure from does not overrule it.
        figures = [value for value in values_in(claim.text) if value.kind != "name"]
        own = {n for n in claim.records if figures and all(value.is_among(self._known_in(n)) for value in figures)}
        own -= {n for n in own if any(value.is_among(self._known_in(claim.records[0])) for value in figures)}
        later = {
            number: max(scores[number] for scores in around)
            for number in self._order[self._order.index(claim.records[0]) + 1 :]
            if number in direct[0]
            and number not in own
            and (small or max(scores[number] for scores in direct) >= _GLANCED_AT)
        }
        ranked = sorted(later, key=lambda number: -later[number])[:_MOST_LATER]
        return [number for number in ranked if later[number] >= _ON_THE_SUBJECT or small]

    def _with_what_they_answer(self, numbers: Sequence[int]) -> list[int]:
        """A reply of a few words means nothing without the message before it."""
        material = self._material
        terse = [n for n in numbers if len(words(material.records[n].text)) < _FEW_WORDS and material.follows(n)]
        return material.in_time_order([*numbers, *(number - 1 for number in terse)])

    def _values_of(self, number: int) -> set[object]:
        line = self.line(number)
        return {*known_values(line), *implied_values(line)}

    def _in_full(self, text: str) -> str:
        """A bare name or figure is a claim only together with its question."""
        return f"{self._question} {one_line(text)}" if len(words(text)) < _FEW_WORDS else one_line(text)


def claims_in(reply: str, only_specifics: bool = False) -> list[str]:
    """Without lead-ins and headings. With `only_specifics`, without a greeting or whatever else names nothing."""
    lines = reply.splitlines()
    headers = {line for line, below in pairwise(lines) if TABLE_RULE.match(below)}
    spoken = (line for line in lines if line not in headers and not HEADING.match(line))
    found = (line[start:end] for line in spoken for start, end in sentences(line))
    claims = [text for text in found if words(text) and (values_in(text) or not text.rstrip("* ").endswith((":", ",")))]
    return list(dict.fromkeys(text for text in claims if not only_specifics or values_in(text)))


def against_form(reply: str, written: str, requirements: Sequence[Requirement]) -> Iterator[Flaw]:
    for requirement in requirements:
        for _, failure in breaches(reply, requirement):
            yield Flaw("form", written, f'{failure} You said: "{one_line(requirement.words)}"')
