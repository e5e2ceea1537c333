"""How near in meaning records are to one query."""

import numpy as np
from numpy.typing import NDArray

from qera_desktop.library.index.vectors import Vectors
from qera_desktop.library.ingest.staging import Numbers
from qera_desktop.search.filters import Filter
from qera_desktop.search.terms import Scores

_NEAREST, _ROUGHLY_NEAREST = 100, 1000
_FEW_RECORDS = 200_000
"""Among more, the first look is at half of each vector."""
_SAMPLE = 200


class Similarity:
    def __init__(self, vectors: Vectors, direction: NDArray[np.float32]) -> None:
        self._vectors, self._direction = vectors, direction / np.linalg.norm(direction)
        sample = np.arange(0, len(vectors.known), 1 + len(vectors.known) // _SAMPLE)
        sample = sample[vectors.known[sample]]
        # Drawn towards 0 where there are few records to go by.
        self._usual = self._raw(sample).sum() / (len(sample) + 10)

    def of(self, slots: Numbers) -> Scores:
        """0 for the usual record and for one without a vector. Unrelated ones spread about 1 either way."""
        return np.where(self._vectors.known[slots], self._raw(slots) - self._usual, 0)

    def nearest(self, allowed: Filter, least: float) -> Numbers:
        bits = np.packbits(self._direction > 0)
        agreement = self._vectors.agreement(bits[: len(bits) // (2 if len(self._vectors.known) > _FEW_RECORDS else 1)])
        slots = _highest(agreement, _ROUGHLY_NEAREST * (5 if allowed.leaves_out_any else 1))
        slots = slots[allowed.admits(slots)]
        if allowed.leaves_out_any and len(slots) < _NEAREST:
            slots = _highest(agreement * allowed.admits(slice(None)), _ROUGHLY_NEAREST)
        slots = slots[-_ROUGHLY_NEAREST:]
        similarity = self.of(slots)
        chosen = np.argsort(similarity)[-_NEAREST:]
        return slots[chosen[similarity[chosen] >= least]]

    def _raw(self, slots: Numbers) -> Scores:
        ones = np.unpackbits(self._vectors.bits(slots), axis=1).astype(np.float32)
        raw: Scores = 2 * np.einsum("ij,j", ones, self._direction) - self._direction.sum()
        return raw


def _highest(agreement: NDArray[np.uint16], count: int) -> Numbers:
    """About so many slots, the highest last. A sample tells where to cut, which spares sorting them all."""
    step = 1 + len(agreement) // 20_000
    slots = np.flatnonzero(agreement >= max(1, np.sort(agreement[::step])[-1 - count // step :][0]))
    return slots[np.argsort(agreement[slots], kind="stable")]
