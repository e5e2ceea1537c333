"""For exports whose files belong together, and may hold the same events twice."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator

from qera_desktop.errors import QeraError, Stopped
from qera_desktop.importers.archives.limits import MEGABYTE
from qera_desktop.importers.job import File, Folder, Job

_LARGEST_HELD_BACK = 32 * MEGABYTE


def export_of(file: File) -> Folder | None:
    """The nearest zip or Takeout folder around a file, else the dropped folder. None for a file dropped on its own."""
    folder = file.folder
    while folder.parent and folder.parent.name and not folder.zipped and not folder.name.startswith("Takeout"):
        folder = folder.parent
    return folder if folder.name else None


def place_in(file: File, files: list[File], place: str) -> str:
    """Names the file too, where a source comes from several."""
    if len(files) == 1:
        return place
    return f"{file.folder.name}/{file.name}, {place}" if file.folder.name else f"{file.name}, {place}"


def sparing_others[T](file: File, files: list[File], job: Job, entries: Iterable[T]) -> Iterator[T]:
    """One damaged file among several is reported and left out whole, and does not stop the rest.

    A file too large to hold back until its end has given records by the time its damage shows, so it fails its source.
    """
    held_back = len(files) > 1 and file.size <= _LARGEST_HELD_BACK
    try:
        yield from list(entries) if held_back else entries
    except QeraError as error:
        if len(files) == 1 or isinstance(error, Stopped):
            raise
        if not held_back:
            raise QeraError(f"{file.name}: {error}") from error
        job.skip(str(file.path), f"{error} All of it was left out.")


class DuplicateFilter:
    """Finds the events that an earlier file holds too. Equal events within one file are real, and all stay."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._earlier: Counter[int] = Counter()
        self._current: Counter[int] = Counter()
        self._found = 0

    def is_repeat(self, event: Hashable) -> bool:
        key = hash(event)
        self._current[key] += 1
        repeat = self._current[key] <= self._earlier[key]
        self._found += repeat
        return repeat

    def end_of(self, file: File) -> None:
        if self._found:
            self._job.skip(str(file.path), f"Entries that another file holds too are kept once: {self._found:,}.")
        self._earlier.update(self._current - self._earlier)
        self._current, self._found = Counter(), 0
