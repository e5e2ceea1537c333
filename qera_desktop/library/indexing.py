"""Building a source's word index and its outline. Any change to a source builds both again.

A record's slot is its place in the source when each thread's records stand together, so that the records beside it
in the index are those beside it in the talk.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count
from threading import Event
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray
from sqlite_utils import Database

from qera_desktop.library import outline
from qera_desktop.library.spelling import ASCII_FOLDING, words
from qera_desktop.library.staging import NO_TIME, Numbers, batches
from qera_desktop.library.storage import Storage
from qera_desktop.library.word_index import LONGEST_WORD, OFFSET_BITS

# A part of the index is sorted in memory and written as one row a word.
_PART_RECORDS = 2 ** (32 - OFFSET_BITS) - 10_000
_PART_WORDS = 2_000_000
_BETWEEN_RECORDS = b"\xff"  # Never a byte of UTF-8.


def index_source(db: Database, source: int) -> None:
    if db.execute("SELECT 1 FROM outlines WHERE source = ?", [source]).fetchone():
        drop_index(db, source)
    has_threads = db.execute("SELECT 1 FROM counts WHERE facet = 'thread' AND source = ?", [source]).fetchone()
    rows = db.execute(
        f"""SELECT text, id, coalesce(time, {NO_TIME}), sender, {"thread" if has_threads else "NULL"},
                   coalesce(reply_to, 0), {outline.FLAGS_SQL}
            FROM main.records WHERE source = ? ORDER BY {"thread, " if has_threads else ""} position""",
        [source],
    )
    draft, part = outline.Draft(), _Part(0)
    for batch in batches(rows, lambda some: sum([len(row[0]) for row in some])):
        texts, *columns = zip(*batch, strict=True)
        draft.add(texts, part.add(texts), *columns)
        if part.records >= _PART_RECORDS or part.words >= _PART_WORDS:
            part.write(db, source)
            part = _Part(part.first + part.records)
    part.write(db, source)
    entries, senders, threads = draft.finished()
    db.execute(
        "INSERT INTO outlines (source, senders, threads, entries) VALUES (?, ?, ?, ?)",
        [source, msgspec.json.encode(senders), msgspec.json.encode(threads), entries.data],
    )


def drop_index(db: Database, source: int) -> None:
    db.execute("DELETE FROM words WHERE rowid IN (SELECT rowid FROM words WHERE source = ?)", [source])
    db.execute("DELETE FROM outlines WHERE source = ?", [source])


def unindexed(storage: Storage) -> dict[int, int]:
    """The sources that a migration has left without an index, with their numbers of records."""
    with storage.reading() as db:
        return dict(db.execute("SELECT id, records FROM sources WHERE id NOT IN (SELECT source FROM outlines)"))


def index_the_rest(storage: Storage, stop: Event | None = None) -> None:
    for source in unindexed(storage):
        with storage.writing(stop) as db:
            if source in unindexed(storage):
                index_source(db, source)


class _Part:
    """Text is cut at ASCII spaces and punctuation in bulk. Only a piece not yet met is spelled in Python."""

    def __init__(self, first: int) -> None:
        self.first, self.records, self.words = first, 0, 0
        self._pieces: dict[bytes, int] = defaultdict(count(1).__next__, {_BETWEEN_RECORDS: 0})
        self._numbers: dict[str, int] = defaultdict(count().__next__)
        self._spellings = _Column([])
        """The numbers of each piece's words, one piece after another."""
        self._starts = _Column([0, 0])
        self._keys: list[Numbers] = []

    def add(self, texts: Sequence[str]) -> Numbers:
        """Returns each text's number of words."""
        pieces = b" \xff ".join(map(str.encode, texts)).translate(ASCII_FOLDING).split()
        found = np.fromiter(map(self._pieces.__getitem__, pieces), np.int64, len(pieces))
        self._spell(pieces, found)
        starts = self._starts.values[found]
        sizes = self._starts.values[found + 1] - starts
        records = np.repeat(np.cumsum(found == 0), sizes)
        numbers = self._spellings.values[np.repeat(starts, sizes) + _counting_up(sizes)]
        lengths = np.bincount(records, minlength=len(texts))
        offsets = np.minimum(_counting_up(lengths), 2**OFFSET_BITS - 1)
        self._keys.append(numbers << 32 | (records + self.records) << OFFSET_BITS | offsets)
        self.records += len(texts)
        self.words += len(numbers)
        return lengths

    def write(self, db: Database, source: int) -> None:
        if not self.words:
            return
        keys = np.concatenate(self._keys)
        keys.sort()
        edges = np.searchsorted(keys, np.arange(len(self._numbers) + 1) << 32).tolist()
        places = keys.astype("<u4").data
        db.conn.executemany(
            f"INSERT INTO words (word, source, first, places) VALUES (?, {source}, {self.first}, ?)",
            ((word, places[edges[number] : edges[number + 1]]) for word, number in sorted(self._numbers.items())),
        )

    def _spell(self, pieces: list[bytes], found: Numbers) -> None:
        new = np.flatnonzero(found >= self._starts.size - 1)
        in_order = dict.fromkeys(map(pieces.__getitem__, new.tolist()))
        spelled = [(piece.decode(),) if piece.isascii() else words(piece.decode()) for piece in in_order]
        self._starts.extend(self._spellings.size + np.cumsum(list(map(len, spelled)), dtype=np.int64))
        self._spellings.extend([self._numbers[word[:LONGEST_WORD]] for word in chain.from_iterable(spelled)])


class _Column:
    """An array that grows."""

    def __init__(self, start: list[int]) -> None:
        self.values, self.size = np.array(start, np.int64), len(start)

    def extend(self, more: Sequence[int] | NDArray[Any]) -> None:
        end = self.size + len(more)
        if end > len(self.values):
            self.values = np.concatenate([self.values, np.empty(end, np.int64)])
        self.values[self.size : end], self.size = more, end


def _counting_up(sizes: Numbers) -> Numbers:
    """0 to size - 1 for each size."""
    return np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)
