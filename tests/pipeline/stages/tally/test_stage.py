"""From a request to a figure, with a scripted model. Choices that a script leaves open go by the hints."""

import pytest
from scripted import by_words

from qera_desktop.pipeline.request import parts

UNDECIDED = dict.fromkeys(
    ["ask.intent", "ask.further", "tally.condition", "tally.meaning", "tally.period", "tally.carry", "tally.verify"]
)
BANK = """Date,Description,Amount
2025-03-01,SALARY,2000.00
2025-03-02,GROCER 1,-40.10
2025-03-09,GROCER 2,-140.25
2025-04-02,BOOKSHOP,-12.00
"""


def test_the_answer_states_the_computed_figure_and_what_was_counted(asking, workouts):
    ask = asking([workouts], {"ask.intent": "the total", "tally.Measured by": "distance"}, window=1000)
    answer = ask("How far did I ride in March?")

    assert answer.answer == "**227.9 km**\n\nSum of Distance (km), Activity = Ride, 1-31 March 2025, 6 rows."
    assert [filter.words for filter in answer.tallies[0].query.filters] == ["ride", "March"]
    assert (answer.coverage.read, answer.coverage.total) == (0, 130)
    assert answer.checked


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("How many runs were longer than 10 km?", 30),
        ("How many runs were between 5 and 10 km?", 21),
        ("How many rides took over 2 hours?", 11),
        ("How many workouts, apart from walks and swims, in January?", 14),
        ("How many runs did I do last month?", 6),
        ("How many different activities did I do?", 4),
        ("Which activity did I do least often?", "Swim"),
    ],
)
def test_the_users_words_offer_the_right_conditions(asking, workouts, question, value):
    assert asking([workouts], UNDECIDED)(question).tallies[0].value == value


def test_a_model_that_is_sure_overrules_every_hint(asking, workouts):
    script = {"ask.intent": "the median", "tally.Measured by": "minutes", "tally.condition": "leave out"}
    query = asking([workouts], script)("How many km did I run altogether?").tallies[0].query

    assert (query.operation, query.column, query.filters[0].negated) == ("median", "Minutes", True)


def test_a_synonym_in_any_language_can_name_a_value(asking, workouts):
    script = {
        "ask.intent": "the number of",
        "tally.synonym": "swim",
        "tally.meaning": by_words({'pływałem"': "rows where Activity is Swim"}, "no rows"),
    }
    (filter,) = asking([workouts], script)("Ile razy pływałem?").tallies[0].query.filters

    assert filter.values == ("Swim",)
    assert filter.words.endswith("pływałem")


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("How many runs did I do in the rain?", "rain"),
        ("How many messages did Zoe send?", "Zoe"),
        ("How many messages did I send?", '"I"'),
    ],
)
def test_a_condition_that_cannot_be_expressed_drops_the_whole_tally(asking, workouts, cabin_chat, question, words):
    answer = asking([cabin_chat if "messages" in question else workouts], UNDECIDED)(question)

    assert not answer.tallies
    assert words in answer.dropped_tallies[0].reason
    assert answer.answer.startswith("This cannot be counted exactly.")
    assert answer.requirements[0].status == "not_met"


def test_a_window_outside_the_data_says_so_and_never_answers_0(asking, workouts):
    answer = asking([workouts], UNDECIDED)("How many runs did I do in 2019?")

    assert answer.tallies[0].value is None
    assert "outside the data" in answer.answer.splitlines()[0]
    assert answer.not_found


def test_a_month_over_several_years_is_split_by_year(asking, file):
    log = file("log.csv", "Date,Pages\n2024-03-15,10\n2024-07-15,99\n2025-03-16,25\n")
    tally = asking([log], UNDECIDED)("How many pages in March?").tallies[0]

    assert [(group.label, group.value) for group in tally.groups] == [("March 2024", 10), ("March 2025", 25)]


def test_one_request_may_hold_several_tallies(asking, workouts):
    ask = asking([workouts], UNDECIDED)

    assert [tally.query.operation for tally in ask("What are the longest and the average run in km?").tallies] in (
        ["max", "mean"],
        ["mean", "max"],
    )
    assert [tally.value for tally in ask("How many runs did I do, and how many swims did I do?").tallies] == [58, 15]


def test_a_follow_up_changes_only_what_it_names(asking, workouts):
    ask = asking([workouts], UNDECIDED)
    first = ask("How far did I ride in March?")
    second = ask("And in April?", conversation=first.conversation)

    assert second.tallies[0].description.startswith("Sum of Distance (km), Activity = Ride, 1-30 April 2025")


def test_a_rule_narrows_later_tallies_unless_the_request_names_what_it_leaves_out(asking, workouts):
    ask = asking([workouts], UNDECIDED)
    conversation = ask("Walks don't count as workouts, leave them out from now on.").conversation

    assert ask("How many workouts did I do in January?", conversation=conversation).tallies[0].value == 15
    assert ask("How many walks did I do in January?", conversation=conversation).tallies[0].value == 7


def test_a_condition_in_a_sentence_before_the_question_still_counts(asking, workouts):
    script = UNDECIDED | {"ask.intent": by_words({"planning": "nothing"}, "the number of")}

    assert asking([workouts], script)("I am planning my swims. How many did I do?").tallies[0].value == 15


def test_spending_in_a_signed_column_leaves_income_out(asking, file):
    ask = asking([file("bank.csv", BANK)], UNDECIDED | {"ask.intent": by_words({"biggest": "the highest"})})

    assert ask("How much did I spend in March?").tallies[0].value == -180.35
    biggest = ask("What was my biggest purchase?")
    assert biggest.tallies[0].value == -140.25
    assert "GROCER 2" in biggest.answer
    assert ask("How many payments were over 20?").tallies[0].value == 2


def test_an_average_per_month_is_the_mean_of_the_months_totals(asking, file):
    log = file("log.csv", "Date,Pages\n2025-03-15,10\n2025-03-16,20\n2025-04-16,60\n")

    assert asking([log], UNDECIDED)("On average, how many pages per month?").tallies[0].value == 45


def test_the_source_is_chosen_among_several_and_named(asking, workouts, cabin_chat):
    ask = asking([workouts, cabin_chat], UNDECIDED)
    messages, runs = ask("How many messages were sent in March?"), ask("How many runs did I do?")

    assert (messages.tallies[0].value, runs.tallies[0].value) == (51, 58)
    assert "from workouts" in runs.answer


@pytest.mark.parametrize(
    ("wording", "kept"),
    [("Jonas envió 22 mensajes.", True), ("Jonas envió 23 mensajes.", False), ("22, y Ana 99.", False)],
)
def test_the_models_wording_stands_only_if_it_holds_the_computed_figure(asking, cabin_chat, wording, kept):
    script = {"ask.intent": "the number of", "answer.figures": wording}
    answer = asking([cabin_chat], script)("¿Cuántos mensajes envió Jonas?")

    assert answer.answer.splitlines()[0] == (wording if kept else "**22 messages**")


def test_a_figure_keeps_to_the_users_format_and_limit(asking, cabin_chat):
    script = {
        "ask.intent": by_words({"bullet": "a style of reply"}, "the number of"),
        "ask.plan": {"bullet": ["layout: bullets", "length: at most 5 words"]},
    }
    answer = asking([cabin_chat], script)("How many messages did Jonas send? Use a bullet of at most 5 words.")

    assert answer.answer == "- **22 messages**"
    assert {requirement.status for requirement in answer.requirements} == {"met"}


def test_a_value_stays_text_in_the_answer(asking, file):
    log = file("log.csv", "Date,Tag\n2025-03-15,<b>[1](x)*y*\n2025-03-16,<b>[1](x)*y*\n2025-03-17,z\n")
    answer = asking([log], {"ask.intent": "which", "tally.Grouped by": "tag"})("Which tag is the most common?")

    assert answer.answer.startswith(r"**\<b>\[1\](x)\*y\* (2)**")


@pytest.mark.parametrize(
    ("turn", "expected"),
    [
        ("Where and when do we meet?", ["Where and when do we meet?"]),
        ("Who paid, and what did it cost? Be brief.", ["Who paid", "what did it cost?", "Be brief."]),
        ("Runs over 10.5 km since 3. März?", ["Runs over 10.5 km since 3. März?"]),
    ],
)
def test_a_turn_is_split_into_its_own_words(turn, expected):
    assert parts(turn) == expected


@pytest.mark.parametrize(
    "question",
    [
        "How many runs were longer than average?",
        "What was my second longest run?",
        "How many runs did I do before my first swim?",
        "How many runs were under 5 km or over 15 km?",
        "How many runs in March and rides in April?",
        "In which week did I run the most km?",
    ],
)
def test_a_query_that_is_only_close_to_the_request_is_dropped(asking, workouts, question):
    answer = asking([workouts], UNDECIDED)(question)

    assert not answer.tallies
    assert answer.dropped_tallies


def test_the_model_can_refuse_any_finished_query(asking, workouts):
    answer = asking([workouts], UNDECIDED | {"tally.verify": "No"})("How many runs did I do?")

    assert "Activity = Run" in answer.dropped_tallies[0].reason


@pytest.mark.parametrize(
    ("follow_up", "described"),
    [
        ("And in minutes?", "Sum of Minutes, Activity = Ride, 1-31 March"),
        ("And overall?", "Sum of Distance (km), Activity = Ride, 29"),
    ],
)
def test_a_follow_up_can_change_the_measure_or_lift_the_dates(asking, workouts, follow_up, described):
    ask = asking([workouts], UNDECIDED | {"ask.intent": by_words({"And": "the same as before"})})
    conversation = ask("How far did I ride in March?").conversation

    assert ask(follow_up, conversation=conversation).tallies[0].description.startswith(described)


def test_a_follow_up_can_narrow_a_comparison_or_turn_to_income(asking, workouts, file):
    ask = asking(
        [workouts, file("bank.csv", BANK)], UNDECIDED | {"ask.intent": by_words({"And": "the same as before"})}
    )
    runs = ask("How many runs were over 10 km?").conversation
    spending = ask("How much did I spend in March?").conversation

    assert ask("How many of those were under 12 km?", conversation=runs).tallies[0].value == 14
    assert ask("And in April?", conversation=spending).tallies[0].value == -12
    ask("And in March?", conversation=spending)
    assert ask("And how much did I earn?", conversation=spending).tallies[0].value == 2000


def test_a_difference_in_spending_says_which_way_it_goes(asking, file):
    answer = asking([file("bank.csv", BANK)], UNDECIDED)("How much more did I spend in March than in April?")

    assert answer.answer.startswith("**168.35 more**")


def test_tables_that_share_their_columns_are_totalled_together_with_subtotals(asking, file):
    cash = file("cash.csv", "Date,Item,Amount\n2025-03-15,Tea,3\n2025-03-16,Bun,2\n")
    card = file("card.csv", "Date,Item,Amount,Note\n2025-04-15,Tea,10,loose\n2025-04-16,Pot,20,gift\n")
    answer = asking([cash, card], UNDECIDED)("How much did I spend on tea in total?")

    assert answer.tallies[0].value == 13
    assert {"- cash: 3", "- card: 10"} <= set(answer.answer.splitlines())


def test_the_latest_value_of_a_table_without_dates_is_its_last_row(asking, file):
    answer = asking([file("stock.csv", "Name,Qty\nA,1\nC,3\n")], {"ask.intent": "the latest value"})("Latest quantity?")

    assert answer.tallies[0].value == 3


def test_figures_cover_every_record_even_where_only_some_are_read(asking, cabin_chat):
    script = {"ask.intent": by_words({"many": "the number of"}, "a fact")}
    answer = asking([cabin_chat], script, window=2000)("How many messages did Jonas send, and what is the door code?")

    assert answer.answer.startswith("**22 messages**")
    assert answer.coverage.read < answer.coverage.total


@pytest.mark.parametrize("question", ["How many hours has each person worked?", "Total hours per person?"])
def test_a_total_that_is_asked_for_each_of_a_kind_is_grouped(asking, file, question):
    log = file("hours.csv", "Date,Person,Hours\n2025-03-01,Ana,2\n2025-03-02,Ben,3\n2025-03-03,Ana,4\n")
    [tally] = asking([log], {"ask.intent": "the total"})(question).tallies

    assert [(group.label, group.value) for group in tally.groups] == [("Ana", 6), ("Ben", 3)]


def test_a_question_about_a_chat_is_weighed_as_a_tally_only_if_ask_took_it_for_a_figure(asking, cabin_chat):
    ask = asking([cabin_chat], {"answer": "9038"})
    ask("What is the door code?")

    assert not ask.model.asked("ask.intent")


def test_a_table_is_tallied_even_if_ask_took_the_question_for_a_fact(asking, workouts):
    script = {"ask.plan": {"far": "lookup"}, "ask.intent": "the total"}
    answer = asking([workouts], script)("How far did I ride in March?")

    assert [(each.kind, each.status) for each in answer.requirements] == [("compute", "met")]
    assert answer.tallies[0].value == 227.9


def test_a_sentence_that_sets_a_format_and_what_counts_keeps_both(asking, workouts):
    script = {
        "ask.plan": {"bullets": ["layout: bullets", "leave out: rides"]},
        "ask.intent": by_words({"bullets": "a rule on what counts"}, "the number of"),
    }
    answer = asking([workouts], script)("How many workouts are there? Use bullets and ignore rides.")

    assert answer.answer.startswith("- ")


def test_a_rule_on_which_messages_count_holds_though_ask_took_it_for_a_style(asking, cabin_chat):
    script = {"ask.plan": {"Only": "style"}, "ask.intent": by_words({"Only": "a rule on what"}, "the number of")}
    answer = asking([cabin_chat], script)("How many messages are there? Only count those from Jonas.")

    assert answer.tallies[0].value == 22
