"""The days that a query names, as in "on 3 May 2023" or "in June". Records of those days are favoured, no more."""

import re
from calendar import monthrange
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from qera_desktop.library.index.normalize import fold
from qera_desktop.library.index.words import Days

_MONTHS = """january jan januar enero janvier janeiro gennaio januari январь января январе
february feb februar febrero février fevereiro febbraio februari февраль февраля феврале
march mar märz marzo mars março maart март марта марте
april apr abril avril aprile апрель апреля апреле
may mai mayo maio maggio mei май мая мае
june jun juni junio juin junho giugno июнь июня июне
july jul juli julio juillet julho luglio июль июля июле
august aug agosto août augustus август августа августе
september sep sept septiembre septembre setembro settembre сентябрь сентября сентябре
october oct oktober octubre octobre outubro ottobre октябрь октября октябре
november nov noviembre novembre novembro ноябрь ноября ноябре
december dec dezember diciembre décembre dezembro dicembre декабрь декабря декабре"""
_NUMBERS = {fold(name): number for number, names in enumerate(_MONTHS.splitlines(), 1) for name in names.split()}
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?", r"(?P<year>(?:19|20)\d\d)"
_MONTH, _OF = f"(?P<month>{'|'.join(_NUMBERS)})", " (?:of |de )?"
# On folded text, where punctuation is a space. The fuller spelling comes first.
_SPELLINGS = [
    re.compile(pattern)
    for pattern in (
        rf"(?:{_YEAR} ?[年년] ?)?(?P<month>\d\d?) ?[月월](?: ?(?P<day>\d\d?) ?[日号일])?",
        rf"\b{_YEAR} (?P<month>\d\d?) {_DAY}\b",
        rf"\b{_DAY} (?P<either>\d\d?) {_YEAR}\b",
        rf"\b{_DAY}{_OF}{_MONTH}(?:{_OF}{_YEAR})?\b",
        rf"\b{_MONTH} (?:the )?{_DAY}(?: {_YEAR})?\b",
        rf"\b{_MONTH}{_OF}{_YEAR}\b",
        rf"\b(?:in|during|of|last|this|since|early|mid|late|im|en|em|a|в) {_MONTH}\b",
        rf"\b{_YEAR}\b",
    )
]
_MOST_READINGS = 60


def named_days(folded: str, years: range) -> tuple[list[Days], str]:
    """Every reading of the dates in the text, and the text without them. A date without a year may be in any."""
    rest, found = folded, []
    for spelling in _SPELLINGS:
        for named in spelling.finditer(rest):
            if readings := list(_readings(named.groupdict(), years)):
                found += readings
                rest = rest.replace(named[0], " ")
    return found[:_MOST_READINGS], rest


def _readings(parts: dict[str, str | None], years: range) -> Iterator[Days]:
    month, day = (int(_NUMBERS.get(text, text)) for text in (parts.get("month") or "0", parts.get("day") or "0"))
    either = int(parts.get("either") or 0)
    for year in [int(written)] if (written := parts.get("year")) else years:
        for m, d in {(either, day), (day, either)} if either else {(month, day)}:
            with suppress(ValueError):
                yield date(year, m or 1, d or 1), date(year, m or 12, d or monthrange(year, m or 12)[1])
