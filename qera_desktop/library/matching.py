"""Which staged records the library already holds, and whether that makes two exports the same chat or account."""

import re
from collections.abc import Iterator

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from sqlite_utils import Database

from qera_desktop.library.sql import to_microseconds
from qera_desktop.library.staging import NO_TIME, NewSource, Numbers, Staged, as_json
from qera_desktop.records import Source

Mask = NDArray[np.bool_]

UNMATCHED = -1
CORRECTED = "\n[corrected] "
"""Stands between a row's earlier cells and its present ones."""

_ENOUGH_SHARED = 3
_SHARED_PER_CONFLICT = {"chat": 2, "table": 4}
_CHANGE_MARKS = ('"edited"', '"deleted"', '"attachments"', '"media"')


class Prints(Struct, frozen=True):
    """Hashes and traits of a source's records, each an array in the source's order. A hash of 0 matches nothing."""

    row: Numbers
    time: Numbers
    by_id: Numbers
    by_content: Numbers
    by_text: Numbers
    by_time: Numbers
    version: Numbers
    person: Numbers
    notice: Mask
    changeable: Mask
    """Edited, deleted or media: two exports can word it differently."""


class Match(Struct, frozen=True):
    """A source in the library, compared with the staged one."""

    source: Source
    old: Prints
    partners: Numbers
    """For each staged record, its position in the source, or UNMATCHED."""
    same: bool
    """Whether they are exports of one chat or account."""


def staged_prints(db: Database, staged: Staged) -> Prints:
    rows = "json_each(?) AS wanted CROSS JOIN stage.records AS r ON r.rowid = wanted.value"
    return _prints(db, rows, as_json(staged.rows), len(staged.rows), staged.source)


def alike(db: Database, staged: Staged, sources: list[Source]) -> tuple[list[Source], bool]:
    """The sources that could be the same, and whether the format's own id says that they are."""
    new = staged.source
    identities = dict(db.execute("SELECT id, identity FROM sources"))
    names = {column.name.casefold() for column in new.columns}
    # The same table may come as CSV one time and as a workbook the next.
    sources = [
        source
        for source in sources
        if source.shape == new.shape and (source.format == new.format or (names and names == _names(source)))
    ]
    if new.identity and (known := [source for source in sources if identities[source.id] == new.identity]):
        return known, True
    if new.shape == "notes" and sources:
        # Notes have no times to rule them out by, and a folder may hold thousands.
        query = """SELECT DISTINCT source FROM main.records WHERE source IN (SELECT value FROM json_each(?))
                    AND text IN (SELECT text FROM stage.records)"""
        sharing = {id for (id,) in db.execute(query, [msgspec.json.encode([source.id for source in sources]).decode()])}
        sources = [source for source in sources if source.id in sharing]
    return [
        source
        for source in sources
        if not (new.identity and identities[source.id])
        and (new.edition is not None or _mostly_shared(names, _names(source)))
    ], False


def match(db: Database, staged: Staged, new: Prints, source: Source, *, known: bool, offset: int = 0) -> Match:
    """`offset` is how much later the staged export puts every time."""
    old = _prints(
        db, "main.records AS r WHERE source = ? ORDER BY position", source.id, source.records, staged.source, offset
    )
    partners = np.full(len(new.row), UNMATCHED, np.int64)
    _pair(old.by_id, new.by_id, partners)
    if staged.source.edition is not None and not _mostly_agree(old, new, partners):
        partners[:] = UNMATCHED
    _pair(old.by_content, new.by_content, partners)
    if staged.source.only_cells and not offset:
        _pair_by_values(db, staged, source, old, new, partners)
    identical = len(old.row) == len(new.row) and (partners != UNMATCHED).all()
    if source.shape == "chat":
        # A contact may have been renamed between the exports.
        _pair(old.by_text, new.by_text, partners)
    shared = (partners != UNMATCHED) & ~new.notice
    if source.shape == "chat":
        old_turn, new_turn = old.by_time ^ old.person, new.by_time ^ _as_first_named(old, new, partners)
        _pair(old_turn, new_turn * new.changeable, partners)
        _pair(old_turn * old.changeable, new_turn, partners)
    same_name = is_same_name(source.name, staged.source.name)
    same = known or identical or _is_same_source(old, new, partners, shared, source, same_name)
    if offset:
        # A greeting that two chats got an hour apart is no change of zone.
        same = same and shared.sum() >= _ENOUGH_SHARED
    if same and source.shape == "table" and staged.source.edition is None:
        # Within the days that the new table covers whole, a row that differs is a correction of the old one.
        inside = (new.time > new.time.min()) & (new.time < new.time[new.time != NO_TIME].max(initial=0))
        _pair(old.by_time, new.by_time * inside, partners)
    return Match(source, old, partners, bool(same))


def _mostly_agree(old: Prints, new: Prints, partners: Numbers) -> bool:
    """Unrelated calendars may both number their events from 1. A revised event keeps its time or its words."""
    paired = np.flatnonzero(partners != UNMATCHED)
    kept = (new.time[paired] == old.time[partners[paired]]) | (new.version[paired] == old.version[partners[paired]])
    return bool(kept.sum() * 2 >= len(paired))


def _pair_by_values(db: Database, staged: Staged, source: Source, old: Prints, new: Prints, partners: Numbers) -> None:
    """A table that was saved again spells its dates and numbers otherwise, and may have gained or lost a column."""
    old_names, new_names = ({column.name for column in side.columns} for side in (source, staged.source))
    names = sorted(old_names & new_names)
    if len(names) < max(2, min(len(old_names), len(new_names))):
        return
    old_free, new_free = np.ones(len(old.row), bool), partners == UNMATCHED
    old_free[partners[~new_free]] = False
    times = np.intersect1d(old.time[old_free], new.time[new_free])

    def keys(table: str, side: Prints, free: Mask) -> Numbers:
        found, wanted = np.zeros(len(free), np.int64), free & np.isin(side.time, times)
        query = f"SELECT time, fields FROM json_each(?) CROSS JOIN {table} AS r ON r.rowid = value"
        rows = db.execute(query, [as_json(side.row[wanted])])
        found[wanted] = [hash((time, *_values(fields, names))) for time, fields in rows]
        return found

    _pair(keys("main.records", old, old_free), keys("stage.records", new, new_free), partners)


def _values(fields: str | None, names: list[str]) -> Iterator[str]:
    values = msgspec.json.decode(fields or "{}")
    return (str(float(value) if isinstance(value, int) else value) for value in map(values.get, names))


def _is_same_source(old: Prints, new: Prints, partners: Numbers, shared: Mask, source: Source, same_name: bool) -> bool:
    new_found = partners != UNMATCHED
    old_found = np.zeros(len(old.row), bool)
    old_found[partners[new_found]] = True
    count = int(shared.sum())
    if not count:
        return False
    if source.shape == "notes":
        return bool(new_found.all() or old_found.all()) and (same_name or count >= _ENOUGH_SHARED)
    # One export may begin earlier or end later. If both go on, with different records, they have parted ways.
    (old_before, old_among, old_after), (new_before, new_among, new_after) = (
        _left(old, old_found),
        _left(new, new_found),
    )
    among = min(old_among, new_among) if same_name else max(old_among, new_among)
    conflicts = min(old_before, new_before) + among + min(old_after, new_after)
    if conflicts * _SHARED_PER_CONFLICT[source.shape] > count:
        return False
    if source.shape == "table" or (count >= _ENOUGH_SHARED and len(np.unique(new.person[shared])) > 1):
        return True
    # So little is shared that it could be one greeting sent to two chats.
    old_people, new_people = (set(np.unique(side.person[~side.notice]).tolist()) for side in (old, new))
    if same_name:
        return old_people <= new_people or new_people <= old_people
    return old_people == new_people and len(old_people) > 1


def _as_first_named(old: Prints, new: Prints, partners: Numbers) -> Numbers:
    """Each staged record's sender, by the name that the library knows them under."""
    paired = np.flatnonzero(partners != UNMATCHED)
    renamed = paired[new.person[paired] != old.person[partners[paired]]]
    people = new.person.copy()
    for now, at in zip(*np.unique(new.person[renamed], return_index=True), strict=True):
        people[new.person == now] = old.person[partners[renamed[at]]]
    return people


def _left(prints: Prints, found: Mask) -> tuple[int, int, int]:
    """How many records have no partner before, among and after those that have one. Notices do not count."""
    found = found[~prints.notice]
    at = np.flatnonzero(found)
    if not len(at):
        return len(found), 0, 0
    return int(at[0]), int(at[-1] - at[0] + 1 - len(at)), int(len(found) - at[-1] - 1)


def _pair(old_keys: Numbers, new_keys: Numbers, partners: Numbers) -> None:
    """Pairs the first free old record of a key with the first free new one, and so on: two real "ok"s stay two."""
    free = old_keys != 0
    free[partners[partners != UNMATCHED]] = False
    new = np.flatnonzero((partners == UNMATCHED) & (new_keys != 0))
    if not len(new):
        return
    old = np.flatnonzero(free)
    old, new = old[np.argsort(old_keys[old], kind="stable")], new[np.argsort(new_keys[new], kind="stable")]
    have, want = old_keys[old], new_keys[new]
    at = np.searchsorted(have, want)
    at -= np.searchsorted(want, want)
    at += np.arange(len(want))
    found = at < np.searchsorted(have, want, side="right")
    del have, want
    partners[new[found]] = old[at[found]]


def _prints(db: Database, rows: str, parameter: object, count: int, like: NewSource, offset: int = 0) -> Prints:
    is_table, ids_last = like.shape == "table", like.edition is not None

    def traits() -> Iterator[tuple[int, ...]]:
        times = f"coalesce(time + {offset}, {NO_TIME})"
        query = f"SELECT r.rowid, {times}, thread, sender, kind, text, fields, own_id FROM {rows}"
        for row, time, thread, sender, kind, text, fields, own_id in db.execute(query, [parameter]):
            # A column that is empty throughout one statement leaves no gap in its rows.
            words = text.rpartition(CORRECTED)[2].replace("|", "").replace(" ", "") if is_table else text
            yield (
                row,
                time,
                hash((own_id, ids_last or time)) if own_id else 0,
                hash((time, thread, sender, words)),
                hash((time, words)),
                hash((time, thread)),
                hash((words, fields)) >> 32,
                hash(sender or "") >> 32,
                kind == "system",
                fields is not None and any(mark in fields for mark in _CHANGE_MARKS),
            )

    narrow = {"version": np.int32, "person": np.int32, "notice": np.bool_, "changeable": np.bool_}
    table = np.fromiter(traits(), [(name, narrow.get(name, np.int64)) for name in Prints.__struct_fields__], count)
    return Prints(**{name: table[name] for name in Prints.__struct_fields__})


def shares_a_time(db: Database, source: Source, staged: Staged) -> bool:
    """A quick test, which spares most unrelated sources the full comparison."""
    sorted_times = np.sort(staged.times)
    if source.first is None or source.last is None:
        return bool(sorted_times[-1] == NO_TIME)
    start, end = np.searchsorted(sorted_times, [to_microseconds(source.first), to_microseconds(source.last) + 1])
    within = sorted_times[start:end]
    if not len(within):
        return False
    probes = np.concatenate([within[:50], within[:: max(1, len(within) // 50)], within[-50:]])
    query = "SELECT 1 FROM main.records WHERE source = ? AND time IN (SELECT value FROM json_each(?)) LIMIT 1"
    return bool(db.execute(query, [source.id, as_json(probes)]).fetchall())


def _names(source: Source) -> set[str]:
    return {column.name.casefold() for column in source.columns}


def _mostly_shared(one: set[str], other: set[str]) -> bool:
    """A column that is empty throughout one export is missing from it."""
    return one <= other or other <= one or len(one & other) * 3 >= len(one | other) * 2


def is_same_name(one: str, other: str) -> bool:
    """Browsers number a second download, as the library numbers a second source of one name."""
    return re.sub(r" ?\(\d+\)$", "", one) == re.sub(r" ?\(\d+\)$", "", other)
