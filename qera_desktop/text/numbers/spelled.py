"""Amounts written in words: whole numbers, and the halves, quarters and articles that text2num does not read."""

from decimal import Decimal
from functools import cache

from qera_desktop.text.numbers.digits import Number, find_numbers
from qera_desktop.text.numbers.phrases import Phrases, likely_languages, tokenize
from qera_desktop.text.numbers.units import unit_at
from qera_desktop.text.numbers.words import cardinals_at

_DOZENS = {"a_dozen": 12, "half_a_dozen": 6}
ARTICLES = "a an un una une ein eine einem einen einer um uma een un'"
# These are numbers only before a unit.
_BEFORE_A_UNIT = {
    "1": ARTICLES,
    "0.5": "half_a half_an a_half half media medio halbe halben eine_halbe einer_halben demi- une_demi- un_demi- "
    "mezz' mezza mezzo meia meio een_half",
    "0.25": "a_quarter_of_an quarter_of_an a_quarter un_cuarto_de un_quart_d' un_quarto_d' um_quarto_de",
    "0.75": "three_quarters_of_an tres_cuartos_de trois_quarts_d'",
    "1.5": "anderthalb anderhalf",
    "2": "a_couple_of",
}
_WITH_UNIT = {"viertelstunde": "0.25", "dreiviertelstunde": "0.75", "kwartier": "0.25", "hora_y_media": "1.5"}
_AND_A_HALF = "and_a_half y_media y_medio et_demi et_demie e_mezza e_mezzo e_meia e_meio"


@cache
def _phrases() -> Phrases[tuple[str, Decimal]]:
    phrases: Phrases[tuple[str, Decimal]] = Phrases()
    for name, count in _DOZENS.items():
        phrases.add(name, ("number", Decimal(count)))
    for amount, names in _BEFORE_A_UNIT.items():
        for name in names.split():
            phrases.add(name, ("before a unit", Decimal(amount)))
    for name, amount in _WITH_UNIT.items():
        phrases.add(name, ("hours", Decimal(amount)))
    for name in _AND_A_HALF.split():
        phrases.add(name, ("more", Decimal("0.5")))
    return phrases


def find_number_words(text: str) -> list[Number]:
    """Spelled-out numbers, such as "half an hour" and "diez km". They are candidates: "one" is often no number."""
    tokens = tokenize(text)
    words = [token.word for token in tokens]
    languages = likely_languages(words)
    numbers: list[Number] = []
    for index, token in enumerate(tokens):
        if numbers and token.start < numbers[-1].end:
            continue
        for end, (kind, value), spoken_in in _amounts_at(words, index):
            if kind == "more":
                continue
            value, end = _with_half(words, end, value)
            unit, stop = ("h", tokens[end - 1].end) if kind == "hours" else unit_at(text, tokens[end - 1].end)
            if unit:
                end += len(tokenize(text, tokens[end - 1].end, stop))
                value, end = _with_half(words, end, value)
            # "once" and "due" are numbers only in their own languages.
            if unit or (kind == "number" and (not languages or languages & spoken_in)):
                numbers.append(Number(token.start, tokens[end - 1].end, (value,), unit))
                break
    return numbers


def find_all_numbers(text: str) -> list[Number]:
    """Those in digits, and then those in words."""
    return [*find_numbers(text), *find_number_words(text)]


def _amounts_at(words: list[str], index: int) -> list[tuple[int, tuple[str, Decimal], set[str]]]:
    """As `Phrases.at`, longest first."""
    found = list(_phrases().at(words, index))
    for end, value, languages in cardinals_at(words, index):
        if end > index + 1 or words[index] not in ARTICLES.split():
            found.append((end, ("number", Decimal(value)), languages))
    # "zweieinhalb"
    if words[index].endswith("einhalb"):
        wholes = cardinals_at([words[index].removesuffix("einhalb")], 0)
        found += [(index + 1, ("number", value + Decimal("0.5")), {"de"}) for _, value, _ in wholes]
    return sorted(found, key=lambda amount: -amount[0])


def _with_half(words: list[str], end: int, value: Decimal) -> tuple[Decimal, int]:
    halves = ((value + half, after) for after, (kind, half), _ in _phrases().at(words, end) if kind == "more")
    return next(halves, (value, end))
