"""What a source holds, from the counts that its import stored: as quick for a million records as for ten."""

from threading import Event

from msgspec import Struct

from qera_desktop.library import Library
from qera_desktop.library.browse.listing import scan
from qera_desktop.library.db.sql import field_sql, joined, sql
from qera_desktop.records import Scope, Source

VALUES_READ = 500
MOST_COLUMNS = 40
_LEADING_VALUES, _LEADING_SHARE = 8, 0.05


class Contents(Struct, frozen=True):
    """Every count has the most frequent first."""

    source: Source
    people: dict[str, int]
    threads: dict[str, int]
    values: dict[str, dict[str, int]]
    """Up to VALUES_READ values for each text column."""

    @property
    def categories(self) -> list[str]:
        """The text columns that sort the rows into kinds, unlike a description, an id or a unit."""
        units = {column.unit_field for column in self.source.columns}
        return [
            name
            for name, counts in self.values.items()
            if name not in units
            and len(counts) > 1
            and sum(counts.values()) >= 1.5 * len(counts)
            and sum(list(counts.values())[:_LEADING_VALUES]) >= _LEADING_SHARE * self.source.records
        ]


def contents_of(library: Library, source_id: int) -> Contents:
    source, scope = library.source(source_id), Scope((source_id,))
    texts = [column.name for column in source.columns[:MOST_COLUMNS] if column.type == "text"]
    values = {name: library.values(scope, name, VALUES_READ) for name in texts}
    return Contents(source, library.people(scope), library.threads(scope), values)


def ranges(library: Library, source: Source, stop: Event | None = None) -> dict[str, tuple[float, float]]:
    """The lowest and highest value of each column of numbers or durations in one unit. This reads every row."""
    columns = source.columns[:MOST_COLUMNS]
    names = [column.name for column in columns if column.type in ("number", "duration") and not column.unit_field]
    if not names:
        return {}
    # In SQLite's order any text is above every number.
    ends = [sql("min(iif({0} < '', {0}, NULL)), max(iif({0} < '', {0}, NULL))", field_sql(name)) for name in names]
    [row] = scan(library, sql("SELECT {0} FROM records WHERE source = {1}", joined(", ", ends), source.id), stop)
    return {name: (low, high) for name, low, high in zip(names, row[::2], row[1::2], strict=True) if low is not None}
