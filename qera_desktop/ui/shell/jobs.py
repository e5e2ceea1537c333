"""The one road to background work. Whatever a job reports comes back to the window's thread through one signal."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any, Literal

from PySide6.QtCore import QObject, Qt, Signal
from shiboken6 import isValid

from qera_desktop.errors import QeraError, Stopped
from qera_desktop.ui.shell.crash_handler import in_words

Lane = Literal["model", "write", "download", "read", "scan", "search", "index"]
"""One queue for each scarce thing. `read` is for look-ups that must never wait behind a `scan` of many records."""


class Job:
    """A piece of background work, as its task and its owner see it."""

    def __init__(self, post: Callable[[Callable[[], object]], None]) -> None:
        self.stop = Event()
        self._post = post

    def relay[**P](self, callback: Callable[P, object]) -> Callable[P, None]:
        """Makes a callback safe to call from the task: it runs later, on the window's thread."""

        def relayed(*args: P.args, **kwargs: P.kwargs) -> None:
            self._post(partial(callback, *args, **kwargs))

        return relayed


class Work(QObject):
    failed = Signal(object)
    """A QeraError from a job that has no handler of its own."""
    _arrived = Signal(object)

    def __init__(self, parent: QObject, home: Path) -> None:
        super().__init__(parent)
        self._home = home
        self._yielding: dict[Job, Lane] = {}
        self._lanes: dict[Lane, ThreadPoolExecutor] = {}
        self._jobs: set[Job] = set()
        self._closed = False
        self._arrived.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._jobs)

    def start[T](
        self,
        lane: Lane,
        owner: QObject,
        task: Callable[[Job], T],
        done: Callable[[T], object],
        failed: Callable[[QeraError], object] | None = None,
        yields: bool = False,
    ) -> Job:
        """Queues the task. `done` or `failed` runs on the window's thread, unless `owner` is gone by then.

        A job that `yields` is stopped by any other that wants its lane.
        """
        job = Job(lambda call: self._arrived.emit((owner, call)))

        def run() -> None:
            try:
                if job.stop.is_set():
                    raise Stopped
                job.relay(done)(task(job))
            except Exception as error:
                job.relay(failed or self._report)(in_words(error, self._home))
            self._arrived.emit((self, partial(self._forget, job)))

        if not self._closed:
            if lane not in self._lanes:
                self._lanes[lane] = ThreadPoolExecutor(1, f"qera-{lane}")
            for other, its_lane in self._yielding.items():
                if its_lane == lane:
                    other.stop.set()
            if yields:
                self._yielding[job] = lane
            self._jobs.add(job)
            self._lanes[lane].submit(run)
        return job

    def stop(self) -> None:
        """Asks every job to end, and delivers nothing more. Returns at once."""
        self._closed = True
        for job in self._jobs:
            job.stop.set()

    def join(self) -> None:
        self.stop()
        for lane in self._lanes.values():
            lane.shutdown()

    def _forget(self, job: Job) -> None:
        self._jobs.discard(job)
        self._yielding.pop(job, None)

    def _report(self, error: QeraError) -> None:
        if not isinstance(error, Stopped):
            self.failed.emit(error)

    def _deliver(self, message: tuple[QObject, Callable[[], Any]]) -> None:
        owner, call = message
        if not self._closed and isValid(owner):
            call()
