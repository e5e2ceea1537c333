import pytest
from model_files import write_model
from ui.answers import QUESTION, Pipeline, door_code
from ui.driving import OFFSCREEN_LIMITS, User

from qera_desktop.assistant import Assistant
from qera_desktop.ui.shell.appearance import appearance


def pytest_itemcollected(item):
    item.add_marker(pytest.mark.qt_log_ignore(OFFSCREEN_LIMITS))


@pytest.fixture(scope="session")
def themed_app(qapp):
    appearance().use("system", 100)
    return qapp


@pytest.fixture
def reads_ahead():
    return False


@pytest.fixture
def start(themed_app, qtbot, monkeypatch, reads_ahead):
    """Opens a window on the test's home, closing the one before: a second call is a restart."""
    monkeypatch.setenv("QERA_MODEL_PATH", "")
    users = []

    def start(**options):
        if users:
            users.pop().close()
        assistant = Assistant(**options)
        assistant.change_settings(read_ahead=reads_ahead)
        users.append(User(qtbot, assistant))
        return users[0]

    yield start
    themed_app.clipboard().clear()
    for user in users:
        user.close()
    appearance().use("system", 100)


@pytest.fixture
def model_file(tmp_path):
    """Passes for an installed model. Nothing loads it."""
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
