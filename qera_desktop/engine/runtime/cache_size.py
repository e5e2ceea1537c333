"""Asks llama.cpp how much memory a model's cache takes.

Which layers slide, recur or share a cache is settled in llama.cpp's code for each architecture, and only partly in a
file's metadata. Its C interface gives the outcome nowhere but in the log.
"""

import re
from typing import Any

import llama_cpp

from qera_desktop.engine.runtime.backend import start_llama

# One line for each kind of layer.
_ONE_CACHE = re.compile(rb": size = *([\d.]+) MiB \( *\d+ cells")


def cache_bytes(outline: Any, context_settings: Any) -> float | None:
    """None if llama.cpp does not say. For an outline, which is a model loaded with `no_alloc`, nothing is allocated."""
    lines: list[bytes] = []
    listener = llama_cpp.llama_log_callback(lambda level, text, data: lines.append(text))
    llama_cpp.llama_log_set(listener, None)
    try:
        if not (context := llama_cpp.llama_init_from_model(outline, context_settings)):
            return None
        llama_cpp.llama_free(context)
    finally:
        start_llama()  # Silences the log again.
    sizes = _ONE_CACHE.findall(b"".join(lines))
    return sum(map(float, sizes)) * 2**20 if sizes else None
