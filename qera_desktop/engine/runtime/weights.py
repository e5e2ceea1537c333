"""Loads a GGUF file, onto the graphics devices as far as they have room."""

import ctypes
from pathlib import Path
from threading import Event
from typing import Any

import llama_cpp

from qera_desktop.engine.ipc.protocol import BackEndError
from qera_desktop.engine.models.discovery import readable_name
from qera_desktop.engine.models.ollama_format import STANDARD_COPY
from qera_desktop.engine.models.validate import flaw_of
from qera_desktop.engine.runtime import gpu, hardware
from qera_desktop.engine.runtime.backend import NO_DEVICES, start_llama
from qera_desktop.engine.runtime.settings import Settings, Shape
from qera_desktop.errors import ModelError, Stopped
from qera_desktop.text.plurals import counted


class Weights:
    def __init__(self, path: Path, stop: Event, use_gpu: bool) -> None:
        try:
            path.open("rb").close()
        except OSError as error:
            raise ModelError(f"{path} could not be opened: {error.strerror}. Choose another model.") from error
        self._path, self._stop = path, stop
        start_llama()
        back_end = gpu.back_end() if use_gpu else ""
        devices = gpu.devices() if back_end else []
        shape = self._shape()
        layers = shape.layers_that_fit(sum(device.free_bytes for device in devices))
        self.model = self._load(layers)
        self.settings = Settings(shape, shape.window, hardware.cores(), layers)
        self.runs_on = f"the CPU ({counted(self.settings.threads, 'core')})"
        self.notices: tuple[str, ...] = ()
        names = " and ".join(device.name for device in devices)
        if layers > shape.layers:
            self.runs_on = f"{names} ({back_end})"
        elif layers:
            self.runs_on = f"{names} ({back_end}, {layers} of {shape.layers + 1} layers) and {self.runs_on}"
        elif back_end:
            reason = f"{names} has too little free memory" if devices else f"No {back_end} device was found"
            self.notices = (f"{reason}, so the model runs on the CPU.",)

    def free(self) -> None:
        llama_cpp.llama_model_free(self.model)

    def _shape(self) -> Shape:
        outline = self._load(0, no_alloc=True, load_mode=llama_cpp.LLAMA_LOAD_MODE_NONE)
        shape = Shape.of(outline)
        llama_cpp.llama_model_free(outline)
        return shape

    def _load(self, gpu_layers: int, **changes: Any) -> Any:
        settings = llama_cpp.llama_model_default_params()
        settings.n_gpu_layers = gpu_layers
        if not gpu_layers:
            # llama.cpp would still send large batches to any device that it knows.
            settings.devices = ctypes.addressof(NO_DEVICES)
        settings.progress_callback = llama_cpp.llama_progress_callback(lambda fraction, data: not self._stop.is_set())
        for name, value in changes.items():
            setattr(settings, name, value)
        if model := llama_cpp.llama_model_load_from_file(bytes(self._path), settings):
            return model
        if self._stop.is_set():
            raise Stopped
        raise BackEndError(_why_not_loaded(self._path))


def _why_not_loaded(path: Path) -> str:
    if (flaw := flaw_of(path)) and flaw.kind == "ollama_only":
        return f"{readable_name(path)} {flaw.words}"
    if path.name.startswith("sha256-"):
        # Ollama checks what it downloads, and not every form of its own shows in a header.
        return (
            f"{readable_name(path)} could not be loaded: it is too large for this machine, or in a form that only "
            f"Ollama can load. {STANDARD_COPY}"
        )
    return (
        f"{path.name} could not be loaded: it is damaged, too large for this machine, or of a kind that "
        "this version does not know. Download it again or choose another model."
    )
