import pytest
from hypothesis import given
from hypothesis import strategies as st

from qera_desktop.pipeline.stages.audit import LONGEST_QUOTE, audit_items
from qera_desktop.records import Record
from qera_desktop.text.tokenize import says

FILLER = "so anyway " * LONGEST_QUOTE


def records_of(*texts):
    return {n: Record(100 + n, 1, n - 1, None, None, "Bea", "message", text) for n, text in enumerate(texts, 1)}


def quoted(text, item):
    (quote,), rejected = audit_items([item], records_of(text))
    assert not rejected
    return text[quote.start : quote.end]


@pytest.mark.parametrize("item", ["paid for the cake", "for boxes pizza was", "", "seat A-1", "paid 3", "pizza was 1"])
def test_an_item_that_no_record_holds_is_rejected(item):
    quotes, rejected = audit_items([item], records_of("In seat A-11 I paid 3000 for boxes", "pizza was 1,5"))
    assert (quotes, [removal.what for removal in rejected]) == ([], [item])


def test_case_spacing_and_curly_quotes_do_not_matter():
    assert quoted("  It’s  the “BIG”\none ", 'it\'s the "big" one') == "It’s  the “BIG”\none"


def test_a_long_record_is_cut_around_the_item():
    quote = quoted(f"{FILLER}the taxi cost 1,250.50 euros {FILLER}", "taxi")
    assert "the taxi cost 1,250.50 euros" in quote
    assert len(quote.split()) <= LONGEST_QUOTE


def test_no_cut_falls_within_a_number():
    assert set(quoted("1,500 " * 99 + "taxi " + "1,500 " * 99, "taxi").split()) == {"1,500", "taxi"}


def test_text_without_spaces_is_cut_too():
    quote = quoted("今天天气很好" * 99 + "密码是9038" + "明天再说" * 99, "密码")
    assert "密码是9038" in quote
    assert len(quote) <= 4 * LONGEST_QUOTE


def test_one_item_named_twice_counts_once_and_two_in_one_record_count_twice():
    records = records_of("the taxi and then lunch")
    assert len(audit_items(["the taxi", "TAXI and"], records)[0]) == 1
    assert len(audit_items(["taxi", "lunch"], records)[0]) == 2


WORDS = ["taxi", "Tea", "£20", "1,5", "3000", "A-11", "it’s", "密码", "six", "-", "16:45", "\n", "12 km"]
TEXTS = st.one_of(st.lists(st.sampled_from(WORDS), max_size=90).map(" ".join), st.text())
ITEMS = st.one_of(st.sampled_from(["", "3", "15", *WORDS]), st.text(max_size=4))


@given(st.lists(TEXTS, max_size=3), st.lists(ITEMS, max_size=12))
def test_whatever_a_model_lists_each_quote_is_a_short_stretch_of_its_record_and_counts_once(texts, items):
    records = records_of(*texts)
    quotes, _ = audit_items(items, records)
    for quote in quotes:
        text = records[quote.record].text
        assert 0 <= quote.start <= quote.item[0] < quote.item[1] <= quote.end <= len(text)
        assert len(text[quote.start : quote.end].split()) <= LONGEST_QUOTE
        assert any(says(text[quote.start : quote.end], item) for item in items)
    assert audit_items(items * 2, records)[0] == quotes
