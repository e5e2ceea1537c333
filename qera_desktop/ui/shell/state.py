"""What the window remembers of itself until the next start. It holds numbers and dates, and no word of a source."""

from collections.abc import Collection
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Annotated, Self

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from qera_desktop.library.conversations import Conversation
from qera_desktop.pipeline.results import Mode
from qera_desktop.records import Scope
from qera_desktop.ui.shell.columns import WIDTHS

_FILE = "window.json"
_Lines = Annotated[float, Meta(gt=0, le=1000)]


class WindowState(Struct, frozen=True, kw_only=True):
    geometry: bytes = b""
    widths: tuple[_Lines, _Lines] = WIDTHS
    panel: bool = True
    mode: Mode = "full"
    conversation: int | None = None
    ticked: tuple[int, ...] | None = None
    """None is all sources, with whatever the command line imports meanwhile."""
    start: date | None = None
    end: date | None = None

    def at(self, conversation: int | None, scope: Scope, sources: Collection[int]) -> Self:
        whole = not conversation and scope.sources == tuple(sources)
        ticked = None if whole else scope.sources
        return replace(self, conversation=conversation, ticked=ticked, start=scope.start, end=scope.end)

    def scope(self, sources: Collection[int], saved: Conversation | None) -> Scope:
        """Among the `sources` that there are now. Threads have names, so they come from the conversation alone."""
        ticked = tuple(id for id in sources if id in (self.ticked or ()))
        threads = saved.scope.threads if saved and set(saved.scope.sources or ticked) == set(ticked) else None
        return Scope(ticked or None, self.start, self.end, threads)


def recall(home: Path) -> WindowState:
    try:
        return msgspec.json.decode((home / _FILE).read_bytes(), type=WindowState)
    except OSError, msgspec.DecodeError:
        return WindowState()


def remember(home: Path, memory: WindowState) -> None:
    """A full disk must not keep the window from closing, and half a file is only forgotten."""
    with suppress(OSError):
        (home / _FILE).touch(0o600)
        (home / _FILE).write_bytes(msgspec.json.encode(memory))
