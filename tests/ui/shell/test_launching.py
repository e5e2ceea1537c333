"""Whole launches, each in a process of its own."""

import os
import re
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from ui.driving import OFFSCREEN_LIMITS

from qera_desktop.assistant import Assistant
from qera_desktop.errors import QeraError
from qera_desktop.ui.shell import single_instance

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has neither SIGTERM nor socket files")


@pytest.fixture
def launch(monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    launched = []

    def launch(*paths, **options):
        launched.append(
            subprocess.Popen([sys.executable, "-m", "qera_desktop", *paths], stderr=subprocess.PIPE, **options)
        )
        return launched[-1]

    yield launch
    for each in launched:
        each.kill()
        each.communicate()


def wait_for_sources(qtbot, count):
    with Assistant() as assistant:
        qtbot.waitUntil(lambda: len(assistant.library.sources()) == count, timeout=60_000)


def test_two_launches_at_once_make_one_window_that_imports_for_both(launch, qtbot, home, cabin_chat, workouts):
    both = launch(cabin_chat), launch(workouts.name, cwd=workouts.parent)
    wait_for_sources(qtbot, 2)
    qtbot.waitUntil(lambda: {each.poll() for each in both} == {0, None}, timeout=60_000)
    for each in both:
        each.terminate()
        assert (re.sub(OFFSCREEN_LIMITS, "", each.stderr.read().decode()), each.wait()) == ("", 0)
    assert [path.name for path in home.glob("window.*")] == ["window.json"]


@pytest.mark.parametrize("folder", ["home", "a long name " * 12], ids=["short", "long"])
def test_a_killed_window_is_replaced_by_one_that_only_its_user_reaches(
    launch, qtbot, tmp_path, monkeypatch, cabin_chat, workouts, folder
):
    monkeypatch.setenv("QERA_HOME", str(home := tmp_path / folder))
    killed = launch(cabin_chat)
    wait_for_sources(qtbot, 1)
    killed.kill()
    killed.wait()
    (notes := tmp_path / "notes é.txt").write_text("The shed key is under the pot.")
    window = launch(notes)
    wait_for_sources(qtbot, 2)
    assert launch(workouts).wait(60) == 0
    wait_for_sources(qtbot, 3)
    socket = Path(os.fsdecode((home / "window.address").read_bytes()))
    assert stat.S_IMODE(socket.stat().st_mode) & 0o077 == 0
    window.terminate()
    assert (window.wait(), socket.exists()) == (0, False)


def test_each_data_folder_has_its_own_window_and_a_silent_one_is_reported(qapp, tmp_path, monkeypatch):
    monkeypatch.setattr(single_instance, "PATIENCE_SECONDS", 0.1)
    (tmp_path / "other").mkdir()
    with single_instance.SingleInstance(tmp_path) as first, single_instance.SingleInstance(tmp_path / "other") as other:
        assert (first.claim([]), other.claim([])) == (True, True)
        with pytest.raises(QeraError, match="does not answer"), single_instance.SingleInstance(tmp_path) as second:
            second.claim([])
        assert (tmp_path / "window.address").exists()
