"""Finds known phrases in text, whatever their case, accents and script."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from qera_desktop.text.fold import fold

MAIN_LANGUAGES = ("en", "es", "de", "fr", "it", "pt", "nl")
"""Their connecting words are listed in the tables of numbers and dates. The others get only what CLDR holds."""
_OTHER_LANGUAGES = "pl cs ru uk tr sv da nb fi ro hu el id vi ar he hi th ja zh ko"
LANGUAGES = (*MAIN_LANGUAGES, *_OTHER_LANGUAGES.split())

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
"""Thai, kana, Han and Hangul, where no space ends a word: each character is a token."""
_MARKS = "\u0300-\u036f\u064b-\u065f\u0900-\u0963"
_TOKEN = re.compile(rf"\d+|(?:[^\W\d_{UNSPACED}]|[{_MARKS}])+|\S")

_TELLING_WORDS = {
    "en": "the how many much what which who when where did is are were and with have has my you total this that in",
    "es": "cuanto cuantos cuantas cuanta cual quien cuando donde el los las y hice fue mis mensajes por hay esta",
    "de": "in wie viel viele wer wann welche welcher ich bin habe hat ist und der das nicht wir im sind mit auch",
    "fr": "combien quel quelle qui je j ai est et les des nous vous pas suis avec pour etait soir sont une",
    "it": "in quanti quante quanto quale chi ho sono il gli che della nel messaggi non",
    "pt": "quantos quantas quanto qual quem eu foi em nao voce uma meu minha mensagens fiz",
    "nl": "in hoeveel hoe wat welke wanneer ik heb heeft het een van niet zijn",
}
_TELLS = {language: frozenset(words.split()) for language, words in _TELLING_WORDS.items()}


class Token(NamedTuple):
    word: str
    """Folded, and with digits in ASCII."""
    start: int
    end: int


def tokenize(text: str, start: int = 0, end: int | None = None) -> list[Token]:
    found = _TOKEN.finditer(text, start, len(text) if end is None else end)
    return [Token(fold(match[0]), *match.span()) for match in found]


def likely_languages(words: Iterable[str]) -> frozenset[str]:
    """The main languages with the most telling words in a text. Empty where it has none."""
    present = set(words)
    votes = {language: len(tells & present) for language, tells in _TELLS.items()}
    most = max(votes.values())
    return frozenset(language for language, count in votes.items() if count == most > 0)


def cldr(language: str) -> Any:
    """Babel's data for a language. Its public functions format phrases but cannot list them."""
    from babel import Locale

    return Locale(language)._data


class Phrases[Meaning]:
    """Phrases, each with its meanings and the languages in which it has them."""

    def __init__(self) -> None:
        self._meanings: dict[tuple[str, ...], dict[Meaning, set[str]]] = {}
        self._longest: dict[str, int] = {}

    def add(self, phrase: str, meaning: Meaning, language: str = "en") -> None:
        """An underscore stands for a space, so that tables can list phrases with spaces between them."""
        if words := tuple(token.word for token in tokenize(phrase.replace("_", " "))):
            self._meanings.setdefault(words, {}).setdefault(meaning, set()).add(language)
            self._longest[words[0]] = max(self._longest.get(words[0], 0), len(words))

    def at(self, words: Sequence[str], index: int) -> Iterator[tuple[int, Meaning, set[str]]]:
        """The end, meaning and languages of each phrase that starts at `index`: longest first, then as added."""
        longest = self._longest.get(words[index], 0) if index < len(words) else 0
        for end in range(min(index + longest, len(words)), index, -1):
            for meaning, languages in self._meanings.get(tuple(words[index:end]), {}).items():
                yield end, meaning, languages
