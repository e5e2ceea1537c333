"""A query's words as the index has them: each in all its forms, with where they stand and how much they tell."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from rapidfuzz.distance import Prefix
from sqlite_utils import Database

from qera_desktop.library.spelling import is_unspaced
from qera_desktop.library.staging import Numbers
from qera_desktop.library.word_index import OFFSET_BITS, WordIndex
from qera_desktop.search.wording import other_forms, stem

Scores = NDArray[np.floating]

AS_TYPED, INFLECTED, AKIN = 1.0, 0.9, 0.5
"""What an occurrence of each form counts for. A word is akin if it starts alike, as "painter" and "painting" do."""

_MOST_FORMS = 300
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


def forms_of(db: Database, index: WordIndex, word: str, unfinished: bool) -> dict[str, float]:
    """The words that may stand for this one, with what each counts for."""
    if is_unspaced(word) or not word.isalpha():
        # A lone kana or Thai letter is indexed with the letter after it.
        open_ended = unfinished or (len(word) == 1 and is_unspaced(word))
        return dict.fromkeys(index.words_from(db, word, _MOST_FORMS) if open_ended else (), INFLECTED) | {
            word: AS_TYPED
        }
    others = other_forms(word)
    forms = dict.fromkeys(others, INFLECTED)
    for root in {stem(word), *map(stem, others[:1])}:
        if len(root) < 3:
            forms[f"{root}s"] = INFLECTED if len(root) == 2 else 0
            continue
        # A stem's last letters may be none of the word's: "happi", "hope" for "hoping".
        for found in index.words_from(
            db, root[: max(3, _SHORTEST_START * (len(root) > 4), len(root) - 2)], _MOST_FORMS
        ):
            if stem(found) == root:
                forms[found] = INFLECTED
            elif _are_akin(word, root, found):
                forms.setdefault(found, AKIN)
    if unfinished:
        forms |= dict.fromkeys(index.words_from(db, word, 10 * _MOST_FORMS), INFLECTED)
    return {form: worth for form, worth in forms.items() if worth} | {word: AS_TYPED}


def _are_akin(word: str, root: str, other: str) -> bool:
    shared = Prefix.similarity(word, other)
    if shared < _SHORTEST_START:
        return False
    return shared >= min(len(root), len(stem(other))) or (shared > 4 and shared >= max(len(word), len(other)) - 3)


def read_term(db: Database, index: WordIndex, forms: dict[str, float], weight: float) -> Term:
    kinds = sorted(set(forms.values()), reverse=True)
    return Term(weight, tuple((k, index.places(db, [f for f, worth in forms.items() if worth == k])) for k in kinds))


def rarity(occurrences: float, records: int) -> float:
    return math.log(1 + (records + 1) / (occurrences + 0.5))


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
