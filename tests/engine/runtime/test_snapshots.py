"""What was read stays read across a restart."""

import os
import shutil
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from toy_models import build
from toy_prompts import MATERIAL, StopInBatch, about, assert_reads_rightly, fresh_reader, newly_read, worked

from qera_desktop.engine.ipc.client import ModelProcess
from qera_desktop.engine.model import Message, Prompt, Watch
from qera_desktop.engine.runtime import prefix_cache
from qera_desktop.engine.runtime.llama import Llama
from qera_desktop.engine.runtime.snapshots import Snapshots, forget_snapshots, last_forgotten
from qera_desktop.errors import Stopped

PLENTY = 10**9


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "snapshots"


@pytest.fixture
def start(cache):
    return lambda path, limit=PLENTY: Llama(path, None, cache, limit, last_forgotten(cache))


@pytest.fixture
def disk(cache):
    return lambda limit=PLENTY: Snapshots(cache, limit, "owner", "version", last_forgotten(cache))


def files(cache):
    return sorted(cache.glob("*.snapshot*"))


def store(disk, tokens, meanwhile=lambda: None):
    def write(path):
        meanwhile()
        return path.write_bytes(bytes(1000))

    return disk.store(tokens, 1000, write)


def test_nothing_is_read_twice_across_a_restart(start, path, fresh):
    first = start(path)
    assert newly_read(first, about("?")) > 512
    assert newly_read(first, worked("")) > 100
    second = start(path)
    assert newly_read(second, about("?")) == newly_read(second, worked("")) == 0
    for prompt in (about("Who?"), worked("Request: x"), about("Who else?", "It")):
        assert_reads_rightly(second, prompt, fresh)


def test_what_is_on_the_disk_is_not_in_memory_too(start, path):
    model, prompts = start(path), [about("?"), about("?", material="Other"), worked(""), worked("", "Sort it.")]
    assert all(newly_read(model, prompt) for prompt in prompts)
    assert not any(newly_read(model, prompt) for prompt in prompts)
    assert not model.prefix_cache._without_disk


def test_only_the_newer_messages_of_a_chat_are_read(start, path, fresh):
    start(path).read(about("?"), Watch())
    longer, model = about("Who?", material=MATERIAL + "\n26 Bo: and more"), start(path)
    assert newly_read(model, longer) < 20
    assert_reads_rightly(model, longer, fresh)


def test_a_model_that_can_rewind_reads_only_from_where_the_material_differs(start, path, fresh):
    start(path).read(about("?"), Watch())
    edited, model = about("Who?", material=MATERIAL[:500] + " and otherwise"), start(path)
    assert (newly_read(model, edited) < 20) == (path.stem == "llama")
    assert_reads_rightly(model, edited, fresh)


def test_one_offs_and_short_lived_prefixes_are_not_stored(start, toy, cache):
    model, windows = start(toy()), [about("?", material=text, lasting=False) for text in (MATERIAL, "Other")]
    model.write(Prompt((Message("user", MATERIAL),)), 2, Watch())
    assert [newly_read(model, window) > 0 for window in windows * 2] == [True, True, False, False]
    assert not files(cache)


@pytest.mark.parametrize("kept_by", ["other material", "the clock"])
def test_half_a_read_outlasts_a_restart(start, path, fresh, cache, monkeypatch, kept_by):
    model = start(path)
    if kept_by == "the clock":
        monkeypatch.setattr(prefix_cache, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(Stopped):
        model.read(about("?"), StopInBatch(256).watch())
    if kept_by == "other material":
        model.read(about("?", material="Gathered", lasting=False), Watch())
    assert len(files(cache)) == 1
    model = start(path)
    assert model.read(about("?"), Watch()).cached_tokens == 256
    assert_reads_rightly(model, about("Who?"), fresh)


def flipped(at):
    def damage(data):
        data[at] ^= 1
        return data

    return damage


@pytest.mark.parametrize(
    "damage",
    [
        *map(flipped, (0, 20, 99_999, -20, -9, -12, -1)),
        lambda data: data[:50_000],
        lambda data: b"",
        lambda d: d + b"x",
    ],
)
def test_a_damaged_snapshot_is_read_afresh_and_replaced(start, toy, cache, damage):
    whole = newly_read(start(toy()), about("?"))
    [file] = files(cache)
    file.write_bytes(damage(bytearray(file.read_bytes())))
    assert [newly_read(start(toy()), about("?")) for _ in range(2)] == [whole, 0]


def test_a_snapshot_that_llama_cpp_refuses_is_read_afresh(start, toy, cache):
    model = start(toy())
    encoded = model.vocabulary.encode(about("?"))
    assert store(model.prefix_cache._disk, encoded.tokens[: encoded.shared])
    assert newly_read(model, about("?")) == encoded.shared
    assert_reads_rightly(start(toy()), about("Who?"), fresh_reader(toy()))


@pytest.mark.parametrize("changed", ["the model's file", "llama.cpp"])
def test_stale_snapshots_are_deleted_and_another_models_are_not(start, toy, cache, tmp_path, monkeypatch, changed):
    start(toy()).read(about("?"), Watch())
    others = files(cache)
    path = build(tmp_path / "model.gguf")
    assert newly_read(start(path), about("?"))
    if changed == "llama.cpp":
        monkeypatch.setattr("llama_cpp.__version__", "0.3.999")
    else:
        build(tmp_path / "new.gguf", scale=2).replace(path)
    model = start(path)
    assert files(cache) == others
    assert newly_read(model, about("?"))


def test_the_least_recently_used_go_first(disk):
    snapshots = disk(3500)
    for n in (1, 2, 3):
        assert store(snapshots, (n,))
    assert snapshots.load((1,), lambda path: True)
    assert store(snapshots, (4,))
    assert sorted(snapshots.held()) == [(1,), (3,), (4,)]
    assert disk(1500).held() == [(4,)]
    assert not store(disk(900), (5,))
    assert disk(0).held() == []


def test_a_nearly_full_disk_is_not_filled(disk, monkeypatch, cache):
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=10**8))
    assert not store(disk(), (1,))
    assert not files(cache)


@pytest.mark.parametrize("write", [lambda path: 0, lambda path: path.write_bytes(b"half") * 2, lambda path: open("/")])  # noqa: PTH123, SIM115
def test_a_write_that_fails_leaves_nothing(disk, cache, write):
    assert not disk().store((1,), 8, write)
    assert not files(cache)


def test_without_a_usable_folder_memory_keeps_what_was_read(start, toy, cache):
    cache.write_text("not a folder")
    model, prompts = start(toy()), [about("?"), about("?", material="Other")]
    assert [newly_read(model, prompt) > 0 for prompt in prompts * 2] == [True, True, False, False]
    assert model.seconds_to_read(100, Watch()) > 0


@pytest.mark.skipif(sys.platform == "win32", reason="It has no modes.")
def test_only_the_user_can_read_them(start, toy, cache):
    start(toy()).read(about("?"), Watch())
    assert stat.S_IMODE(cache.stat().st_mode) == 0o700
    assert {(file.suffix, stat.S_IMODE(file.stat().st_mode)) for file in cache.iterdir()} == {
        (".snapshot", 0o600),
        (".pace", 0o600),
    }


def test_the_draft_of_a_killed_process_is_cleared_away(disk, cache):
    cache.mkdir()
    for name in ("old", "new"):
        (cache / f"{name}.snapshot.part").touch()
    os.utime(cache / "old.snapshot.part", (0, 0))
    disk()
    assert files(cache) == [cache / "new.snapshot.part"]


def test_forgetting_also_catches_a_snapshot_that_is_being_written_or_is_yet_to_be(disk, cache):
    running = disk()
    assert store(running, (1,))
    assert not store(running, (2,), meanwhile=lambda: forget_snapshots(cache))
    assert not store(running, (3,))
    assert not files(cache)
    assert store(disk(), (4,))


def test_a_model_opened_before_the_forgetting_stores_nothing_even_if_it_starts_later(toy, cache):
    with closing(ModelProcess(toy(), cache, PLENTY)) as model:
        forget_snapshots(cache)
        assert newly_read(model, about("?"))
    assert not files(cache)


def test_forgetting_does_not_load_llama_cpp(cache):
    code = (
        "import sys, pathlib; from qera_desktop.engine.runtime.snapshots import forget_snapshots;"
        "forget_snapshots(pathlib.Path(sys.argv[1])); sys.exit(bool({'llama_cpp', 'numpy'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code, cache]).returncode == 0


def test_two_processes_share_a_small_folder(toy, tmp_path):
    cache, prompts = Path(tmp_path, "Zoë's 模型"), [about("Who?", material=f"{n} {MATERIAL[:200]}") for n in range(4)]
    alone = Llama(toy())
    expected = [pytest.approx(alone.score(prompt, "ab", Watch()).scores, abs=0.02) for prompt in prompts]

    def ask(_):
        with closing(ModelProcess(toy(), cache, 400_000)) as model:
            return [model.score(prompt, "ab", Watch()).scores for prompt in prompts * 3]

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(ask, range(2))) == [expected * 3] * 2
    assert 0 < sum(file.stat().st_size for file in files(cache)) <= 400_000
