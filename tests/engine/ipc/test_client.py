import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event, Timer

import psutil
import pytest
from processes import has_ended, wait_for
from toy_models import WINDOW, build

from qera_desktop.engine.ipc.client import ModelProcess, child_environment
from qera_desktop.engine.model import Message, Prompt, Watch
from qera_desktop.engine.runtime.llama import Llama
from qera_desktop.errors import ModelError, Stopped

HELLO = Prompt((Message("system", "1 Zoë: the secret is 4711"), Message("user", "Hello")), shared=1)
LONG_REPLY = (1900, "start: /[a-z]{1900}/")
PATIENCE = 20
"""Seconds after which something that should have happened at once is taken never to happen."""


def child_of(model):
    return psutil.Process(model._child.process.pid)


def write_long(model, watch):
    return model.write(HELLO, LONG_REPLY[0], watch, LONG_REPLY[1])


@pytest.fixture(scope="module")
def model(toy, tmp_path_factory):
    path = tmp_path_factory.mktemp("Zoë's 模型 folder") / "my modèl.gguf"
    model = ModelProcess(shutil.copy(toy(), path))
    yield model
    model.close()


@pytest.fixture
def meddled(toy, tmp_path, monkeypatch):
    """A model whose process runs some code as it starts."""
    model = ModelProcess(toy())

    def start(code):
        (tmp_path / "sitecustomize.py").write_text(code)
        monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep if "PYTHONPATH" in os.environ else None)
        return model

    yield start
    model.close()


def test_the_child_answers_as_the_model_does_whatever_its_path(model, toy):
    local, pieces, reports = Llama(toy()), [], []
    watch = Watch(on_reading=lambda *report: reports.append(report), on_text=pieces.append)
    assert (model.name, model.window(watch)) == ("my modèl", WINDOW)
    assert model.count(HELLO, watch) == local.count(HELLO, Watch())
    assert model.read(HELLO, watch) == local.read(HELLO, Watch())
    written = model.write(HELLO, 30, watch)
    assert written == local.write(HELLO, 30, Watch())
    assert model.score(HELLO, ["é", "b", ""], watch) == local.score(HELLO, ["é", "b", ""], Watch())
    assert "".join(pieces) == written.text
    assert reports


def test_text_that_is_not_valid_unicode_is_still_answered(model):
    counts = [
        model.count(Prompt((Message("user", text),)), Watch()) for text in ("caf\udce9\u2028\n.", "caf?\u2028\n.")
    ]
    assert counts[0] == counts[1]


def test_stop_ends_the_work_of_the_child_and_keeps_what_it_has_read(model):
    expected, child = model.write(HELLO, 5, Watch()).text, child_of(model)
    stop = Event()
    with pytest.raises(Stopped):
        write_long(model, Watch(stop, on_text=lambda piece: stop.set()))
    last = None
    while not (last and last.error):
        last = model._child.replies.get(timeout=PATIENCE)
        assert not last.written.text, "the child wrote to the end"
    assert model.read(HELLO, Watch()).prompt_tokens == 0
    assert (model.write(HELLO, 5, Watch()).text, child_of(model)) == (expected, child)


def test_replies_to_an_abandoned_call_never_reach_the_next(model):
    expected, pieces = model.write(HELLO, 5, Watch()).text, []
    with pytest.raises(ZeroDivisionError):
        write_long(model, Watch(on_text=lambda piece: 1 / 0))
    assert model.write(HELLO, 5, Watch(on_text=pieces.append)).text == "".join(pieces) == expected


def test_stop_does_not_wait_for_a_child_that_is_starting_or_for_another_call(meddled):
    model = meddled("import time; time.sleep(600)")
    larger_than_a_pipe = Prompt((Message("user", "x" * 2_000_000),))
    first, second = Watch(), Watch()
    with ThreadPoolExecutor() as pool:
        try:
            starting = pool.submit(model.read, larger_than_a_pipe, first)
            assert wait_for(lambda: model._child, PATIENCE)
            waiting = pool.submit(model.window, second)
            for call, watch in ((waiting, second), (starting, first)):
                Timer(0.05, watch.stop.set).start()
                assert isinstance(call.exception(PATIENCE), Stopped)
        finally:
            model.close()


def test_a_killed_child_is_a_clear_error_and_the_next_call_works(model):
    expected, child = model.write(HELLO, 5, Watch()).text, child_of(model)
    with pytest.raises(ModelError, match="stopped unexpectedly"):
        write_long(model, Watch(on_reading=lambda done, total: has_ended(child) or child.kill()))
    assert model.write(HELLO, 5, Watch()).text == expected


def test_closing_from_another_thread_stops_the_call_and_ends_the_child(model):
    writing, closed = Event(), Event()
    with ThreadPoolExecutor() as pool:
        call = pool.submit(write_long, model, Watch(on_text=lambda piece: (writing.set(), closed.wait(PATIENCE))))
        assert writing.wait(PATIENCE)
        child = child_of(model)
        model.close()
        closed.set()
        assert isinstance(call.exception(PATIENCE), Stopped)
    assert has_ended(child)


def test_no_child_outlives_a_parent_that_is_killed(toy):
    code = (
        "import sys, pathlib; from qera_desktop.engine import model; from qera_desktop.engine.ipc import client;"
        "child = client.ModelProcess(pathlib.Path(sys.argv[1])); child.window(model.Watch());"
        "print(flush=True); input()"
    )
    with subprocess.Popen([sys.executable, "-c", code, toy()], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        children = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()
    assert children
    assert wait_for(lambda: all(map(has_ended, children)), PATIENCE)


def test_a_model_that_is_dropped_unclosed_ends_its_child(toy):
    model = ModelProcess(toy())
    model._living_child()
    child = child_of(model)
    del model
    assert wait_for(lambda: has_ended(child), PATIENCE)


def test_a_file_that_is_no_chat_model_is_a_clear_error_until_it_is_mended(toy, tmp_path):
    path, whole = tmp_path / "model.gguf", toy().read_bytes()
    model = ModelProcess(path)
    with pytest.raises(ModelError, match=r"model\.gguf could not be opened"):
        model.window(Watch())
    for damaged in (b"", b"<html>Not found</html>", whole[:900], whole[:-900]):
        path.write_bytes(damaged)
        with pytest.raises(ModelError, match=r"model\.gguf could not be loaded: it is damaged"):
            model.window(Watch())
    build(path, template=None)
    with pytest.raises(ModelError, match="not a chat model"):
        model.window(Watch())
    path.write_bytes(whole)
    assert model.window(Watch()) == WINDOW
    model.close()


def test_a_bug_in_the_child_is_named_without_the_prompt(meddled):
    model = meddled(
        "from qera_desktop.engine.runtime.llama import Llama\n"
        "Llama.count = lambda self, prompt, watch: {}[prompt.messages[0].text]\n"
        "Llama.read = lambda self, prompt, watch: bytes(1 << 60)"
    )
    with pytest.raises(ModelError, match=r"KeyError in sitecustomize\.py, line 2") as caught:
        model.count(HELLO, Watch())
    assert not any(word in str(caught.value) for word in ("secret", "memory"))
    with pytest.raises(ModelError, match="not enough memory"):
        model.read(HELLO, Watch())
    assert model.window(Watch()) == WINDOW


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("import os; os._exit(3)", r"unexpectedly \(exit status 3\)"),
        ("import sys; sys.modules['llama_cpp'] = None", "libraries could not be loaded.*llama_cpp"),
    ],
)
def test_a_child_that_cannot_start_is_not_blamed_on_memory(meddled, code, message):
    with pytest.raises(ModelError, match=message):
        meddled(code).window(Watch())


WITH_A_GPU = """
import os, llama_cpp
from qera_desktop.engine.runtime import gpu
gpu.back_end = lambda: "CUDA"
def devices():
    {trouble}
    return [gpu.Device("Card", 1 << 34)]
gpu.devices = devices
"""


def test_a_gpu_that_works_is_named_once_the_model_is_loaded(meddled):
    model = meddled(WITH_A_GPU.format(trouble=""))
    assert (model.runs_on, model.notices) == ("", ())
    assert model.seconds_to_read(1000, Watch()) > 0
    assert (model.runs_on, model.notices) == ("Card (CUDA)", ())


@pytest.mark.parametrize(
    "trouble",
    [
        "os._exit(134)",
        "llama_cpp.llama_model_load_from_file = lambda *_: None",
        "llama_cpp.llama_init_from_model = lambda *_: None",
        "llama_cpp.llama_decode = lambda *_: -3",
        "llama_cpp.llama_decode = lambda *_: os._exit(139)",
    ],
)
def test_a_gpu_that_fails_or_crashes_gives_way_to_the_cpu_with_a_message(meddled, toy, trouble):
    model = meddled(WITH_A_GPU.format(trouble=trouble))
    assert model.window(Watch()) == WINDOW
    assert model.write(HELLO, 5, Watch()) == Llama(toy()).write(HELLO, 5, Watch())
    assert model.notices == ("The model failed on the GPU (CUDA), so it runs on the CPU.",)
    assert model.runs_on.startswith("the CPU")


def test_a_gpu_that_has_worked_is_not_given_up_for_one_crash(meddled):
    model = meddled(WITH_A_GPU.format(trouble=""))
    model.write(HELLO, 5, Watch())
    child = child_of(model)
    with pytest.raises(ModelError, match="stopped unexpectedly"):
        write_long(model, Watch(on_reading=lambda done, total: has_ended(child) or child.kill()))
    model.window(Watch())
    assert (model.runs_on, model.notices) == ("Card (CUDA)", ())


@pytest.mark.skipif(sys.platform == "win32", reason="The stand-in for a bundle is a script.")
def test_a_frozen_bundle_is_its_own_model_process(toy, tmp_path, monkeypatch):
    bundle = tmp_path / "qera"
    code = "from qera_desktop.engine.ipc.worker import serve_if_asked; serve_if_asked(); exit(2)"
    bundle.write_text(f'#!/bin/sh\nexec "{sys.executable}" -c "{code}" "$@"')
    bundle.chmod(0o700)
    monkeypatch.setattr(sys, "executable", str(bundle))
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    with closing(ModelProcess(toy())) as model:
        assert model.window(Watch()) == WINDOW


@pytest.mark.parametrize(
    ("own", "spin"), [({}, "300"), ({"GOMP_SPINCOUNT": "9"}, "9"), ({"OMP_WAIT_POLICY": "active"}, None)]
)
def test_the_model_spins_briefly_unless_the_user_has_said_how_threads_wait(monkeypatch, own, spin):
    monkeypatch.setattr("os.environ", own)
    assert child_environment().get("GOMP_SPINCOUNT") == spin
