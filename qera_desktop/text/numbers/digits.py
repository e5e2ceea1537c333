"""Numbers written in digits."""

import re
import unicodedata
from decimal import Decimal

from msgspec import Struct
from msgspec.structs import replace

from qera_desktop.text.currencies import COMMON_CODES
from qera_desktop.text.numbers.phrases import UNSPACED, tokenize
from qera_desktop.text.numbers.units import unit_at


class Number(Struct, frozen=True):
    """`text[start:end]` is the number with its sign and unit."""

    start: int
    end: int
    readings: tuple[Decimal, ...]
    """Likeliest first: "1,234" is 1234 or 1.234."""
    unit: str = ""


_LETTER = rf"[^\W\d{UNSPACED}]"
# One character for another, so that positions hold.
_PLAIN = str.maketrans("٫٬’−‐‑\u00a0\u202f\u2009．：", ".''---\u00a0\u00a0\u00a0.:")
# A whole run of digits and separators is judged at once, so that no part of a date or a code passes for a number.
_RUN = re.compile(
    r"""\d{4}-\d\d-\d\dT[\d:.]+(?:[+-][\d:]+)?
      | \d+(?:-\d+){2,} | (?:19|20)\d\d-(?:0\d|1[0-2])(?!\d)
      | \d{1,3}(?:[ \u00a0]\d{3})+(?:[.,]\d+)?(?![.,:/]?\d)
      | (?:\d+\ ?)?[¼½¾]
      | (?:(?<![\w.])\.)?\d+(?:[.,':/]\d+)*""",
    re.VERBOSE,
)
_CLOCK = re.compile(r" ?(?:[ap]\.m\b|pm\b|uhr\b|o'clock|h\d\d(?!\d| ?m))|am\b", re.IGNORECASE)
# German "am" comes before a day or a noun.
_CLOCK_AM = re.compile(r" (?:am|AM)\b(?! \d| [A-ZÄÖÜ][a-zäöü])")
_GLUED_BEFORE = re.compile(rf"{_LETTER}[-/]?\Z")
_GLUED_AFTER = re.compile(rf"(?!x\b){_LETTER}|-[A-Z]\b")
_MINUS = re.compile(r"(?:^|[\s(\[=:<>~])[-–]\Z")
_RANGE = re.compile(r" ?[-–] ?")
_SCALES = {
    1000: "k|thousand|mil|tausend|mille|mila|duizend|千",
    10_000: "万|만",
    10**6: "millions?|millionen|mio|mill[oó]n|millones|milion[ei]|milh[aã]o|milh[oõ]es|miljoen",
    10**9: "billion|bn|milliards?|milliarden?|mrd",
}
_SCALE = re.compile(rf" ?(?:{'|'.join(f'({words})' for words in _SCALES.values())})(?!{_LETTER})", re.IGNORECASE)
_LONGEST = 60


def find_numbers(text: str) -> list[Number]:
    """Every number that stands as a whole token. Clock times, numeric dates and parts of codes are left out."""
    text = text.translate(_PLAIN)
    numbers: list[Number] = []
    for run in _RUN.finditer(text):
        if len(run[0]) > _LONGEST:
            continue
        is_list = re.fullmatch(r"\d+(?:,\d+){2,}", run[0]) and not _readings(run[0], "")
        for digits in re.compile(r"\d+").finditer(text, *run.span()) if is_list else [run]:
            previous = numbers[-1] if numbers else None
            if number := _read(text, digits.start(), digits.end(), previous.end if previous else -1):
                if previous and _RANGE.fullmatch(text, previous.end, number.start):
                    numbers[-1] = replace(previous, unit=previous.unit or number.unit)
                    number = replace(number, unit=number.unit or previous.unit)
                numbers.append(number)
    return numbers


def _read(text: str, start: int, end: int, previous_end: int) -> Number | None:
    digits = text[start:end]
    if _CLOCK.match(text, end) or _CLOCK_AM.match(text, end) or _is_short_date(text, start, end):
        return None
    unit, start = _currency_before(text, start, previous_end)
    before = text[max(0, start - 3) : start]
    follows_number = previous_end >= 0 and (start == previous_end or bool(_RANGE.fullmatch(text, previous_end, start)))
    if not follows_number and not unit and _GLUED_BEFORE.search(before):
        return None
    negative = "-" in text[start : end - len(digits)]
    if not follows_number and _MINUS.search(before):
        negative, start = True, start - 1
    scale, after = _SCALE.match(text, end), _unit_after(text, end)
    if scale and not after[0]:
        end = scale.end()
        after = _unit_after(text, end)
    else:
        scale = None
    if after[0] and (not unit or after[0] in COMMON_CODES):
        unit, end = after
    elif _GLUED_AFTER.match(text, end):
        return None
    readings = _readings(digits, unit)
    if scale:
        scaled = tuple(reading * list(_SCALES)[(scale.lastindex or 1) - 1] for reading in readings)
        # A "10k" is also a run of 10 km.
        readings = scaled + readings if scale[0].lower() == "k" and not unit else scaled
    if not readings or (unit == "s" and re.fullmatch(r"(?:19|20)\d0s", text[start:end])):
        return None
    return Number(start, end, tuple(reading.copy_negate() if negative else reading for reading in readings), unit)


def _is_short_date(text: str, start: int, end: int) -> bool:
    """ "am 3.5. war", where a full stop that ended a sentence would be followed by a capital."""
    return bool(re.compile(r"[0-3]?\d\.[01]?\d\.(?:[,?-]| [a-zäöü\d])").match(text, start)) and text[end] == "."


def _currency_before(text: str, start: int, previous_end: int) -> tuple[str, int]:
    name_end = start - bool(re.match(r"[ \u00a0-]", text[max(0, start - 1) : start]))
    for token in tokenize(text, max(0, previous_end, start - 12), name_end)[-2:]:
        unit, end = unit_at(text[token.start : name_end], 0)
        name = text[token.start : name_end]
        # Signs and codes come before an amount; a word, as in "Euro 2024", does not.
        if unit in COMMON_CODES and end == len(name) and len(name) <= 3 and " " not in name.strip():
            return unit, token.start
    return "", start


def _unit_after(text: str, end: int) -> tuple[str, int]:
    hyphen = bool(re.compile(r"-[^\W\d]{2}").match(text, end))
    unit, unit_end = unit_at(text, end + hyphen)
    # In "3 $5 tickets" the sign belongs to the 5.
    opens_next = unit in COMMON_CODES and text[end].isspace() and text[unit_end : unit_end + 1].isdecimal()
    return (unit, unit_end) if unit and not opens_next else ("", end)


def _readings(digits: str, unit: str) -> tuple[Decimal, ...]:
    if digits[-1] in "¼½¾":
        return (Decimal(digits[:-1].strip() or 0) + Decimal(unicodedata.numeric(digits[-1])),)
    if fraction := re.fullmatch(r"([1-3])/([248])", digits):
        return (Decimal(fraction[1]) / Decimal(fraction[2]),) if unit else ()
    digits = re.sub(r"\d", lambda digit: str(int(digit[0])), digits)
    readings = []
    for point, marks in ((".", ",' \u00a0"), (",", ".' \u00a0")):
        grouped = rf"[1-9]\d{{0,2}}([{marks}])\d{{3}}(?:\1\d{{3}})*|[1-9]\d?(?:,\d\d)+,\d{{3}}"
        whole, _, decimals = digits.partition(point)
        if re.fullmatch(rf"{grouped}|\d*", whole) and re.fullmatch(r"\d*", decimals):
            readings.append(Decimal(re.sub(r"\D", "", whole) + "." + decimals))
    if len(set(readings)) == 2 and (unit in COMMON_CODES or digits.endswith("000")):
        readings.sort(reverse=True)
    if readings and (two := re.fullmatch(r"\d+ ([1-9]\d\d(?:[.,]\d+)?)", digits)):
        # A plain space may also part two numbers: "for 2 150 euros".
        readings.append(Decimal(two[1].replace(",", ".")))
    return tuple(dict.fromkeys(readings))
