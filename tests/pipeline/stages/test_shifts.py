"""The model names a shift and what it moves, and code computes the date or the time."""

import pytest
from cabin import quotes_cited, statuses
from grammars import accepts
from scripted import by_words

WHEN = "When is the quiz?"
PLAN = {"ask.plan": {WHEN: "when"}, "answer": "Then."}


@pytest.mark.parametrize(
    ("planned", "shift", "result"),
    [
        ("on 28 January", "1 weeks later", "Tuesday 4 February"),
        ("on 1 March", "1 days earlier", "Friday 28 February"),
        ("on the 21st", "the same week's Thursday", "Thursday 23 January"),
        ("on the 21st", "the same week's Monday", "Monday 20 January"),
        ("on the 21st", "the next Monday", "Monday 27 January"),
        ("on the 21st", "the next Tuesday", "Tuesday 28 January"),
        ("at 19:15", "30 minutes earlier", "18:45"),
        ("at 11pm", "2 hours later", "01:00"),
    ],
)
def test_code_computes_the_shift_and_the_draft_is_told(asking, chat, planned, shift, result):
    ask = asking(
        [chat(f"Ana: Quiz is {planned}", "Ben: It has moved by hours or days")], PLAN | {"gather.shift": f" {shift}\n"}
    )
    [worked_out] = ask(WHEN).worked_out

    assert result in worked_out
    assert result in ask.model.asked("answer")[0].messages[-1].text
    assert accepts(ask.model.grammars["gather.shift"], f" {shift}\n")


@pytest.mark.parametrize(
    ("said", "support"),
    [("Table booked for 19:30, two hours", "Yes"), ("They can do half eight", "Yes"), ("It took me two hours", "No")],
)
def test_a_shift_that_the_message_does_not_make_is_not_computed(asking, chat, said, support):
    script = PLAN | {"gather.shift": " 2 hours later\n", "check.support": support}
    assert asking([chat("Ana: Quiz is at 19:15", f"Ben: {said}")], script)(WHEN).worked_out == ()


def test_a_worked_out_date_is_neither_unsupported_nor_met(asking, chat):
    script = PLAN | {"gather.shift": " 1 weeks later\n", "answer": "The quiz is on Tuesday 4 February."}
    answer = asking([chat("Ana: Quiz is on 28 January", "Ben: Moved a week later")], script)(WHEN)

    assert (answer.unsupported, answer.doubtful, answer.repairs) == ((), (), ())
    assert statuses(answer) == ["not_checked"]
    assert "Moved a week later" in quotes_cited(answer)


def test_a_result_can_be_shifted_again_and_a_message_can_move_both_day_and_time(asking, chat):
    lines = [
        "Ana: Quiz is on 28 January at 19:00",
        "Ben: Moved a fortnight",
        "Ana: Moved again, by a day and 90 minutes",
        *["Ben: ok"] * 4,
    ]
    shifts = by_words({"fortnight": " 2 weeks later\n", "again": " 1 days later, 90 minutes later\n"}, " none\n")
    answer = asking([chat(*lines)], PLAN | {"gather.shift": shifts, "gather.anchor": "Tuesday 11"})(WHEN)

    results = ["Tuesday 11 February", "Wednesday 12 February", "20:30"]
    assert all(result in words for result, words in zip(results, answer.worked_out, strict=True))


@pytest.mark.parametrize(("anchor", "results"), [("Tuesday 28", ["Tuesday 4 February"]), (None, [])])
def test_the_model_picks_what_is_moved_and_nothing_is_computed_if_it_cannot(asking, chat, anchor, results):
    lines = ["Ana: Quiz is on 28 January", "Ana: and the match on 3 March", "Ben: The quiz has moved"]
    shifts = by_words({"has moved": " 1 weeks later\n"}, " none\n")
    answer = asking([chat(*lines)], PLAN | {"gather.shift": shifts, "gather.anchor": anchor})(WHEN)

    assert all(result in words for result, words in zip(results, answer.worked_out, strict=True))


@pytest.mark.parametrize(
    ("first", "shift"),
    [("Quiz at 19:00", "1 weeks later"), ("Quiz on 3 March", "1 hours later"), ("Quiz soon", "1 days later")],
)
def test_a_shift_without_an_anchor_of_its_kind_gives_nothing(asking, chat, first, shift):
    answer = asking(
        [chat(f"Ana: {first}", "Ben: It has moved by hours or days")], PLAN | {"gather.shift": f" {shift}\n"}
    )(WHEN)

    assert answer.worked_out == ()


def test_a_question_that_is_not_about_time_asks_for_no_shift(asking, chat):
    ask = asking([chat("Ana: Quiz is on 28 January", "Ben: Moved a week later")], {"answer": "Ana."})
    ask("Who runs the quiz?")

    assert not ask.model.asked("gather.shift")


def test_a_shift_past_the_end_of_the_calendar_does_not_cost_the_answer(asking, chat):
    script = PLAN | {"gather.shift": " 999 weeks later\n"}

    assert asking([chat("Ana: Quiz is on 9999-12-30", "Ben: It has moved")], script)(WHEN).answer.startswith("Then.")
