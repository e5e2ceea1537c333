import pytest
from hypothesis import given
from hypothesis import strategies as st

from qera_desktop.pipeline.verify.citations import (
    Numbering,
    blank_citations,
    cited,
    keep_valid_citations,
    without_citations,
)

RECORDS = range(1, 20)


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("Paid [3].", "Paid [3]."),
        ("Paid [3, 99; #4].", "Paid [3][4]."),
        ("Paid [99].", "Paid."),
        ("Paid [3-5].", "Paid [3][4][5]."),
        ("Paid [1–19].", "Paid [1][19]."),
        ("Paid [3, 3][^4].", "Paid [3][4]."),
        ("Paid (Record 12) twice [records 1, 2].", "Paid [12] twice [1][2]."),
        ("Paid [3](in cash)", "Paid [3](in cash)"),
        ("Paid. [1", "Paid."),
    ],
)
def test_only_citations_of_real_records_stay(written, kept):
    assert keep_valid_citations(written, RECORDS) == kept


@pytest.mark.parametrize(
    "text",
    [
        "Use `argv[1]`.",
        '{"paid": [24, 38]}',
        r"He wrote \[99\]",
        "On [2025-03-04]",
        "[99](https://example.com)",
        "(99)",
    ],
)
def test_what_only_looks_like_a_citation_is_left_alone(text):
    assert cited(text) == []
    assert keep_valid_citations(text, RECORDS) == without_citations(text) == Numbering().apply(text) == text


def test_citations_are_taken_out_or_blanked():
    assert without_citations("Paid [3][4], twice. [5]") == "Paid, twice."
    assert blank_citations("Paid [3], twice") == "Paid    , twice"


def test_numbers_follow_first_appearance_and_never_change():
    numbering = Numbering()
    assert numbering.apply("a [17] b [4]") == "a [1] b [2]"
    assert numbering.of(17, occurrence=1) == 3
    assert numbering.apply("b [4] c [9] a [17]") == "b [2] c [4] a [1]"
    assert numbering.records == [17, 4, 9]


@given(
    st.lists(st.sampled_from(["Paid", " ", "[3]", "[99]", "[4, 77]", "[2-5]", ".", "\n", "(record 40)"])).map("".join)
)
def test_validation_keeps_the_words_and_only_real_records(text):
    kept = keep_valid_citations(text, RECORDS)
    assert set(cited(kept)) == set(cited(text)) & set(RECORDS)
    assert without_citations(kept).split() == without_citations(text).split()


@pytest.mark.parametrize("unit", [" ", "[1, ", "`", "\n"])
def test_a_hostile_reply_is_read_without_backtracking(unit):
    text = unit * 100_000 + "x"
    assert keep_valid_citations(text, RECORDS) == text
