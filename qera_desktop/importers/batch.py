"""One batch of files from start to end: sort them by format, read each group, and report."""

import traceback
from collections import Counter
from collections.abc import Hashable
from pathlib import Path

from qera_desktop.errors import QeraError, Stopped
from qera_desktop.importers import registry
from qera_desktop.importers.archives import limits
from qera_desktop.importers.archives.unpack import NotAFile
from qera_desktop.importers.archives.zips import READ_ERRORS, explain_read_error
from qera_desktop.importers.files import File, Folder, ReadProgress
from qera_desktop.importers.job import Job, Options
from qera_desktop.importers.report import Failure, Imported, ImportReport, Skipped
from qera_desktop.importers.unsupported import why_unreadable
from qera_desktop.library import Library
from qera_desktop.library.ingest.commit import Stored, import_transaction
from qera_desktop.records import Scope


class Batch:
    def __init__(self, library: Library, options: Options, meter: ReadProgress) -> None:
        self._library, self._options, self._meter = library, options, meter
        self._claimed: dict[File, str | None] = {}
        self._fruitful: set[File] = set()
        self._names: Counter[str] = Counter()
        self._imported: list[Imported] = []
        self._failed: list[Failure] = []
        self._ignored: list[Skipped] = []

    def fail(self, name: str, reason: str) -> None:
        self._failed.append(Failure(name, reason))

    def read(self, trees: list[Folder]) -> None:
        groups: dict[tuple[int, Hashable], list[File]] = {}
        strangers: dict[File, QeraError | str] = {}
        for file in (file for tree in trees for file in tree.walk()):
            self._meter.check()
            try:
                file.unwrap_json()
                if file.head.strip() and (found := registry.recognise(file)):
                    groups.setdefault(found, []).append(file)
                else:
                    strangers[file] = why_unreadable(file)
            except Stopped:
                raise
            except NotAFile as error:
                strangers[file] = str(error)
            except Exception as error:
                strangers[file] = QeraError(_explain(error))
            file.forget_head()
        self._meter.done, self._meter.total = 0, sum(file.size for files in groups.values() for file in files)
        self._names.update(file.name for files in groups.values() for file in files)
        for (place, _), files in sorted(groups.items(), key=lambda group: group[0][0]):
            if unclaimed := [file for file in files if file not in self._claimed]:
                self._claimed |= dict.fromkeys(unclaimed)
                self._read_group(registry.load(place), unclaimed)
            for file in files:
                file.forget_head()
                file.reached(file.size)
        for tree in trees:
            self._account_for(tree, strangers)

    def report(self, *, stopped: bool = False) -> ImportReport:
        return ImportReport(tuple(self._imported), tuple(self._failed), tuple(self._ignored), stopped)

    def _read_group(self, format: registry.Format, files: list[File]) -> None:
        name = str(files[0].path) + (f" and {len(files) - 1} more" if len(files) > 1 else "")
        try:
            self._imported += self._store(format, files)
            self._fruitful.update(files)
        except Stopped:
            raise
        except _NoRecords as error:
            if files[0].folder.name:
                self._ignored.append(Skipped(name, str(error)))
            else:
                self.fail(name, str(error))
        except Exception as error:
            self.fail(name, _explain(error))

    def _store(self, format: registry.Format, files: list[File]) -> list[Imported]:
        job, remarks = Job(self._options, self._claimed), []
        with import_transaction(self._library, self._meter.stop) as waiting:
            for source in format.read(files, job):
                if waiting.add(source):
                    if source.only_cells and self._names[files[0].name] > 1:
                        # Under one name, Ana/hours.csv and Ben/hours.csv would pass for two versions of one table.
                        source.name = f"{_folder_of(files[0])}: {source.name}"
                    source.name = limits.checked_name(source.name)
                    source.identity = source.identity and limits.printable(source.identity)
                    remarks.append(job.take_remarks())
            skipped, notes = job.take_remarks()
            if not remarks:
                cause = f" {skipped[0].place.capitalize()}: {skipped[0].reason}" if skipped else ""
                raise _NoRecords(f"It holds no records.{cause}")
            remarks[-1] = (remarks[-1][0] + skipped, remarks[-1][1] + notes)
            try:
                stored = waiting.commit(assumed=job.assumed)
            except OverflowError as error:
                raise QeraError("It has a time that lies outside the years 1 to 9999.") from error
        return [self._summary(source, *remark) for source, remark in zip(stored, remarks, strict=True)]

    def _summary(self, stored: Stored, skipped: tuple[Skipped, ...], notes: tuple[str, ...]) -> Imported:
        people = tuple(self._library.people(Scope((stored.source.id,))))
        return Imported(stored.source, stored.added, stored.already_there, people, skipped, notes + stored.notes)

    def _account_for(self, tree: Folder, strangers: dict[File, QeraError | str]) -> None:
        """Says what became of each file that no reader took. One that was dropped on its own has failed."""
        files = list(tree.walk())
        for file in files:
            reason = self._claimed.get(file, strangers.get(file))
            if isinstance(reason, QeraError) or (reason and file.folder is tree):
                self.fail(str(file.path), str(reason))
            elif reason:
                self._ignored.append(Skipped(str(file.path), reason))
        for top in tree.folders.values():
            failed = any(failure.name.startswith(top.name) for failure in self._failed)
            if not failed and self._fruitful.isdisjoint(files):
                self.fail(top.name, "It holds no chat, table or text to import." if files else "It is empty.")


def _folder_of(file: File) -> str:
    return (file.disk_path.absolute() if file.disk_path else file.path).parent.name


def _explain(error: Exception) -> str:
    """A reader's own fault stops no other file either. It is called what it is, and quotes none of the file."""
    if isinstance(error, QeraError):
        return str(error)
    if isinstance(error, READ_ERRORS):
        return explain_read_error(error)
    if isinstance(error, RecursionError):
        return str(limits.TooDeep())
    if isinstance(error, MemoryError):
        return "There is not enough free memory to read it. Close other programs, or export it in parts."
    frame = traceback.extract_tb(error.__traceback__)[-1]
    where = f"{type(error).__name__} in {Path(frame.filename).name}, line {frame.lineno}"
    return f"It could not be read because of a fault in QERA ({where}). Please report that."


class _NoRecords(QeraError):
    """A file of a known format with nothing in it. In a larger export that is no failure."""
