"""The model cites record numbers; the reader sees evidence numbers, in the order in which they first appear."""

import re
from collections.abc import Callable, Container

_ONE = r"[#^]?\d{1,7}(?:[ ]?[–-][ ]?[#]?\d{1,7})?"
_LIST = rf"{_ONE}(?:[ ]?[,;][ ]?{_ONE})*"
# Brackets in inline code, a JSON member's array and escaped ones are no citations. They match as `text`.
_CITATION = re.compile(
    rf"""(?P<text>(?<![`\\])`[^`\n]{{1,300}}`|":[ ]?\[|\\[\[(])
      | (?P<space>(?<![ \t])[ \t]*+|)
        (?:\[(?:[Rr]ecords?[ ])?{_LIST}\](?!\(\w{{1,9}}:) | \([Rr]ecords?[ ]{_LIST}\))""",
    re.VERBOSE,
)
_UNFINISHED = re.compile(r"(?<!\s)\s*+\[[#^\d,;–\- ]*+\Z")
_LONGEST_RANGE = 10


def without_citations(text: str) -> str:
    return _replaced(text, lambda citation: "")


def blank_citations(text: str) -> str:
    """Spaces in place of the citations, so that positions hold."""
    return _replaced(text, lambda citation: " " * len(citation[0]))


def cited(text: str) -> list[int]:
    return [number for found in _CITATION.finditer(text) if not found["text"] for number in _numbers(found)]


def keep_valid_citations(text: str, records: Container[int]) -> str:
    """Drops citations of records that do not exist, and one that breaks off at the end."""
    return _replaced(
        _UNFINISHED.sub("", text), lambda citation: _marks(citation, [n for n in _numbers(citation) if n in records])
    )


class Numbering:
    """A number, once given, stays the same from the first streamed word to the saved answer."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[int, int], int] = {}

    def of(self, record: int, occurrence: int = 0) -> int:
        """A record can be quoted more than once. Its citations lead to the first quote."""
        return self._numbers.setdefault((record, occurrence), len(self._numbers) + 1)

    def apply(self, text: str) -> str:
        return _replaced(text, lambda citation: _marks(citation, [self.of(n) for n in _numbers(citation)]))

    @property
    def records(self) -> list[int]:
        return [record for record, occurrence in self._numbers if not occurrence]


def _replaced(text: str, replacement: Callable[[re.Match[str]], str]) -> str:
    return _CITATION.sub(lambda found: found["text"] or replacement(found), text)


def _numbers(citation: re.Match[str]) -> list[int]:
    numbers: list[int] = []
    for item in re.findall(_ONE, citation[0]):
        ends = [int(end) for end in re.findall(r"\d+", item)]
        numbers += range(ends[0], ends[-1] + 1) if 0 <= ends[-1] - ends[0] < _LONGEST_RANGE else ends
    return numbers


def _marks(citation: re.Match[str], numbers: list[int]) -> str:
    marks = "".join(f"[{number}]" for number in dict.fromkeys(numbers))
    return marks and citation["space"] + marks
