"""Reading typed text as words, people and days. Nothing in it is syntax."""

from collections.abc import Mapping, Set
from itertools import pairwise

import numpy as np
from msgspec import Struct
from sqlite_utils import Database

from qera_desktop.library.index.normalize import fold, is_syllable, is_unspaced, words
from qera_desktop.library.index.words import LONGEST_WORD, OFFSET_BITS, Days, WordIndex
from qera_desktop.search.date_boost import named_days
from qera_desktop.search.filters import Filter
from qera_desktop.search.languages import SMALL_WORDS
from qera_desktop.search.senders import NamedSender, Senders
from qera_desktop.search.terms import Forms, Term, look_up, phrase, rarity, read_term

LONGEST_QUERY = 2000
"""In characters. The rest is not read."""
_MOST_WORDS = 48
_MOST_KEYWORDS = 4
_MOST_PLACES = 100_000
"""Rarer words are read first, and commoner ones only up to this many occurrences: they would change little."""
# The share of its weight that such a word keeps.
_SMALL_WORD, _DATE_WORD, _NAME, _SHORT_AND_COMMON, _SYLLABLE = 0.15, 0.2, 0.35, 0.6, 0.5
_COMMON = 0.01


class Query(Struct, frozen=True):
    folded: str
    subject: str
    """The text as typed, less the senders' names."""
    terms: tuple[Term, ...]
    phrases: tuple[Term, ...]
    keywords: tuple[Term, ...]
    """Set where the text is a few keywords rather than a question."""
    people: tuple[NamedSender, ...]
    days: tuple[Days, ...]
    spellings: frozenset[str]
    """The words to mark in a hit."""
    is_a_name: bool


def read_query(db: Database, index: WordIndex, senders: Senders, allowed: Filter, text: str, typing: bool) -> Query:
    text = text[:LONGEST_QUERY]
    folded, typed = " ".join(fold(text).split()), _typed_words(text)
    unfinished = typed[-1] if typing and typed and fold(text)[-1] != " " else None
    distinct = sorted(dict.fromkeys(typed), key=SMALL_WORDS.__contains__)[:_MOST_WORDS]
    small = {word for word in distinct if word in SMALL_WORDS and word != unfinished}
    found = look_up(db, index, distinct, small, unfinished)
    named = senders.named(typed, {word: forms.occurrences for word, forms in found.items()})
    names = {word for person in named for word in person.words}
    days, rest = named_days(text, index.years)
    shares = {word: _share(word, found[word].occurrences / len(index)) for word in found}
    for some, share in ((set(typed) - set(words(rest)), _DATE_WORD), (names, _NAME), (small, _SMALL_WORD)):
        shares |= dict.fromkeys(some, share)

    # A lone year, or a name beside no other word, is still something to look for.
    is_question = len(typed) > 1 and bool(named or (days and " " in folded) or (small and "?" in text))
    is_question |= sum(not is_unspaced(word) for word in small) > 1 and len(small) < len(distinct)
    is_question |= folded.count(" ") >= _MOST_KEYWORDS
    terms = _read_terms(db, index, allowed, found, shares, small, _MOST_PLACES * (1 if is_question else 4))
    telling = [word for word in typed if word in terms and word not in small] or [w for w in typed if w in terms]
    return Query(
        folded=folded,
        subject=_without(names, text),
        terms=tuple(terms.values()),
        phrases=tuple(phrase(terms[a], terms[b]) for a, b in dict.fromkeys(pairwise(telling)) if a != b),
        keywords=() if is_question else tuple(terms[word] for word in dict.fromkeys(telling)),
        people=tuple(named),
        days=tuple(days),
        spellings=frozenset(form for word in (found.keys() - small or found) for form in found[word].worth),
        is_a_name=len(named) == 1
        and all(word in names or (len(word) == 1 and word in "".join(names)) for word in typed),
    )


def _typed_words(text: str) -> list[str]:
    typed = [word[:LONGEST_WORD] for word in words(text)]
    # The last letter of a run of kana or Thai is already in the pair before it.
    return [
        word
        for last, word in pairwise(["", *typed])
        if not (len(last) == 2 and word == last[1] and is_unspaced(word) and not is_syllable(word))
    ]


def _without(names: Set[str], text: str) -> str:
    kept = " ".join(part for part in text.split() if not names or {*words(part)} - {"s"} - names)
    return kept if words(kept) else ""


def _share(word: str, frequency: float) -> float:
    if is_unspaced(word):
        return _SYLLABLE if len(word) == 1 else 1
    # In any language, such words mostly hold sentences together.
    return _SHORT_AND_COMMON if len(word) <= 3 and frequency > _COMMON and word.isalpha() else 1


def _read_terms(
    db: Database,
    index: WordIndex,
    allowed: Filter,
    found: Mapping[str, Forms],
    shares: Mapping[str, float],
    small: Set[str],
    most: int,
) -> dict[str, Term]:
    terms: dict[str, Term] = {}
    read = 0
    for word in sorted(found, key=lambda word: (word in small, found[word].occurrences)):
        forms = found[word]
        if read and read + forms.occurrences > most:
            continue
        term = read_term(db, index, forms, shares[word] * rarity(forms, len(index)))
        if allowed.narrows:
            inside = [(worth, np.compress(allowed.in_scope(at >> OFFSET_BITS), at)) for worth, at in term.places]
            term = Term(term.weight, tuple((worth, places) for worth, places in inside if len(places)))
        if term.places:
            terms[word], read = term, read + forms.occurrences
    return terms
