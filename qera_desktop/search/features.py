"""The signs that a record bears on a query. The ranking is their weighted sum."""

import numpy as np

from qera_desktop.library.index.metadata import ASKS, NOTICE, OPENS, ROW
from qera_desktop.library.index.words import WordIndex
from qera_desktop.library.ingest.staging import Numbers
from qera_desktop.search.query import Query
from qera_desktop.search.terms import Scores, counts

Signs = dict[str, Scores]

_STEPS = np.array([[-2], [-1], [0], [1], [2]])
_NEARBY, _SITTING = 4, 16
_DAYS_AROUND = 7
"""People write of a day in the week before and after it, too."""


def indexed_signs(index: WordIndex, query: Query, slots: Numbers) -> Signs:
    days = {"named days": np.exp(-np.abs(index.days_after(slots, query.days)) / _DAYS_AROUND)}
    return _words(index, query, slots) | _people(index, query, slots) | days | _form(index, slots)


def _words(index: WordIndex, query: Query, slots: Numbers) -> Signs:
    """A word that the record lacks may stand in the question that it answers, or in the talk around it."""
    entries = index.entries[slots]
    # Each word of a long query says less than each word of a short one.
    scale = np.sqrt(sum(term.weight for term in query.terms) * np.log(len(index) + 1)) or 1
    weights, phrases = (np.array([term.weight for term in some]) / scale for some in (query.terms, query.phrases))

    def within(reach: int) -> Scores:
        first, last = slots - np.minimum(entries["before"], reach), slots + np.minimum(entries["after"], reach)
        return np.minimum(counts(query.terms, first, last), 1)

    beside, parents = (slots + _STEPS).clip(0, len(index) - 1), slots - entries["parent"]
    found = counts(query.terms, beside[1:4], beside[1:4])
    own, (last, held, next) = found[:, 1], np.minimum(found, 1).swapaxes(0, 1)
    (bearing, quiet), lacking = _bearing(index, slots, beside), 1 - held
    asked = (index.entries["flags"][beside[1]] & ASKS != 0) & (index.entries["sender"][beside[1]] != entries["sender"])
    replied_to = np.minimum(counts(query.terms, parents, parents), 1) * (parents != slots)
    answered = np.maximum(last * bearing[1] * asked, replied_to)
    in_replies = np.zeros_like(held)
    replies = np.flatnonzero((parents != slots) & np.isin(parents, slots))
    np.maximum.at(in_replies.T, slots.searchsorted(parents[replies]), held.T[replies])
    linked = np.maximum(held, np.maximum(replied_to, in_replies))
    around = np.maximum(np.maximum(last * bearing[1], next * bearing[3]), in_replies)
    damping = 0.9 * (0.6 + 0.4 * entries["length"] / index.mean_length)
    return {
        "words": weights @ held,
        "dense words": weights @ (own / (own + damping)),
        "phrases": phrases @ np.minimum(counts(query.phrases, slots, slots), 1),
        "answers the words": weights @ (answered * lacking),
        "line beside": weights @ (around * lacking),
        "nearby": weights @ np.maximum(within(_NEARBY) * quiet, linked),
        "sitting": weights @ np.maximum(within(_SITTING) * quiet, linked),
    }


def _bearing(index: WordIndex, slots: Numbers, beside: Numbers) -> tuple[Scores, Scores]:
    """How likely each line beside a message is to be part of the same talk, and how likely any line near it is."""
    entries, senders = index.entries[slots], index.entries["sender"][beside]
    near = (entries["before"] >= -_STEPS) & (entries["after"] >= _STEPS)
    voices = 1 + np.count_nonzero(np.diff(np.sort(np.where(near, senders, senders[2]), axis=0), axis=0), axis=0)
    # It is less so where many write at once, or where the message says which one it answers.
    quiet = np.minimum(1, 2.5 / voices)
    bearing: Scores = np.where(senders == senders[2], 1.0, quiet / np.where(entries["parent"], 2, 1)) * near
    return bearing, quiet


def _people(index: WordIndex, query: Query, slots: Numbers) -> Signs:
    named, present = np.zeros(len(index.senders)), np.zeros(len(index.sources))
    for person in query.people:
        # "I" is in many questions that are not about what the user wrote.
        worth = 1 if person.words else 0.5
        named = np.maximum(named, worth * person.senders)
        present += worth * index.sources_with(person.senders) / len(query.people)
    senders, is_row = index.entries["sender"][slots], index.entries["flags"][slots] & ROW != 0
    signs = {
        "named sender": named[senders],
        "named people's source": present[index.edges.searchsorted(slots, "right") - 1],
    }
    # A row of a log may be about anybody.
    return {name: np.maximum(sign, is_row * 0.6 * named.max()) for name, sign in signs.items()}


def _form(index: WordIndex, slots: Numbers) -> Signs:
    entries = index.entries[slots]
    flags = entries["flags"]
    length = np.log((entries["length"] + 2.0) / 8).clip(max=0)
    return {
        "shortness": np.where(flags & ROW, 0, -length),
        "opens a sitting": 1.0 * (flags & OPENS != 0),
        "notice": 1.0 * (flags & NOTICE != 0),
    }
