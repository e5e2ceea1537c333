"""Whether a file can answer questions on this computer, told from its header before anything is loaded."""

import re
from pathlib import Path
from typing import Literal

from msgspec import Struct

from qera_desktop.engine.models.catalog import size_in_words
from qera_desktop.engine.models.header import Damaged, Header, NotGguf, UnknownVersion, read_header
from qera_desktop.engine.models.ollama_format import STANDARD_COPY, loads_only_in_ollama
from qera_desktop.engine.models.recommendation import lack_of_memory

PART = re.compile(r"-\d{5}-of-(\d{5})(?=(?:\.gguf)?$)", re.IGNORECASE)
"""How llama.cpp names the files of a split model, and finds one from another."""
_FOR_CHAT = 'Choose a chat model: its name often has "instruct" or "chat" in it.'
_AGAIN = "Download it again, or wait if it is still being copied."
_OLLAMA_ONLY = f"is in a form that only Ollama can load. {STANDARD_COPY}"


class ModelProblem(Struct, frozen=True):
    kind: Literal["broken", "other_job", "ollama_only", "no_chat", "too_large"]
    """A file for an `other_job` is sound, but was never meant to write text."""
    words: str
    """Completes a sentence that begins with the file's name."""


def parts_of(path: Path) -> list[Path]:
    """Every file of the model, whether it is there or not. llama.cpp is given the first."""
    if not (part := PART.search(path.name)) or not int(part[1]):
        return [path]
    numbers = range(1, int(part[1]) + 1)
    return [path.with_name(PART.sub(f"-{number:05}-of-{part[1]}", path.name)) for number in numbers]


def flaw_of(path: Path) -> ModelProblem | None:
    parts = parts_of(path)
    if len(parts) > 1 and (missing := [part for part in parts if not part.exists()]):
        more = f" and {len(missing) - 1} more are" if missing[1:] else " is"
        return ModelProblem(
            "broken",
            f"is one of {len(parts)} parts of a model, and {missing[0].name}{more} missing. "
            "Put all the parts in one folder.",
        )
    headers = []
    for part in parts:
        if isinstance(header := _whole_header(part), str):
            return ModelProblem("broken", header if part == path else f"has a part, {part.name}, that {header}")
        headers.append(header)
    if (count := headers[0].number("split.count")) > len(parts):
        return ModelProblem(
            "broken",
            f"is one of {count} parts of a model. Put all the parts in one folder, under their original names.",
        )
    if job := _other_job(headers):
        return ModelProblem("other_job", f"is {job}, so it cannot answer questions. {_FOR_CHAT}")
    # Such a file often has no template either, as Ollama brings its own.
    if loads_only_in_ollama(headers[0]):
        return ModelProblem("ollama_only", _OLLAMA_ONLY)
    if not headers[0].facts.get("tokenizer.chat_template"):
        return ModelProblem("no_chat", f"is not set up for conversation: it has no chat template. {_FOR_CHAT}")
    lack = lack_of_memory(sum(header.size for header in headers))
    return ModelProblem("too_large", lack) if lack else None


def _whole_header(path: Path) -> Header | str:
    """The header of a file that is all there, or else what is wrong with the file."""
    try:
        if path.exists() and not path.is_file():
            return "is not a file. Choose the model's own file, whose name ends in .gguf."
        if not (size := path.stat().st_size):
            return f"is empty. {_AGAIN}"
        header = read_header(path)
    except OSError as error:
        return f"could not be opened ({error.strerror}). Check that it is still there and that you may read it."
    except NotGguf:
        return "is not a model in the GGUF format, the only one that QERA runs. Download the model's GGUF version."
    except UnknownVersion:
        return "is in a version of the GGUF format that QERA cannot read. Download a current copy of the model."
    except Damaged:
        return f"is damaged or cut off. {_AGAIN}"
    # The rest of a file that only Ollama loads would be of no use.
    if size < header.size and not loads_only_in_ollama(header):
        return f"is cut off: the last {size_in_words(header.size - size)} of it are missing. {_AGAIN}"
    return header


def _other_job(headers: list[Header]) -> str | None:
    first = headers[0]
    architecture, kind = str(first.facts.get("general.architecture")), first.facts.get("general.type")
    if kind == "adapter" or "adapter.type" in first.facts:
        return "an add-on that adjusts another model (a LoRA adapter)"
    if kind in ("mmproj", "projector") or architecture == "clip":
        return "an add-on that lets another model see pictures (a vision projector)"
    reads_both_ways = not first.number(f"{architecture}.attention.causal", 1)
    if first.number(f"{architecture}.pooling_type") > 0 or reads_both_ways or "bert" in architecture:
        return "a model for comparing texts (an embedding model)"
    if "tokenizer.ggml.model" not in first.facts:
        return "a model for something other than text"
    if not any(header.tensors for header in headers):
        return "only a model's vocabulary"
    return None
