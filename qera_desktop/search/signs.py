"""The signs that a record bears on a query. The ranking is their weighted sum."""

import numpy as np

from qera_desktop.library.outline import ASKS, NOTICE, OPENS, ROW
from qera_desktop.library.staging import Numbers
from qera_desktop.library.word_index import WordIndex
from qera_desktop.search.query import Query
from qera_desktop.search.terms import Scores, counts

_STEPS = np.array([-2, -1, 0, 1, 2])
_NEARBY, _SITTING = 4, 25


def signs(index: WordIndex, query: Query, slots: Numbers) -> dict[str, Scores]:
    return _words(index, query, slots) | _people(index, query, slots) | _days(index, query, slots) | _form(index, slots)


def _words(index: WordIndex, query: Query, slots: Numbers) -> dict[str, Scores]:
    entries = index.entries[slots]
    weights = np.array([term.weight for term in query.terms])
    scale = np.sqrt(weights.sum() * np.log(len(index) + 1)) or 1
    weights = weights / scale

    def stretch(back: int, on: int) -> Scores:
        first, last = slots - np.minimum(entries["before"], back), slots + np.minimum(entries["after"], on)
        return counts(query.terms, first, last)

    own = counts(query.terms, slots, slots)
    held = np.minimum(own, 1)
    lacking = 1 - held
    beside = (slots + _STEPS[:, None]).clip(0, len(index) - 1)
    near = (-_STEPS[:, None] <= entries["before"]) & (_STEPS[:, None] <= entries["after"])
    senders = index.entries["sender"][beside]
    # Where many people write at once, the line above is seldom part of the same talk.
    voices = 1 + (np.diff(np.sort(np.where(near, senders, entries["sender"]), axis=0), axis=0) != 0).sum(axis=0)
    bearing = near * np.where(
        senders == entries["sender"], 1, np.minimum(1, 2 / voices) / (1 + (entries["parent"] != 0))
    )
    around = np.minimum(counts(query.terms, beside, beside), 1) * bearing
    asked = index.entries["flags"][beside[1]] & ASKS != 0
    parents = slots - entries["parent"]
    answered = np.maximum(
        around[:, 1] * asked, np.minimum(counts(query.terms, parents, parents), 1) * (parents != slots)
    )
    nearby, sitting, earlier = stretch(_NEARBY, _NEARBY), stretch(_SITTING, _SITTING), stretch(_SITTING, 0) - own
    damping = 0.9 * (0.6 + 0.4 * entries["length"] / index.mean_length)
    together = np.array([term.weight for term in query.phrases]) / scale
    return {
        "words": weights @ held,
        "dense words": weights @ (own / (own + damping)),
        "phrases": together @ np.minimum(counts(query.phrases, slots, slots), 1),
        "first mention": weights @ (held * (earlier < 0.01)),
        "answers the words": weights @ (answered * lacking),
        "echoes the question": weights @ (answered * held),
        "line before": weights @ (around[:, 1] * ~asked * lacking),
        "two lines before": weights @ (around[:, 0] * lacking),
        "line after": weights @ (around[:, 3] * lacking),
        "echoed after": weights @ (around[:, 3] * held),
        "two lines after": weights @ (around[:, 4] * lacking),
        "nearby": weights @ np.minimum(nearby, 1),
        "sitting": weights @ np.minimum(sitting, 1),
        "sitting's subject": weights @ (sitting / (sitting + 3)),
    }


def _people(index: WordIndex, query: Query, slots: Numbers) -> dict[str, Scores]:
    senders = index.entries["sender"][slots]
    nobody = np.zeros(len(index.senders), bool)
    first, named = (*query.people, nobody)[0], np.any([*query.people, nobody], axis=0)
    sources = index.edges.searchsorted(slots, "right") - 1
    present = sum((index.sources_with(person) for person in query.people), np.zeros(len(index.sources)))
    return {
        "named sender": 1.0 * named[senders],
        "first named sender": 1.0 * first[senders],
        "named people's source": (present / max(1, len(query.people)))[sources],
    }


def _days(index: WordIndex, query: Query, slots: Numbers) -> dict[str, Scores]:
    apart = index.days_apart(slots, query.days)
    return {"named days": 1.0 * (apart == 0), "near those days": np.exp(-apart / 7)}


def _form(index: WordIndex, slots: Numbers) -> dict[str, Scores]:
    entries = index.entries[slots]
    flags = entries["flags"]
    before = index.entries["flags"][slots - 1] * (entries["before"] > 0)
    return {
        "length": np.where(flags & ROW, 0, np.log((entries["length"] + 2.0) / (index.mean_length + 2)).clip(max=1)),
        "asks": 1.0 * (flags & ASKS != 0),
        "answers": 1.0 * (before & ASKS != 0),
        "opens": 1.0 * (flags & OPENS != 0),
        "second": 1.0 * (before & OPENS != 0),
        "notice": 1.0 * (flags & NOTICE != 0),
    }
