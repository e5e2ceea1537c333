"""The search model in a process of its own, so that a native crash spares the window."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from qera_desktop.engine.ipc.client import ModelProcess
from qera_desktop.engine.model import Watch

_CALL_CHARACTERS = 1000
"""About one of the model's batches. It reads no more than this of a text."""


class EncoderProcess:
    """Any thread may call it. A search waits for one short call of the indexing at most."""

    def __init__(self, path: Path) -> None:
        self._process, self._watch = ModelProcess(path, use_gpu=False), Watch()
        self._next, self._running = Lock(), Lock()

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A row of length 1 for each text."""
        rows = [np.frombuffer(self._in_turn(some), np.float32).reshape(len(some), -1) for some in _calls(texts)]
        return np.concatenate(rows)

    def close(self) -> None:
        """Any call under way or to come then raises Stopped."""
        self._watch.stop.set()
        self._process.close()

    def _in_turn(self, texts: Sequence[str]) -> bytes:
        # With one lock, the thread that has just let go would mostly get it again.
        with self._next:
            self._running.acquire()
        try:
            return self._process.encode(texts, self._watch)
        finally:
            self._running.release()


def _calls(texts: Sequence[str]) -> Iterator[list[str]]:
    some: list[str] = []
    for text in (text[:_CALL_CHARACTERS] for text in texts):
        if sum(map(len, some)) + len(text) > _CALL_CHARACTERS:
            yield some
            some = []
        some.append(text)
    yield some
