"""Removing a source or a conversation so that none of its text stays in the library's files."""

from collections.abc import Callable

from qera_desktop.errors import QeraError
from qera_desktop.folders import clear_scratch
from qera_desktop.library.db.connection import LibraryError, Storage
from qera_desktop.library.index.status import drop_index
from qera_desktop.library.people.roster import forget_senders

_CONVERSATION_TABLES = ("conversations", "answers", "conversation_sources")
_NO_SOURCE = 0


def erase(storage: Storage, source: int, erase_copies: Callable[[], object]) -> None:
    # A damaged file could not be rewritten, so the source would be gone and its text would stay.
    storage.check_for_damage()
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
        finish_erasures(storage, erase_copies)
    except QeraError as error:
        raise LibraryError(
            f"The source is removed, but traces of it stay on disk until the library is next opened. {error}"
        ) from error


def erase_conversation(storage: Storage, conversation: int) -> None:
    """A row that SQLite has moved leaves a copy in its old page, so the tables are emptied and filled again.

    That is far quicker than rewriting a large library.
    """
    with storage.writing() as db:
        db.execute("DELETE FROM conversations WHERE id = ?", [conversation])
        for table in _CONVERSATION_TABLES:
            db.execute(f"CREATE TEMP TABLE kept_{table} AS SELECT * FROM {table}")
        db.execute("DELETE FROM conversations")
        for table in _CONVERSATION_TABLES:
            db.execute(f"INSERT INTO {table} SELECT * FROM kept_{table}")
            db.execute(f"DROP TABLE kept_{table}")
    if not _empty_journal(storage):
        with storage.writing() as db:
            db.execute("INSERT INTO unfinished_erasures VALUES (?)", [_NO_SOURCE])


def finish_erasures(storage: Storage, erase_copies: Callable[[], object]) -> None:
    """Rewrites the file and empties its journal: deleted rows linger in both. A kill in between leaves this to do."""
    with storage.reading() as db:
        unfinished = db.execute("SELECT source FROM unfinished_erasures").fetchall()
        if not unfinished:
            return
        erase_copies()
        clear_scratch(storage.path.parent)
        try:
            storage.when_free("VACUUM")
        finally:
            # A rewrite that filled the disk has filled it with its journal.
            is_empty = _empty_journal(storage)
        if not is_empty:
            raise LibraryError("Something else is still reading the library.")
    with storage.writing() as db:
        db.conn.executemany("DELETE FROM unfinished_erasures WHERE source = ?", unfinished)


def _empty_journal(storage: Storage) -> bool:
    with storage.reading() as db:
        [(busy, _, _)] = db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return not busy
