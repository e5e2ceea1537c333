"""Reads a file's dates and times in any spelling and language."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime, time
from functools import cached_property, lru_cache
from itertools import islice

from qera_desktop.importers.job import File, Job
from qera_desktop.importers.values.day_formats import AmbiguousDate, Spelling, spell
from qera_desktop.importers.values.day_order import decide_order
from qera_desktop.importers.values.languages import plain, words
from qera_desktop.importers.values.ranges import RANGE, has_ranges, is_zone, may_be_zone, without_end
from qera_desktop.importers.values.times import CLOCK, JOINING_WORDS, day_period, split_zone, to_time

_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?! ?-|:\d\d ?-(?:1[3-9]|2|\d\d:\d\d:))|$)")
"""Without those whose offset may be the end of a range."""
_COLON_CLOCK = re.compile(r"(?<!\d)\d\d?:\d\d")
# "5.1.2024 14.30" and "5 Jan 2024 2 pm": without a colon, a time is known by standing after a whole date.
_OTHER_CLOCK = re.compile(
    r"\d\D+\d+\D*[^\d.](?=\d\d?(?:\.\d\d(?:\.\d\d)?\D*$| ?h ?\d\d|[時时点시]| ?[AaPp]\.? ?[Mm]\b))"
)
_TRAILING_WORDS = re.compile(r"[^\d,،日일]*$")
_LONGEST = 80
_LANGUAGE_SAMPLE = 20_000


class Dates:
    """What the spelling leaves open, the day order and the language, is decided once for the file.

    `texts` gives the file's dates afresh, in file order, and is called only if that is needed. `usual` is the order
    that the format is known to use. `forwards` says that time runs forwards in the file, as in a chat.
    """

    def __init__(
        self,
        job: Job,
        file: File,
        texts: Callable[[], Iterable[str]],
        *,
        usual: str | None = None,
        forwards: bool = False,
    ) -> None:
        self._job, self._file, self._texts, self._usual, self._forwards = job, file, texts, usual, forwards
        self.read_day = lru_cache(8192)(self._read_day)

    def read(self, text: str) -> datetime | None:
        """Absolute if the text names a zone. A date alone is its midnight."""
        if _ISO.match(text):
            with suppress(ValueError):
                return datetime.fromisoformat(text)
        # Most times end in a plain clock, which needs no search.
        day_text, _, tail = text.rpartition(" ")
        if (clock := _plain_clock(tail)) and (day := self.read_day(day_text)):
            return datetime.combine(day, clock)
        found = RANGE.search(plain(text)) if len(text) <= _LONGEST else None
        if found and not is_zone(found) and (not may_be_zone(found) or self._has_ranges):
            text = without_end(found.string)
        day_text, clock = split_time(text)
        day = self.read_day(day_text)
        return datetime.combine(day, clock or time.min) if day else None

    def _read_day(self, text: str) -> date | None:
        spelled = spell(text)
        if isinstance(spelled, AmbiguousDate):
            return spelled.read(self._order)
        if isinstance(spelled, dict):
            agreed = len(set(spelled.values())) == 1
            return spelled[next(iter(spelled)) if agreed else max(spelled, key=self._languages.__getitem__)]
        return spelled

    @cached_property
    def _has_ranges(self) -> bool:
        return has_ranges(self._job, self._file, (plain(text[:_LONGEST]) for text in self._texts()))

    @cached_property
    def _order(self) -> str:
        days = ((text.strip(" ,"), day) for text, day in self._spellings() if isinstance(day, AmbiguousDate))
        return decide_order(self._job, self._file, days, usual=self._usual, forwards=self._forwards)

    @cached_property
    def _languages(self) -> Counter[str]:
        sample = islice(self._spellings(), _LANGUAGE_SAMPLE)
        return Counter(language for _, spelled in sample if isinstance(spelled, dict) for language in spelled)

    def _spellings(self) -> Iterator[tuple[str, Spelling | None]]:
        for text in self._texts():
            day_text = _day_text(text)
            yield day_text, spell(day_text)


def is_date(text: str) -> bool:
    """Whether some order and language makes a date of it."""
    spelled = spell(_day_text(text))
    return any(map(spelled.read, ("dmy", "mdy", "ymd"))) if isinstance(spelled, AmbiguousDate) else spelled is not None


def _day_text(text: str) -> str:
    return split_time(without_end(plain(text)))[0] if len(text) <= _LONGEST else ""


def split_time(text: str) -> tuple[str, time | None]:
    """The words that spell the day, and the time of day if there is one. A time that cannot be read spoils both."""
    if len(text) > _LONGEST:
        return "", None
    text = plain(text)
    if found := _COLON_CLOCK.search(text):
        start = found.start()
    elif found := _OTHER_CLOCK.search(text):
        start = found.end()
    else:
        return text, None
    before, marker = _split_marker(text[:start])
    clock, after = _read_tail(marker, text[start:])
    return (before + after, clock) if clock else ("", None)


@lru_cache(100_000)
def _plain_clock(text: str) -> time | None:
    return time.fromisoformat(text) if re.fullmatch(r"([01][0-9]|2[0-3])(:[0-5][0-9]){1,2}", text) else None


@lru_cache(8192)
def _split_marker(before: str) -> tuple[str, str]:
    """Some languages put the part of the day before the time."""
    trailing = _TRAILING_WORDS.findall(before)[0]
    for marker in (trailing, trailing.lstrip().partition(" ")[2]):
        if not set(words(marker)) <= JOINING_WORDS and day_period(marker):
            return before.removesuffix(marker), marker
    return before, ""


@lru_cache(100_000)
def _read_tail(marker: str, tail: str) -> tuple[time | None, str]:
    """The time at the start of `tail`, and any part of the date that follows it."""
    found = CLOCK.match(tail)
    if not found:
        return None, ""
    after = tail[found.end() :]
    # Within a date that follows its time, "-03" is no zone.
    zone, after = (None, after) if re.search(r"\d-\d+-\d", after) else split_zone(after)
    around, rest = re.findall(r"^([^\d,]*)(.*)", after, re.DOTALL)[0] if re.search(r"\d", after) else (after, "")
    return to_time(found, f"{marker} {around}", zone), f" {rest}" if rest else ""
