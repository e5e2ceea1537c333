"""Two tables, compared by their cells: which rows were corrected, and whether equal rows can be a coincidence."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import msgspec
import numpy as np
from sqlite_utils import Database

from qera_desktop.library.ingest.fingerprints import UNMATCHED, Fingerprints, Mask, at, once, pair, unpaired
from qera_desktop.library.ingest.staging import NO_TIME, Numbers, Staged, as_json
from qera_desktop.library.ingest.time_shifts import DAY, MINUTE
from qera_desktop.records import Source

_FEWEST_AMOUNTS = 4
_MORE_THAN_A_MONTH = 32


class TableDiff:
    def __init__(self, db: Database, staged: Staged, source: Source, old: Fingerprints, new: Fingerprints) -> None:
        self._db, self._old, self._new = db, old, new
        old_names = {column.name for column in source.columns}
        self._columns = [column for column in staged.source.columns if column.name in old_names]
        self._narrower = min(len(old_names), len(staged.source.columns))
        self._cells = [column.name for column in self._columns if column.type != "date"]
        self._texts = [column.name for column in self._columns if column.type == "text"]
        self._numbers = [name for name in self._cells if name not in self._texts]
        self._amounts = [column.name for column in self._columns if column.name in self._numbers and column.additive]

    def pair_equal(self, partners: Numbers) -> None:
        """A table that was saved again spells its dates and numbers otherwise, and may have gained or lost a column."""
        old, new = self._old, self._new
        # Another answer to a question gives the same cells another time of day, or none.
        pair(at(old.content, old.time // DAY), at(new.content, new.time // DAY), partners)
        if old.time.min() // DAY == new.time.min() // DAY:
            pair(old.content * (old.time == NO_TIME), new.content, partners)
            pair(old.content, new.content * (new.time == NO_TIME), partners)
        if len(self._columns) >= max(2, self._narrower):
            old_free, new_free = unpaired(len(old.row), partners), partners == UNMATCHED
            times = np.intersect1d(old.time[old_free], new.time[new_free])
            names = [column.name for column in self._columns]
            [old_keys] = self._keys(old, [names], old_free & np.isin(old.time, times))
            [new_keys] = self._keys(new, [names], new_free & np.isin(new.time, times))
            pair(at(old_keys, old.time), at(new_keys, new.time), partners)

    def pair_corrected(self, partners: Numbers) -> None:
        """Of the rows that only one table has where both should, those that still have enough in common."""
        old, new = self._old, self._new
        due = in_both(old, new), in_both(new, old)
        if not (due[0] & unpaired(len(old.row), partners)).any() or not (due[1] & (partners == UNMATCHED)).any():
            return
        sides = zip(self._correction_keys(old), self._correction_keys(new), strict=True)
        for old_keys, new_keys in sides:
            pair(old_keys * due[0], new_keys * due[1], partners)

    def are_one_offs(self, shared: Mask) -> bool:
        """Whether the shared rows tend to have amounts of their own, unlike the "8 hours" of anyone's timesheet."""
        return bool((self._one_offs & shared).sum() * 2 >= shared.sum())

    def prove_one_table(self, shared: Mask, *, differing: bool) -> bool:
        """For tables of different names. Without dates, equal rows may be those of two months' budgets."""
        dated = shared & (self._new.time != NO_TIME)
        varied = len(np.unique(self._measured[dated])) >= _FEWEST_AMOUNTS
        one_offs = bool(dated.any()) and self.are_one_offs(dated)
        if differing:
            return varied and one_offs
        if one_offs or (varied and self._amounts):
            return True
        # A running total or a day's number varies in any table, so only so many values of another column will do.
        columns = [[name] for name in self._texts + (self._amounts or self._numbers)]
        some = shared & (shared.cumsum() <= _MORE_THAN_A_MONTH**2)
        return any(len(np.unique(keys[some])) >= _MORE_THAN_A_MONTH for keys in self._keys(self._new, columns, some))

    @cached_property
    def _measured(self) -> Numbers:
        """Each staged row's amounts, with its time of day unless that is as round as a timetable's."""
        [keys] = self._keys(self._new, [self._amounts or self._cells])
        return at(keys, self._new.time % DAY * (self._new.time % (5 * MINUTE) != 0))

    @cached_property
    def _one_offs(self) -> Mask:
        """The staged rows whose amounts stand on no other day."""
        keys = self._measured
        _, firsts = np.unique(at(keys, self._new.time), return_index=True)
        return np.isin(keys, once(keys[firsts]))

    def _correction_keys(self, side: Fingerprints) -> Iterator[Numbers]:
        """The surest first. A key of 0 says that the row cannot be known in that way."""
        texts, numbers, first = self._keys(side, [self._texts, self._numbers, self._cells[:1]])
        dated, first = side.time != NO_TIME, once(at(first, side.time))
        yield at(texts, side.time) * (dated | bool(self._texts))
        yield at(numbers, side.time) * dated
        yield first * first.all()
        yield once(side.time) * (dated & (side.time % DAY != 0))
        # Only its date was changed.
        yield once(texts + numbers) * bool(self._cells)

    def _keys(self, side: Fingerprints, groups: list[list[str]], wanted: Mask | slice = slice(None)) -> Numbers:
        """For each group of columns, the hash of each wanted row's cells."""
        table = "main.records" if side is self._old else "stage.records"
        query = f"SELECT coalesce(fields, '{{}}') FROM json_each(?) CROSS JOIN {table} AS r ON r.rowid = value"
        rows = (msgspec.json.decode(fields) for (fields,) in self._db.execute(query, [as_json(side.row[wanted])]))
        hashes = (hash(tuple(map(_spelled, map(row.get, names)))) for row in rows for names in groups)
        found = np.zeros((len(side.row), len(groups)), np.int64)
        found[wanted] = np.fromiter(hashes, np.int64).reshape(len(side.row[wanted]), len(groups))
        return found.T


def in_both(side: Fingerprints, other: Fingerprints) -> Mask:
    """The rows that the other table should have too. One that begins later may begin within its first day."""
    start, other_start = side.time.min(), other.time.min()
    begun = side.time > max(start, other_start) if start != other_start else True
    return np.where(side.time == NO_TIME, True, begun & (side.time <= latest(other)))


def latest(fingerprints: Fingerprints) -> int:
    return int(fingerprints.time[fingerprints.time != NO_TIME].max(initial=0))


def _spelled(value: Any) -> str:
    return str(float(value) if isinstance(value, int) else value)
