import pytest
from model_files import look_in, pretend_computer, write_model, write_ollama_model
from model_hub import CATALOG, HALF, serving

from qera_desktop.engine.models.installed import InstalledModels


@pytest.fixture
def tiny(home):
    return write_model(home / "models" / "tiny.gguf")


def test_models_are_listed_with_their_paths(qera, tiny):
    models = [model for model in qera("models", "--json").objects if model["use"] == "answers"]
    listed = {model["name"]: (model["installed"], model["path"]) for model in models}
    missing = (False, None)
    assert listed == {"recommended": missing, "large": missing, "small": missing, "tiny": (True, str(tiny))}


def test_the_table_marks_the_model_in_use_and_labels_the_try_out(qera, tiny):
    (row,) = [line for line in qera("models").out.splitlines() if "in use" in line]
    assert row.startswith("tiny")
    assert "try-out" in row


def test_with_no_model_the_list_says_what_to_get_and_why(qera, monkeypatch):
    pretend_computer(monkeypatch, gigabytes=16, cores=2)
    result = qera("models")
    assert result.err.endswith("qera models get\n")
    assert "16 GB of memory and 2 cores" in result.out


def test_another_programs_model_is_listed_and_used_by_name_but_never_deleted(qera, tmp_path, monkeypatch):
    blob = write_ollama_model(look_in(tmp_path, monkeypatch) / ".ollama" / "models")
    (row,) = [line for line in qera("models").out.splitlines() if "Ollama" in line]
    assert row.split()[:2] == ["llama3.2:3b", "found"]
    assert "left alone" in qera("models", "delete", "llama3.2:3b").error
    assert qera("models", "use", "llama3.2:3b").out == "Now using llama3.2:3b (From Ollama).\n"
    assert f"left at {blob}" in qera("models", "delete", "llama3.2:3b").out
    assert blob.exists()


def test_a_broken_download_shows_as_paused_and_resumes(qera, home, monkeypatch):
    monkeypatch.setattr("qera_desktop.cli.models.users_models", lambda: InstalledModels(home / "models", CATALOG))
    with serving(monkeypatch) as hub:
        hub.cuts = [HALF, 0]
        assert "resumes" in qera("models", "get", "plain").error
        assert "paused at 50%" in qera("models").out
        assert "plain (Plain. plain) is installed" in qera("models", "get").out
        assert hub.starts[-1] == HALF
        assert "Switch" not in qera("models", "get", "finder").out


def test_a_question_to_a_file_that_cannot_answer_is_refused_with_the_reason(qera, tmp_path, cabin_chat):
    qera("import", cabin_chat)
    embedder = write_model(tmp_path / "embed.gguf", "bert")
    assert "embed.gguf is a model for comparing texts" in qera("ask", "Who?", "--model", embedder).error


def test_own_file_is_used_and_then_forgotten_but_kept(qera, tiny, tmp_path):
    mine = write_model(tmp_path / "mine.gguf")
    assert "Now using mine" in qera("models", "use", mine).out
    assert "qera models use tiny" in qera("models", "get", "tiny").out
    assert f"left at {mine}" in qera("models", "delete", "mine").out
    assert mine.exists()


def test_a_deleted_model_is_gone(qera, tiny):
    assert qera("models", "delete", "tiny").out == "Deleted tiny.\n"
    assert not tiny.exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["get", "huge"], "recommended, large, small, tiny"),
        (["get", "tiny"], "HF_ENDPOINT"),
        (["use", "small"], "qera models get small"),
        (["delete", "small"], "not installed"),
    ],
)
def test_a_failure_is_one_line_that_says_what_to_do(qera, arguments, cause):
    assert cause in qera("models", *arguments).error
