import os
from functools import cache

import pytest
from toy_models import build


@pytest.fixture(scope="module", autouse=True)
def one_core():
    """On a busy machine, a toy model's threads spend ten times longer waiting for each other than working."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(allowed)])
    yield
    os.sched_setaffinity(0, allowed)


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """The file of a random model of an architecture."""
    folder = tmp_path_factory.mktemp("toys")
    return cache(lambda architecture="qwen35": build(folder / f"{architecture}.gguf", architecture))


@pytest.fixture
def load(tmp_path_factory):
    """Builds a random model with the given traits, and loads it in this process."""
    from qera_desktop.engine.runtime.llama import Llama

    return lambda **traits: Llama(build(tmp_path_factory.mktemp("toy") / "toy.gguf", **traits))


@pytest.fixture(scope="module", params=["qwen35", "gemma2", "llama"])
def path(request, toy):
    """A hybrid, a sliding-window and a plain model in turn."""
    return toy(request.param)


@pytest.fixture(scope="module")
def fresh(path):
    from toy_prompts import fresh_reader

    return fresh_reader(path)
