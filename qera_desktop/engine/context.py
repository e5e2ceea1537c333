"""llama.cpp's state for one sequence of tokens, and the snapshots that spare it reading anything twice."""

import ctypes
import time
from collections.abc import Callable
from typing import Any, NoReturn

import llama_cpp
import numpy as np
from numpy.typing import NDArray

from qera_desktop.engine.pace import SMALLEST_SAMPLE, Pace
from qera_desktop.engine.settings import BATCH, SPARE_SNAPSHOT_BYTES, context_settings
from qera_desktop.engine.vocabulary import Encoded, Tokens, common_length
from qera_desktop.engine.wire import NO_MEMORY
from qera_desktop.errors import ModelError, Stopped

Logits = NDArray[np.float32]
OnReading = Callable[[int, int], None] | None
_ABORTED = 2
_WHOLE = 0
_WHAT_CANNOT_REWIND = llama_cpp.LLAMA_STATE_SEQ_FLAGS_PARTIAL_ONLY


class Context:
    """There are two ways back to an earlier state.

    A snapshot is a whole state, and can be loaded at any time. A bookmark is a place among the present tokens. It holds
    only the layers that cannot drop their last tokens, so its size does not grow with the material.
    """

    def __init__(self, model: Any, vocabulary_size: int, pace: Pace, stopping: Callable[[], bool]) -> None:
        context = llama_cpp.llama_init_from_model(model, context_settings(model))
        if not context:
            raise ModelError(NO_MEMORY)
        self._context = context
        self._memory: Any = llama_cpp.llama_get_memory(context)
        self._vocabulary_size = vocabulary_size
        self._stopping, self._pace = stopping, pace
        self._abort = llama_cpp.ggml_abort_callback(lambda _: stopping())
        llama_cpp.llama_set_abort_callback(context, self._abort, ctypes.c_void_p())
        self.window: int = llama_cpp.llama_n_ctx(context)
        self._rewinds = not (
            llama_cpp.llama_model_is_recurrent(model)
            or llama_cpp.llama_model_is_hybrid(model)
            or llama_cpp.llama_model_n_swa(model)
        )
        self._tokens: Tokens = ()
        self._snapshots: dict[Tokens, Any] = {}
        self._material: Tokens = ()
        self._bookmarks: dict[int, Any] = {}
        self.tokens_read = 0

    def reach(self, prompt: Encoded, on_reading: OnReading = None) -> Logits:
        """Brings the state to the end of the prompt by the shortest way."""
        self.keep(prompt, on_reading)
        self._go_back(prompt.tokens[:-1])
        self._bookmarks = {at: state for at, state in self._bookmarks.items() if at in prompt[1:]}
        if not self._rewinds and len(self._tokens) < prompt.settled:
            self.extend(prompt.tokens[len(self._tokens) : prompt.settled], on_reading)
            self.bookmark()
        return self.extend(prompt.tokens[len(self._tokens) :], on_reading)

    def branch(self, tokens: Tokens) -> Logits:
        """Moves to another continuation of the prompt that was last reached."""
        self._go_back(tokens[:-1])
        return self.extend(tokens[len(self._tokens) :])

    def keep(self, prompt: Encoded, on_reading: OnReading = None) -> None:
        """Makes sure that there are snapshots after the prompt's shared messages and after its worked examples."""
        for length in filter(None, (prompt.shared, prompt.worked)):
            tokens = prompt.tokens[:length]
            if tokens not in self._snapshots:
                self._go_back(tokens)
                if length > len(self._tokens):
                    self.extend(tokens[len(self._tokens) :], on_reading)
                self.bookmark()
            if length == prompt.shared:
                self._material = tokens
            state = self._snapshots.pop(tokens, None)
            size = len(state) if state else llama_cpp.llama_state_seq_get_size(self._context, 0)
            self._evict(SPARE_SNAPSHOT_BYTES - (0 if tokens == self._material else size))
            self._snapshots[tokens] = state or self._save(_WHOLE)

    def bookmark(self) -> None:
        """Lets `branch` come back to the present state."""
        if not self._rewinds and len(self._tokens) not in self._bookmarks:
            self._bookmarks[len(self._tokens)] = self._save(_WHAT_CANNOT_REWIND)

    def extend(self, tokens: Tokens, on_reading: OnReading = None) -> Logits:
        for done in range(0, len(tokens), BATCH):
            if on_reading:
                on_reading(done, len(tokens))
            self._decode(tokens[done : done + BATCH])
        logits = np.ctypeslib.as_array(llama_cpp.llama_get_logits_ith(self._context, -1), (self._vocabulary_size,))
        if not np.isfinite(logits.max()):
            raise ModelError("The model's file seems to be damaged. Download it again or choose another model.")
        return logits.copy()

    def _decode(self, tokens: Tokens) -> None:
        if self._stopping():
            raise Stopped
        batch = (llama_cpp.llama_token * len(tokens))(*tokens)
        start = time.perf_counter()
        if status := llama_cpp.llama_decode(self._context, llama_cpp.llama_batch_get_one(batch, len(tokens))):
            # A batch that broke off may have changed some layers and not others.
            self._truncate(len(self._tokens) if self._rewinds else 0)
            raise Stopped if status == _ABORTED else ModelError(f"The model failed while reading (code {status}).")
        if len(tokens) >= SMALLEST_SAMPLE:
            self._pace.learn([(len(self._tokens) + len(tokens) / 2, (time.perf_counter() - start) / len(tokens))])
        self._tokens += tokens
        self.tokens_read += len(tokens)

    def _go_back(self, tokens: Tokens) -> None:
        """Makes the state the longest start of `tokens` that can be had without reading."""

        def usable(held: Tokens) -> int:
            length = common_length(held, tokens)
            return length if self._rewinds or length == len(held) else 0

        length = common_length(self._tokens, tokens)
        if not self._rewinds and length < len(self._tokens):
            length = max((at for at in self._bookmarks if at <= length), default=0)
        best = max(self._snapshots, key=usable, default=())
        if (longer := usable(best)) > length:
            self._truncate(0)
            self._load(self._snapshots[best], _WHOLE)
            self._tokens, length = best, longer
            self.bookmark()
        if length < len(self._tokens):
            self._truncate(length)

    def _truncate(self, length: int) -> None:
        if length in self._bookmarks:
            self._load(self._bookmarks[length], _WHAT_CANNOT_REWIND)
        if not length:
            llama_cpp.llama_memory_clear(self._memory, False)
        elif not llama_cpp.llama_memory_seq_rm(self._memory, 0, length, -1):
            self._start_afresh()
        self._tokens = self._tokens[:length]
        self._bookmarks = {at: state for at, state in self._bookmarks.items() if at <= length}

    def _evict(self, room: int) -> None:
        """Keeps the material's snapshot, and as many of the most recently used others as fit."""
        for tokens, state in reversed(list(self._snapshots.items())):
            if tokens == self._material:
                continue
            if len(state) > room:
                del self._snapshots[tokens]
            else:
                room -= len(state)

    def _save(self, flags: int) -> Any:
        state = (ctypes.c_uint8 * llama_cpp.llama_state_seq_get_size_ext(self._context, 0, flags))()
        llama_cpp.llama_state_seq_get_data_ext(self._context, state, len(state), 0, flags)
        return state

    def _load(self, state: Any, flags: int) -> None:
        if not llama_cpp.llama_state_seq_set_data_ext(self._context, state, len(state), 0, flags):
            self._start_afresh()

    def _start_afresh(self) -> NoReturn:
        self._truncate(0)
        self._snapshots.clear()
        raise ModelError("The model could not go back to what it had read. Ask again, or choose another model.")
