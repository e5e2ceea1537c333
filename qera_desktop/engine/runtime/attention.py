"""Watches llama.cpp's computation, and adds up the attention that the tokens being read pay to each earlier one."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import count

import llama_cpp
import numpy as np
from llama_cpp._ctypes_extensions import load_shared_library
from numpy.typing import NDArray

from qera_desktop.engine.runtime.backend import LIBRARIES

Floats = NDArray[np.float32]
_TYPES = {0: np.float32, 1: np.float16}


class _Tensor(ctypes.Structure):
    """The start of ggml's `ggml_tensor`."""


_Tensor._fields_ = [
    ("type", ctypes.c_int),
    ("buffer", ctypes.c_void_p),
    ("sizes", ctypes.c_int64 * 4),
    ("strides", ctypes.c_size_t * 4),
    ("operation", ctypes.c_int),
    ("parameters", ctypes.c_float * 16),
    ("flags", ctypes.c_int),
    ("inputs", ctypes.POINTER(_Tensor) * 10),
]


class AttentionProbe:
    """Every head of every layer counts alike, so nothing has to be known about the model.

    A layer that cannot see all the earlier tokens, such as one with a sliding window, is left out.
    """

    def __init__(self) -> None:
        self.callback = llama_cpp.ggml_backend_sched_eval_callback(self._on_node)
        self._totals: Floats | None = None
        self._before = self._rows = 0

    @contextmanager
    def watching(self, tokens: int) -> Iterator[Floats]:
        """Yields the totals for that many leading tokens, which fill as more are read."""
        self._totals = totals = np.zeros(tokens, np.float32)
        try:
            yield totals
        finally:
            self._totals = None

    def expect(self, before: int, rows: int) -> None:
        """The next batch begins with `rows` real tokens, and `before` tokens have been read."""
        self._before, self._rows = before, rows

    def _on_node(self, address: int, asking: bool, _: object) -> bool:
        """First asked whether a node is wanted, and if so called again once it is computed."""
        if self._totals is None:
            return not asking
        node = _Tensor.from_address(address)
        fused = node.operation == _operation(b"FLASH_ATTN_EXT")
        if asking:
            # A softmax without a mask chooses among experts.
            return fused or (node.operation == _operation(b"SOFT_MAX") and bool(node.inputs[1]))
        mask = _values(node.inputs[3 if fused else 1].contents)[0, : self._rows]
        seen = self._before + self._rows
        if np.array_equal(np.flatnonzero(np.isfinite(mask[-1])), np.arange(seen)):
            for shares in _recomputed(node, mask[:, :seen]) if fused else [_values(node)[:, : self._rows]]:
                self._totals += shares[..., : len(self._totals)].sum((0, 1))
        return True


def _recomputed(node: _Tensor, mask: Floats) -> Iterator[Floats]:
    """Flash attention never holds its shares. They come for the heads of one key at a time, which spares memory."""
    rows, seen = mask.shape
    queries, keys = _values(node.inputs[0].contents)[:, :rows], _values(node.inputs[1].contents)[:, :seen]
    scale, _, cap = node.parameters[:3]
    for group, key in zip(np.split(queries, len(keys)), keys, strict=True):
        scores = group @ key.T * scale
        scores = (cap * np.tanh(scores / cap) if cap else scores) + mask
        shares = np.exp(scores - scores.max(-1, keepdims=True))
        yield shares / shares.sum(-1, keepdims=True)


def _values(tensor: _Tensor) -> Floats:
    """A copy, from whichever device holds it, with the outermost dimension first."""
    data = np.empty(_ggml().ggml_nbytes(ctypes.byref(tensor)), np.uint8)
    _ggml().ggml_backend_tensor_get(ctypes.byref(tensor), data.ctypes.data, 0, len(data))
    return np.ndarray(tensor.sizes[2::-1], _TYPES[tensor.type], data, 0, tensor.strides[2::-1]).astype(np.float32)


@cache
def _operation(name: bytes) -> int:
    return next(number for number in count() if _ggml().ggml_op_name(number) == name)


@cache
def _ggml() -> ctypes.CDLL:
    ggml: ctypes.CDLL = load_shared_library("ggml-base", LIBRARIES)
    ggml.ggml_op_name.restype, ggml.ggml_nbytes.restype = ctypes.c_char_p, ctypes.c_size_t
    ggml.ggml_backend_tensor_get.argtypes = [ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_size_t]
    return ggml
