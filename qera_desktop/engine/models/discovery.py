"""The GGUF files that other programs keep on this computer. They are only ever read."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from qera_desktop.engine.models.ollama_store import ollama_files, ollama_names
from qera_desktop.engine.models.validate import PART

_OLLAMA_SERVICES = ("/usr/share/ollama/.ollama/models", "/var/lib/ollama", "/var/snap/ollama/common/models")
_HUB_LAYOUT = ("models--*/snapshots/*/", "models--*/snapshots/*/*/")
_NESTED = ("", "*/", "*/*/", "*/*/*/")


class Store(Struct, frozen=True):
    """A folder where a program may keep models."""

    program: str
    folder: Path
    layout: tuple[str, ...] = ("",)
    """Patterns for the subfolders that hold them."""

    def files(self) -> list[Path]:
        if self.program == "Ollama":
            return ollama_files(self.folder)
        # GPT4All downloads under that prefix.
        return [path for path in gguf_files(self.folder, self.layout) if not path.name.startswith("incomplete-")]


def stores() -> list[Store]:
    """Every system's places are tried on all of them, since a folder that is not there costs nothing."""
    home = Path.home()
    caches = [*_named("XDG_CACHE_HOME"), home / ".cache"]
    data = [*_named("XDG_DATA_HOME", "APPDATA", "LOCALAPPDATA"), home / ".local/share"]
    data += [home / "Library/Application Support", *_matches(home / ".var/app", "*/data")]
    ollama = [*_named("OLLAMA_MODELS"), home / ".ollama/models", *map(Path, _OLLAMA_SERVICES)]
    hub = [*_named("HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"), *_under(_named("HF_HOME"), "hub")]
    llama = _under([*caches, home / "Library/Caches", *_named("LOCALAPPDATA")], "llama.cpp")
    return [
        *(Store("LM Studio", folder, _NESTED) for folder in _lm_studio(home)),
        *(Store("Ollama", folder) for folder in ollama),
        *(Store("Jan", folder, _NESTED) for folder in _jan(home, data)),
        *(Store("GPT4All", folder) for folder in _gpt4all(home, data)),
        *(Store("Hugging Face", folder, _HUB_LAYOUT) for folder in [*hub, *_under(caches, "huggingface/hub")]),
        *(Store("llama.cpp", folder, ("", *_HUB_LAYOUT)) for folder in [*_named("LLAMA_CACHE"), *llama]),
    ]


def gguf_files(folder: Path, layout: Iterable[str] = ("",)) -> list[Path]:
    # Links are not resolved: a cache keeps a file under its hash, and only the link has its name.
    return [path for within in layout for path in _matches(folder, f"{within}*.[gG][gG][uU][fF]")]


def readable_name(path: Path) -> str:
    """What to call the model in a file. Ollama names its files by their hash, and Jan calls each one "model"."""
    if path.parent.name == "blobs" and (name := ollama_names(path.parent.parent).get(path)):
        return name
    stem = PART.sub("", path.stem if path.suffix.lower() == ".gguf" else path.name)
    return path.parent.name if stem == "model" and path.parent.name else stem


def _lm_studio(home: Path) -> list[Path]:
    homes = [*_paths([_text(home / ".lmstudio-home-pointer")]), home / ".lmstudio", home / ".cache/lm-studio"]
    return [*_settings(_under(homes, "settings.json"), "downloadsFolder"), *_under(homes, "models")]


def _jan(home: Path, data: list[Path]) -> list[Path]:
    homes = [*_settings(_under(data, "Jan/settings.json"), "data_folder"), *_under(data, "Jan/data"), home / "jan"]
    return [*_under(homes, "llamacpp/models"), *_under(homes, "models")]


def _gpt4all(home: Path, data: list[Path]) -> list[Path]:
    files = _under([*_named("XDG_CONFIG_HOME", "APPDATA"), home / ".config"], "nomic.ai/GPT4All.ini")
    chosen = _paths(line for file in files for line in re.findall(r"^modelPath=(.*)", _text(file), re.MULTILINE))
    return [*chosen, *_under(data, "nomic.ai/GPT4All"), home / ".cache/gpt4all"]


def _settings(files: list[Path], key: str) -> Iterator[Path]:
    for file in files:
        with suppress(msgspec.DecodeError):
            yield from _paths([str(msgspec.json.decode(_text(file), type=dict).get(key))])


def _named(*variables: str) -> list[Path]:
    return _paths(os.environ.get(variable, "") for variable in variables)


def _paths(texts: Iterable[str]) -> list[Path]:
    paths = (Path(os.path.expanduser(text.strip().strip("\"'"))) for text in texts)  # noqa: PTH111  (never raises)
    return [path for path in paths if path.is_absolute()]


def _under(folders: Iterable[Path], name: str) -> list[Path]:
    return [folder / name for folder in folders]


def _matches(folder: Path, pattern: str) -> list[Path]:
    """Another user's folder, or one on a disk that is gone, simply holds nothing."""
    try:
        return sorted(folder.glob(pattern))
    except OSError, ValueError:
        return []


def _text(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig", errors="replace")
    except OSError, ValueError:
        return ""
