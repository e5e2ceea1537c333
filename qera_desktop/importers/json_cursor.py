"""Reading JSON of any size, a value at a time. Fractions come as Decimal, with the digits that the file gives them.

Strict streaming parsers refuse what real exports hold: Telegram writes control characters as \\x1F, chat apps cut text
in the middle of an emoji, and scripts write NaN. So the standard library decodes each value, and a cursor finds them.
"""

import io
import json
import re
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from decimal import Decimal
from functools import partial
from itertools import accumulate
from typing import Any, TextIO

from qera_desktop.errors import QeraError
from qera_desktop.importers.archives.limits import DEEPEST_NESTING, LONGEST_VALUE, MOST_PIECES, PastLimit, TooDeep

_CHUNK = 256 * 1024
_ESCAPE = re.compile(r"\\[\\x]")
_SPACE = re.compile(r"\s*")
_NEXT_OBJECT = re.compile(r",\s*(?={)")
_WILD_EXPONENT = re.compile(r"[eE][-+]?\d{4}")
_LONGEST_TOKEN = len("-Infinity")
_DEPTH_STEP = dict.fromkeys(b"[{", 1) | dict.fromkeys(b"]}", -1)
_NOT_STRUCTURE = bytes(set(range(256)) - {*_DEPTH_STEP, ord('"')})


def _fraction(text: str) -> Decimal | str:
    """A number with millions of digits would take hours to round, so it stays text."""
    return text if ("e" in text or "E" in text) and _WILD_EXPONENT.search(text) else Decimal(text)


class _Decoder(json.JSONDecoder):
    """Python's own limit on nesting is the size of the thread's stack, which differs from one system to the next."""

    def raw_decode(self, s: str, idx: int = 0) -> tuple[Any, int]:
        try:
            value, end = super().raw_decode(s, idx)
        except json.JSONDecodeError as error:
            _check_nesting(s[idx : error.pos])
            raise
        except RecursionError as error:
            raise TooDeep from error
        if end - idx > 2 * DEEPEST_NESTING:
            _check_nesting(s[idx:end])
        return value, end


def _check_nesting(text: str) -> None:
    if text.count("[") + text.count("{") <= DEEPEST_NESTING:
        return
    marks = text.encode(errors="replace").replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NOT_STRUCTURE)
    outside_strings = b"".join(marks.replace(b'""', b"").split(b'"')[::2])
    if max(accumulate(map(_DEPTH_STEP.__getitem__, outside_strings)), default=0) > DEEPEST_NESTING:
        raise TooDeep


DECODER = _Decoder(parse_float=_fraction, strict=False)


class Cursor:
    def __init__(self, stream: TextIO) -> None:
        self._stream, self._text, self._at = stream, "", 0

    def at_end(self) -> bool:
        try:
            self._peek()
        except DamagedJson:
            return True
        return False

    def is_at_list(self) -> bool:
        return self._peek() == "["

    def is_at_object(self) -> bool:
        return self._peek() == "{"

    def keys(self) -> Iterator[str]:
        """Of the object ahead. The caller reads each key's value before it asks for the next key."""
        for _ in self._members("{", "}"):
            key = self.value()
            if not isinstance(key, str):
                raise DamagedJson
            self._expect(":")
            yield key

    def items(self) -> Iterator[None]:
        """Stops before each item of the list ahead, for the caller to read."""
        return self._members("[", "]")

    def values(self) -> Iterator[Any]:
        """Each item of the list ahead."""
        for _ in self.items():
            yield self.value()
            # The objects that lie whole in the buffer need none of the care that its end does.
            text, decode, next_object = self._text, DECODER.raw_decode, _NEXT_OBJECT.match
            while gap := next_object(text, self._at):
                try:
                    value, self._at = decode(text, gap.end())
                except ValueError:
                    break
                yield value

    def value(self) -> Any:
        self._peek()
        while True:
            try:
                value, end = DECODER.raw_decode(self._text, self._at)
            except ValueError as error:
                if not _may_go_on(error):
                    raise DamagedJson from error
                self._read_more()
                continue
            # A number may go on in the next chunk.
            if end + 2 < len(self._text) or not isinstance(value, int | Decimal):
                self._at = end
                return value
            try:
                self._read_more()
            except DamagedJson:
                self._at = end
                return value

    def skip(self, depth: int = 1) -> None:
        """Passes the value ahead without holding all of it."""
        if depth > DEEPEST_NESTING:
            raise TooDeep
        if self.is_at_object():
            for _ in self.keys():
                self.skip(depth + 1)
        elif self.is_at_list():
            deque(self.values(), 0)
        else:
            self.value()

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        self._expect(opening)
        if self._peek() == closing:
            self._at += 1
            return
        while True:
            yield
            if self._expect("," + closing) == closing:
                return

    def _expect(self, marks: str) -> str:
        if (mark := self._peek()) not in marks:
            raise DamagedJson
        self._at += 1
        return mark

    def _peek(self) -> str:
        while True:
            space = _SPACE.match(self._text, self._at)
            self._at = space.end() if space else self._at
            if self._at < len(self._text):
                return self._text[self._at]
            self._read_more()

    def _read_more(self) -> None:
        waiting = len(self._text) - self._at
        if waiting > LONGEST_VALUE:
            raise PastLimit("It has a JSON value of more than {} characters", LONGEST_VALUE)
        if waiting > MOST_PIECES:
            check_values(self._text)
        more = self._stream.read(max(_CHUNK, min(waiting, LONGEST_VALUE // 4)))
        if not more:
            raise DamagedJson
        if (len(more) - len(more.rstrip("\\"))) % 2:
            more += self._stream.read(1)
        if "\\x" in more:
            more = _ESCAPE.sub(lambda found: "\\u00" if found[0] == "\\x" else found[0], more)
        self._text, self._at = self._text[self._at :] + more, 0


def partial_json(text: str) -> Any:
    """The first list or object in the text, as far as it goes."""
    found: list[Any] = []
    if text.lstrip().startswith(("{", "[")):
        with suppress(DamagedJson):
            _salvage(Cursor(io.StringIO(text)), found.append, DEEPEST_NESTING)
    return found[0] if found else None


def _may_go_on(error: ValueError) -> bool:
    """Whether the text at hand merely ends too early."""
    return isinstance(error, json.JSONDecodeError) and (
        error.msg.startswith("Unterminated") or error.pos >= len(error.doc) - 2 * _LONGEST_TOKEN
    )


def check_values(text: str) -> None:
    if sum(map(text.count, ",[{")) > MOST_PIECES:
        raise PastLimit("More than {} of its JSON values would have to be held at once", MOST_PIECES)


def _salvage(cursor: Cursor, keep: Callable[[Any], None], depth: int) -> None:
    """Keeps the value ahead if it is whole, and else what stands in it before the fault."""
    with suppress(DamagedJson, TooDeep):
        return keep(cursor.value())
    if depth and cursor.is_at_list():
        items: list[Any] = []
        keep(items)
        for _ in cursor.items():
            _salvage(cursor, items.append, depth - 1)
    elif depth and cursor.is_at_object():
        members: dict[str, Any] = {}
        keep(members)
        for key in cursor.keys():  # noqa: SIM118
            # A key whose long value is cut off still tells the format.
            members[key] = None
            _salvage(cursor, partial(members.__setitem__, key), depth - 1)
    raise DamagedJson


class DamagedJson(QeraError):
    def __init__(self, where: str = "") -> None:
        super().__init__(f"The JSON is cut off or damaged{where}. Export it again.")
