from datetime import date

import pytest
from model_files import write_model
from msgspec.structs import replace
from whole_answer import ANSWER

from qera_desktop import Assistant, Scope, evaluation, example
from qera_desktop.engine.models.installed import InstalledModels
from qera_desktop.pipeline.results import Answer, Stage


class Asked(list):
    reply = replace(ANSWER, answer=f"{ANSWER.answer} \x1b[2J", stages=(Stage("answer", 10, 20, 30, 1.5),))


@pytest.fixture
def asked(monkeypatch):
    """Stands in for the pipeline, and keeps the options of each question."""
    calls = Asked()

    def ask(assistant, question, **options):
        calls.append(options | {"question": question, "sources": assistant.library.sources()})
        if isinstance(calls.reply, Exception):
            raise calls.reply
        return calls.reply

    monkeypatch.setattr(Assistant, "ask", ask)
    return calls


@pytest.fixture
def imported(qera):
    assert qera("import", *example.PATHS).status == 0


def test_an_answer_is_printed_as_harmless_text(qera, imported, asked):
    assert qera("ask", "What did we pay?").out.splitlines()[0] == r"**£130.50** in all [1], says Zed. \x1b[2J"


def test_json_is_the_whole_answer_with_decimals_as_numbers(qera, imported, asked):
    (answer,) = qera("ask", "Who?", "--json").objects
    assert set(answer) == set(Answer.__struct_fields__)
    assert (answer["tallies"][0]["value"], answer["evidence"][0]["value"]) == (130.5, 72.5)
    assert answer["coverage"].items() >= {"read": 59, "total": 1200}.items()


def test_options_set_the_mode_and_the_scope(qera, imported, asked):
    qera("ask", "Who?")
    qera("ask", "Who?", "--mode", "draft", "--source", 2, "--source", 1, "--from", "2026-03-01", "--to", "2026-03-31")
    assert [(call["mode"], call["scope"], call["conversation"]) for call in asked] == [
        ("full", Scope(), None),
        ("draft", Scope((2, 1), date(2026, 3, 1), date(2026, 3, 31)), None),
    ]


def test_a_follow_up_keeps_the_scope_that_it_does_not_change(qera, imported, asked):
    assert "no conversation" in qera("ask", "And?", "--continue").error
    with Assistant() as assistant:
        first = assistant.conversations.add(None, "First", Scope(), [1, 2], "{}")
        latest = assistant.conversations.add(None, "Latest", Scope((2,)), [2], "{}")
    qera("ask", "And?", "--continue", "--from", "2026-04-01")
    qera("ask", "And?", "--conversation", first)
    assert [(call["conversation"], call["scope"]) for call in asked] == [
        (latest, Scope((2,), date(2026, 4, 1))),
        (first, Scope()),
    ]


def test_the_way_to_read_can_be_chosen(qera, imported, asked):
    for options in ((), ("--thorough",), ("--gathered",)):
        qera("ask", "Who?", *options)
    assert [call["way"] for call in asked] == [None, "everything", "gathered"]
    assert "Choose one" in qera("ask", "Who?", "--thorough", "--gathered").error


def test_an_empty_library_and_a_missing_model_each_say_what_to_do(qera):
    assert "qera import" in qera("ask", "Who?").error
    qera("import", *example.PATHS)
    assert "qera models get" in qera("ask", "Who?").error


def test_the_demo_fetches_tiny_once_and_leaves_nothing_else(qera, asked, home, monkeypatch):
    def get(models, name, on_progress):
        models.folder.mkdir()
        write_model(models.folder / f"{name}.gguf")
        return models.folder / f"{name}.gguf"

    monkeypatch.setattr(InstalledModels, "get", get)
    assert example.QUESTION in qera("demo").out
    assert qera("demo", "--json").objects[0]["answer"] == asked.reply.answer
    assert [source.records for source in asked[0]["sources"]] == [59, 12]
    assert sorted(path.name for path in home.rglob("*")) == ["models", "tiny.gguf"]


@pytest.mark.parametrize(("failed", "status"), [(["t1"], 0), (["t1", "t2"], 1)])
def test_eval_prints_its_rows_and_names_failed_tasks(qera, tmp_path, monkeypatch, failed, status):
    tasks, out, calls = tmp_path / "tasks.jsonl", tmp_path / "out.jsonl", []
    tasks.touch()
    report = evaluation.Report((evaluation.Row("all", 2, 2, 0, 300, 40, 1.26),), dict.fromkeys(failed, "Too long."))
    monkeypatch.setattr(evaluation, "evaluate", lambda *arguments: calls.append(arguments[:4]) or report)
    result = qera("eval", tasks, "--model", "tiny", "--mode", "direct", "--out", out)
    assert calls == [(tasks, "tiny", "direct", out)]
    assert ["all", "2", "2", "0", "300", "40", "1.3"] in [line.split() for line in result.out.splitlines()]
    assert (result.status, result.err.splitlines()) == (status, [f"qera: task {task}: Too long." for task in failed])
    assert "task file itself" in qera("eval", tasks, "--out", tasks).error


@pytest.mark.real_model
def test_the_real_model_gives_a_whole_answer_object(qera, tiny_model):
    chat = b"14/03/2026, 09:04 - Ana: The shed code is 2816\n14/03/2026, 09:05 - Ben: Thanks, I will bring a spade\n"
    qera("import", "-", stdin=chat)
    (answer,) = qera("ask", "What is the shed code?", "--model", tiny_model, "--json").objects
    assert {"answer", "not_found", "draft", "requirements", "needs", "evidence", "tallies", "repairs"} <= set(answer)
    assert answer["answer"].strip()
    assert answer["coverage"].items() >= {"read": 2, "total": 2}.items()
    assert sum(stage["output_tokens"] for stage in answer["stages"]) > 0
    texts = {record["id"]: record["text"] for record in qera("records", "--json").objects}
    assert all(evidence["quote"] in texts[evidence["record_id"]] for evidence in answer["evidence"])
    assert [each["id"] for each in qera("conversations", "--json").objects] == [answer["conversation"]]
