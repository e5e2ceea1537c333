import json

import msgspec
import pytest
from msgspec.structs import replace
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMenu
from ui.answers import QUESTION, distances, plain
from ui.driving import names, shown, text_of

from qera_desktop.errors import ModelError
from qera_desktop.pipeline.results import Updated
from qera_desktop.records import Scope
from qera_desktop.ui.pages.chat.turn import Turn


@pytest.fixture
def talked(answered, pipeline):
    for question, text in (("Who drives?", "Tomás drives."), ("When?", "On Friday.")):
        pipeline.feed(plain(question, text))
        answered.ask(question)
    return answered


def questions(user):
    return [turn.answer.question for turn in user.window.chat.transcript.turns]


def saved(user):
    assistant = user.assistant
    return {each.title: [a.question for a in assistant.answers(each.id)] for each in assistant.conversations.all()}


def save_many(user, count):
    for number in range(count):
        text = msgspec.json.encode(plain(f"Question {number}?", f"Answer {number}.")).decode()
        user.assistant.conversations.add(1 if number else None, "Many", Scope((1,)), [1], text)


def edit(user, at, question):
    user.press("Edit the question", user.window.chat.transcript.turns[at])
    user.keys("Ctrl+A")
    user.type(question)
    user.keys("Return")
    user.settle()


def choose(user, name):
    (menu,) = shown(user.window, QMenu)
    action = next(each for each in menu.actions() if each.text() == name)
    user.click(menu, menu.actionGeometry(action).center())


def save_as(user, path, kind=None):
    (dialog,) = shown(user.window, QFileDialog)
    if kind:
        dialog.selectNameFilter(kind)
        dialog.filterSelected.emit(kind)
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    dialog.accept()
    user.settle()


def test_an_edited_question_goes_on_in_a_copy_and_loses_nothing(talked, pipeline):
    talked.type("Half a thought")
    pipeline.feed(plain("Who cooks?", "Maya."))
    edit(talked, 1, "Who cooks?")
    assert saved(talked) == {
        f"Copy of {QUESTION}": [QUESTION, "Who cooks?"],
        QUESTION: [QUESTION, "Who drives?", "When?"],
    }
    assert [each.question for each in pipeline.calls[-1]["earlier"]] == [QUESTION]
    assert questions(talked) == [QUESTION, "Who cooks?"]
    assert talked.window.chat.composer.question == "Half a thought"


def test_an_edited_first_question_begins_a_conversation(talked, pipeline):
    pipeline.feed(plain("Who cooks?", "Maya."))
    edit(talked, 0, "Who cooks?")
    assert saved(talked) == {"Who cooks?": ["Who cooks?"], QUESTION: [QUESTION, "Who drives?", "When?"]}


def test_an_edit_that_fails_leaves_no_copy_and_works_on_the_next_try(talked, pipeline):
    pipeline.feed(ModelError("The model's process ended."), plain("Who cooks?", "Maya."))
    edit(talked, 1, "Who cooks?")
    assert list(saved(talked)) == [QUESTION]
    talked.press("Ask again")
    talked.settle()
    assert saved(talked)[f"Copy of {QUESTION}"] == questions(talked) == [QUESTION, "Who cooks?"]


def test_an_unanswered_copy_leaves_the_screen_with_its_source(talked, pipeline):
    pipeline.feed(ModelError("The model's process ended."))
    edit(talked, 1, "Who cooks?")
    talked.window.sources.remove(1)
    talked.press("Remove", talked.dialog())
    talked.settle()
    assert questions(talked) == names(talked.window.conversations.list) == []


def test_escape_ends_an_edit_and_asks_nothing(answered, pipeline):
    answered.press("Edit the question")
    answered.type(" And more")
    answered.keys("Esc")
    assert QApplication.focusWidget().accessibleName() == "Edit the question"
    assert (len(pipeline.calls), "Ask again" in text_of(answered.turn)) == (1, False)


def test_tab_goes_through_the_turns_in_order_and_on_to_the_question(talked):
    talked.window.chat.transcript.turns[1].text.setFocus()
    reached = []
    for _ in range(7):
        talked.keys("Tab")
        reached.append(QApplication.focusWidget().accessibleName())
    assert reached == ["Copy answer", "Export", "Edit the question", "Answer", "Copy answer", "Export", "Question"]


def test_conversations_are_searched_by_keyboard(talked, pipeline):
    user, conversations = talked, talked.window.conversations
    user.keys("Ctrl+N")
    pipeline.feed(plain("Who cooks?", "Maya."))
    user.ask("Who cooks?")
    user.press("Search the conversations")
    user.type("TOMAS")
    user.settle()
    assert (names(conversations.list), conversations.found_at(1)) == ([QUESTION], 1)
    user.keys("Down")
    user.keys("Return")
    user.settle()
    assert "Who drives?" in questions(user)

    conversations.begin_search()
    user.type("zebra")
    user.settle()
    assert "No conversation has all of these words." in text_of(conversations)
    user.keys("Esc")
    assert names(conversations.list) == ["Who cooks?", QUESTION]
    assert conversations.list.isVisible()


def test_a_long_conversation_opens_at_a_turn_and_takes_the_next_question_at_its_end(user, pipeline, cabin_chat):
    user.add(cabin_chat)
    save_many(user, 40)
    user.window.chat.open(1, 3)
    user.settle()
    assert user.turn.answer.question == "Question 3?"
    user.press("Show later questions")
    assert questions(user) == [f"Question {number}?" for number in range(3, 19)]
    pipeline.feed(plain("Next?", "Yes."))
    user.ask("Next?")
    assert questions(user)[-2:] == ["Question 39?", "Next?"]
    assert user.window.chat.transcript.position(user.turn) == 40


def test_more_questions_do_not_mean_more_widgets(user, pipeline, cabin_chat, monkeypatch):
    monkeypatch.setattr("qera_desktop.ui.pages.chat.transcript._MOST", 3)
    user.add(cabin_chat)
    for number in range(5):
        pipeline.feed(plain(f"{number}?", "Yes."))
        user.ask(f"{number}?")
    assert len(user.window.findChildren(Turn)) == 3
    user.press("Show earlier questions")
    assert questions(user) == [f"{number}?" for number in range(5)]


def test_answers_that_the_command_line_added_meanwhile_come_into_view(answered, pipeline):
    pipeline.feed(plain("From outside?", "Yes."), plain("Next?", "No."))
    answered.assistant.ask("From outside?", conversation=1)
    answered.ask("Next?")
    assert questions(answered) == [QUESTION, "From outside?", "Next?"]


def test_a_new_finding_leaves_the_focus_on_its_quote(answered, pipeline):
    user, quotes = answered, answered.turn.answer.evidence
    user.send("More?")
    pipeline.feed(Updated(plain("More?", "", evidence=quotes[1:])))
    user.wait(lambda: "1 quote" in text_of(user.window.panel))
    user.quote(2).setFocus()
    pipeline.feed(Updated(plain("More?", "", evidence=quotes)))
    user.wait(lambda: "2 quotes" in text_of(user.window.panel))
    assert user.quote(2).hasFocus()
    assert user.quote(1).y() < user.quote(2).y()


def test_many_quotes_are_shown_a_page_at_a_time(answered, pipeline):
    user, first = answered, answered.turn.answer.evidence[1]
    pipeline.feed(plain("All?", "Many.", evidence=tuple(replace(first, quote=f"q{at}") for at in range(45))))
    user.ask("All?")
    user.wait(lambda: "“q37”" in text_of(user.window.panel))
    user.press("Next", user.window.panel)
    assert "“q44”" in text_of(user.window.panel)
    assert "“q0”" not in text_of(user.window.panel)


def test_one_answer_and_the_conversation_are_exported_in_the_kind_chosen(talked, tmp_path):
    talked.press("Export", talked.window.chat.transcript.turns[1])
    choose(talked, "Export this answer…")
    save_as(talked, tmp_path / "one", "JSON (*.json)")
    assert [each["answer"] for each in json.loads((tmp_path / "one.json").read_text())["answers"]] == ["Tomás drives."]
    assert "Saved one.json" in text_of(talked.window)

    talked.window.conversations.export(1)
    save_as(talked, tmp_path / "all.md")
    assert (tmp_path / "all.md").read_text().count("\n## Question") == 3


def test_a_tallys_rows_are_exported_from_its_answer_and_asked_for_from_the_panel(user, pipeline, workouts, tmp_path):
    user.add(workouts)
    pipeline.feed(answer := distances(user.assistant.library))
    user.ask("How far?")
    user.press("Export")
    choose(user, "Export the rows of the tally as CSV…")
    save_as(user, tmp_path / "rows")
    assert len((tmp_path / "rows.csv").read_text().splitlines()) == answer.tallies[0].rows + 1
    with user.qtbot.waitSignal(user.window.panel.tally_exported) as asked:
        user.press("Export groups…")
    assert asked.args == [answer.tallies[0], True]


def test_an_export_that_fails_says_why(answered, tmp_path):
    answered.window.chat.export()
    answered.assistant.conversations.delete(1)
    save_as(answered, tmp_path / "gone")
    assert "There is no conversation 1." in text_of(answered.dialog())
    assert "Saving" not in text_of(answered.window)
    assert list(tmp_path.glob("gone*")) == []
