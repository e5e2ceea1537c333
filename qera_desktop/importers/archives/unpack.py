"""Turns a dropped path into a tree of files, looking into folders and zips alike. Nothing is unpacked by name."""

import io
import os
import re
import shutil
import stat
import tempfile
import zipfile
from contextlib import ExitStack, nullcontext
from functools import cached_property, partial
from pathlib import Path
from typing import IO

from qera_desktop.errors import QeraError, Stopped
from qera_desktop.importers.archives import limits
from qera_desktop.importers.archives.zips import READ_ERRORS, TooManyFiles, explain_read_error, open_zip, steps_to
from qera_desktop.importers.files import File, Folder, ReadProgress

# Office documents are zips too, but they are one file to their owner.
_DOCUMENT_PARTS = {"[Content_Types].xml", "mimetype"}
_CLUTTER = {"__MACOSX", "Thumbs.db", "desktop.ini"}
_LINK = "It is a link, and links within a folder are not followed. Import what it points to."


class NotAFile(QeraError):
    """A link, pipe or device within a folder. It is listed, and is no failure."""


class Unpacker:
    """Builds the tree of one dropped path. Its zips can be read until `open_files` is closed."""

    def __init__(self, meter: ReadProgress, open_files: ExitStack) -> None:
        self._meter, self._open_files = meter, open_files
        self._files = self._unpacked = 0
        self._allowance = 0
        """What the file on disk that is being looked into may still unpack to."""

    def tree(self, path: Path) -> Folder:
        root = Folder()
        if path.is_dir():
            self._add_folder(path, Folder(limits.printable(path.resolve().name), root))
        elif path.is_file():
            self._add_file(path, root)
        else:
            raise QeraError("It is not a file or a folder." if path.exists() else "There is no such file or folder.")
        return root

    def _add_folder(self, path: Path, top: Folder) -> None:
        waiting = [(path, top)]
        for path, folder in waiting:
            try:
                entries = sorted(os.scandir(path), key=lambda entry: _natural(entry.name))
            except OSError as error:
                self._add_unreadable(folder.name, folder.parent or folder, QeraError(explain_read_error(error)))
                continue
            for entry in entries:
                name = limits.printable(entry.name)
                if _is_clutter(name):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    waiting.append((Path(entry.path), self._new_folder(name, folder)))
                elif entry.is_file(follow_symlinks=False):
                    self._add_file(Path(entry.path), folder)
                else:
                    # A link could lead in a circle, or to files that the user never meant to import.
                    reason = _LINK if entry.is_symlink() else "It is a pipe or a device, not a file."
                    self._add_unreadable(name, folder, NotAFile(reason))

    def _new_folder(self, name: str, parent: Folder) -> Folder:
        self._count()
        if len(parent.path.parts) >= limits.DEEPEST_FOLDER:
            raise limits.PastLimit("Its folders are nested more than {} deep", limits.DEEPEST_FOLDER)
        return Folder(name, parent)

    def _count(self) -> None:
        self._meter.check()
        self._files += 1
        if self._files > limits.MOST_FILES:
            raise TooManyFiles

    def _add_file(self, path: Path, folder: Folder) -> None:
        size = path.stat().st_size
        self._allowance = max(limits.ALWAYS_UNPACKED, size * limits.HIGHEST_RATIO)
        self._look_into(File(limits.printable(path.name), folder, size, partial(io.FileIO, path), self._meter, path), 1)

    def _look_into(self, file: File, depth: int) -> None:
        """Replaces a zip by a folder, or by a file that says why it cannot be read."""
        self._count()
        try:
            if file.starts_with(b"PK\x03\x04", b"PK\x05\x06"):
                self._add_zip(file, depth)
        except Stopped, TooManyFiles:
            raise
        except (QeraError, *READ_ERRORS, ValueError) as error:
            file.folder.folders.pop(file.name, None)
            reason = str(error) if isinstance(error, QeraError) else explain_read_error(error)
            self._add_unreadable(file.name, file.folder, QeraError(reason))

    def _add_zip(self, file: File, depth: int) -> None:
        if depth > limits.DEEPEST_ZIP:
            raise limits.PastLimit("Its zips are nested more than {} deep", limits.DEEPEST_ZIP)
        archive = self._open(file)
        entries = [entry for entry in archive.infolist() if not entry.filename.endswith("/")]
        self._check_size(sum(entry.file_size for entry in entries))
        if _DOCUMENT_PARTS & {entry.filename for entry in entries}:
            return
        top = Folder(file.name, file.folder, zipped=True)
        del file.folder.files[file.name]
        for entry in sorted(entries, key=lambda entry: _natural(entry.filename)):
            steps = steps_to(entry)
            if not steps or any(map(_is_clutter, steps)):
                continue
            folder, name = top, steps.pop()
            for step in steps:
                folder = folder.folders.get(step) or self._new_folder(step, folder)
            if name in folder.files or name in folder.folders:
                name = f"({len(folder.files) + len(folder.folders)}) {name}"
            if stat.S_ISLNK(entry.external_attr >> 16):
                self._add_unreadable(name, folder, NotAFile(_LINK))
            else:
                inner = File(name, folder, entry.file_size, partial(archive.open, entry), self._meter)
                self._look_into(inner, depth + 1)

    def _check_size(self, unpacked: int) -> None:
        """Judged against what lies on disk, so that nesting gains nothing."""
        if unpacked > self._allowance:
            raise limits.PastLimit("The zip unpacks to more than {} times its size", limits.HIGHEST_RATIO)
        if self._unpacked + unpacked > limits.LARGEST_UNPACKED:
            raise limits.PastLimit("The zip unpacks to more than {} GB", limits.LARGEST_UNPACKED // limits.GIGABYTE)
        self._allowance -= unpacked
        self._unpacked += unpacked

    def _open(self, file: File) -> zipfile.ZipFile:
        if file.disk_path:
            return open_zip(partial(io.FileIO, file.disk_path), 0, file.size)
        start = self._inner_zips.seek(0, io.SEEK_END)
        with file.open() as stream:
            shutil.copyfileobj(stream, self._inner_zips)
        return open_zip(lambda: nullcontext(self._inner_zips), start, self._inner_zips.tell() - start)

    @cached_property
    def _inner_zips(self) -> IO[bytes]:
        """Copies of the zips within zips, one after the other, as a packed stream cannot seek."""
        return self._open_files.enter_context(tempfile.TemporaryFile(dir=self._meter.scratch))

    def _add_unreadable(self, name: str, folder: Folder, reason: QeraError) -> None:
        def refuse() -> IO[bytes]:
            raise reason

        File(name, folder, 0, refuse, self._meter)


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name in _CLUTTER


def _natural(name: str) -> str:
    """Sorts part 2 before part 10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name)
