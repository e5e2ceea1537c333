"""A model in a long-lived child process, so that a native crash or an out-of-memory kill spares its caller."""

import subprocess
import sys
import weakref
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Lock, Thread

import msgspec

from qera_desktop.engine.model import Prompt, Scored, Usage, Watch, Written
from qera_desktop.engine.wire import Call, Reply, as_line
from qera_desktop.errors import ModelError, QeraError, Stopped

_STOP_POLL_SECONDS = 0.05
_KILLED = -9  # How Linux and macOS end a process when memory runs out.


class _Child:
    def __init__(self, path: Path, cache: Path | None) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "qera_desktop.engine.worker", path, cache or ""],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self.closed = False
        self.replies: SimpleQueue[Reply | None] = SimpleQueue()
        self._lines: SimpleQueue[bytes | None] = SimpleQueue()
        Thread(target=self._listen, daemon=True).start()
        Thread(target=self._speak, daemon=True).start()

    def send(self, call: Call) -> None:
        """Never waits: a prompt overfills the pipe, and the child may be too busy starting to empty it."""
        self._lines.put(as_line(call))

    def close(self) -> None:
        self.closed = True
        self.process.kill()
        self.process.wait()

    def why_it_ended(self) -> QeraError:
        if self.closed:
            return Stopped()
        if self.process.returncode == _KILLED:
            return ModelError(
                "The model stopped unexpectedly, perhaps for lack of memory. Ask again, or use a smaller model."
            )
        return ModelError(
            f"The model stopped unexpectedly (exit status {self.process.returncode}). "
            "Ask again, or choose another model."
        )

    def _speak(self) -> None:
        assert self.process.stdin
        with suppress(OSError), self.process.stdin as pipe:  # A dead child is reported by the end of its replies.
            while line := self._lines.get():
                pipe.write(line)
                pipe.flush()

    def _listen(self) -> None:
        assert self.process.stdout
        with suppress(OSError, msgspec.DecodeError), self.process.stdout as pipe:
            for line in pipe:
                self.replies.put(msgspec.json.decode(line, type=Reply))
        self._lines.put(None)
        self.process.wait()
        self.replies.put(None)


class ModelProcess:
    """Starts with the first call, and again after a crash."""

    def __init__(self, path: Path, cache: Path | None = None, cache_bytes: int = 0, use_gpu: bool = True) -> None:
        self.path, self._cache = path, cache
        self.notices: tuple[str, ...] = ()
        self.runs_on = ""
        self._child: _Child | None = None
        self._ids = count()
        self._one_call = Lock()
        self._changing_child = Lock()

    @property
    def name(self) -> str:
        return self.path.stem

    def window(self, watch: Watch) -> int:
        return self._call(Call(next(self._ids), "window"), watch).number

    def count(self, prompt: Prompt, watch: Watch) -> int:
        return self._call(Call(next(self._ids), "count", prompt), watch).number

    def seconds_to_read(self, tokens: int, watch: Watch) -> float:
        return self._call(Call(next(self._ids), "seconds_to_read", tokens=tokens), watch).seconds

    def read(self, prompt: Prompt, watch: Watch) -> Usage:
        return self._call(Call(next(self._ids), "read", prompt), watch).usage

    def write(self, prompt: Prompt, max_tokens: int, watch: Watch, grammar: str | None = None) -> Written:
        return self._call(Call(next(self._ids), "write", prompt, max_tokens, grammar), watch).written

    def score(self, prompt: Prompt, options: Sequence[str], watch: Watch, outright: bool = False) -> Scored:
        return self._call(
            Call(next(self._ids), "score", prompt, options=tuple(options), outright=outright), watch
        ).scored

    def close(self) -> None:
        """Frees the model's memory. Any thread may call it, and a call under way then raises Stopped."""
        with self._changing_child:
            if self._child:
                self._child.close()

    def _call(self, call: Call, watch: Watch) -> Reply:
        while not watch.stop.is_set():
            if self._one_call.acquire(timeout=_STOP_POLL_SECONDS):
                try:
                    return self._exchange(self._living_child(), call, watch)
                finally:
                    self._one_call.release()
        raise Stopped

    def _living_child(self) -> _Child:
        with self._changing_child:
            if self._child is None or self._child.process.poll() is not None:
                try:
                    self._child = _Child(self.path, self._cache)
                except OSError as error:
                    raise ModelError(f"The model's process could not be started: {error.strerror}.") from error
                weakref.finalize(self, self._child.process.kill)
            return self._child

    def _exchange(self, child: _Child, call: Call, watch: Watch) -> Reply:
        child.send(call)
        try:
            return self._await(child, call, watch)
        except BaseException:
            # The caller does not wait for the child to notice; its late replies carry an old id.
            child.send(Call(next(self._ids), "stop"))
            raise

    def _await(self, child: _Child, call: Call, watch: Watch) -> Reply:
        while not watch.stop.is_set():
            try:
                reply = child.replies.get(timeout=_STOP_POLL_SECONDS)
            except Empty:
                continue
            if reply is None:
                raise child.why_it_ended()
            if reply.id != call.id:
                continue
            if reply.reading:
                watch.on_reading(*reply.reading)
            elif reply.text is not None:
                watch.on_text(reply.text)
            elif reply.error:
                raise ModelError(reply.error)
            else:
                return reply
        raise Stopped
