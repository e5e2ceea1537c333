"""Putting the candidates in order."""

import numpy as np

from qera_desktop.library.staging import Numbers
from qera_desktop.library.word_index import WordIndex
from qera_desktop.search.candidates import best, candidates
from qera_desktop.search.filters import Filter
from qera_desktop.search.query import Query
from qera_desktop.search.signs import signs
from qera_desktop.search.terms import INFLECTED, Scores, counts

WEIGHTS = {
    "words": 3,
    "dense words": 3,
    "phrases": 1,
    "answers the words": 3,
    "line before": 1,
    "two lines before": 1,
    "line after": 1,
    "nearby": 1,
    "sitting": 2,
    "named sender": 2,
    "named days": 2,
    "near those days": 2,
    "length": 1,
}


def rank(index: WordIndex, query: Query, allowed: Filter, limit: int, listing: bool) -> tuple[Numbers, Scores]:
    """The best slots and their scores. `listing` asks for the filter's latest messages, as a name alone does."""
    slots = candidates(index, query, allowed, limit)
    scores = _scores(index, query, slots) if len(slots) else np.empty(0)
    if listing or query.is_a_name:
        latest = _latest(index, query, allowed, limit)
        others = ~np.isin(slots, latest) & (counts(query.terms, slots, slots).sum(axis=0) > 0)
        slots = np.concatenate([slots[others], latest])
        scores = np.concatenate([scores[others] / 2, np.linspace(0.6, 1, len(latest))])
    order = np.argsort(scores, kind="stable")[::-1][:limit]
    return slots[order], scores[order]


def _latest(index: WordIndex, query: Query, allowed: Filter, limit: int) -> Numbers:
    """The latest messages of the person whom the query or the filter names, oldest first."""
    senders = query.people[0] if query.people else allowed.senders
    assert senders is not None
    slots = np.flatnonzero(senders[index.entries["sender"]])
    slots = slots[allowed.admits(slots) & ~index.is_notice(slots)]
    slots = best(slots, index.times[slots], limit)
    return slots[np.argsort(index.times[slots], kind="stable")]


def _scores(index: WordIndex, query: Query, slots: Numbers) -> Scores:
    """From 0 to 1."""
    total = sum(
        (WEIGHTS.get(name, 0) * sign for name, sign in signs(index, query, slots).items()), np.zeros(len(slots))
    )
    relative: Scores = np.exp((total - total.max()) / 4)
    if not query.keywords:
        return relative
    # Whatever its context, a record that holds every keyword comes before one that does not.
    held = counts(query.keywords, slots, slots).min(axis=0)
    return (relative + (held > 0) + (held >= INFLECTED)) / 3
