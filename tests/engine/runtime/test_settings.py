"""Fitting the machine. The machines and the graphics devices here are made up."""

import sys
from types import SimpleNamespace

import psutil
import pytest
from msgspec.structs import replace
from toy_prompts import about, assert_reads_rightly, fresh_reader

from qera_desktop.engine.runtime import gpu, hardware, settings
from qera_desktop.engine.runtime.llama import Llama
from qera_desktop.engine.runtime.settings import Shape

GB = 1 << 30
FOUR_B = Shape(32, int(2.5 * GB), 32 * 1024, 262_144, 20_000, False)
CPU = "sys/devices/system/cpu/cpu"
EIGHT_BY_TWO = {f"{CPU}{n}/topology/thread_siblings_list": f"{n % 8},{n % 8 + 8}" for n in range(16)}
IN_A_GROUP = {"proc/self/cgroup": "0::/box/app"}
IN_AN_OLD_GROUP = {"proc/self/cgroup": "4:cpu,cpuacct:/box\n3:memory:/box"}


def lay_out(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text + "\n")
    return root


@pytest.mark.skipif(sys.platform == "darwin", reason="It is asked for its performance cores.")
@pytest.mark.parametrize(
    ("allowed", "files", "cores"),
    [
        (range(16), {}, 8),
        ([0, 8, 1], {}, 2),
        (range(16), {"sys/devices/cpu_core/cpus": "0-2,8-10"}, 3),
        ([6, 7], {"sys/devices/cpu_core/cpus": "0-2,8-10"}, 2),
        (range(8), {f"{CPU}{n}/cpu_capacity": c for n, c in enumerate(["400"] * 4 + ["870"] * 3 + ["1024"])}, 4),
        (range(16), IN_A_GROUP | {"sys/fs/cgroup/box/app/cpu.max": "max 100000"}, 8),
        (range(16), IN_A_GROUP | {"sys/fs/cgroup/box/cpu.max": "300000 100000"}, 3),
        (range(16), IN_A_GROUP | {"sys/fs/cgroup/cpu.max": "50000 100000"}, 1),
        (
            range(16),
            IN_AN_OLD_GROUP
            | {f"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_{k}_us": v for k, v in [("quota", "200000"), ("period", "100000")]},
            2,
        ),
    ],
)
def test_there_is_a_thread_for_each_fast_physical_core_that_may_be_used(tmp_path, monkeypatch, allowed, files, cores):
    monkeypatch.setattr(psutil.Process, "cpu_affinity", lambda process: list(allowed))
    assert hardware.cores(lay_out(tmp_path, EIGHT_BY_TWO | files)) == cores


@pytest.mark.parametrize(
    ("files", "memory"),
    [
        ({}, 16 * GB),
        (IN_A_GROUP | {"sys/fs/cgroup/box/app/memory.max": "max", "sys/fs/cgroup/box/memory.max": str(GB)}, GB),
        (IN_AN_OLD_GROUP | {"sys/fs/cgroup/memory/box/memory.limit_in_bytes": str(2**63)}, 16 * GB),
    ],
)
def test_a_containers_limit_counts_as_the_memory(tmp_path, monkeypatch, files, memory):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=16 * GB))
    assert hardware.memory(lay_out(tmp_path, files)) == memory


@pytest.mark.parametrize(("gigabytes", "window"), [(2, 4096), (4, 12_288), (8, 32_768), (64, 32_768)])
def test_the_window_follows_the_memory(monkeypatch, gigabytes, window):
    monkeypatch.setattr(hardware, "memory", lambda: gigabytes * GB)
    assert FOUR_B.window == window


def test_layers_that_do_not_grow_take_their_share_first(monkeypatch):
    monkeypatch.setattr(hardware, "memory", lambda: 4 * GB)
    sliding = replace(FOUR_B, fixed_cache_bytes=GB // 8)
    assert sliding.window == FOUR_B.window - 4096
    assert sliding.layers_that_fit(3 * GB) == FOUR_B.layers_that_fit(3 * GB)


# Each layer of a toy keeps 64 keys and 64 values of two bytes. A sliding one has room for 256 tokens.
@pytest.mark.parametrize(
    ("architecture", "growing", "fixed"),
    [
        ("llama", 4, 0),
        ("qwen35", 2, 2 * 4 * (3 * 192 + 32 * 64)),
        ("gemma2", 2, 2 * 256 * 256),
        ("gemma3", 1, 5 * 256 * 256),
        ("gemma4", 1, 3 * 256 * 256),
    ],
)
def test_only_layers_that_keep_every_token_count_as_growing(toy, architecture, growing, fixed):
    shape = Llama(toy(architecture)).weights.settings.shape
    assert shape.bytes_a_token == growing * 256
    assert shape.fixed_cache_bytes == pytest.approx(fixed, abs=16_000)


def test_every_attending_layer_counts_if_llama_cpp_does_not_say(toy, monkeypatch):
    monkeypatch.setattr(settings, "cache_bytes", lambda outline, context_settings: None)
    shape = Llama(toy("gemma3")).weights.settings.shape
    assert (shape.bytes_a_token, shape.fixed_cache_bytes) == (6 * 256, 0)


@pytest.mark.parametrize(("gigabytes", "layers"), [(0.5, 0), (2, 9), (4, 28), (4.5, 33), (24, 33)])
def test_as_many_layers_go_to_the_gpu_as_fit_beside_a_full_window(monkeypatch, gigabytes, layers):
    monkeypatch.setattr(hardware, "memory", lambda: 16 * GB)
    assert FOUR_B.layers_that_fit(int(gigabytes * GB)) == layers


@pytest.mark.parametrize(
    ("library", "name"),
    [
        ("libggml-cpu.so", ""),
        ("libggml-cuda.so.1", "CUDA"),
        ("libggml-metal.dylib", "Metal"),
        ("ggml-vulkan.dll", "Vulkan"),
    ],
)
def test_the_back_end_is_known_by_its_library(tmp_path, monkeypatch, library, name):
    monkeypatch.setattr(gpu, "LIBRARIES", lay_out(tmp_path, {library: ""}))
    assert gpu.back_end() == name


def test_devices_are_asked_for_their_name_and_memory(monkeypatch, toy):
    Llama(toy())
    monkeypatch.setattr(gpu, "_DEDICATED", 0)  # The CPU's own kind, which every build has.
    [device] = gpu.devices()
    assert device.name
    assert device.free_bytes > 0


@pytest.mark.parametrize(
    ("free", "use_gpu", "runs_on", "notices"),
    [
        ([8 * GB], True, "Card (CUDA)", ()),
        ([GB + 2_000_000], True, "Card (CUDA, 3 of 5 layers) and the CPU (2 cores)", ()),
        ([GB], True, "the CPU (2 cores)", ("Card has too little free memory, so the model runs on the CPU.",)),
        ([], True, "the CPU (2 cores)", ("No CUDA device was found, so the model runs on the CPU.",)),
        ([8 * GB], False, "the CPU (2 cores)", ()),
    ],
)
def test_it_says_where_the_model_runs(toy, monkeypatch, free, use_gpu, runs_on, notices):
    monkeypatch.setattr(hardware, "cores", lambda: 2)
    monkeypatch.setattr(gpu, "back_end", lambda: "CUDA")
    monkeypatch.setattr(gpu, "devices", lambda: [gpu.Device("Card", bytes_free) for bytes_free in free])
    weights = Llama(toy("llama"), use_gpu=use_gpu).weights
    assert (weights.runs_on, weights.notices) == (runs_on, notices)


def test_a_gpus_larger_batches_read_alike(toy, monkeypatch):
    monkeypatch.setattr(gpu, "back_end", lambda: "CUDA")
    monkeypatch.setattr(gpu, "devices", lambda: [gpu.Device("Card", 8 * GB)])
    assert_reads_rightly(Llama(toy(), use_gpu=True), about("Who?"), fresh_reader(toy()))
