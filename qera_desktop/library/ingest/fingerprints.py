"""Hashes of a source's records, and the pairing of two exports by them."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from sqlite_utils import Database

from qera_desktop.library.ingest.staging import NO_TIME, Numbers, Staged, as_json
from qera_desktop.records import Source

Mask = NDArray[np.bool_]

UNMATCHED = -1
CORRECTED = "\n[corrected] "
"""Stands between the earlier text of a row or paragraph and its present one."""

_CHANGE_MARKS = ('"edited"', '"deleted"', '"attachments"', '"media"')
_SCATTER = 0x2545F4914F6CDD1D


class Fingerprints(Struct, frozen=True):
    """Hashes and traits of a source's records, each an array in the source's order. A hash of 0 matches nothing."""

    row: Numbers
    time: Numbers
    own_id: Numbers
    content: Numbers
    """Of thread, sender and words."""
    words: Numbers
    thread: Numbers
    version: Numbers
    person: Numbers
    notice: Mask
    changeable: Mask
    """Edited, deleted or media: two exports can word it differently."""


def staged_fingerprints(db: Database, staged: Staged) -> Fingerprints:
    rows = "json_each(?) AS wanted CROSS JOIN stage.records AS r ON r.rowid = wanted.value"
    return _fingerprints(db, rows, as_json(staged.rows), len(staged.rows), staged.source.shape)


def stored_fingerprints(db: Database, source: Source) -> Fingerprints:
    return _fingerprints(
        db, "main.records AS r WHERE source = ? ORDER BY position", source.id, source.records, source.shape
    )


def at(keys: Numbers, times: Numbers) -> Numbers:
    """Keys that are equal only at equal times."""
    return np.where(keys == 0, 0, keys + times * _SCATTER)


def pair(old_keys: Numbers, new_keys: Numbers, partners: Numbers) -> None:
    """Pairs the first free old record of a key with the first free new one, and so on: two real "ok"s stay two."""
    new = np.flatnonzero((partners == UNMATCHED) & (new_keys != 0))
    if not len(new):
        return
    old = np.flatnonzero((old_keys != 0) & unpaired(len(old_keys), partners))
    old, new = old[np.argsort(old_keys[old], kind="stable")], new[np.argsort(new_keys[new], kind="stable")]
    have, want = old_keys[old], new_keys[new]
    place = np.searchsorted(have, want)
    place -= np.searchsorted(want, want)
    place += np.arange(len(want))
    found = place < np.searchsorted(have, want, side="right")
    del have, want
    partners[new[found]] = old[place[found]]


def unpaired(old_records: int, partners: Numbers) -> Mask:
    free = np.ones(old_records, bool)
    free[partners[partners != UNMATCHED]] = False
    return free


def once(keys: Numbers) -> Numbers:
    """With 0 for each key that occurs more than once."""
    _, kinds, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return np.where(counts[kinds] == 1, keys, 0)


def _fingerprints(db: Database, rows: str, parameter: object, count: int, shape: str) -> Fingerprints:
    def traits() -> Iterator[tuple[int, ...]]:
        query = f"SELECT r.rowid, coalesce(time, {NO_TIME}), thread, sender, kind, text, fields, own_id FROM {rows}"
        for row, time, thread, sender, kind, text, fields, own_id in db.execute(query, [parameter]):
            words = text if shape == "chat" else text.rpartition(CORRECTED)[2]
            if shape == "table":
                # A column that is empty throughout one statement leaves no gap in its rows.
                words = words.replace("|", "").replace(" ", "")
            yield (
                row,
                time,
                hash(own_id) if own_id else 0,
                hash((thread, sender, words)),
                hash((words,)),
                hash((thread,)),
                hash((words, fields)) >> 32,
                hash(sender or "") >> 32,
                kind == "system",
                fields is not None and any(mark in fields for mark in _CHANGE_MARKS),
            )

    narrow = {"version": np.int32, "person": np.int32, "notice": np.bool_, "changeable": np.bool_}
    table = np.fromiter(
        traits(), [(name, narrow.get(name, np.int64)) for name in Fingerprints.__struct_fields__], count
    )
    return Fingerprints(**{name: table[name] for name in Fingerprints.__struct_fields__})
