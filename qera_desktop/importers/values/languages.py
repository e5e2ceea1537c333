"""The words that dates and times are written with in each language, from the Unicode CLDR through Babel."""

import locale
import os
import re
import sys
import unicodedata
from contextlib import suppress
from functools import cache

from babel import Locale, UnknownLocaleError
from msgspec import Struct

# Where two languages read a word differently and the file gives no other sign, the earlier one wins.
LANGUAGES = tuple(
    """en de es fr pt it nl pl ru tr zh zh_Hant ja ko ar hi id sv da nb fi cs hu ro uk el he fa th vi ms bg hr sk sl sr
    sr_Latn ca et lv lt is gl af sw fil bn ur ta te mr gu kn ml pa sq mk az kk uz""".split()  # noqa: SIM905
)
LONGEST_SPELLING = 100
"""No date, time or duration takes more characters, and the patterns for them are slow on long text."""
DIRECTION_MARKS = "\u200e\u200f\u061c\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\ufeff"
WORD = re.compile(r"[^\d\s.,،/:()'’+\-–|@]+")

_NO_MARKS = dict.fromkeys(map(ord, DIRECTION_MARKS))
_THAI_STOP = re.compile(r"(?<=[ก-๛])\.")
_DAY_UNIT = re.compile(r"(?<=\d)([日일])")
_NOON = 12 * 3600


class Vocabulary(Struct, frozen=True):
    months: dict[str, int]
    others: frozenset[str]
    """Weekdays, and the small words that hold a date together."""
    periods: dict[str, tuple[int, int]]
    """Each part of the day, as `period_key` spells it, with the seconds at which it begins and ends."""


def without_marks(text: str) -> str:
    return text if text.isascii() else text.translate(_NO_MARKS)


def plain(text: str) -> str:
    """With ASCII digits and spaces, and no direction marks."""
    if text.isascii():
        return text
    normal = unicodedata.normalize("NFKC", without_marks(text))
    return "".join(str(unicodedata.decimal(c)) if c.isdecimal() else c for c in normal)


def words(text: str) -> list[str]:
    # Thai puts a full stop within an abbreviation, and Chinese and Japanese no space after a day's unit.
    return WORD.findall(_DAY_UNIT.sub(r"\1 ", _THAI_STOP.sub("", plain(text).casefold())))


def period_key(text: str) -> str:
    return "".join(words(text))


@cache
def vocabulary(language: str) -> Vocabulary:
    data = Locale.parse(language)
    months: dict[str, int] = {}
    others: set[str] = set()
    periods: dict[str, tuple[int, int]] = {}
    rules = {"am": (0, _NOON), "pm": (_NOON, 2 * _NOON)}
    for name, (rule, *_) in data.day_period_rules.get(None, {}).items():
        rules.setdefault(name, (rule.get("from", rule.get("at", 0)), rule.get("before", rule.get("at", 0) + 3600)))
    for context in ("format", "stand-alone"):
        for width in ("wide", "abbreviated"):
            for number, name in data.months[context][width].items():
                parts = words(name)
                # "de gener" holds a joining word, and "tháng 1" nothing else.
                others.update(parts if re.search(r"\d", name) else parts[:-1])
                if parts and parts[-1] not in others:
                    # Programs cut month names to any length.
                    months |= {parts[-1][:length]: number for length in range(3, len(parts[-1]))} | months
                    months[parts[-1]] = number
    for context in ("format", "stand-alone"):
        for width in ("wide", "abbreviated", "short"):
            others.update(word for name in data.days[context][width].values() for word in words(name))
        for width in ("abbreviated", "wide"):
            names = data.day_periods[context][width]
            periods = {
                period_key(names[name]): span for name, span in reversed(rules.items()) if name in names
            } | periods
    for pattern in data.date_formats.values():
        others.update(words(re.sub(r"%\(\w+\)s", " ", pattern.format)))
        # Hebrew joins its "of" to the month's name.
        for prefix in re.findall(r"([^\W\d])%\(MMM", pattern.format):
            months = {prefix + name: number for name, number in months.items()} | months
    others.update(words(" ".join(data.eras["abbreviated"].values()) + " พศ"))
    return Vocabulary(months, frozenset(others), periods)


def system_locale(category: str) -> Locale:
    """The user's locale for a category such as "LC_TIME". It need not be installed."""
    name = next(filter(None, map(os.environ.get, ("LC_ALL", category, "LANG"))), None)
    if name is None and sys.platform == "win32":
        import ctypes

        name = locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultLCID())
    return _named_locale(name or (_locale_of_macos() if sys.platform == "darwin" else None))


@cache
def _locale_of_macos() -> str:
    """An app that is started from Finder has no LANG."""
    import subprocess

    asked = subprocess.run(["/usr/bin/defaults", "read", "-g", "AppleLocale"], capture_output=True, text=True)
    return asked.stdout.strip().partition("@")[0]


@cache
def _named_locale(name: str | None) -> Locale:
    with suppress(ValueError, UnknownLocaleError):
        return Locale.parse((name or locale.getlocale()[0] or "").partition(".")[0])
    return Locale("en", "US")
