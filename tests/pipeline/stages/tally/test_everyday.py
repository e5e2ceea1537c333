"""Questions as people type them get their figure. Open choices go by the hints."""

import pytest
from scripted import by_words

from qera_desktop.pipeline.stages.tally.subjects import unit_of
from qera_desktop.records import Column

UNDECIDED = dict.fromkeys(["ask.further", "tally.condition", "tally.meaning", "tally.period", "tally.verify"])
FILES = {
    "health.csv": """Date,Sleep (h),Steps,Avg HR,Coffees,Mood
2025-03-13,6,10000,60,1,good
2025-03-14,8,12000,70,3,tired
2025-04-15,7,32000,80,2,good
""",
    "expenses.csv": """Date,Category,Cost,Paid by
2025-03-13,Groceries,40,Aisha
2025-03-14,Groceries,50,Marta
2025-04-15,Fuel,60,Aisha
""",
    "takings.csv": "Date,Type,Amount\n2025-03-13,Expense,12.50\n" + "2025-03-14,Income,200\n" * 4,
    "music.csv": """Date,Artist
2025-03-13,The Weeknd
2025-03-14,The Weeknd
2025-03-15,Adele
""",
    "chat.txt": """14/03/2025, 10:00 - Yusuf: pizza?
14/03/2025, 10:01 - Eve: yes
14/03/2025, 10:05 - Yusuf: good
""",
}


@pytest.fixture
def about(asking, file):
    def start(name, intent, script=None):
        return asking([file(name, FILES[name])], UNDECIDED | {"ask.intent": intent} | (script or {}))

    return start


def values(answer):
    return [tally.value for tally in answer.tallies]


@pytest.mark.parametrize(
    ("name", "additive", "unit"),
    [("Avg HR", False, ""), ("Resting HR", True, ""), ("Min temp", False, ""), ("Active min", True, "min")],
)
def test_an_abbreviation_in_a_header_is_not_always_a_unit(name, additive, unit):
    assert unit_of(Column(name, "number", None, None, additive)) == unit


def test_a_word_of_a_header_asks_for_no_unit(about):
    [tally] = about("health.csv", "the average")("What is my average HR?").tallies

    assert (tally.figure, tally.notes) == ("70", ())


@pytest.mark.parametrize(
    ("source", "intent", "question", "figures"),
    [
        ("expenses.csv", "the total", "How much did Aysha spend?", [100]),
        ("chat.txt", "the number of", "how many messages did yousuf send", [2]),
        ("music.csv", "the number of", "How many times did I play the weekend?", [2]),
        ("music.csv", "the number of", "How many plays on the weekend?", [1]),
        ("chat.txt", "the number of", "How many people are in this chat?", [2]),
        ("health.csv", "the number of", "How many days did I hit 12000 steps?", [2]),
        ("expenses.csv", "the highest", "What is the most we spent?", [60]),
        ("health.csv", "the total", "Sleep on average in March?", [7]),
        ("expenses.csv", "a breakdown", "average cost", [50]),
        ("health.csv", "the average", "Average sleep and steps in March", [7, 11000]),
        ("health.csv", "the average", "Total steps and average sleep in March", [22000, 7]),
        ("health.csv", "the highest", "Highest and lowest sleep and steps", [8, 6, 32000, 10000]),
        ("health.csv", "the average", "Average sleep where steps were over 11000 and coffees under 3", [7]),
        ("health.csv", "the average", "Average sleep with 3 coffees and over 100 steps", [8]),
    ],
)
def test_an_everyday_question_gets_its_figures(about, source, intent, question, figures):
    assert values(about(source, intent)(question)) == figures


def test_a_name_that_only_looks_like_a_value_is_left_to_the_model(about):
    question = "How much did Maria spend?"

    assert not about("expenses.csv", "the total")(question).tallies
    assert values(about("expenses.csv", "the total", {"tally.meaning": "rows where Paid by is Marta"})(question)) == [
        50
    ]


def test_what_the_most_is_spent_on_is_a_kind_and_no_single_row(about):
    assert values(about("expenses.csv", "the highest")("What do we spend the most on?")) == ["Groceries"]


def test_a_column_under_another_name_is_measured_in_place_of_the_rows(about):
    script = {"tally.synonym": "steps", "tally.meaning": "no rows"}

    assert values(about("health.csv", "which", script)("Which month did I walk the most?")) == ["April 2025"]


def test_a_word_whose_base_form_names_a_column_is_no_condition(about):
    script = {"tally.base": " sleep\n", "tally.synonym": "tired"}

    assert values(about("health.csv", "the total", script)("Wie viele Stunden habe ich geschlafen?")) == [21]


def test_a_guess_that_no_row_meets_gives_no_zero(about):
    script = {"tally.synonym": by_words({"petrol": "fuel"})}

    assert not about("expenses.csv", "the total", script)("How much did Marta spend on petrol?").tallies
    assert not about("health.csv", "the number of")("How many days did I do 11000 steps?").tallies
    assert values(about("expenses.csv", "the total", script)("How much did Marta spend on fuel?")) == [0]


def test_a_named_column_that_no_figure_uses_is_noticed(about):
    assert not about("health.csv", "the average")("Average sleep, steps").tallies


def test_several_figures_are_confirmed_together(about):
    ask = about("expenses.csv", "the number of", {"ask.further": by_words({"total, and": "nothing else"}, "the total")})

    assert values(ask("Count and total cost in March")) == [2, 90]
    assert not ask("Count and total cost of the last 2 purchases").tallies


def test_spending_is_what_the_file_calls_an_expense_however_few_rows_are(about):
    assert values(about("takings.csv", "the total", {"tally.direction": None})("How much did I spend?")) == [-12.5]
