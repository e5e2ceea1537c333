import json
from threading import Event

import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import save_file
from toy_models import TEMPLATE, TOKENS, token

from qera_desktop.engine.model import Message, Prompt
from qera_desktop.engine.models.convert import convert
from qera_desktop.engine.runtime.llama import Llama
from qera_desktop.errors import Stopped

WIDTH, HEADS, HEAD = 64, 2, 32
CONFIG = {
    "hidden_size": WIDTH,
    "intermediate_size": WIDTH,
    "num_hidden_layers": 1,
    "num_attention_heads": HEADS,
    "num_key_value_heads": 1,
    "max_position_embeddings": 256,
    "rope_theta": 100.0,
    "rms_norm_eps": 1e-5,
    "bos_token_id": token("<|im_start|>"),
    "eos_token_id": token("<|im_end|>"),
}
SHAPES = {
    "embed_tokens": (len(TOKENS), WIDTH),
    "norm": (WIDTH,),
    **{f"layers.0.{name}_layernorm": (WIDTH,) for name in ("input", "post_attention")},
    **{f"layers.0.self_attn.{name}_proj": (HEAD if name in "kv" else WIDTH, WIDTH) for name in "qkvo"},
    **{f"layers.0.mlp.{name}_proj": (WIDTH, WIDTH) for name in ("gate", "up", "down")},
}


def expected_logits(weights, tokens):
    """The checkpoint's own arithmetic, in which the two halves of a head rotate together."""

    def apply(name, x):
        return x @ weights[f"layers.0.{name}_proj"].T

    def norm(x):
        return x / np.sqrt((x**2).mean(-1, keepdims=True) + CONFIG["rms_norm_eps"])

    def rotate(x):
        angles = np.outer(range(len(tokens)), CONFIG["rope_theta"] ** (-np.arange(0, HEAD, 2) / HEAD))
        return (x[:, : HEAD // 2] + 1j * x[:, HEAD // 2 :]) * np.exp(1j * angles)

    x = weights["embed_tokens"][list(tokens)]
    queries, keys, values = (apply(f"self_attn.{name}", norm(x)) for name in "qkv")
    heard = []
    for head in np.split(queries, HEADS, axis=1):
        attention = np.exp((rotate(keys).conj() @ rotate(head)[-1]).real / np.sqrt(HEAD))
        heard.append(attention / attention.sum() @ values)
    x = x[-1] + apply("self_attn.o", np.concatenate(heard))
    gate = apply("mlp.gate", norm(x))
    x = x + apply("mlp.down", gate / (1 + np.exp(-gate)) * apply("mlp.up", norm(x)))
    return weights["embed_tokens"] @ norm(x)


@pytest.fixture
def weights(tmp_path):
    random = np.random.default_rng(1)
    weights = {
        name: random.normal(size=shape) / 8 if len(shape) == 2 else np.ones(shape) for name, shape in SHAPES.items()
    }
    checkpoint = {f"model.{name}.weight": tensor.astype(ml_dtypes.bfloat16) for name, tensor in weights.items()}
    save_file(checkpoint, tmp_path / "model.safetensors")
    tokenizer = {
        "model": {"vocab": {text: i for i, text in enumerate(TOKENS)}, "merges": [["a", "n"], "an n"]},
        "added_tokens": [{"content": "<|im_start|>"}, {"content": "<|im_end|>"}],
    }
    files = {"config": CONFIG, "tokenizer": tokenizer, "tokenizer_config": {"chat_template": TEMPLATE}}
    for name, contents in files.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(contents))
    return weights


def test_stop_is_noticed_during_the_conversion(tmp_path, weights):
    (stop := Event()).set()
    with pytest.raises(Stopped):
        convert(tmp_path, tmp_path / "model.gguf", stop)
    assert not (tmp_path / "model.gguf").exists()


def test_a_converted_checkpoint_computes_what_the_checkpoint_does(tmp_path, weights):
    convert(tmp_path, tmp_path / "model.gguf", Event())

    model = Llama(tmp_path / "model.gguf")
    encoded = model.vocabulary.encode(Prompt((Message("user", "Joanna"),)))
    assert encoded.tokens[0] == token("<|im_start|>")
    assert token("ann") in encoded.tokens
    np.testing.assert_allclose(
        model.prefix_cache.reach(encoded, False), expected_logits(weights, encoded.tokens), atol=0.08
    )
