import json
from contextlib import redirect_stdout

import msgspec
import pytest
from ui.answers import QUESTION, distances, door_code, plain

from qera_desktop.assistant import Assistant
from qera_desktop.cli.options import chosen_scope
from qera_desktop.errors import QeraError
from qera_desktop.records import Scope


@pytest.fixture
def saved(cabin_chat, workouts):
    with Assistant() as assistant:
        assistant.import_paths([cabin_chat, workouts])
        far = distances(assistant.library)
        for id, answer in ((None, door_code(assistant.library)), (1, far), (1, far), (None, plain("Café?", "\x1b[2J"))):
            assistant.conversations.add(id, answer.question, Scope(), [1, 2], msgspec.json.encode(answer).decode())


def test_conversations_are_listed_searched_renamed_and_deleted(qera, saved):
    assert [each["title"] for each in qera("conversations", "--json").objects] == ["Café?", QUESTION]
    assert [each["id"] for each in qera("conversations", "--search", "CAFE", "--json").objects] == [2]
    assert "Mr Halloran changed" in qera("conversations", "--search", "halloran").out
    assert "No conversation holds" in qera("conversations", "--search", "zebra").err
    qera("conversations", "rename", 1, "Door")
    assert '"Door" (3 answers). Add --yes' in qera("conversations", "delete", 1).error
    qera("conversations", "delete", 2, "--yes")
    assert [each["title"] for each in qera("conversations", "--json").objects] == ["Door"]


def test_an_export_is_printed_in_each_format_without_control_characters(qera, saved):
    assert qera("export", 1).out.startswith(f"# {QUESTION}\n")
    assert qera("export", 1, "--format", "html").out.startswith("<!doctype html>")
    assert len(qera("export", 1, "--format", "json").objects[0]["answers"]) == 3
    assert "\x1b" not in qera("export", 2).out + qera("export", 2, "--format", "html").out
    assert qera("export", 1, "--answer", 2, "--groups").out.startswith("\ufeffGroup,Value (km),As shown,Rows\n")


def test_a_files_ending_chooses_the_format_and_no_file_is_replaced_unasked(qera, saved, tmp_path):
    path = tmp_path / "Answer.JSON"
    qera("export", 1, "--out", path)
    assert "--force" in qera("export", 1, "--answer", 1, "--out", path).error
    assert len(json.loads(path.read_text())["answers"]) == 3
    qera("export", 1, "--answer", 1, "--out", path, "--force")
    assert len(json.loads(path.read_text())["answers"]) == 1
    qera("export", 1, "--tally", 2, "--out", tmp_path / "rows.csv")
    assert b"Distance (km)" in (tmp_path / "rows.csv").read_bytes().split(b"\r\n")[0]


def test_an_export_that_is_redirected_to_a_file_equals_a_saved_one(qera, saved, tmp_path):
    qera("export", 1, "--tally", 2, "--out", tmp_path / "saved.csv")
    with (tmp_path / "redirected.csv").open("w") as file, redirect_stdout(file):
        qera("export", 1, "--tally", 2)
    assert (tmp_path / "redirected.csv").read_bytes() == (tmp_path / "saved.csv").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["export", 9], "no conversation 9"),
        (["export", 1, "--answer", 4], "has 3 answers"),
        (["export", 1, "--format", "csv"], "--tally: 1 for Sum of"),
        (["export", 1, "--tally", 3], "--tally: 1 for Sum of"),
        (["export", 2, "--format", "csv"], "No figure"),
        (["export", 1, "--format", "md", "--groups"], "--format csv"),
        (["conversations", "rename", 1, " "], "needs a title"),
    ],
)
def test_a_mistake_names_its_cause(qera, saved, arguments, cause):
    assert cause in qera(*arguments).error


def test_threads_are_chosen_as_people_type_them_and_kept_by_a_follow_up(monkeypatch):
    with Assistant() as assistant:
        library = assistant.library
        monkeypatch.setattr(library, "threads", lambda scope: {"#general": 9, "Trips": 2})
        scope = chosen_scope(library, None, None, None, threads=["General", "trips", "#general"])
        assert scope == chosen_scope(library, None, None, None, scope) == Scope(threads=("#general", "Trips"))
        with pytest.raises(QeraError, match='nearest are "Trips"'):
            chosen_scope(library, None, None, None, threads=["Trip"])
