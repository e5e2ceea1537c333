"""Indexing the sources that a migration has left without a word index."""

from threading import Event

from qera_desktop.library.db.connection import Storage
from qera_desktop.library.index.status import unindexed


def index_the_rest(storage: Storage, stop: Event | None = None) -> None:
    for source in unindexed(storage):
        # Late, so that a library with nothing to index opens without NumPy.
        from qera_desktop.library.index.build import index_source

        with storage.writing(stop) as db:
            if source in unindexed(storage):
                index_source(db, source)
