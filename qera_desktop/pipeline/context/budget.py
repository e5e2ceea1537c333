"""How many records make one prefix: what the model's window holds, and what this machine reads in the time allowed."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import accumulate

from qera_desktop.pipeline.calls import Calls
from qera_desktop.pipeline.context.prompt import Reading
from qera_desktop.pipeline.context.render import Material, Piece
from qera_desktop.records import Record

# A part of a scope is kept to this size even where more would fit: short prefixes are read faster and more closely.
_PART_TOKENS = range(1_500, 4_001, 250)
_PART_OF_THE_TIME = 1 / 5
LINE_CHARACTERS = 16
"""What a record's number, sender and share of the headings come to."""


Render = Callable[[Sequence[Piece]], Material]


def length_of(record: Record) -> int:
    return len(record.text) + LINE_CHARACTERS


class Budget:
    def __init__(self, calls: Calls, reading: Reading, seconds: float) -> None:
        self._calls, self._reading, self.seconds = calls, reading, seconds
        self._characters_a_token = 3.0

    def holds(self, material: Material) -> bool:
        tokens = self._reading.tokens(material)
        return tokens <= self.most and (tokens <= self.part or self._calls.seconds_to_read(tokens) <= self.seconds)

    @cached_property
    def most(self) -> int:
        """The window, less room for a draft and for the check and the repair that repeat that draft."""
        return int(self._calls.window - 2.5 * self._reading.longest_reply)

    @cached_property
    def part(self) -> int:
        """The tokens of gathered passages, or of one window of a longer read."""
        quick = bisect_right(_PART_TOKENS, self.seconds * _PART_OF_THE_TIME, key=self._calls.seconds_to_read)
        return min(self.most, _PART_TOKENS[max(0, quick - 1)])

    def tokens_for(self, characters: float) -> float:
        """An estimate, from the material that was last fitted."""
        return characters / self._characters_a_token

    def fit(self, records: Sequence[Piece], render: Render, tokens: int) -> int:
        """How many of the leading records make a prefix of nearly that many tokens, and no more. At least one."""
        lengths = [0, *accumulate(map(length_of, records))]
        fixed = self._reading.tokens(render([]))

        def within(characters: float) -> int:
            return min(len(records), max(1, bisect_right(lengths, characters) - 1))

        # The first guess is the same whatever went before, so that a resumed read is cut as an unbroken one is.
        count, may_grow = within(3 * (tokens - fixed)), True
        while count:
            used = self._reading.tokens(render(records[:count]))
            self._characters_a_token = lengths[count] / max(1, used - fixed)
            better = within(0.98 * self._characters_a_token * (tokens - fixed))
            if used > tokens and count > 1:
                count = min(better, count - 1)
            elif may_grow and better > count:
                count = better
            else:
                break
            may_grow = False
        return count
