"""Which names, numbers and quotations of a reply are in neither the material, the request nor a tally."""

import re
from collections.abc import Hashable, Iterable, Iterator
from decimal import Decimal
from functools import cache, cached_property

from rapidfuzz.fuzz import partial_ratio_alignment

from qera_desktop.pipeline.verify.citations import blank_citations
from qera_desktop.pipeline.verify.constraints import TABLE_RULE, has_format, length
from qera_desktop.pipeline.verify.names import names_in
from qera_desktop.pipeline.verify.values import (
    Value,
    calendar_names,
    implied_values,
    known_values,
    quotations,
    values_in,
)
from qera_desktop.text.currencies import SIGNS
from qera_desktop.text.markdown import as_markdown
from qera_desktop.text.numbers import find_number_words, normal_unit
from qera_desktop.text.tokenize import Span, blanked, folded, says, stem, words

_NEAR_QUOTE = 82
_SHORTEST_RESTORED = 12
# "Both", "one of them" and "three places" count what the reply itself names.
_LARGEST_COUNT_IN_WORDS = 12
# What lies between an ellipsis and a word that the quoting writer put in brackets.
_PIECE = re.compile(r"(?<!\\)\[[^\[\]]*\]|((?:\\.|(?!\.\.\.|\. \. \.)[^…\[])+)")
_JSON_KEY = re.compile(r'"[^"\n]{1,80}"(?=\s*:)')
_PHONE = re.compile(r"(?<![A-Za-z\d.,:/-])\d(?:[ ()-]{0,2}\d){6,14}(?![A-Za-z\d:]|[./-]\w)")
_CAPITALISED = r"[^\W\da-z][^\W\d]++"
# Capitals within a sentence, two in a row, or on a speaker.
_NAME_IN_MATERIAL = re.compile(
    rf"(?<=[^\W\dA-Z] ){_CAPITALISED}(?: {_CAPITALISED})*|\b{_CAPITALISED}(?: {_CAPITALISED})+|^{_CAPITALISED}(?=:)"
    rf"|(?<=, ){_CAPITALISED}",
    re.MULTILINE,
)
_LATIN = "\u0250"


class Support:
    def __init__(self, texts: Iterable[str], also: str = "") -> None:
        """A quotation must lie within one of `texts` or one line of `also`, which holds further names and numbers."""
        self.texts = list(texts)
        self._passages = list(dict.fromkeys([*self.texts, *also.splitlines()]))
        self._whole = "\n".join(self._passages)
        self.known = known_values(self._whole)

    def unsupported(self, reply: str) -> list[Span]:
        is_json = has_format(reply, "json")
        reply = blanked(_JSON_KEY, blank_citations(reply)) if is_json else blank_citations(reply)
        quoted = [span for span in quotations(reply) if not is_json and not self._holds_quotation(reply[slice(*span)])]
        spans: list[Span] = []
        for start, end in [*quoted, *self._loose_figures(reply), *self._loose_names(reply)]:
            if not any(start < other[1] and other[0] < end for other in spans):
                spans.append((start, end))
        return sorted(spans)

    def restore_quotations(self, reply: str) -> list[tuple[Span, str]]:
        """Each quotation that is nearly a source's wording, with that wording as Markdown."""
        restored = []
        for start, end in [] if has_format(reply, "json") else quotations(reply):
            for a, b in _pieces(reply[start:end]):
                piece = reply[start + a : start + b]
                if len(piece) >= _SHORTEST_RESTORED and not self.holds(piece) and (wording := self._nearest(piece)):
                    restored.append(((start + a, start + b), as_markdown(wording)))
        return restored

    def holds(self, phrase: str) -> bool:
        """Whether the words stand together somewhere."""
        return any(says(passage, phrase) for passage in self._passages_with(phrase))

    def knows_name(self, name: str) -> bool:
        return folded(name).replace(" ", "") in self.known or all(self._knows(token.word) for token in words(name))

    @cached_property
    def names(self) -> set[str]:
        """The words that the material itself writes as names."""
        found = " ".join(name for name in set(_NAME_IN_MATERIAL.findall(self._whole)) if name[0].isupper())
        return {token.word for token in words(found)} - set(calendar_names())

    def _holds_quotation(self, quote: str) -> bool:
        """The pieces around an ellipsis must come from one passage."""
        pieces = [quote[start:end] for start, end in _pieces(quote)]
        return not pieces or any(all(says(text, piece) for piece in pieces) for text in self._passages_with(pieces[0]))

    def _passages_with(self, phrase: str) -> Iterator[str]:
        wanted = folded(phrase)
        if self.known.issuperset(wanted.split()):
            yield from (passage for passage, plain in self._folded if wanted in plain)

    def _loose_figures(self, reply: str) -> Iterator[Span]:
        reply = _PHONE.sub(lambda phone: " " * len(phone[0]) if _digits(phone[0]) in self._phones else phone[0], reply)
        figures = [value for value in values_in(reply) if value.kind != "name"]
        figures += [
            Value("number", number.start, number.end, frozenset(number.readings), number.unit)
            for number in find_number_words(reply)
            if number.readings[0] > _LARGEST_COUNT_IN_WORDS and not reply[: number.start].rstrip()[-1:].isdigit()
        ]
        loose = [value for value in figures if not self._knows_figure(value, reply)]
        held = [value for value in figures if value not in loose]
        counts = _own_counts(reply)
        for value in loose:
            if not (value.is_among(_totals(held, value.unit)) if value.unit else value.is_among(counts)):
                yield value.start, value.end

    def _knows_figure(self, value: Value, reply: str) -> bool:
        if value.is_among(self.known) or value.is_among(self._implied):
            return True
        written = reply[value.start : value.end]
        # The same figure, spaced or punctuated otherwise: a flight as BA283 or BA 283, a time as 18:30 or 18.30.
        return value.kind != "number" and self.holds(written)

    def _loose_names(self, reply: str) -> Iterator[Span]:
        for start, end in names_in(reply, self.names):
            transliterated = reply[start] < _LATIN and not self._is_in_latin_letters
            if not transliterated and not self.knows_name(reply[start:end]):
                yield start, end

    def _knows(self, word: str) -> bool:
        if word in self.known or word in calendar_names() or word in _languages() or normal_unit(word):
            return True
        alike = (other for other in self.known if isinstance(other, str) and other[:3] == word[:3])
        if word > _LATIN:
            # The English stemmer knows nothing of these scripts' case endings.
            return any(other.startswith(word[:-2]) for other in alike)
        return any(stem(other) == stem(word) for other in alike)

    def _nearest(self, quote: str) -> str | None:
        matches = (
            (match, text)
            for text in self.texts
            if len(text) >= 0.8 * len(quote)
            and (match := partial_ratio_alignment(_lower(quote), _lower(text), score_cutoff=_NEAR_QUOTE))
        )
        best = max(matches, key=lambda pair: pair[0].score, default=None)
        if best is None:
            return None
        match, text = best
        units = re.finditer(r"[\u3040-\u9fff]|[^\s\u3040-\u9fff]+", text)
        covered = [unit for unit in units if match.dest_start <= sum(unit.span()) / 2 <= match.dest_end]
        return text[covered[0].start() : covered[-1].end()].strip(".,;:!?") if covered else None

    @cached_property
    def _implied(self) -> set[Hashable]:
        return implied_values("\n".join(dict.fromkeys(self.texts)))

    @cached_property
    def _phones(self) -> set[str]:
        return set(map(_digits, _PHONE.findall(self._whole)))

    @cached_property
    def _folded(self) -> list[tuple[str, str]]:
        return [(passage, folded(passage)) for passage in self._passages]

    @cached_property
    def _is_in_latin_letters(self) -> bool:
        """The request, which comes last, may be in another script than the records."""
        letters = [letter for text in self.texts[:-1] or self.texts for letter in text[:40] if letter.isalpha()]
        return 2 * sum(letter < _LATIN for letter in letters) >= len(letters)


def _pieces(quote: str) -> Iterator[Span]:
    """The stretches of a quotation that claim to be verbatim, each from its first word to its last."""
    for piece in _PIECE.finditer(quote):
        if tokens := words(piece[1] or ""):
            sign = len(quote[: piece.start() + tokens[0].start].rstrip(f"{SIGNS}#@+"))
            yield sign, piece.start() + tokens[-1].end


def _own_counts(reply: str) -> set[Hashable]:
    """How many items the reply lists, and the numbers that it gives to a table's rows."""
    rows = [line for line in reply.splitlines() if line.lstrip().startswith("|") and not TABLE_RULE.match(line)][1:]
    numbered = [at for at, row in enumerate(rows, 1) if row.split("|")[1].strip(" *.") == str(at)]
    return {count for count in (length(reply, "bullets"), len(rows), *numbered) if count}


def _totals(held: list[Value], unit: str) -> set[Hashable]:
    """A total whose inputs the reply shows is checked here, by adding them up. An input may be named twice."""
    amounts = [max(key for key in value.keys if isinstance(key, Decimal)) for value in held if value.unit == unit]
    return {sum(amounts), sum(set(amounts))} if len(amounts) > 1 else set()


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _lower(text: str) -> str:
    """Lower case, letter for letter."""
    return text.replace("İ", "i").lower()


@cache
def _languages() -> frozenset[str]:
    """English gives a capital to "Italian" wherever it stands."""
    from babel import Locale

    return frozenset(folded(name) for code, name in Locale("en").languages.items() if len(code) == 2)
