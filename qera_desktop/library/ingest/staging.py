"""Records on their way in. They wait in a temporary database, so that reading a file takes no lock on the library."""

from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import datetime
from itertools import chain, compress, islice
from operator import attrgetter
from typing import Any, Literal

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import astuple
from numpy.typing import NDArray
from sqlite_utils import Database

from qera_desktop.errors import QeraError
from qera_desktop.library.db.sql import to_microseconds
from qera_desktop.records import Column, Kind

LONGEST_RECORD = 2_000_000
"""In characters."""
NO_TIME = np.iinfo(np.int64).max

Numbers = NDArray[np.int64]
Order = Literal["file", "time", "thread"]
Columns = dict[str, Sequence[Any]]


# Ten columns of a batch must stay under the 32,766 values that SQLite binds at once.
_BATCH = 3000
_BATCH_CHARACTERS = 4_000_000
_BATCHES_AHEAD = 3
_BATCH_STEP = 25
_FIELDS = msgspec.json.Encoder(decimal_format="number", enc_hook=str)


class NewRecord(Struct, gc=False):
    """A record as an importer reads it."""

    text: str
    time: datetime | int | None = None
    """Absolute if it has a zone, else wall-clock. An int is a wall-clock time in microseconds since 1970."""
    sender: str | None = None
    kind: Kind = "message"
    """Every record of a table or a note becomes an "entry", whatever this says."""
    place: str | int = ""
    """An int is a line number."""
    fields: dict[str, Any] | None = None
    thread: str | None = None
    own_id: str | None = None
    """The format's own id, unique within the source."""
    reply_to: str | None = None
    """The `own_id` of the record that this one answers, which may come later or in another export."""


class NewSource(Struct):
    """A source as an importer reads it. Its name, columns and identity may still change while its records are read."""

    name: str
    format: str
    shape: Literal["chat", "table", "notes"]
    records: Iterable[NewRecord]
    columns: Sequence[Column] = ()
    identity: str | None = None
    """The format's own id for the chat or account. Without one, a later export is known by the records it shares."""
    order: Order = "file"
    """As read; oldest first; or thread by thread, each oldest first."""
    only_cells: bool = False
    """A record's text is its fields as written, so another spelling of them is no change."""
    edition: int | None = None
    """For a format whose records keep their `own_id` when their time changes. The higher edition is the right one."""
    whole_series: Collection[str] = ()
    """Those that this edition gives in full. A record belongs to the series that the first line of its id names."""


class Staged(Struct, frozen=True):
    """A source whose records are in `stage.records`."""

    source: NewSource
    rows: Numbers
    """Their rowids, in the source's order."""
    times: Numbers
    """In the same order."""
    has_replies: bool
    counts: dict[str, Counter[str | None]]
    """Of senders and threads. Counting on the way in spares a new source two scans."""


def open_stage(db: Database) -> None:
    db.execute("ATTACH '' AS stage")
    db.execute("PRAGMA stage.journal_mode = MEMORY")
    db.execute("PRAGMA stage.secure_delete = OFF")
    db.execute(
        """CREATE TABLE stage.records (
            thread TEXT, time INTEGER, absolute INTEGER, sender TEXT, kind TEXT, text TEXT, fields TEXT, place,
            own_id TEXT, reply_to TEXT
        )"""
    )


def stage(db: Database, source: NewSource) -> Staged:
    """Reads the source's records to their end."""
    [(first_row,)] = db.execute("SELECT coalesce(max(rowid), 0) + 1 FROM stage.records")
    times, has_replies = [np.empty(0, np.int64)], False
    threads: list[int] = []
    counts: dict[str, Counter[str | None]] = {"sender": Counter(), "thread": Counter()}
    ranks: dict[str | None, int] = {}
    read = batches(iter(source.records), lambda some: sum(map(len, map(attrgetter("text"), some))))
    for columns in _inserted(db, (_to_columns(batch, source.shape) for batch in read)):
        known = columns["time"]
        times.append(np.array([NO_TIME if t is None else t for t in known] if None in known else known, np.int64))
        if source.order == "thread":
            threads += [ranks.setdefault(thread, len(ranks)) for thread in columns["thread"]]
        counts["sender"].update(compress(columns["sender"], map("system".__ne__, columns["kind"])))
        counts["thread"].update(filter(None, columns["thread"]))
        has_replies = has_replies or any(columns["reply_to"])
    all_times = np.concatenate(times)
    order = _in_order(source, all_times, threads)
    return Staged(source, order + first_row, all_times[order], has_replies, counts)


def batches[T](items: Iterator[T], characters: Callable[[list[T]], int]) -> Iterator[list[T]]:
    """Long records make short batches, so that memory stays bounded."""
    batch: list[T] = []
    size = 0
    while some := list(islice(items, _BATCH_STEP)):
        batch += some
        size += characters(some)
        if len(batch) >= _BATCH or size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def as_json(numbers: Numbers) -> str:
    """For `json_each`, the quickest way to hand SQLite a long list."""
    pieces = (numbers[start : start + 10_000].tolist() for start in range(0, len(numbers), 10_000))
    return f"[{','.join(msgspec.json.encode(piece)[1:-1].decode() for piece in pieces)}]"


def _to_columns(batch: list[NewRecord], shape: str) -> Columns:
    columns: Columns = dict(zip(NewRecord.__struct_fields__, zip(*map(astuple, batch), strict=True), strict=True))
    if max(map(len, columns["text"])) > LONGEST_RECORD:
        raise QeraError(f"It has a record of more than {LONGEST_RECORD:,} characters, which is the limit.")
    times = columns["time"]
    if set(map(type, times)) <= {int, type(None)}:
        columns["absolute"] = [0] * len(batch)
    else:
        columns["absolute"] = [int(isinstance(t, datetime) and t.tzinfo is not None) for t in times]
        columns["time"] = [to_microseconds(t) if isinstance(t, datetime) else t for t in times]
    if shape != "chat":
        columns["kind"] = ["entry"] * len(batch)
    return columns


def _inserted(db: Database, read: Iterable[Columns]) -> Iterator[Columns]:
    """SQLite writes each batch on another core while the next is being read."""
    with ThreadPoolExecutor(1) as writer:
        pending: deque[Future[None]] = deque()
        for columns in read:
            pending.append(writer.submit(_insert, db, columns))
            if len(pending) > _BATCHES_AHEAD:
                pending.popleft().result()
            yield columns
        for write in pending:
            write.result()


def _insert(db: Database, columns: Columns) -> None:
    try:
        _insert_encodable(db, columns)
    except UnicodeEncodeError:
        _insert_encodable(db, _without_half_characters(columns))


def _insert_encodable(db: Database, columns: Columns) -> None:
    """One statement for the whole batch. Binding is most of the cost, so a column that never varies is bound once."""
    size = len(columns["text"])
    if any(columns["fields"]):
        columns = columns | {"fields": [_FIELDS.encode(f).decode() if f else None for f in columns["fields"]]}
    else:
        columns = columns | {"fields": [None] * size}
    same = {name: v[0] for name, v in columns.items() if name != "text" and v[0] == v[-1] and v.count(v[0]) == size}
    varying = {name: values for name, values in columns.items() if name not in same}
    row = ", ".join([f"?{n + 1}" for n in range(len(same))] + ["?"] * len(varying))
    db.conn.execute(
        f"INSERT INTO stage.records ({', '.join([*same, *varying])}) VALUES {', '.join([f'({row})'] * size)}",
        [*same.values(), *chain.from_iterable(zip(*varying.values(), strict=True))],
    )


def _without_half_characters(value: Any) -> Any:
    """Exports cut text in the middle of an emoji, and UTF-8 cannot hold the half that is left."""
    if isinstance(value, str):
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, dict):
        return {_without_half_characters(k): _without_half_characters(v) for k, v in value.items()}
    return [_without_half_characters(item) for item in value] if isinstance(value, list | tuple) else value


def _in_order(source: NewSource, times: Numbers, threads: list[int]) -> Numbers:
    rows = np.arange(len(times), dtype=np.int64)
    if source.order == "file" or not len(rows):
        return rows
    known = times[times != NO_TIME]
    steps = np.diff(known)
    # Records that share a time run backwards too in a file that is newest first.
    ties = -rows if (steps < 0).sum() > (steps > 0).sum() else rows
    return np.lexsort((ties, times, np.array(threads)) if threads else (ties, times))
