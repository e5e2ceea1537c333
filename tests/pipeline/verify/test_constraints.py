import pytest

from qera_desktop.pipeline.results import Limit, Requirement
from qera_desktop.pipeline.verify.constraints import breaches, broken_limit, has_format, is_measurable, length

TABLE = "| Who | Paid |\n|:--|--:|\n| Bea | £24 |"


def failures(reply, words="", **demands):
    return [failure for _, failure in breaches(reply, Requirement(id=1, words=words, kind="rule", **demands))]


@pytest.mark.parametrize(
    ("reply", "unit", "count"),
    [
        ("The code is **9038** [1][2].", "words", 4),
        ("1. Maya – tent\n2. Jonas's well-worn map", "words", 5),
        (TABLE, "words", 4),
        ("密码是9038。", "words", 4),
        ("## Answer\n\nDr. Lind paid 3.50. [1] Jonas didn't.\n\n---", "sentences", 2),
        ("Bring:\n- a tent\n  - with pegs\n- a map", "bullets", 2),
        ("-5 degrees, **cold**", "bullets", 0),
    ],
)
def test_length_is_what_a_reader_would_count(reply, unit, count):
    assert length(reply, unit) == count


def test_a_limit_includes_its_bounds():
    assert broken_limit("one two three", Limit("words", 3, 3)) is None
    assert broken_limit("one two three", Limit("words", most=2)) == "It has 3 words, and you allowed 2."
    assert broken_limit("- one", Limit("bullets", least=2)) == "It has 1 bullet, and you asked for 2."


def test_a_limit_on_each_item_says_nothing_of_the_whole():
    each = Limit("words", most=2, per_item=True)
    assert broken_limit("Here is all of it:\n- a tent\n- a map", each) is None
    assert broken_limit("- a tent\n- a large map", each) == "An item has 3 words, and you allowed 2."


@pytest.mark.parametrize(
    ("reply", "format"),
    [
        ("Bring:\n* a tent", "bullets"),
        ("1. a tent", "numbered"),
        (TABLE, "table"),
        ("| Who |\n| --- |\n| Bea |", "table"),
        ('```json\n{"paid": [24, 38]}\n```\n[3]', "json"),
        ('{"code": 9038} [3]', "json"),
        ("9038", "prose"),
        ("[" * 5000, "prose"),
    ],
    ids=lambda value: value[:20],
)
def test_a_layout_is_recognised(reply, format):
    fitting = {name for name in ("bullets", "numbered", "table", "json", "prose") if has_format(reply, name)}
    assert fitting == ({"json", "prose"} if format == "json" else {format})


def test_each_failed_demand_is_named():
    assert failures("Ella paid [12].", format="table", required=("12",), exclusions=("ella", "Ell")) == [
        "It is not laid out as table.",
        'It lacks "12".',
        'It mentions "ella", which you ruled out.',
    ]


def test_a_reply_may_repeat_the_exception_that_was_asked_for():
    reply = "Apart from Maya, Jonas is coming."
    assert not failures(reply, "Who apart from Maya is coming?", exclusions=("Maya",))
    assert failures("Maya is coming.", "Who apart from Maya is coming?", exclusions=("Maya",))
    assert failures(reply, "Never mention Maya.", exclusions=("Maya",))


def test_only_a_demand_on_form_or_strings_is_measurable():
    assert not is_measurable(Requirement(id=1, words="Be kind.", kind="rule"))
    assert is_measurable(Requirement(id=1, words="Use JSON.", kind="rule", format="json"))
