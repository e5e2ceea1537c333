import pytest
from hypothesis import given
from hypothesis import strategies as st

from qera_desktop.text.tokenize import LIST_MARKER, find_phrase, folded, one_line, says, sentences

PROSE = st.lists(
    st.sampled_from([*"\"“”'.!?。\n *[]-", "Maya", "paid", "Dr.", "23", "Mai", "[1]", "p.m.", "好", "1. ", "- "])
).map("".join)


def split(text):
    return [text[start:end] for start, end in sentences(text)]


@pytest.mark.parametrize(
    ("phrase", "text"),
    [
        ("3", "it was 3000"),
        ("3", "it was 3.5"),
        ("500", "it was 1,500"),
        ("15", "about 1,5"),
        ("45", "at 16:45"),
        ("A-1", "seat A-11"),
        ("11", "seat A-11"),
        ("room B", "room B12"),
        ("I can", "I can't come"),
        ("van", "caravan"),
        ("", "anything"),
    ],
)
def test_part_of_a_token_is_not_found(phrase, text):
    assert not says(text, phrase)


@pytest.mark.parametrize(
    ("phrase", "text", "found"),
    [
        ("IT'S  tomas", "so it’s\nTomás again", "it’s\nTomás"),
        ("Priya", "Priya's car", "Priya"),
        ("3", "3000 or 3.", "3"),
        ("24", "ran 24km", "24"),
        ("密码", "门锁密码是9038。", "密码"),
        ("👍", "ok 👍🏽", "👍"),
        ("你好再见", "你好。再见", "你好。再见"),
    ],
)
def test_case_accents_spacing_and_punctuation_do_not_matter(phrase, text, found):
    assert text[slice(*find_phrase(phrase, text))] == found


@pytest.mark.parametrize(
    "expected",
    [
        ["Maya paid. [1]", "Jonas didn't.", "It is Priya's.", "Done!"],
        ["who paid?", "and when"],
        ["Dr. Okafor and J. Smith paid 3.50, e.g. for tea.", "Fine."],
        ["We meet at 6 p.m. on Friday.", "Leave at 5 p.m.", "Bring a map."],
        ['Maya said "Go. Now." and left.', "Jonas said “No. Never.” [2]", "So they stayed."],
        ["The count is 12.", "Janet agrees."],
        ["Wir fahren vom 23. bis 25. Mai.", "Gut."],
        ["**Yes.**", "Well... it is."],
        ["密码是9038。[1]", "他说“好。走吧。”", "谢谢！"],
    ],
)
def test_sentences_end_where_a_reader_ends_them(expected):
    assert split(" ".join(expected)) == expected


def test_each_line_is_split_alone_and_without_its_marker():
    assert split("Bring:\r\n- a tent\n\n12. a map. A torch  \n") == ["Bring:", "a tent", "a map.", "A torch"]


@given(st.one_of(PROSE, st.text()))
def test_sentences_lose_no_character(text):
    spans = sentences(text)
    assert spans == sorted(spans)
    assert "".join("".join(split(text)).split()) == "".join(LIST_MARKER.sub("", text).split())


@pytest.mark.parametrize("unit", [".", " ", '"', "“", "' 'a", "a.", "Dr. ", ". [1]", "[1", "1. ", "\n", '"a" b', "!)"])
def test_a_hostile_line_is_split_without_backtracking(unit):
    """Quadratic work on this much text would not end."""
    assert split(unit * (100_000 // len(unit)) + "x")[-1].endswith("x")


def test_lines_and_words_are_joined():
    assert one_line(" a\n\n b ") == "a / b"
    assert folded("¡Tomás, ya!。") == "tomas ya"
