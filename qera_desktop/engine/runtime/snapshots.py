"""Snapshots on disk. Several processes may share the folder, and any file may vanish at any moment.

A file holds llama.cpp's state, the tokens, their number, and a checksum of all that.
"""

import os
import shutil
import time
from array import array
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from xxhash import xxh3_64

from qera_desktop.engine.model import Tokens
from qera_desktop.errors import QeraError
from qera_desktop.folders import atomic_write, private_folder

_LAST_FORGOTTEN = "forgotten"
_LEFT_FREE_BYTES = 1 << 30
_ABANDONED_SECONDS = 120
_PATIENCE_SECONDS = 10
_TOKEN_BYTES = _COUNT_BYTES = 4
_CHECKSUM_BYTES = 8


def forget_snapshots(cache: Path) -> None:
    """Erases every snapshot. A model that was opened before this may still hold the text, so it stores no more."""
    try:
        _erase(private_folder(cache))  # On a full disk, this makes room for the mark.
        with atomic_write(cache / _LAST_FORGOTTEN) as draft:
            draft.write_text(uuid4().hex)
        _erase(cache)
    except OSError as error:
        raise QeraError(
            f"The snapshots in {cache} could not be erased: {error.strerror}. Check the disk, and try again."
        ) from error


def last_forgotten(cache: Path | None) -> str:
    """A mark that changes with each `forget_snapshots`."""
    with suppress(OSError):
        return (cache / _LAST_FORGOTTEN).read_bytes().hex() if cache else ""
    return ""


def digest(*parts: object) -> str:
    return xxh3_64(ascii(parts).encode()).hexdigest()


class Snapshots:
    def __init__(self, folder: Path | None, limit: int, owner: str, version: str, forgotten: str) -> None:
        """Those of the same `owner` and another `version` are stale. `forgotten` is the mark that the caller saw."""
        self._folder, self._limit, self._forgotten = folder, limit, forgotten
        self._stem = f"{owner}-{version}"
        self._tokens: dict[Path, Tokens] = {}
        with suppress(OSError):
            for path in self._files(f"{owner}-*.snapshot"):
                if not path.name.startswith(self._stem):
                    path.unlink(missing_ok=True)
            self._trim(limit)

    def held(self) -> list[Tokens]:
        paths = self._files(f"{self._stem}-*.snapshot")
        self._tokens = {path: self._tokens.get(path) or self._tokens_in(path) for path in paths}
        return list(filter(None, self._tokens.values()))

    def touch(self, tokens: Tokens) -> bool:
        """Marks it as just used, if it is there."""
        with suppress(OSError):
            os.utime(self._path(tokens), ns=(time.time_ns(),) * 2)
            return True
        return False

    def load(self, tokens: Tokens, restore: Callable[[Path], bool]) -> bool:
        with suppress(OSError):
            with (path := self._path(tokens)).open("rb") as file:
                sound = _checksum(file, os.fstat(file.fileno()).st_size - _CHECKSUM_BYTES) == file.read()
            if sound and restore(path):
                self.touch(tokens)
                return True
        self.discard(tokens)
        return False

    def store(self, tokens: Tokens, size: int, write: Callable[[Path], int]) -> bool:
        """Nothing waits for the disk itself: the checksum catches a file that a power cut has torn."""
        ending = array("i", tokens).tobytes() + len(tokens).to_bytes(_COUNT_BYTES, "little")
        with suppress(OSError):
            path = self._path(tokens)
            if not self._may_store or not self._make_room(path.parent, size + len(ending) + 64):
                return False
            with atomic_write(path, durable=False) as draft:
                written = write(draft)
                with draft.open("r+b") as file:
                    if not written or file.seek(0, os.SEEK_END) != written:
                        raise OSError("The disk is full.")
                    file.write(ending)
                    file.write(_checksum(file, written + len(ending)))
            # Asked after the file is in place: either this sees the new mark, or the eraser sees the file.
            if self._may_store:
                self._trim(self._limit)
                return True
            path.unlink()
        return False

    def discard(self, tokens: Tokens) -> None:
        with suppress(OSError):
            self._path(tokens).unlink()

    @property
    def _may_store(self) -> bool:
        return last_forgotten(self._folder) == self._forgotten

    def _path(self, tokens: Tokens) -> Path:
        if not self._folder:
            raise FileNotFoundError
        return self._folder / f"{self._stem}-{digest(tokens)}.snapshot"

    def _files(self, pattern: str) -> list[Path]:
        return list(self._folder.glob(pattern)) if self._folder else []

    def _tokens_in(self, path: Path) -> Tokens:
        with suppress(OSError, ValueError), path.open("rb") as file:
            end = file.seek(-_COUNT_BYTES - _CHECKSUM_BYTES, os.SEEK_END)
            size = min(int.from_bytes(file.read(_COUNT_BYTES), "little") * _TOKEN_BYTES, end, 1 << 22)
            file.seek(end - size)
            if self._path(tokens := tuple(array("i", file.read(size)))) == path:
                return tokens
        with suppress(OSError):
            path.unlink()
        return ()

    def _make_room(self, folder: Path, size: int) -> bool:
        used = sum(status.st_size for _, status in self._listed("*.snapshot"))
        room = min(self._limit, used + shutil.disk_usage(private_folder(folder)).free - _LEFT_FREE_BYTES) - size
        if room >= 0:
            self._trim(room)
        return room >= 0

    def _trim(self, room: int) -> None:
        """Deletes the least recently used, and the drafts of processes that were killed."""
        doomed = [path for path, status in self._listed("*.part") if time.time() - status.st_mtime > _ABANDONED_SECONDS]
        for path, status in sorted(self._listed("*.snapshot"), key=lambda listed: -listed[1].st_mtime_ns):
            room -= status.st_size
            if room < 0:
                doomed.append(path)
        for path in doomed:
            with suppress(OSError):
                path.unlink()

    def _listed(self, pattern: str) -> Iterator[tuple[Path, os.stat_result]]:
        for path in self._files(pattern):
            with suppress(FileNotFoundError):
                yield path, path.stat()


def _checksum(file: BinaryIO, length: int) -> bytes:
    """Of the file's first bytes, after which it leaves the file."""
    checksum = xxh3_64()
    file.seek(0)
    while length > 0 and (chunk := file.read(min(length, 1 << 18))):
        checksum.update(chunk)
        length -= len(chunk)
    return checksum.digest()


def _erase(cache: Path) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    for path in [*cache.glob("*.snapshot.part"), *cache.glob("*.snapshot")]:
        while True:
            try:
                path.unlink(missing_ok=True)
                break
            except PermissionError:  # Windows refuses while another process has the file open.
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.05)
