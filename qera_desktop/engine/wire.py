"""What passes between the product and the model's process: one JSON object a line, on its standard streams."""

import json
from typing import Literal

from msgspec import Struct, to_builtins

from qera_desktop.engine.model import Prompt, Scored, Usage, Written

NO_MEMORY = "There is not enough memory for this model. Close other programs or use a smaller model."


class Call(Struct, frozen=True):
    """A new call stops the one before it. `stop` does nothing else."""

    id: int
    method: Literal["window", "count", "seconds_to_read", "read", "write", "score", "stop"]
    prompt: Prompt = Prompt(())
    tokens: int = 0
    grammar: str | None = None
    options: tuple[str, ...] = ()
    outright: bool = False


class Reply(Struct, frozen=True, omit_defaults=True):
    """Any number with `reading` or `text`, then one with the result or an `error`."""

    id: int
    reading: tuple[int, int] | None = None
    text: str | None = None
    error: str | None = None
    number: int = 0
    seconds: float = 0.0
    usage: Usage = Usage()
    written: Written = Written("")
    scored: Scored = Scored(())


def as_line(message: Call | Reply) -> bytes:
    # Undecodable bytes in an argument or a file name reach Python as lone surrogates, which UTF-8 cannot carry.
    return json.dumps(to_builtins(message), ensure_ascii=False).encode(errors="replace") + b"\n"
