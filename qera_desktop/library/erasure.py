"""Removing a source so that none of its text stays in the library's files."""

import shutil

from qera_desktop.library.indexing import drop_index
from qera_desktop.library.people import forget_senders
from qera_desktop.library.storage import LibraryError, Storage


def erase(storage: Storage, source: int) -> None:
    with storage.writing() as db:
        db.execute(
            "DELETE FROM conversations WHERE id IN (SELECT conversation FROM conversation_sources WHERE source = ?)",
            [source],
        )
        forget_senders(db, source)
        db.execute("DELETE FROM records WHERE source = ?", [source])
        db.execute("DELETE FROM passes")
        db.execute("DELETE FROM counts WHERE source = ?", [source])
        db.execute("DELETE FROM sources WHERE id = ?", [source])
        db.execute("DELETE FROM vectors WHERE source = ?", [source])
        drop_index(db, source)
        db.execute("INSERT INTO unfinished_erasures VALUES (?)", [source])
    try:
        finish_erasures(storage)
    except LibraryError as error:
        raise LibraryError(
            f"The source is removed, but traces of it stay on disk until the library is next opened. {error}"
        ) from error


def finish_erasures(storage: Storage) -> None:
    """Rewrites the file and empties its journal: deleted rows linger in both. A kill in between leaves this to do."""
    with storage.reading() as db:
        unfinished = db.execute("SELECT source FROM unfinished_erasures").fetchall()
        if not unfinished:
            return
        shutil.rmtree(storage.scratch, ignore_errors=True)
        storage.when_free("VACUUM")
        [(busy, _, _)] = db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        if busy:
            raise LibraryError("Something else is still reading the library.")
    with storage.writing() as db:
        db.conn.executemany("DELETE FROM unfinished_erasures WHERE source = ?", unfinished)
