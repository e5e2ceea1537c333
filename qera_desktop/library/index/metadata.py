"""What a search needs to know of every record without reading it: who, when, how long, and in answer to what."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qera_desktop.library.ingest.staging import NO_TIME, Numbers

ENTRY = np.dtype(
    [
        ("id", "<i8"),
        ("time", "<i8"),
        ("sender", "<i4"),
        ("thread", "<i4"),
        ("parent", "<i4"),  # How many slots back the message is that this one answers, or 0.
        ("length", "<u2"),  # In words.
        ("before", "u1"),  # How many records of the same sitting come before it, up to 255.
        ("after", "u1"),
        ("flags", "u1"),
    ]
)
Entries = NDArray[np.void]

ABSOLUTE, NOTICE, ROW, ASKS, OPENS = 1, 2, 4, 8, 16
"""The flags. A row is a table's or a note's. A message opens a sitting if it is the first after a long silence."""
COLUMNS = (
    "text",
    f"coalesce(time, {NO_TIME})",
    "sender",
    "thread",
    f"coalesce(reply_to, 0) << 8 | absolute | (kind = 'system') * {NOTICE} | (kind = 'entry') * {ROW}",
)
"""What a draft takes of each record, in SQL."""

_HOUR = 3600 * 10**6
_SILENCE = 6 * _HOUR
_WAIT_FOR_AN_ANSWER = 24 * _HOUR
_FURTHEST_ADDRESSEE = 100


class MetadataBuilder:
    """Takes a source's records in the order of their slots."""

    def __init__(self) -> None:
        self._senders: dict[str | None, int] = defaultdict(count().__next__)
        self._threads: dict[str | None, int] = defaultdict(count().__next__)
        self._called: dict[str, int] = {}
        self._name_starts: set[str] = set()
        self._entries = [np.empty(0, ENTRY)]
        self._replies = [np.empty(0, np.int64)]
        self._addressees = [np.empty(0, np.int32)]

    def add(self, ids: Numbers, lengths: Numbers, *columns: Sequence[Any]) -> None:
        texts, times, senders, threads, replies_and_flags = columns
        entries, both = np.zeros(len(ids), ENTRY), np.array(replies_and_flags, np.int64)
        entries["id"], entries["time"], entries["flags"] = ids, times, both & 255
        entries["sender"] = list(map(self._senders.__getitem__, senders))
        entries["thread"] = list(map(self._threads.__getitem__, threads)) if any(threads) else self._threads[None]
        entries["length"] = np.minimum(lengths, 2**16 - 1)
        self._entries.append(entries)
        self._replies.append(both >> 8)
        if (entries["flags"] & ROW).all():
            self._addressees.append(np.full(len(ids), -1, np.int32))
        else:
            entries["flags"][["?" in text or "？" in text or "؟" in text for text in texts]] |= ASKS
            self._addressees.append(self._addressed(texts, senders))

    def _addressed(self, texts: Sequence[str], senders: Sequence[str | None]) -> NDArray[np.int32]:
        """In a crowded channel, people answer by starting with a name."""
        for sender in filter(None, dict.fromkeys(senders)):
            name = sender.partition(" ")[0]
            self._called[name] = self._senders[sender]
            self._name_starts |= {name[:2], f"@{name[:1]}"}
        addressees, starts = np.full(len(texts), -1, np.int32), self._name_starts
        likely = [at for at, text in enumerate(texts) if text[:2] in starts]
        addressees[likely] = [self._called.get(texts[at][:80].partition(" ")[0].strip("@:,"), -1) for at in likely]
        return addressees

    def finished(self) -> tuple[Entries, list[str | None], list[str | None]]:
        """The entries, and the senders and threads that their numbers stand for."""
        entries = np.concatenate(self._entries)
        _mark_sittings(entries)
        _link_by_name(entries, np.concatenate(self._addressees))
        _link_replies(entries, np.concatenate(self._replies))
        return entries, list(self._senders), list(self._threads)


def _mark_sittings(entries: Entries) -> None:
    slots, times, flags = np.arange(len(entries), dtype=np.int32), entries["time"], entries["flags"]
    silence = np.abs(np.diff(times)) > np.where(flags[:-1] & ASKS, _WAIT_FOR_AN_ANSWER, _SILENCE)
    starts = np.ones(len(entries) + 1, bool)
    starts[1:-1] = silence & (times[1:] != NO_TIME) & (times[:-1] != NO_TIME)
    starts[1:-1] |= (np.diff(entries["thread"]) != 0) | ((flags[1:] | flags[:-1]) & ROW != 0)
    flags[starts[:-1] & (flags & ROW == 0)] |= OPENS
    edges, sitting = np.flatnonzero(starts), np.cumsum(starts[:-1], dtype=np.int32)
    entries["before"] = np.minimum(slots - edges[sitting - 1], 255)
    entries["after"] = np.minimum(edges[sitting] - 1 - slots, 255)


def _link_by_name(entries: Entries, addressees: NDArray[np.int32]) -> None:
    """A message that starts with a sender's name answers that sender's latest one."""
    waiting = np.flatnonzero((addressees >= 0) & (addressees != entries["sender"]))
    for back in range(1, _FURTHEST_ADDRESSEE):
        waiting = waiting[entries["before"][waiting] >= back]
        earlier = entries[waiting - back]
        found = (earlier["sender"] == addressees[waiting]) & (earlier["flags"] & NOTICE == 0)
        entries["parent"][waiting[found]] = back
        waiting = waiting[~found]


def _link_replies(entries: Entries, replies: Numbers) -> None:
    children = np.flatnonzero(replies)
    if len(children):
        by_id = np.argsort(entries["id"])
        parents = by_id[np.searchsorted(entries["id"][by_id], replies[children]).clip(max=len(by_id) - 1)]
        entries["parent"][children] = np.where(entries["id"][parents] == replies[children], children - parents, 0)
