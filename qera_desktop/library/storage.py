"""The library's file: opening it safely, a connection for each thread, transactions, and SQLite's errors in words."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from weakref import WeakSet

from sqlite_utils import Database

from qera_desktop.errors import QeraError, Stopped
from qera_desktop.folders import private_folder
from qera_desktop.library.migrations import migrations

_READER_WAIT_MS = 5000


class LibraryError(QeraError):
    """The library cannot be read or written."""


class Storage:
    """`patience` is how many seconds a write waits for another writer."""

    def __init__(self, path: Path, patience: float) -> None:
        self.path = path
        self.patience = patience
        self._local = threading.local()
        self._open: WeakSet[Database] = WeakSet()
        self._lock = threading.Lock()
        try:
            private_folder(path.parent)
            if not path.exists():
                # SQLite gives its journal the permissions of this file.
                os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
            self._prepare()
        except OSError as error:
            raise LibraryError(f"The library {path} cannot be created: {error.strerror}.") from error
        except QeraError:
            self.close()
            raise

    @property
    def db(self) -> Database:
        """This thread's connection."""
        db: Database | None = getattr(self._local, "db", None)
        if db is None:
            connection = sqlite3.connect(
                self.path, timeout=_READER_WAIT_MS / 1000, isolation_level=None, check_same_thread=False
            )
            db = self._local.db = Database(connection, execute_plugins=False)
            with self._lock:
                self._open.add(db)
            for setting in ("foreign_keys = ON", "secure_delete = ON", "journal_size_limit = 4000000"):
                db.execute(f"PRAGMA {setting}")
        return db

    @property
    def scratch(self) -> Path:
        """A private folder for copies that last no longer than an import."""
        return private_folder(self.path.with_name("scratch"))

    def close(self) -> None:
        """Closes every thread's connection."""
        with self._lock:
            for db in list(self._open):
                db.close()
            self._open.clear()
            self._local = threading.local()

    @contextmanager
    def reading(self) -> Iterator[Database]:
        """Turns failures of the file or the disk into a LibraryError. It takes no lock."""
        try:
            yield self.db
        except sqlite3.Error as error:
            explained = self._explain(error)
            if explained is None:
                raise
            raise explained from error

    @contextmanager
    def snapshot(self) -> Iterator[Database]:
        """Several reads that see one state of the library, whatever is written meanwhile."""
        with self.reading() as db:
            db.execute("SAVEPOINT snapshot")
            try:
                yield db
            finally:
                if db.conn.in_transaction:
                    db.execute("RELEASE snapshot")

    @contextmanager
    def writing(self, stop: threading.Event | None = None) -> Iterator[Database]:
        """One transaction. Readers carry on meanwhile, and see none of it until it ends."""
        with self.reading() as db:
            self.when_free("BEGIN IMMEDIATE", stop)
            try:
                yield db
                db.commit()
            finally:
                db.conn.set_progress_handler(None, 0)
                db.rollback()

    def when_free(self, statement: str, stop: threading.Event | None = None) -> None:
        """Runs a statement that needs the write lock. It waits here, as SQLite's own wait cannot be stopped."""
        deadline = time.monotonic() + self.patience
        self.db.execute("PRAGMA busy_timeout = 50")
        try:
            while True:
                try:
                    self.db.execute(statement).fetchall()
                    return
                except sqlite3.OperationalError as error:
                    if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                        raise
                if stop is not None and stop.is_set():
                    raise Stopped
                time.sleep(0.01)
        finally:
            self.db.execute(f"PRAGMA busy_timeout = {_READER_WAIT_MS}")

    def _prepare(self) -> None:
        with self.reading() as db:
            # Nothing is written until the file is known to be a library that this version understands.
            tables = set(db.table_names())
            if tables and migrations.migrations_table not in tables:
                raise LibraryError(f"{self.path} is another program's database. Move it away, and start again.")
            known = {migration.name for migration in migrations.pending(Database(memory=True, execute_plugins=False))}
            applied = {migration.name for migration in migrations.applied(db)}
            if applied - known:
                raise LibraryError(
                    f"The library {self.path} was written by a newer QERA Desktop. Update the app to open it."
                )
            # Large sorts and staged imports spill people's text to disk: keep that in the private folder.
            folder = str(self.path.parent.absolute()).replace("'", "''")
            db.execute(f"PRAGMA temp_store_directory = '{folder}'")
            if applied != known:
                db.execute("PRAGMA page_size = 8192")
                self.when_free("PRAGMA journal_mode = WAL")
                with self.writing():
                    migrations.apply(db)

    def _explain(self, error: sqlite3.Error) -> QeraError | None:
        match _code(error):
            case sqlite3.SQLITE_INTERRUPT:
                return Stopped()
            case sqlite3.SQLITE_FULL:
                return LibraryError(f"The disk that holds {self.path} is full. Free some space and try again.")
            case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
                return LibraryError("The library is busy with another import or removal. Try again when that is done.")
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                return LibraryError(
                    f"The library {self.path} is damaged, and has been left as it is. "
                    "Restore it from a backup, or move it away to start a new one."
                )
            case sqlite3.SQLITE_IOERR:
                return LibraryError(f"The disk that holds {self.path} is full or failing. Check it and try again.")
            case sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_READONLY | sqlite3.SQLITE_PERM:
                return LibraryError(f"The library {self.path} cannot be opened for writing. Check its permissions.")
        return None


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
