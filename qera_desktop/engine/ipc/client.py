"""A model in a long-lived child process, so that a native crash or an out-of-memory kill spares its caller."""

import os
import weakref
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Lock, Thread

import msgspec
from msgspec.structs import replace

from qera_desktop.child_process import start_child
from qera_desktop.engine.ipc.protocol import WORKER_FLAG, BackEndError, Call, Reply, Setup, Status, as_line
from qera_desktop.engine.model import Attended, Prompt, Scored, Usage, Watch, Written
from qera_desktop.engine.models.discovery import readable_name
from qera_desktop.engine.runtime.snapshots import last_forgotten
from qera_desktop.errors import ModelError, ModelLost, QeraError, Stopped

_STOP_POLL_SECONDS = 0.05
_KILLED = -9  # How Linux and macOS end a process when memory runs out.
# A thread that waits for another spins before it sleeps. When a program takes the other's core, OpenMP's long spin
# keeps it off this one too. With no spin at all, an idle machine writes a sixth slower.
_SHORT_SPIN = {"GOMP_SPINCOUNT": "300"}


def child_environment() -> dict[str, str]:
    """The user's own OpenMP settings stand. NumPy would start a thread for each core, and use none."""
    spin = {} if "OMP_WAIT_POLICY" in os.environ else _SHORT_SPIN
    return spin | dict(os.environ) | {"OPENBLAS_NUM_THREADS": "1"}


class _Child:
    def __init__(self, setup: Setup) -> None:
        self.process = start_child(Path(__file__).with_name("worker.py"), WORKER_FLAG, environment=child_environment())
        self.closed = self.has_computed = False
        self.status = Status()
        self.replies: SimpleQueue[Reply | None] = SimpleQueue()
        self._lines: SimpleQueue[bytes | None] = SimpleQueue()
        self.send(setup)
        Thread(target=self._listen, daemon=True).start()
        Thread(target=self._speak, daemon=True).start()

    def send(self, message: Setup | Call) -> None:
        """Never waits: a prompt overfills the pipe, and the child may be too busy starting to empty it."""
        self._lines.put(as_line(message))

    def close(self) -> None:
        self.closed = True
        self.process.kill()
        self.process.wait()

    def why_it_ended(self) -> QeraError:
        if self.closed:
            return Stopped()
        # A driver that does not suit the build shows it at once.
        kind = ModelLost if self.has_computed else BackEndError
        if self.process.returncode == _KILLED:
            return kind(
                "The model stopped unexpectedly, perhaps for lack of memory. Ask again, or use a smaller model."
            )
        return kind(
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
                if (reply := msgspec.json.decode(line, type=Reply)).status:
                    self.status = reply.status
                else:
                    self.replies.put(reply)
        self._lines.put(None)
        self.process.wait()
        self.replies.put(None)


class ModelProcess:
    """Starts with the first call, and again after a crash.

    `cache` is the folder for snapshots, which may take `cache_bytes`, and for the measured throughput.
    """

    def __init__(self, path: Path, cache: Path | None = None, cache_bytes: int = 0, use_gpu: bool = True) -> None:
        self.path, self._cache = path, cache
        self._setup = Setup(bytes(path), bytes(cache) if cache else None, cache_bytes, last_forgotten(cache), use_gpu)
        self._gpu_failures: tuple[str, ...] = ()
        self._child: _Child | None = None
        self._ids = count()
        self._one_call = Lock()
        self._changing_child = Lock()

    @property
    def name(self) -> str:
        return readable_name(self.path)

    @property
    def notices(self) -> tuple[str, ...]:
        return self._gpu_failures + self._child.status.notices if self._child and self.runs_on else ()

    @property
    def runs_on(self) -> str:
        """Such as "the CPU (4 cores)". Empty until the model is loaded."""
        return self._child.status.runs_on if self._child else ""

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

    def attend(self, prompt: Prompt, watch: Watch) -> Attended:
        return self._call(Call(next(self._ids), "attend", prompt), watch).attended

    def encode(self, texts: Sequence[str], watch: Watch) -> bytes:
        """For a search model."""
        return self._call(Call(next(self._ids), "encode", texts=tuple(texts)), watch).vectors

    def catch_up_with_erasures(self) -> None:
        """After another process has erased a source, a child may hold its text, and stores no snapshots. So it ends."""
        if (mark := last_forgotten(self._cache)) != self._setup.forgotten:
            self.close()
            self._setup = replace(self._setup, forgotten=mark)

    def close(self) -> None:
        """Frees the model's memory. Any thread may call it, and a call under way then raises Stopped."""
        with self._changing_child:
            if self._child:
                self._child.close()

    def _call(self, call: Call, watch: Watch) -> Reply:
        while not watch.stop.is_set():
            if self._one_call.acquire(timeout=_STOP_POLL_SECONDS):
                try:
                    return self._on_gpu_or_cpu(call, watch)
                finally:
                    self._one_call.release()
        raise Stopped

    def _on_gpu_or_cpu(self, call: Call, watch: Watch) -> Reply:
        child, spoken = self._living_child(), []

        def on_text(piece: str) -> None:
            spoken.append(piece)
            watch.on_text(piece)

        try:
            return self._exchange(child, call, replace(watch, on_text=on_text))
        except BackEndError:
            if not child.status.gpu or child.closed:
                raise
            child.close()
            self._setup = replace(self._setup, use_gpu=False)
            self._gpu_failures = (f"The model failed on the GPU ({child.status.gpu}), so it runs on the CPU.",)
            if spoken:  # The caller would hear the start of the reply twice.
                raise
        return self._exchange(self._living_child(), call, watch)

    def _living_child(self) -> _Child:
        with self._changing_child:
            if self._child is None or self._child.process.poll() is not None:
                try:
                    self._child = _Child(self._setup)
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
                raise (BackEndError if reply.in_back_end else ModelError)(reply.error)
            else:
                child.has_computed |= call.method in ("write", "score", "attend") or bool(reply.usage.prompt_tokens)
                return reply
        raise Stopped
