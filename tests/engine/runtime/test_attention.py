import llama_cpp
import numpy as np
import pytest
from toy_prompts import MATERIAL, about, assert_reads_rightly

from qera_desktop.engine.model import Watch
from qera_desktop.engine.runtime import settings
from qera_desktop.engine.runtime.llama import Llama


def shares(model, question="Which code?", **more):
    return np.array(model.attend(about(question, **more), Watch()).shares)


def test_each_line_gets_a_share_that_depends_on_the_question_alone(path, fresh):
    model = Llama(path)
    first, other = shares(model), shares(model, "And who said so, and when, and why? " * 9)
    model.write(about("Something else"), 5, Watch())

    assert len(first) == len(MATERIAL.splitlines())
    assert (first > 0).all()
    assert not np.allclose(first, other)
    np.testing.assert_allclose(shares(model), first, rtol=0.02)
    assert_reads_rightly(model, about("Which code?", opening="It is"), fresh)


def test_recomputed_shares_equal_those_of_plain_attention(path, monkeypatch):
    fused, usual = shares(Llama(path)), settings.Settings.for_context

    def without_flash_attention(self, capacity):
        changed = usual(self, capacity)
        changed.flash_attn_type = llama_cpp.LLAMA_FLASH_ATTN_TYPE_DISABLED
        return changed

    monkeypatch.setattr(settings.Settings, "for_context", without_flash_attention)
    np.testing.assert_allclose(shares(Llama(path)), fused, rtol=0.05)


@pytest.mark.parametrize("before", ["", "\n\n"])
def test_lines_keep_their_places_whatever_their_lengths(toy, before):
    found = shares(Llama(toy("llama")), material=before + "a\n\n\n" + "é and ü " * 40 + "\nb\nthe end")
    assert (len(found), found.argmax()) == (len(before) + 6, len(before) + 3)


@pytest.mark.real_model
def test_a_real_model_looks_most_at_the_line_that_answers(tiny_model):
    lines = ["Ana: lovely weather", "Bo: the plumber comes on Friday", "Cy: I baked a lemon cake", "Di: see you all"]
    model, material = Llama(tiny_model), "\n".join(["Messages:", *lines])
    usual = shares(model, "What is the answer to my question?", material=material)
    best = [(shares(model, q, material=material) / usual).argmax() for q in ("When is the plumber due?", "Who baked?")]
    assert best == [2, 3]
