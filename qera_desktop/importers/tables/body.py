"""A table's rows of data, without the totals, footnotes and repeated headers that stand among them."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import lru_cache
from itertools import islice

from qera_desktop.importers.limits import MOST_CELLS, TooSparse
from qera_desktop.importers.tables import headers
from qera_desktop.importers.tables.columns import Field
from qera_desktop.importers.tables.layout import Layout, Row, Rows, is_blank, kind_of
from qera_desktop.importers.values.numbers import spell_number

Skip = Callable[[int | str, str], None]

_TOTAL = "It is a total, not a row of data."
_NOTICEABLY_SPARSE = 500_000
"""Cells left out, after which the whole table is measured."""


def even_rows(rows: Rows, layout: Layout, skip: Skip = lambda place, reason: None) -> Iterator[Row]:
    """The rows below the header, each as wide as the table."""
    width, header = layout.width, layout.header
    left_out = 0
    for row in islice(rows(), layout.start, None) if width else ():
        cells = row[1]
        if len(cells) != width or cells[0][:1] in " -=:`~" or (header and cells[0] == header[0]):
            if is_blank(cells):
                continue
            if header and [cell.strip() for cell in cells[:width]] == header[:width]:
                skip(row[0], "It repeats the header.")
                continue
            if "".join(cells[width:]).strip():
                if {kind_of(cell) for cell in cells[width - 1 :]} - {"", "text"}:
                    skip(row[0], f"It has {len(cells)} cells where the table has {width}. Is a quotation mark missing?")
                    continue
                cells = [*cells[: width - 1], ", ".join(filter(None, cells[width - 1 :]))]
            before, left_out = left_out, left_out + max(0, width - len(cells))
            if before < _NOTICEABLY_SPARSE <= left_out:
                _check_not_too_sparse(rows, width)
            row = (row[0], (cells + [""] * width)[:width])
        yield row


def _check_not_too_sparse(rows: Rows, width: int) -> None:
    if sum(max(0, width - len(cells)) for _, cells in rows() if not is_blank(cells)) > MOST_CELLS:
        raise TooSparse


class Summaries:
    """Tells a row that sums up or annotates others from a row of data."""

    def __init__(self, fields: list[Field], when: Field | None, rows: Callable[[], Iterator[Row]]) -> None:
        self._fields, self._when, self._rows = fields, when, rows

    def reason(self, cells: list[str], *, dated: bool, at_foot: bool) -> str | None:
        """Why the row is no record, or None if it is one."""
        if not (at_foot or self._when or any(map(_is_total_word, cells))):
            return None
        cells = [cell.strip() for cell in cells]
        filled = [field for field in self._fields if cells[field.index]]
        labels = [field for field in filled if kind_of(cells[field.index]) == "text"]
        if len(labels) > 1:
            return None
        label = cells[labels[0].index] if labels else ""
        if headers.TOTAL.matches(label):
            # With a date, "Total" is as likely a petrol station. In a table without any, so is "Total Recall" a film.
            total = self._adds_up(cells) if dated else bool(self._when or _is_bare(label))
            return _TOTAL if total else None
        if dated:
            return None
        if labels and filled == labels == self._fields[:1] and len(self._fields) > 1:
            stands_out = labels[0].type != "text" or (at_foot and self._when)
            return "It is a remark, not a row of data." if stands_out else None
        # An unknown word, or none, where other rows have their date or name. A sum alone may be chance.
        out_of_place = labels[0].type != "text" if labels else not cells[(self._when or self._fields[0]).index]
        return _TOTAL if at_foot and out_of_place and self._adds_up(cells) else None

    def _adds_up(self, cells: list[str]) -> bool:
        """Holds in any language: each of the row's numbers is half of its column's sum, the row included."""
        numbers = [field for field in self._fields if field.type == "number" and spell_number(cells[field.index])]
        for field in numbers:
            count, total = 0, Decimal(0)
            for _, row in self._rows():
                count, total = count + 1, total + _value(field, row)
            if count < 3 or abs(total - 2 * _value(field, cells)) > Decimal("0.011"):
                return False
        return bool(numbers)


@lru_cache(4096)
def _is_total_word(cell: str) -> bool:
    return len(cell) < 20 and cell.lstrip()[:1].isalpha() and headers.TOTAL.matches(cell)


def _value(field: Field, cells: list[str]) -> Decimal:
    return Decimal((field.read and field.read(cells[field.index].strip() or "0")) or 0)


def _is_bare(label: str) -> bool:
    """In a table without dates, "Total Recall" is as likely a row as any other."""
    return len(headers.simplified(label).removeprefix("grand ").removeprefix("sub ").split()) == 1
