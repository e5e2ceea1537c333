"""Calendar days as they are spelled, before anything about the file is known."""

import re
from datetime import date
from functools import lru_cache

from msgspec import Struct

from qera_desktop.importers.values.languages import LANGUAGES, LONGEST_SPELLING, plain, vocabulary, words
from qera_desktop.importers.values.times import JOINING_WORDS

_ERA_YEAR = re.compile(r"(?<![A-Za-z])(R|H|令和|平成)(\d\d?)(?!\d)")
_ERA_STARTS = {"R": 2018, "令和": 2018, "H": 1988, "平成": 1988}
_BUDDHIST_YEARS = range(2450, 2700)
_BUDDHIST_OFFSET = 543
_SMALL_WORDS = JOINING_WORDS | {
    "st",
    "nd",
    "rd",
    "th",
    "er",
    "º",
    "be",
    "de",
    "del",
    "г",
    "р",
    "年",
    "月",
    "日",
    "년",
    "월",
    "일",
}
_OLD_SPELLINGS = {"mrz": "märz", "tues": "tue", "thur": "thu", "thurs": "thu"}
_THREE_NUMBERS = re.compile(r"\d+(?:[./-] ?\d+[./-] ?| \d+ |\D*[^\d\s.,:/-]\D*\d+\D+)\d+")
_YEAR_AND_MONTH = re.compile(r"(?P<year>\d{4})[-/年](?P<month>\d\d?)月?|(?P<month2>\d\d?)[-/](?P<year2>\d{4})")
_MOST_WORDS = 6


class AmbiguousDate(Struct, frozen=True):
    """Three numbers whose order the spelling does not give away."""

    numbers: tuple[int, int, int]
    buddhist: bool = False

    def read(self, order: str) -> date | None:
        parts = dict(zip(order, self.numbers, strict=True))
        year = parts["y"] + 2500 if self.buddhist and parts["y"] < 100 else parts["y"]
        return _day(year, parts["m"], parts["d"])


Spelling = date | AmbiguousDate | dict[str, date]
"""A day; numbers in an open order; or the day by language, where a month's name means different months."""


@lru_cache(8192)
def spell(text: str) -> Spelling | None:
    if len(text) > LONGEST_SPELLING:
        return None
    text = _ERA_YEAR.sub(lambda era: str(_ERA_STARTS[era[1]] + int(era[2])), plain(text)).strip(" ,،")
    digits = re.findall(r"\d+", text)
    named = [_OLD_SPELLINGS.get(word, word) for word in words(text) if word not in _SMALL_WORDS]
    if not 0 < len(digits) <= 3 or len(named) > _MOST_WORDS or any(len(part) not in (1, 2, 4) for part in digits):
        return None
    if found := _YEAR_AND_MONTH.fullmatch(text):
        return _day(int(found["year"] or found["year2"]), int(found["month"] or found["month2"]), 1)
    if len(digits) < 3:
        return _with_named_month(digits, named) if named else None
    if not _THREE_NUMBERS.search(text) or len(digits[1]) > 2:
        return None
    if named and not any(vocabulary(language).others.issuperset(named) for language in LANGUAGES):
        return None
    first, second, third = map(int, digits)
    if len(digits[0]) == 4 or "年" in text or "년" in text:
        return _day(first, second, third)
    # No year is written with one digit: that is a version or a chapter.
    return AmbiguousDate((first, second, third), "BE" in text) if 2 in map(len, digits[::2]) or third > 999 else None


def _with_named_month(digits: list[str], named: list[str]) -> Spelling | None:
    if len(digits) == 1:
        if len(digits[0]) != 4:
            return None
        digits = ["1", *digits]
    day, year = digits if len(digits[0]) < 4 else reversed(digits)
    if len(year) < 2 or _day(int(year), 1, int(day)) is None:
        return None
    readings = {}
    for language in LANGUAGES:
        known = vocabulary(language)
        # "mar" is both Tuesday and March in Spanish, and the weekday comes first.
        month = next((word for word in reversed(named) if word in known.months), None)
        if month and known.others.issuperset(word for word in named if word != month):
            found = _day(int(year), known.months[month], int(day))
            if language == "en":
                return found
            if found:
                readings[language] = found
    return readings or None


def _day(year: int, month: int, day: int) -> date | None:
    if year in _BUDDHIST_YEARS:
        year -= _BUDDHIST_OFFSET
    elif year < 100:
        year += 2000 if year < 69 else 1900
    try:
        return date(year, month, day) if 1800 <= year < 2200 else None
    except ValueError:
        return None
