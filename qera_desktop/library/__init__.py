"""The sources and records that the user has imported, in one SQLite file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from qera_desktop.errors import QeraError
from qera_desktop.library.browse import counts
from qera_desktop.library.db.connection import LibraryError, Storage
from qera_desktop.library.db.sql import RECORD_COLUMNS, in_user_zone, scope_sql, to_record
from qera_desktop.library.erasure import erase, finish_erasures
from qera_desktop.library.index.backfill import index_the_rest
from qera_desktop.records import Column, Record, Scope, Source

__all__ = ["Library", "LibraryError"]

_EVERYTHING = Scope()
_BATCH = 2000


class Library(Storage):
    """Any thread may call it, and several processes may open the same file.

    `erase_copies` erases what is kept of the sources outside the library. No erasure is finished without it.
    """

    def __init__(
        self, path: Path | str, patience: float = 60, erase_copies: Callable[[], object] = lambda: None
    ) -> None:
        super().__init__(Path(path), patience)
        self._erase_copies = erase_copies
        self.patience = 0
        # A busy or full library must still open. The next opening tries again.
        with suppress(QeraError):
            finish_erasures(self, erase_copies)
            index_the_rest(self)
        self.patience = patience

    def sources(self, scope: Scope = _EVERYTHING) -> list[Source]:
        """The scope's sources, whatever its dates, in the order they were first imported."""
        query = """SELECT id, name, format, shape, records, first, last, columns FROM sources
                   WHERE ?1 = 'null' OR id IN (SELECT value FROM json_each(?1)) ORDER BY id"""
        return [_to_source(row) for row in self._all(query, [msgspec.json.encode(scope.sources).decode()])]

    def source(self, id: int) -> Source:
        for source in self.sources(Scope((id,))):
            return source
        raise QeraError(f"There is no source {id} in the library.")

    def rename(self, id: int, name: str) -> None:
        if not name.strip():
            raise QeraError("A source needs a name.")
        with self.writing() as db:
            db.execute("UPDATE sources SET name = ? WHERE id = ?", [" ".join(name.split()), self.source(id).id])

    def remove(self, id: int) -> None:
        """Erases the source and the conversations that drew on it."""
        erase(self, self.source(id).id, self._erase_copies)

    def count(self, scope: Scope = _EVERYTHING) -> int:
        if not scope.is_narrowed:
            return sum(source.records for source in self.sources(scope))
        where, params = scope_sql(scope)
        return int(self._all(f"SELECT count(*) FROM records WHERE {where}", params)[0][0])

    def records(self, scope: Scope = _EVERYTHING) -> Iterator[Record]:
        """In source order. Read in batches, so that an iterator left half-way holds no lock."""
        for source in self.sources(scope):
            where, params = scope_sql(replace(scope, sources=(source.id,)))
            query = f"SELECT {RECORD_COLUMNS} FROM records WHERE {where} AND position > ? ORDER BY position LIMIT ?"
            after = -1
            while batch := [to_record(row) for row in self._all(query, [*params, after, _BATCH])]:
                yield from batch
                after = batch[-1].position

    def get(self, ids: Iterable[int]) -> list[Record]:
        """In the order asked. Missing records are left out."""
        wanted = list(ids)
        query = f"SELECT {RECORD_COLUMNS} FROM records WHERE id IN (SELECT value FROM json_each(?))"
        found = {row[0]: to_record(row) for row in self._all(query, [msgspec.json.encode(wanted).decode()])}
        return [found[id] for id in wanted if id in found]

    def page(self, source_id: int, start_position: int, count: int) -> list[Record]:
        query = f"""SELECT {RECORD_COLUMNS} FROM records
                    WHERE source = ? AND position >= ? AND position < ? ORDER BY position"""
        return [to_record(row) for row in self._all(query, [source_id, start_position, start_position + count])]

    def people(self, scope: Scope = _EVERYTHING) -> dict[str, int]:
        """Each sender's number of records, notices aside, most first."""
        with self.reading() as db:
            return counts.people(db, scope)

    def sources_with_threads(self) -> set[int]:
        with self.reading() as db:
            query = "SELECT source FROM counts WHERE facet = 'thread' GROUP BY source HAVING count(*) > 1"
            return {source for (source,) in db.execute(query)}

    def threads(self, scope: Scope = _EVERYTHING) -> dict[str, int]:
        with self.reading() as db:
            return counts.threads(db, scope)

    def values(self, scope: Scope, column: str, limit: int) -> dict[str, int]:
        """A text column's values, most frequent first."""
        with self.reading() as db:
            return counts.values(db, scope, column, limit)

    def _all(self, query: str, params: Sequence[object] = ()) -> list[Any]:
        with self.reading() as db:
            return db.execute(query, params).fetchall()


def _to_source(row: Sequence[Any]) -> Source:
    id, name, format, shape, records, first, last, columns = row
    decoded = msgspec.json.decode(columns, type=tuple[Column, ...])
    return Source(id, name, format, shape, records, _to_time(first), _to_time(last), decoded)


def _to_time(text: str | None) -> datetime | None:
    time = datetime.fromisoformat(text) if text else None
    return in_user_zone(time) if time and time.tzinfo else time
