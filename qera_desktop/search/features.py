"""The signs that a record bears on a query. The ranking is their weighted sum."""

import re
from collections.abc import Sequence

import numpy as np

from qera_desktop.library.index.metadata import ASKS, NOTICE, OPENS, ROW
from qera_desktop.library.index.words import WordIndex
from qera_desktop.library.ingest.staging import Numbers
from qera_desktop.search import languages
from qera_desktop.search.query import Query
from qera_desktop.search.similarity import Similarity
from qera_desktop.search.terms import Scores, counts

Signs = dict[str, Scores]

_STEPS = np.array([[-2], [-1], [0], [1], [2]])
_NEARBY, _SITTING = 4, 16
_READ = 1000
"""How many characters of a text are looked at."""


def indexed_signs(index: WordIndex, query: Query, slots: Numbers) -> Signs:
    return _words(index, query, slots) | _people(index, query, slots) | _days(index, query, slots) | _form(index, slots)


def meaning_signs(index: WordIndex, query: Query, similarity: Similarity, slots: Numbers) -> Signs:
    beside = (slots + _STEPS).clip(0, len(index) - 1)
    distinct, back = np.unique(beside, return_inverse=True)
    like = similarity.of(distinct)[back].reshape(beside.shape)
    # A row has no neighbours, and stands in for them itself.
    around = np.where(index.entries["flags"][slots] & ROW, like[2], like * _bearing(index, slots, beside)[0])
    return {
        "meaning": like[2],
        "meaning of missing words": like[2] * query.missing**2,
        "meaning nearby": around.clip(min=0).mean(axis=0),
    }


def written_signs(query: Query, texts: Sequence[str]) -> Signs:
    """Those that take the text itself: whether it holds the kind of thing that a question asks for."""
    texts = [text[:_READ] for text in texts]

    def shown(wanted: bool, pattern: re.Pattern[str]) -> Scores:
        return np.array([wanted and pattern.search(text) is not None for text in texts], float)

    is_question = not query.keywords
    times = shown(is_question, languages.A_TIME)
    return {
        "tells when": times * (query.wanted == "time"),
        "tells of other days": times * bool(query.days),
        "tells news, in other words": times * query.missing,
        "tells of oneself": shown(bool(query.people), languages.ONESELF),
        "tells a name": shown(query.wanted == "name", languages.A_NAME),
        "tells a number": shown(query.wanted == "number", languages.A_NUMBER),
        "ends in a statement": np.array([is_question and not text.endswith(("?", "？", "؟")) for text in texts], float),
    }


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
    found = counts(query.terms, beside, beside)
    own, (second_last, last, held, next, second_next) = found[:, 2], np.minimum(found, 1).swapaxes(0, 1)
    (bearing, quiet), lacking = _bearing(index, slots, beside), 1 - held
    asked = (index.entries["flags"][beside[1]] & ASKS != 0) & (index.entries["sender"][beside[1]] != entries["sender"])
    replied_to = np.minimum(counts(query.terms, parents, parents), 1) * (parents != slots)
    answered = np.maximum(last * bearing[1] * asked, replied_to)
    in_replies = np.zeros_like(held)
    replies = np.flatnonzero((parents != slots) & np.isin(parents, slots))
    np.maximum.at(in_replies.T, slots.searchsorted(parents[replies]), held.T[replies])
    linked = np.maximum(held, np.maximum(replied_to, in_replies))
    damping = 0.9 * (0.6 + 0.4 * entries["length"] / index.mean_length)
    return {
        "words": weights @ held,
        "dense words": weights @ (own / (own + damping)),
        "phrases": phrases @ np.minimum(counts(query.phrases, slots, slots), 1),
        "answers the words": weights @ (answered * lacking),
        "echoes the question": weights @ (answered * held),
        "line before": weights @ (last * lacking * (1 - answered)) * bearing[1],
        "two lines before": weights @ (second_last * lacking) * bearing[0],
        "line after": weights @ np.maximum(next * bearing[3], in_replies),
        "two lines after": weights @ (second_next * lacking) * bearing[4],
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
    named, first, present = np.zeros(len(index.senders)), np.zeros(len(index.senders)), np.zeros(len(index.sources))
    for person in query.people:
        # "I" is in many questions that are not about what the user wrote.
        worth = 1 if person.words else 0.5
        named = np.maximum(named, worth * person.senders)
        first += worth * person.senders * (not first.any())
        present += worth * index.sources_with(person.senders) / len(query.people)
    senders, is_row = index.entries["sender"][slots], index.entries["flags"][slots] & ROW != 0
    signs = {
        "named sender": named[senders],
        "first named sender": first[senders],
        "named people's source": present[index.edges.searchsorted(slots, "right") - 1],
    }
    # A row of a log may be about anybody.
    return {name: np.maximum(sign, is_row * 0.6 * named.max()) for name, sign in signs.items()}


def _days(index: WordIndex, query: Query, slots: Numbers) -> Signs:
    after = index.days_after(slots, query.days)
    near = np.exp(-np.abs(after) / 7)
    return {
        "named days": 1.0 * (after == 0),
        "the named day": 1.0 * (after == 0) * any(first == last for first, last in query.days),
        "near those days": near,
        "soon after them": near * (after > 0),
    }


def _form(index: WordIndex, slots: Numbers) -> Signs:
    entries = index.entries[slots]
    flags, before = entries["flags"], index.entries["flags"][slots - 1] * (entries["before"] > 0)
    length = np.log((entries["length"] + 2.0) / 8).clip(max=0)
    return {
        "shortness": np.where(flags & ROW, 0, -length),
        "asks": 1.0 * (flags & ASKS != 0),
        "answers": 1.0 * (before & ASKS != 0),
        "opens a sitting": 1.0 * (flags & OPENS != 0),
        "second in a sitting": 1.0 * (before & OPENS != 0),
        "notice": 1.0 * (flags & NOTICE != 0),
    }
