"""GGUF files of a kilobyte that look right from their headers, and other programs' folders. Nothing loads them."""

import hashlib
import json

import gguf
import numpy as np

from qera_desktop.engine.models import discovery, recommendation

FOLDER_VARIABLES = (
    "QERA_MODEL_PATH XDG_CACHE_HOME XDG_DATA_HOME XDG_CONFIG_HOME APPDATA LOCALAPPDATA "
    "OLLAMA_MODELS HF_HOME HF_HUB_CACHE HUGGINGFACE_HUB_CACHE LLAMA_CACHE"
)


def write_model(path, architecture="llama", chat=True, tensors=2, per_part=0, facts=None, shapes=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    writer = gguf.GGUFWriter(path, architecture, split_max_tensors=per_part)
    writer.add_tokenizer_model("gpt2")
    writer.add_token_list(["a", "bc", "é"])
    if chat:
        writer.add_chat_template("{{ messages }}")
    for key, value in (facts or {}).items():
        writer.add_key_value(key, value, gguf.GGUFValueType.get_type(value))
    kind = gguf.GGMLQuantizationType.Q8_0
    for number in range(tensors):
        writer.add_tensor(f"t{number}", gguf.quantize(np.ones((16, 32), np.float32), kind), raw_dtype=kind)
    for name, shape in (shapes or {}).items():
        writer.add_tensor(name, np.ones(shape, np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


def write_ollama_model(folder, name="registry.ollama.ai/library/llama3.2/3b", digest="ab12", **traits):
    layers = [
        {"mediaType": "application/vnd.ollama.image.template", "digest": "sha256:00"},
        {"mediaType": "application/vnd.ollama.image.model", "digest": f"sha256:{digest}", "size": 1},
    ]
    (folder / "manifests" / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / "manifests" / name).write_text(json.dumps({"schemaVersion": 2, "layers": layers}))
    return write_model(folder / "blobs" / f"sha256-{digest}", **traits)


def write_ollama_blob(folder, manifest):
    """Stores a manifest under its hash, as Ollama 0.40 does, and returns the digest."""
    content = json.dumps({"schemaVersion": 2, **manifest}).encode()
    digest = hashlib.sha256(content).hexdigest()
    (folder / "blobs").mkdir(parents=True, exist_ok=True)
    (folder / "blobs" / f"sha256-{digest}").write_bytes(content)
    return f"sha256:{digest}"


def link_ollama_manifest(folder, name, manifest):
    link = folder / "manifests-v2" / name
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(f"../../../../blobs/{write_ollama_blob(folder, manifest).replace(':', '-')}")


def look_in(house, monkeypatch):
    """Has InstalledModels search for other programs' models, in a made-up home folder and nowhere else."""
    for variable in FOLDER_VARIABLES.split():
        monkeypatch.delenv(variable, raising=False)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(house))
    monkeypatch.setattr(discovery, "_OLLAMA_SERVICES", (str(house / "service"),))
    monkeypatch.setattr("qera_desktop.engine.models.installed._PROJECT", house)
    return house


def pretend_computer(monkeypatch, gigabytes=16, cores=8, apple_silicon=False):
    computer = recommendation.Computer(int(gigabytes * 2**30), cores, apple_silicon)
    monkeypatch.setattr(recommendation, "this_computer", lambda: computer)
