"""The words with which people speak of themselves."""

from collections.abc import Container
from typing import Literal

Form = Literal["I", "my", "me", "doubtful me"]
"""A "doubtful me" is more often something else, such as the name Mia or the end of "I'm"."""

_WORDS: dict[str, dict[Form, str]] = {
    "en": {"I": "i", "my": "my", "me": "me myself mine"},
    "es": {"I": "yo", "my": "mi mis", "me": "me conmigo", "doubtful me": "mío míos mía mías"},
    "de": {"I": "ich", "my": "mein meine meinen meinem meiner meines", "me": "mir mich"},
    "fr": {"I": "je j", "my": "mon ma mes", "me": "me moi miens miennes", "doubtful me": "m"},
    "pt": {"I": "eu", "my": "meu"},
    "nl": {"I": "ik", "my": "mijn"},
    "ru": {"I": "я", "me": "мне"},
    "zh": {"I": "我"},
    "ja": {"I": "私"},
}


def first_person(*forms: Form, languages: Container[str] = _WORDS) -> str:
    """The words of those forms, with spaces between them."""
    listed = (words.get(form, "") for language, words in _WORDS.items() if language in languages for form in forms)
    return " ".join(filter(None, listed))
