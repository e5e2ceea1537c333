"""Numbers written in words."""

from collections.abc import Iterator
from decimal import Decimal
from functools import cache

from qera_desktop.text.numbers.digits import Number, find_numbers
from qera_desktop.text.numbers.phrases import Phrases, likely_languages, tokenize
from qera_desktop.text.numbers.units import unit_at

_TO_NINETEEN = {
    "en": "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen",
    "es": "cero uno dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince dieciséis "
    "diecisiete dieciocho diecinueve",
    "de": "null eins zwei drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn vierzehn fünfzehn sechzehn "
    "siebzehn achtzehn neunzehn",
    "fr": "zéro un deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize dix-sept "
    "dix-huit dix-neuf",
    "it": "zero uno due tre quattro cinque sei sette otto nove dieci undici dodici tredici quattordici quindici sedici "
    "diciassette diciotto diciannove",
    "pt": "zero um dois três quatro cinco seis sete oito nove dez onze doze treze catorze quinze dezesseis dezessete "
    "dezoito dezenove",
    "nl": "nul een twee drie vier vijf zes zeven acht negen tien elf twaalf dertien veertien vijftien zestien "
    "zeventien achttien negentien",
}
# The tens from twenty to a hundred, and how a ten and a digit join.
_TENS = {
    "en": ("twenty thirty forty fifty sixty seventy eighty ninety hundred", "{ten}-{digit} {ten}_{digit}"),
    "es": ("veinte treinta cuarenta cincuenta sesenta setenta ochenta noventa cien", "{ten}_y_{digit} {stem}i{digit}"),
    "de": ("zwanzig dreißig vierzig fünfzig sechzig siebzig achtzig neunzig hundert", "{digit}und{ten}"),
    "fr": (
        "vingt trente quarante cinquante soixante soixante-dix quatre-vingt quatre-vingt-dix cent",
        "{ten}-{digit} {ten}_{digit} {ten}_et_{digit}",
    ),
    "it": ("venti trenta quaranta cinquanta sessanta settanta ottanta novanta cento", "{ten}{digit} {stem}{digit}"),
    "pt": ("vinte trinta quarenta cinquenta sessenta setenta oitenta noventa cem", "{ten}_e_{digit}"),
    "nl": ("twintig dertig veertig vijftig zestig zeventig tachtig negentig honderd", "{digit}en{ten}"),
}
# How a number joins a hundred and a thousand.
_SCALES = {
    "en": ("{}_hundred", "{}_thousand"),
    "es": ("{}cientos", "{}_mil"),
    "de": ("{}hundert", "{}tausend"),
    "fr": ("{}_cents", "{}_mille"),
    "it": ("{}cento", "{}mila"),
    "pt": ("{}centos", "{}_mil"),
    "nl": ("{}honderd", "{}duizend"),
}
_IRREGULAR = {
    "en": {"a_hundred": 100, "a_thousand": 1000, "thousand": 1000, "a_dozen": 12, "half_a_dozen": 6},
    "es": {"ciento": 100, "quinientos": 500, "setecientos": 700, "novecientos": 900, "mil": 1000, "veintiún": 21},
    "de": {"tausend": 1000, "fuenf": 5, "zwoelf": 12},
    "fr": {"mille": 1000, "quatre-vingts": 80, "soixante_et_onze": 71},
    "it": {"mille": 1000},
    "pt": {"duas": 2, "duzentos": 200, "trezentos": 300, "quinhentos": 500, "mil": 1000},
    "nl": {"duizend": 1000},
}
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


def cardinals() -> Iterator[tuple[str, int, str]]:
    """Each spelling of the numbers up to a hundred, with its value and language."""
    for language, names in _TO_NINETEEN.items():
        small = names.split()
        yield from ((name, value, language) for value, name in enumerate(small))
        yield from ((name, value, language) for name, value in _IRREGULAR[language].items())
        tens, joins = _TENS[language]
        for value, ten in zip(range(20, 101, 10), tens.split(), strict=True):
            yield ten, value, language
            # French counts on to nineteen from sixty and eighty.
            for digit in range(1, 20 if language == "fr" and value in (60, 80) else 10):
                name = "ein" if small[digit] == "eins" else small[digit]
                for join in joins.split() if value < 100 else ():
                    yield join.format(ten=ten, stem=ten[:-1], digit=name), value + digit, language


@cache
def _phrases() -> Phrases[tuple[str, Decimal]]:
    phrases: Phrases[tuple[str, Decimal]] = Phrases()
    for name, value, language in cardinals():
        if name not in ARTICLES.split():
            phrases.add(name, ("number", Decimal(value)), language)
        name = "ein" if name == "eins" else name
        if 0 < value < 10:
            phrases.add(_SCALES[language][0].format(name), ("number", Decimal(value * 100)), language)
        if 0 < value <= 20 or value % 10 == 0:
            phrases.add(_SCALES[language][1].format(name), ("number", Decimal(value * 1000)), language)
        if language == "de" and value <= 12:
            phrases.add(f"{name}einhalb", ("number", value + Decimal("0.5")), language)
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
        for end, (kind, value), spoken_in in _phrases().at(words, index):
            if kind == "more":
                continue
            value, end = _with_rest(words, end, value)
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


def _with_rest(words: list[str], end: int, value: Decimal) -> tuple[Decimal, int]:
    """Reads on through "two hundred and fifty" and "two and a half"."""
    if value and value % 100 == 0:
        start = end + (words[end : end + 1] in (["and"], ["e"]))
        for rest_end, (kind, rest), _ in _phrases().at(words, start):
            if kind == "number" and rest < (1000 if value % 1000 == 0 else 100) and rest:
                return _with_rest(words, rest_end, value + rest)
    return _with_half(words, end, value)


def _with_half(words: list[str], end: int, value: Decimal) -> tuple[Decimal, int]:
    halves = ((value + half, after) for after, (kind, half), _ in _phrases().at(words, end) if kind == "more")
    return next(halves, (value, end))
