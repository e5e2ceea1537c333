"""Everything that each stretch of a text could be, and patterns that combine neighbouring stretches."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from qera_desktop.text.dates.vocabulary import ANY_LANGUAGE, vocabulary
from qera_desktop.text.numbers.phrases import likely_languages, tokenize
from qera_desktop.text.numbers.words import cardinals_at, ordinals_at

# Relative days in one language that are everyday words in another: German "hier", French "ma".
_FALSE_FRIENDS = frozenset({"hier", "ma", "maine", "dun", "letos", "loni", "azi"})
# After these, Spanish "mañana" and German or Dutch "morgen" mean morning.
_BEFORE_MORNING = re.compile(
    "la|una|cada|esa|aquella|media|buena|misma|guten|guter|schonen|am|jeden|der|den|dem|ein|einen|eines|diesen|fruhen|"
    "nachsten|zum|moin|goede|goeie|elke|iedere|volgende|deze|die|montag|dienstag|mittwoch|donnerstag|freitag|samstag|"
    "sonntag"
)
_AFTER_GREETING = ("", "!", ",", ".", "zusammen", "leute", "ihr", "alle", "allemaal")
_GLUE = {"~": ("of", "article"), "~~": ("of", "article", "in", ",", "-")}
_MOST_GLUE = 3


class Item(NamedTuple):
    """Tokens `start` to `end`, and what they mean."""

    start: int
    end: int
    value: Any


class Chart:
    def __init__(self, text: str, *, strict: bool = False) -> None:
        """With `strict`, a false friend counts only in a text that is plainly in its language."""
        self.text = text
        self.tokens = tokenize(text)
        self.words = [token.word for token in self.tokens]
        self.languages = likely_languages(self.words)
        self._items: dict[str, dict[int, list[Item]]] = defaultdict(lambda: defaultdict(list))
        blocked_until = 0
        for index, word in enumerate(self.words):
            if word in (",", ".", "-", "/"):
                self.add(word, index, index + 1, word)
            for end, (kind, value), languages in vocabulary().at(self.words, index):
                foreign = ANY_LANGUAGE not in languages and not languages & self.languages
                friend = end == index + 1 and word in _FALSE_FRIENDS and self.written(index).isascii()
                if kind == "no date":
                    blocked_until = end
                elif kind == "relative" and end == index + 1 and self._is_morning(index):
                    continue
                elif index >= blocked_until and not (friend and foreign and (strict or self.languages)):
                    # "Marco" and "Mars" in an English question are hardly months.
                    doubtful = kind == "month" and foreign and self.languages and word.isascii() and len(word) <= 5
                    self.add("short month" if doubtful and word.isalpha() else kind, index, end, value)
                    if kind == "short month" and "en" in languages:
                        self.add("english short month", index, end, value)
            if index >= blocked_until:
                self._add_spelled_numbers(index)

    def _add_spelled_numbers(self, index: int) -> None:
        for end, value, languages in cardinals_at(self.words, index):
            if 0 < value <= 100:
                self.add("count", index, end, value)
            # English and German name a day by its ordinal.
            if 1 < value <= 31 and languages - {"en", "de"}:
                self.add("spelled day", index, end, value)
        for end, value in ordinals_at(self.words, index):
            if value <= 31:
                self.add("spelled day", index, end, value)

    def _is_morning(self, index: int) -> bool:
        word = self.words[index]
        greeting = word == "morgen" and index == 0 and self.word(1) in _AFTER_GREETING
        return greeting or (word in ("manana", "morgen") and bool(_BEFORE_MORNING.fullmatch(self.word(index - 1))))

    def written(self, index: int) -> str:
        return self.text[self.tokens[index].start : self.tokens[index].end]

    def word(self, index: int) -> str:
        """Empty outside the text."""
        return self.words[index] if 0 <= index < len(self.words) else ""

    def span(self, start: int, end: int) -> tuple[int, int]:
        return self.tokens[start].start, self.tokens[end - 1].end

    def add(self, kind: str, start: int, end: int, value: Any) -> None:
        items = self._items[kind][start]
        if (item := Item(start, end, value)) not in items:
            items.append(item)

    def starting(self, kinds: str, start: int) -> list[Item]:
        """`kinds` may be several, parted by "|", and each may name the values that count: "unit=week,month"."""
        found = []
        for kind, _, values in (choice.partition("=") for choice in kinds.split("|")):
            items = self._items[kind].get(start, ())
            found += [item for item in items if not values or str(item.value) in values.split(",")]
        return found

    def ending(self, kinds: str, end: int) -> list[Item]:
        """Longest first."""
        nearby = (item for start in range(max(0, end - 5), end) for item in self.starting(kinds, start))
        return [item for item in nearby if item.end == end]

    def rule(self, pattern: str, read: Callable[..., Iterable[Any]], kind: str = "sure") -> None:
        """Wherever the pattern fits, adds what `read` makes of its values."""
        for start, end, values in self.matches(pattern):
            # A day beyond the calendar is no date.
            with suppress(ValueError, OverflowError):
                for value in read(*values):
                    self.add(kind, start, end, value)

    def matches(self, pattern: str) -> list[Item]:
        """Each run of items that fits a pattern, with their values as a tuple.

        A pattern is kinds parted by " + ". A kind that ends in "?" may be missing, and its value is then None.
        One that starts with "!" must not come next.
        "~" skips articles and "of"; "~~" also skips "in", commas and hyphens.
        """
        slots = pattern.split(" + ")
        starts = sorted({start for kind in slots[0].split("|") for start in self._items[kind.partition("=")[0]]})
        return [Item(start, end, values) for start in starts for end, values in self.follow(slots, start)]

    def follow(self, slots: Sequence[str], start: int) -> Iterator[tuple[int, tuple[Any, ...]]]:
        if not slots:
            yield start, ()
        elif slots[0].startswith("!"):
            if not self.starting(slots[0][1:], start):
                yield from self.follow(slots[1:], start)
        elif slots[0] in _GLUE:
            ends = {start}
            for _ in range(_MOST_GLUE):
                ends |= {item.end for end in ends for item in self.starting("|".join(_GLUE[slots[0]]), end)}
            for end in sorted(ends):
                yield from self.follow(slots[1:], end)
        else:
            missing = [Item(start, start, None)] if slots[0].endswith("?") else []
            for item in self.starting(slots[0].removesuffix("?"), start) + missing:
                for end, values in self.follow(slots[1:], item.end):
                    yield end, (item.value, *values)

    def longest(self, kinds: str) -> list[Item]:
        """From left to right, the longest items that do not overlap, each with the list of its values."""
        chosen: list[Item] = []
        for start in range(len(self.words)):
            if (items := self.starting(kinds, start)) and not (chosen and start < chosen[-1].end):
                end = max(item.end for item in items)
                chosen.append(Item(start, end, [item.value for item in items if item.end == end]))
        return chosen
