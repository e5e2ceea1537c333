"""Everything that the command line prints goes through here, so that users' text stays text."""

import os
import re
import stat
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import islice

# Control characters, and the overrides that make a line read backwards.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202d\u202e]")
# JSON leaves these raw, though a terminal obeys the first and line readers split at both. Two patterns are quicker
# than one, because each begins with a fixed byte.
_RAW_IN_JSON = (re.compile(rb"\xc2[\x80-\x9f]"), re.compile(rb"\xe2\x80[\xa8\xa9\xad\xae]"))
_BATCH = 1000
_WIDEST_COLUMN = 48


def harmless(text: str) -> str:
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str) -> str:
    return " ".join(text.split())


def hanging(text: str) -> str:
    """Indents all lines but the first, so that none can pass for an entry of its own."""
    return "\n      ".join(text.splitlines())


def writes_to_file() -> bool:
    with suppress(OSError):
        return stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode)
    return False


def say(*lines: str) -> None:
    say_all(lines)


def say_all(lines: Iterable[str]) -> None:
    lines = iter(lines)
    while batch := list(islice(lines, _BATCH)):
        print(harmless("\n".join(batch)), flush=True)


def remark(message: str) -> None:
    """One line on standard error."""
    print(harmless(one_line(message)), file=sys.stderr, flush=True)


def complain(message: str) -> None:
    remark(f"qera: {message}")


def say_json(items: Iterable[object]) -> None:
    """A line of JSON for each item, written as they come."""
    from msgspec.json import Encoder

    encoder, items = Encoder(decimal_format="number", enc_hook=str), iter(items)
    while batch := list(islice(items, _BATCH)):
        lines = encoder.encode_lines(batch)
        for pattern in _RAW_IN_JSON:
            lines = pattern.sub(lambda found: b"\\u%04x" % ord(found[0].decode()), lines)
        sys.stdout.buffer.write(lines)
        sys.stdout.buffer.flush()


def say_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.cells import cell_len

    table = [[harmless(one_line(str(cell))) for cell in row] for row in (headings, *rows)]
    widths = [min(max(map(cell_len, column)), _WIDEST_COLUMN) for column in zip(*table, strict=True)]
    say_all(
        "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)).rstrip()
        for row in table
    )


def when(time: datetime | None) -> str:
    return time.isoformat(" ", "minutes")[:16] if time else ""
