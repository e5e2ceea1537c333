"""What the model reads."""

from datetime import date, timedelta

import pytest

from qera_desktop.engine.ipc.client import ModelProcess
from qera_desktop.engine.model import Message, Prompt, Watch
from qera_desktop.pipeline.context.render import Material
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


def test_the_model_is_told_who_the_user_is_and_sees_joined_names(asking, file):
    script = {"answer": "The slides."}
    ask = asking([file("chat.txt", CHAT)], script)
    ask.assistant.people.join(["Ana Silva", "+351 912 000 111"])
    ask.assistant.people.set_me("Tom")
    ask("What did I promise Ana?")

    text = ask.model.asked("answer")[0].messages[0].text
    assert "in questions, is Tom." in text
    assert "Ana Silva (also +351 912 000 111)" in text
    assert "Ana: Thanks" in text


def test_a_few_people_who_keep_talking_in_a_crowd_are_a_circle():
    senders = [f"passer-by {at // 7}" for at in range(4000)]
    for start in range(100, 4000, 500):
        senders[start], senders[start + 3], senders[start + 8] = "Ana", "Ben", "Cleo"
    senders[5::25] = ["bot"] * 160

    assert circle_of("Ana", senders) == {"Ana", "Ben", "Cleo"}
    assert circle_of("passer-by 15", senders) == {"passer-by 15"}


@pytest.mark.real_model
def test_the_material_is_at_most_half_a_raw_chat_and_less_than_a_raw_table(asking, cabin_chat, workouts, tiny_model):
    model, ask = ModelProcess(tiny_model), asking([cabin_chat, workouts])
    chat, table = material_of(ask).split("# workouts")

    def tokens(text):
        return model.count(Prompt((Message("user", text),)), Watch())

    assert tokens(chat) <= tokens(cabin_chat.read_text()) / 2
    assert tokens(table) < tokens(workouts.read_text())
    model.close()


@pytest.mark.parametrize("label", ["sent", "when"])
def test_an_exact_time_is_given_only_to_a_need_that_turns_on_it(asking, file, label):
    ask = asking([file("chat.txt", CHAT)], {"ask.plan": {"slides": label}, "answer": "Then."})
    ask("When did Tom write about the slides?")

    assert ("09:17" in repr(ask.model.asked("answer")[0])) == (label == "sent")


def test_a_thread_shows_its_records_under_their_weekdays_and_without_numbers(asking, chat):
    library = asking([chat("Ana: first", "Ben: second", "Ana: third")]).assistant.library
    lines = Material(library.sources(), list(library.records()), People()).thread_text([1, 3]).splitlines()

    assert [line for line in lines[1:] if line] == [
        "Monday 13 January 2025",
        "Ana: first",
        "Wednesday 15 January",
        "Ana: third",
    ]
