"""How near in meaning records are to one query."""

import numpy as np
from numpy.typing import NDArray

from qera_desktop.library.staging import Numbers
from qera_desktop.library.vectors import DIMENSIONS, Vectors
from qera_desktop.search.filters import Filter
from qera_desktop.search.terms import Scores

_NEAREST = 100
_LEAST_AGREEMENT = int(0.56 * DIMENSIONS)
"""Unrelated texts agree in about half their dimensions."""
_SAMPLE = 200


class Likeness:
    def __init__(self, vectors: Vectors, direction: NDArray[np.float32]) -> None:
        self._vectors, self._direction = vectors, direction / np.linalg.norm(direction)
        sample = np.arange(0, len(vectors.known), 1 + len(vectors.known) // _SAMPLE)
        sample = sample[vectors.known[sample]]
        # Drawn towards 0 where there are few records to go by.
        self._usual = self._raw(sample).sum() / (len(sample) + 10)

    def of(self, slots: Numbers) -> Scores:
        """0 for the usual record and for one without a vector. Unrelated ones spread about 1 either way."""
        return np.where(self._vectors.known[slots], self._raw(slots) - self._usual, 0)

    def nearest(self, allowed: Filter) -> Numbers:
        agreement = self._vectors.agreement(np.packbits(self._direction > 0))
        if allowed.narrows or allowed.senders is not None:
            agreement *= allowed.admits(slice(None))
        # A sample tells where to cut, which spares sorting them all.
        step = 1 + len(agreement) // 20_000
        enough = np.sort(agreement[::step])[::-1][: 3 + _NEAREST // step][-1]
        slots = np.flatnonzero(agreement >= max(enough, _LEAST_AGREEMENT))
        return slots[np.argsort(agreement[slots], kind="stable")[-_NEAREST:]]

    def _raw(self, slots: Numbers) -> Scores:
        ones = np.unpackbits(self._vectors.bits(slots), axis=1).astype(np.float32)
        raw: Scores = 2 * np.einsum("ij,j", ones, self._direction) - self._direction.sum()
        return raw
