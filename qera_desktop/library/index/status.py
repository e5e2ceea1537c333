"""Which sources have a word index. It is apart from the indexing, so that a library opens without NumPy."""

from sqlite_utils import Database

from qera_desktop.library.db.connection import Storage


def drop_index(db: Database, source: int) -> None:
    db.execute("DELETE FROM words WHERE rowid IN (SELECT rowid FROM words WHERE source = ?)", [source])
    db.execute("DELETE FROM outlines WHERE source = ?", [source])


def unindexed(storage: Storage) -> dict[int, int]:
    """The sources that a migration has left without an index, with their numbers of records."""
    with storage.reading() as db:
        return dict(db.execute("SELECT id, records FROM sources WHERE id NOT IN (SELECT source FROM outlines)"))
