"""Ollama's folder, where manifests give names to files that go by their hashes."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

import msgspec
from msgspec import Struct

_WEIGHTS = "application/vnd.ollama.image.model"
# Ollama 0.40 keeps stand-ins in the older tree for its older versions, so the newer tree has the last word.
_TREES = ("manifests-v2", "manifests")
_OWN_HOST = re.compile(r"^(?:ollama\.com|registry\.ollama\.ai)/(?:library/)?")
_LONGEST_MANIFEST = 1 << 20


class _Layer(Struct, rename="camel"):
    media_type: str
    digest: str


class _Build(Struct):
    """One of a list's manifests."""

    digest: str = ""
    runner: str = ""


class _Manifest(Struct):
    layers: list[_Layer] | None = None
    manifests: list[_Build] | None = None


def ollama_files(folder: Path) -> list[Path]:
    """The file of each model. Of several builds, the one for llama.cpp."""
    best: dict[str, Path] = {}
    for path, name in ollama_names(folder).items():
        if os.path.isfile(path):  # noqa: PTH113  (never raises)
            best.setdefault(name, path)
    return list(best.values())


def ollama_names(folder: Path) -> dict[Path, str]:
    names: dict[Path, str] = {}
    for name, manifest in _manifests(folder):
        for path in _weights(folder, manifest):
            names.setdefault(path, name)
    return names


def _manifests(folder: Path) -> Iterator[tuple[str, _Manifest]]:
    """A manifest, or a link to one, lies at host/owner/model/tag."""
    for tree in _TREES:
        try:
            files = sorted(folder.glob(f"{tree}/*/*/*/*"))
        except OSError, ValueError:
            continue
        for file in files:
            *_, host, owner, model, tag = file.parts
            yield _OWN_HOST.sub("", f"{unquote(host)}/{owner}/{model}:{tag}").removesuffix(":latest"), _read(file)


def _weights(folder: Path, manifest: _Manifest) -> Iterator[Path]:
    builds = sorted(manifest.manifests or (), key=lambda build: build.runner != "llamacpp")
    for each in (manifest, *(_read(file) for build in builds if (file := _blob(folder, build.digest)))):
        for layer in each.layers or ():
            if layer.media_type == _WEIGHTS and (path := _blob(folder, layer.digest)):
                yield path


def _blob(folder: Path, digest: str) -> Path | None:
    return folder / "blobs" / digest.replace(":", "-") if re.fullmatch(r"sha256:[0-9a-f]+", digest) else None


def _read(file: Path) -> _Manifest:
    """One that is missing or damaged names nothing. A list also names builds that were never fetched."""
    try:
        with file.open("rb") as opened:
            return msgspec.json.decode(opened.read(_LONGEST_MANIFEST), type=_Manifest)
    except OSError, ValueError, RecursionError, msgspec.DecodeError:
        return _Manifest()
