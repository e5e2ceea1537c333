"""CSV and TSV, with any separator."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Literal

from qera_desktop.errors import QeraError
from qera_desktop.importers.job import File, Job, NewSource
from qera_desktop.importers.tables.headers import TOTAL
from qera_desktop.importers.tables.layout import Row, is_blank, kind_of
from qera_desktop.importers.tables.table import grid_sources
from qera_desktop.library.ingest.staging import LONGEST_RECORD

if TYPE_CHECKING:
    from _csv import Reader

_SEPARATORS = "\t;|,；，"
_ENDINGS = (".csv", ".tsv", ".tab")
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[^\S\n]*$', re.IGNORECASE | re.MULTILINE)
_QUOTED_WORDS = re.compile(r'(?:^|\t)"[^"\t\n]+"[^"\t\n]', re.MULTILINE)
"""Many programs quote nothing in a TSV, so a cell may simply begin with a quotation."""
_SAMPLE_ROWS = 100
_END = "\ue000"
"""A row of its own after the file's last, unless an open quotation swallows it."""


def recognise(file: File) -> bool:
    if not file.head_text.strip():
        return False
    if file.name.lower().endswith(_ENDINGS) or _SEPARATOR_LINE.match(file.head_text):
        return True
    # Prose has commas too. A table has as many on each line, and something other than sentences between them.
    separator = _separator(file)
    rows = _sample(file, separator)
    width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 0
    start = next((n for n, row in enumerate(rows) if len(row) == width), 0)
    even = [row for row in rows if len(row) == width]
    if width < 2 or len(even) < 2 or start > 3 + len(even) // 4 or len(even) * 10 < (len(rows) - start - 1) * 9:
        return False
    has_values = any(
        sum(kind_of(row[n]) not in ("", "text") for row in even[1:]) * 2 >= len(even) for n in range(width)
    )
    tight = f"{separator} " not in file.head_text.split("\n")[start] and all(0 < len(cell) < 30 for cell in even[0])
    return has_values or (tight and len(even) > 2 and separator != "，")


def read(files: list[File], job: Job) -> Iterator[NewSource]:
    [file] = files
    if file.encoding.lower() not in ("utf-8", "utf-8-sig", "utf-16"):
        job.note(f"It is not in UTF-8, and was read as {file.encoding}. If letters look wrong, save it as UTF-8.")
    separator = _separator(file)
    ragged = len({len(row) for row in _sample(file, separator)[:-1] if "date" in map(kind_of, row)}) > 1
    return grid_sources(job, file, file.title, "csv", partial(_rows, file, separator, ragged))


def _rows(file: File, separator: str, ragged: bool) -> Iterator[Row]:
    ends_with_line = True

    def blocks() -> Iterator[io.StringIO]:
        nonlocal ends_with_line
        for block in file.blocks():
            ends_with_line = block.endswith("\n")
            yield io.StringIO(block)

    reader = _reader(chain(chain.from_iterable(blocks()), [_END]), file, separator)
    if _SEPARATOR_LINE.match(file.head_text):
        next(reader)
    line = reader.line_num + 1
    before: list[str] = []
    try:
        cells = next(reader)
        end = reader.line_num
        for following in reader:
            if not ends_with_line and following == [_END] and not ragged and _is_cut_short(cells, before):
                raise QeraError(f"It is cut off in the middle of line {line}. If that row is whole, end it with Enter.")
            yield line, cells
            before, cells, line, end = cells, following, end + 1, reader.line_num
    except csv.Error as error:
        raise QeraError(f"A cell near line {line} has more than {LONGEST_RECORD:,} characters, the limit.") from error
    if cells != [_END]:
        raise QeraError(f"It is cut off, or the quotation mark that opens in line {line} is never closed.")


def _is_cut_short(cells: list[str], before: list[str]) -> bool:
    """A last row that begins like the one before it, and then stops. A total or a remark begins otherwise."""
    if not 0 < len(cells) < len(before):
        return False
    if len(cells) == 1:
        return cells[0][:1].isdecimal() and before[0][:1].isdecimal()
    return kind_of(cells[0]) == kind_of(before[0]) and not TOTAL.matches(cells[0])


def _separator(file: File) -> str:
    if declared := _SEPARATOR_LINE.match(file.head_text):
        return declared[1]
    fits = {separator: _fit(_sample(file, separator)) for separator in _SEPARATORS if separator in file.head_text}
    best = max(fits, key=fits.__getitem__, default="\t")
    return best if fits.get(best) else "\t"


def _fit(rows: list[list[str]]) -> int:
    """The right separator divides the header too, into as many cells as the rows, and leaves values whole."""
    divided = [row for row in rows if len(row) > 1]
    if not divided:
        return 0
    kinds = [{kind_of(cell) for cell in row} for row in divided]
    # "12,5" under a header without a comma is one number.
    if (
        len(rows[0]) == 1
        and len(divided) == len(rows) - 1
        and all(re.fullmatch(r"-?[\d.]+,\d+", ",".join(r)) for r in divided)
    ):
        return 0
    even = Counter(map(len, divided)).most_common(1)[0][1]
    return len(divided) + even + sum(bool(row - {"", "text"}) for row in kinds) + sum("date" in row for row in kinds)


def _sample(file: File, separator: str) -> list[list[str]]:
    lines = file.head_text.split("\n")
    whole = lines if file.size == len(file.head) or len(lines) == 1 else lines[:-1]
    return [row for row in islice(_reader(iter(whole), file, separator), _SAMPLE_ROWS) if not is_blank(row)]


def _reader(lines: Iterator[str], file: File, separator: str) -> Reader:
    csv.field_size_limit(max(LONGEST_RECORD, csv.field_size_limit()))
    unquoted = separator == "\t" and _QUOTED_WORDS.search(file.head_text)
    quoting: Literal[0, 3] = csv.QUOTE_NONE if unquoted else csv.QUOTE_MINIMAL
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ", quoting=quoting)
