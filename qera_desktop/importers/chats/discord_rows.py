"""The rows of Discord's CSV files, which have a known header."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from qera_desktop.errors import QeraError
from qera_desktop.importers.job import File
from qera_desktop.library.ingest.staging import LONGEST_RECORD

_MOST_LINES_ABOVE = 10


def has_header(file: File, columns: Sequence[str]) -> bool:
    return _header(file, columns) is not None


def read_rows(file: File, columns: Sequence[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's first line, and its cells by their columns' names in lower case."""
    above, separator, names = _header(file, columns) or (0, ",", [])
    lines = chain.from_iterable(map(io.StringIO, file.blocks()))
    csv.field_size_limit(max(LONGEST_RECORD, csv.field_size_limit()))
    rows = csv.reader(islice(lines, above, None), delimiter=separator, skipinitialspace=True, strict=True)
    line = above + 1
    try:
        for cells in rows:
            if any(map(str.strip, cells)):
                yield line, dict(zip(names, cells, strict=False))
            line = above + rows.line_num + 1
    except csv.Error as error:
        raise QeraError(f"The file is cut off or damaged at line {line}. Export it again.") from error


def _header(file: File, columns: Sequence[str]) -> tuple[int, str, list[str]] | None:
    """The header's line, separator and names. A spreadsheet may have saved the file with another separator."""
    for number, line in enumerate(file.head_text[:2000].lower().split("\n")[:_MOST_LINES_ABOVE], 1):
        if found := re.search(r"[,;\t|]", line):
            names = [name.strip('" ') for name in line.split(found[0])]
            if set(columns) <= set(names):
                return number, found[0], names
    return None
