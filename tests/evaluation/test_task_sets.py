"""The sets that are held out stay out of the tests too."""

import json
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

from qera_desktop.evaluation.grading import evidence_records
from qera_desktop.evaluation.scoring import Expect, is_solved
from qera_desktop.evaluation.tasks import read_tasks
from qera_desktop.library import Library
from qera_desktop.library.tallies.query import Query
from qera_desktop.records import Scope

SETS = Path(__file__).parents[2] / "benchmarks" / "tasks"


@pytest.fixture(scope="module", params=["starter", "tuning", "tuning-2"])
def labelled(request):
    folder = SETS / request.param
    ideals = {line["id"]: line for line in map(json.loads, (folder / "ideal.jsonl").read_bytes().splitlines())}
    return [(task, ideals[task.id]) for task in read_tasks(folder / "tasks.jsonl")]


@pytest.fixture(scope="module")
def imported(labelled, tmp_path_factory):
    """Each task whose file is present, with a library and its source's scope."""
    from qera_desktop.importers import import_paths

    with closing(Library(tmp_path_factory.mktemp("set") / "library.db")) as library:
        files = {file for task, _ in labelled for file in task.material.files if file.exists()}
        scopes = {(file,): Scope((import_paths(library, [file]).imported[0].source.id,)) for file in files}
        yield (
            library,
            [(task, ideal, scopes[own]) for task, ideal in labelled if (own := task.material.files) in scopes],
        )


@pytest.mark.parametrize("name", ["requests", "requests-2", "figures", "figures-2"])
def test_every_ideal_answer_passes_its_checks_and_all_evidence_is_there(name, tmp_path):
    from qera_desktop.importers import import_paths

    path = SETS / name / "tasks.jsonl"
    ideals = {line["id"]: line["ideal"] for line in map(json.loads, path.read_bytes().splitlines())}
    tasks = read_tasks(path)
    with closing(Library(tmp_path / "library.db")) as library:
        files = {task.material.files for task in tasks}
        scopes = {own: Scope((import_paths(library, list(own)).imported[0].source.id,)) for own in files}
        for task in tasks:
            assert all(check.passes(ideals[task.id], bool(check.absent)) for check in task.checks), task.id
            assert len(evidence_records(task, library.records(scopes[task.material.files]))) == len(task.evidence)


def test_every_ideal_answer_solves_its_task(labelled):
    unsolved = [task.id for task, ideal in labelled if not is_solved(task.expect, ideal["answer"], ideal["not_found"])]
    assert unsolved == []


def test_every_anchor_is_in_exactly_one_record(imported):
    library, tasks = imported
    unclear = [
        task.id
        for task, ideal, scope in tasks
        for item in ideal["evidence"]
        if sum(item["anchor"] in record.text for record in library.records(scope)) != 1
    ]
    assert unclear == []


def test_the_ideal_queries_give_the_expected_figures(imported):
    from qera_desktop.library.tallies import run_query

    library, tasks = imported
    wrong = []
    for task, ideal, scope in tasks:
        queries = msgspec.convert(ideal["queries"], list[Query])
        figures = "; ".join(run_query(library, scope, query).figure for query in queries)
        # Where a request also has a part that the text answers, only its number comes from the tally.
        expect = Expect(number=task.expect.number) if ideal["evidence"] else task.expect
        if queries and not is_solved(expect, figures):
            wrong.append(task.id)
    assert wrong == []
