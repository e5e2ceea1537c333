"""The columns of a log's table, and how their cells are written."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from decimal import Decimal

from msgspec import Struct

from qera_desktop.library.browse.listing import SortKey
from qera_desktop.records import Column, People, Record, Source
from qera_desktop.ui.widgets.formatting import duration, moment, shortened


class Heading(Struct, frozen=True):
    name: str
    key: SortKey
    cell: Callable[[Record], str]
    numeric: bool = False


def headings(sources: Sequence[Source], people: People, sample: Sequence[Record]) -> list[Heading]:
    """The columns, led by whatever else the records hold. A spreadsheet's text only repeats its cells."""
    from qera_desktop.importers.tables.table import CELL_SEPARATOR

    columns = {each.name: each for source in sources for each in source.columns}
    names = {source.id: source.name for source in sources}
    only_cells = bool(columns) and 2 * sum(CELL_SEPARATOR in record.text for record in sample) > len(sample)
    dated = only_cells and any(each.type == "date" for each in columns.values())
    authored = any(record.sender and record.sender not in record.fields.values() for record in sample)
    leading = (
        (len(sources) > 1, Heading("Source", "source", lambda record: names.get(record.source, ""))),
        (
            not dated and any(source.first for source in sources),
            Heading("Time", "time", lambda record: moment(record.time)),
        ),
        (authored, Heading("By", "sender", lambda record: people.name(record.sender or ""))),
        (not only_cells, Heading("Text", "text", lambda record: shortened(record.text, 300))),
    )
    return [*(heading for wanted, heading in leading if wanted), *map(_heading, columns.values())]


def _heading(column: Column) -> Heading:
    named = not column.unit or column.unit.casefold() in column.name.casefold()
    unit = f" ({column.unit})" if column.type == "number" and not named else ""
    numeric = column.type in ("number", "duration")
    return Heading(column.name + unit, column, lambda record: _cell(record.fields.get(column.name), column), numeric)


def _cell(value: object, column: Column) -> str:
    if isinstance(value, int | Decimal) and column.type == "duration":
        return duration(round(value))
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, str) and column.type == "date":
        with suppress(ValueError, OverflowError, OSError):
            time = datetime.fromisoformat(value)
            return moment(time.astimezone() if time.tzinfo else time)
    return "" if value is None else shortened(str(value), 300)
