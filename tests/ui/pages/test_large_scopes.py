import re
from datetime import date

import pytest
from msgspec.structs import replace
from scripted import Scripted
from ui.answers import plain, quote
from ui.driving import names, plain_text, text_of

from qera_desktop.errors import ModelError
from qera_desktop.pipeline.results import Coverage, Progress, Updated
from qera_desktop.records import Scope

LIST = "Who brings what?"
GATHERED = plain(
    LIST,
    "Maya brings food.",
    notices=("The list may be incomplete.",),
    coverage=Coverage(310, 88204, "gathered", "message", seconds_for_the_rest=1500),
)
WHOLE = plain(LIST, "Maya brings food and Jonas wood.", coverage=Coverage(88204, 88204, "everything", "message"))
OFFER = "Read everything (about 25 minutes)"


@pytest.fixture
def searched(user, pipeline, cabin_chat):
    user.add(cabin_chat)
    pipeline.feed(GATHERED)
    user.ask(LIST)
    return user


def questions(user):
    return [turn.answer.question for turn in user.window.chat.transcript.turns]


def test_a_long_whole_read_shows_its_wait_and_can_give_way_to_a_search(user, pipeline, cabin_chat):
    user.add(cabin_chat)
    user.send(LIST)
    pipeline.feed(Progress("read", 10, 100, 8, "whole"))
    user.wait(lambda: "10%" in text_of(user.turn))
    assert "search" not in text_of(user.turn)
    pipeline.feed(Progress("read", 20, 100, 240, "whole"))
    user.wait(lambda: "about 4 minutes left" in text_of(user.turn))

    user.press("Answer from a search instead")
    user.wait(lambda: len(pipeline.calls) == 2)
    pipeline.feed(GATHERED)
    user.settle()
    assert [call["way"] for call in pipeline.calls] == [None, "gathered"]
    assert questions(user) == names(user.window.conversations.list) == [LIST]
    assert user.window.chat.composer.question == ""


def test_a_gathered_answer_says_without_the_panel_that_it_may_be_incomplete(searched):
    for words in ("Read 310 of 88,204 messages", "The list may be incomplete.", OFFER):
        assert words in text_of(searched.turn)


def test_reading_everything_shows_its_findings_and_goes_on_after_a_restart(searched, start, model_file, pipeline):
    user, found = searched, (quote(searched.assistant.library, "The door code is 4471"),)
    user.press(OFFER)
    pipeline.feed(Updated(plain(LIST, "", evidence=found)), Progress("read", 40, 100, 900, "everything"))
    user.wait(lambda: "Reading everything · about 15 minutes left\n40%" in text_of(user.turn))
    assert "Found so far: 1 quote" in text_of(user.turn)
    user.wait(lambda: "The door code is 4471" in text_of(user.window.panel))

    begun = Coverage(35000, 88204, "everything", "message", seconds_for_the_rest=900)
    pipeline.when_stopped = plain(LIST, "Stopped.", evidence=found, coverage=begun)
    user.press("Stop")
    user.settle()
    user = start(model=model_file)
    user.click_entry(user.window.conversations.list, 0)
    user.wait(lambda: "Maya brings food." in text_of(user.window.chat))
    assert OFFER not in text_of(user.window.chat)

    pipeline.feed(WHOLE)
    user.press("Go on reading (about 15 minutes)")
    user.settle()
    assert [call["way"] for call in pipeline.calls] == [None, "everything", "everything"]
    assert "Read all 88,204 messages" in text_of(user.turn)
    assert "Go on reading" not in text_of(user.window.chat)
    assert len(user.assistant.conversations.all()) == 1


def test_an_earlier_answer_is_read_again_with_its_own_scope_and_earlier_turns(searched, pipeline):
    user = searched
    user.window.sources.set_dates(date(2025, 3, 1), None)
    pipeline.feed(plain("Who drives?", "Jonas."), WHOLE)
    user.ask("Who drives?")
    assert "goes into a copy" in text_of(user.window.chat)
    user.press(OFFER)
    user.settle()
    assert pipeline.calls[2]["scope"] == user.window.sources.scope == Scope((1,))
    assert [each.question for each in pipeline.calls[2]["earlier"]] == [LIST]
    assert names(user.window.conversations.list) == [f"Copy of {LIST}", LIST]


def test_reading_goes_on_after_the_model_has_died(searched, pipeline):
    pipeline.feed(ModelError("The model's process ended."), WHOLE)
    searched.press(OFFER)
    searched.settle()
    assert "The model's process ended." in text_of(searched.turn)
    searched.press("Go on reading")
    searched.settle()
    assert (pipeline.calls[2]["way"], searched.turn.answer.answer) == ("everything", WHOLE.answer)


def test_a_second_reading_cannot_be_begun_under_a_running_question(searched, pipeline):
    searched.send("Who drives?")
    searched.press(OFFER)
    pipeline.feed(replace(WHOLE, question="Who drives?"))
    searched.settle()
    assert [call["question"] for call in pipeline.calls] == [LIST, "Who drives?"]


def test_the_real_pipeline_goes_from_a_search_to_everything_across_a_stop_and_a_restart(start):
    def second_window(prompt):
        if "filler600" in prompt.messages[0].text:
            user.window.chat.pending.job.stop.set()
        return ""

    script = {"ask.intent": "a list", "answer": "Chatter."}
    user = start(model=Scripted(script | {"gather.attend": second_window}, window=8192))
    user.assistant.change_settings(read_ahead=False)
    user.drop(plain_text("\n".join(f"13/01/2025, 09:00 - Ana: filler{at} and more chatter" for at in range(1200))))
    user.settle()
    user.ask("Which words come with filler7?")
    user.press(re.search(r"Read everything \(about .*\)", text_of(user.turn))[0])
    user.settle()
    assert 0 < user.turn.answer.coverage.read < 1200

    user = start(model=Scripted(script, window=8192))
    user.click_entry(user.window.conversations.list, 0)
    user.wait(lambda: "Go on reading" in text_of(user.window.chat))
    user.press(re.search(r"Go on reading \(about .*\)", text_of(user.turn))[0])
    user.settle()
    assert "Read all 1,200 messages" in text_of(user.turn)
    assert not any("filler100 " in each.messages[0].text for each in user.assistant.model.asked("gather.attend"))


def test_a_summary_that_may_end_early_does_not_claim_to_read_everything(user, pipeline, cabin_chat):
    user.add(cabin_chat)
    user.send("Summarise this chat")
    pipeline.feed(Progress("read", 1, 100, 240, "everything"))
    user.wait(lambda: "Reading piece by piece · about 4 minutes left" in text_of(user.turn))
    pipeline.feed(Progress("read", 2, 100, 230, "everything"))
    user.wait(lambda: "2%" in text_of(user.turn))
    assert "everything" not in text_of(user.turn)
