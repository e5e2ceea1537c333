"""One digest of all that a run's answers depend on."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import msgspec

import qera_desktop
from qera_desktop.engine.ipc.client import ModelProcess
from qera_desktop.engine.model import Model


def model_identity(model: Model) -> str:
    return _hashed(_contents(model.path)) if isinstance(model, ModelProcess) else model.name


def fingerprint(settings: object, tasks: Path, files: Iterable[Path]) -> str:
    code = _contents(Path(qera_desktop.__file__).parent)
    return _hashed([settings, code, _contents(tasks), [_contents(path) for path in dict.fromkeys(files)]])


def _hashed(parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()


def _contents(path: Path) -> list[tuple[bytes, str]]:
    """The digest of a file, or of each file in a folder. Where it lies plays no part."""
    paths = sorted(path.rglob("*")) if path.is_dir() else [path]
    named = [(each.relative_to(path), each) for each in paths if each.is_file()]
    return [(bytes(name), _digest(each)) for name, each in named if "__pycache__" not in name.parts]


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""  # Whatever needs the file says why it cannot be read.
