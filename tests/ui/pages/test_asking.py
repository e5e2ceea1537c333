from msgspec.structs import replace
from PySide6.QtGui import QGuiApplication
from ui.answers import QUESTION, door_code, in_doubt, plain
from ui.driving import names, text_of

from qera_desktop.errors import ModelError
from qera_desktop.pipeline.results import Coverage, Drafting, Progress, Updated


def test_the_stage_the_draft_and_the_panel_fill_in_while_the_model_works(user, pipeline, cabin_chat):
    user.add(cabin_chat)
    final = door_code(user.assistant.library)
    user.send(QUESTION)
    pipeline.feed(Progress("read", 50, 200))
    user.wait(lambda: "Reading the sources\n25%" in text_of(user.turn))

    pipeline.feed(Updated(plain(QUESTION, "", requirements=final.requirements)), Drafting("The door **code**"))
    user.wait(lambda: user.turn.text.toPlainText() == "The door code")
    assert "“Keep it under 40 words.”" in text_of(user.window.panel)
    assert "9038" not in text_of(user.window.panel)

    pipeline.feed(final)
    user.settle()
    assert "it's 9038 now" in text_of(user.window.panel)
    assert not user.turn.running


def test_an_answer_says_what_was_read_checked_and_unsupported(answered):
    text = text_of(answered.turn)
    assert "Read all 147 records" in text
    assert "Not verified · 1 of 2 requirements met" in text
    assert "Not found in the sources, so do not rely on it: “Mr Halloran”" in text
    found = answered.turn.text.document().find("Halloran")
    assert found.charFormat().fontUnderline()


def test_an_unchecked_answer_from_the_try_out_model_says_both(user, pipeline, cabin_chat):
    user.add(cabin_chat)
    pipeline.feed(
        plain("Who?", "Maya.", model="tiny", notices=("The check was cut off.",), coverage=Coverage(310, 88204))
    )
    user.ask("Who?")
    for words in ("Not checked", "The check was cut off.", "Read 310 of 88,204 records", "Try-out model: weak answers"):
        assert words in text_of(user.turn)


def test_stop_keeps_the_question_and_saves_nothing(user, pipeline, cabin_chat):
    user.add(cabin_chat)
    user.send("Who is coming?")
    assert user.window.chat.composer.question == ""
    user.press("Stop")
    user.settle()
    assert user.window.chat.composer.question == "Who is coming?"
    assert "Stopped before there was an answer." in text_of(user.turn)
    assert user.assistant.conversations.all() == []


def test_after_a_model_failure_the_question_is_kept_and_works_on_the_next_try(user, pipeline, cabin_chat):
    user.add(cabin_chat)
    pipeline.feed(ModelError("The model ran out of memory."))
    user.ask("Who is coming?")
    assert "The model ran out of memory." in text_of(user.turn)
    assert user.window.chat.composer.question == "Who is coming?"

    pipeline.feed(plain("Who is coming?", "Everyone."))
    user.keys("Return")
    user.settle()
    assert [turn.answer.answer for turn in user.window.chat.transcript.turns] == ["Everyone."]
    assert names(user.window.conversations.list) == ["Who is coming?"]


def test_a_failure_leaves_alone_what_was_typed_meanwhile(user, pipeline, cabin_chat):
    user.add(cabin_chat)
    user.send("First?")
    user.type("Second?")
    user.keys("Return")
    pipeline.feed(RuntimeError("a bug"))
    user.settle()
    assert [call["question"] for call in pipeline.calls] == ["First?"]
    assert user.window.chat.composer.question == "Second?"
    assert "a fault of its own (RuntimeError)" in text_of(user.turn)
    assert "Ask again" in text_of(user.turn)


def test_nothing_is_asked_while_no_source_is_ticked(user, pipeline, cabin_chat):
    user.add(cabin_chat)
    user.click_entry(user.window.sources.list, 0, tick=True)
    user.ask("Who?")
    assert "Tick at least one source" in text_of(user.dialog())
    assert (pipeline.calls, user.window.chat.composer.question) == ([], "Who?")


def test_quick_mode_is_used_and_remembered(user, start, model_file, pipeline, cabin_chat):
    user.add(cabin_chat)
    user.press("Quick")
    user = start(model=model_file)
    pipeline.feed(plain("Who?", "Maya.", mode="draft"))
    user.ask("Who?")
    assert pipeline.calls[0]["mode"] == "draft"
    assert "Quick answer, not checked" in text_of(user.turn)


def test_a_copied_answer_carries_its_quotes_and_its_warning(answered):
    answered.press("Copy answer")
    copied = QGuiApplication.clipboard().text()
    assert copied.startswith("The door code is **9038** [2].")
    assert "[2] Tomás Reyes: “it's 9038 now”" in copied
    assert copied.endswith("Not found in the sources, so do not rely on it: “Mr Halloran”")


def test_an_answer_lands_in_its_own_conversation_while_another_is_shown(answered, pipeline):
    user, conversations = answered, answered.window.conversations.list
    user.keys("Ctrl+N")
    user.send("Who drives?")
    assert names(conversations) == ["Who drives?", QUESTION]
    user.click_entry(conversations, 1)
    pipeline.feed(plain("Who drives?", "Jonas."))
    user.settle()
    assert [turn.answer.question for turn in user.window.chat.transcript.turns] == [QUESTION]

    user.click_entry(conversations, 0)
    user.settle()
    assert [turn.answer.answer for turn in user.window.chat.transcript.turns] == ["Jonas."]


def test_coming_back_to_a_running_question_shows_its_answer_once(answered, pipeline):
    user = answered
    user.send("And who drives?")
    user.keys("Ctrl+N")
    user.click_entry(user.window.conversations.list, 0)
    user.wait(lambda: len(user.window.chat.transcript.turns) == 2)
    assert user.turn.running
    pipeline.feed(replace(pipeline.calls[1]["earlier"][0], question="And who drives?"))
    user.settle()
    assert [turn.answer.question for turn in user.window.chat.transcript.turns] == [QUESTION, "And who drives?"]


def test_closing_the_window_stops_a_running_question(user, pipeline, cabin_chat):
    user.add(cabin_chat)
    user.send("Who?")
    user.wait(lambda: pipeline.calls)
    user.keys("Ctrl+Q")
    user.window.work.join()
    assert not user.window.isVisible()
    assert user.assistant.conversations.all() == []


def test_a_doubtful_claim_is_underlined_and_a_worked_out_date_is_shown(user, pipeline, cabin_chat):
    user.add(cabin_chat)
    pipeline.feed(in_doubt())
    user.ask("When is the quiz?")

    document = user.turn.text.document()
    assert [document.find(words).charFormat().fontUnderline() for words in ("February", "Crown")] == [False, True]
    assert all(words in text_of(user.turn) for words in ("Not verified", in_doubt().worked_out[0]))
