import subprocess
import sys

import pytest
import toy_models
from engine.conftest import one_core  # noqa: F401
from ui.conftest import pytest_itemcollected, reads_ahead, start, themed_app  # noqa: F401


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """A random model with room for a short chat. Whatever it is asked, it cites the first record."""
    habits = {"\n\n": ["["], "[": ["1"], "1": ["]"], "]": ["<|im_end|>"]}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(toy_models, "WINDOW", 16_384)
        return toy_models.build(tmp_path_factory.mktemp("toy") / "toy.gguf", "llama", habits=habits)


@pytest.fixture
def qera():
    return lambda *arguments: subprocess.check_output([sys.executable, "-m", "qera_desktop", *arguments], text=True)
