"""The one spelling under which text is compared: without letter case, accents or typographic variants.

Stored word indexes are spelled by `fold_character`. A change to what it makes of a letter needs a migration that
drops them.
"""

import re
import unicodedata

# Marks that people leave out when they type. In Indic scripts, Thai and kana a mark makes another word, and stays.
_OPTIONAL = re.compile(
    "[\u00ad\u0300-\u036f\u0483-\u0489\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a\u061c\u0640"
    "\u064b-\u065f\u0670\u06d6-\u06ed\u1ab0-\u1aff\u1dc0-\u1dff\u200c-\u200f\u2060\u20d0-\u20ff\ufe00-\ufe0f"
    "\ufe20-\ufe2f\U0001f3fb-\U0001f3ff\U000e0020-\U000e01ef]"
)
# Unicode does not take these for variants of one character, but people type one for the other.
_AS_TYPED = (
    str.maketrans("øłđðħıŧةٱىیکךםןףץ", "olddhitهاييكכמנפצ")
    | str.maketrans("’‘ʼ–—‐−", "'''----")
    | {ord("æ"): "ae", ord("œ"): "oe", ord("þ"): "th"}
)


def fold(text: str) -> str:
    """ "Søren’s CAFÉ" becomes "soren's cafe". The digits of every script become ASCII."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFC", text.translate(_FOLDED))


def fold_character(character: str) -> str:
    """None, one or several characters. They are not composed again, so a Korean syllable gives its letters."""
    letters = unicodedata.normalize("NFKD", character)
    if unicodedata.category(character) == "So" and not letters.isalnum():
        letters = character
    letters = _OPTIONAL.sub("", unicodedata.normalize("NFKD", letters.casefold())).translate(_AS_TYPED)
    return "".join(str(unicodedata.decimal(letter, letter)) for letter in letters)


class _Folded(dict[int, str]):
    """A table for `str.translate` that is filled as characters are met."""

    def __missing__(self, code: int) -> str:
        folded = self[code] = fold_character(chr(code))
        return folded


_FOLDED = _Folded()
