"""Putting staged sources into the library, all of them or none."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event

import msgspec
import numpy as np
from msgspec import Struct
from sqlite_utils import Database

from qera_desktop.library import Library, LibraryError
from qera_desktop.library.browse import counts
from qera_desktop.library.db.connection import STEPS_BETWEEN_STOP_CHECKS
from qera_desktop.library.db.sql import to_datetime
from qera_desktop.library.index.build import index_source
from qera_desktop.library.ingest.merge import Merge
from qera_desktop.library.ingest.staging import NO_TIME, NewSource, Numbers, Staged, as_json, open_stage, stage
from qera_desktop.records import Source


class Stored(Struct, frozen=True):
    source: Source
    added: int
    already_there: int
    notes: tuple[str, ...]


class ImportTransaction:
    def __init__(self, library: Library, stop: Event) -> None:
        self._library, self._stop = library, stop
        self._staged: list[Staged] = []
        self._changed: set[int] = set()

    def add(self, source: NewSource) -> bool:
        """Reads the source's records. One without any is left out."""
        with self._library.reading() as db:
            staged = stage(db, source)
        if len(staged.rows):
            self._staged.append(staged)
        return bool(len(staged.rows))

    def commit(self, *, assumed: bool) -> list[Stored]:
        """Stores what was added, in that order, and makes it searchable.

        `assumed` says that the reading rests on a guess, which then never overrules what the library holds.
        """
        with self._library.writing(self._stop) as db:
            db.conn.set_progress_handler(self._stop.is_set, STEPS_BETWEEN_STOP_CHECKS)
            stored = [self._store(db, staged, assumed) for staged in self._staged]
            for source in sorted(self._changed):
                index_source(db, source)
            return stored

    def _store(self, db: Database, staged: Staged, assumed: bool) -> Stored:
        merge = Merge(db, staged, self._library.sources(), assumed=assumed)
        staged, ids = merge.staged, merge.ids
        target = merge.closest.source if merge.closest else self._create(db, staged.source)
        fresh = np.flatnonzero(ids == 0)
        if len(fresh):
            ids[fresh] = _append(db, target, staged.rows[fresh])
            merge.interleave(fresh)
        merge.revise()
        if staged.has_replies:
            _link_replies(db, target, staged, ids)
            self._changed.add(target.id)
        if len(fresh) or merge.changed:
            _summarise(db, target, staged, ids, len(fresh))
            self._changed |= {target.id, *merge.updated}
        return Stored(self._library.source(target.id), len(fresh), len(ids) - len(fresh), tuple(merge.notes))

    def _create(self, db: Database, new: NewSource) -> Source:
        taken = {source.name for source in self._library.sources()}
        name = " ".join(new.name.encode(errors="replace").decode().split()) or new.format
        free = next(n for n in (f"{name} ({n})" if n > 1 else name for n in range(1, len(taken) + 2)) if n not in taken)
        cursor = db.execute(
            "INSERT INTO sources (name, format, shape, records, columns, identity) VALUES (?, ?, ?, 0, '[]', ?)",
            [free, new.format, new.shape, new.identity],
        )
        return self._library.source(cursor.lastrowid or 0)


@contextmanager
def import_transaction(library: Library, stop: Event) -> Iterator[ImportTransaction]:
    """Whatever has not been committed by the end is dropped."""
    with library.reading() as db:
        open_stage(db)
    try:
        yield ImportTransaction(library, stop)
    finally:
        with suppress(LibraryError), library.reading() as db:
            db.execute("DETACH stage")


def _append(db: Database, source: Source, rows: Numbers) -> Numbers:
    """Copies the staged rows to the source's end, and returns their ids."""
    [(first_id,)] = db.execute("SELECT coalesce(max(seq), 0) + 1 FROM main.sqlite_sequence WHERE name = 'records'")
    if (np.diff(rows) == 1).all():
        chosen = f"(SELECT rowid - {rows[0]} AS key, * FROM stage.records WHERE rowid BETWEEN {rows[0]} AND ?)"
        parameter: int | str = int(rows[-1])
    else:
        chosen, parameter = "json_each(?) CROSS JOIN stage.records AS r ON r.rowid = value", as_json(rows)
    db.execute(
        f"""INSERT INTO main.records
               (id, source, position, thread, time, absolute, sender, kind, text, fields, place, own_id)
           SELECT ? + key, ?, ? + key, thread, time, absolute, sender, kind, text, fields,
                  iif(typeof(place) = 'integer', 'line ' || place, place), own_id
           FROM {chosen}""",
        [first_id, source.id, source.records, parameter],
    )
    return np.arange(first_id, first_id + len(rows), dtype=np.int64)


def _link_replies(db: Database, source: Source, staged: Staged, ids: Numbers) -> None:
    db.execute("CREATE TABLE stage.links (id INTEGER PRIMARY KEY, parent TEXT)")
    by_row = np.argsort(staged.rows)
    db.execute(
        """INSERT OR IGNORE INTO stage.links SELECT value, reply_to
           FROM json_each(?) CROSS JOIN stage.records AS r ON r.rowid = ? + key WHERE reply_to IS NOT NULL""",
        [as_json(ids[by_row]), int(staged.rows.min())],
    )
    db.execute("CREATE INDEX stage.links_by_parent ON links (parent)")
    # In two steps: given one UPDATE ... FROM, SQLite scans the source once for each reply.
    db.execute("CREATE TABLE stage.found (child INTEGER PRIMARY KEY, parent INTEGER)")
    db.execute(
        """INSERT OR IGNORE INTO stage.found SELECT links.id, r.id FROM main.records AS r CROSS JOIN stage.links
           ON links.parent = r.own_id WHERE r.source = ? AND r.id != links.id""",
        [source.id],
    )
    db.execute(
        """UPDATE main.records SET reply_to = (SELECT parent FROM stage.found WHERE child = records.id)
           WHERE id IN (SELECT child FROM stage.found)"""
    )
    db.execute("DROP TABLE stage.found")
    db.execute("DROP TABLE stage.links")


def _summarise(db: Database, source: Source, staged: Staged, ids: Numbers, added: int) -> None:
    columns = {column.name: column for column in (*source.columns, *staged.source.columns)}
    # The lowest bit carries each end's kind of time, so that one scan finds all four values.
    query = "SELECT min(time * 2 + absolute), max(time * 2 + absolute) FROM main.records WHERE source = ?"
    if not source.records and len(timed := np.flatnonzero(staged.times != NO_TIME)) and (ids > 0).all():
        # A new source's ends are known, which spares it the scan.
        first, last = (ids[timed[end(staged.times[timed])]] for end in (np.argmin, np.argmax))
        query += f" AND id IN ({first}, {last})"
    span = [None if end is None else to_datetime(*divmod(end, 2)) for end in db.execute(query, [source.id]).fetchone()]
    db.execute(
        """UPDATE sources SET records = records + ?, first = ?, last = ?, columns = ?, identity = coalesce(identity, ?),
               edition = coalesce(max(edition, ?6), ?6)
           WHERE id = ?""",
        [
            added,
            *(time and time.isoformat() for time in span),
            msgspec.json.encode(list(columns.values())).decode(),
            staged.source.identity,
            staged.source.edition,
            source.id,
        ],
    )
    counts.recount(db, source.id, columns.values(), None if source.records else staged.counts)
