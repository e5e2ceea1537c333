"""The few records that are worth ranking with care: the best by a rough score, and the talk around them."""

import numpy as np

from qera_desktop.library.index.words import OFFSET_BITS, Mask, WordIndex
from qera_desktop.library.ingest.staging import Numbers
from qera_desktop.search.filters import Filter
from qera_desktop.search.query import Query
from qera_desktop.search.similarity import Similarity
from qera_desktop.search.terms import INFLECTED, Scores, Term

_SEEDS = 200
_AROUND_SEEDS = 1200
_FURTHEST = 20
_NEIGHBOUR, _PHRASE, _NAMED = 0.3, 0.5, 1.6
_ALIKE, _ALIKE_WITHOUT_A_WORD = 2.5, 4.5
"""Something is always nearest. Where no word is found either, it must be near indeed to be a hit."""


def candidates(index: WordIndex, query: Query, similarity: Similarity | None, allowed: Filter, limit: int) -> Numbers:
    seeds = _seeds(index, query, allowed, max(limit, _SEEDS))
    entries = index.entries[seeds]
    # A single keyword is a look-up: what stands right beside it may be of use, but not the whole sitting.
    reach = 1 if len(query.keywords) == 1 else min(max(1, _AROUND_SEEDS // (2 * len(seeds) + 1)), _FURTHEST)
    steps = np.arange(-reach, reach + 1)
    around = (seeds[:, None] + steps)[(-steps <= entries["before"][:, None]) & (steps <= entries["after"][:, None])]
    found = [
        around,
        seeds - entries["parent"],
        index.replies_to(seeds)[:_AROUND_SEEDS],
        _of_the_days(index, query, allowed),
    ]
    if similarity:
        found.append(similarity.nearest(allowed, _ALIKE if len(seeds) else _ALIKE_WITHOUT_A_WORD))
    slots = np.sort(np.concatenate(found))
    slots = slots[np.diff(slots, prepend=-1) > 0]
    return np.compress(allowed.admits(slots), slots)


def best(slots: Numbers, scores: Scores | Numbers, count: int) -> Numbers:
    """Those with the highest scores, in their own order. Of equals, the later ones."""
    if len(slots) <= count:
        return slots
    # Sorting is many times quicker than partitioning where most scores are equal.
    lowest = np.sort(scores)[-count]
    chosen = scores > lowest
    chosen[np.flatnonzero(scores == lowest)[int(chosen.sum()) - count :]] = True
    return np.compress(chosen, slots)


def _seeds(index: WordIndex, query: Query, allowed: Filter, count: int) -> Numbers:
    rough = np.zeros(len(index) + 1, np.float32)
    for term in query.terms:
        _add(rough, term, term.weight)
    slots = np.flatnonzero(rough > 0)
    complete = rough[slots] >= sum(term.weight for term in query.keywords or query.terms) * (INFLECTED - 0.01)
    for term in query.phrases:
        _add(rough, term, _PHRASE * term.weight)
    scores = rough[slots] * (1 + complete)
    if len(query.terms) > 1:
        scores += _NEIGHBOUR * (rough[slots - 1] + rough[slots + 1])
    if query.people:
        scores[_by_those_named(index, query, slots)] *= _NAMED
    if query.days:
        scores[np.abs(index.days_after(slots, query.days)) <= 7] *= _NAMED
    if allowed.senders is None:
        return best(slots, scores, count)
    theirs = allowed.admits(slots)
    return np.concatenate([best(slots[theirs], scores[theirs], count), best(slots[~theirs], scores[~theirs], _SEEDS)])


def _by_those_named(index: WordIndex, query: Query, slots: Numbers) -> Mask:
    named: Mask = np.any([person.senders for person in query.people], axis=0)[index.entries["sender"][slots]]
    return named


def _add(rough: Scores, term: Term, weight: float) -> None:
    """Each record gains once, for the best form that it holds."""
    kinds = [(worth, places >> OFFSET_BITS) for worth, places in reversed(term.places)]
    for slots, gained in [(slots, rough[slots] + weight * worth) for worth, slots in kinds]:
        rough[slots] = gained


def _of_the_days(index: WordIndex, query: Query, allowed: Filter) -> Numbers:
    """The longest records of the named days, which may share no word with the query."""
    if not query.days:
        return np.empty(0, np.int64)
    slots = index.during(query.days, margin=3)
    slots = slots[allowed.admits(slots)]
    lengths = index.entries["length"][slots].astype(np.int64)
    if query.people:
        lengths[_by_those_named(index, query, slots)] += 1000
    return best(slots, lengths, _SEEDS)
