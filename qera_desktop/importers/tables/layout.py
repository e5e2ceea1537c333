"""Finding the table in a grid of cells: its header, the titles above it, and other tables stacked below."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, zip_longest

from msgspec import Struct

from qera_desktop.importers.archives import limits
from qera_desktop.importers.tables.headers import WORDS, unit_in
from qera_desktop.importers.values.dates import is_date
from qera_desktop.importers.values.durations import read_duration
from qera_desktop.importers.values.languages import plain
from qera_desktop.importers.values.numbers import is_unit, spell_number

Row = tuple[int | str, list[str]]
"""A place, which is a line number if it is an int, and cells."""
Rows = Callable[[], Iterator[Row]]
"""Starts from the top on each call."""

_HEAD_ROWS = 150
_DEEPEST_HEADER = 40
_MOST_STACKED_ROWS = 20_000
_LARGEST_STACKED = 50_000_000
"""In characters."""
_RULE = re.compile(r"[-=:+ ]*|(?:```|~~~)\w*")


class Layout(Struct, frozen=True):
    header: list[str] | None
    above: list[Row]
    """Titles and details of the export."""
    start: int
    """How many rows come before the first record."""
    width: int
    shapes: frozenset[frozenset[int]] = frozenset()
    """The columns that hold values, for each sort of row that is no longer than it should be."""
    length: int = limits.MOST_COLUMNS
    """How many cells a row is written with, counting empty ones at its end."""


def kind_of(cell: str) -> str:
    """One of "", "year", "number", "duration", "date" and "text"."""
    cell = cell.strip()
    if not any(map(str.isdecimal, cell[:40])):
        return "text" if cell else ""
    if spell_number(cell):
        return "year" if re.fullmatch(r"(19|20)\d\d", cell) else "number"
    if read_duration(cell) is not None:
        return "duration"
    return "date" if is_date(cell) else "text"


def is_blank(cells: Sequence[str]) -> bool:
    """Empty, or a line that only draws the table."""
    return bool(_RULE.fullmatch("".join(cells).strip()))


def find_layout(rows: Rows) -> Layout:
    head = list(map(_narrowed, islice(rows(), _HEAD_ROWS)))
    kinds = {n: [kind_of(cell) for cell in cells] for n, (_, cells) in enumerate(head) if not is_blank(cells)}
    if not kinds:
        return Layout(None, [], 0, 0)
    filled = {n: sum(map(bool, row)) for n, row in kinds.items()}
    body = list(kinds)[len(kinds) // 2 :]
    usual_fill = sorted(filled[n] for n in body)[len(body) // 2]
    typed = _typed_columns([kinds[n] for n in body])
    first_record = next((n for n in kinds if filled[n] * 2 > usual_fill and _is_record(kinds[n], typed)), None)
    headers = [
        n
        for n in list(kinds)[:_DEEPEST_HEADER]
        if (first_record is None or n < first_record or filled[first_record] * 4 < filled[n] * 3)
        and not _is_record(kinds[n], typed)
        and (filled[n] * 2 > usual_fill or filled[n] == usual_fill)
    ]
    if not headers:
        start = first_record or 0
        return Layout(None, [head[n] for n in kinds if n < start], start, max(_extent(head[n][1]) for n in kinds))

    def likeness(n: int) -> tuple[object, ...]:
        labelled = head[n][1][0].rstrip().endswith(":") or bool({"date", "number"} & set(kinds[n]))
        after_gap = n - 1 not in kinds and n > 0 and first_record is not None
        return min(filled[n], usual_fill) if not typed else filled[n], not labelled, after_gap, -n

    at = max(headers, key=likeness)
    header, start = [cell.strip() for cell in head[at][1]], at + 1
    if start in kinds and _is_units_row(head[start][1]):
        units = [plain(cell).strip(" ()[]-") for cell in head[start][1]]
        header = [
            f"{name} ({unit})" if is_unit(unit) and not unit_in(name) else name
            for name, unit in zip_longest(header, units, fillvalue="")
        ]
        start += 1
    data = [head[n][1] for n in kinds if n >= start]
    shapes = _shapes(header, data)
    width = _width(header, data, shapes)
    length = min((len(row) for row in data if len(row) >= width), default=width)
    return Layout(header, [head[n] for n in kinds if n < at], start, width, shapes, length)


def is_shifted(cells: list[str], shapes: frozenset[frozenset[int]]) -> bool:
    """Whether the cells under the header have values where no other row has, as after a comma without quotes."""
    return bool(shapes) and not any(map(_values_at(cells).issubset, shapes))


def stacked_tables(rows: Rows) -> list[tuple[str, Rows]]:
    """Each table with its title. A new one begins after an empty row, with other column names and rows to match."""
    every: list[Row] = []
    size = 0
    for row in map(_narrowed, rows()):
        every.append(row)
        size += len(row[1]) + len("".join(row[1]))
        if len(every) > _MOST_STACKED_ROWS or size > _LARGEST_STACKED:
            return [("", rows)]
    blocks: list[list[Row]] = [[]]
    for row in every:
        if is_blank(row[1]) and blocks[-1] and not is_blank(blocks[-1][-1][1]):
            blocks.append([])
        blocks[-1].append(row)
    tables: list[tuple[str, list[Row]]] = [("", [])]
    last_header = None
    for block in blocks:
        title, header = _opening([cells for _, cells in block if not is_blank(cells)])
        if header and last_header and header != last_header:
            tables.append((title, []))
        elif header and not last_header:
            tables[0] = (title, tables[0][1])
        last_header = header or last_header
        tables[-1][1].extend(block)
    if len(tables) > limits.MOST_TABLES:
        raise limits.PastLimit("It has more than {} tables, one below the other", limits.MOST_TABLES)
    return [(title if len(tables) > 1 else "", table.__iter__) for title, table in tables]


def _narrowed(row: Row) -> Row:
    """A spreadsheet can save every row with thousands of empty cells at its end."""
    place, cells = row
    if len(cells) <= limits.MOST_COLUMNS:
        return row
    if "".join(cells[limits.MOST_COLUMNS :]).strip():
        raise limits.TooWide
    return place, cells[: _extent(cells[: limits.MOST_COLUMNS])]


def _shapes(header: list[str], rows: list[list[str]]) -> frozenset[frozenset[int]]:
    """Where most rows are too long, only the names say which columns are for words."""
    fitting = [row for row in rows if _extent(row) <= len(header)]
    length = min((len(row) for row in fitting if len(row) >= len(header)), default=len(header))
    regular = [row for row in fitting if len(row) <= length]
    if len(regular) * 2 >= len(rows):
        return frozenset(map(_values_at, regular))
    return frozenset([frozenset(index for index, name in enumerate(header) if not WORDS.matches(name))])


def _values_at(cells: list[str]) -> frozenset[int]:
    return frozenset(index for index, cell in enumerate(cells) if kind_of(cell) not in ("", "text"))


def _width(header: list[str], rows: list[list[str]], shapes: frozenset[frozenset[int]]) -> int:
    """Words beyond the header's end, after a value, are a column without a name. Anything else there is a slip."""
    named = len(header)
    longer = [row for row in rows if _extent(row) > named and not is_shifted(row[:named], shapes)]
    wider = [[kind_of(cell) for cell in row[named - 1 :]] for row in longer]
    unnamed = wider and all(last != "text" and set(more) <= {"", "text"} for last, *more in wider)
    return max(map(_extent, rows)) if unnamed else named


def _opening(block: list[list[str]]) -> tuple[str, list[str] | None]:
    """The title and header of a run of rows, if it begins as a table of its own does."""
    title = block[0][0].strip() if block and _extent(block[0]) == 1 else ""
    rows = block[bool(title) :]
    if len(rows) < 2:
        return "", None
    header, first = (row[: _extent(rows[0])] for row in rows[:2])
    is_header = len(header) > 1 and {kind_of(cell) for cell in header} == {"text"}
    # Details above a table, such as "Account,Main" and "From,1 May 2024", are not a table.
    details = len(header) == 2 and kind_of(first[0]) == "text" and not title
    has_values = any(kind_of(cell) not in ("", "text") for cell in first)
    placeholders = any(not any(map(str.isalpha, cell)) or cell.strip().lower() == "n/a" for cell in header)
    return (title, header) if is_header and has_values and not details and not placeholders else ("", None)


def _typed_columns(body: list[list[str]]) -> dict[int, set[str]]:
    """The columns that hold mostly numbers or dates, with the kinds of cell that fit each."""
    typed = {}
    for index, column in enumerate(zip_longest(*body, fillvalue="")):
        seen = Counter(filter(None, column))
        if seen["text"] * 2 < seen.total():
            typed[index] = set(seen) - {"text"}
    return typed


def _is_record(kinds: list[str], typed: dict[int, set[str]]) -> bool:
    fits = [kinds[index] in fitting for index, fitting in typed.items() if index < len(kinds) and kinds[index]]
    dated = any(kinds[index] == "date" and "date" in fitting for index, fitting in typed.items() if index < len(kinds))
    return dated or sum(fits) * 2 > len(fits)


def _is_units_row(cells: list[str]) -> bool:
    units = [plain(cell).strip(" ()[]-") for cell in cells]
    named = [unit for unit in units if unit]
    bracketed = all(cell.strip().startswith(("(", "[")) for cell in cells if cell.strip(" -"))
    return (
        not any(map(spell_number, named))
        and not any(map(is_date, named))
        and (bracketed or sum(map(is_unit, named)) * 2 >= len(named) > 0)
    )


def _extent(cells: Sequence[str]) -> int:
    return max((index + 1 for index, cell in enumerate(cells) if cell.strip()), default=0)
