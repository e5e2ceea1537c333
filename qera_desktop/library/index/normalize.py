"""How the word index spells text: without case or accents, and in pairs of letters where a script has no spaces."""

import re
import unicodedata
from collections.abc import Iterator

from qera_desktop.text.fold import fold_character

_SYLLABLES = "\u3005-\u3007\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\U00020000-\U000323af"
_UNSPACED = _SYLLABLES + "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u31f0-\u31ff"
_FLAG = "\U0001f1e6-\U0001f1ff"
_RUN = re.compile(f"([{_UNSPACED}]+)|[{_FLAG}]{{1,2}}|[^ {_UNSPACED}{_FLAG}]+")

is_unspaced = re.compile(f"[{_UNSPACED}]").match
is_syllable = re.compile(f"[{_SYLLABLES}]").match


class _Folding(dict[int, str]):
    """A table for `str.translate` that is filled as characters are met."""

    def __missing__(self, code: int) -> str:
        folded = self[code] = "".join(map(_as_indexed, fold_character(chr(code))))
        return folded


def _as_indexed(character: str) -> str:
    category = unicodedata.category(character)
    if category[0] in "LMN" or "\U0001f1e6" <= character <= "\U0001f1ff":
        return character
    # Each emoji is a word, those that are newer than Python's tables among them.
    is_emoji = category == "So" or "\U0001f000" <= character <= "\U0001faff"
    return f" {character} " if is_emoji else " "


_FOLDING = _Folding()

ASCII_FOLDING = bytes(ord(_FOLDING[code]) if code < 128 else code for code in range(256))
"""For `bytes.translate`: the part of `fold` that can be done on UTF-8 without decoding it."""


def fold(text: str) -> str:
    """Letters, digits and emoji as the index spells them, with spaces for everything else."""
    return unicodedata.normalize("NFC", text.translate(_FOLDING))


def words(text: str) -> list[str]:
    return [word for word, _ in _placed(fold(text))]


def word_spans(text: str) -> Iterator[tuple[str, int, int]]:
    """Each word with the stretch of the text that spells it."""
    letters: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    for at, character in enumerate(text):
        folded = _FOLDING[ord(character)]
        if not folded and ends:
            ends[-2 if letters[-1] == " " and len(ends) > 1 else -1] = at + 1
        for letter in folded:
            if letters and len(joined := unicodedata.normalize("NFC", letters[-1] + letter)) == 1:
                letters[-1], ends[-1] = joined, at + 1
            else:
                letters.append(letter)
                starts.append(at)
                ends.append(at + 1)
    return ((word, starts[at], ends[at + len(word) - 1]) for word, at in _placed("".join(letters)))


def _placed(folded: str) -> Iterator[tuple[str, int]]:
    for run in _RUN.finditer(folded):
        if not run[1]:
            yield run[0], run.start()
            continue
        letters = run[1]
        for at, letter in enumerate(letters):
            # A Chinese character or a Korean syllable can be a word. Any letter starts at least one entry.
            if is_syllable(letter) or at + 1 == len(letters):
                yield letter, run.start() + at
            if at + 1 < len(letters):
                yield letters[at : at + 2], run.start() + at
