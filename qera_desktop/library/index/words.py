"""Reading the word index. The records of the sources that are searched are numbered in one run of slots."""

from collections.abc import Iterable, Sequence
from datetime import date
from functools import cached_property

import msgspec
import numpy as np
from numpy.typing import NDArray
from sqlite_utils import Database

from qera_desktop.library.db.sql import day_edges
from qera_desktop.library.index.metadata import ABSOLUTE, ENTRY, NOTICE
from qera_desktop.library.ingest.staging import NO_TIME, Numbers

OFFSET_BITS = 12
"""A place is a record's slot, shifted by this, plus the number of words before this one in the record."""
LONGEST_WORD = 64

Mask = NDArray[np.bool_]
Days = tuple[date, date]
"""The first and the last."""

_DAY = 86_400 * 10**6
_LISTED = "(SELECT value FROM json_each(?))"


class WordIndex:
    """Some sources as they stood at one moment. It holds their outlines in memory: 33 bytes a record."""

    def __init__(self, db: Database, editions: Sequence[int]) -> None:
        self.editions = editions
        self.senders: list[str | None] = []
        self.threads: list[str | None] = []
        """Each source's, in turn, so a name may come several times."""
        query = f"SELECT id, source, senders, threads, length(entries) FROM outlines WHERE id IN {_LISTED}"
        outlines = sorted(db.execute(query, [_json(editions)]), key=lambda row: row[1])
        self.sources = [source for _, source, *_ in outlines]
        self.edges = np.cumsum([0, *(size // ENTRY.itemsize for *_, size in outlines)])
        """The first slot of each source, and the end of the last."""
        self.entries = np.empty(self.edges[-1], ENTRY)
        self._firsts = dict(zip(self.sources, self.edges.tolist(), strict=False))
        self._sender_edges = [0]
        for (id, _, senders, threads, _), start, end in zip(outlines, self.edges, self.edges[1:], strict=False):
            entries = self.entries[start:end]
            with db.conn.blobopen("outlines", "entries", id, readonly=True) as blob:
                data = entries.view(np.uint8)
                for at in range(0, len(data), 2**20):
                    data[at : at + 2**20] = np.frombuffer(blob.read(2**20), np.uint8)
            if start:
                entries["sender"] += len(self.senders)
                entries["thread"] += len(self.threads)
            self.senders += msgspec.json.decode(senders)
            self.threads += msgspec.json.decode(threads)
            self._sender_edges.append(len(self.senders))

    def __len__(self) -> int:
        return len(self.entries)

    @cached_property
    def mean_length(self) -> float:
        return max(1.0, float(self.entries["length"][:: 1 + len(self) // 20_000].mean()))

    @cached_property
    def times(self) -> Numbers:
        return np.ascontiguousarray(self.entries["time"])

    @cached_property
    def years(self) -> range:
        """Those that the records span, up to the last thirty."""
        sample = self.entries["time"][:: 1 + len(self) // 20_000]
        years = sample[sample != NO_TIME].astype("datetime64[us]").astype("datetime64[Y]").astype(int) + 1970
        return range(years.min(), years.max() + 1)[-30:] if len(years) else range(0)

    @cached_property
    def _replies(self) -> tuple[Numbers, Numbers]:
        replies = np.flatnonzero(self.entries["parent"] != 0)
        return replies, replies - self.entries["parent"][replies]

    def words_from(self, db: Database, start: str, longest: int, most: int) -> list[str]:
        """The indexed words that start so, in the alphabet's order."""
        query = f"""SELECT DISTINCT word FROM words
                    WHERE word >= ? AND word < ? AND length(word) <= ? AND +source IN {_LISTED} LIMIT ?"""
        return [word for (word,) in db.execute(query, [start, f"{start}\U0010ffff", longest, self._listed, most])]

    def occurrences(self, db: Database, words: Iterable[str]) -> dict[str, int]:
        """How often each of the words occurs. One that never does is left out."""
        query = f"""SELECT word, sum(length(places)) / 4 FROM words WHERE word IN {_LISTED} AND +source IN {_LISTED}
                    GROUP BY word"""
        return dict(db.execute(query, [_json(list(words)), self._listed]))

    def places(self, db: Database, words: Iterable[str]) -> Numbers:
        """Every place where one of the words stands, in order."""
        query = f"SELECT source, first, places FROM words WHERE word IN {_LISTED} AND +source IN {_LISTED}"
        rows = db.execute(query, [_json(list(words)), self._listed]).fetchall()
        firsts = np.array([self._firsts[source] + first for source, first, _ in rows], np.int64)
        places = np.repeat(firsts << OFFSET_BITS, [len(row[2]) // 4 for row in rows])
        places += np.frombuffer(b"".join([row[2] for row in rows]), "<u4")
        # Each word's places are in order already, and this sort only merges such runs.
        places.sort(kind="stable")
        return places

    def between(self, slots: Numbers | slice, start: date | None, end: date | None) -> Mask:
        """Which of the slots lie between two local days, both included."""
        times, absolute = self.entries["time"][slots], self.entries["flags"][slots] & ABSOLUTE != 0
        (first, first_wall), (last, last_wall) = day_edges(start, end)
        return np.where(absolute, (times >= first) & (times <= last), (times >= first_wall) & (times <= last_wall))

    def days_after(self, slots: Numbers, spans: Sequence[Days]) -> NDArray[np.float64]:
        """How long after the nearest span each record is: 0 within it, negative before it, infinite without one."""
        times, absolute = self.entries["time"][slots], self.entries["flags"][slots] & ABSOLUTE != 0
        apart = np.full(len(slots), np.inf)
        for first, last in (day_edges(*span) for span in spans):
            early, late = np.where(absolute, *first) - times, times - np.where(absolute, *last)
            days = (late.clip(min=0) - early.clip(min=0)) / _DAY
            apart = np.where(np.abs(days) < np.abs(apart), days, apart)
        return np.where(times == NO_TIME, np.inf, apart)

    def during(self, spans: Sequence[Days], margin: int) -> Numbers:
        """The slots within the spans, or roughly so many days from them."""
        inside = np.zeros(len(self), bool)
        for (_, first), (_, last) in (day_edges(*span) for span in spans):
            inside |= (self.times >= first - margin * _DAY) & (self.times <= last + margin * _DAY)
        return np.flatnonzero(inside)

    def replies_to(self, slots: Numbers) -> Numbers:
        replies, parents = self._replies
        wanted = np.zeros(len(self), bool)
        wanted[slots] = True
        return np.compress(wanted[parents], replies)

    def is_notice(self, slots: Numbers | slice) -> Mask:
        notices: Mask = self.entries["flags"][slots] & NOTICE != 0
        return notices

    def sources_with(self, senders: Mask) -> Mask:
        """For each source, whether any of the marked senders is one of its own."""
        marked: Mask = np.diff(np.concatenate([[0], np.cumsum(senders)])[self._sender_edges]) > 0
        return marked

    @cached_property
    def _listed(self) -> str:
        return _json(self.sources)


def editions(db: Database, sources: Sequence[int] | None) -> list[int]:
    """Numbers that change whenever one of the sources does."""
    rows = db.execute("SELECT source, id FROM outlines ORDER BY source")
    return [id for source, id in rows if sources is None or source in sources]


def _json(values: Sequence[object]) -> str:
    return msgspec.json.encode(values).decode()
