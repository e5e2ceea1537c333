import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("QERA_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("QERA_MODEL_PATH", "")
    return tmp_path / "home"


@pytest.fixture
def shared():
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the shared material is not beside this checkout")
    return folder


@pytest.fixture
def cabin_chat():
    return ROOT / "benchmarks" / "tasks" / "starter" / "WhatsApp Chat with Cabin weekend.txt"


@pytest.fixture
def workouts():
    return ROOT / "benchmarks" / "tasks" / "starter" / "workouts.csv"


@pytest.fixture(scope="session")
def tiny_model():
    """The real try-out model, built once into the checkout's models folder."""
    from qera_desktop.engine.models.installed import InstalledModels

    return InstalledModels(ROOT / "models").get("tiny")
