"""A record that is long enough to crowd out a window is read in pieces."""

import re
from collections.abc import Iterable

from msgspec.structs import astuple, replace

from qera_desktop.pipeline.context.render import Piece
from qera_desktop.records import Record

_LONGEST = 800
# As many whole sentences as fit, else whole words, else letters.
_PIECE = re.compile(
    rf".{{1,{_LONGEST}}}\Z|.{{{_LONGEST // 2},{_LONGEST}}}(?:[.!?]\s|[\n。])|.{{1,{_LONGEST}}}\s|.{{{_LONGEST}}}",
    re.DOTALL,
)


def in_pieces(records: Iterable[Record]) -> list[Piece]:
    return [piece for record in records for piece in pieces(record)]


def pieces(record: Record) -> list[Piece]:
    whole = Piece(*astuple(record))
    return [replace(whole, text=found[0], offset=found.start()) for found in _PIECE.finditer(record.text)] or [whole]
