"""The library's file: opening it safely, a connection for each thread, transactions, and SQLite's errors in words."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from weakref import WeakSet

from sqlite_utils import Database

from qera_desktop.errors import QeraError, Stopped
from qera_desktop.folders import clear_scratch, close_to_others, private_folder, scratch_folder
from qera_desktop.library.db.migrations import migrations

STEPS_BETWEEN_STOP_CHECKS = 200_000
"""Of SQLite's virtual machine, in a statement that can be stopped."""
_READER_WAIT_MS = 5000


class LibraryError(QeraError):
    """The library cannot be read or written."""


class Storage:
    """`patience` is how many seconds a write waits for another writer."""

    _spilling_to: Path | None = None

    def __init__(self, path: Path, patience: float) -> None:
        self.path = path
        self.patience = patience
        self._local = threading.local()
        self._open: WeakSet[Database] = WeakSet()
        self._lock = threading.Lock()
        self._folder = path.parent.absolute()
        self._journal, self._damage_mark = Path(f"{path}-wal"), Path(f"{path}-damaged")
        self._scratch: Path | None = None
        self._held = ExitStack()
        try:
            close_to_others(private_folder(self._folder))
            # In this order, as another process may be making the library just now.
            if _size(self._journal) and not _size(path):
                raise LibraryError(
                    f"The library {path} is empty or missing, but its journal {self._journal.name} holds data. "
                    "Put the library back, or move the journal away to start a new one."
                )
            if not path.exists():
                # SQLite gives its journal the permissions of this file.
                os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
            self._prepare()
            clear_scratch(self._folder)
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
        with self._lock:
            try:
                self._scratch = self._scratch or self._held.enter_context(scratch_folder(self._folder))
            except OSError as error:
                raise LibraryError(f"Nothing can be written in {self._folder}: {error.strerror}.") from error
            return self._scratch

    def close(self) -> None:
        """Closes every thread's connection."""
        with self._lock:
            for db in list(self._open):
                db.close()
            self._open.clear()
            self._local = threading.local()
            self._held.close()
            self._scratch = None

    @contextmanager
    def reading(self) -> Iterator[Database]:
        """Turns failures of the file or the disk into a LibraryError. It takes no lock."""
        with self._explaining():
            self._spill_here()
            yield self.db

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
        if self._damage_mark.exists():
            self.check_for_damage()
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

    def check_for_damage(self) -> None:
        """Reads the whole file. Once damage has been seen, nothing is written until this passes."""
        with self.reading() as db:
            if db.execute("PRAGMA main.quick_check(1)").fetchall() != [("ok",)]:
                raise self._damaged()
        self._damage_mark.unlink(missing_ok=True)

    def _damaged(self) -> LibraryError:
        with suppress(OSError):
            self._damage_mark.touch(0o600)
        return LibraryError(
            f"The library {self.path} is damaged, and has been left as it is. "
            "Restore it from a backup, or move it away to start a new one."
        )

    def _prepare(self) -> None:
        # A connection that may write moves a killed program's journal into the file, even if it only reads.
        if _size(self._journal):
            address = f"{self.path.absolute().as_uri()}?mode=ro"
            with self._explaining(), closing(sqlite3.connect(address, uri=True)) as connection:
                self._needs_migrating(Database(connection, execute_plugins=False))
        with self.snapshot() as db:
            needs_migrating = self._needs_migrating(db)
        with self.reading() as db:
            if needs_migrating:
                db.execute("PRAGMA page_size = 8192")
                self.when_free("PRAGMA journal_mode = WAL")
                with self.writing():
                    migrations.apply(db)

    def _needs_migrating(self, db: Database) -> bool:
        """Refuses a file that is not a library which this version understands."""
        tables = set(db.table_names())
        if tables and migrations.migrations_table not in tables:
            raise LibraryError(f"{self.path} is another program's database. Move it away, and start again.")
        known = {migration.name for migration in migrations.pending(Database(memory=True, execute_plugins=False))}
        applied = {migration.name for migration in migrations.applied(db)}
        if applied - known:
            raise LibraryError(
                f"The library {self.path} was written by a newer QERA Desktop. Update the app to open it."
            )
        return applied != known

    def _spill_here(self) -> None:
        """Large sorts and staged imports spill people's text into nameless files. SQLite has one folder for those
        in the whole process, and takes the system's once that is gone, so each use of a library claims it anew."""
        if Storage._spilling_to is not self._folder:
            folder = str(self._folder).replace("'", "''")
            try:
                with closing(sqlite3.connect(":memory:")) as connection:
                    connection.execute(f"PRAGMA temp_store_directory = '{folder}'")
                Storage._spilling_to = self._folder
            except sqlite3.OperationalError, UnicodeEncodeError:  # It is read-only, or SQL cannot spell its name.
                self.db.execute("PRAGMA temp_store = MEMORY")

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            explained = self._explain(error)
            if explained is None:
                raise
            raise explained from error

    def _explain(self, error: sqlite3.Error) -> QeraError | None:
        match _code(error):
            case sqlite3.SQLITE_INTERRUPT:
                return Stopped()
            case sqlite3.SQLITE_FULL:
                return LibraryError(f"The disk that holds {self.path} is full. Free some space and try again.")
            case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
                return LibraryError("The library is busy with another import or removal. Try again when that is done.")
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                return self._damaged()
            case sqlite3.SQLITE_IOERR:
                return LibraryError(f"The disk that holds {self.path} is full or failing. Check it and try again.")
            case sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_READONLY | sqlite3.SQLITE_PERM:
                return LibraryError(f"The library {self.path} cannot be opened for writing. Check its permissions.")
        # Neither has a code of its own, and only damage gives stored text such a fault.
        return self._damaged() if str(error).startswith(("Could not decode to UTF-8", "malformed JSON")) else None


def _size(path: Path) -> int:
    with suppress(FileNotFoundError):
        return path.stat().st_size
    return 0


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
