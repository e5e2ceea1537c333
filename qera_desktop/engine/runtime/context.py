"""llama.cpp's state for one sequence of tokens."""

import ctypes
import time
from collections.abc import Callable, Container, Iterator
from pathlib import Path
from typing import Any

import llama_cpp
import numpy as np
from numpy.typing import NDArray

from qera_desktop.engine.ipc.protocol import NO_MEMORY, BackEndError
from qera_desktop.engine.model import Tokens
from qera_desktop.engine.runtime.attention import AttentionProbe
from qera_desktop.engine.runtime.settings import TILE, Settings
from qera_desktop.engine.runtime.throughput import Throughput
from qera_desktop.engine.runtime.tokenizer import common_length
from qera_desktop.errors import ModelError, Stopped

Logits = NDArray[np.float32]
State = NDArray[np.uint8]
OnReading = Callable[[int, int], None] | None
_ABORTED = 2
_WHOLE = 0
_WHAT_CANNOT_REWIND = llama_cpp.LLAMA_STATE_SEQ_FLAGS_PARTIAL_ONLY
_ROOM_TO_GROW = 1024
_SLOWNESS_OF_SINGLE_TOKENS = 3


class Context:
    """There are two ways back to an earlier state.

    A snapshot is a whole state, and can be loaded at any time. A bookmark is a place among the present tokens. It holds
    only the layers that cannot drop their last tokens, so its size does not grow with the material.

    llama.cpp fills a new cache with zeros, which makes all of it resident. So the cache grows with the tokens.
    """

    def __init__(self, model: Any, settings: Settings, throughput: Throughput, stopping: Callable[[], bool]) -> None:
        self._model, self._settings, self._throughput, self._stopping = model, settings, throughput, stopping
        self._vocabulary_size = llama_cpp.llama_vocab_n_tokens(llama_cpp.llama_model_get_vocab(model))
        self._abort = llama_cpp.ggml_abort_callback(lambda _: stopping())
        self._context: Any = None
        self._bookmarks: dict[int, State] = {}
        self._last_batch_end = 0
        self.attention = AttentionProbe()
        self.rewinds = settings.shape.rewinds
        self.tokens: Tokens = ()
        self.capacity = 0
        self.tokens_read = 0

    def reachable(self, tokens: Tokens) -> int:
        """The longest start of `tokens` that `go_back` can have without reading."""
        length = common_length(self.tokens, tokens)
        if self.rewinds or length == len(self.tokens):
            return length
        return max((at for at in self._bookmarks if at <= length), default=0)

    def go_back(self, tokens: Tokens) -> None:
        if (length := self.reachable(tokens)) < len(self.tokens):
            self._truncate(length)

    def branch(self, tokens: Tokens, on_reading: OnReading = None) -> Logits:
        """Brings the state to the end of `tokens` by the shortest way."""
        self.go_back(tokens[:-1])
        return self.extend(tokens[len(self.tokens) :], on_reading)

    def extend(self, tokens: Tokens, on_reading: OnReading = None) -> Logits:
        self._make_room(len(self.tokens) + len(tokens))
        done = output = 0
        for size in self._batches(len(tokens)):
            if done:
                # So that a Stop loses one batch at most.
                self._bookmarks.pop(self._last_batch_end, None)
                self.bookmark()
                self._last_batch_end = len(self.tokens)
            if on_reading:
                on_reading(done, len(tokens))
            self._decode(tokens[done : done + size])
            done, output = done + size, size - 1
        self._bookmarks.pop(self._last_batch_end, None)
        logits = np.ctypeslib.as_array(llama_cpp.llama_get_logits_ith(self._context, output), (self._vocabulary_size,))
        if not np.isfinite(logits.max()):
            self._truncate(0)
            raise BackEndError("The model's file seems to be damaged. Download it again or choose another model.")
        return logits.copy()

    def bookmark(self) -> None:
        """Lets `go_back` come back to the present state."""
        if self._last_batch_end == len(self.tokens):
            self._last_batch_end = 0
        if not self.rewinds and self.tokens and len(self.tokens) not in self._bookmarks:
            self._bookmarks[len(self.tokens)] = self._save(_WHAT_CANNOT_REWIND)

    def keep_bookmarks(self, places: Container[int]) -> None:
        self._bookmarks = {at: state for at, state in self._bookmarks.items() if at in places}

    @property
    def snapshot_bytes(self) -> int:
        return int(llama_cpp.llama_state_seq_get_size(self._context, 0))

    def snapshot(self) -> State:
        return self._save(_WHOLE)

    def write_snapshot(self, path: Path) -> int:
        """Streams it, so that it is never in memory twice. Returns its size, or 0 if it could not be written."""
        return int(llama_cpp.llama_state_seq_save_file(self._context, bytes(path), 0, (llama_cpp.llama_token * 1)(), 0))

    def restore(self, tokens: Tokens, snapshot: State | Path) -> bool:
        """The state is empty if the snapshot could not be loaded."""
        self._truncate(0)
        self._make_room(len(tokens))
        if isinstance(snapshot, Path):
            none, count = (llama_cpp.llama_token * 1)(), ctypes.c_size_t()
            loaded = llama_cpp.llama_state_seq_load_file(
                self._context, bytes(snapshot), 0, none, 0, ctypes.byref(count)
            )
        else:
            loaded = self._load(snapshot, _WHOLE)
        if not loaded:
            self._truncate(0)
            return False
        self.tokens = tokens
        self.bookmark()
        return True

    def _batches(self, count: int) -> Iterator[int]:
        batch = self._settings.batch
        while count >= batch + TILE:
            yield batch
            count -= batch
        # A few tokens go faster one by one than as a tile of their own.
        odd = count % TILE if count % TILE <= TILE // 4 and not self._settings.gpu_layers else 0
        yield from filter(None, (count - odd, odd))

    def _filling(self, count: int) -> int:
        """How many tokens to read after a short batch and then drop, where a whole tile is quicker than its part."""
        if not self.rewinds or self._settings.gpu_layers or len(self.tokens) + TILE > self.capacity:
            return 0
        attention = len(self.tokens) / self._settings.shape.doubling_depth
        slower_alone = count * (1 + _SLOWNESS_OF_SINGLE_TOKENS * attention) > TILE * (1 + attention)
        return max(0, TILE - count) if slower_alone else 0

    def _decode(self, tokens: Tokens) -> None:
        if self._stopping():
            raise Stopped
        size = len(tokens) + self._filling(len(tokens))
        held, outputs = (llama_cpp.llama_token * size)(*tokens), (ctypes.c_int8 * size)()
        outputs[len(tokens) - 1] = True
        batch = llama_cpp.llama_batch_get_one(held, size)
        batch.logits = outputs
        self.attention.expect(len(self.tokens), len(tokens))
        start = time.perf_counter()
        if status := llama_cpp.llama_decode(self._context, batch):
            # A batch that broke off may have changed some layers and not others.
            self._truncate(len(self.tokens) if self.rewinds else max(self._bookmarks, default=0))
            raise Stopped if status == _ABORTED else BackEndError(f"The model failed while reading (code {status}).")
        llama_cpp.llama_synchronize(self._context)
        if size % TILE == 0:
            self._throughput.learn(len(self.tokens) + size / 2, (time.perf_counter() - start) / size)
        self.tokens += tokens
        self.tokens_read += len(tokens)
        if size > len(tokens):
            self._truncate(len(self.tokens))

    def _truncate(self, length: int) -> None:
        if not self._context:
            return
        memory: Any = llama_cpp.llama_get_memory(self._context)
        if length:
            marked = self.rewinds or self._load(self._bookmarks[length], _WHAT_CANNOT_REWIND)
            if not (marked and llama_cpp.llama_memory_seq_rm(memory, 0, length, -1)):
                self._truncate(0)
                raise ModelError("The model could not go back to what it had read. Ask again, or choose another model.")
        else:
            llama_cpp.llama_memory_clear(memory, False)
        self.tokens = self.tokens[:length]
        self.keep_bookmarks(range(length + 1))
        if self._last_batch_end > length:
            self._last_batch_end = 0

    def _make_room(self, length: int) -> None:
        if length <= self.capacity:
            return
        tokens, bookmarks, state = self.tokens, self._bookmarks, self.snapshot() if self.tokens else None
        if self._context:
            llama_cpp.llama_free(self._context)
        self.tokens, self._bookmarks, self.capacity = (), {}, 0
        wanted = min(self._settings.window, length + length // 8 + _ROOM_TO_GROW)
        settings = self._settings.for_context(wanted)
        settings.cb_eval = self.attention.callback
        self._context = llama_cpp.llama_init_from_model(self._model, settings)
        if not self._context:
            raise BackEndError(NO_MEMORY)
        llama_cpp.llama_set_abort_callback(self._context, self._abort, ctypes.c_void_p())
        self.capacity = llama_cpp.llama_n_ctx(self._context)
        if state is not None and not self._load(state, _WHOLE):
            raise BackEndError(NO_MEMORY)
        self.tokens, self._bookmarks = tokens, bookmarks

    def _save(self, flags: int) -> State:
        state = np.empty(llama_cpp.llama_state_seq_get_size_ext(self._context, 0, flags), np.uint8)
        llama_cpp.llama_state_seq_get_data_ext(self._context, _address(state), len(state), 0, flags)
        return state

    def _load(self, state: State, flags: int) -> bool:
        return bool(llama_cpp.llama_state_seq_set_data_ext(self._context, _address(state), len(state), 0, flags))


def _address(state: State) -> Any:
    return state.ctypes.data_as(ctypes.POINTER(ctypes.c_uint8))
