"""Text that runs from right to left."""

import unicodedata
from collections.abc import Iterable

from qera_desktop.text.plurals import DOT

_ISOLATE, _END_OF_ISOLATE = "\u2068", "\u2069"
_BACKWARDS = {"R", "AL", "RLO", "RLE", "RLI"}


def runs_from_the_right(text: Iterable[str]) -> bool:
    """The first letter decides."""
    return next((kind for kind in map(unicodedata.bidirectional, text) if kind in ("L", "R", "AL")), "L") != "L"


def kept_apart(line: str) -> str:
    """Gives each part of a dotted line its own direction, so that a Hebrew name leaves the date after it alone."""
    if line.isascii() or "\n" in line:
        return line
    return DOT.join(
        part if _BACKWARDS.isdisjoint(map(unicodedata.bidirectional, part)) else f"{_ISOLATE}{part}{_END_OF_ISOLATE}"
        for part in line.split(DOT)
    )
