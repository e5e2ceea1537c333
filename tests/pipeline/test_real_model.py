"""The pipeline on the real tiny model."""

from pathlib import Path

import pytest

from qera_desktop import Assistant, Scope, example
from qera_desktop.engine.ipc.client import ModelProcess

pytestmark = pytest.mark.real_model
STARTER = Path(__file__).parents[2] / "benchmarks" / "tasks" / "starter"


@pytest.fixture(scope="module")
def assistant(tmp_path_factory, tiny_model):
    with Assistant(tmp_path_factory.mktemp("home"), ModelProcess(tiny_model)) as assistant:
        for path in (STARTER / "WhatsApp Chat with Cabin weekend.txt", STARTER / "workouts.csv", *example.PATHS):
            assistant.import_paths([path])
        yield assistant


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("How far did I cycle in March?", 227.9),
        ("Who sent the most messages?", "Priya Nair"),
    ],
)
def test_a_tally_is_exact(assistant, question, value):
    assert [tally.value for tally in assistant.ask(question, scope=Scope((1, 2))).tallies] == [value]


def test_the_demo_is_answered_and_its_material_is_read_only_once(assistant):
    first, again = (assistant.ask(example.QUESTION, scope=Scope((3, 4))) for _ in range(2))
    read, reread = (next(stage for stage in each.stages if stage.name == "read") for each in (first, again))

    assert first.checked, first.notices
    assert "18" in first.answer
    assert reread.prompt_tokens < read.prompt_tokens / 4
