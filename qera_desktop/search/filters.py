"""Which records may be hits. Another person's message in the scope is no hit, but it is still context."""

import numpy as np

from qera_desktop.library.index.words import Mask, WordIndex
from qera_desktop.library.ingest.staging import Numbers
from qera_desktop.records import Scope


class Filter:
    def __init__(self, index: WordIndex, scope: Scope, senders: Mask | None) -> None:
        self._index, self._scope, self.senders = index, scope, senders
        self.narrows = scope.is_narrowed
        self.leaves_out_any = self.narrows or senders is not None
        self._threads = None
        if scope.threads is not None:
            self._threads = np.array([thread in scope.threads for thread in index.threads], bool)

    def in_scope(self, slots: Numbers | slice) -> Mask:
        entries = self._index.entries
        inside = np.ones(len(entries[slots] if isinstance(slots, slice) else slots), bool)
        if self._scope.start or self._scope.end:
            inside &= self._index.between(slots, self._scope.start, self._scope.end)
        if self._threads is not None:
            inside &= self._threads[entries["thread"][slots]]
        return inside

    def admits(self, slots: Numbers | slice) -> Mask:
        inside = self.in_scope(slots)
        return inside if self.senders is None else inside & self.senders[self._index.entries["sender"][slots]]
