"""What passes between the product and the model's process: one JSON object a line, on its standard streams."""

import json
from typing import Literal

from msgspec import Struct, to_builtins

from qera_desktop.engine.model import Attended, Prompt, Scored, Usage, Written
from qera_desktop.errors import ModelLost

NO_MEMORY = "There is not enough memory for this model. Close other programs or use a smaller model."
WORKER_FLAG = "--model-process"


class BackEndError(ModelLost):
    """llama.cpp could not load or compute. If it was using a GPU, the CPU may yet do."""


class Setup(Struct, frozen=True):
    """The first line that the model's process gets."""

    path: bytes
    cache: bytes | None
    cache_bytes: int
    forgotten: str
    use_gpu: bool


class Status(Struct, frozen=True):
    gpu: str = ""
    """The GPU back end that is being tried or used."""
    runs_on: str = ""
    """Empty until the model is loaded."""
    notices: tuple[str, ...] = ()


class Call(Struct, frozen=True):
    """A new call stops the one before it. `stop` does nothing else."""

    id: int
    method: Literal["window", "count", "seconds_to_read", "read", "write", "score", "attend", "encode", "stop"]
    prompt: Prompt = Prompt(())
    tokens: int = 0
    grammar: str | None = None
    options: tuple[str, ...] = ()
    outright: bool = False
    texts: tuple[str, ...] = ()


class Reply(Struct, frozen=True, omit_defaults=True):
    """Any number with `status`, `reading` or `text`, then one with the result or an `error`."""

    id: int
    status: Status | None = None
    reading: tuple[int, int] | None = None
    text: str | None = None
    error: str | None = None
    in_back_end: bool = False
    number: int = 0
    seconds: float = 0.0
    usage: Usage = Usage()
    written: Written = Written("")
    scored: Scored = Scored(())
    attended: Attended = Attended(())
    vectors: bytes = b""
    """A row of 32-bit floats for each text."""


def as_line(message: Setup | Call | Reply) -> bytes:
    # Undecodable bytes in an argument or a file name reach Python as lone surrogates, which UTF-8 cannot carry.
    return json.dumps(to_builtins(message), ensure_ascii=False).encode(errors="replace") + b"\n"
