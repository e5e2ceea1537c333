"""The specifics of a text, which can be looked up in the material: numbers, times, codes, names and quotations."""

import re
from collections.abc import Hashable, Iterable, Iterator
from decimal import Decimal
from functools import cache
from itertools import chain
from typing import Literal, cast

from msgspec import Struct

from qera_desktop.pipeline.verify.citations import blank_citations
from qera_desktop.pipeline.verify.names import capitalised
from qera_desktop.text.numbers import find_number_words, find_numbers
from qera_desktop.text.numbers.phrases import MAIN_LANGUAGES
from qera_desktop.text.tokenize import QUOTED, Span, blanked, folded, words

_TIME = re.compile(
    r"""(?P<part>[上下中]午|[早晚]上)?(?<![\d:.])(?P<hour>[01]?\d|2[0-4])
        (?: (?:[:h]|\.(?=\d\d\ ?(?:[ap]\.?m|uhr)\b)|(?=\d\d[ap]m\b))(?P<minute>[0-5]\d)(?::\d\d)?(?!\d)
          | [点點](?:(?P<half>半)|(?P<fen>[0-5]?\d)(?!\d)分?)?
          | (?=\s?(?:[ap]\.?m|uhr|o['’]clock)\b) )
        (?:\s?(?P<meridiem>[ap])\.?m\b(?!(?<=(?-i:\ am))\ (?-i:\d|[A-Z][a-z]+(?:tag|woch)))
          | \ ?(?:uhr|o['’]clock)\b)?""",
    re.VERBOSE | re.IGNORECASE,
)
_DATE = re.compile(
    r"(?<![A-Za-z\d./-])(?:\d{4}-\d\d?(?:-\d\d?|(?<=-[01]\d))|\d\d?([./-])\d\d?\1(?:\d\d){1,2}|\d\d?/\d\d?|\d{4}/\d\d?/\d\d?)"
    r"(?![./-]?\d)|(?<![\w.])[0-3]?\d\.[01]?\d\.(?= [a-zäöü]|,)"
    r"|(?<!\d)[01]?\d月(?:[0-3]?\d[日号])?"
)
_ORDINAL = re.compile(r"(?<![\w.,])(\d{1,4})(?:st|nd|rd|th|er|re|e|ten?|\.?[ºª])(?!\w)")
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]++@[\w-]+(?:\.[\w-]+)+|https?://[^\s)\]*\"”]*[\w/]", re.ASCII)
_CODE = re.compile(r"[A-Za-z\d]+(?:[-/._:][A-Za-z\d]+)*")
_ITEM_NUMBER = re.compile(r"^[ \t#*_]*\d{1,3}[.)][*_]*[ \t]", re.MULTILINE)
# Words with digits, with the word after them: enough to read a figure by, and few are distinct.
_AROUND_DIGITS = re.compile(r"(?<!\S)[^\s\d]*+\d\S*+(?:(?<=\d)[^\S\n]\d\S*+)*+(?:(?<=\d)[^\S\n][^\s\d]++(?!\S))?")
# Most cells of a log, which need no closer reading.
_BARE_NUMBER = re.compile(r"(\d{1,15}(?:\.\d\d?)?)(?:[,;]| [|·])?")
_LOOSE_TIME = re.compile(
    r"""(?:\b(?P<before>half\ past|half|halb|quarter\ past|quarter\ to|at|by|around|about|until|till|from|before|after
                       |um|ab|bis|gegen|las|à|vers)\ )?
        (?<![\d.,:])(?P<hour>[01]?\d|2[0-4])(?:[. ](?P<minute>[0-5]\d)|(?P<half>\.5|\ y\ media))?(?![\d:])
        (?P<after>\ ?(?:ish\b|h\b|in\ the\b|(?:[-–]|to\ )\ ?[\d:]+\ ?(?:[ap]m|uhr)))?""",
    re.VERBOSE | re.IGNORECASE,
)
_SHIFTS = {"half past": 30, "half": 30, "halb": -30, "quarter past": 15, "quarter to": -15}
_NAMED_HOURS = {"noon": 12, "midday": 12, "mediodia": 12, "mittag": 12, "midnight": 0, "medianoche": 0}
_DAY = 24 * 60


class Value(Struct, frozen=True):
    kind: Literal["number", "time", "code", "name"]
    start: int
    end: int
    keys: frozenset[Hashable]
    """A number's or a time's readings, any of which may match; a name's or a code's parts, all of which must."""
    unit: str = ""

    def is_among(self, known: frozenset[Hashable] | set[Hashable]) -> bool:
        return bool(self.keys & known) if self.kind in ("number", "time") else self.keys <= known


def values_in(text: str, opening_names: bool = False) -> list[Value]:
    """In the order of the text. A capital at the start of a sentence makes a name only with `opening_names`."""
    text = blanked(_ITEM_NUMBER, blank_citations(text))
    spans = [(run.start, run.end) if opening_names else run.name for run in capitalised(text)]
    names = (Value("name", *span, _words(text[slice(*span)])) for span in spans if span)
    return sorted(_first_at_each_place(text, chain(_figures(text), names)), key=lambda value: value.start)


def known_values(text: str) -> set[Hashable]:
    """All that a value could match in the text."""
    known = set(_words(" ".join(set(text.split()))))
    known.update(*(calendar_names()[word] for word in calendar_names() if word in known))
    snippets = {*_AROUND_DIGITS.findall(text), *(_ADDRESS.findall(text) if "@" in text or "/" in text else ())}
    bare = {snippet: number[1] for snippet in snippets if (number := _BARE_NUMBER.fullmatch(snippet))}
    known.update(map(Decimal, bare.values()))
    figures = " \n".join(snippets.difference(bare))
    for value in _first_at_each_place(figures, _figures(figures)):
        known |= value.keys
        if value.kind == "code":
            # A date's day and year may be given on their own, and BA283 as BA 283.
            known.update(map(int, re.findall(r"\d{1,18}", figures[value.start : value.end])))
    whole = {int(number) for number in known if isinstance(number, int | Decimal) and number == int(number)}
    return known | {_date_part(number) for number in whole if number <= 31 or 1900 <= number < 2100}


def implied_values(text: str) -> set[Hashable]:
    """The numbers and times that a text gives without spelling them as figures: "six", "at 7", "half an hour"."""
    spelled = find_number_words(text)
    implied: set[Hashable] = {number.readings[0] for number in spelled}
    pieces, at = [], 0
    for number in spelled:
        pieces += [text[at : number.start], f"{number.readings[0]} {number.unit}".strip()]
        at = number.end
    text = "".join([*pieces, text[at:]])
    implied.update(
        Decimal(hours) * 60 for hours in re.findall(r"(?<![\d.,])(\d\d?(?:\.\d+)?) ?(?:h|hrs?|hours?)\b", text)
    )
    for name in re.findall("|".join(_NAMED_HOURS), text.lower().replace("í", "i")):
        implied.add(("time", 60 * _NAMED_HOURS[name]))
    for time in _LOOSE_TIME.finditer(text):
        if time["before"] or time["minute"] or time["after"]:
            minute = int(time["minute"] or 0) + 30 * bool(time["half"]) + _SHIFTS.get((time["before"] or "").lower(), 0)
            implied |= _times(int(time["hour"]), minute)
    for value in map(_time, _TIME.finditer(text)):
        implied |= value.keys
    return implied


def clock_times(text: str) -> list[int]:
    """Each time of day, in minutes from midnight. A bare 6:30 is taken as it is written."""
    found = [(time.start(), min(cast(set[tuple[str, int]], _time(time).keys))[1]) for time in _TIME.finditer(text)]
    for time in _LOOSE_TIME.finditer(text):
        if time["before"] and not any(time.start() <= start < time.end() for start, _ in found):
            minute = int(time["minute"] or 0) + _SHIFTS.get(time["before"].lower(), 0)
            found.append((time.start(), (60 * int(time["hour"]) + minute) % _DAY))
    return [minutes % _DAY for _, minutes in sorted(found)]


def quotations(text: str) -> list[Span]:
    return [found.span(found.lastindex or 0) for found in QUOTED.finditer(text)]


@cache
def calendar_names() -> dict[str, frozenset[Hashable]]:
    """Each name of a month or a weekday, with the keys that it stands for: its English name, and a month's number."""
    from babel.dates import get_day_names, get_month_names

    names: dict[str, frozenset[Hashable]] = {}
    for get_names in (get_month_names, get_day_names):
        for number, english in get_names("wide", locale="en").items():
            keys = frozenset([english.lower(), *([_date_part(number)] if get_names is get_month_names else [])])
            spellings = [english[:3], *(get_names("wide", locale=language)[number] for language in MAIN_LANGUAGES)]
            names |= dict.fromkeys(map(folded, spellings), keys)
    return names | {"sept": names["sep"], "tues": names["tue"], "thurs": names["thu"]}


def _figures(text: str) -> Iterator[Value]:
    """Rival readings of one place come likeliest first."""
    for address in _ADDRESS.finditer(text):
        yield _code(address)
    for day in _DATE.finditer(text):
        yield Value("code", *day.span(), frozenset(_date_part(int(part)) for part in re.findall(r"\d+", day[0])))
    yield from map(_time, _TIME.finditer(text))
    for ordinal in _ORDINAL.finditer(text):
        yield Value("number", *ordinal.span(), frozenset([Decimal(ordinal[1])]))
    for number in find_numbers(text):
        yield Value("number", number.start, number.end, frozenset(map(abs, number.readings)), number.unit)
    yield from (_code(code) for code in _CODE.finditer(text) if any(map(str.isdigit, code[0])))


def _first_at_each_place(text: str, values: Iterable[Value]) -> Iterator[Value]:
    taken = bytearray(len(text))
    for value in values:
        if not any(taken[value.start : value.end]):
            taken[value.start : value.end] = b"\1" * (value.end - value.start)
            yield value


def _time(time: re.Match[str]) -> Value:
    hour, minute = int(time["hour"]), 30 if time["half"] else int(time["minute"] or time["fen"] or 0)
    if half_of_day := (time["meridiem"] or time["part"] or "").lower():
        hour = hour % 12 + 12 * (half_of_day in ("p", "下午", "中午", "晚上"))
    is_plain = half_of_day or time["hour"].startswith("0")
    return Value("time", *time.span(), frozenset([("time", 60 * hour + minute)]) if is_plain else _times(hour, minute))


def _times(hour: int, minute: int) -> frozenset[Hashable]:
    """A bare 6:30 may be in the morning or in the evening, and 18:30 may not."""
    return frozenset(("time", (60 * h + minute) % _DAY) for h in ([hour, hour + 12] if 0 < hour <= 12 else [hour]))


def _code(code: re.Match[str]) -> Value:
    return Value("code", *code.span(), frozenset([("code", folded(code[0]).replace(" ", ""))]))


def _date_part(number: int) -> Hashable:
    """Dates are compared part by part, since their order and their years' length vary."""
    return "date", number % 100 if 1900 <= number < 2100 else number


def _words(text: str) -> frozenset[Hashable]:
    return frozenset(token.word for token in words(text))
