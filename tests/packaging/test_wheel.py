import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[2]
OPEN_AND_CLOSE = """
from importlib.metadata import distribution
from PySide6.QtCore import QTimer
from qera_desktop.ui.shell import theme, window

def show(self):
    print(window.__file__, bool(theme.icon("app").pixmap(32)))
    QTimer.singleShot(0, lambda: (self.setVisible(True), self.close()))

window.Window.show = show
[command] = distribution("qera-desktop").entry_points
command.load()()
"""


@pytest.fixture(scope="module")
def sdist(tmp_path_factory):
    [path] = SdistBuilder(str(ROOT)).build(directory=str(tmp_path_factory.mktemp("sdist")), versions=["standard"])
    return Path(path)


@pytest.fixture(scope="module")
def wheel(sdist):
    """Built from the sdist, so that both must be whole."""
    shutil.unpack_archive(sdist, sdist.parent, filter="data")
    source = str(sdist).removesuffix(".tar.gz")
    [path] = WheelBuilder(source).build(directory=str(sdist.parent), versions=["standard"])
    return path


def test_the_wheel_carries_each_of_the_products_files_once_and_nothing_else(wheel):
    files = [path for path in (ROOT / "qera_desktop").rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    with zipfile.ZipFile(wheel) as archive:
        carried = [name for name in archive.namelist() if ".dist-info/" not in name]

    assert sorted(carried) == sorted(path.relative_to(ROOT).as_posix() for path in files)


def test_the_sdist_carries_no_models_and_no_scratch(sdist):
    with tarfile.open(sdist) as archive:
        folders = {Path(name).parts[1] for name in archive.getnames() if len(Path(name).parts) > 2}

    assert folders == {"qera_desktop", "docs", "packaging", "resources"}
    assert sdist.stat().st_size < 5_000_000


def test_the_wheels_command_opens_the_window_outside_the_checkout(wheel, tmp_path):
    shutil.unpack_archive(wheel, tmp_path / "installed", "zip")
    variables = os.environ | {"PYTHONPATH": str(tmp_path / "installed")}

    printed = subprocess.check_output([sys.executable, "-c", OPEN_AND_CLOSE], cwd=tmp_path, env=variables, timeout=120)

    assert printed.decode().strip() == f"{tmp_path / 'installed' / 'qera_desktop' / 'ui' / 'shell' / 'window.py'} True"
