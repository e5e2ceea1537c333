"""Every part of a request shapes the figure, or there is no figure. Open choices go by the hints."""

import pytest
from scripted import by_words

UNDECIDED = dict.fromkeys(
    ["ask.further", "tally.condition", "tally.meaning", "tally.period", "tally.carry", "tally.verify"]
)
FILES = {
    "bank": """Date,Description,Amount
2025-03-13,PAYROLL,2000
2025-03-14,UBER TRIP,-10
2025-03-15,UBER EATS,-25
2025-03-19,GROCER,-140
2025-04-20,GROCER,-60
""",
    "timesheet": """Date,Employee,Client,Hours,Billable
2025-03-13,Ana,Acme,6,Yes
2025-03-13,Ana,Bolt,3,No
2025-03-14,Ana,Acme,8,Yes
2025-03-14,Ben,Core,1,Yes
2025-04-15,Ben,Dune,3,No
""",
    "training": """Date,Type,Distance (km),Duration (min),Avg BP
2025-03-13,Run,5,30,120
2025-03-14,Run,12,70,130
2025-03-15,Ride,40,100,110
2025-04-16,Run,9,45,140
""",
    "listening": "Date,Track,Minutes played\n2025-03-13,One,3\n2025-03-14,One,3\n2025-03-15,Two,4\n",
    "paces": "Date,Distance (km),Pace\n2025-03-13,5,5.5\n2025-03-14,8,6.1\n",
    "leave": "Date,Kind,Days\n2025-03-13,Holiday,5\n2025-04-14,Holiday,2\n",
}
CHAT = """14/03/2025, 10:00 - Eve: pizza on Friday?
17/03/2025, 10:00 - Bob: Friday is fine
17/03/2025, 10:05 - Eve: pizza it is
"""


@pytest.fixture
def about(asking, file):
    def start(name, intent, script=None):
        source = file("chat.txt", CHAT) if name == "chat" else file(f"{name}.csv", FILES[name])
        return asking([source], UNDECIDED | {"ask.intent": intent} | (script or {}))

    return start


@pytest.mark.parametrize(
    ("source", "intent", "question", "value"),
    [
        ("timesheet", "the total", "How many days did Ana work?", 2),
        ("timesheet", "the number of", "How many days did Ana work?", 2),
        ("timesheet", "the number of", "Number of clients in March?", 3),
        ("timesheet", "the number of", "How many people worked in March?", 2),
        ("listening", "the total", "How many plays in March?", 3),
        ("leave", "the total", "How many days of holiday did I take?", 7),
        ("training", "the number of", "On how many days did I run over 8 km?", 2),
    ],
)
def test_the_counted_noun_says_what_is_counted(about, source, intent, question, value):
    assert about(source, intent)(question).tallies[0].value == value


@pytest.mark.parametrize(
    ("source", "question", "value"),
    [
        ("training", "How many runs were not longer than 45 minutes?", 2),
        ("training", "How many runs weren't under 9 km?", 2),
        ("training", "How many runs were no more than 5 km?", 1),
        ("training", "How many runs were over 10k?", 1),
        ("bank", "How many transactions were over 50?", 3),
        ("bank", "How many transactions were under 50?", 2),
        ("bank", "How many transactions were under a hundred?", 3),
        ("training", "How many runs took under an hour?", 2),
        ("chat", "How many messages mention Friday?", 2),
        ("chat", "How many messages mention pizza on Friday?", 1),
        ("chat", "How many messages mention pizza but not Monday?", 2),
    ],
)
def test_a_condition_is_read_as_it_is_meant(about, source, question, value):
    assert about(source, "the number of")(question).tallies[0].value == value


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("How much did I spend on uber?", -35),
        ("How much did I spend on Uber, not counting Uber Eats?", -10),
        ("What was my income minus my spending in March?", 1825),
        ("How much did I get paid?", 2000),
    ],
)
def test_a_total_of_a_statement_takes_the_rows_that_were_named(about, question, value):
    assert about("bank", "the total")(question).tallies[0].value == value


def test_a_plain_word_of_the_requests_own_language_names_no_value(about):
    query = about("bank", "the number of", {"tally.meaning": "no rows"})("Wie viele waren über 50?").tallies[0].query

    assert [filter.column for filter in query.filters] == ["Amount"]


def test_a_bound_on_size_is_described_and_turns_with_a_follow_up(about):
    ask = about("bank", by_words({"And": "the same as before"}, "the number of"))
    first = ask("How many transactions were over 50?")

    assert "Amount (without its sign) > 50" in first.answer
    assert ask("And only spending?", conversation=first.conversation).tallies[0].value == 2


@pytest.mark.parametrize(
    ("source", "intent", "question"),
    [
        ("timesheet", "a breakdown", "Hours per employee per month"),
        ("timesheet", "the total", "Total hours by client and month"),
        ("timesheet", "the total", "How much overtime did Ana do?"),
        ("timesheet", "the total", "Unbilled hours for Acme"),
        ("timesheet", "the total", "How many hours did John work?"),
        ("timesheet", "the number of", "On how many days did we log more than 8 hours?"),
        ("timesheet", "the number of", "Hours for Acme"),
        ("training", "the average", "What is my average pace on runs?"),
        ("training", "the highest", "What was my fastest run?"),
        ("paces", "the highest", "What was my fastest pace?"),
        ("training", "the number of", "In how many months did I run more than 15 km?"),
        ("training", "the number of", "How many days did I not run?"),
        ("training", "the total", "Total distance of my last 2 runs"),
        ("training", "the highest", "What are my three longest runs?"),
        ("bank", "the number of", "How many purchases were under a tenner?"),
        ("bank", "a breakdown", "What did I spend in the first week of each month?"),
        ("listening", "the number of", "How many tracks did I play only once?"),
        ("chat", "which", "What time of day is the chat most active?"),
        ("chat", "the number of", "How many questions did Eve ask?"),
    ],
)
def test_a_query_that_leaves_out_a_part_of_the_request_is_dropped(about, source, intent, question):
    answer = about(source, intent)(question)

    assert not answer.tallies
    assert answer.dropped_tallies


def test_a_model_that_is_sure_overrules_a_doubt(about):
    assert (
        about("timesheet", "the total", {"tally.verify": "Yes"})("How much effort did Ana put in?").tallies[0].value
        == 17
    )


def test_a_day_is_not_taken_for_a_column_of_time(about):
    tally = about("training", "the number of")("How many runs per day in April?").tallies[0]

    assert (tally.query.group.by, tally.value) == ("day", 1)


def test_a_column_may_be_named_by_its_initials(about):
    assert about("training", "the average")("What is my average blood pressure?").tallies[0].value == 125


def test_a_value_that_the_model_finds_unrelated_is_never_offered(about):
    ask = about("timesheet", "the total", {"tally.synonym": "entry", "tally.meaning": "rows where"})

    assert not ask("How many hours did John work?").tallies


def test_a_word_can_mean_the_no_of_a_column(about):
    script = {"tally.synonym": "not billable", "tally.meaning": "rows where Billable is No"}

    assert about("timesheet", "the total", script)("Unbilled hours?").tallies[0].value == 6


def test_an_average_per_month_is_one_figure_even_if_taken_for_a_breakdown(about):
    assert about("timesheet", "a breakdown")("Hours per month on average?").tallies[0].value == 10.5


def test_the_top_few_are_all_named_with_those_that_tie(about):
    answer = about("timesheet", "which")("Top 2 clients by hours")

    assert answer.answer.startswith("**Acme (14 h); Bolt (3 h); Dune (3 h)**")


@pytest.mark.parametrize(
    ("follow_up", "described"),
    [
        ("And on average?", "Mean of Duration (min), Type = Run, 1-31 March 2025, 2 rows"),
        ("And what is the average distance overall?", "Mean of Distance (km), 4 rows"),
    ],
)
def test_a_fragment_that_asks_for_another_figure_keeps_the_rest_of_the_question(about, follow_up, described):
    ask = about("training", by_words({"And": "the average"}, "the total"))
    conversation = ask("How many minutes did I run in March?").conversation

    assert ask(follow_up, conversation=conversation).tallies[0].description == described


def test_a_breakdown_of_the_last_figure_keeps_its_column(about):
    ask = about("timesheet", by_words({"Break": "a breakdown"}, "the total"))
    conversation = ask("How many hours in March?").conversation
    [tally] = ask("Break that down by employee", conversation=conversation).tallies

    assert [(group.label, group.value) for group in tally.groups] == [("Ana", 17), ("Ben", 1)]


@pytest.mark.parametrize(
    ("question", "value"), [("Who worked the most hours?", "Ana"), ("What are the most hours in one entry?", 8)]
)
def test_the_most_of_a_person_is_a_ranking_even_if_taken_for_the_highest_row(about, question, value):
    assert about("timesheet", "the highest")(question).tallies[0].value == value


def test_a_rule_may_speak_of_later_questions(about):
    script = {"tally.synonym": by_words({"cycling": "ride"})}
    ask = about("training", by_words({"ignore": "a rule on what counts"}, "the number of"), script)
    conversation = ask("For questions from now on, ignore cycling.").conversation

    assert ask("How many workouts?", conversation=conversation).tallies[0].value == 3
