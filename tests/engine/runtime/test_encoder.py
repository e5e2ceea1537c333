import json
import subprocess
import sys
from contextlib import closing
from threading import Event, Timer

import numpy as np
import psutil
import pytest
from safetensors.numpy import save_file

from qera_desktop.engine.ipc.encoder_client import EncoderProcess
from qera_desktop.engine.models.convert import convert
from qera_desktop.errors import ModelError, Stopped

WIDTH = 64
TOKENS = ["<s>", "<pad>", "</s>", "<unk>", "▁a", "▁b", "▁c", "▁"]
CONFIG = {
    "model_type": "xlm-roberta",
    "hidden_size": WIDTH,
    "intermediate_size": WIDTH,
    "num_hidden_layers": 1,
    "num_attention_heads": 1,
    "max_position_embeddings": 258,
    "type_vocab_size": 2,
    "layer_norm_eps": 1e-12,
    "bos_token_id": 0,
    "pad_token_id": 1,
    "eos_token_id": 2,
}
LAYER = "encoder.layer.0."
DENSE = [f"attention.self.{name}" for name in ("query", "key", "value")]
DENSE += ["attention.output.dense", "intermediate.dense", "output.dense"]


@pytest.fixture
def weights(tmp_path):
    random = np.random.default_rng(1)
    rows = {"word": len(TOKENS), "position": 258, "token_type": 2}
    weights = {f"embeddings.{name}_embeddings.weight": random.normal(size=(n, WIDTH)) for name, n in rows.items()}
    for name in (*(LAYER + name for name in DENSE), "pooler.dense"):
        weights[f"{name}.weight"] = random.normal(size=(WIDTH, WIDTH)) / 8
        weights[f"{name}.bias"] = random.normal(size=WIDTH) / 8
    for name in ("embeddings", f"{LAYER}attention.output", f"{LAYER}output"):
        weights |= {f"{name}.LayerNorm.weight": np.ones(WIDTH), f"{name}.LayerNorm.bias": np.zeros(WIDTH)}
    save_file({name: tensor.astype(np.float32) for name, tensor in weights.items()}, tmp_path / "model.safetensors")
    tokenizer = {
        "model": {"vocab": [[token, -1.0] for token in TOKENS], "unk_id": 3},
        "added_tokens": [{"id": id} for id in range(4)],
        "normalizer": {"normalizers": []},
    }
    (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer))
    (tmp_path / "config.json").write_text(json.dumps(CONFIG))
    convert(tmp_path, tmp_path / "model.gguf", Event())
    return weights


def expected(weights, text):
    """The checkpoint's own arithmetic, for the first token."""

    def dense(name, x):
        return x @ weights[f"{LAYER}{name}.weight"].T + weights[f"{LAYER}{name}.bias"]

    def norm(x):
        return (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)

    tokens = [0, *(TOKENS.index(f"▁{word}") for word in text.split()[:126]), 2]
    word, position, kind = (weights[f"embeddings.{n}_embeddings.weight"] for n in ("word", "position", "token_type"))
    x = norm(word[tokens] + position[2 : 2 + len(tokens)] + kind[0])
    query, key, value = (dense(name, x) for name in DENSE[:3])
    attention = np.exp(key @ query[0] / np.sqrt(WIDTH))
    x = norm(x[0] + dense("attention.output.dense", attention / attention.sum() @ value))
    inner = dense("intermediate.dense", x)
    x = norm(x + dense("output.dense", inner / (1 + np.exp(-1.702 * inner))))
    return x / np.linalg.norm(x)


def test_a_converted_encoder_computes_what_the_checkpoint_does_in_any_batch(tmp_path, weights):
    texts = ["a b c", "", "c " * 300, "c b a", *["b"] * 40]
    with closing(EncoderProcess(tmp_path / "model.gguf")) as encoder:
        np.testing.assert_allclose(encoder.encode(texts), [expected(weights, text) for text in texts], atol=0.01)
        assert np.isfinite(encoder.encode(["</s> \0 \ud800 猫"])).all()
    with pytest.raises(Stopped):
        encoder.encode(["a"])


def test_the_search_models_crash_spares_its_caller_and_the_next_call_works(tmp_path, weights):
    others = set(psutil.Process().children())
    with closing(EncoderProcess(tmp_path / "model.gguf")) as encoder:
        before = encoder.encode(["a b"])
        [child] = set(psutil.Process().children()) - others
        child.suspend()
        Timer(0.1, child.kill).start()
        with pytest.raises(ModelError, match="stopped unexpectedly"):
            encoder.encode(["a b"])
        np.testing.assert_array_equal(encoder.encode(["a b"]), before)


def test_its_caller_never_loads_llama_cpp(tmp_path, weights):
    code = """import sys, pathlib
from qera_desktop.engine.ipc.encoder_client import EncoderProcess
print(EncoderProcess(pathlib.Path(sys.argv[1])).encode(["a"]).shape, "llama_cpp" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path / "model.gguf"]).split() == [
        b"(1,",
        b"64)",
        b"False",
    ]
