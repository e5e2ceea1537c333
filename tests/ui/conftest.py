import pytest
from model_files import write_model
from ui.answers import QUESTION, Pipeline, door_code
from ui.driving import OFFSCREEN_LIMITS, User

from qera_desktop.assistant import Assistant
from qera_desktop.ui.theme import follow_system_theme


def pytest_itemcollected(item):
    item.add_marker(pytest.mark.qt_log_ignore(OFFSCREEN_LIMITS))


@pytest.fixture(scope="session")
def themed_app(qapp):
    follow_system_theme(qapp)
    return qapp


@pytest.fixture
def start(themed_app, qtbot, monkeypatch):
    """Opens a window on the test's home, closing the one before: a second call is a restart."""
    monkeypatch.setenv("QERA_MODEL_PATH", "")
    users = []

    def start(**options):
        if users:
            users.pop().close()
        users.append(User(qtbot, Assistant(**options)))
        return users[0]

    yield start
    themed_app.clipboard().clear()
    for user in users:
        user.close()


@pytest.fixture
def model_file(tmp_path):
    """Passes for a model on the shelf. Nothing loads it."""
    path = tmp_path / "scripted.gguf"
    write_model(path)
    return path


@pytest.fixture
def user(start, model_file):
    return start(model=model_file)


@pytest.fixture
def pipeline(monkeypatch):
    monkeypatch.setattr("qera_desktop.pipeline.run.answer_request", pipeline := Pipeline())
    return pipeline


@pytest.fixture
def answered(user, pipeline, cabin_chat):
    """A user who has a rich answer about the cabin chat on screen."""
    user.add(cabin_chat)
    pipeline.feed(door_code(user.assistant.library))
    user.ask(QUESTION)
    return user
