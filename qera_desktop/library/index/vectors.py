"""The meaning index: a bit for each dimension of each record's vector.

A vector is filed under its record's id and number of words. So it outlasts a later import, unless that adds an edit.
"""

from threading import Lock

import numpy as np
from numpy.typing import NDArray
from sqlite_utils import Database

from qera_desktop.library.index.words import Mask, WordIndex
from qera_desktop.library.ingest.staging import Numbers

Bits = NDArray[np.uint8]

DIMENSIONS = 384
_LANES = DIMENSIONS // 64


def keys_of(index: WordIndex, slots: Numbers | slice) -> Numbers:
    keys: Numbers = index.entries["id"][slots] << 16 | index.entries["length"][slots]
    return keys


def save_vectors(db: Database, source: int, keys: Numbers, bits: Bits) -> None:
    """Nothing is saved of a source that was removed while they were computed."""
    db.execute(
        "INSERT INTO vectors (source, keys, bits) SELECT id, ?, ? FROM sources WHERE id = ?",
        [keys.astype("<i8").tobytes(), bits.tobytes(), source],
    )


def has_vectors(db: Database) -> bool:
    return db.execute("SELECT 1 FROM vectors LIMIT 1").fetchone() is not None


def saved_keys(db: Database, source: int) -> Numbers:
    rows = db.execute("SELECT keys FROM vectors WHERE source = ?", [source])
    return np.frombuffer(b"".join(keys for (keys,) in rows), "<i8")


class Vectors:
    """Those of one word index's slots, in memory: 65 bytes a record."""

    def __init__(self, index: WordIndex) -> None:
        self._index, self._last_read, self._lock = index, 0, Lock()
        keys = keys_of(index, slice(None))
        self._by_key = np.argsort(keys, kind="stable")
        self._keys = keys[self._by_key]
        self._lanes = np.zeros((_LANES, len(index)), np.uint64)
        self.known: Mask = np.zeros(len(index), bool)

    def catch_up(self, db: Database) -> None:
        """Reads what has been saved since the last call."""
        with self._lock:
            [(last,)] = db.execute("SELECT coalesce(max(id), 0) FROM vectors")
            query = "SELECT keys, bits FROM vectors WHERE id > ? AND +source IN (SELECT value FROM json_each(?))"
            rows = db.execute(query, [self._last_read, str(self._index.sources)])
            while some := rows.fetchmany(200):
                keys = np.frombuffer(b"".join(row[0] for row in some), "<i8")
                lanes = np.frombuffer(b"".join(row[1] for row in some), np.uint64).reshape(-1, _LANES)
                at = self._keys.searchsorted(keys).clip(max=len(self._keys) - 1)
                current = self._keys[at] == keys
                slots = self._by_key[at[current]]
                self._lanes[:, slots], self.known[slots] = lanes[current].T, True
            self._last_read = last

    def bits(self, slots: Numbers) -> Bits:
        return np.ascontiguousarray(self._lanes[:, slots].T).view(np.uint8)

    def agreement(self, bits: Bits) -> NDArray[np.uint16]:
        """For every slot, in how many of its first dimensions it agrees with these. It is 0 without a vector."""
        agreeing = np.zeros(len(self.known), np.uint16)
        # In pieces that stay in the processor's cache.
        for start in range(0, len(agreeing), 2**15):
            piece = agreeing[start : start + 2**15]
            for lane, opposite in zip(self._lanes[:, start : start + 2**15], ~bits.view(np.uint64), strict=False):
                piece += np.bitwise_count(lane ^ opposite)
        agreeing *= self.known
        return agreeing
