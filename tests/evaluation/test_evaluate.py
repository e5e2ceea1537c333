import json
import sys
from decimal import Decimal
from types import SimpleNamespace

import pytest
from model_files import write_model
from msgspec.structs import replace

from qera_desktop.engine.ipc.client import ModelProcess
from qera_desktop.errors import ModelError, NoModel, QeraError
from qera_desktop.evaluation import Row, evaluate
from qera_desktop.evaluation.grading import Grade
from qera_desktop.library.tallies.query import Tally
from qera_desktop.pipeline.results import Answer, Stage


class IdleModel:
    """The scripted pipeline never calls it. It has no `close`, because it is not the run's to close."""

    name = "idle"

    def window(self, watch):
        return 8192


class Pipeline:
    """Answers with the text of the library, and keeps what it was asked."""

    def __init__(self):
        self.asked, self.earlier, self.libraries, self.models, self.raises = [], [], [], [], {}

    def __call__(self, question, earlier, access, scope, model, mode, on_event, stop, today):
        library = access.library
        if question in self.raises:
            raise self.raises.pop(question)
        self.asked.append(question)
        self.earlier.append([(turn.question, turn.answer) for turn in earlier])
        self.libraries.append(library)
        self.models.append(model)
        return Answer(
            question=question,
            mode=mode,
            model=model.name,
            answer=" ".join(record.text for record in library.records(scope)),
            tallies=(Tally(description="Sum", value=Decimal("227.9"), figure="227.9 km", rows=7),),
            stages=(Stage("read", 100, 0, 0, 1.0), Stage("answer", 10, 100, 5, 0.5)),
        )


@pytest.fixture
def pipeline(monkeypatch):
    scripted = Pipeline()
    monkeypatch.setitem(sys.modules, "qera_desktop.pipeline.run", SimpleNamespace(answer_request=scripted))
    return scripted


def task(id, kind, file, expect, earlier=()):
    messages = [*earlier, {"role": "user", "content": f"{id}?"}]
    return {"id": id, "kind": kind, "files": [file], "messages": messages, "expect": expect}


def write_lines(path, *lines):
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))


def read_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


@pytest.fixture
def tasks(tmp_path):
    (tmp_path / "door.txt").write_text("The door code is 9038.")
    (tmp_path / "dinner.txt").write_text("Dinner is at 20:15.")
    rule = [{"role": "user", "content": "Be brief."}, {"role": "assistant", "content": "Yes."}]
    write_lines(
        tmp_path / "tasks.jsonl",
        task("a", "lookup", "door.txt", {"number": 9038}),
        task("b", "lookup", "dinner.txt", {"number": 9038}),
        task("c", "rule", "door.txt", None, rule),
    )
    return tmp_path / "tasks.jsonl"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "results" / "answers.jsonl"


@pytest.fixture
def run(tasks, out, pipeline):
    return lambda mode="full", **options: evaluate(tasks, IdleModel(), mode, out, **options)


@pytest.fixture
def shelved(home, monkeypatch):
    monkeypatch.setattr(ModelProcess, "window", IdleModel.window)
    (home / "models").mkdir(parents=True)
    write_model(home / "models" / "mine.gguf")
    return home / "models" / "mine.gguf"


def test_the_report_gives_solved_tasks_tokens_and_seconds_by_kind(run):
    progress = []
    rows = run(on_progress=lambda done, total: progress.append((done, total))).rows
    assert rows[-1].stages == (Stage("read", 300, 0, 0, 3.0), Stage("answer", 30, 300, 15, 1.5))
    assert tuple(replace(row, stages=()) for row in rows) == (
        Row("lookup", 2, 2, 1, 220, 10, 3.0),
        Row("rule", 1, 0, 0, 110, 5, 1.5),
        Row("all", 3, 2, 1, 330, 15, 4.5),
    )
    assert progress == [(0, 3), (1, 3), (2, 3), (3, 3)]


def test_the_file_has_each_answer_object_in_task_order(run, out):
    run()
    lines = read_lines(out)
    assert [(line["id"], line["solved"]) for line in lines] == [("a", True), ("b", False), ("c", None)]
    assert set(Answer.__struct_fields__) <= set(lines[0])
    assert lines[0]["tallies"][0]["value"] == 227.9
    assert list(out.parent.iterdir()) == [out]


def test_a_task_sees_only_its_own_files_and_leaves_no_library_behind(run, out, home):
    run()
    assert [line["answer"] for line in read_lines(out)[:2]] == ["The door code is 9038.", "Dinner is at 20:15."]
    assert list(home.iterdir()) == []


def test_tasks_over_the_same_files_share_an_import_and_run_together(run, pipeline):
    run()
    assert pipeline.asked == ["a?", "c?", "b?"]
    assert pipeline.libraries[0] is pipeline.libraries[1] is not pipeline.libraries[2]
    assert pipeline.earlier == [[], [("Be brief.", "Yes.")], []]


def test_an_interrupted_run_goes_on_where_it_ended(run, pipeline, out, home):
    pipeline.raises["b?"] = KeyboardInterrupt()
    with pytest.raises(KeyboardInterrupt):
        run()
    assert list(home.iterdir()) == []
    report = run()
    assert pipeline.asked == ["a?", "c?", "b?"]
    assert (report.resumed, replace(report.rows[-1], stages=())) == (2, Row("all", 3, 2, 1, 330, 15, 4.5))


@pytest.mark.parametrize(("kept", "resumed"), [(5, 0), (60, 0), (-30, 2), (-1, 3)])
def test_a_line_cut_short_by_a_crash_is_answered_again(run, out, kept, resumed):
    run()
    whole = out.read_bytes()
    out.write_bytes(whole[:kept])
    assert run().resumed == resumed
    assert out.read_bytes() == whole


def test_another_mode_starts_afresh_and_keeps_the_earlier_answers(run, out):
    run()
    full = out.read_bytes()
    second, third = run("draft"), run("direct")
    assert (second.resumed, second.set_aside.read_bytes()) == (0, full)
    assert [line["mode"] for line in read_lines(third.set_aside)] == ["draft"] * 3
    assert [line["mode"] for line in read_lines(out)] == ["direct"] * 3


@pytest.mark.parametrize("changed", ["tasks.jsonl", "dinner.txt", "home/models/mine.gguf", "prompts/ask.py"])
def test_a_run_resumes_only_while_all_that_it_depends_on_is_unchanged(
    tasks, out, pipeline, shelved, tmp_path, monkeypatch, changed
):
    (tmp_path / "prompts").mkdir()
    (tmp_path / "prompts" / "ask.py").write_text("PROMPT = 'Read.'")
    monkeypatch.setattr("qera_desktop.__file__", str(tmp_path / "prompts" / "__init__.py"))
    assert [evaluate(tasks, "mine", "full", out).resumed for _ in range(2)] == [0, 3]
    (tmp_path / changed).write_bytes((tmp_path / changed).read_bytes() + b"\n")
    assert evaluate(tasks, "mine", "full", out).resumed == 0


def test_one_of_the_users_models_serves_every_task_and_is_then_closed(tasks, out, pipeline, shelved, monkeypatch):
    closed = []
    monkeypatch.setattr(ModelProcess, "close", lambda model: closed.append(model))
    evaluate(tasks, "mine", "full", out)
    assert pipeline.models == closed * 3
    assert closed[0].path == shelved


@pytest.mark.parametrize("content", ["My notes", '{"id": "a", "answer": "mine"}\n', '{"fingerprint":"of a key"}\n'])
def test_an_unrelated_file_is_never_overwritten(run, out, content):
    out.parent.mkdir()
    out.write_text(content)
    with pytest.raises(QeraError, match="not a file of answers"):
        run()
    assert out.read_text() == content


def test_an_output_path_that_cannot_hold_a_file_is_refused_before_any_answer(tasks, pipeline):
    for out, message in (tasks.parent, "not a file of answers"), (tasks / "answers.jsonl", "cannot be written"):
        with pytest.raises(QeraError, match=message):
            evaluate(tasks, IdleModel(), "full", out)
    assert pipeline.asked == []


def test_a_failed_task_is_recorded_and_tried_again_by_the_next_run(run, pipeline, out):
    pipeline.raises["a?"] = ModelError("Out of memory.")
    report = run()
    assert (report.failures, report.rows[-1].scored, report.rows[-1].solved) == ({"a": "Out of memory."}, 2, 0)
    assert [line["error"] for line in read_lines(out)] == ["Out of memory.", None, None]
    assert run().failures == {}
    assert pipeline.asked == ["c?", "b?", "a?"]


def test_a_missing_source_fails_only_its_own_tasks(run, pipeline, tmp_path):
    (tmp_path / "door.txt").unlink()
    failures = run().failures
    assert list(failures) == ["a", "c"]
    assert "door.txt" in failures["a"]
    assert pipeline.asked == ["b?"]


def test_a_model_that_is_missing_or_cannot_load_ends_the_run_and_writes_nothing(run, tasks, out, monkeypatch):
    def refuse(model, watch):
        raise ModelError("Not a model.")

    monkeypatch.setattr(IdleModel, "window", refuse)
    with pytest.raises(ModelError):
        run()
    with pytest.raises(NoModel):
        evaluate(tasks, "nothing", "full", out)
    assert not out.exists()


def test_checks_and_evidence_are_graded_and_added_up(run, tasks, out):
    base = {"files": ["door.txt"], "messages": [{"role": "user", "content": "Code?"}]}
    write_lines(
        tasks,
        base | {"id": "right", "checks": [{"has": "9038"}, {"lacks": "4471"}], "evidence": ["DOOR code"]},
        base | {"id": "half", "checks": [{"has": "9038"}, {"has": "gate"}, {"max_words": 9}]},
        base | {"id": "mislabelled", "checks": [{"has": "9038"}], "evidence": ["window code"]},
    )
    report = run()
    assert [line["solved"] for line in read_lines(out)] == [True, False, False]
    assert report.rows[-1].grade == Grade(facts=5, facts_right=3, evidence=2)
    assert report.failures == {"mislabelled": 'The evidence "window code" is in 0 records. It must be in exactly one.'}


def test_cl_bench_answers_carry_what_its_judge_reads(run, tasks, pipeline, out):
    messages = [{"role": "system", "content": "Be kind."}, {"role": "user", "content": "Ana is away.<|TASK|>Who is?"}]
    write_lines(tasks, {"messages": messages, "rubrics": ["Names Ana"], "metadata": {"task_id": "t-1"}})
    assert run().rows[-1].scored == 0
    (line,) = read_lines(out)
    assert (line["model_output"], line["rubrics"], line["metadata"]) == (
        "Ana is away.",
        ["Names Ana"],
        {"task_id": "t-1"},
    )
    assert (pipeline.asked, pipeline.earlier) == (["Who is?"], [[("Be kind.", "")]])
