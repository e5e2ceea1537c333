"""One view of files, whether they lie on disk, in a zip or in pasted text."""

import io
import re
import shutil
import tempfile
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import islice
from pathlib import Path, PurePosixPath
from threading import Event
from typing import IO, Any, TextIO

import chardet

from qera_desktop.errors import Stopped
from qera_desktop.importers.archives.limits import (
    LARGEST_WHOLE,
    MEGABYTE,
    MOST_ACCENTS,
    MOST_PIECES,
    LineTooLong,
    PastLimit,
    check_lines,
)
from qera_desktop.importers.json_cursor import partial_json
from qera_desktop.library.ingest.staging import LONGEST_RECORD

HEAD_SIZE = 64 * 1024

_CHUNK = 256 * 1024
_ENCODING_SAMPLE = MEGABYTE
# With the code pages of DOS, old Macs and mainframes among the candidates, short files are misread more often.
_ENCODINGS = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO
_FENCED_JSON = re.compile(r"\s*+(```|~~~)(?i:json\w*)? *+\n\s*+(?P<json>[\[{].*\n)\1\s*", re.DOTALL)
_COMMENTED_JSON = re.compile(r"(?:\s*+//[^\n]*+)++\s*+(?P<json>[\[{].*)", re.DOTALL)
_LARGEST_WRAPPED = 16 * MEGABYTE
_PILE_OF_ACCENTS = re.compile(rb"(?<![^\0])[^\0]{%d}" % (MOST_ACCENTS + 1))


class ReadProgress:
    """Counts the bytes read in a batch, and is where reading notices a Stop."""

    def __init__(self, stop: Event, scratch: Path, on_progress: Callable[[str, int, int], None] | None) -> None:
        self.stop, self.scratch, self._on_progress = stop, scratch, on_progress
        self.done = self.total = 0

    def check(self) -> None:
        if self.stop.is_set():
            raise Stopped

    def advance(self, name: str, size: int) -> None:
        self.check()
        self.done += size
        if self._on_progress and self.total and size:
            self._on_progress(name, min(self.done, self.total), self.total)


class Folder:
    """A folder or a zip. A file dropped on its own has a nameless one to itself."""

    def __init__(self, name: str = "", parent: Folder | None = None, *, zipped: bool = False) -> None:
        self.name, self.parent, self.zipped = name, parent, zipped
        self.path: PurePosixPath = parent.path / name if parent else PurePosixPath(name)
        self.files: dict[str, File] = {}
        self.folders: dict[str, Folder] = {}
        if parent:
            parent.folders[name] = self

    def walk(self) -> Iterator[File]:
        """Every file below, the nearer ones first."""
        folders = [self]
        for folder in folders:
            yield from folder.files.values()
            folders += folder.folders.values()


class File:
    def __init__(
        self,
        name: str,
        folder: Folder,
        size: int,
        opener: Callable[[], IO[bytes]],
        meter: ReadProgress,
        disk_path: Path | None = None,
    ) -> None:
        self.name, self.folder, self.size, self.disk_path = name, folder, size, disk_path
        self._opener, self._meter = opener, meter
        self._counted = 0
        folder.files[name] = self

    @property
    def path(self) -> PurePosixPath:
        """From the dropped file, folder or zip downwards. It is a label, and is never opened."""
        return self.folder.path / self.name

    @property
    def title(self) -> str:
        """The name without its ending."""
        return re.sub(r"(?<=.)\.[A-Za-z]\w{0,5}$", "", self.name)

    @cached_property
    def head(self) -> bytes:
        """The first bytes, for recognising the format."""
        with self._opener() as stream:
            return stream.read(HEAD_SIZE)

    @cached_property
    def head_text(self) -> str:
        """The head as text, with "\\n" for every line end. Empty for a binary file. Its last line may be cut short."""
        encoding = encoding_of(self.head)
        if len(self.head) < HEAD_SIZE:
            # The head is the whole file, and an export can have very many such.
            self.encoding = encoding or "utf-8"
        return io.TextIOWrapper(io.BytesIO(self.head), encoding, "replace").read().lstrip("\ufeff") if encoding else ""

    @cached_property
    def head_json(self) -> Any:
        """As much of a JSON file as its head holds, with the open lists and objects closed. None for other files."""
        return partial_json(self.head_text)

    @cached_property
    def encoding(self) -> str:
        with self._opener() as stream:
            return encoding_of(stream.read(_ENCODING_SAMPLE)) or "utf-8"

    def starts_with(self, *signatures: bytes) -> bool:
        """Cheaper than `head`, where most files will not match."""
        with self._opener() as stream:
            return stream.read(max(map(len, signatures))).startswith(signatures)

    def unwrap_json(self) -> None:
        """JSON that was copied by hand can stand in a Markdown fence, or below a comment. Lines keep their numbers."""
        if self.size <= _LARGEST_WRAPPED and self.head_text.lstrip().startswith(("```", "~~~", "//")):
            text = self.read_text()
            found = _FENCED_JSON.fullmatch(text) or (self.name.endswith(".json") and _COMMENTED_JSON.fullmatch(text))
            if found and not re.search("\n(?:```|~~~)", found["json"]):
                data = ("\n" * text.count("\n", 0, found.start("json")) + found["json"]).encode()
                self.size, self.encoding, self._opener = len(data), "utf-8", partial(io.BytesIO, data)
                self.forget_head()

    def forget_head(self) -> None:
        for name in ("head", "head_text", "head_json"):
            vars(self).pop(name, None)

    def open(self) -> io.BufferedReader:
        """The bytes from the start. Reading them reports progress, and raises Stopped when the user cancels."""
        return io.BufferedReader(_Watched(self._opener(), self.reached), _CHUNK)

    def open_text(self, newline: str | None = None) -> TextIO:
        return io.TextIOWrapper(self.open(), self.encoding, "replace", newline)

    def blocks(self, newline: str | None = None) -> Iterator[str]:
        """The text in large pieces that each end with a line. An accent is joined to its letter, as it is typed."""
        with self.open_text(newline) as stream:
            while block := stream.read(_CHUNK):
                rest = stream.readline(LONGEST_RECORD)
                if len(rest) == LONGEST_RECORD:
                    raise LineTooLong
                yield _composed(block + rest).replace("\0", "")

    def lines(self) -> Iterator[str]:
        """Without their line ends."""
        for block in self.blocks():
            yield from block.removesuffix("\n").split("\n")

    def all_lines(self) -> list[str]:
        """For a format that cannot be streamed."""
        self.check_fits_in_memory()
        lines = list(islice(self.lines(), MOST_PIECES + 1))
        check_lines(len(lines))
        return lines

    def read_text(self) -> str:
        """The whole text, for a format that cannot be streamed."""
        self.check_fits_in_memory()
        with self.open_text() as stream:
            return stream.read()

    def check_fits_in_memory(self) -> None:
        if self.size > LARGEST_WHOLE:
            raise PastLimit(
                "It must be read whole and has more than {} MB", LARGEST_WHOLE // MEGABYTE, "Export it in parts."
            )

    @contextmanager
    def private_copy(self, *suffixes: str) -> Iterator[Path]:
        """A real path to a copy, so that a database engine cannot touch the original.

        Files whose names add one of the `suffixes`, such as "-wal", are copied beside it where they exist.
        """
        with tempfile.TemporaryDirectory(dir=self._meter.scratch) as folder:
            for suffix in ("", *suffixes):
                original = self.disk_path and Path(f"{self.disk_path}{suffix}")
                if file := self.folder.files.get(self.name + suffix):
                    opener: Callable[[], IO[bytes]] = file.open
                elif original and original.is_file():
                    opener = partial(io.FileIO, original)
                else:
                    continue
                with opener() as source, Path(folder, f"copy{suffix}").open("wb") as copy:
                    shutil.copyfileobj(source, copy)
            yield Path(folder, "copy")

    def reached(self, position: int) -> None:
        """Progress is the furthest point read, so a second pass does not count twice."""
        self._meter.advance(self.name, max(0, position - self._counted))
        self._counted = max(self._counted, position)


class _Watched(io.RawIOBase):
    def __init__(self, stream: IO[bytes], reached: Callable[[int], None]) -> None:
        self._stream, self._reached, self._position = stream, reached, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        self._reached(self._position)
        return len(data)

    def close(self) -> None:
        self._stream.close()
        super().close()


def _composed(text: str) -> str:
    if text.isascii() or unicodedata.is_normalized("NFC", text):
        return text
    if _PILE_OF_ACCENTS.search(bytes(map(unicodedata.combining, text))):
        raise PastLimit("It has a letter with more than {} accents", MOST_ACCENTS)
    return unicodedata.normalize("NFC", text)


def encoding_of(sample: bytes) -> str | None:
    """None for binary data."""
    found = chardet.detect(sample, encoding_era=_ENCODINGS, max_bytes=_ENCODING_SAMPLE)["encoding"]
    # The sample may end before the file's first accent.
    return "utf-8" if found == "ascii" else found
