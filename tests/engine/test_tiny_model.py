"""Sensible answers also show that the checkpoint was converted rightly."""

from math import exp

import pytest

from qera_desktop.engine.ipc.client import ModelProcess
from qera_desktop.engine.model import Message, Prompt, Watch

pytestmark = pytest.mark.real_model


def ask(question, opening=""):
    return Prompt(
        (Message("system", "Answer from the note."), Message("user", f"Note: the door code is 4711.\n{question}")),
        1,
        opening,
    )


@pytest.fixture(scope="module")
def model(tiny_model):
    model = ModelProcess(tiny_model)
    yield model
    model.close()


def test_it_answers_without_reading_its_prefix_again(model):
    read = model.read(ask("?"), Watch())
    written = model.write(ask("What is the door code?", "The door code is"), 12, Watch())
    assert "4711" in written.text
    assert written.usage.cached_tokens >= read.prompt_tokens + read.cached_tokens > 0


def test_it_writes_under_a_grammar(model):
    written = model.write(ask("What is the door code?", "The door code is"), 12, Watch(), 'start: " " /[0-9]{4}/ "."')
    assert (written.text, written.cut_off) == (" 4711.", False)


def test_it_favours_the_right_option(model):
    options = [" 4712", " 4711", " 9000"]
    assert exp(model.score(ask("What is the door code?", "The door code is"), options, Watch()).scores[1]) > 0.9
