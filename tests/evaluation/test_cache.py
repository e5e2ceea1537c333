import json
from datetime import date

import pytest
from scripted import Scripted

from qera_desktop.engine.model import Message, Prompt, Watch
from qera_desktop.errors import QeraError
from qera_desktop.evaluation import evaluate
from qera_desktop.evaluation.cache import CachedModel


def prompt(text="When?", **more):
    return Prompt((Message("user", text),), purpose="answer", **more)


def test_only_a_call_that_differs_reaches_the_model(tmp_path):
    model = Scripted({"answer": "Monday"})
    cached = CachedModel(model, "one", tmp_path)
    calls = [
        lambda: cached.write(prompt(), 9, Watch()),
        lambda: cached.write(prompt("Where?"), 9, Watch()),
        lambda: cached.write(prompt(opening="On"), 9, Watch()),
        lambda: cached.write(prompt(), 8, Watch()),
        lambda: cached.write(prompt(), 9, Watch(), "start: /.+/"),
        lambda: cached.score(prompt(), ["Monday", "Friday"], Watch()),
        lambda: cached.score(prompt(), ["Friday", "Monday"], Watch()),
        lambda: cached.attend(prompt(), Watch()),
        lambda: CachedModel(model, "another", tmp_path).write(prompt(), 9, Watch()),
    ]
    first = [call() for call in calls]
    assert len(model.prompts) == len(calls)
    assert [call() for call in calls] == first
    assert len(model.prompts) == len(calls)


def test_a_kept_reply_is_still_streamed_and_a_damaged_one_is_made_again(tmp_path):
    cached, pieces = CachedModel(Scripted({"answer": "Monday"}), "one", tmp_path), []
    for _ in range(2):
        cached.write(prompt(), 9, Watch(on_text=pieces.append))
    assert ("".join(pieces), cached.hits) == ("MondayMonday", 1)
    for path in tmp_path.rglob("*.json"):
        path.write_text("{")
    assert (cached.write(prompt(), 9, Watch()).text, cached.hits) == ("Monday", 1)


def test_the_folder_keeps_the_day_so_that_prompts_stay_the_same(tmp_path):
    assert CachedModel(Scripted(), "one", tmp_path).first_day == date.today()
    [path] = tmp_path.rglob("*.json")
    path.write_text('"2020-02-03"')
    assert CachedModel(Scripted(), "another", tmp_path).first_day == date(2020, 2, 3)


def test_a_folder_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(QeraError, match="cache cannot be written"):
        CachedModel(Scripted(), "one", tmp_path / "file").window(Watch())


def test_a_second_run_gives_the_same_answers_without_the_model(tmp_path, cabin_chat):
    line = {"id": 1, "files": [str(cabin_chat)], "messages": [{"role": "user", "content": "Where is the cabin?"}]}
    (tmp_path / "tasks.jsonl").write_text(json.dumps(line))
    models, reports, answers = [Scripted({"answer": "By the lake."}), Scripted()], [], []
    for number, model in enumerate(models):
        out = tmp_path / f"{number}.jsonl"
        reports.append(evaluate(tmp_path / "tasks.jsonl", model, "full", out, cache=tmp_path / "cache"))
        answers.append(json.loads(out.read_text())["answer"])
    assert answers[0] == answers[1] != ""
    assert models[1].prompts == []
    assert reports[1].cached_calls >= len(models[0].prompts)
