"""Putting the candidates in order."""

from collections.abc import Callable

import numpy as np

from qera_desktop.library.index.normalize import fold, is_unspaced
from qera_desktop.library.index.words import WordIndex
from qera_desktop.library.ingest.staging import Numbers
from qera_desktop.records import Record
from qera_desktop.search.candidates import best, candidates
from qera_desktop.search.features import indexed_signs
from qera_desktop.search.filters import Filter
from qera_desktop.search.query import Query
from qera_desktop.search.similarity import Similarity
from qera_desktop.search.terms import INFLECTED, counts
from qera_desktop.search.weights import WEIGHTS

Fetch = Callable[[Numbers], list[Record]]

_SHORTLIST = 150


def rank(
    index: WordIndex, query: Query, similarity: Similarity | None, allowed: Filter, limit: int, fetch: Fetch
) -> list[tuple[Record, float]]:
    """Best first. A score is near the record's odds beside the best one's, lifted by its tier."""
    slots = candidates(index, query, similarity, allowed, limit)
    if not len(slots):
        return []
    signs = indexed_signs(index, query, slots) | ({"meaning": similarity.of(slots)} if similarity else {})
    totals = np.array([WEIGHTS[name] for name in signs]) @ np.array(list(signs.values()))
    held = counts(query.keywords or query.terms, slots, slots).min(axis=0, initial=1)
    chosen = best(
        np.arange(len(slots)), totals + 100.0 * (held > 0) + 100.0 * (held >= INFLECTED), max(limit, _SHORTLIST)
    )
    records, held, totals = fetch(slots[chosen]), held[chosen], totals[chosen]
    # Whatever its context, a record with the very words comes first, and then one that holds every keyword.
    tiers = np.array(
        [bool(all_words) and _says(r.text, query) for r, all_words in zip(records, held, strict=True)], int
    )
    if query.keywords:
        tiers += 1 * (held > 0) + (held >= INFLECTED)
    scores = np.exp(totals - totals.max()) + tiers
    return [(records[at], float(scores[at])) for at in np.argsort(scores, kind="stable")[::-1][:limit]]


def latest(index: WordIndex, query: Query, allowed: Filter, limit: int, fetch: Fetch) -> list[tuple[Record, float]]:
    """The newest messages of the person whom the query or the filter names, then those that mention the name."""
    senders = query.people[0].senders if query.people else allowed.senders
    assert senders is not None
    slots = np.flatnonzero(senders[index.entries["sender"]])
    slots = slots[allowed.admits(slots) & ~index.is_notice(slots)]
    slots = best(slots, index.times[slots], limit)
    slots = slots[np.argsort(index.times[slots], kind="stable")[::-1]]
    if len(slots) < limit and query.terms:
        others = np.setdiff1d(candidates(index, query, None, allowed, limit), slots)[::-1]
        slots = np.concatenate([slots, others[counts(query.terms, others, others).min(axis=0) > 0]])[:limit]
    return [(record, 1 / place) for place, record in enumerate(fetch(slots), 1)]


def _says(text: str, query: Query) -> bool:
    said = query.folded
    before, after = ("" if is_unspaced(edge) else " " for edge in (said[:1], said[-1:]))
    return before + said + after in f" {' '.join(fold(text).split())} "
