"""The pipeline on the real tiny model."""

from pathlib import Path

import pytest

from qera_desktop import Assistant, Scope
from qera_desktop.engine.ipc.client import ModelProcess

pytestmark = pytest.mark.real_model
STARTER = Path(__file__).parents[2] / "benchmarks" / "tasks" / "starter"


@pytest.fixture(scope="module")
def assistant(tmp_path_factory, tiny_model):
    with Assistant(tmp_path_factory.mktemp("home"), ModelProcess(tiny_model)) as assistant:
        assistant.import_paths([STARTER / "WhatsApp Chat with Cabin weekend.txt"])
        assistant.import_paths([STARTER / "workouts.csv"])
        yield assistant


def test_the_material_is_read_once_for_all_stages_and_later_questions(assistant):
    first = assistant.ask("What is the door code?", scope=Scope((1,)))
    second = assistant.ask("Where do we meet on Friday?", conversation=first.conversation)

    stages = {stage.name: stage for stage in first.stages}
    material = stages.pop("read").prompt_tokens
    assert material > 2000
    assert all(stages[name].cached_tokens >= material for name in ("ask", "answer", "check"))
    assert all(stage.prompt_tokens < material / 2 for stage in [*stages.values(), *second.stages])
    assert "9038" in first.answer
    assert first.checked


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("How far did I cycle in March?", 227.9),
        ("Who sent the most messages?", "Priya Nair"),
        ("How many runs were longer than 10 km?", 30),
    ],
)
def test_a_tally_is_exact(assistant, question, value):
    assert [tally.value for tally in assistant.ask(question).tallies] == [value]
