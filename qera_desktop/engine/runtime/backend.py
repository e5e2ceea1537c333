"""Starts llama.cpp in this process."""

import ctypes
from pathlib import Path

import llama_cpp
from llama_cpp._ctypes_extensions import load_shared_library

LIBRARIES: Path = llama_cpp.llama_cpp._base_path
NO_DEVICES = (ctypes.c_void_p * 1)()
"""The list of devices that keeps a model on the CPU."""


@llama_cpp.llama_log_callback  # type: ignore[untyped-decorator]
def _silent(level: int, text: bytes, data: object) -> None:
    """llama.cpp's log can hold prompt text."""


def start_llama() -> None:
    llama_cpp.llama_log_set(_silent, None)
    ggml = load_shared_library("ggml", LIBRARIES)
    # A bundle has a back end for each generation of CPU, and llama.cpp picks the best. Left to itself, it would look
    # for them in the current folder, and run whatever it found there.
    if not ggml.ggml_backend_reg_count():
        ggml.ggml_backend_load_all_from_path(bytes(LIBRARIES))
    llama_cpp.llama_backend_init()
