"""Lengths of time, in seconds."""

import re
from decimal import Decimal

from qera_desktop.importers.values.languages import LONGEST_SPELLING, plain
from qera_desktop.importers.values.numbers import Number

TWO_PARTS = re.compile(r"[-+−]?\d{1,5}:[0-5]\d")
"""Hours and minutes, or minutes and seconds: the cell alone cannot say."""

_COLONS = re.compile(r"(?:(\d{1,5}) days?,? )?(?:(\d{1,6}):)?(\d{1,5}):([0-5]\d(?:[.,]\d{1,9})?)(?: ?(?:h|min))?")
_AMOUNT = r"(\d{1,9}(?:[.,]\d{1,9})?) ?"
_IN_WORDS = re.compile(
    rf"(?:P)?(?:{_AMOUNT}(?:d|days?),? ?)?T?(?:{_AMOUNT}(?:h|hrs?|hours?|std)\.?,? ?)?"
    rf"(?:{_AMOUNT}(?:m|mins?|minutes?|minuten|minutos|(?<=h\d\d)$)\.?,? ?)?(?:{_AMOUNT}(?:s|secs?|seconds?|sek)\.?)?",
    re.IGNORECASE,
)
_SECONDS_IN = (86400, 3600, 60, 1)


def read_duration(text: str, two_parts: str = "h:mm") -> Number | None:
    """Of "1:02:03", "1h 30m", "PT45M" and the like. `two_parts` is "h:mm" or "m:ss"."""
    if len(text) > LONGEST_SPELLING:
        return None
    text = plain(text)
    minus = text.startswith(("-", "−"))
    text = text[minus or text.startswith("+") :]
    if found := _COLONS.fullmatch(text):
        parts = list(found.groups())
        in_hours = text.endswith("h") or (two_parts == "h:mm" and not text.endswith("min") and len(parts[3]) == 2)
        if parts[1] is None and in_hours:
            parts = [parts[0], parts[2], parts[3], None]
    elif (found := _IN_WORDS.fullmatch(text)) and any(found.groups()):
        parts = list(found.groups())
    else:
        return None
    amounts = zip(parts, _SECONDS_IN, strict=True)
    seconds = sum(Decimal(part.replace(",", ".")) * size for part, size in amounts if part) * (-1 if minus else 1)
    return int(seconds) if seconds == int(seconds) else seconds
