from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from qera_desktop.pipeline.stages.audit import Finding, Findings, audit, recompute
from qera_desktop.records import Record
from qera_desktop.text.tokenize import says

FILLER = "so anyway " * 20


def records_of(*texts):
    return {n: Record(100 + n, 1, n - 1, None, None, "Bea", "message", text) for n, text in enumerate(texts, 1)}


def quoted(text, anchor, value=""):
    (quote,), rejected = audit([Finding(1, anchor, value)], records_of(text))
    assert not rejected
    return text[quote.start : quote.end]


def total(operation, *items, **state):
    """Each item is a record's text and the value claimed for it."""
    records = records_of(*(text for text, _ in items))
    quotes, _ = audit([Finding(n, *item) for n, item in enumerate(items, 1)], records)
    return recompute(Findings(tuple(quotes), **state), operation, records)


@pytest.mark.parametrize(
    ("finding", "reason"),
    [
        (Finding(1, "paid for the cake"), "These words are not in the record that was named."),
        (Finding(1, "pizza was"), "These words are not in the record that was named."),
        (Finding(1, "for boxes pizza was"), "These words are not in the record that was named."),
        (Finding(1, ""), "These words are not in the record that was named."),
        (Finding(1, "seat A-1"), "These words are not in the record that was named."),
        (Finding(1, "paid 3"), "These words are not in the record that was named."),
        (Finding(2, "pizza was 1"), "These words are not in the record that was named."),
        (Finding(0, "You paid 3000"), "There is no such record."),
        (Finding(3, "pizza was"), "There is no such record."),
        (Finding(1, "boxes", "3"), "The value 3 is not in the quote."),
        (Finding(1, "boxes", "11"), "The value 11 is not in the quote."),
        (Finding(2, "pizza", "15"), "The value 15 is not in the quote."),
        (Finding(2, "pizza", "3000"), "The value 3000 is not in the quote."),
        (Finding(2, "pizza", "16:45"), "The value 16:45 is not in the quote."),
    ],
)
def test_a_finding_that_its_own_record_does_not_bear_out_is_rejected(finding, reason):
    quotes, rejected = audit([finding], records_of("In seat A-11 I paid 3000 for boxes", "pizza was 1,5"))
    assert (quotes, [removal.reason for removal in rejected]) == ([], [reason])


def test_case_spacing_and_curly_quotes_do_not_matter():
    assert quoted("  It’s  the “BIG”\none ", 'it\'s the "big" one') == "It’s  the “BIG”\none"


@pytest.mark.parametrize("value", ["16:45", "B-12", "six", "6"])
def test_a_value_may_be_a_time_a_code_or_a_word(value):
    assert quoted("six of us, gate B-12 at 16:45", "gate", value)


def test_a_long_record_is_cut_around_the_anchor_and_its_value():
    quote = quoted(f"{FILLER}the taxi {'really ' * 18}cost 1,250.50 euros {FILLER}", "taxi", "1250.5")
    assert "taxi" in quote
    assert "1,250.50 euros" in quote
    assert len(quote.split()) < 25


def test_a_value_far_from_its_anchor_is_not_in_the_quote():
    for text in (f"taxi {FILLER} 20 euros", f"20 euros {FILLER} taxi"):
        assert audit([Finding(1, "taxi", "20")], records_of(text))[0] == []


def test_no_cut_falls_within_a_number():
    assert set(quoted("1,500 " * 30 + "taxi " + "1,500 " * 30, "taxi").split()) == {"1,500", "taxi"}


def test_text_without_spaces_is_cut_too():
    quote = quoted("今天天气很好" * 40 + "密码是9038" + "明天再说" * 40, "密码")
    assert "密码是9038" in quote
    assert len(quote) < 80


def test_one_item_cited_twice_counts_once():
    records = records_of("the taxi was £20")
    for findings in (
        [Finding(1, "taxi", "20"), Finding(1, "was", "£20")],
        [Finding(1, "the taxi"), Finding(1, "TAXI was")],
    ):
        assert len(audit(findings, records)[0]) == 1


def test_equal_amounts_for_two_things_count_twice():
    records = records_of("£20 for the taxi, £20 for lunch", "£20 for the taxi")
    findings = [Finding(1, "taxi", "20"), Finding(1, "lunch", "20"), Finding(2, "taxi", "20")]
    assert recompute(Findings(tuple(audit(findings, records)[0])), "sum", records).exact == 60


def test_the_unit_is_the_records_own():
    assert total("sum", ("20 of us paid £20", "£20")).unit == "GBP"
    assert total("sum", ("it was £20", "$20")).unit == "GBP"


def test_counts_sums_and_means_are_exact_decimals():
    items = [("tea 0.10", "0.10"), ("milk 0,20", "0.2"), ("cake 1,5", "1,5")]
    assert [total(operation, *items).exact for operation in ("count", "sum", "mean")] == [
        3,
        Decimal("1.8"),
        Decimal("0.6"),
    ]
    assert total("sum", *items).record_ids == (101, 102, 103)


def test_different_units_are_never_added():
    tally = total("sum", ("taxi £20", "20"), ("tea 5 euros", "5"), ("bus £2", "2"))
    assert (tally.exact, tally.figure) == (None, "22 GBP and 5 EUR")


def test_an_item_without_an_amount_is_reported_and_not_taken_as_zero():
    tally = total("mean", ("taxi £20", "20"), ("paid for tea", ""))
    assert (tally.exact, tally.notes) == (20, ("Left out: 1 item without an amount.",))


def test_a_corrected_item_is_left_out():
    records = records_of("taxi £20", "sorry, taxi was £25")
    old, new = audit([Finding(1, "taxi", "20"), Finding(2, "taxi", "25")], records)[0]
    tally = recompute(Findings((replace(old, replaced_by=1), new)), "sum", records)
    assert (tally.exact, tally.notes) == (25, ("Left out: 1 item that a later message corrects or repeats.",))


def test_incomplete_or_empty_findings_give_no_figure():
    assert total("count", ("taxi £20", "20"), complete=False) is None
    assert total("count") is None


WORDS = ["taxi", "Tea", "£20", "1,5", "3000", "A-11", "it’s", "密码", "six", "-", "16:45", "\n", "12 km"]
TEXTS = st.one_of(st.lists(st.sampled_from(WORDS), max_size=60).map(" ".join), st.text())
CLAIMS = st.one_of(st.sampled_from(["", "3", "15", *WORDS]), st.text(max_size=4))


@given(st.lists(TEXTS, max_size=3), st.lists(st.builds(Finding, st.integers(0, 3), CLAIMS, CLAIMS), max_size=12))
def test_whatever_a_model_emits_each_quote_is_a_short_stretch_of_its_record(texts, findings):
    records = records_of(*texts)
    for quote in audit(findings, records)[0]:
        text = records[quote.record].text
        assert 0 <= quote.start <= quote.item[0] < quote.item[1] <= quote.end <= len(text)
        assert len(text[quote.start : quote.end].split()) < 25
        assert any(f.record == quote.record and says(text[quote.start : quote.end], f.anchor) for f in findings)


@given(st.lists(st.integers(100, 10**7), min_size=1, max_size=8), st.data())
def test_totals_equal_an_independent_computation(cents, data):
    amounts = [f"{amount // 100:,}.{amount % 100:02}" for amount in cents]
    records = records_of(*(f"I paid ${amount} for it" for amount in amounts))
    picks = data.draw(st.lists(st.tuples(st.integers(0, len(cents) - 1), st.booleans()), min_size=1))
    findings = [Finding(at + 1, "paid", amounts[at] if honest else "0.07") for at, honest in picks]
    found = Findings(tuple(audit(findings, records)[0]))
    true = [Fraction(cents[at], 100) for at in {at for at, honest in picks if honest}]
    count, added, mean = (recompute(found, operation, records) for operation in ("count", "sum", "mean"))
    if true:
        assert (count.exact, Fraction(added.exact)) == (len(true), sum(true))
        assert abs(Fraction(mean.exact) - sum(true) / len(true)) <= Fraction(1, 200)
    else:
        assert count is added is mean is None
