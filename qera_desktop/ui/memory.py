"""What the window remembers of itself until the next start. It holds numbers and dates, and no word of a source."""

from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from qera_desktop.pipeline.results import Mode
from qera_desktop.ui.columns import WIDTHS

_FILE = "window.json"
_Lines = Annotated[float, Meta(gt=0, le=1000)]


class Memory(Struct, frozen=True, kw_only=True):
    geometry: bytes = b""
    widths: tuple[_Lines, _Lines] = WIDTHS
    panel: bool = True
    mode: Mode = "full"
    conversation: int | None = None
    ticked: tuple[int, ...] | None = None
    """None is all sources, with whatever the command line imports meanwhile."""
    start: date | None = None
    end: date | None = None


def recall(home: Path) -> Memory:
    try:
        return msgspec.json.decode((home / _FILE).read_bytes(), type=Memory)
    except (OSError, msgspec.DecodeError):
        return Memory()


def remember(home: Path, memory: Memory) -> None:
    """A full disk must not keep the window from closing, and half a file is only forgotten."""
    with suppress(OSError):
        (home / _FILE).touch(0o600)
        (home / _FILE).write_bytes(msgspec.json.encode(memory))
