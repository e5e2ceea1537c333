"""Which staged records the library already holds, and whether that makes two exports the same chat or account."""

import re
from functools import lru_cache

import msgspec
import numpy as np
from msgspec import Struct
from sqlite_utils import Database

from qera_desktop.library.db.sql import to_microseconds
from qera_desktop.library.ingest import time_shifts
from qera_desktop.library.ingest.fingerprints import (
    CORRECTED,
    UNMATCHED,
    Fingerprints,
    Mask,
    at,
    pair,
    stored_fingerprints,
    unpaired,
)
from qera_desktop.library.ingest.staging import NO_TIME, Numbers, Staged, as_json
from qera_desktop.library.ingest.table_diff import TableDiff, latest
from qera_desktop.library.ingest.time_shifts import MINUTE
from qera_desktop.library.people.similar_names import name_words
from qera_desktop.records import PASTED, Source

_ENOUGH_SHARED = 3
_SHARED_PER_CONFLICT = {"chat": 2, "table": 4, "notes": 4}
# Browsers number a second download, as the library numbers a second source of one name.
_COPY_MARKS = re.compile(
    r"\(\d+\)$|\b(?:copy(?: of| \d+$)?|kopie|copi[ae]|backup|final|new|old|v\d+|corrected|edited|fixed|updated)\b"
)
_DATE_IN_NAME = re.compile(
    r"(?<!\d)(?:1\d{9}(?:\d{3})?|\d\d?[-. ]\d\d?[-. ]\d\d)(?![-. ]?\d)|"
    r"(?<!\d)(?:\d\d?[-. ]){0,2}(?:19|20)\d\d(?:[-. t]?\d\d){0,5}(?!\d)|\b(?:q[1-4]|jan(?:uary)?|feb(?:ruary)?|"
    r"mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
    r"\W*(?:19|20)\d\d\b"
)


class Match(Struct, frozen=True):
    """A source in the library, compared with the staged one."""

    source: Source
    old: Fingerprints
    partners: Numbers
    """For each staged record, its position in the source, or UNMATCHED."""
    same: bool
    """Whether they are exports of one chat or account."""
    shared: int
    """How many records other than notices are equal in both."""
    shifted: bool
    """Whether some have other times, as after a change of zone."""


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
        sources = [source for source in sources if source.id in sharing or is_same_name(source.name, new.name)]
    return [
        source
        for source in sources
        if not (new.identity and identities[source.id])
        and (new.edition is not None or _mostly_shared(names, _names(source)))
    ], False


def match(db: Database, staged: Staged, new: Fingerprints, source: Source, *, known: bool, offset: int = 0) -> Match:
    """`offset` is how much later the staged export is suspected to put its times."""
    old = stored_fingerprints(db, source)
    partners = np.full(len(new.row), UNMATCHED, np.int64)
    if source.shape == "chat":
        return _match_chat(staged, source, old, new, partners, known, offset)
    if staged.source.edition is None:
        pair(at(old.own_id, old.time), at(new.own_id, new.time), partners)
    else:
        pair(old.own_id, new.own_id, partners)
        if not _mostly_agree(old, new, partners):
            partners[:] = UNMATCHED
    pair(at(old.content, old.time), at(new.content, new.time), partners)
    same_name = is_same_name(source.name, staged.source.name, dated=source.first is not None)
    # All pasted text has one name, which therefore excuses no difference.
    if staged.source.name == PASTED and _conflicts(old, new, partners, same_name=False):
        same_name = False
    if staged.source.only_cells:
        same, shared = _match_rows(TableDiff(db, staged, source, old, new), old, new, partners, same_name)
        return Match(source, old, partners, known or same, shared, shifted=False)
    shared, identical = int((partners != UNMATCHED).sum()), _are_identical(old, partners)
    if source.format in ("notes", "text_log"):
        shared += _pair_reworded(db, old, new, partners, edits=shared if same_name else 0)
    conflicts = _conflicts(old, new, partners, same_name)
    same = known or shared >= max(1, conflicts * _SHARED_PER_CONFLICT[source.shape])
    if source.shape == "notes" and not same_name:
        contained = (partners != UNMATCHED).sum() == min(len(old.row), len(new.row))
        same = identical or (bool(contained) and shared >= _ENOUGH_SHARED)
    if same and source.shape == "table" and staged.source.edition is None:
        # Within the time that the new log covers whole, an entry that differs is a correction of the old one.
        inside = (new.time > new.time.min()) & (new.time < latest(new))
        pair(at(old.thread, old.time), at(new.thread, new.time) * inside, partners)
    return Match(source, old, partners, same, shared, shifted=False)


def _match_chat(
    staged: Staged, source: Source, old: Fingerprints, new: Fingerprints, partners: Numbers, known: bool, offset: int
) -> Match:
    # A phone's clock may have changed zones, and only some phones write the seconds.
    grain, shifts = (MINUTE, time_shifts.shifts(old, new, offset)) if _is_by_the_clock(source) else (1, [0])
    old_times, new_times = old.time // grain, new.time // grain

    def pair_in_time(old_keys: Numbers, new_keys: Numbers) -> None:
        for shift in shifts:
            pair(at(old_keys, old_times + shift // grain), at(new_keys, new_times), partners)

    pair_in_time(old.own_id, new.own_id)
    pair_in_time(old.content, new.content)
    identical = _are_identical(old, partners)
    # A contact may have been renamed between the exports.
    pair_in_time(old.words, new.words)
    shared = (partners != UNMATCHED) & ~new.notice
    old_turn, new_turn = old.thread ^ old.person, new.thread ^ _as_first_named(old, new, partners)
    pair_in_time(old_turn, new_turn * new.changeable)
    pair_in_time(old_turn * old.changeable, new_turn)
    count, shifted = int(shared.sum()), bool((old_times[partners[shared]] != new_times[shared]).any())
    same = (
        known or identical or _is_same_chat(old, new, partners, shared, is_same_name(source.name, staged.source.name))
    )
    # A greeting that two chats got an hour apart is no change of zone.
    return Match(source, old, partners, same and (count >= _ENOUGH_SHARED or not shifted), count, shifted)


def _match_rows(
    rows: TableDiff, old: Fingerprints, new: Fingerprints, partners: Numbers, same_name: bool
) -> tuple[bool, int]:
    """Whether they are one table, and how many rows are equal."""
    rows.pair_equal(partners)
    shared = partners != UNMATCHED
    count, conflicts = int(shared.sum()), _conflicts(old, new, partners, same_name)
    if not count or not (same_name or rows.prove_one_table(shared, differing=conflicts > 0)):
        return False, count
    rows.pair_corrected(partners)
    corrected = (partners != UNMATCHED).sum() - count
    if conflicts and same_name and corrected <= max(1, count // 2) and rows.are_one_offs(shared):
        conflicts = _conflicts(old, new, partners, same_name)
    return conflicts * _SHARED_PER_CONFLICT["table"] <= count, count


def _pair_reworded(db: Database, old: Fingerprints, new: Fingerprints, partners: Numbers, edits: int) -> int:
    """Pairs texts in the same place of which one has grown, and up to `edits` that are alike. Counts the former."""
    free, grown = unpaired(len(old.row), partners), 0
    for index in map(int, np.flatnonzero(partners == UNMATCHED)):
        place = partners[index - 1] + 1 if index else 0
        if (index and not place) or place == len(free) or not free[place] or old.time[place] != new.time[index]:
            continue
        [(was,)] = db.execute("SELECT text FROM main.records WHERE id = ?", [int(old.row[place])])
        [(now,)] = db.execute("SELECT text FROM stage.records WHERE rowid = ?", [int(new.row[index])])
        short, long = sorted((was.rpartition(CORRECTED)[2].split(), now.split()), key=len)
        if long[: len(short)] == short:
            grown += 1
        elif edits and len(set(short) & set(long)) * 2 >= len(set(long)):
            edits -= 1
        else:
            continue
        partners[index], free[place] = place, False
    return grown


def _are_identical(old: Fingerprints, partners: Numbers) -> bool:
    return len(old.row) == len(partners) and bool((partners != UNMATCHED).all())


def _is_by_the_clock(source: Source) -> bool:
    return source.shape == "chat" and source.last is not None and source.last.tzinfo is None


def _mostly_agree(old: Fingerprints, new: Fingerprints, partners: Numbers) -> bool:
    """Unrelated calendars may both number their events from 1. A revised event keeps its time or its words."""
    paired = np.flatnonzero(partners != UNMATCHED)
    kept = (new.time[paired] == old.time[partners[paired]]) | (new.version[paired] == old.version[partners[paired]])
    return bool(kept.sum() * 2 >= len(paired))


def _conflicts(old: Fingerprints, new: Fingerprints, partners: Numbers, same_name: bool) -> int:
    """One export may begin earlier or end later. If both go on, with different records, they have parted ways."""
    old_before, old_among, old_after = _left(old, ~unpaired(len(old.row), partners))
    new_before, new_among, new_after = _left(new, partners != UNMATCHED)
    among = min(old_among, new_among) if same_name else max(old_among, new_among)
    return min(old_before, new_before) + among + min(old_after, new_after)


def _is_same_chat(old: Fingerprints, new: Fingerprints, partners: Numbers, shared: Mask, same_name: bool) -> bool:
    count = int(shared.sum())
    if not count or _conflicts(old, new, partners, same_name) * _SHARED_PER_CONFLICT["chat"] > count:
        return False
    if count >= _ENOUGH_SHARED and len(np.unique(new.person[shared])) > 1:
        return True
    # So little is shared that it could be one greeting sent to two chats.
    old_people, new_people = (set(np.unique(side.person[~side.notice]).tolist()) for side in (old, new))
    if same_name:
        return old_people <= new_people or new_people <= old_people
    return old_people == new_people and len(old_people) > 1


def _as_first_named(old: Fingerprints, new: Fingerprints, partners: Numbers) -> Numbers:
    """Each staged record's sender, by the name that the library knows them under."""
    paired = np.flatnonzero(partners != UNMATCHED)
    renamed = paired[new.person[paired] != old.person[partners[paired]]]
    people = new.person.copy()
    for now, first in zip(*np.unique(new.person[renamed], return_index=True), strict=True):
        people[new.person == now] = old.person[partners[renamed[first]]]
    return people


def _left(fingerprints: Fingerprints, found: Mask) -> tuple[int, int, int]:
    """How many records have no partner before, among and after those that have one. Notices do not count."""
    found = found[~fingerprints.notice]
    places = np.flatnonzero(found)
    if not len(places):
        return len(found), 0, 0
    return int(places[0]), int(places[-1] - places[0] + 1 - len(places)), int(len(found) - places[-1] - 1)


def shares_a_time(db: Database, source: Source, staged: Staged) -> bool:
    """A quick test, which spares most unrelated sources the full comparison."""
    if staged.source.only_cells and is_same_name(source.name, staged.source.name):
        # Its times may have been read otherwise.
        return True
    sorted_times = np.sort(staged.times)
    if source.first is None or source.last is None:
        return bool(sorted_times[-1] == NO_TIME)
    span = np.array([to_microseconds(source.first), to_microseconds(source.last)])
    lacks_seconds = not (staged.times % MINUTE).any() or not (span % MINUTE).all()
    grain = MINUTE if _is_by_the_clock(source) and lacks_seconds else 1
    start, end = np.searchsorted(sorted_times, (span // grain + [0, 1]) * grain)
    within = sorted_times[start:end] // grain
    if not len(within):
        return False
    probes = np.concatenate([within[:50], within[:: max(1, len(within) // 50)], within[-50:]])
    query = "SELECT 1 FROM main.records WHERE source = ? AND time / ? IN (SELECT value FROM json_each(?)) LIMIT 1"
    return bool(db.execute(query, [source.id, grain, as_json(probes)]).fetchall())


def _names(source: Source) -> set[str]:
    return {column.name.casefold() for column in source.columns}


def _mostly_shared(one: set[str], other: set[str]) -> bool:
    """A column that is empty throughout one export is missing from it."""
    return one <= other or other <= one or len(one & other) * 3 >= len(one | other) * 2


def is_same_name(one: str, other: str, *, dated: bool = False) -> bool:
    """Where the records are `dated`, a date in the name is only that of the export."""
    short, long = sorted((_bare(one, dated), _bare(other, dated)), key=len)
    # Safari and the Finder number a second file without brackets.
    return short == long or (short == long[:-1] and len(long[-1]) == 1 and long[-1].isdecimal())


@lru_cache(20_000)
def _bare(name: str, dated: bool) -> list[str]:
    name = _COPY_MARKS.sub(" ", name.casefold().replace("_", " "))
    return name_words(_DATE_IN_NAME.sub(" ", name) if dated else name) or [name.strip()]
