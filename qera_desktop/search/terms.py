"""A query's words as the index has them: each in all its forms, with where they stand and how much they tell."""

import math
from collections.abc import Container, Sequence
from itertools import groupby

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from rapidfuzz.distance import Prefix
from sqlite_utils import Database

from qera_desktop.library.index.normalize import is_syllable, is_unspaced
from qera_desktop.library.index.words import LONGEST_WORD, OFFSET_BITS, WordIndex
from qera_desktop.library.ingest.staging import Numbers
from qera_desktop.search.languages import irregular_forms, stem

Scores = NDArray[np.floating]

AS_TYPED, INFLECTED, AKIN = 1.0, 0.9, 0.5
"""What an occurrence of each form counts for. A word is akin if it starts alike, as "painter" and "painting" do."""

_MOST_FORMS = 1500
_MOST_PLACES_OF_A_WORD = 300_000
_SHORTEST_START = 4
_FURTHEST_IN_A_PHRASE = 3


class Term(Struct, frozen=True):
    """One word of a query, or two that stand together."""

    weight: float
    places: tuple[tuple[float, Numbers], ...]
    """For each kind of form, what it counts for and where it stands."""

    def count(self, first: Numbers, last: Numbers) -> Scores:
        """Its occurrences in each stretch of slots, both ends included."""
        start, end = first << OFFSET_BITS, (last + 1) << OFFSET_BITS
        total = np.zeros(first.shape)
        for worth, places in self.places:
            total += worth * (places.searchsorted(end) - places.searchsorted(start))
        return total


class Forms(Struct, frozen=True):
    """The indexed words that stand for one of the query's."""

    worth: dict[str, float]
    occurrences: int
    weighed_occurrences: float


def look_up(
    db: Database, index: WordIndex, typed: Sequence[str], exact: Container[str], unfinished: str | None
) -> dict[str, Forms]:
    """A word of which no form occurs is left out."""
    possible = {word: {} if word in exact else _other_forms(db, index, word) for word in typed}
    for word in typed:
        # A lone kana or Thai letter is indexed with the letter after it.
        if word == unfinished or (len(word) == 1 and is_unspaced(word) and not is_syllable(word) and word not in exact):
            possible[word] |= dict.fromkeys(index.words_from(db, word, LONGEST_WORD, _MOST_FORMS), INFLECTED)
        possible[word][word] = AS_TYPED
    occurrences = index.occurrences(db, {form for forms in possible.values() for form in forms})
    found = {}
    for word, forms in possible.items():
        worth, total = {}, 0
        for form in sorted(forms.keys() & occurrences, key=lambda form: (-forms[form], len(form), form)):
            if total < _MOST_PLACES_OF_A_WORD:
                worth[form], total = forms[form], total + occurrences[form]
        if worth:
            found[word] = Forms(worth, total, sum(occurrences[form] * each for form, each in worth.items()))
    return found


def _other_forms(db: Database, index: WordIndex, word: str) -> dict[str, float]:
    if is_unspaced(word) or not word[0].isalpha() or any(map(str.isdigit, word)):
        return {}
    irregular = irregular_forms(word)
    forms = dict.fromkeys(irregular, INFLECTED)
    for root in {stem(word), *map(stem, irregular if word.isascii() else ())}:
        if len(root) == 2:
            forms[f"{root}s"] = INFLECTED
        if len(root) <= 2:
            continue
        # A stem's last letters may be none of the word's: "happi", or "hope" for "hoping".
        start = (
            root[:-1]
            if len(root) <= _SHORTEST_START and root[-1] in "ei"
            else root[: max(_SHORTEST_START, len(root) - 2)]
        )
        for found in index.words_from(db, start, 2 * len(root) + 1 if len(root) < 5 else LONGEST_WORD, _MOST_FORMS):
            if stem(found) == root:
                forms[found] = INFLECTED
            elif _are_akin(word, root, found):
                forms.setdefault(found, AKIN)
    return forms


def _are_akin(word: str, root: str, other: str) -> bool:
    """This stands in for a stemmer in the languages that have none here."""
    shared = Prefix.similarity(word, other)
    if shared < _SHORTEST_START:
        return False
    ending = max(len(word), len(other)) - shared
    return shared >= len(root) or shared >= len(stem(other)) >= len(root) - 2 or ending <= min(3, shared - 3)


def read_term(db: Database, index: WordIndex, forms: Forms, weight: float) -> Term:
    kinds = groupby(forms.worth, forms.worth.__getitem__)
    return Term(weight, tuple((worth, index.places(db, words)) for worth, words in kinds))


def rarity(forms: Forms, records: int) -> float:
    return math.log(1 + (records + 1) / (forms.weighed_occurrences + 0.5))


def phrase(first: Term, second: Term) -> Term:
    """Where the second word closely follows the first."""
    found = [np.empty(0, np.int64)]
    for _, before in first.places:
        for _, after in second.places:
            if len(before) < len(after):
                gaps = after[after.searchsorted(before, "right").clip(max=len(after) - 1)] - before
            else:
                gaps = after - before[(before.searchsorted(after) - 1).clip(min=0)]
            found.append(min(after, before, key=len)[(gaps > 0) & (gaps <= _FURTHEST_IN_A_PHRASE)])
    return Term(min(first.weight, second.weight), ((AS_TYPED, np.sort(np.concatenate(found))),))


def counts(terms: Sequence[Term], first: Numbers, last: Numbers) -> Scores:
    """A row for each term."""
    return np.array([term.count(first, last) for term in terms]).reshape(len(terms), *first.shape)
