"""How far a download has come and how fast it goes, in words."""

import time
from collections import deque
from collections.abc import Callable

from msgspec import Struct

from qera_desktop.engine.models.catalog import size_in_words

_SECONDS_BETWEEN_REPORTS = 0.25
_SECONDS_REMEMBERED = 8


class DownloadProgress(Struct, frozen=True):
    done: int
    total: int
    speed: float | None = None
    """Bytes a second over the last few seconds, once that is known."""

    @property
    def arrived(self) -> bool:
        """All is here, and is now being verified and installed."""
        return self.done >= self.total

    @property
    def words(self) -> str:
        if self.arrived:
            return "Checking and installing"
        amount = f"{size_in_words(self.done)} of {size_in_words(self.total)}"
        if not self.speed:
            return amount if self.speed is None else f"{amount} · waiting for the server"
        return f"{amount} · {size_in_words(self.speed)}/s · {_time_left((self.total - self.done) / self.speed)} left"


class DownloadMeter:
    """An `on_progress` for `InstalledModels.get` that passes on a DownloadProgress a few times a second."""

    def __init__(
        self, report: Callable[[DownloadProgress], object], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._report, self._clock = report, clock
        self._marks: deque[tuple[float, int]] = deque()

    def __call__(self, done: int, total: int) -> None:
        now, marks = self._clock(), self._marks
        if marks and done < marks[-1][1]:
            marks.clear()  # The server would not resume.
        if marks and done < total and now - marks[-1][0] < _SECONDS_BETWEEN_REPORTS:
            return
        marks.append((now, done))
        while now - marks[0][0] > _SECONDS_REMEMBERED:
            marks.popleft()
        then, before = marks[0]
        self._report(DownloadProgress(done, total, (done - before) / (now - then) if now - then >= 1 else None))


def _time_left(seconds: float) -> str:
    if seconds < 55:
        return f"{5 * int(seconds // 5 + 1)} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"
