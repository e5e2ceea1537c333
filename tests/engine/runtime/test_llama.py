"""Writing and scoring. A random model fights every grammar, so it is the hardest case."""

import json
import re
from math import exp, log, nan
from typing import Annotated, Literal

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from toy_models import WINDOW

from qera_desktop.engine.model import Message, Prompt, Watch
from qera_desktop.engine.runtime.llama import Llama
from qera_desktop.errors import ModelError, Stopped

pytestmark = pytest.mark.filterwarnings("ignore:llama_token_get_attr is deprecated")  # llguidance calls it.

LINES = r"""start: line{1,3} "end"
line: /[1-9][0-9]{0,5}/ " \"" /[^"\n]{1,10}/ "\"" (" = " /-?[0-9][0-9.,]{0,4}/)? "\n"
"""


class Item(msgspec.Struct, forbid_unknown_fields=True):
    verdict: Literal["met", "não", "部分"]
    words: Annotated[str, msgspec.Meta(max_length=8)]
    record: Annotated[int, msgspec.Meta(ge=1, le=999)]


ITEMS = Annotated[list[Item], msgspec.Meta(min_length=1, max_length=2)]


def ask(opening="", text="Hello"):
    return Prompt((Message("user", text),), opening=opening)


def ending_at(model, length, opening):
    return ask(opening, "x" * (length - model.count(ask(opening, ""), Watch())))


@pytest.fixture(scope="module")
def model(toy):
    return Llama(toy())


@settings(max_examples=8)
@given(st.text(max_size=20))
def test_a_bounded_lark_grammar_ends_and_parses(model, opening):
    written = model.write(ask(opening), 200, Watch(), LINES)
    assert not written.cut_off
    assert re.fullmatch(r'(\d+ "[^"\n]{1,10}"( = [-\d.,]+)?\n){1,3}end', written.text)


@settings(max_examples=8)
@given(st.text(max_size=20))
def test_a_bounded_json_schema_ends_and_parses(model, opening):
    schema = {**msgspec.json.schema(ITEMS), "x-guidance": {"whitespace_flexible": False}}
    written = model.write(ask(opening), 250, Watch(), f"start: %json {json.dumps(schema)}")
    assert not written.cut_off
    assert msgspec.json.decode(written.text, type=ITEMS)


def test_characters_that_span_tokens_are_streamed_whole(model):
    pieces = []
    written = model.write(ask(), 99, Watch(on_text=pieces.append), 'start: "Zoë: " /[一-龥😀-🙏]{6}/')
    assert re.fullmatch("Zoë: [一-龥😀-🙏]{6}", written.text)
    assert "".join(pieces) == written.text
    assert all(pieces)


def test_a_reply_ends_with_the_turn_and_holds_no_special_token(load):
    model = load(habits={":": ["<think>", "<|im_start|>", "[PAD7]", "o"], "o": ["k"], "k": ["<|im_end|>"]})
    written = model.write(ask("So:"), 20, Watch())
    assert (written.text, written.cut_off, written.usage.output_tokens) == ("ok", False, 2)


@pytest.mark.parametrize("wishes", [["<|im_end|>", "k"], ["!", "<|im_end|>", "k"]], ids=["first", "second"])
def test_the_end_of_a_turn_ends_a_grammar_when_it_is_the_best_choice_allowed(load, wishes):
    model = load(habits={":": ["<|im_end|>", "k"], "k": wishes})
    written = model.write(ask("So:"), 20, Watch(), "start: /[a-z]{1,9}/")
    assert (written.text, written.cut_off) == ("k", False)


@pytest.mark.parametrize("architecture", ["qwen35", "llama"])
def test_a_write_may_end_exactly_at_the_edge_of_the_window(load, architecture):
    model = load(architecture=architecture, habits={":": ["o"], "o": ["k"], "k": ["<|im_end|>"], "!": ["!"]})
    assert model.window(Watch()) == WINDOW

    def write(opening, grammar=None):
        written = model.write(ending_at(model, WINDOW - 2, opening), 2, Watch(), grammar)
        return written.text, written.cut_off

    assert write(":") == ("ok", False)
    assert write("!") == ("!!", True)
    assert write(":", "start: /[a-z]{2}/") == ("ok", False)
    assert write(":", 'start: /[a-z]/ " forced " /[a-z]/')[1]
    with pytest.raises(ModelError, match="2,049 tokens"):
        model.write(ending_at(model, WINDOW - 2, ":"), 3, Watch())


def test_a_reply_that_goes_in_circles_is_cut_off(load):
    written = load(habits={"h": ["o"], "o": ["h"]}).write(ask("h"), 1000, Watch())
    assert (written.text, written.cut_off) == ("oh" * 30, True)


def test_a_faulty_grammar_is_an_error(model):
    with pytest.raises(ModelError, match="grammar"):
        model.write(ask(), 5, Watch(), "start: missing")


@settings(max_examples=40)
@given(st.sampled_from(["", "a", "It is"]), st.lists(st.text("an \né", max_size=4), min_size=1, max_size=8))
def test_scores_are_a_distribution_whatever_the_options(model, opening, options):
    scores = model.score(ask(opening), options, Watch()).scores
    assert sum(map(exp, scores)) == pytest.approx(1)
    assert len(set(zip(options, scores, strict=True))) == len(set(options))
    assert model.score(ask(opening), options[::-1], Watch()).scores[::-1] == pytest.approx(scores, abs=0.02)


def test_duplicate_options_share_their_chance(model):
    yes, no = model.score(ask(), [" Yes", " No"], Watch()).scores
    twice = model.score(ask(), [" Yes", " No", " Yes"], Watch()).scores
    assert twice == pytest.approx((yes - log(2), no, yes - log(2)), abs=0.01)


@pytest.mark.parametrize(("opening", "best"), [(":", "ok"), ("!", ""), ("?", "k")])
def test_among_options_that_begin_alike_the_one_where_the_model_would_end_wins(load, opening, best):
    model = load(habits={":": ["o"], "o": ["k"], "k": ["."], "!": ["."], "?": ["k"]})
    options = ["", "o", "ok", "oks", "k", "ks", "kt"]
    scores = model.score(ask(opening), options, Watch()).scores
    assert exp(scores[options.index(best)]) > 0.9
    assert sum(map(exp, scores)) == pytest.approx(1)


def test_options_too_unlikely_to_tell_apart_share_their_chance(load):
    model = load(habits={":": ["o"]})
    alone = model.score(ask(":"), ["o", "x"], Watch()).scores[1]
    scored = model.score(ask(":"), ["o", "x1", "x2"], Watch())
    assert scored.scores[1:] == pytest.approx([alone - log(2)] * 2, abs=0.01)
    assert scored.usage.output_tokens == 1


def test_damaged_weights_are_an_error_and_never_an_answer(load):
    with pytest.raises(ModelError, match="damaged"):
        load(scale=nan).score(ask(), ["a", "b"], Watch())


def test_loading_can_be_stopped(toy):
    watch = Watch()
    watch.stop.set()
    with pytest.raises(Stopped):
        Llama(toy(), watch)
