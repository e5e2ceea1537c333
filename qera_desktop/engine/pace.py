"""How fast this machine reads, learnt from the reads that happen anyway."""

from contextlib import suppress
from pathlib import Path
from statistics import linear_regression
from uuid import uuid4

import msgspec
from msgspec import Struct

from qera_desktop.folders import private_folder

SMALLEST_SAMPLE = 32
"""Fewer tokens at a time are read at another pace."""
_BAND = 1024
_READS_REMEMBERED = 6
_TOLERANCE = 1.3

Sample = tuple[float, float]
"""A depth, and the seconds that a token took there."""


class _Line(Struct, frozen=True):
    at_start: float
    slope: float

    def at(self, depth: float) -> float:
        return self.at_start + self.slope * depth


class _Stored(Struct):
    line: _Line | None = None
    bands: dict[int, list[Sample]] = {}


class Pace:
    """A token's cost grows in a straight line with the tokens before it.

    The line goes through the fastest of the latest reads at each depth, since a busy machine only ever adds time. It
    moves only when it is well off, so that the same scope is read the same way from one day to the next.
    """

    def __init__(self, path: Path | None, doubling_depth: float) -> None:
        """`doubling_depth` is where a token is expected to cost twice the first, until deep reads have been seen."""
        self._path, self._doubling_depth = path, doubling_depth
        self._stored = _Stored()
        if path:
            with suppress(OSError, msgspec.DecodeError):
                self._stored = msgspec.json.decode(path.read_bytes(), type=_Stored)

    @property
    def is_known(self) -> bool:
        return bool(self._stored.bands)

    def seconds_to_read(self, tokens: int) -> float:
        fastest = [_fastest(samples, self._doubling_depth) for samples in self._stored.bands.values()]
        line, latest = self._stored.line, self._fit(fastest)
        if not line or any(not 1 / _TOLERANCE < line.at(at) / latest.at(at) < _TOLERANCE for at, _ in fastest):
            line = self._stored.line = latest
            self._save()
        return tokens * line.at(tokens / 2)

    def learn(self, samples: list[Sample]) -> None:
        """Takes in the batches of one read."""
        bands: dict[int, list[Sample]] = {}
        for sample in samples:
            bands.setdefault(int(sample[0] // _BAND).bit_length(), []).append(sample)
        for band, seen in bands.items():
            earlier = self._stored.bands.get(band, [])
            self._stored.bands[band] = [*earlier, _fastest(seen, self._doubling_depth)][-_READS_REMEMBERED:]
        if samples:
            self._save()

    def _fit(self, samples: list[Sample]) -> _Line:
        depths, seconds = zip(*samples, strict=True)
        if max(depths) - min(depths) >= _BAND:
            slope, at_start = linear_regression(depths, seconds)
            if slope >= 0 and at_start > min(seconds) / 2:
                return _Line(at_start, slope)
        at_start = min(cost / (1 + depth / self._doubling_depth) for depth, cost in samples)
        return _Line(at_start, at_start / self._doubling_depth)

    def _save(self) -> None:
        if self._path:
            draft = self._path.with_name(f"{uuid4().hex}.part")
            with suppress(OSError):
                private_folder(self._path.parent)
                draft.touch(0o600)
                draft.write_bytes(msgspec.json.encode(self._stored))
                draft.replace(self._path)


def _fastest(samples: list[Sample], doubling_depth: float) -> Sample:
    return min(samples, key=lambda sample: sample[1] / (doubling_depth + sample[0]))
