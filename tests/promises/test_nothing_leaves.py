"""Whole flows with a real model process, as the system sees them."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from model_hub import serving
from promises.inspecting import open_to_others, traces
from scratch_library import write

from qera_desktop import Assistant

TESTS = Path(__file__).parent.parent
QERA = [sys.executable, "-m", "qera_desktop"]
WINDOW = [sys.executable, "-m", "promises.at_the_window"]
_CHANGES = re.compile(r"^\d+ +(creat|mkdir|mknod|rename|link|symlink|truncate|bind|open.*O_(WRONLY|RDWR|CREAT))")
_PATH = re.compile(r'(?:<([^>]*)>, )?"([^"]+)"')


@pytest.fixture
def traced(tmp_path, home, toy):
    """Runs a command with no umask, and returns the calls that it and its children made on files and sockets."""
    if not shutil.which("strace") or subprocess.run(["strace", "-o", os.devnull, "true"]).returncode:
        pytest.skip("strace cannot be used here")
    write(tmp_path / "models" / toy.name, toy.read_bytes())
    (tmp_path / "user").mkdir()
    environment = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")} | {
        "HOME": str(tmp_path / "user"),
        "QERA_MODEL_PATH": str(tmp_path / "models"),
        "QERA_DEBUG": "1",
        "PYTHONPATH": str(TESTS),
        "PYTHONDONTWRITEBYTECODE": "1",
    }

    def traced(*command):
        strace = ["strace", "-f", "-y", "--seccomp-bpf", "-e", "trace=%network,%file", "-o", tmp_path / "trace"]
        subprocess.run([*strace, *command], env=environment, umask=0, cwd=tmp_path, check=True, timeout=300)
        return (tmp_path / "trace").read_text().splitlines()

    return traced


@pytest.fixture
def address(monkeypatch):
    with serving(monkeypatch) as server:
        yield f"http://{server.address}"


@pytest.fixture
def baited(tmp_path, address):
    bait = write(tmp_path / "bait.png", b"\x89PNG")
    markup = f'<img src="{bait}"> ![a]({bait.as_uri()}) <img src="{address}/bait.png"> [b]({address})'
    lines = f"13/01/2025, 10:00 - Ana: The quokka is here {markup}\n13/01/2025, 10:01 - <img src=bait.png>: ok\n"
    return write(tmp_path / "<img src=bait.png> chat.txt", lines)


def check(calls, home, export):
    assert any("--model-process" in call for call in calls)
    assert [call for call in calls if re.search(r"AF_(?!UNIX)\w+|/etc/(resolv\.conf|hosts)", call)] == []
    assert [call for call in calls if re.search(r'["/]bait\.png"', call)] == []
    changed = {
        Path(folder, name)
        for call in calls
        if _CHANGES.match(call) and " = -1 " not in call
        for folder, name in _PATH.findall(call)
    }
    assert {home / "library.db", export} <= changed
    outside = {path for path in changed - {export, Path(os.devnull)} if not path.is_relative_to(home)}
    drafts = {path for path in outside if path.parent == export.parent and not path.exists()}
    # Where the data folder's name is too long for a socket, Qt makes the window's in the temporary folder.
    sockets = {path for path in outside if re.fullmatch(r"qera-\w{24}|s|\w{6}", path.name) and not path.exists()}
    # The system's font library keeps a cache of its own.
    fonts = {path for path in outside if "fontconfig" in path.parts or path.name == ".cache"}
    assert outside - drafts - sockets - fonts == set()
    assert "The quokka is here" in export.read_text()
    assert open_to_others(export, home, *home.rglob("*")) == []


def test_the_window_imports_answers_and_exports_within_its_own_folder(traced, baited, home, tmp_path):
    (tmp_path / "Hideout").mkdir()
    export = tmp_path / "Hideout" / "answer.html"
    check(traced(*WINDOW, "ask_click_and_export", baited, export), home, export)

    assert any(name.endswith(".snapshot") for name in traces(home, "quokka"))
    with Assistant() as assistant:
        assistant.remove_source(1)
    assert traces(home, "quokka", "bait", "Hideout") == set()


def test_so_does_the_command_line(traced, baited, home, tmp_path):
    (tmp_path / "out").mkdir()
    export = tmp_path / "out" / "answer.md"
    calls = traced(*QERA, "import", baited)
    calls += traced(*QERA, "ask", "Where is the quokka?")
    calls += traced(*QERA, "export", "1", "--out", export)
    check(calls, home, export)
