"""How fast this machine reads, learnt from the reads that happen anyway."""

from collections.abc import Callable
from contextlib import suppress
from datetime import date
from pathlib import Path
from statistics import linear_regression
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from qera_desktop.folders import atomic_write

_BAND = 1024
_DAYS_REMEMBERED = 10
_TOLERANCE = 1.3
_USUAL_DEPTH = 4096

_Seconds = Annotated[float, Meta(gt=0)]
_Sample = tuple[Annotated[float, Meta(ge=0)], _Seconds]
"""A depth, and the seconds that a token took there."""


class _Line(Struct, frozen=True):
    at_start: _Seconds
    slope: Annotated[float, Meta(ge=0)]

    def at(self, depth: float) -> float:
        return self.at_start + self.slope * depth


class _Stored(Struct):
    line: _Line | None = None
    days: dict[date, dict[int, _Sample]] = {}
    """For each day of use, the fastest batch in each band of depths."""


class Throughput:
    """A token's cost grows in a straight line with the tokens before it.

    The line goes through the fastest batches of the last days of use, since a busy machine only ever adds time. It
    moves only when it is well off, so that the same scope is read the same way from one day to the next.
    """

    def __init__(self, path: Path | None, doubling_depth: float, today: Callable[[], date] = date.today) -> None:
        self._path, self._doubling_depth, self._today = path, doubling_depth, today
        self._stored = _Stored()
        if path:
            with suppress(OSError, ValueError, msgspec.DecodeError):
                self._stored = msgspec.json.decode(path.read_bytes(), type=_Stored)

    @property
    def is_known(self) -> bool:
        return any(self._stored.days.values())

    def seconds_to_read(self, tokens: int) -> float:
        line, latest = self._stored.line, self._fit()
        if not line or not 1 / _TOLERANCE < line.at(_USUAL_DEPTH) / latest.at(_USUAL_DEPTH) < _TOLERANCE:
            line = self._stored.line = latest
            self._save()
        return tokens * line.at(tokens / 2)

    def learn(self, depth: float, seconds_a_token: float) -> None:
        days, band, sample = self._stored.days, int(depth // _BAND).bit_length(), (depth, seconds_a_token)
        bands = days.setdefault(self._today(), {})
        if band not in bands or self._at_start(sample) < self._at_start(bands[band]):
            bands[band] = sample
            self._stored.days = dict(list(days.items())[-_DAYS_REMEMBERED:])
            self._save()

    def _fit(self) -> _Line:
        samples = sorted((self._at_start(s), band, s) for day in self._stored.days.values() for band, s in day.items())
        depths, seconds = zip(*{band: sample for _, band, sample in reversed(samples)}.values(), strict=True)
        if max(depths) - min(depths) >= _BAND:
            slope, at_start = linear_regression(depths, seconds)
            # A much steeper line than the architecture's comes from a machine that was busy during the deep reads.
            if at_start > 0 and 0 <= slope <= 2 * at_start / self._doubling_depth:
                return _Line(at_start, slope)
        return _Line(samples[0][0], samples[0][0] / self._doubling_depth)

    def _at_start(self, sample: _Sample) -> float:
        return sample[1] / (1 + sample[0] / self._doubling_depth)

    def _save(self) -> None:
        if self._path:
            with suppress(OSError), atomic_write(self._path, durable=False) as draft:
                draft.write_bytes(msgspec.json.encode(self._stored))
