"""Sees to it that no prefix is read twice."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from qera_desktop.engine.model import Tokens
from qera_desktop.engine.runtime import hardware
from qera_desktop.engine.runtime.context import Context, Logits, OnReading, State
from qera_desktop.engine.runtime.snapshots import Snapshots
from qera_desktop.engine.runtime.tokenizer import Encoded, common_length

SHORT_LIVED_BYTES = 128 << 20
CHECKPOINT_SECONDS = 60
_LEAST_SHARE_WORTH_LOADING = 1 / 16


class _Spare(dict[Tokens, State]):
    """Snapshots in memory, least recently used first."""

    def __init__(self, limit: int) -> None:
        self._limit = limit

    def add(self, context: Context) -> None:
        if (room := self._limit - context.snapshot_bytes) >= 0:
            while sum(map(len, self.values())) > room:
                del self[next(iter(self))]
            self[context.tokens] = context.snapshot()


@dataclass
class _Lane:
    context: Context
    prefix: Tokens = ()
    lasting: bool = False
    kept: bool = False
    """Whether the prefix has been read to its end and offered to the disk."""


class PrefixCache:
    """The material has a context to itself, so the small calls between its own leave it in place, even half read.

    A lasting prefix goes to the disk as soon as it is read. Memory takes a prefix only as it leaves its context, and
    only if it is not on the disk.
    """

    def __init__(self, new_context: Callable[[], Context], disk: Snapshots) -> None:
        self._material, self._aside = _Lane(new_context()), _Lane(new_context())
        self._disk = disk
        self._short_lived, self._without_disk = _Spare(SHORT_LIVED_BYTES), _Spare(hardware.memory() // 12)
        self.context = self._aside.context
        """That of the last prompt."""

    def reach(self, prompt: Encoded, lasting: bool, on_reading: OnReading = None) -> Logits:
        """Brings a context to the end of the prompt by the shortest way."""
        self.keep(prompt, lasting, on_reading)
        context = self.context
        context.go_back(prompt.tokens[:-1])
        context.keep_bookmarks(prompt[1:])
        for mark in () if context.rewinds else (prompt.worked, prompt.settled):
            if len(context.tokens) < mark:
                context.extend(prompt.tokens[len(context.tokens) : mark], on_reading)
                context.bookmark()
        return context.branch(prompt.tokens, on_reading)

    def keep(self, prompt: Encoded, lasting: bool, on_reading: OnReading = None) -> None:
        """Makes sure that a context holds the prompt's shared messages, or else its worked examples."""
        lane = self._material if prompt.shared else self._aside
        context = self.context = lane.context
        context.tokens_read = 0
        prefix = prompt.tokens[: prompt.shared or prompt.worked]
        if prefix != lane.prefix:
            self._put_away(lane)
            lane.prefix, lane.lasting, lane.kept = prefix, False, False
        if lasting and not lane.lasting:
            lane.lasting, lane.kept = True, False
        if not prefix or (lane.kept and context.reachable(prefix) == len(prefix)):
            return
        self._recall(context, prefix)
        context.go_back(prefix)
        if len(context.tokens) < len(prefix):
            self._read(lane, on_reading)
        context.bookmark()
        context.keep_bookmarks([len(prefix)])
        if lane.lasting:
            self._store(context)
        lane.kept = True

    def _read(self, lane: _Lane, on_reading: OnReading) -> None:
        """A long read is stored now and then, in case the program is closed before its end."""
        context, stored_at = lane.context, time.monotonic()
        checkpoint: Tokens = ()

        def between_batches(done: int, total: int) -> None:
            nonlocal checkpoint, stored_at
            if lane.lasting and done and time.monotonic() - stored_at >= CHECKPOINT_SECONDS:
                self._disk.discard(checkpoint)
                self._store(context)
                checkpoint, stored_at = context.tokens, time.monotonic()
            if on_reading:
                on_reading(done, total)

        context.extend(lane.prefix[len(context.tokens) :], between_batches)
        self._disk.discard(checkpoint)

    def _put_away(self, lane: _Lane) -> None:
        context = lane.context
        read = lane.prefix[: context.reachable(lane.prefix)]
        if not read or read in self._short_lived or read in self._without_disk or self._disk.touch(read):
            return
        context.go_back(read)
        if not (lane.lasting and self._store(context)):
            (self._without_disk if lane.lasting else self._short_lived).add(context)

    def _store(self, context: Context) -> bool:
        tokens = context.tokens
        return self._disk.touch(tokens) or self._disk.store(tokens, context.snapshot_bytes, context.write_snapshot)

    def _recall(self, context: Context, prefix: Tokens) -> None:
        """Loads the snapshot that gives the longest start of the prefix, if the context itself gives less."""
        if (reachable := context.reachable(prefix)) == len(prefix):
            return

        def gain(held: Tokens) -> int:
            length = common_length(held, prefix)
            if length == len(held):
                return length - reachable
            worth_it = length == len(prefix) or length - reachable >= len(held) * _LEAST_SHARE_WORTH_LOADING
            return length - reachable if context.rewinds and worth_it else 0

        gains = {held: gain(held) for held in (*self._short_lived, *self._without_disk, *self._disk.held())}
        for held in sorted((held for held in gains if gains[held] > 0), key=lambda held: (-gains[held], len(held))):
            if self._restore(context, held):
                return

    def _restore(self, context: Context, held: Tokens) -> bool:
        for spare in (self._short_lived, self._without_disk):
            if held in spare:
                spare[held] = spare.pop(held)
                return context.restore(held, spare[held])
        return self._disk.load(held, lambda path: context.restore(held, path))
