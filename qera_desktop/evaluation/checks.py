"""A task's `checks`: patterns and figures that a right answer holds. Each `has` or `lacks` is also one fact."""

import math
import re
from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta, Struct

from qera_desktop.evaluation.scoring import says_not_found, states, without_citations


class Check(Struct, frozen=True, forbid_unknown_fields=True):
    """Every entry that is given must hold."""

    has: str | None = None
    lacks: str | None = None
    number: float | None = None
    """Stands in the first line, with or without its sign."""
    first: Annotated[tuple[str, ...], Meta(min_length=1)] | None = None
    """The right pattern, then the rivals that must not match before it."""
    max_words: int | None = None
    absent: bool | None = None

    def __post_init__(self) -> None:
        if self.absent is False:
            raise ValueError("`absent` must be true or left out")
        if all(getattr(self, name) is None for name in self.__struct_fields__):
            raise ValueError("a check is empty")
        for pattern in filter(None, (self.has, self.lacks, *(self.first or ()))):
            try:
                re.compile(pattern)
            except re.PatternError as error:
                raise ValueError(f"a check's pattern is not a regular expression ({error})") from error

    @property
    def is_fact(self) -> bool:
        return self.has is not None or self.lacks is not None

    def passes(self, answer: str, not_found: bool = False) -> bool:
        """An empty answer passes nothing, not even `lacks`."""
        text = without_citations(answer).replace("**", "")
        return bool(text.strip()) and all(self._verdicts(text, not_found))

    def _verdicts(self, text: str, not_found: bool) -> Iterator[bool]:
        opening = next(line for line in text.splitlines() if line.strip())
        if self.has is not None:
            yield re.search(self.has, text, re.IGNORECASE) is not None
        if self.lacks is not None:
            yield re.search(self.lacks, text, re.IGNORECASE) is None
        if self.number is not None:
            yield states(abs(self.number), opening)
        if self.first:
            right, *rivals = (match.start() if (match := re.search(each, text)) else math.inf for each in self.first)
            yield right < min(rivals, default=math.inf)
        if self.max_words is not None:
            yield len(text.split()) <= self.max_words
        if self.absent:
            yield not_found or says_not_found(opening)
