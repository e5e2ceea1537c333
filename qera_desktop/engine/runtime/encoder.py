"""A small model that turns a text into a vector, so that texts of like meaning get like vectors."""

import ctypes
from collections.abc import Iterator, Sequence
from pathlib import Path

import llama_cpp
import numpy as np
from numpy.typing import NDArray

from qera_desktop.engine.runtime import hardware
from qera_desktop.engine.runtime.backend import NO_DEVICES, start_llama
from qera_desktop.errors import ModelError

_LONGEST = 128
"""In tokens. The rest of a text is not read."""
# Attention is computed over a whole batch, so a larger one is slower.
_BATCH_TOKENS, _BATCH_TEXTS = 192, 32


class Encoder:
    """It runs on the CPU, leaves half the cores free, and lasts as long as its process."""

    def __init__(self, path: Path) -> None:
        start_llama()
        loading = llama_cpp.llama_model_default_params()
        loading.n_gpu_layers, loading.devices = 0, ctypes.addressof(NO_DEVICES)
        settings = llama_cpp.llama_context_default_params()
        settings.n_ctx = settings.n_batch = settings.n_ubatch = _BATCH_TOKENS
        settings.n_seq_max, settings.kv_unified, settings.embeddings = _BATCH_TEXTS, True, True
        settings.n_threads = settings.n_threads_batch = max(1, hardware.cores() // 2)
        settings.flash_attn_type = llama_cpp.LLAMA_FLASH_ATTN_TYPE_DISABLED
        self._failure = ModelError(f"The search model {path} could not be run. Delete it and download it again.")
        if not (model := llama_cpp.llama_model_load_from_file(bytes(path), loading)):
            raise self._failure
        if not (context := llama_cpp.llama_init_from_model(model, settings)):
            raise self._failure
        self._batch = llama_cpp.llama_batch_init(_BATCH_TOKENS, 0, 1)
        self._context, self._vocabulary = context, llama_cpp.llama_model_get_vocab(model)
        self.width: int = llama_cpp.llama_model_n_embd(model)

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A row of length 1 for each text."""
        vectors = [vector for batch in self._batches(texts) for vector in self._run(batch)]
        rows: NDArray[np.float32] = np.array(vectors, np.float32).reshape(len(texts), self.width)
        rows /= np.linalg.norm(rows, axis=1, keepdims=True)
        return rows

    def _batches(self, texts: Sequence[str]) -> Iterator[list[list[int]]]:
        batch: list[list[int]] = []
        for tokens in map(self._tokens, texts):
            if len(batch) == _BATCH_TEXTS or sum(map(len, batch)) + len(tokens) > _BATCH_TOKENS:
                yield batch
                batch = []
            batch.append(tokens)
        if batch:
            yield batch

    def _tokens(self, text: str) -> list[int]:
        data = " ".join(text[: 8 * _LONGEST].replace("\0", " ").split()).encode(errors="replace")
        room = (llama_cpp.llama_token * (8 * len(data) + 8))()
        count = llama_cpp.llama_tokenize(self._vocabulary, data, len(data), room, len(room), True, False)
        return [*room[: min(count, _LONGEST) - 1], room[count - 1]]

    def _run(self, texts: list[list[int]]) -> list[NDArray[np.float32]]:
        batch, at = self._batch, 0
        token, place, sequences, sequence, wanted = batch.token, batch.pos, batch.n_seq_id, batch.seq_id, batch.logits
        for number, tokens in enumerate(texts):
            for position, each in enumerate(tokens):
                token[at], place[at], sequences[at], sequence[at][0], wanted[at] = each, position, 1, number, True
                at += 1
        batch.n_tokens = at
        if llama_cpp.llama_encode(self._context, batch):
            raise self._failure
        pointers = (llama_cpp.llama_get_embeddings_seq(self._context, number) for number in range(len(texts)))
        return [np.ctypeslib.as_array(pointer, (self.width,)).copy() for pointer in pointers]
