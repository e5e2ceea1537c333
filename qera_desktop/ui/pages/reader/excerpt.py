"""The part of a record's text that is drawn."""

from qera_desktop.text.plurals import counted
from qera_desktop.ui.widgets.painting import Piece, Spans, cut

_LONGEST = 20_000
"""Laying out more characters than this on either side of a quote would hold the window up."""


def excerpt(text: str, spans: Spans) -> list[Piece]:
    """The text around the first marked words. It says so where it leaves text out."""
    first, last = min(spans, default=(0, 0))
    start, end = max(0, first - _LONGEST), min(len(text), last + _LONGEST)
    pieces = list(cut(text, spans, start, end))
    if start:
        pieces.insert(0, Piece(f"{_left_out(start)}\n"))
    if end < len(text):
        pieces.append(Piece(f"\n{_left_out(len(text) - end)}"))
    return pieces


def _left_out(count: int) -> str:
    return f"[{counted(count, 'more character')}: copy the record to get all of it]"
