"""Reads what a GGUF file says of itself. The `gguf` package's reader takes seconds, as it builds every token."""

import mmap
import struct
from functools import lru_cache
from math import prod
from pathlib import Path

from msgspec import Struct

MAGIC = b"GGUF"
_VERSIONS = (2, 3)
# A vocabulary of 260,000 tokens takes 15 MB. The limit keeps a damaged count from walking through gigabytes.
_LONGEST = 128 << 20
_NUMBERS = {0: "B", 1: "b", 2: "H", 3: "h", 4: "I", 5: "i", 6: "f", 7: "?", 10: "Q", 11: "q", 12: "d"}
_TEXT, _ARRAY = 8, 9
_MOST_DIMENSIONS = 4


class Header(Struct, frozen=True):
    facts: dict[str, str | float]
    """The metadata, less its arrays."""
    shapes: dict[str, tuple[int, ...]]
    """Of the tensors, by name."""
    size: int
    """How long the file must be to hold its tensors."""

    @property
    def tensors(self) -> int:
        return len(self.shapes)

    def number(self, key: str, default: int = 0) -> int:
        value = self.facts.get(key)
        return value if isinstance(value, int) else default


class NotGguf(Exception):
    pass


class UnknownVersion(Exception):
    pass


class Damaged(Exception):
    pass


def read_header(path: Path) -> Header:
    """Raises NotGguf, UnknownVersion, Damaged or OSError."""
    status = path.stat()
    return _read(path, status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=256)
def _read(path: Path, size: int, changed: int) -> Header:
    with path.open("rb") as file:
        if file.read(len(MAGIC)) != MAGIC:
            raise NotGguf
        with mmap.mmap(file.fileno(), min(size, _LONGEST), access=mmap.ACCESS_READ) as data:
            try:
                return _Reader(data).header()
            except struct.error, KeyError, OverflowError:
                raise Damaged from None


class _Reader:
    def __init__(self, data: mmap.mmap) -> None:
        self._data, self._at = data, len(MAGIC)

    def header(self) -> Header:
        if self._number("I") not in _VERSIONS:
            raise UnknownVersion
        tensors, facts = self._count(), {}
        for _ in range(self._count()):
            key, kind = self._text(), self._number("I")
            if not key:
                raise Damaged
            if kind == _ARRAY:
                self._skip_array()
            else:
                facts[key] = self._text() if kind == _TEXT else self._number(_NUMBERS[kind])
        shapes, weights = {}, 0
        for _ in range(tensors):
            name, shape, end = self._tensor()
            shapes[name], weights = shape, max(weights, end)
        alignment = facts.get("general.alignment", 32)
        if not isinstance(alignment, int) or alignment < 1:
            raise Damaged
        return Header(dict(facts), shapes, self._at + (-self._at % alignment + weights if tensors else 0))

    def _tensor(self) -> tuple[str, tuple[int, ...], int]:
        """Its name, its shape and where its data ends."""
        from gguf import GGML_QUANT_SIZES

        name, dimensions = self._text(), self._number("I")
        if not name or dimensions > _MOST_DIMENSIONS:
            raise Damaged
        shape = tuple(self._number("Q") for _ in range(dimensions))
        # llama.cpp may know a newer type than this table does, so such a tensor is left for it to judge.
        block, size = GGML_QUANT_SIZES.get(self._number("I"), (1, 0))  # type: ignore[call-overload]
        return name, shape, int(self._number("Q") + prod(shape) // block * size)

    def _skip_array(self) -> None:
        kind, count = self._number("I"), self._count()
        if kind == _TEXT:
            data, at, length = self._data, self._at, struct.Struct("<Q").unpack_from
            for _ in range(count):
                at += 8 + length(data, at)[0]
            self._at = at
        else:
            self._at += count * struct.calcsize("<" + _NUMBERS[kind])

    def _text(self) -> str:
        length = self._count()
        self._at += length
        return self._data[self._at - length : self._at].decode(errors="replace")

    def _count(self) -> int:
        count = self._number("Q")
        if count > len(self._data) - self._at:
            raise Damaged
        return count

    def _number(self, form: str) -> int:
        value: int = struct.unpack_from("<" + form, self._data, self._at)[0]
        self._at += struct.calcsize("<" + form)
        return value
