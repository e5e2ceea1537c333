"""Numbers with decimal commas, thousands marks, signs in any place, and currencies or units beside them."""

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache

from msgspec import Struct

from qera_desktop.importers.values.languages import plain
from qera_desktop.text.currencies import is_currency

Number = int | Decimal

UNITS = frozenset(
    """% ‰ ° °c °f mm cm m km mi mile miles ft feet yd mg g kg lb lbs oz ml cl l gal ms s sec secs min mins h hr hrs
    hour hours minutes seconds days cal kcal kj w kw wh kwh bpm rpm spm km/h kph mph m/s min/km min/mi m2 m3 kb mb gb tb
    mmhg mg/dl mmol/l steps pcs км м кг г л мин ч""".split()  # noqa: SIM905
)

_SPELLING = re.compile(
    r"(?P<open>\()?(?P<sign>[-+])? ?(?P<before>[^\d\s()+\-.,]{1,4}\.?)?? ?(?P<late_sign>[-+])?"
    r"(?P<digits>\d(?:[\d.,' ]{0,38}\d)?|[.,]\d{1,30})(?P<exponent>[eE][-+]?\d\d?)?(?:[.,]-|\.)?"
    r"(?P<minus>-)? ?(?P<after>[^\d\s()+\-.,][^\s()+\-,]{0,7})?(?(open)\))"
)
_SAME_SIGNS = str.maketrans("−–’٫٬", "--'.'")
_GROUPED = r"[1-9]\d{{0,2}}(?:{0}\d{{3}})+|[1-9]\d?(?:{0}\d\d)+{0}\d{{3}}"
_WITH_MARK = {
    mark: re.compile(rf"(?:\d*|{_GROUPED.format(f'[{other}]')})(?:[{mark}]\d+)?")
    for mark, other in ((".", ",' "), (",", ".' "))
}
_SIDE = re.compile(r"(?<=[.,]\d\d) ?\(?(?:(?P<debit>(?i:dr)|S)|(?i:cr)|H)\.?\)?$")


class NumberCell(str):
    """A cell that its file stores as a number, so that a full stop in it is a decimal point."""

    __slots__ = ()


class Spelled(Struct, frozen=True, gc=False):
    """A number under each decimal mark. Most spellings allow only one mark, or mean the same under both."""

    with_point: Number | None
    with_comma: Number | None
    unit: str | None

    @property
    def only_value(self) -> Number | None:
        """None if it reads two ways."""
        if self.with_point is None or self.with_comma is None:
            return self.with_comma if self.with_point is None else self.with_point
        return self.with_point if self.with_point == self.with_comma else None


def spell_number(text: str) -> Spelled | None:
    if isinstance(text, NumberCell):
        value = _to_number(text)
        return Spelled(value, value, None)
    return _spell(text) if len(text) < 60 else None


def shown_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark that the first cell to allow only one shows."""
    for cell in cells:
        if ("." in cell or "," in cell) and (spelled := spell_number(cell)):
            if spelled.with_point is None:
                return ","
            if spelled.with_comma is None:
                return "."
    return None


def is_unit(text: str) -> bool:
    return text.casefold() in UNITS or is_currency(text)


@lru_cache(50_000)
def _spell(text: str) -> Spelled | None:
    text = plain(text).translate(_SAME_SIGNS).removeprefix("'")
    side = None if text[-1:].isdecimal() else _SIDE.search(text)
    found = _SPELLING.fullmatch(text[: side.start()] if side else text)
    if not found:
        return None
    before, after = found["before"], found["after"]
    negative = bool(found["open"] or found["minus"] or (side and side["debit"]))
    negative = negative or "-" in (found["sign"], found["late_sign"])
    if (before and not is_currency(before)) or (after and not is_unit(after)):
        return None
    values = [
        _to_number(
            ("-" if negative else "")
            + re.sub(rf"[^\d{mark}]", "", found["digits"]).replace(",", ".")
            + (found["exponent"] or "")
        )
        if pattern.fullmatch(found["digits"])
        else None
        for mark, pattern in _WITH_MARK.items()
    ]
    return None if values == [None, None] else Spelled(values[0], values[1], after or before)


def _to_number(text: str) -> Number:
    if text.lstrip("-").isdecimal():
        return int(text)
    number = Decimal(text)
    return int(number) if "e" in text.lower() and number == number.to_integral_value() else number
