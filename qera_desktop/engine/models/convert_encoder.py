"""What the GGUF of an XLM-RoBERTa sentence encoder holds besides its tensors."""

import json
from base64 import b64decode
from pathlib import Path
from typing import Any

import gguf


def describe_encoder(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"] - first_position(config))
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.CLS)
    writer.add_token_type_count(config["type_vocab_size"])

    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    tokens, scores = zip(*tokenizer["model"]["vocab"], strict=True)
    kinds = {token["id"]: gguf.TokenType.CONTROL for token in tokenizer["added_tokens"]}
    kinds[tokenizer["model"]["unk_id"]] = gguf.TokenType.UNKNOWN
    writer.add_tokenizer_model("t5")  # llama.cpp's name for a unigram tokenizer.
    writer.add_tokenizer_pre("default")
    writer.add_token_list(tokens)
    writer.add_token_scores(scores)
    writer.add_token_types([kinds.get(number, gguf.TokenType.NORMAL) for number in range(len(tokens))])
    for normalizer in tokenizer["normalizer"]["normalizers"]:
        if "precompiled_charsmap" in normalizer:
            writer.add_precompiled_charsmap(b64decode(normalizer["precompiled_charsmap"]))
    writer.add_add_space_prefix(True)
    writer.add_remove_extra_whitespaces(True)
    writer.add_unk_token_id(tokenizer["model"]["unk_id"])
    writer.add_pad_token_id(config["pad_token_id"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(True)
    writer.add_add_eos_token(True)


def first_position(config: dict[str, Any]) -> int:
    """RoBERTa counts positions from after its padding token, and llama.cpp from 0."""
    return int(config["pad_token_id"]) + 1
