"""With a model that always chooses well, every task is solved: code neither withholds nor spoils the right answer."""

import json
from datetime import date
from pathlib import Path
from threading import Event

import msgspec
import pytest
from ideal import Ideal

from qera_desktop.engine.models.installed import InstalledModels
from qera_desktop.evaluation.scoring import Expect, is_solved
from qera_desktop.importers import import_paths
from qera_desktop.library import Library
from qera_desktop.pipeline.context.access import Access
from qera_desktop.pipeline.results import Answer
from qera_desktop.pipeline.run import answer_request
from qera_desktop.records import Scope
from qera_desktop.search import Search

SETS = Path(__file__).parents[2] / "benchmarks" / "tasks"


def lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


CASES = [
    pytest.param(
        folder, task, {ideal["id"]: ideal for ideal in lines(folder / "ideal.jsonl")}[task["id"]], id=task["id"]
    )
    for folder in (SETS / "starter", SETS / "tuning", SETS / "tuning-2")
    for task in lines(folder / "tasks.jsonl")
]


@pytest.fixture(scope="module")
def library_of(tmp_path_factory):
    opened = {}

    def library(files):
        if not all(file.exists() for file in files):
            pytest.skip("the shared material is not beside this checkout")
        if files not in opened:
            opened[files] = Library(tmp_path_factory.mktemp("library") / "library.db")
            import_paths(opened[files], list(files))
        return opened[files]

    yield library
    for one in opened.values():
        one.close()


@pytest.mark.parametrize(("folder", "task", "ideal"), CASES)
def test_ideal_choices_solve_the_task(folder, task, ideal, library_of):
    library = library_of(tuple(folder / name for name in task["files"]))
    model = Ideal(task, ideal)
    said = [message["content"] for message in task["messages"]]
    earlier = [Answer(question=q, answer=a, mode="full", model="") for q, a in zip(said[::2], said[1::2], strict=False)]

    access = Access(library, Search(library, InstalledModels(library.path.parent)))
    answer = answer_request(said[-1], earlier, access, Scope(), model, "full", lambda _: None, Event(), date.today())

    assert is_solved(msgspec.convert(task["expect"], Expect), answer.answer, answer.not_found), answer.answer
    assert answer.checked
    assert not answer.unsupported
    assert not answer.repairs
    assert len(answer.tallies) == (len(ideal["queries"]) or len(model.amounts) > 1)
    assert answer.not_found == ideal["not_found"]
