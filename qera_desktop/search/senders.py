"""The senders that a query speaks of, by name or as "I"."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from msgspec import Struct

from qera_desktop.library.index.normalize import fold, is_unspaced, words
from qera_desktop.library.index.words import Mask, WordIndex
from qera_desktop.library.ingest.staging import Numbers
from qera_desktop.records import People
from qera_desktop.search.languages import MYSELF, SMALL_WORDS


class NamedSender(Struct, frozen=True):
    words: tuple[str, ...]
    """The query's words for the person. There are none where it says "I" or "my"."""
    senders: Mask
    """By the index's numbers."""


class Senders:
    def __init__(self, index: WordIndex, people: People) -> None:
        self.people = people
        self._index = index
        self._numbers: dict[str, list[int]] = defaultdict(list)
        self._by_word: dict[str, set[str]] = defaultdict(set)
        for number, sender in enumerate(index.senders):
            if sender:
                self._numbers[people.name(sender)].append(number)
        for person in self._numbers:
            for word in words(" ".join((person, *people.senders(person)))):
                # One Chinese character is too little of a name, unless it is the whole.
                if (len(word) > 1 and word not in SMALL_WORDS) or (is_unspaced(word) and word == person):
                    self._by_word[word].add(person)

    def of(self, person: str) -> Mask:
        """The person may be given by any of their senders, in any case."""
        if (person := self.people.name(person)) in self._numbers:
            return self._marked({person})
        wanted = set(fold(person).split())
        spelled = {name: set(fold(name).split()) for name in self._numbers if wanted}
        same = {name for name, parts in spelled.items() if parts == wanted}
        return self._marked(same or {name for name, parts in spelled.items() if parts > wanted})

    def named(self, query: Sequence[str], occurrences: Mapping[str, int]) -> list[NamedSender]:
        """In the query's order. Words that follow each other narrow a name down: "Ana Silva" is not every Ana."""
        found: list[tuple[list[str], set[str]]] = []
        follows = False
        for word in query:
            persons = self._by_word.get(word, set())
            if follows and found[-1][1] & persons:
                found[-1] = [*found[-1][0], word], found[-1][1] & persons
            elif persons:
                found.append(([word], persons))
            elif word in MYSELF and self.people.me and len(query) > 1:
                found.append(([], {self.people.me}))
            follows = bool(persons) or (follows and len(word) == 1)
        # A nickname may be an ordinary word. It is taken for one if it is written far more often than its owner writes.
        return [
            person
            for person in (NamedSender(tuple(spelled), self._marked(persons)) for spelled, persons in found)
            if 3 * self._messages[person.senders].sum() >= min((occurrences.get(w, 0) for w in person.words), default=0)
        ]

    @cached_property
    def _messages(self) -> Numbers:
        return np.bincount(self._index.entries["sender"], minlength=len(self._index.senders))

    def _marked(self, persons: set[str]) -> Mask:
        marked = np.zeros(len(self._index.senders), bool)
        marked[[number for person in persons for number in self._numbers.get(person, ())]] = True
        return marked
