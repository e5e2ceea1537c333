"""Reading typed text as words, people and days. Nothing in it is syntax."""

from itertools import pairwise

import numpy as np
from msgspec import Struct
from sqlite_utils import Database

from qera_desktop.library.spelling import is_syllable, words
from qera_desktop.library.word_index import LONGEST_WORD, OFFSET_BITS, Days, Mask, WordIndex
from qera_desktop.search.days import named_days
from qera_desktop.search.filters import Filter
from qera_desktop.search.senders import Senders
from qera_desktop.search.terms import Term, forms_of, phrase, rarity, read_term
from qera_desktop.search.wording import SMALL_WORDS

LONGEST_QUERY = 2000
"""In characters. The rest is not read."""
_MOST_WORDS = 48
_MOST_PLACES = 100_000
"""Rarer words are read first, and commoner ones only up to this many occurrences: they would change little."""
_SMALL_WORD, _DATE_WORD, _NAME, _SYLLABLE = 0.1, 0.2, 0.2, 0.5


class Query(Struct, frozen=True):
    terms: tuple[Term, ...]
    phrases: tuple[Term, ...]
    keywords: tuple[Term, ...]
    """Set where the text is a few keywords rather than a question. A record that holds them all comes first."""
    people: tuple[Mask, ...]
    """The senders of each person that it names, in its order."""
    days: tuple[Days, ...]
    spellings: frozenset[str]
    """The words to mark in a hit."""
    is_a_name: bool


def read_query(db: Database, index: WordIndex, senders: Senders, allowed: Filter, text: str, typing: bool) -> Query:
    text = text[:LONGEST_QUERY]
    typed = [word[:LONGEST_WORD] for word in words(text)]
    unfinished = typed[-1] if typing and typed and words(text[-1]) else None
    distinct = sorted(dict.fromkeys(typed), key=SMALL_WORDS.__contains__)[:_MOST_WORDS]
    small = {word for word in distinct if word in SMALL_WORDS and word != unfinished}
    possible = {w: {w: 1.0} if w in small else forms_of(db, index, w, w == unfinished) for w in distinct}
    occurrences = index.occurrences(db, {form for forms in possible.values() for form in forms})
    forms = {word: {f: worth for f, worth in found.items() if f in occurrences} for word, found in possible.items()}
    sizes = {word: sum(occurrences[form] * worth for form, worth in found.items()) for word, found in forms.items()}

    # A nickname may be an ordinary word. It is taken for one if it is written far more often than its owner writes.
    named = [
        person
        for person in senders.named(typed)
        if 3 * senders.messages[person.senders].sum() >= min((occurrences.get(w, 0) for w in person.words), default=0)
    ]
    names = {word for person in named for word in person.words}
    days, rest = named_days(text, index.years)
    dated = set(typed) - set(words(rest)) if days else set()
    shares = dict.fromkeys(filter(is_syllable, (word for word in distinct if len(word) == 1)), _SYLLABLE)
    for some, share in ((dated, _DATE_WORD), (names, _NAME), (small, _SMALL_WORD)):
        shares |= dict.fromkeys(some, share)
    weights = {word: shares.get(word, 1) * rarity(sizes[word], len(index)) for word in distinct if forms[word]}

    terms: dict[str, Term] = {}
    read = 0.0
    for word in sorted(weights, key=lambda word: (word in small, sizes[word])):
        if not read or read + sizes[word] <= _MOST_PLACES * (1 if word in small or len(distinct) > 3 else 4):
            term = _within(read_term(db, index, forms[word], weights[word]), allowed)
            if kept := sum(len(places) for _, places in term.places):
                terms[word], read = term, read + kept
    telling = [word for word in typed if word in terms and word not in small] or [w for w in typed if w in terms]
    is_question = bool(small or named or days) and len(small) < len(distinct) and len(distinct) > 1
    return Query(
        terms=tuple(terms.values()),
        phrases=tuple(phrase(terms[a], terms[b]) for a, b in dict.fromkeys(pairwise(telling)) if a != b),
        keywords=() if is_question else tuple(terms.values()),
        people=tuple(person.senders for person in named),
        days=tuple(days),
        spellings=frozenset(form for word in (set(distinct) - small or small) for form in forms[word]),
        is_a_name=len(named) == 1 and all(word in names or word in "".join(names) for word in typed),
    )


def _within(term: Term, allowed: Filter) -> Term:
    if not allowed.narrows:
        return term
    inside = ((worth, np.compress(allowed.in_scope(places >> OFFSET_BITS), places)) for worth, places in term.places)
    return Term(term.weight, tuple((worth, places) for worth, places in inside if len(places)))
