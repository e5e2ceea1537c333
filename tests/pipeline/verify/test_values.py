import pytest
from hypothesis import given
from hypothesis import strategies as st

from qera_desktop.pipeline.verify.values import implied_values, known_values, quotations, values_in


def found(text, **options):
    return [(value.kind, text[value.start : value.end]) for value in values_in(text, **options)]


def test_each_kind_of_value_is_found_whole():
    assert found("We owe Maya Lind £1,200 for room B-12 from 6:30 PM on the 23rd [4], says a@b.org.") == [
        ("name", "Maya Lind"),
        ("number", "£1,200"),
        ("code", "B-12"),
        ("time", "6:30 PM"),
        ("number", "23rd"),
        ("code", "a@b.org"),
    ]


def test_the_layout_holds_no_values():
    assert found("## The Short Answer\n1. done [7]\n**2. Total Cost:** nothing\n\n| Paid By |\n|---|") == []


def test_an_opening_capital_is_a_name_only_on_request():
    assert found("Northlink won.") == []
    assert found("Northlink won.", opening_names=True) == [("name", "Northlink")]


def test_values_stand_apart_from_unspaced_text():
    assert found("房间是B12号，Maya付了24元") == [("code", "B12"), ("name", "Maya"), ("number", "24元")]


@pytest.mark.parametrize(
    ("source", "written"),
    [
        ("18:30", "6:30 p.m."),
        ("6.30pm", "18:30"),
        ("630pm", "6:30"),
        ("18.30 Uhr", "18h30"),
        ("下午6点半", "18:30"),
        ("um 18 Uhr", "6 o'clock"),
        ("12am", "00:00"),
        ("1650", "£1,650.00"),
        ("1.145,59 €", "EUR 1,145.59"),
        ("1.5k", "1500"),
        ("23 May", "23rd"),
        ("the 23rd", "23"),
        ("23 May 2025", "2025-05-23"),
        ("2025-05-23", "23/05/25"),
        ("3 de mayo", "in May"),
        ("seat a-17", "A17"),
        ("BA283", "283"),
    ],
)
def test_a_value_is_known_however_it_is_spelled(source, written):
    (value,) = values_in(written)
    assert value.is_among(known_values(source))


@pytest.mark.parametrize(
    ("source", "written"),
    [
        ("3000", "3"),
        ("1,5", "15"),
        ("a seat, row 17, or A-11", "A-17"),
        ("18:30", "6:30 AM"),
        ("16:45", "45"),
        ("23 May 2025", "2025-06-23"),
        ("in March", "3"),
        ("bea@example.com or .org", "bea@example.org"),
    ],
)
def test_a_value_that_only_resembles_one_is_not_known(source, written):
    (value,) = values_in(written)
    assert not value.is_among(known_values(source))


@pytest.mark.parametrize(
    ("source", "written"),
    [
        ("we are six", "6"),
        ("dinner at 7", "7 PM"),
        ("see you at seven", "19:00"),
        ("half past six", "6:30"),
        ("um halb sieben ist es", "18:30"),
        ("6-8pm", "6 PM"),
        ("noon", "12:00"),
        ("it takes half an hour", "30 minutes"),
    ],
)
def test_words_imply_figures(source, written):
    (value,) = values_in(written)
    assert value.is_among(implied_values(source))


def test_quotations_are_told_from_apostrophes_and_inches():
    text = """Bea's 6" and 8" pans, the '90s: "one", “two”, „drei“, «quatre», 「五」, 'it's six'."""
    assert [text[start:end] for start, end in quotations(text)] == ["one", "two", "drei", "quatre", "五", "it's six"]


FIGURES = ["£", "EUR ", "6", "30", "1,650", "2025", ":", ".", "-", "/", " ", " ", "pm", "km", "B", "th", "Maya", "k"]


@given(st.one_of(st.text(), st.lists(st.sampled_from(FIGURES), max_size=12).map("".join)))
def test_values_never_overlap(text):
    edges = [edge for value in values_in(text, opening_names=True) for edge in (value.start, value.end)]
    assert edges == sorted(edges)


@pytest.mark.parametrize("unit", ["a.", "a", "1", "1:", "a@", "9 "])
def test_a_hostile_record_is_read_without_backtracking(unit):
    assert "end" in known_values(unit * 20_000 + "1 end")
