"""Opens zips without believing what their headers say."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from itertools import pairwise
from operator import attrgetter
from typing import IO, Any

from qera_desktop.errors import QeraError
from qera_desktop.importers.archives import limits

READ_ERRORS = (OSError, EOFError, zipfile.BadZipFile, zlib.error, NotImplementedError)

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_INDEX_ENTRY, _SMALLEST_INDEX_ENTRY = b"PK\x01\x02", 46


class TooManyFiles(limits.PastLimit):
    """Refuses the whole of what was dropped, not just the zip at hand."""

    def __init__(self) -> None:
        super().__init__("It holds more than {} files and folders", limits.MOST_FILES)


def explain_read_error(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"It cannot be read: {error.strerror}."
    if isinstance(error, NotImplementedError):
        return "The zip is packed in a way that cannot be read here. Unpack it, and import the folder."
    return "The zip is damaged or cut off. Download or export it again."


def open_zip(holder: Callable[[], AbstractContextManager[IO[bytes]]], start: int, size: int) -> zipfile.ZipFile:
    """The zip that takes up `size` bytes of a file. None of its entries can give more than its header declares."""
    try:
        archive = zipfile.ZipFile(_Stretch(holder, start, size))
    except UnicodeDecodeError as error:
        raise zipfile.BadZipFile from error
    entries = sorted(archive.infolist(), key=attrgetter("header_offset"))
    if any(entry.flag_bits & _ENCRYPTED for entry in entries):
        raise QeraError("The zip is encrypted. Unpack it with its password, and import the folder.")
    # Python unpacks bzip2 and LZMA with no bound on what a single read gives.
    if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
        raise NotImplementedError
    if any(first.header_offset + first.compress_size >= second.header_offset for first, second in pairwise(entries)):
        raise QeraError("The zip is damaged: its entries overlap. Download or export it again.")
    return archive


def check_declared_sizes(archive: zipfile.ZipFile) -> None:
    """Python stops at an entry's declared size, but another reader would go on. Asking for a byte more tells."""
    for entry in archive.infolist():
        declared = entry.file_size
        entry.file_size += 1
        try:
            stream = archive.open(entry)
        except ValueError as error:
            raise zipfile.BadZipFile from error
        with stream:
            if sum(map(len, iter(partial(stream.read, limits.MEGABYTE), b""))) > declared:
                raise zipfile.BadZipFile


def steps_to(entry: zipfile.ZipInfo) -> list[str]:
    """The entry's folders and name, without any step that leads out of the zip."""
    return [step for step in re.split(r"[/\\]", limits.checked_name(_name(entry))) if step not in ("", ".", "..")]


def _name(entry: zipfile.ZipInfo) -> str:
    """Phones and Macs write UTF-8 names without setting the flag that says so."""
    if entry.flag_bits & _UTF8_NAME:
        return entry.filename
    try:
        return entry.filename.encode("cp437").decode()
    except UnicodeError:
        return entry.filename


class _Stretch(io.RawIOBase):
    """Holds no file open between reads, as a folder can have more zips than the system allows open files."""

    def __init__(self, holder: Callable[[], AbstractContextManager[IO[bytes]]], start: int, size: int) -> None:
        self._holder, self._start, self._size = holder, start, size
        self._at = self._ahead_from = 0
        self._ahead = b""

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        at = offset + (0, self._at, self._size)[whence]
        if at < 0:
            raise OSError
        self._at = at
        return at

    def tell(self) -> int:
        return self._at

    def read(self, size: int = -1) -> Any:
        left = max(0, self._size - self._at)
        size = left if size < 0 else min(size, left)
        # Only the list of entries is read in so large a piece, whatever number of them the zip declares.
        if size > limits.LARGEST_ZIP_INDEX:
            raise limits.PastLimit(
                "The zip's list of files takes more than {} MB", limits.LARGEST_ZIP_INDEX // limits.MEGABYTE
            )
        data = self._fetch(size) if size else b""
        if size > limits.MOST_FILES * _SMALLEST_INDEX_ENTRY and data.count(_INDEX_ENTRY) > limits.MOST_FILES:
            raise TooManyFiles
        self._at += len(data)
        return data

    def _fetch(self, size: int) -> bytes:
        offset = self._at - self._ahead_from
        if 0 <= offset <= len(self._ahead) - size:
            return self._ahead[offset : offset + size]
        with self._holder() as stream:
            stream.seek(self._start + self._at)
            data = stream.read(max(size, io.DEFAULT_BUFFER_SIZE))
        self._ahead, self._ahead_from = data[: io.DEFAULT_BUFFER_SIZE], self._at
        return data[:size]
