"""Settings that fit the model and the machine."""

import ctypes
from typing import Any, Self

import llama_cpp
from msgspec import Struct

from qera_desktop.engine.runtime import hardware
from qera_desktop.engine.runtime.cache_size import cache_bytes

LARGEST_WINDOW = 32_768
SMALLEST_WINDOW = 4_096
TILE = 64
"""On a CPU, attention takes tokens this many at a time. Fewer go one by one, at a third of the speed."""
# A CPU gains nothing from larger batches, and a Stop loses the batch that is under way.
_CPU_BATCH, _GPU_BATCH = 2 * TILE, 8 * TILE
_GPU_WORKING_BYTES = 1 << 30


class Shape(Struct, frozen=True):
    """What a model's architecture says of its costs."""

    layers: int
    weight_bytes: int
    bytes_a_token: int
    trained_window: int
    doubling_depth: float
    """About how many tokens must come before one for it to cost twice the first."""
    rewinds: bool
    """Whether every layer can drop its last tokens."""
    fixed_cache_bytes: int = 0
    """What sliding-window and recurrent layers take, which stops growing with the window."""

    @classmethod
    def of(cls, model: Any) -> Self:
        """`model` is an outline, loaded with `no_alloc`, so that trying out its cache takes no memory."""
        heads = max(1, llama_cpp.llama_model_n_head(model))
        head_size = _setting(model, "attention.key_length") or llama_cpp.llama_model_n_embd(model) // heads
        layers, recurrent = llama_cpp.llama_model_n_layer(model), llama_cpp.llama_model_is_recurrent(model)
        attending = 0 if recurrent else layers // (_setting(model, "full_attention_interval") or 1)
        fixed, a_token = _cache_costs(model) or (0, 4 * attending * head_size * llama_cpp.llama_model_n_head_kv(model))
        return cls(
            layers=layers,
            weight_bytes=llama_cpp.llama_model_size(model),
            bytes_a_token=max(1, a_token),
            trained_window=llama_cpp.llama_model_n_ctx_train(model),
            # Attention is two products, each about two and a half times as slow as one with quantised weights.
            doubling_depth=llama_cpp.llama_model_n_params(model) / max(1, 5 * attending * heads * head_size),
            rewinds=not (recurrent or llama_cpp.llama_model_is_hybrid(model) or llama_cpp.llama_model_n_swa(model)),
            fixed_cache_bytes=fixed,
        )

    @property
    def window(self) -> int:
        """What the model was trained for, as far as its cache fits a quarter of the memory that the weights leave.

        It goes by installed memory, so that the same scope fits from one day to the next.
        """
        room = (hardware.memory() - self.weight_bytes) // 4 - self.fixed_cache_bytes
        affordable = room // self.bytes_a_token // 1024 * 1024
        return min(self.trained_window, LARGEST_WINDOW, max(SMALLEST_WINDOW, affordable))

    def layers_that_fit(self, free_bytes: int) -> int:
        """Each with its share of a full window. The output counts as one more layer."""
        needed = self.weight_bytes + self.fixed_cache_bytes + self.window * self.bytes_a_token
        return max(0, min(self.layers + 1, (free_bytes - _GPU_WORKING_BYTES) * (self.layers + 1) // needed))


class Settings(Struct, frozen=True):
    shape: Shape
    window: int
    threads: int
    gpu_layers: int

    @property
    def batch(self) -> int:
        return _GPU_BATCH if self.gpu_layers else _CPU_BATCH

    def for_context(self, capacity: int) -> Any:
        settings = _context_settings(capacity, self.batch)
        settings.n_threads = settings.n_threads_batch = self.threads
        return settings


def _context_settings(capacity: int, batch: int) -> Any:
    settings = llama_cpp.llama_context_default_params()
    settings.n_ctx = capacity
    settings.n_batch = settings.n_ubatch = batch + TILE
    settings.n_outputs_max = 1
    settings.flash_attn_type = llama_cpp.LLAMA_FLASH_ATTN_TYPE_AUTO
    settings.swa_full = False
    return settings


def _cache_costs(outline: Any) -> tuple[int, int] | None:
    """The fixed bytes and the bytes a token, from two windows so long that the sliding ones are full in both."""
    half = LARGEST_WINDOW // 2
    small, large = (cache_bytes(outline, _context_settings(window, _CPU_BATCH)) for window in (half, 2 * half))
    if small is None or large is None:
        return None
    return max(0, round(2 * small - large)), round((large - small) / half)


def _setting(model: Any, key: str) -> int:
    value = _metadata(model, f"{_metadata(model, 'general.architecture')}.{key}")
    return int(value) if value.isdigit() else 0


def _metadata(model: Any, key: str) -> str:
    buffer = ctypes.create_string_buffer(256)
    llama_cpp.llama_model_meta_val_str(model, key.encode(), buffer, len(buffer))
    return buffer.value.decode()
