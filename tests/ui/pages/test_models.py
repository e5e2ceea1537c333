import pytest
from model_files import look_in, pretend_computer, write_model, write_ollama_model
from model_hub import CATALOG, HALF, serving
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QFileDialog, QLineEdit
from ui.answers import plain
from ui.driving import files, shown, text_of

from qera_desktop.engine.models.installed import InstalledModels


@pytest.fixture
def hub(monkeypatch):
    """The window's catalog is the made-up one, and comes from loopback."""
    pretend_computer(monkeypatch)
    monkeypatch.setattr("qera_desktop.assistant.InstalledModels", lambda folder: InstalledModels(folder, CATALOG))
    with serving(monkeypatch) as server:
        yield server


@pytest.fixture
def user(hub, start):
    return start()


@pytest.fixture
def downloading(user, hub):
    """A user whose download, begun on the welcome page, stands at half."""
    hub.cuts = [HALF]
    hub.released.clear()
    user.press("Download Plain", user.window.chat.welcome)
    user.wait(lambda: "150 kB of 300 kB" in text_of(user.window.chat.welcome))
    return user


def open_models(user):
    user.window.show_models()
    user.settle()
    return user.window.models


def press(user, name, within=None):
    user.press(name, within)
    user.settle()


def focused():
    return QApplication.focusWidget().accessibleName() or QApplication.focusWidget().text()


def test_the_welcome_page_recommends_a_model_with_its_size_and_the_reason(start, monkeypatch):
    pretend_computer(monkeypatch, gigabytes=8, cores=4)
    text = text_of(start().window.chat.welcome)
    for words in ("Qwen3.5 4B", "Recommended", "2.7 GB", "8 GB of memory and 4 cores", "only time this app uses the n"):
        assert words in text


def test_a_download_is_followed_on_the_welcome_page_and_put_to_use(downloading, hub):
    assert "Downloading the model\n50%" in text_of(downloading.window.downloading)
    hub.released.set()
    downloading.settle()
    assert "The model is ready\nplain" in text_of(downloading.window.chat.welcome)
    assert "Downloading" not in text_of(downloading.window)
    assert "In use" in text_of(open_models(downloading))


def test_a_paused_download_is_still_there_after_a_restart_and_resumes(downloading, hub, start):
    press(downloading, "Pause Plain")
    hub.released.set()
    user = start()
    assert "Paused at 150 kB of 300 kB" in text_of(user.window.chat.welcome)
    press(user, "Resume Plain")
    assert user.window.models_state.in_use == "plain"
    assert hub.starts == [0, HALF]


def test_a_paused_download_can_be_discarded(downloading):
    press(downloading, "Pause Plain")
    press(downloading, "Discard Plain")
    press(downloading, "Discard", downloading.dialog())
    assert "Paused" not in text_of(downloading.window)
    assert list(downloading.assistant.models.folder.iterdir()) == []


def test_a_model_that_is_chosen_during_a_download_stays_in_use(downloading, hub, tmp_path):
    downloading.window.models_state.use(write_model(tmp_path / "mine.gguf"))
    downloading.wait(lambda: downloading.window.models_state.in_use == "mine")
    hub.released.set()
    downloading.settle()
    assert downloading.assistant.models.entry("plain").installed
    assert downloading.window.models_state.in_use == "mine"


def test_a_failed_download_says_why_in_place_and_can_be_tried_again(user, hub):
    hub.refusal = 503
    press(user, "Download Plain")
    assert "HTTP 503" in text_of(user.window.chat.welcome)
    assert not shown(user.window, QDialog)
    hub.refusal = None
    press(user, "Try again Plain")
    assert user.window.models_state.in_use == "plain"


def test_the_try_out_is_labelled_and_leads_to_a_better_model(start, home):
    write_model(home / "models" / "tiny.gguf")
    user = start()
    assert "tiny\nTry-out model: weak answers" in text_of(user.window.sidebar.model)
    assert "Try-out model: weak answers" in text_of(user.window.chat.welcome)
    press(user, "Get a better one")
    assert "A try-out with weak answers" in text_of(user.window.models)


def test_deleting_the_model_in_use_leaves_none_in_use(user):
    press(user, "Download Plain")
    press(user, "Delete Plain", open_models(user))
    press(user, "Delete", user.dialog())
    assert list(user.assistant.models.folder.iterdir()) == []
    assert "No model yet" in text_of(user.window.sidebar.model)


def test_a_dropped_file_becomes_the_model_and_can_be_switched_from_and_removed(user, start, tmp_path):
    press(user, "Download Plain")
    user.add(mine := write_model(tmp_path / "mine.gguf"))
    assert user.assistant.library.sources() == []
    user = start()
    assert user.assistant.model.path == mine
    press(user, "Use Plain", open_models(user))
    assert user.assistant.model.name == "plain"
    press(user, "Remove mine")
    press(user, "Remove", user.dialog())
    assert "mine" not in text_of(user.window.models).split()
    assert mine.exists()


def test_a_file_can_be_chosen(user, tmp_path):
    user.press("Add a model file…", open_models(user))
    user.window.findChild(QLineEdit, "fileNameEdit").setText(str(write_model(tmp_path / "mine.gguf")))
    user.window.findChild(QFileDialog).accept()
    user.settle()
    assert user.window.models_state.in_use == "mine"


def test_a_file_that_cannot_answer_is_refused_and_the_model_stays(user, tmp_path):
    press(user, "Download Plain")
    user.add(write_model(tmp_path / "eyes.gguf", "clip"))
    assert "eyes.gguf is an add-on that lets another model see pictures" in text_of(user.dialog())
    assert user.window.models_state.in_use == "plain"


def test_a_chosen_file_that_has_been_damaged_is_explained_at_the_next_start(user, start, tmp_path):
    user.add(mine := write_model(tmp_path / "mine.gguf"))
    mine.write_bytes(mine.read_bytes()[:-100])
    user = start()
    assert "mine.gguf is cut off" in text_of(user.window.chat.welcome)
    assert not shown(user.window, QDialog)


def test_another_programs_model_is_offered_and_used_only_when_asked(start, tmp_path, monkeypatch):
    write_ollama_model(look_in(tmp_path, monkeypatch) / ".ollama" / "models")
    user = start()
    assert user.window.models_state.in_use is None
    press(user, "Use llama3.2:3b (from Ollama)")
    assert "llama3.2:3b" in text_of(user.window.sidebar.model)
    assert "Delete" not in text_of(open_models(user))


def test_a_search_model_has_its_own_section_and_is_announced_but_never_answers(user, qtbot):
    page = open_models(user)
    assert text_of(page).index("For search") < text_of(page).index("Finder")
    with qtbot.waitSignal(user.window.models_state.search_changed):
        press(user, "Download Finder")
    assert user.window.models_state.in_use is None
    press(user, "Delete Finder")
    with qtbot.waitSignal(user.window.models_state.search_changed):
        press(user, "Delete", user.dialog())
    assert not user.assistant.models.entry("finder").installed


def test_the_keyboard_reaches_every_model_and_stays_on_a_download(user, hub):
    open_models(user)
    stops = []
    for _ in range(6):
        user.keys("Tab")
        stops.append(focused())
    assert stops[1:] == [
        "Add a model file…",
        "Back to the conversation",
        "Download Plain",
        "Download Built",
        "Download Finder",
    ]
    hub.cuts = [HALF]
    hub.released.clear()
    for key in ("Shift+Tab", "Shift+Tab", "Return"):
        user.keys(key)
    user.wait(lambda: "150 kB of" in text_of(user.window.models))
    assert focused() == "Pause Plain"
    user.keys("Return")
    user.settle()
    assert focused() == "Resume Plain"


def test_the_keyboard_goes_through_the_welcome_page_in_order(user):
    next(each for each in shown(user.window.chat.welcome, QAbstractButton) if each.text() == "Download").setFocus()
    for name in ("See all models", "Choose files…", "Try the example"):
        user.keys("Tab")
        assert focused() == name


def test_a_question_without_a_model_leads_to_the_models(user, cabin_chat):
    user.add(cabin_chat)
    user.ask("Who?")
    user.press("Choose a model")
    assert user.window.models.isVisible()
    assert user.window.chat.composer.question == "Who?"


def test_a_question_that_comes_before_the_model_is_asked_when_the_download_ends(downloading, hub, cabin_chat, request):
    user = downloading
    user.drop(files(cabin_chat))
    user.wait(lambda: user.window.sources.all)
    user.send("Who?")
    user.wait(lambda: "asked as soon as one is ready" in text_of(user.turn))
    request.getfixturevalue("pipeline").feed(plain("Who?", "Maya."))
    hub.released.set()
    user.wait(lambda: "Maya." in text_of(user.window.chat))
    assert (len(user.window.chat.transcript.turns), user.window.chat.composer.question) == (1, "")
