"""The main job, run from a built bundle or any other installation on Linux. It runs only when it is named:

    QERA_PROGRAM=dist/qera-desktop/qera python3 run.py test tests/packaging/smoke.py

The program gets an empty PATH and runs outside the checkout. docs/reference/install.md lists what the checks need.
"""

import json
import os
import pty
import re
import shutil
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest
from log_samples import SAMPLES
from scratch_library import workbook, write
from toy_models import build

from qera_desktop import Assistant, example
from qera_desktop.engine.ipc.client import ModelProcess
from qera_desktop.engine.model import Message, Prompt, Watch
from qera_desktop.ui.shell.theme import LIGHT

ROOT = Path(__file__).parents[2]
PROGRAM = Path(os.environ["QERA_PROGRAM"]).absolute()
INSIDE = PROGRAM.parent / "_internal"
FOR_DOWNLOADS = ("HF_", "SSL_CERT_", "HTTPS_PROXY", "ALL_PROXY")


class Installed:
    def __init__(self, folder):
        self.program, self.folder = PROGRAM, folder
        self.environment = {"PATH": str(folder / "nothing"), "HOME": str(folder), "QERA_DEBUG": "1"}
        self.environment |= {name: value for name, value in os.environ.items() if name == "TZ"}

    def start(self, *arguments, **streams):
        return subprocess.Popen([self.program, *arguments], cwd=self.folder, env=self.environment, **streams)

    def __call__(self, *arguments, **options):
        process = self.start(*arguments, stdout=subprocess.PIPE, encoding="utf-8", **options)
        printed, _ = process.communicate()
        assert process.returncode == 0
        return printed

    def json(self, *arguments, **options):
        return [json.loads(line) for line in self(*arguments, "--json", **options).splitlines()]


@pytest.fixture
def qera(tmp_path):
    return Installed(tmp_path)


@pytest.fixture
def screen(qera):
    """Runs a program on a virtual screen that the window also gets."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        qera.environment["DISPLAY"] = f":{server.stdout.readline().strip()}"
        variables = os.environ | {"DISPLAY": qera.environment["DISPLAY"]}
        yield lambda *words: subprocess.run(list(map(str, words)), env=variables, capture_output=True).stdout
        server.terminate()


def wait_for(condition, seconds):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(3)
    return result


def test_every_format_gives_the_records_that_the_checkout_gives(qera, tmp_path, monkeypatch):
    files = {
        **SAMPLES,
        "costs.xlsx": workbook({"Costs": [["Date", "Cost"], [("date", 45670), 6.5], [("date", 45671), 3]]}),
        "Läufe.csv": "Datum;Strecke (km)\n15. März 2024;5,2\n16. März 2024;7,1\n".encode("cp1252"),
        "заметки.txt": "Привет! Завтра встречаемся у старого моста, не забудьте зонтики.".encode("cp1251"),
    }
    importers = ROOT / "tests" / "importers"
    reported = (importers / "framework" / "reported").glob("*_*")
    paths = [*(write(tmp_path / "files" / name, content) for name, content in files.items()), *reported]
    paths += (importers / "chats" / "samples").iterdir()
    monkeypatch.setenv("LC_ALL", "C")
    with Assistant() as assistant:
        assistant.import_paths(paths)

    [report] = qera.json("import", *paths)

    assert len(report["imported"]) > 40
    imported = qera.json("sources"), qera.json("records")
    qera.environment["QERA_HOME"] = str(assistant.home)
    assert imported == (qera.json("sources"), qera.json("records"))


def test_search_and_the_lists_work_in_a_terminal(qera):
    _, terminal = pty.openpty()
    qera("import", *example.PATHS, stderr=terminal)

    assert "padlock" in qera("search", "padlocks").lower()
    assert "compost" in qera("search", "compots")
    assert "Allotment hours" in qera("sources")
    assert "Nadia" in qera("people")
    assert "recommended" in qera("models")


@pytest.mark.real_model
def test_the_demo_quotes_the_example(qera, tiny_model):
    # These would end the model's process if it looked for libraries in the current folder.
    source = write(qera.folder / "stray.c", "void abort(); __attribute__((constructor)) void loaded() { abort(); }")
    for name in ("libggml-cpu-stray.so", "libstdc++.so.6", "libm.so.6"):
        subprocess.run(["cc", "-shared", "-fPIC", source, "-o", qera.folder / name], check=True)

    [answer] = qera.json("demo", "--model", tiny_model)

    assert answer["evidence"]
    assert all(each["quote"] in example.PATHS[0].read_text("utf-8") for each in answer["evidence"])


@pytest.mark.real_model
def test_import_ask_and_click_a_quote_in_the_window_then_export(qera, screen, tiny_model):
    def highlighted():
        return screen("import", "-window", "root", "-depth", "8", "rgb:-").count(bytes.fromhex(LIGHT.mark[1:])) > 200

    qera("models", "use", tiny_model)
    window = qera.start(example.PATHS[0])
    try:
        [id, *_] = wait_for(lambda: screen("xdotool", "search", "--onlyvisible", "--name", "QERA").split(), 60)
        wait_for(lambda: qera.json("sources"), 60)
        time.sleep(3)
        screen("xdotool", "key", "Escape", "windowmove", int(id), 0, 0, "windowsize", int(id), 1280, 800)
        screen("xdotool", "windowfocus", "--sync", int(id), "sleep", 1, "key", "ctrl+3")
        screen("xdotool", "type", example.QUESTION)
        screen("xdotool", "key", "Return")
        [conversation] = wait_for(lambda: qera.json("conversations"), 300)
        time.sleep(3)
        assert not highlighted()
        # From the panel's foot upwards, until a click meets a quote.
        for y in range(770, 100, -40):
            screen("xdotool", "mousemove", 1120, y, "click", 1, "sleep", 1)
            if highlighted():
                break
        assert highlighted()
        [model] = psutil.Process(window.pid).children()
        mapped = [each.path for process in (model, model.parent()) for each in process.memory_maps()]
    finally:
        screen("import", "-window", "root", qera.folder / "window.png")
        print(f"The window's last state is in {qera.folder / 'window.png'}")
        window.terminate()

    assert window.wait(60) == 0
    with suppress(psutil.NoSuchProcess):
        assert model.status() == psutil.STATUS_ZOMBIE
    if INSIDE.is_dir():
        print("llama.cpp picked", *{Path(path).name for path in mapped if "ggml-cpu" in path})
        assert [path for path in mapped if re.search("python|Qt|ggml", path) and str(INSIDE) not in path] == []
    for ending in ("md", "html", "json"):
        assert example.QUESTION in qera("export", str(conversation["id"]), "--format", ending)


@pytest.mark.real_model
def test_a_model_is_downloaded_converted_and_used(qera):
    qera.environment |= {name: value for name, value in os.environ.items() if name.upper().startswith(FOR_DOWNLOADS)}
    qera("import", example.PATHS[0])
    qera("models", "get", "meaning")
    qera("index")

    assert "truck" in qera("search", "--limit", "1", "Der Lastwagen des Bauernhofs ist kaputt")


@pytest.mark.skipif(not any(INSIDE.glob("llama_cpp/lib/*cpu-sse42*")), reason="this is no bundle for x86-64")
@pytest.mark.parametrize(("cpu", "back_end"), [("Nehalem", "sse42"), ("Haswell", "haswell")])
def test_the_bundle_runs_on_an_older_cpu_with_the_best_back_end_for_it(cpu, back_end, qera, monkeypatch):
    # With these set, PyInstaller's program does not start itself again, which would leave the emulator.
    started = f"_PYI_PARENT_PROCESS_LEVEL=0 _PYI_ARCHIVE_FILE='{PROGRAM}' _PYI_APPLICATION_HOME_DIR='{INSIDE}'"
    emulator = f"{shutil.which('qemu-x86_64')} -cpu {cpu} -E LD_LIBRARY_PATH='{INSIDE}'"
    command = f"exec {shutil.which('env')} -i HOME='{qera.folder}' {started} {emulator} '{PROGRAM}'"
    qera.program = write(qera.folder / "emulated", f'#!/bin/sh\n{command} "$@"')
    qera.program.chmod(0o700)
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", str(qera.program))

    with closing(ModelProcess(build(qera.folder / "toy.gguf"))) as model:
        written = model.write(Prompt((Message("user", "Yes or no?"),)), 8, Watch(), 'start: "Yes" | "No"')
        [child] = psutil.Process().children()
        loaded = {Path(each.path).name for each in child.memory_maps() if "ggml-cpu" in each.path}

    assert written.text in ("Yes", "No")
    assert loaded == {f"libggml-cpu-{back_end}.so"}
    qera("import", *example.PATHS)
    assert "compost" in qera("search", "compots")
