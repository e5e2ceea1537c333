"""The model's process. It ends as soon as its standard input closes, so it never outlives its parent."""

import os
import signal
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import TYPE_CHECKING, BinaryIO

import msgspec

from qera_desktop.engine.ipc.protocol import NO_MEMORY, WORKER_FLAG, BackEndError, Call, Reply, Setup, Status, as_line
from qera_desktop.engine.model import Watch
from qera_desktop.errors import ModelError, QeraError
from qera_desktop.folders import forbid_core_dumps

if TYPE_CHECKING:
    from qera_desktop.engine.runtime.encoder import Encoder
    from qera_desktop.engine.runtime.llama import Llama

_IDLE_SECONDS = 0.5


def serve_if_asked() -> None:
    """A frozen bundle is its own model process, so its entry script calls this first. If asked, it never returns."""
    if sys.argv[1:] != [WORKER_FLAG]:
        return
    forbid_core_dumps()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    # Native code must not print among the replies. On Windows, loading a library hangs while standard input is read.
    incoming, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    setup = msgspec.json.decode(incoming.readline(), type=Setup)
    calls: SimpleQueue[tuple[Call, Event]] = SimpleQueue()
    Thread(target=_listen, args=(incoming, calls), daemon=True).start()

    def send(reply: Reply) -> None:
        replies.write(as_line(reply))
        replies.flush()

    model = encoder = None
    while True:
        try:
            call, stop = calls.get(timeout=_IDLE_SECONDS)
        except Empty:
            with suppress(BaseException):  # The call that needs it will fail in the same way, and say so.
                if model:
                    model.prepare()
            call, stop = calls.get()
        if stop.is_set():
            continue
        watch = _watch(call, stop, send)
        try:
            if call.method == "encode":
                encoder = encoder or _load_encoder(setup)
                reply = Reply(call.id, vectors=encoder.encode(call.texts).tobytes())
            else:
                model = model or _load(setup, watch, send)
                reply = _serve(model, call, watch)
        except BaseException as error:  # A panic in a Rust library is no Exception.
            reply = Reply(call.id, error=_explain(error), in_back_end=isinstance(error, BackEndError))
        send(reply)


def _listen(incoming: BinaryIO, calls: SimpleQueue[tuple[Call, Event]]) -> None:
    stop = Event()
    try:
        for line in incoming:
            stop.set()
            stop = Event()
            if (call := msgspec.json.decode(line, type=Call)).method != "stop":
                calls.put((call, stop))
    finally:
        os._exit(0)


def _load(setup: Setup, watch: Watch, send: Callable[[Reply], None]) -> Llama:
    try:
        from qera_desktop.engine.runtime import gpu
        from qera_desktop.engine.runtime.llama import Llama
    except Exception as error:
        raise ModelError(f"The model's libraries could not be loaded ({error}). Install QERA Desktop again.") from error
    back_end = gpu.back_end() if setup.use_gpu else ""
    if not back_end:
        gpu.hide_devices()
    send(Reply(0, Status(back_end)))
    cache = Path(os.fsdecode(setup.cache)) if setup.cache else None
    model = Llama(Path(os.fsdecode(setup.path)), watch, cache, setup.cache_bytes, setup.forgotten, setup.use_gpu)
    weights = model.weights
    send(Reply(0, Status(back_end if weights.settings.gpu_layers else "", weights.runs_on, weights.notices)))
    return model


def _load_encoder(setup: Setup) -> Encoder:
    from qera_desktop.engine.runtime import gpu
    from qera_desktop.engine.runtime.encoder import Encoder

    gpu.hide_devices()
    return Encoder(Path(os.fsdecode(setup.path)))


def _explain(error: BaseException) -> str:
    if isinstance(error, QeraError):
        return str(error)
    if isinstance(error, MemoryError):
        return NO_MEMORY
    # The exception's own words are left out, because they may quote the prompt.
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{Path(frame.filename).name}, line {frame.lineno}"
    return f"The model's process ran into a bug ({type(error).__name__} in {place}). Please report it."


def _watch(call: Call, stop: Event, send: Callable[[Reply], None]) -> Watch:
    return Watch(
        stop,
        on_reading=lambda done, total: send(Reply(call.id, reading=(done, total))),
        on_text=lambda piece: send(Reply(call.id, text=piece)),
    )


def _serve(model: Llama, call: Call, watch: Watch) -> Reply:
    match call.method:
        case "window":
            return Reply(call.id, number=model.window(watch))
        case "count":
            return Reply(call.id, number=model.count(call.prompt, watch))
        case "seconds_to_read":
            return Reply(call.id, seconds=model.seconds_to_read(call.tokens, watch))
        case "read":
            return Reply(call.id, usage=model.read(call.prompt, watch))
        case "write":
            return Reply(call.id, written=model.write(call.prompt, call.tokens, watch, call.grammar))
        case "attend":
            return Reply(call.id, attended=model.attend(call.prompt, watch))
        case _:
            return Reply(call.id, scored=model.score(call.prompt, call.options, watch, call.outright))


if __name__ == "__main__":
    serve_if_asked()
