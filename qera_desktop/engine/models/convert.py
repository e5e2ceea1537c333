"""Builds a Q8_0 GGUF from a SmolLM2 or an XLM-RoBERTa checkpoint, without torch."""

import json
from contextlib import closing
from pathlib import Path
from threading import Event
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches numpy the checkpoint's bfloat16)
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from qera_desktop.engine.models.convert_encoder import describe_encoder, first_position
from qera_desktop.errors import Stopped


def convert(folder: Path, target: Path, stop: Event) -> None:
    """`folder` holds model.safetensors, config.json, tokenizer.json and, for a chat model, tokenizer_config.json."""
    config = json.loads((folder / "config.json").read_bytes())
    is_encoder = config.get("model_type") == "xlm-roberta"
    architecture = gguf.MODEL_ARCH.BERT if is_encoder else gguf.MODEL_ARCH.LLAMA
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[architecture], use_temp_file=False)
    _add_shape(writer, config)
    (describe_encoder if is_encoder else _describe_chat_model)(writer, folder, config)
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    heads = {"q_proj": "num_attention_heads", "k_proj": "num_key_value_heads"}
    with safe_open(folder / "model.safetensors", "numpy") as checkpoint:
        for key in checkpoint.keys():  # noqa: SIM118  (not a mapping)
            if stop.is_set():
                raise Stopped
            if key.startswith("pooler."):  # Left over from pre-training.
                continue
            name = names.get_name(key, try_suffixes=(".weight", ".bias"))
            assert name is not None
            tensor = checkpoint.get_tensor(key).astype(np.float32)
            if (part := key.split(".")[-2]) in heads:
                tensor = _interleave(tensor, config[heads[part]])
            elif part == "position_embeddings":
                tensor = tensor[first_position(config) :]
            if tensor.ndim == 2 and part not in ("position_embeddings", "token_type_embeddings"):
                kind = gguf.GGMLQuantizationType.Q8_0
                writer.add_tensor(name, gguf.quantize(tensor, kind), raw_dtype=kind)
            else:
                writer.add_tensor(name, tensor)
    with closing(writer):
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()


def _interleave(rows: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """The checkpoint rotates a head's two halves together; llama.cpp rotates neighbouring rows."""
    return rows.reshape(heads, 2, -1, rows.shape[1]).swapaxes(1, 2).reshape(rows.shape)


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])


def _describe_chat_model(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges(
        [pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]]
    )
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(json.loads((folder / "tokenizer_config.json").read_bytes())["chat_template"])
