"""A model whose results are kept by prompt, so that a second run pays only for the calls that have changed."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path

import msgspec
from msgspec.structs import replace

from qera_desktop.engine.model import Attended, Model, Prompt, Scored, Usage, Watch, Written
from qera_desktop.errors import QeraError, Stopped
from qera_desktop.folders import atomic_write


class CachedModel:
    """`identity` tells this model from any other. Each result is a file of its own, so runs can share the folder.

    The model is not started until a call is missing. A `read` that is kept is skipped: whichever call is then missing
    reads what it needs.
    """

    def __init__(self, model: Model, identity: str, folder: Path) -> None:
        self._model, self._identity, self._folder = model, identity, folder
        self.hits = 0
        """How many reads, replies and scores came from the folder."""

    @property
    def name(self) -> str:
        return self._model.name

    @property
    def notices(self) -> tuple[str, ...]:
        return self._model.notices

    @property
    def first_day(self) -> date:
        """When the folder was first used. Prompts hold the date, so every run with this folder asks on that day."""
        return self._kept(date, date.today, "first day")

    def window(self, watch: Watch) -> int:
        return self._call(int, lambda: self._model.window(watch), watch, "window")

    def count(self, prompt: Prompt, watch: Watch) -> int:
        return self._call(int, lambda: self._model.count(prompt, watch), watch, "count", _as_seen(prompt))

    def seconds_to_read(self, tokens: int, watch: Watch) -> float:
        return self._call(float, lambda: self._model.seconds_to_read(tokens, watch), watch, "seconds_to_read", tokens)

    def read(self, prompt: Prompt, watch: Watch) -> Usage:
        prefix = prompt.messages[: prompt.shared] or (prompt.messages, prompt.worked)
        return self._call(Usage, lambda: self._model.read(prompt, watch), watch, "read", prefix)

    def write(self, prompt: Prompt, max_tokens: int, watch: Watch, grammar: str | None = None) -> Written:
        hits, key = self.hits, (_as_seen(prompt), max_tokens, grammar)
        written = self._call(
            Written, lambda: self._model.write(prompt, max_tokens, watch, grammar), watch, "write", key
        )
        if self.hits > hits:
            watch.on_text(written.text)
        return written

    def score(self, prompt: Prompt, options: Sequence[str], watch: Watch, outright: bool = False) -> Scored:
        key = _as_seen(prompt), list(options), outright
        return self._call(Scored, lambda: self._model.score(prompt, options, watch, outright), watch, "score", key)

    def attend(self, prompt: Prompt, watch: Watch) -> Attended:
        return self._call(Attended, lambda: self._model.attend(prompt, watch), watch, "attend", _as_seen(prompt))

    def close(self) -> None:
        self._model.close()

    def _call[T](self, kind: type[T], compute: Callable[[], T], watch: Watch, *key: object) -> T:
        if watch.stop.is_set():
            raise Stopped
        return self._kept(kind, compute, [self._identity, *key])

    def _kept[T](self, kind: type[T], compute: Callable[[], T], key: object) -> T:
        path = self._folder / "calls" / f"{hashlib.sha256(msgspec.json.encode(key)).hexdigest()}.json"
        with suppress(OSError, msgspec.DecodeError):
            result = msgspec.json.decode(path.read_bytes(), type=kind)
            self.hits += kind in (Usage, Written, Scored, Attended)
            return result
        result = compute()
        try:
            with atomic_write(path) as draft:
                draft.write_bytes(msgspec.json.encode(result))
        except OSError as error:
            raise QeraError(f"The cache cannot be written to {self._folder}: {error.strerror}.") from error
        return result


def _as_seen(prompt: Prompt) -> Prompt:
    """Without what the model never sees."""
    return replace(prompt, shared=0, purpose="", lasting=True)
