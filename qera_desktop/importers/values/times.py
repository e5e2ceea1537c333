"""Times of day, with their half-day markers and zones."""

import re
from datetime import UTC, time, timedelta, timezone
from functools import lru_cache

from qera_desktop.importers.values.languages import LANGUAGES, LONGEST_SPELLING, period_key, plain, vocabulary, words
from qera_desktop.importers.values.ranges import RANGE, is_zone, without_end

_UNIT = r"(?::|\.| ?h ?|[時时点시] ?)"
CLOCK = re.compile(
    rf"(?<!\d)(\d{{1,2}})(?:{_UNIT}(\d\d)(?:(?:[:.]|[分분] ?)(\d\d)(?:[.,](\d+))?)?[分분秒초]?(?!\d)"
    r"|(?= ?[AaPp]\.? ?[Mm]\b))"
)
JOINING_WORDS = frozenset(
    """t at on of the um uhr à a às as las la les alle ore om uur kl klo kell h hs hrs hod godz o v в о pukul jam saat
    ч lúc เวลา น ساعت في الساعة בשעה""".split()  # noqa: SIM905
)

_ZONE = re.compile(r"(?:\b(?:UTC|GMT) ?)?([+\-−])(\d\d?)(?::?(\d\d))?(?!\d)(?: ?\(.*\))?|(?<![A-Za-z])([A-Z]{1,4})\b")
# Abbreviations with one meaning. A time with any other, such as IST, stays wall-clock.
_ZONE_HOURS = {
    **dict.fromkeys(("Z", "UT", "UTC", "GMT", "WET"), 0),
    **dict.fromkeys(("CET", "MEZ", "BST", "WEST"), 1),
    **dict.fromkeys(("CEST", "MESZ", "EET"), 2),
    "EEST": 3,
    "MSK": 3,
    "JST": 9,
    "KST": 9,
    "AEST": 10,
    "AEDT": 11,
    "NZST": 12,
    "NZDT": 13,
    "EDT": -4,
    "EST": -5,
    "CDT": -5,
    "MDT": -6,
    "MST": -7,
    "PDT": -7,
    "PST": -8,
}
_ZONE_NAME = re.compile(r"\b[A-Z]{2,3}T\b")
_HALF = 12 * 3600
# Older releases of the CLDR spelled these differently, and phones still do.
_PERIODS = {
    **dict.fromkeys(("am", "vorm", "fm"), (0, _HALF)),
    **dict.fromkeys(("pm", "nachm", "em"), (_HALF, 2 * _HALF)),
}


def read_clock(text: str) -> time | None:
    """A text that is a time of day, or a range of them, and nothing else."""
    if len(text) > LONGEST_SPELLING:
        return None
    text = plain(text)
    if (found := RANGE.search(text)) and not is_zone(found):
        text = without_end(text)
    found = CLOCK.search(text)
    if not found:
        return None
    zone, after = split_zone(text[found.end() :])
    around = f"{text[: found.start()]} {after}"
    return None if re.search(r"\d", around) else to_time(found, around, zone)


def to_time(found: re.Match[str], around: str, zone: timezone | None) -> time | None:
    """None unless the words around the digits are a part of the day, or say nothing."""
    hour, minute, second = (int(part or 0) for part in found.groups()[:3])
    if not set(words(around)) <= JOINING_WORDS:
        period = day_period(around)
        if period is None:
            return None
        if hour <= 12:
            hour = min(hour % 12, hour % 12 + 12, key=lambda option: _distance(option * 3600 + minute * 60, period))
    if hour > 23 or minute > 59 or second > 59:
        return None
    return time(hour, minute, second, int((found[4] or "")[:6].ljust(6, "0")), zone)


@lru_cache(1024)
def split_zone(text: str) -> tuple[timezone | None, str]:
    """The zone in what follows a time, and the rest."""
    for found in _ZONE.finditer(text):
        sign, hours, minutes, name = found.groups()
        if name in _ZONE_HOURS:
            offset = timedelta(hours=_ZONE_HOURS[name])
        elif sign and int(hours) <= 14:
            offset = timedelta(hours=int(hours), minutes=int(minutes or 0)) * (1 if sign == "+" else -1)
        else:
            continue
        return timezone(offset) if offset else UTC, _ZONE_NAME.sub("", text[: found.start()] + text[found.end() :])
    return None, _ZONE_NAME.sub("", text)


@lru_cache(1024)
def day_period(text: str) -> tuple[int, int] | None:
    """The seconds of the day that words such as "p. m.", "午後" or "in the morning" stand for."""
    keys = [period_key(text), "".join(word for word in words(text) if word not in JOINING_WORDS)]
    for key in keys:
        if key in _PERIODS:
            return _PERIODS[key]
    tables = (vocabulary(language).periods for language in LANGUAGES)
    return next((table[key] for table in tables for key in keys if key in table), None)


def _distance(second: int, period: tuple[int, int]) -> int:
    start, end = period
    day = 2 * _HALF
    if (second - start) % day < ((end - start) % day or day):
        return 0
    return min((start - second) % day, (second - end) % day + 1)
