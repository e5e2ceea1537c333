"""The estimate of reading time. The machines here are made up, so nothing is timed."""

from datetime import date, timedelta

import pytest
from toy_prompts import about

from qera_desktop.engine.model import Watch
from qera_desktop.engine.runtime.llama import Llama
from qera_desktop.engine.runtime.throughput import Throughput

TRUE_SECONDS = 8000 * 0.01 * (1 + 4000 / 2000)


@pytest.fixture
def on_day(tmp_path):
    """Starts afresh on that day, reads to a depth at some slowness, and estimates 8,000 tokens."""

    def run(day, depth=0, slowness=1.0, expected_doubling=2000):
        measured = Throughput(tmp_path / "model.pace", expected_doubling, lambda: date(2026, 1, 1) + timedelta(day))
        for at in range(64, depth, 128):
            measured.learn(at, slowness * 0.01 * (1 + at / 2000))
        return measured.seconds_to_read(8000)

    return run


def test_a_short_read_tells_of_a_long_one(on_day):
    assert on_day(0, 128) == pytest.approx(TRUE_SECONDS)


@pytest.mark.parametrize("expected_doubling", [700, 3900])
def test_a_long_read_corrects_what_the_architecture_suggested(on_day, expected_doubling):
    assert on_day(0, 6000, expected_doubling=expected_doubling) == pytest.approx(TRUE_SECONDS)


def test_the_estimate_stays_the_same_through_noise_and_busy_days(on_day):
    first = on_day(0, 1000)
    assert {on_day(day, 4000, slowness) for day, slowness in enumerate([0.9, 1.1, 5, 3, 0.85, 1.2])} == {first}
    assert on_day(400) == first


@pytest.mark.parametrize("busy_depth", [128, 6000])
def test_a_measurement_on_a_busy_machine_gives_way_to_the_next_read(on_day, busy_depth):
    assert on_day(0, busy_depth, slowness=4) == pytest.approx(4 * TRUE_SECONDS)
    assert on_day(0, 128) == pytest.approx(TRUE_SECONDS)


def test_a_machine_that_stays_slower_is_believed_in_the_end(on_day):
    on_day(0, 1000)
    estimates = [on_day(day, 1000, slowness=2) for day in range(1, 12)]
    assert (estimates[0], estimates[-1]) == pytest.approx((TRUE_SECONDS, 2 * TRUE_SECONDS))


@pytest.mark.parametrize("stored", [b"", b"[", b"\xff", b'{"days": {"2026-01-01": {"0": [1, 0]}}}'])
def test_a_damaged_measurement_is_taken_again(on_day, tmp_path, stored):
    (tmp_path / "model.pace").write_bytes(stored)
    assert on_day(0, 128) == pytest.approx(TRUE_SECONDS)


def test_only_a_model_that_has_never_read_is_probed(toy, tmp_path):
    probed = Llama(toy(), cache=tmp_path / "one")
    seconds = probed.seconds_to_read(1000, Watch())
    assert 0 < 2 * seconds < probed.seconds_to_read(2000, Watch())
    assert probed.prefix_cache.context.tokens_read == 64
    restarted = Llama(toy(), cache=tmp_path / "one")
    assert restarted.seconds_to_read(1000, Watch()) == seconds
    assert not restarted.prefix_cache.context.tokens

    has_read = Llama(toy(), cache=tmp_path / "two")
    has_read.read(about("?"), Watch())
    assert has_read.seconds_to_read(1000, Watch()) > 0
    assert not has_read.prefix_cache._aside.context.tokens
