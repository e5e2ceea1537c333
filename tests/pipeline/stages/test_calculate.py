"""Figures from the text: the model picks the inputs, and code does the arithmetic."""

from decimal import Decimal
from fractions import Fraction

import pytest
from cabin import statuses
from grammars import accepts
from hypothesis import given
from hypothesis import strategies as st

from qera_desktop.engine.model import Written
from qera_desktop.pipeline.stages.calculate import evaluate
from qera_desktop.pipeline.verify.citations import without_citations

PAID = ["Eve: paid £250 for the hose", "Bob: a shed would be £300", "Eve: got £120.50 back", "Bob: paid 175 euros"]
SHARED = "How much have we paid?"


@pytest.fixture
def total(asking, chat):
    def answer(calculation, lines=PAID, reply="That is £500, £425, £600 or £550."):
        ask = asking([chat(*lines)], {"ask.intent": "the total", "tally.calculation": calculation, "answer": reply})
        answer.model = ask.model
        return ask(SHARED)

    return answer


@pytest.fixture
def count(asking, chat):
    def answer(items, reply):
        ask = asking([chat("Eve: I have a hose and a rake", "Bob: got a spade")], {"ask.intent": "a count of things"})
        ask.model.script |= {"tally.items": items, "answer": reply}
        return ask("How many tools do we have?")

    return answer


def test_a_refund_is_taken_off_and_each_input_is_quoted(total):
    answer = total(" 250 - 120.5", reply="You have paid £129.50 in all.")

    [tally] = answer.tallies
    assert (tally.exact, tally.unit, tally.record_ids) == (Decimal("129.5"), "GBP", (1, 3))
    assert sorted(one.value for one in answer.evidence if one.value) == [Decimal("120.50"), 250]
    assert tally.figure in total.model.asked("answer")[0].messages[-1].text


def test_a_right_derived_figure_stands_but_is_not_met(total):
    answer = total(" (250 - 120.5) / 2 =", reply="Each of you pays £64.75.")

    assert without_citations(answer.answer) == "Each of you pays £64.75."
    assert (answer.unsupported, answer.doubtful) == ((), ())
    assert statuses(answer) == ["not_checked"]


def test_a_total_that_the_draft_gets_wrong_is_neither_left_unmarked_nor_called_not_found(total):
    answer = total(" 250 - 120.5", reply="You have paid £139.50 in all.")

    assert "139.50" not in answer.answer or answer.unsupported
    assert not answer.not_found
    assert statuses(answer) != ["met"]


def test_two_amounts_in_one_message_both_count(total):
    answer = total(" 20 + 20", ["Eve: paid £20 for the taxi, £20 for lunch", "Bob: thanks"], "£40 in all.")

    assert answer.tallies[0].value == 40
    assert [one.value for one in answer.evidence if one.value] == [20, 20]


def test_an_amount_that_was_paid_once_is_not_added_twice(total):
    assert total(" 250 + 250").tallies == ()


@pytest.mark.parametrize("calculation", [" 250 + 175", " 250 + 2 * 175"])
def test_different_currencies_are_never_added(total, calculation):
    answer = total(calculation)

    assert answer.tallies == ()
    assert len(answer.rejected_findings) == 1


@pytest.mark.parametrize("calculation", [" none", " 250 / (300 - 300)", " 250 +", Written(" 250 + 300", cut_off=True)])
def test_no_figure_comes_of_a_calculation_that_is_absent_or_broken(total, calculation):
    assert total(calculation).tallies == ()


def test_only_the_threads_amounts_can_be_added_and_a_small_count_can_only_scale_them(total):
    total(" none")
    grammar = total.model.grammars["tally.calculation"]

    for text in (" none", " 250 - 120.5", " 3 * 250 + 300 / 4", " (250 + 300) / 3 ="):
        assert accepts(grammar, text), text

    @given(st.integers(1, 2000).filter(lambda number: number not in (250, 300, 175)))
    def refuses(number):
        assert not accepts(grammar, f" 250 + {number}")
        assert not accepts(grammar, f" {number} - 250")

    refuses()


def test_code_counts_the_items_and_each_counts_once(count):
    answer = count("- a hose\n- rake\n- Spade\n- hose\nend", "We have 3.")

    assert [(tally.value, tally.rows) for tally in answer.tallies] == [(3, 2)]
    assert statuses(answer) == ["not_checked"]


def test_an_item_that_is_in_no_record_spoils_the_count(count):
    answer = count("- hose\n- chainsaw\nend", "We have 1, or 2.")

    assert answer.tallies == ()
    assert [removal.what for removal in answer.rejected_findings] == ["chainsaw"]


@pytest.mark.parametrize("items", ["end", Written("- hose\n- rake\n", cut_off=True)])
def test_no_items_or_a_list_that_is_cut_off_gives_no_count(count, items):
    assert count(items, "We have 0, or 2.").tallies == ()


AMOUNTS = st.integers(1, 10**6).map(lambda cents: (f"{Decimal(cents) / 100:f}", Fraction(cents, 100)))


def joined(left, sign, right):
    value = {"+": left[1] + right[1], "-": left[1] - right[1], "*": left[1] * right[1]}[sign]
    return f"({left[0]} {sign} {right[0]})", value


@given(st.recursive(AMOUNTS, lambda terms: st.builds(joined, terms, st.sampled_from("+-*"), terms), max_leaves=4))
def test_arithmetic_is_exact(term):
    assert Fraction(evaluate(term[0])) == term[1]


def test_products_bind_before_sums_and_decimals_do_not_drift():
    assert [evaluate(text) for text in ("2 + 3 * 4", "10 - 4 - 3", "9 / 4", "0.1 + 0.2")] == [
        14,
        3,
        2.25,
        Decimal("0.3"),
    ]


@pytest.mark.parametrize(
    "text", ["", "1 / 0", "0 / 0", "2 ** 8", "7 % 2", "len('a')", "x + 1", "inf", "'1'", "(" * 500]
)
def test_anything_but_the_four_operations_is_refused(text):
    assert evaluate(text) is None


@given(st.text("0123456789.+-*/() e_", max_size=12))
def test_any_text_gives_a_finite_number_or_nothing(text):
    assert (value := evaluate(text)) is None or value.is_finite()


@pytest.mark.parametrize(("verdict", "offered"), [("overrules", False), ("is about", True)])
def test_an_amount_that_its_sender_corrects_is_not_offered(asking, chat, verdict, offered):
    lines = [
        "Eve: paid £95 for the tickets",
        "Bob: paid £20 for snacks",
        "Eve: the tickets were £105",
        *["Bob: ok"] * 9,
    ]
    ask = asking([chat(*lines)], {"ask.intent": "the total", "check.later": verdict, "answer": "Much."})
    ask(SHARED)

    assert accepts(ask.model.grammars["tally.calculation"], " 105 + 20")
    assert accepts(ask.model.grammars["tally.calculation"], " 95 + 20") == offered
