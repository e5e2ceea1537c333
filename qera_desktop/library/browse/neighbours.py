"""Finding the records around a record, and walking a scope that is too large to load."""

from collections.abc import Sequence

from qera_desktop.library import Library
from qera_desktop.library.db.sql import RECORD_COLUMNS, marks, scope_sql, to_record
from qera_desktop.records import Record, Scope

# Replies and threads have no index, which would slow every import, so they are looked for this far and no further.
_NEARBY = 5_000
_TURN = 50


def ids_in(library: Library, scope: Scope, newest_first: bool = False) -> list[int]:
    """In source order, unless `newest_first`. Records without a time then take turns with the others, in order."""
    where, params = scope_sql(scope)

    def ids(condition: str, order: str) -> list[int]:
        with library.reading() as db:
            query = f"SELECT id FROM records WHERE {where} AND {condition} ORDER BY {order}"
            return [id for (id,) in db.execute(query, params)]

    if not newest_first:
        return ids("1", "source, position")
    both = ids("time NOT NULL", "time DESC, source, position DESC"), ids("time IS NULL", "source, position")
    return [id for at in range(0, max(map(len, both)), _TURN) for some in both for id in some[at : at + _TURN]]


def in_scope(library: Library, scope: Scope, ids: Sequence[int]) -> list[Record]:
    where, params = scope_sql(scope)
    query = f"SELECT {RECORD_COLUMNS} FROM records WHERE id IN ({marks(ids)}) AND {where}"
    with library.reading() as db:
        return [to_record(row) for row in db.execute(query, [*ids, *params])]


def mean_length(library: Library, scope: Scope) -> float:
    """Characters a record, from the first few thousand of each source."""
    where, params = scope_sql(scope)
    sample = f"SELECT text FROM records WHERE source = ? AND {where} LIMIT {_NEARBY}"
    characters = records = 0.0
    with library.reading() as db:
        for source in library.sources(scope):
            [(count, mean)] = db.execute(f"SELECT count(*), avg(length(text)) FROM ({sample})", [source.id, *params])
            count = source.records if count == _NEARBY else count
            characters, records = characters + count * (mean or 0), records + count
    return characters / max(1, records)


def before(library: Library, scope: Scope, record: Record, most: int) -> list[Record]:
    """In the record's thread, nearest first."""
    return _near(library, scope, record, -1, most, "thread IS ?", record.thread)


def after(library: Library, scope: Scope, record: Record, most: int) -> list[Record]:
    """In the record's thread, nearest first."""
    return _near(library, scope, record, 1, most, "thread IS ?", record.thread)


def replies(library: Library, scope: Scope, record: Record, most: int) -> list[Record]:
    """What the record replies to, then the replies to it."""
    parent = _near(library, scope, record, -1, 1, "id = ?", record.reply_to) if record.reply_to else []
    return [*parent, *_near(library, scope, record, 1, most, "reply_to = ?", record.id)]


def senders_around(library: Library, scope: Scope, record: Record) -> list[tuple[int, str | None]]:
    """The id and sender of each message of the record's thread, for a long way on both sides."""
    where, params = scope_sql(scope)
    query = f"""SELECT id, sender FROM records WHERE source = ? AND position BETWEEN ? AND ? AND thread IS ?
                AND kind = 'message' AND {where} ORDER BY position"""
    ends = (record.position - 3 * _NEARBY, record.position + 3 * _NEARBY)
    with library.reading() as db:
        return db.execute(query, [record.source, *ends, record.thread, *params]).fetchall()


def _near(
    library: Library, scope: Scope, record: Record, direction: int, most: int, condition: str, value: object
) -> list[Record]:
    where, params = scope_sql(scope)
    ends = sorted(record.position + direction * distance for distance in (1, _NEARBY))
    query = f"""SELECT {RECORD_COLUMNS} FROM records WHERE source = ? AND position BETWEEN ? AND ? AND {condition}
                AND {where} ORDER BY position {"DESC" if direction < 0 else ""} LIMIT ?"""
    with library.reading() as db:
        return [to_record(row) for row in db.execute(query, [record.source, *ends, value, *params, most])]
