"""What the model reads."""

from datetime import date, timedelta

import pytest
from scripted import by_words

from qera_desktop.engine.ipc.client import ModelProcess
from qera_desktop.engine.model import Message, Prompt, Watch
from qera_desktop.pipeline.context.render import Material
from qera_desktop.pipeline.context.render_table import as_written
from qera_desktop.pipeline.stages.gather.participants import circle_of
from qera_desktop.records import People

CHAT = """13/01/2025, 09:05 - Ana Silva: Can you send the slides?
13/01/2025, 09:17 - Tom: I will send them tomorrow. I paid 12 euros for the printing
13/01/2025, 09:20 - +351 912 000 111: Thanks. I paid 30 euros for the room
"""


def material_of(ask):
    library = ask.assistant.library
    return Material(library.sources(), list(library.records()), People()).text


def test_a_table_has_months_as_headings_and_says_once_what_its_rows_share(asking, file):
    days = [date(2025, 1, 21) + timedelta(3 * at) for at in range(6)]
    rows = "".join(f"{day},Giro,,Shop {at},{at}.50\n" for at, day in enumerate(days))

    assert material_of(asking([file("bank.csv", f"Date,Account,Memo,Payee,Amount\n{rows}")])).splitlines()[1:] == [
        "In all these rows: Account = Giro",
        "Columns: Date|Payee|Amount",
        "January 2025",
        "1 21st|Shop 0|0.50",
        "2 24th|Shop 1|1.50",
        "3 27th|Shop 2|2.50",
        "4 30th|Shop 3|3.50",
        "February 2025",
        "5 2nd|Shop 4|4.50",
        "6 5th|Shop 5|5.50",
    ]


def test_rows_whose_cells_hold_the_separator_are_left_whole(asking, file):
    rows = "".join(f"2025-01-0{day},a | b,{day}\n" for day in range(1, 6))

    assert "5 2025-01-05|a|b|5" in material_of(asking([file("log.csv", f"Date,Note,Count\n{rows}")]))


def test_a_row_can_be_pointed_at_as_the_model_saw_it():
    assert as_written("21st 07:30|Run|6.5") == "Run|6.5"
    assert as_written("see you on the 21st") == "see you on the 21st"


@pytest.mark.parametrize(
    ("question", "timed"), [("When did Tom write about the slides?", True), ("When are the slides due?", False)]
)
def test_an_exact_time_is_given_where_the_question_may_ask_for_it(asking, file, question, timed):
    ask = asking([file("chat.txt", CHAT)], {"answer": "Then."})
    ask(question)

    assert ("(sent Mon 13 Jan 2025, 09:05)" in ask.model.asked("answer")[0].messages[-1].text) == timed


def test_the_model_is_told_who_the_user_is_and_sees_joined_names(asking, file):
    script = {"ask.intent": by_words({"much": "the total"}, "a fact"), "findings.lead": None, "answer": "The slides."}
    ask = asking([file("chat.txt", CHAT)], script)
    ask.assistant.people.join(["Ana Silva", "+351 912 000 111"])
    ask.assistant.people.set_me("Tom")
    ask("What did I promise Ana?")

    text = ask.model.asked("answer")[0].messages[0].text
    assert "in questions, is Tom." in text
    assert "Ana Silva (also +351 912 000 111)" in text
    assert "3 Ana: Thanks" in text
    assert [ask(f"How much {who} paid?").tallies[0].value for who in ("have I", "has Ana")] == [12, 30]


def test_a_few_people_who_keep_talking_in_a_crowd_are_a_circle():
    senders = [f"passer-by {at // 7}" for at in range(4000)]
    for start in range(100, 4000, 500):
        senders[start], senders[start + 3], senders[start + 8] = "Ana", "Ben", "Cleo"
    senders[5::25] = ["bot"] * 160

    assert circle_of("Ana", senders) == {"Ana", "Ben", "Cleo"}
    assert circle_of("passer-by 15", senders) == {"passer-by 15"}


@pytest.mark.parametrize(
    ("old", "new", "draft", "mended"),
    [
        ("The trip is 9-11 May", "Change of plan, the trip is 23-25 May", "The trip is 9-11 May.", "23-25 May"),
        ("The trip costs $12", "Sorry, the trip code is now 6641", "The trip costs $12.", "$12"),
    ],
)
def test_a_repair_swaps_a_whole_range_and_never_a_price_for_a_code(asking, file, old, new, draft, mended):
    chat = file("chat.txt", f"13/01/2025, 09:05 - Ana: {old}\n14/01/2025, 09:05 - Ana: {new}\n")
    answer = asking([chat], {"answer": draft, "findings.corrects": "Yes", "repair.value": None})("And the trip?")

    assert mended in answer.answer


@pytest.mark.real_model
def test_the_material_is_at_most_half_a_raw_chat_and_less_than_a_raw_table(asking, cabin_chat, workouts, tiny_model):
    model, ask = ModelProcess(tiny_model), asking([cabin_chat, workouts])
    chat, table = material_of(ask).split("# workouts")

    def tokens(text):
        return model.count(Prompt((Message("user", text),)), Watch())

    assert tokens(chat) <= tokens(cabin_chat.read_text()) / 2
    assert tokens(table) < tokens(workouts.read_text())
    model.close()


def test_a_wrong_amount_is_swapped_and_an_item_that_is_withdrawn_leaves_no_gap(asking, file):
    draft = "1. Ben paid for the flights to Oslo\n2. 48 euros for the printing\n3. 30 euros for the room"
    script = {"ask.intent": "a list", "answer": draft, "repair.value": None, "repair.withdraw": "Yes"}
    answer = asking([file("chat.txt", CHAT)], script)("What was paid for?")

    assert [line[:11] for line in answer.answer.splitlines()] == ["1. 12 euros", "2. 30 euros"]


@pytest.mark.parametrize(
    ("draft", "first"),
    [("The code is 4471. It was changed to 9038.", "9038"), ("The code was 4471. It is 9038 now.", "4471")],
)
def test_an_outdated_verdict_is_mended_even_if_the_correction_follows(asking, file, draft, first):
    lines = "13/01/2025, 09:05 - Ana: The code is 4471\n14/01/2025, 09:05 - Ana: The code has changed to 9038\n"
    script = {"answer": draft, "findings.corrects": "Yes", "repair.value": None}

    assert first in asking([file("chat.txt", lines)], script)("What is the code?").answer.split(". ")[0]
