"""Reading once, on models that can and cannot roll their state back."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from toy_prompts import (
    EXAMPLES,
    MATERIAL,
    NESTED,
    ROUNDING,
    StopAfter,
    StopInBatch,
    about,
    assert_reads_rightly,
    newly_read,
    worked,
)

from qera_desktop.engine.model import Message, Prompt, Watch
from qera_desktop.engine.runtime import hardware, prefix_cache
from qera_desktop.engine.runtime.llama import Llama
from qera_desktop.errors import Stopped

pytestmark = pytest.mark.filterwarnings("ignore:llama_token_get_attr is deprecated")  # llguidance calls it.


def after_material(model, prompt):
    """The last token of the material is read again, since it could merge with the next."""
    return model.count(prompt, Watch()) - len("_system\n" + MATERIAL.replace("an", "_")) + 1


@pytest.fixture
def model(path):
    return Llama(path)


def test_only_plain_attention_is_taken_to_rewind(model, path):
    assert model.weights.settings.shape.rewinds == (path.stem == "llama")


def test_the_comparison_with_a_fresh_read_would_notice_other_material(fresh):
    other = about("Who?", material=MATERIAL.replace("code is 8", "word is 8"))
    assert np.abs(fresh(about("Who?")) - fresh(other)).max() > 3 * ROUNDING


def test_the_material_and_the_examples_are_each_read_once(model):
    assert model.read(about("?"), Watch()).prompt_tokens > 512
    model.score(worked("Request: zero\nKind:"), [" a", " b"], Watch())
    for n in range(3):
        draft, check, case = about(f"{n}: who?"), about(f"Check {n}.", "Fine?"), f"Request: {n}\nKind:"
        assert model.write(draft, 8, Watch()).usage.prompt_tokens <= after_material(model, draft)
        assert model.score(worked(case), NESTED, Watch()).usage.prompt_tokens <= len(case) + 2
        assert model.score(check, NESTED, Watch()).usage.prompt_tokens <= after_material(model, check) + 1
        assert model.write(worked(case), 4, Watch()).usage.prompt_tokens <= len(case) + 1
        assert model.read(draft, Watch()).prompt_tokens == 0


def test_a_prompt_with_material_and_examples_keeps_both(model):
    both = Prompt(about("Name the kind.").messages, shared=1, worked=EXAMPLES, opening="x")
    model.write(both, 2, Watch())
    model.write(worked("y"), 2, Watch())
    assert model.read(about("?"), Watch()).prompt_tokens == 0
    assert model.write(both, 2, Watch()).usage.prompt_tokens <= 2


def test_calls_that_differ_only_in_their_opening_do_not_read_their_messages_again(model):
    question = "Find the evidence for this long question. " * 3
    model.write(about(question, "First"), 8, Watch())
    for opening in ["Second:", "Third:", "Third:", "", "Fourth:"]:
        assert model.score(about(question, opening), NESTED, Watch()).usage.prompt_tokens <= len(opening) + 2
        assert model.write(about(question, opening), 8, Watch()).usage.prompt_tokens <= len(opening) + 1


def test_following_the_forks_of_options_does_not_read_the_opening_again(model):
    scored = model.score(about("Which?", "A long opening. " * 5), NESTED, Watch())
    assert scored.usage.output_tokens == len([" ", "a", "b", "c", "b", "x"])


def test_options_that_part_at_the_end_of_the_examples_do_not_have_them_read_twice(model):
    prompt = Prompt((Message("user", "Go on."),), worked=EXAMPLES + "a")
    model.score(prompt, ["n", "x"], Watch())
    assert model.score(prompt, ["n", "x"], Watch()).usage.prompt_tokens == 1


_PROMPTS = st.one_of(
    st.builds(about, st.sampled_from(["Who?", "Who else?"]), st.sampled_from(["", "It", "It is"])),
    st.builds(about, st.just("Who?"), material=st.sampled_from([MATERIAL[:200], MATERIAL[:300]])),
    st.builds(worked, st.sampled_from(["", "Request: x", "\nRequest: y"]), st.sampled_from(["Name it.", "Sort it."])),
)


def test_the_logits_match_a_fresh_read_whatever_came_before(model, fresh):
    @settings(max_examples=12)
    @given(st.lists(st.tuples(st.sampled_from(["read", "write", "score"]), _PROMPTS), max_size=3), _PROMPTS)
    def check(earlier, prompt):
        for method, other in earlier:
            getattr(model, method)(other, *{"read": (), "write": (5,), "score": (NESTED,)}[method], Watch())
        assert_reads_rightly(model, prompt, fresh)

    check()


def test_the_scores_match_fresh_reads_of_each_fork(model, fresh):
    def chance(start, letter, rival):
        at_fork = fresh(about("Which?", f"It is {start}"))
        return at_fork[ord(letter)] - np.logaddexp(at_fork[ord(letter)], at_fork[ord(rival)])

    model.write(about("Other?"), 5, Watch())
    model.write(worked("x"), 5, Watch())
    scores = model.score(about("Which?", "It is"), NESTED, Watch()).scores
    assert scores[3] == pytest.approx(chance("", "a", "b") + chance("a", "c", "b") + chance("ac", "2", "1"), abs=0.03)
    assert scores[4] == pytest.approx(chance("", "b", "a") + chance("b", "x", "y") + chance("bx", "1", "2"), abs=0.03)


@pytest.mark.parametrize("material_known", [False, True])
def test_a_stop_at_any_point_spoils_no_later_answer(model, fresh, material_known):
    for times in range(0, 240, 34):
        material = MATERIAL if material_known else f"{times} {MATERIAL}"
        prompt = about(f"Question {times}", "So", material)
        if material_known:
            model.read(prompt, Watch())
        with pytest.raises(Stopped):
            model.write(prompt, 50, Watch(StopAfter(times)), "start: /[a-z]{50}/")
        assert (model.read(prompt, Watch()).prompt_tokens == 0) or not material_known
        assert_reads_rightly(model, prompt, fresh)


def test_reading_reports_its_progress(model):
    reports = []
    usage = model.read(about("?"), Watch(on_reading=lambda *report: reports.append(report)))
    assert reports == [(done, usage.prompt_tokens) for done in range(0, 513, 128)]


def test_a_read_that_is_stopped_goes_on_from_its_last_batch_after_other_calls(model, fresh):
    with pytest.raises(Stopped):
        model.read(about("?"), StopInBatch(256).watch())
    model.score(worked("Request: x"), NESTED, Watch())
    model.write(Prompt((Message("user", "A one-off"),)), 3, Watch())
    with pytest.raises(Stopped):
        model.read(about("?"), StopInBatch(128).watch())
    model.write(about("Who?", material="Gathered " + MATERIAL[:99], lasting=False), 3, Watch())
    assert model.read(about("?"), Watch()).cached_tokens == 384
    assert_reads_rightly(model, about("Who?"), fresh)


def test_the_cache_grows_with_the_tokens_and_loses_none(model, fresh):
    assert model.prefix_cache.context.capacity == 0
    short = about("Who?", material=MATERIAL[:150])
    model.read(short, Watch())
    before = model.prefix_cache.context.capacity
    long = about(MATERIAL * 2 + MATERIAL[:150], material=MATERIAL[:150])
    assert model.count(long, Watch()) > before
    assert_reads_rightly(model, long, fresh)
    assert newly_read(model, short) == 0
    assert_reads_rightly(model, short, fresh)


def test_a_short_batch_that_is_filled_up_to_a_tile_reads_as_it_would_alone(toy, monkeypatch):
    model, prompt = Llama(toy("llama")), about("Who? " * 2)
    model.read(prompt, Watch())
    assert model.prefix_cache.context._filling(40) == 24
    filled = model.write(prompt, 6, Watch())
    monkeypatch.setattr(type(model.prefix_cache.context), "_filling", lambda context, count: 0)
    assert Llama(toy("llama")).write(prompt, 6, Watch()).text == filled.text


@pytest.mark.parametrize("lasting", [True, False])
def test_snapshots_in_memory_stay_within_their_bound_and_the_latest_are_kept(path, monkeypatch, lasting):
    def scope(n):
        return about("?", material=f"{n}{n} {MATERIAL[:150]}", lasting=lasting)

    sizing = Llama(path)
    sizing.read(scope(0), Watch())
    bound = int(3.5 * sizing.prefix_cache.context.snapshot_bytes)
    monkeypatch.setattr(prefix_cache, "SHORT_LIVED_BYTES", bound)
    monkeypatch.setattr(hardware, "memory", lambda: 12 * bound)
    model = Llama(path)
    for n in [1, 2, 3, 1, 4, 5]:
        model.read(scope(n), Watch())
    assert [newly_read(model, scope(n)) > 0 for n in (4, 1, 5, 2)] == [False, False, False, True]


def test_a_hybrid_keeps_no_copy_of_the_material_and_few_bookmarks_however_many_calls_follow(toy):
    model = Llama(toy())
    for n in range(6):
        model.score(about("Which?", " ab1" * n), NESTED, Watch())
        model.score(worked(f"Request: {n}"), NESTED, Watch())
    model.write(about("Who?"), 2, Watch())
    assert not model.prefix_cache._without_disk
    assert len(model.prefix_cache.context._bookmarks) == 2
