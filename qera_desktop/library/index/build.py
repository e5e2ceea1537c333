"""Building a source's word index and its outline. Any change to a source builds both again.

A record's slot is its place in the source when each thread's records stand together, so that the records beside it
in the index are those beside it in the talk.
"""

from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import zip_longest
from typing import Any

import msgspec
import numpy as np
from sqlite_utils import Database

from qera_desktop.library.index.lexicon import Lexicon
from qera_desktop.library.index.metadata import COLUMNS, MetadataBuilder
from qera_desktop.library.index.status import drop_index
from qera_desktop.library.index.words import OFFSET_BITS
from qera_desktop.library.ingest.staging import Numbers, as_json

# A part of the index is sorted in memory and written as one row a word. A batch is what is read at once.
_PART_WORDS, _PART_DISTINCT = 4_800_000, 300_000
_PART_SLOTS = 2 ** (32 - OFFSET_BITS)
_BATCH_BYTES = 400_000
_BYTES_BESIDE_A_TEXT = 24
_SIZE_BITS = 24


def index_source(db: Database, source: int) -> None:
    if db.execute("SELECT 1 FROM outlines WHERE source = ?", [source]).fetchone():
        drop_index(db, source)
    ids, sizes = _in_slot_order(db, source)
    draft, first = MetadataBuilder(), 0
    while first < len(ids):
        part = slice(first, first + _PART_SLOTS)
        first += _index_part(db, source, draft, ids[part], sizes[part], first)
    entries, senders, threads = draft.finished()
    db.execute(
        "INSERT INTO outlines (source, senders, threads, entries) VALUES (?, ?, ?, zeroblob(?))",
        [source, msgspec.json.encode(senders), msgspec.json.encode(threads), entries.nbytes],
    )
    [(outline,)] = db.execute("SELECT id FROM outlines WHERE source = ?", [source])
    with db.conn.blobopen("outlines", "entries", outline) as blob:
        blob.write(entries.view(np.uint8).data)


def _in_slot_order(db: Database, source: int) -> tuple[Numbers, Numbers]:
    """The records' ids, and their sizes in bytes."""
    has_threads = db.execute("SELECT 1 FROM counts WHERE facet = 'thread' AND source = ?", [source]).fetchone()
    [(listed,)] = db.execute(
        f"""SELECT group_concat(both) FROM (
                SELECT id << {_SIZE_BITS} | min(length(CAST(text AS BLOB)), {2**_SIZE_BITS - 1}) AS both
                FROM main.records WHERE source = ? ORDER BY {"thread, " if has_threads else ""} position
            )""",
        [source],
    )
    both = np.fromstring(listed or "", np.int64, sep=",")
    return both >> _SIZE_BITS, (both & 2**_SIZE_BITS - 1) + _BYTES_BESIDE_A_TEXT


def _runs(sizes: Numbers, most: int) -> Iterator[slice]:
    """Each is within that total, or has one item."""
    reached, start = np.cumsum(sizes), 0
    while start < len(sizes):
        end = max(start + 1, int(reached.searchsorted(reached[start] - sizes[start] + most, "right")))
        yield slice(start, end)
        start = end


def _index_part(db: Database, source: int, draft: MetadataBuilder, ids: Numbers, sizes: Numbers, first: int) -> int:
    """Indexes as many of the records as make a part, and returns how many that is."""
    lexicon, keys, filled = Lexicon(), np.empty(0, np.int64), 0
    with closing(_read_ahead(db, ids, list(_runs(sizes, _BATCH_BYTES)))) as batches:
        for batch, columns in batches:
            numbers, lengths = lexicon.read(columns[0])
            draft.add(ids[batch], lengths, *columns)
            start, filled = filled, filled + len(numbers)
            if filled > len(keys):
                keys.resize(filled * 5 // 4, refcheck=False)
            keys[start:filled] = numbers << 32 | _places(batch, lengths)
            if filled > _PART_WORDS or len(lexicon) > _PART_DISTINCT:
                break
    keys = keys[:filled]
    keys.sort()
    edges = np.searchsorted(keys, np.arange(len(lexicon.numbers) + 1) << 32).tolist()
    places = keys.astype("<u4").data
    db.conn.executemany(
        f"INSERT INTO words (word, source, first, places) VALUES (?, {source}, {first}, ?)",
        ((word, places[edges[number] : edges[number + 1]]) for word, number in sorted(lexicon.numbers.items())),
    )
    return int(batch.stop)


def _places(slots: slice, lengths: Numbers) -> Numbers:
    """The words that are too far into a long record all get its last place."""
    firsts = np.arange(slots.start, slots.stop) << OFFSET_BITS
    places: Numbers = np.repeat(firsts - np.cumsum(lengths) + lengths, lengths)
    places += np.arange(len(places))
    if lengths.max() > 2**OFFSET_BITS:
        np.minimum(places, np.repeat(firsts + 2**OFFSET_BITS - 1, lengths), out=places)
    return places


def _read_ahead(db: Database, ids: Numbers, batches: list[slice]) -> Generator[tuple[slice, list[Any]]]:
    """SQLite reads the next batch on another core while this one is spelled. Nothing else may use `db` meanwhile."""
    listed = ", ".join(f"CAST(json_group_array({column}) AS BLOB)" for column in COLUMNS)
    query = f"SELECT {listed} FROM json_each(?) CROSS JOIN main.records AS r ON r.id = value"

    def read(batch: slice) -> list[bytes]:
        [row] = db.conn.execute(query, [as_json(ids[batch])])
        return list(row)

    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(read, batches[0])
        for batch, following in zip_longest(batches, batches[1:]):
            row = coming.result()
            if following:
                coming = reader.submit(read, following)
            yield batch, list(map(msgspec.json.decode, row))
