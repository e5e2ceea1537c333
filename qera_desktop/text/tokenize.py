"""Words and sentences. Case, accents, spacing and the shape of quotation marks never matter."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

import Stemmer

from qera_desktop.text.numbers.phrases import Token, likely_languages, tokenize

Span = tuple[int, int]

LIST_MARKER = re.compile(r"^[ \t]*(?:[-*•+]|\d{1,3}[.)])[ \t]+", re.MULTILINE)
# The lengths are bounded, so that a line of unclosed marks is still read in linear time.
QUOTED = re.compile(
    r"""(?<![A-Za-z\d])"(?!\s)([^"\n]{1,600})" | “([^“”\n]{1,600})” | „([^„“”"\n]{1,600})[“”"]
      | «([^«»\n]{1,600})» | »(?=\w)([^«»\n]{1,600})« | 「([^「」\n]{1,600})」
      | (?<![^\s(*])['‘](?=[^\W\d])((?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,600}+)['’](?!\w)""",
    re.VERBOSE,
)
TITLES = frozenset({"mr", "mrs", "ms", "dr", "dra", "prof", "sra", "mme", "mt"})

_STEMMER = Stemmer.Stemmer("english")
_EMOJI = re.compile("[\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001f3fa\U0001f400-\U0001faff]")
# Between two characters of one token: B12, A-11, 3.5, 1,000, 16:45, can't.
_WITHIN_A_TOKEN = re.compile(
    r"""(?<=[A-Za-z])(?=\d) | (?<=[A-Za-z]-)(?=\d) | (?<=\d[.,:/'])(?=\d) | (?<=\d)(?=[.,:/']\d) | (?<=n)(?=['’]t\b)""",
    re.VERBOSE,
)
_CITATIONS = r"(?:\ ?\[[\d, ]+\])*"
_STOP = re.compile(rf"""(?<![.!?])[.!?]++["'”“’»)*_]*+{_CITATIONS}(?!\S)|[。！？]++[”」）*]*+{_CITATIONS}""")
_LEADS_ON = TITLES | {"vs", "ca", "approx", "e.g", "i.e", "z.b", "bzw", "nr", "st"}
_MAY_END = frozenset({"a.m", "p.m", "etc", "usw", "no", "jr", "sr", "inc", "ltd", "incl", "min", "max", "feb", "sept"})
_LAST_WORD = re.compile(r"[\w.'’:,/]*\Z")
_GERMAN_MONTH = re.compile(r"(?:Januar|Februar|März|April|Mai|Ju[nl]i|August|(?:Septem|Okto|Novem|Dezem)ber)\b")


def words(text: str) -> list[Token]:
    """The words, numbers and emoji, folded."""
    return [token for token in tokenize(text) if token.word[:1].isalnum() or _EMOJI.match(token.word)]


def folded(text: str) -> str:
    """The words alone, with one space between them."""
    return " ".join(token.word for token in words(text))


def languages_of(text: str) -> frozenset[str]:
    return likely_languages(token.word for token in words(text))


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    return str(_STEMMER.stemWord(word))


def occurrences(phrase: str, text: str) -> Iterator[Span]:
    """Each place where the phrase stands as whole tokens: 3 is not in 3000 or 3.5, nor A-1 in A-11."""
    wanted, tokens = [token.word for token in words(phrase)], words(text)
    have = [token.word for token in tokens]
    for at in range(len(have) - len(wanted) + 1 if wanted else 0):
        if have[at] == wanted[0] and have[at : at + len(wanted)] == wanted:
            span = tokens[at].start, tokens[at + len(wanted) - 1].end
            if not any(_WITHIN_A_TOKEN.match(text, edge) for edge in span):
                yield span


def find_phrase(phrase: str, text: str) -> Span | None:
    return next(occurrences(phrase, text), None)


def says(text: str, phrase: str) -> bool:
    return find_phrase(phrase, text) is not None


def blanked(pattern: re.Pattern[str], text: str) -> str:
    """The text with spaces for each match, so that positions hold."""
    return pattern.sub(lambda found: " " * len(found[0]), text)


def blanked_spans(text: str, spans: Iterable[Span]) -> str:
    for start, end in spans:
        text = text[:start] + " " * (end - start) + text[end:]
    return text


def sentences(text: str) -> list[Span]:
    """Each line's sentences, without list markers and with the citations that follow them."""
    text = blanked(LIST_MARKER, text)
    # A stop ends nothing inside a quotation, unless it is the quotation's last character.
    quoted = {at for found in QUOTED.finditer(text) for at in range(found.start(), found.end())}
    stops = [stop.end() for stop in _STOP.finditer(text) if stop.end() not in quoted and _ends_a_sentence(stop)]
    line_ends = [found.start() for found in re.finditer(r"\n|\Z", text)]
    spans, start = [], 0
    for end in sorted({*stops, *line_ends}):
        if sentence := text[start:end].lstrip():
            spans.append((end - len(sentence), end - len(sentence) + len(sentence.rstrip())))
        start = end
    return spans


def _ends_a_sentence(stop: re.Match[str]) -> bool:
    following = stop.string[stop.end() : stop.end() + 12].lstrip()
    if stop[0] != ".":
        trails_off = stop[0].startswith("..") or stop[0][-1] in "\"'”“’»)"
        return not (trails_off and following[:1].islower())
    word = _LAST_WORD.findall(stop.string[max(0, stop.start() - 12) : stop.start()])[0]
    if word.lower() in _LEADS_ON or (len(word) == 1 and word.isalpha() and word != "I"):
        return False
    if word.isdecimal() and len(word) <= 2:
        # German ordinals: "vom 23. bis 25. Mai".
        return not (_GERMAN_MONTH.match(following) or following.startswith(("bis ", "und ", "oder ")))
    is_abbreviation = word.lower().lstrip("0123456789:") in _MAY_END or re.fullmatch(r"\d\d?\.\d\d?", word)
    return not is_abbreviation or following.lstrip("*¿¡")[:1].isupper()


def one_line(text: str) -> str:
    return " / ".join(line.strip() for line in text.splitlines() if line.strip())
