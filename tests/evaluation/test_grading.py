import json
import runpy

import msgspec
import pytest

from qera_desktop.errors import QeraError
from qera_desktop.evaluation.checks import Check
from qera_desktop.evaluation.grading import Grade, grade
from qera_desktop.evaluation.tasks import read_tasks
from qera_desktop.pipeline.results import Answer, Evidence, Repair, Requirement


@pytest.fixture
def task_with(tmp_path):
    def read(**more):
        line = {"id": "a", "files": ["chat.txt"], "messages": [{"role": "user", "content": "When?"}], **more}
        (tmp_path / "tasks.jsonl").write_text(json.dumps(line))
        return read_tasks(tmp_path / "tasks.jsonl")[0]

    return read


def answer(text, **more):
    return Answer(question="When?", mode="full", model="m", answer=text, **({"draft": text} | more))


def quote(record):
    return Evidence(
        number=1, need=1, record_id=record, source_id=1, source="", sender="", time=None, quote="", start=0, end=0
    )


@pytest.mark.parametrize(
    ("check", "right", "wrong"),
    [
        ({"has": r"\bthu"}, "On **Thursday**", "Enthusiasm"),
        ({"has": "12"}, "At 12", "At noon [12]"),
        ({"lacks": "kerry"}, "Sam", "Sam and KERRY"),
        ({"lacks": "kerry"}, "Sam", " \n"),
        ({"number": -48}, "You spent £48.00", "Some.\nIt was 48"),
        ({"first": ["Ana", "Bo"]}, "Ana, then Bo", "Bo, then Ana"),
        ({"first": ["Ana"]}, "Ana", "ana"),
        ({"max_words": 2}, "Two words [1]", "Three words here"),
        ({"absent": True}, "The chat doesn’t mention it.", "It is red."),
    ],
)
def test_each_kind_of_check_tells_right_from_wrong(check, right, wrong):
    check = msgspec.convert(check, Check)
    assert (check.passes(right), check.passes(wrong)) == (True, False)


@pytest.mark.parametrize(("check", "cause"), [({"has": "("}, "regular expression"), ({}, "empty"), ({"is": 1}, "is")])
def test_a_faulty_check_is_named_with_its_line(task_with, check, cause):
    with pytest.raises(QeraError, match=f"line 1.*{cause}"):
        task_with(checks=[check])


@pytest.mark.parametrize("name", ["requests", "figures"])
def test_checks_agree_with_the_shared_scorer_on_every_ideal_answer(shared, name):
    passes = runpy.run_path(str(shared / "tasks" / "score.py"))["passes"]
    lines = [json.loads(line) for line in (shared / "tasks" / name / "tasks.jsonl").read_bytes().splitlines()]
    pairs = [(check, other["ideal"]) for line in lines for check in line["checks"] for other in lines]
    ours = [msgspec.convert(check, Check).passes(text) for check, text in pairs]
    assert ours == [passes(check, {"answer": text}) for check, text in pairs]


@pytest.mark.parametrize(
    ("text", "status", "marks"), [("Monday", "met", (1, 0)), ("Friday", "met", (1, 1)), ("Friday", "partly", (0, 0))]
)
def test_a_wrong_answer_under_the_green_mark_is_counted(task_with, text, status, marks):
    requirements = (Requirement(id=1, words="When?", kind="lookup", status=status),)
    graded = grade(task_with(checks=[{"has": "mon"}]), answer(text, checked=True, requirements=requirements), set())
    assert (graded.met, graded.met_wrong) == marks


def test_each_accepted_repair_is_judged_by_what_it_changed(task_with):
    task = task_with(checks=[{"has": "monday"}, {"has": "noon"}, {"has": "park"}])
    edits = [
        ("Friday", "Monday", True),
        ("noon", "one", True),
        ("at", "by", True),
        ("", "Park.", True),
        ("a", "", False),
    ]
    repairs = tuple(Repair(before=before, after=after, accepted=ok, reason="") for before, after, ok in edits)
    graded = grade(task, answer("Monday by one\nPark.", draft="Friday at noon", repairs=repairs), set())
    assert graded == Grade(facts=3, facts_right=2, repairs_accepted=4, repairs_helped=2, repairs_harmed=1)


def test_evidence_counts_each_record_once(task_with):
    quoted = answer("Monday", evidence=tuple(map(quote, (1, 1, 2, 7))))
    assert grade(task_with(evidence=["a", "b", "c"]), quoted, {1, 2, 3}) == Grade(
        evidence=3, evidence_found=2, evidence_other=1
    )
    assert grade(task_with(), quoted, set()) == Grade()
