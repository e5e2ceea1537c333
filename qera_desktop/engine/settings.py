"""Settings that fit the machine."""

import ctypes
from typing import Any

import llama_cpp
import psutil

LARGEST_WINDOW = 32_768
SMALLEST_WINDOW = 4_096
BATCH = 512
# For snapshots besides the material's. On a hybrid model even a short set of worked examples takes tens of megabytes.
SPARE_SNAPSHOT_BYTES = psutil.virtual_memory().total // 12


def context_settings(model: Any) -> Any:
    settings = llama_cpp.llama_context_default_params()
    settings.n_ctx = _window(model)
    settings.n_batch = settings.n_ubatch = BATCH
    settings.n_threads = settings.n_threads_batch = _cores()
    settings.flash_attn_type = llama_cpp.LLAMA_FLASH_ATTN_TYPE_AUTO
    settings.swa_full = False
    return settings


def doubling_depth(model: Any) -> float:
    """After how many tokens attention costs as much as the weights do."""
    heads = max(1, llama_cpp.llama_model_n_head(model))
    head_size = _setting(model, "attention.key_length") or llama_cpp.llama_model_n_embd(model) // heads
    layers = llama_cpp.llama_model_n_layer(model) // (_setting(model, "full_attention_interval") or 1)
    return float(llama_cpp.llama_model_n_params(model) / (6 * layers * heads * head_size))


def _cores() -> int:
    physical = psutil.cpu_count(logical=False) or 1
    allowed = getattr(psutil.Process(), "cpu_affinity", None)
    return min(physical, len(allowed())) if allowed else physical


def _window(model: Any) -> int:
    """What the model was trained for, as far as its cache fits a quarter of the memory that the weights leave.

    It goes by installed memory, so that the same scope fits from one day to the next.
    """
    heads = max(1, llama_cpp.llama_model_n_head(model))
    head_size = _setting(model, "attention.key_length") or llama_cpp.llama_model_n_embd(model) // heads
    layers = llama_cpp.llama_model_n_layer(model) // (_setting(model, "full_attention_interval") or 1)
    bytes_a_token = max(1, 4 * layers * head_size * llama_cpp.llama_model_n_head_kv(model))
    affordable = (psutil.virtual_memory().total - llama_cpp.llama_model_size(model)) // 4 // bytes_a_token
    return int(min(llama_cpp.llama_model_n_ctx_train(model), LARGEST_WINDOW, max(SMALLEST_WINDOW, affordable)))


def _setting(model: Any, key: str) -> int:
    value = _metadata(model, f"{_metadata(model, 'general.architecture')}.{key}")
    return int(value) if value.isdigit() else 0


def _metadata(model: Any, key: str) -> str:
    buffer = ctypes.create_string_buffer(256)
    llama_cpp.llama_model_meta_val_str(model, key.encode(), buffer, len(buffer))
    return buffer.value.decode()
