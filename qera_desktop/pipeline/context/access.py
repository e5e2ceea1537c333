"""What the ways of reading part of a scope work with, and what they report."""

from collections.abc import Sequence

from msgspec import Struct

from qera_desktop.library import Library
from qera_desktop.pipeline.calls import Calls
from qera_desktop.pipeline.context.budget import Budget
from qera_desktop.pipeline.context.prompt import Reading
from qera_desktop.pipeline.context.render import Material, Piece
from qera_desktop.pipeline.results import Way
from qera_desktop.records import People, Source
from qera_desktop.search import Search


class Access(Struct, frozen=True):
    """How a run gets at the records."""

    library: Library
    search: Search
    seconds: float = 300
    """The reading budget."""
    way: Way | None = None
    """The user's choice for a scope past the budget. `gathered` also holds for a long one within it."""


class Workspace(Struct, frozen=True):
    """What one run reads with."""

    access: Access
    calls: Calls
    reading: Reading
    room: Budget
    sources: Sequence[Source]
    people: People

    def render(self, pieces: Sequence[Piece]) -> Material:
        return Material.of_passages(self.sources, pieces, self.people)

    def fit(self, pieces: Sequence[Piece], tokens: int) -> int:
        """How many of the leading pieces make a prefix of that many tokens."""
        return self.room.fit(pieces, self.render, tokens)


class Covered(Struct, frozen=True):
    way: Way
    read: int = 0
    """Besides the records that the answer is written from."""
    asked_about: int | None = None
    seconds_for_the_rest: float | None = None
