"""Two exports of one chat can disagree about every time: the phone changed zones, or day and month were mixed up."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace
from sqlite_utils import Database

from qera_desktop.library.db.sql import marks, to_datetime, to_microseconds
from qera_desktop.library.ingest.fingerprints import UNMATCHED, Fingerprints, once, pair
from qera_desktop.library.ingest.staging import NO_TIME, Numbers, Staged, as_json
from qera_desktop.records import Column, Source

MINUTE = 60 * 10**6
DAY = 24 * 60 * MINUTE

_QUARTER_HOUR = 15 * MINUTE
_LAST_RECORDS = 8
_FEWEST_LANDMARKS = 3
_MOST_SHIFTS = 12


def suspects(db: Database, staged: Staged, alike: Sequence[Source]) -> Iterator[tuple[Source, int | None]]:
    """Sources that hold its words at other times: with the offset, or None where day and month are swapped."""
    sources = {source.id: source for source in alike if source.last and source.last.tzinfo is None}
    if not sources:
        return
    # Overlapping exports share the end of at least one of them.
    query = "SELECT text FROM main.records WHERE source = ? ORDER BY position DESC LIMIT ?"
    endings = [db.execute(query, [id, _LAST_RECORDS]).fetchall() for id in sources]
    query = "SELECT text FROM stage.records WHERE rowid IN (SELECT value FROM json_each(?))"
    endings.append(db.execute(query, [as_json(staged.rows[-_LAST_RECORDS:])]).fetchall())
    probes = [text for ending in endings for text in sorted({text for (text,) in ending}, key=len)[-2:]]
    probed = f"text IN ({marks(probes)}) AND time IS NOT NULL AND kind != 'system'"
    new: dict[tuple[str, str], list[int]] = {}
    for sender, text, time in db.execute(
        f"SELECT sender, text, time FROM stage.records WHERE {probed} LIMIT 500", probes
    ):
        new.setdefault((sender, text), []).append(time)
    query = f"SELECT source, sender, text, time FROM main.records WHERE source IN ({marks(list(sources))}) AND {probed}"
    found: dict[tuple[int, int | None], None] = {}
    for id, sender, text, old_time in db.execute(f"{query} LIMIT 5000", [*sources, *probes]).fetchall() if new else ():
        for time in new.get((sender, text), ()):
            if time != old_time and time == _swapped_time(old_time):
                found[id, None] = None
            elif sender and _is_between_zones(shift := _shift(old_time, time)):
                found[id, shift] = None
    yield from ((sources[id], offset) for id, offset in list(found)[:5])


def shifts(old: Fingerprints, new: Fingerprints, suspected: int) -> list[int]:
    """By how much the new export puts messages later, the commonest first. Summer time alone makes that two amounts."""
    partners = np.full(len(new.row), UNMATCHED, np.int64)
    pair(once(old.words) * ~old.notice, once(new.words), partners)
    landmarks = np.flatnonzero(partners != UNMATCHED)
    # Words that come before the others in one export and after them in the other were written twice.
    landmarks = landmarks[np.diff(partners[landmarks], prepend=-1) > 0]
    landmarks = landmarks[np.diff(partners[landmarks], append=len(old.row)) > 0]
    found = _shift(old.time[partners[landmarks]], new.time[landmarks])
    amounts, counts = np.unique(found[_is_between_zones(found)], return_counts=True)
    commonest = amounts[np.argsort(-counts)][:_MOST_SHIFTS].tolist() if counts.sum() >= _FEWEST_LANDMARKS else []
    return list(dict.fromkeys([*commonest, suspected]))


def _shift[Times: (int, Numbers)](old: Times, new: Times) -> Times:
    return (new // MINUTE - old // MINUTE) * MINUTE


def _is_between_zones[Times: (int, Numbers)](shift: Times) -> Any:
    return (abs(shift) < DAY) & (shift % _QUARTER_HOUR == 0)


def swap_stored(db: Database, source: Source, staged: Staged) -> bool:
    """Exchanges day and month throughout the source. False, with nothing changed, if a day above 12 forbids it."""
    rows = db.execute("SELECT id FROM main.records WHERE source = ? ORDER BY position", [source.id]).fetchall()
    ids = np.array([id for (id,) in rows], np.int64)
    times = _swap(db, "main.records", ids, source.columns)
    if times is not None and staged.source.order != "file":
        positions = enumerate(ids[np.argsort(times, kind="stable")].tolist())
        db.conn.executemany("UPDATE main.records SET position = ? WHERE id = ?", positions)
    return times is not None


def swap_staged(db: Database, staged: Staged) -> Staged | None:
    times = _swap(db, "stage.records", staged.rows, staged.source.columns)
    if times is None:
        return None
    order = np.arange(len(times)) if staged.source.order == "file" else np.argsort(times, kind="stable")
    return replace(staged, rows=staged.rows[order], times=times[order])


def _swap(db: Database, table: str, rows: Numbers, columns: Sequence[Column]) -> Numbers | None:
    changes: list[tuple[int | None, str | None, int]] = []
    query = f"SELECT r.rowid, time, fields FROM json_each(?) CROSS JOIN {table} AS r ON r.rowid = value"
    for row, time, fields in db.execute(query, [as_json(rows)]):
        swapped = None if time is None else _swapped_time(time)
        if swapped is None and time is not None:
            return None
        changes.append((swapped, fields and _swapped_fields(fields, columns), row))
    db.conn.executemany(f"UPDATE {table} SET time = ?, fields = ? WHERE rowid = ?", changes)
    return np.array([NO_TIME if time is None else time for time, _, _ in changes], np.int64)


def _swapped_time(time: int) -> int | None:
    moment = to_datetime(time, absolute=False)
    if moment is None or moment.day > 12:
        return None
    return to_microseconds(moment.replace(month=moment.day, day=moment.month))


def _swapped_fields(text: str, columns: Sequence[Column]) -> str:
    fields = msgspec.json.decode(text, type=dict[str, msgspec.Raw])
    for name in fields.keys() & {column.name for column in columns if column.type == "date"}:
        written = str(msgspec.json.decode(fields[name]))
        with suppress(ValueError):
            day = date.fromisoformat(written[:10])
            fields[name] = msgspec.Raw(msgspec.json.encode(f"{date(day.year, day.day, day.month)}{written[10:]}"))
    return msgspec.json.encode(fields).decode()
