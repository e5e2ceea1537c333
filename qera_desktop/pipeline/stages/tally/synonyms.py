"""Which value or column a word means, where the data calls it something else.

The candidates are scored and never listed in the prompt: a small model would pick the first, whatever the word.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from rapidfuzz.distance import OSA

from qera_desktop.engine.model import Prompt
from qera_desktop.pipeline.calls import Calls, after_examples
from qera_desktop.pipeline.cues import topics
from qera_desktop.pipeline.stages.tally.subjects import Subject
from qera_desktop.text.tokenize import folded, one_line

_SYNONYMS = """
lorries = van
kittens = cat
supper = dinner
flew = flight
physician = doctor
"""
_BASE_FORMS = """
flew -> fly
sailing -> sail
lorries -> lorry
feeding time -> feeding time
perros -> dog
gekocht -> cook
lunch -> lunch
skated -> skate
"""
_NO_VALUE = ("entry", "item", "time", "amount", "record", "do", "use")
_AFFIRMATIVE = ("yes", "y", "true", "x", "ja", "sí", "si", "oui")
_UNHEARD = re.compile(r"\B[aeiouy]\B|(.)(?=\1)")
"""Inner vowels and doubled letters, in which the spellings of one name differ."""
_FAINTEST = -10.0
_UNRELATED = -2.0
_POSSIBLE = 0.5
_CLEAR = 2.0
_CERTAIN = 9.0
_VALUES_SCORED = 1_000
_VALUES_OFFERED = 3
_COLUMNS_SCORED = 20

_Value = tuple[str, str]
"""A column, or "" for the sender, and one of its values."""


def affirmatives(column: str, subject: Subject) -> tuple[str, ...]:
    """How a yes-or-no column says yes. Empty for any other column."""
    values = subject.values.get(column, ())
    return tuple(value for value in values if value.casefold() in _AFFIRMATIVE) if len(values) <= 2 else ()


def closest_values(
    calls: Calls, term: str, base: str, subject: Subject
) -> Iterator[tuple[str, tuple[str, ...], float]]:
    """The values that the model takes a term to mean, each with its lead over meaning no value at all.

    The likeliest come first, alone and then together: "food" may be both Groceries and Restaurants.
    """
    columns = sorted({**subject.values, "": subject.people}.items(), key=lambda column: len(column[1]))
    values = [(column, value) for column, found in columns for value in found if len(value) <= 60][:_VALUES_SCORED]
    if not values:
        return
    # An inflected verb is close to every other verb, so its base form is tried first.
    ranked = [(value, _CERTAIN) for value in values if topics(base) and topics(value[1]) == topics(base)]
    if not ranked and base and term.lower().endswith(("ed", "ing")) and base != term.lower():
        ranked = [pair for pair in _ranked(calls, base, values, subject) if pair[1] >= _CLEAR]
    spelled = [(value, lead) for value in values if (lead := _lead_by_spelling(term, value[1]))]
    for pair in sorted([*spelled, *_ranked(calls, term, values, subject)], key=lambda pair: -pair[1]):
        ranked += [] if pair[0] in dict(ranked) else [pair]
    # The best of a bad lot would be the model's sure choice, were it offered.
    if not (ranked := [pair for pair in ranked if pair[1] > _UNRELATED]):
        return
    for (column, value), lead in ranked[:_VALUES_OFFERED]:
        yield column, (value,), lead
    column = ranked[0][0][0]
    together = [(value, lead) for (other, value), lead in ranked[:_VALUES_OFFERED] if other == column]
    for size in range(2, len(together) + 1):
        yield column, tuple(value for value, _ in together[:size]), together[size - 1][1]


def _lead_by_spelling(term: str, value: str) -> float:
    """For a value, or a word of it, within an edit or two. Aysha is surely Aisha, but Maria is seldom Marta."""
    said, name = folded(term), folded(value)
    allowed = (len(said) > 3) + (len(said) > 5)
    near = [one for one in (name, *name.split()) if one[:1] == said[:1] and OSA.distance(one, said) <= allowed]
    if len(said) > 4 and any(_UNHEARD.sub("", one) == _UNHEARD.sub("", said) for one in near):
        return _CERTAIN
    return _POSSIBLE if near else 0.0


def column_synonyms(calls: Calls, words: Sequence[str], columns: Sequence[str]) -> dict[str, float]:
    """A hint for each column that one of the words names in another way, as "song" does Track and "heart rate" HR."""
    hints = dict.fromkeys(columns[:_COLUMNS_SCORED], 0.0)
    for word in words[:3]:
        scores = calls.score(_synonym_of(word), [_spoken(name) for name in hints], outright=True)
        for name, score in zip(hints, scores, strict=True):
            hints[name] = max(hints[name], min(score - _FAINTEST - 2, 5))
    initials = {one[0] + other[0] for one, other in pairwise(words)}
    return {name: 5 if initials.intersection(name.lower().split()) else hint for name, hint in hints.items()}


def _ranked(calls: Calls, term: str, values: Sequence[_Value], subject: Subject) -> list[tuple[_Value, float]]:
    general = [*(column.name for column in subject.sources[0].columns), subject.sources[0].name, *_NO_VALUE]
    texts = [_spoken(name) for name in (*(_meaning_of(value, subject) for value in values), *general)]
    rough = calls.score(_synonym_of(term), texts)
    best = sorted(range(len(values)), key=lambda at: -rough[at])[: _VALUES_OFFERED + 1]
    rivals = sorted(range(len(values), len(texts)), key=lambda at: -rough[at])[:2]
    # The rough scores end where the options part, so "women" can seem to mean "MUBI" on the strength of an M.
    exact = calls.score(_synonym_of(term), [texts[at] for at in best + rivals], outright=True)
    baseline = max(*exact[len(best) :], _FAINTEST)
    return sorted(((values[at], score - baseline) for at, score in zip(best, exact, strict=False)), key=lambda p: -p[1])


def _meaning_of(value: _Value, subject: Subject) -> str:
    """A "Yes" or "No" means something only with its column's name."""
    column, text = value
    yes = affirmatives(column, subject)
    return text if not yes else column if text in yes else f"not {column}"


def base_form(calls: Calls, term: str) -> str:
    prompt = after_examples("tally.base", "Give the English base form of each word.", _BASE_FORMS, f"{term} ->")
    return calls.write(prompt, 12, 'start: / [a-zA-Z -]{1,24}/ "\\n"').text.strip().lower()


def _synonym_of(term: str) -> Prompt:
    return after_examples("tally.synonym", "Give a synonym of each word.", _SYNONYMS, f"{term.lower()} =")


def _spoken(name: str) -> str:
    return f" {one_line(name).lower()}"
