"""The graphics devices that this build of llama.cpp can use."""

import ctypes
import os
from typing import Any, NamedTuple

from llama_cpp._ctypes_extensions import load_shared_library

from qera_desktop.engine.runtime.backend import LIBRARIES

_BACK_ENDS = {"cuda": "CUDA", "metal": "Metal", "vulkan": "Vulkan", "hip": "ROCm", "sycl": "SYCL"}
_DEDICATED, _INTEGRATED = 1, 2


class Device(NamedTuple):
    name: str
    free_bytes: int


def back_end() -> str:
    """Its name, or nothing for a CPU build. It goes by the build's files, because asking a driver can crash."""
    return next((name for key, name in _BACK_ENDS.items() if any(LIBRARIES.glob(f"*ggml-{key}.*"))), "")


def hide_devices() -> None:
    """Keeps llama.cpp, which has not started yet, away from the drivers."""
    os.environ.update(CUDA_VISIBLE_DEVICES="-1", HIP_VISIBLE_DEVICES="-1", GGML_DISABLE_VULKAN="1")


def devices() -> list[Device]:
    """As llama.cpp chooses them: integrated ones only if there is no other."""
    found: dict[int, list[Device]] = {}
    for index in range(_call("ggml", "count", ctypes.c_size_t)):
        device = ctypes.c_void_p(_call("ggml", "get", ctypes.c_void_p, ctypes.c_size_t(index)))
        free, total = ctypes.c_size_t(), ctypes.c_size_t()
        _call("ggml-base", "memory", None, device, ctypes.byref(free), ctypes.byref(total))
        name = _call("ggml-base", "description", ctypes.c_char_p, device).decode(errors="replace")
        found.setdefault(_call("ggml-base", "type", ctypes.c_int, device), []).append(Device(name, free.value))
    return found.get(_DEDICATED) or found.get(_INTEGRATED, [])


def _call(library: str, name: str, result: Any, *arguments: Any) -> Any:
    function = load_shared_library(library, LIBRARIES)[f"ggml_backend_dev_{name}"]
    function.restype = result
    return function(*arguments)
