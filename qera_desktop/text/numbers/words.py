"""Whole numbers and ordinals in folded words, as text2num reads them."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from text_to_num import alpha2digit, text2num

from qera_desktop.text.numbers.phrases import MAIN_LANGUAGES

_MOST_WORDS = 16
_MOST_LETTERS = 160
# German and Dutch write a number as one word, so "zwei und zwanzig" is two of them.
_AND = {"en": "and", "es": "y", "fr": "et", "it": "e", "pt": "e"}
# text2num needs these accents, which folding takes off and people leave out.
_ACCENTED = {
    "de": {"funf": "fünf", "fuenf": "fünf", "zwolf": "zwölf", "zwoelf": "zwölf"},
    "es": {"veintidos": "veintidós", "veintitres": "veintitrés"},
    "fr": {"zero": "zéro"},
    "nl": {"tweeen": "tweeën"},
    "pt": {"lhao": "lhão", "lhoes": "lhões"},
}
# text2num also takes these for numbers when they stand alone: plurals, the stems of ordinals, and "million".
_OPENS_NO_NUMBER = re.compile(
    r"o|mila|miles|(?:cent|cento|ciento|mil|un|una|uno|vingt|zero)s|second|tercer|quart|quint|non|[mb]il+[ijho]\w+"
)


def cardinals_at(words: Sequence[str], index: int) -> list[tuple[int, int, set[str]]]:
    """The end, value and languages of each number that starts at `index`, longest first."""
    found: dict[tuple[int, int], set[str]] = {}
    for language in _languages_opened_by(words[index]):
        for end, value in _cardinals_in(language, words, index):
            found.setdefault((end, value), set()).add(language)
    return [(end, value, found[end, value]) for end, value in sorted(found, reverse=True)]


def ordinals_at(words: Sequence[str], index: int) -> Iterator[tuple[int, int]]:
    """The end and value of each ordinal below a hundred that starts at `index`.

    They are English or German: the other languages name a month's days by cardinals.
    """
    for end in range(index + 1, min(index + 3, len(words)) + 1):
        if end > index + 1 and not _cardinal(words[index], "en"):
            return
        if words[end - 1].isalpha() and (value := _ordinal(" ".join(w for w in words[index:end] if w != "-"))):
            yield end, value


def _cardinals_in(language: str, words: Sequence[str], index: int) -> Iterator[tuple[int, int]]:
    said: list[str] = []
    for at in range(index, min(index + _MOST_WORDS, len(words))):
        word = words[at]
        if word in ("-", _AND.get(language)):
            # "vingt-et-un" has joining words in a row, but "five - and two" is not one number.
            if words[at - 1] in ("-", _AND.get(language)) and language != "fr":
                return
            said += [] if word == "-" else [word]
        elif at == index and word == "a":
            said.append("one")
        else:
            said.append(word)
            value = _cardinal(" ".join(said), language)
            # "hundreds of" names no number.
            if value is None or (language == "en" and word.endswith("s")):
                return
            yield at + 1, value
            if value == 0:
                return


@lru_cache(maxsize=8192)
def _languages_opened_by(word: str) -> tuple[str, ...]:
    if word == "a":  # "a hundred"
        return ("en",)
    if _OPENS_NO_NUMBER.fullmatch(word):
        return ()
    return tuple(language for language in MAIN_LANGUAGES if _cardinal(word, language) is not None)


def _cardinal(phrase: str, language: str) -> int | None:
    if not (phrase.isascii() and phrase.replace(" ", "").isalpha()) or len(phrase) > _MOST_LETTERS:
        return None
    try:
        return int(text2num(_with_accents(phrase, language), language))
    except ValueError:
        return None


@lru_cache(maxsize=8192)
def _ordinal(phrase: str) -> int | None:
    if phrase.isascii() and len(phrase) <= _MOST_LETTERS and not phrase.endswith("s"):
        for language in ("en", "de"):
            digits = alpha2digit(_with_accents(phrase, language), language, 0)
            if found := re.fullmatch(r"(\d\d?)(?:st|nd|rd|th|\.)", digits):
                return int(found[1])
    return None


def _with_accents(phrase: str, language: str) -> str:
    for bare, accented in _ACCENTED.get(language, {}).items():
        phrase = phrase.replace(bare, accented)
    return re.sub(r"\bveintiun\b", "veintiuno", phrase)
