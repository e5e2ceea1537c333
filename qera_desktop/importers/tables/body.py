"""A table's rows, each as wide as the table, without repeated headers and rows whose cells have slipped."""

from collections.abc import Iterator
from itertools import islice

from qera_desktop.importers.archives.limits import MOST_CELLS, MOST_COLUMNS, TooSparse
from qera_desktop.importers.job import Job
from qera_desktop.importers.tables.layout import Layout, Row, Rows, is_blank, is_shifted, kind_of

_NOTICEABLY_SPARSE = 500_000
"""Cells left out, after which the whole table is measured."""


def even_rows(rows: Rows, layout: Layout, job: Job | None = None) -> Iterator[Row]:
    """The rows below the header, each as wide as the table. `job` is told of what is left out."""
    width, header = layout.width, layout.header
    skip = job.skip if job else lambda place, reason: None
    left_out = 0
    for row in islice(rows(), layout.start, None) if width else ():
        cells = row[1]
        if len(cells) != width or cells[0][:1].strip() in "-=:`~" or (header and cells[0] == header[0]):
            if is_blank(cells):
                continue
            if header and [cell.strip() for cell in cells[:width]] == header[:width]:
                skip(row[0], "It repeats the header.")
                continue
            beyond = "".join(cells[width:]).strip()
            if beyond or layout.length < len(cells) <= MOST_COLUMNS:
                values_beyond = beyond and {kind_of(cell) for cell in cells[width - 1 :]} - {"", "text"}
                if values_beyond or is_shifted(cells[:width], layout.shapes):
                    skip(row[0], f"It has {len(cells)} cells where the table has {width}. Is a quotation mark missing?")
                    continue
            if beyond:
                cells = [*cells[: width - 1], ", ".join(filter(None, cells[width - 1 :]))]
                if job and width > 2:
                    job.note("Some rows have words beyond the last column, which were added to it. Are quotes missing?")
            before, left_out = left_out, left_out + max(0, width - len(cells))
            if before < _NOTICEABLY_SPARSE <= left_out:
                _check_not_too_sparse(rows, width)
            row = (row[0], (cells + [""] * width)[:width])
        yield row


def trimmed(cell: str) -> str:
    """An Exact cell stays one."""
    return cell.strip().replace("\xa0", " ") if cell.__class__ is str else cell


def _check_not_too_sparse(rows: Rows, width: int) -> None:
    if sum(max(0, width - len(cells)) for _, cells in rows() if not is_blank(cells)) > MOST_CELLS:
        raise TooSparse
