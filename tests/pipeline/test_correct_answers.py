"""What a good model gets right comes through unspoiled."""

import json

from cabin import CODE, OUTDATED, RIGHT, quotes_cited
from scripted import DOES_NOT_KNOW, by_words

from qera_desktop.pipeline.verify.citations import without_citations


def test_a_reply_in_json_stays_valid(asking, cabin_chat):
    script = {"ask.plan": {"JSON": ["lookup", "layout: json"]}, "answer": '{\n"door_code": "9038",\n"from": "Tomás"\n}'}
    answer = asking([cabin_chat], script)("Give me the door code as JSON")

    assert json.loads(answer.answer) == {"door_code": "9038", "from": "Tomás"}


def test_a_timeline_keeps_what_was_later_changed(asking, cabin_chat):
    script = OUTDATED | {"ask.intent": "a timeline", "answer": "- The door code was 4471.\n- It became 9038."}
    answer = asking([cabin_chat], script)("Give me the story of the door code")

    assert (answer.repairs, answer.doubtful) == ((), ())
    assert quotes_cited(answer, 0) == ["The door code is 4471"]


def test_a_reply_that_the_sources_do_not_say_keeps_its_own_words(asking, cabin_chat):
    script = {"answer": "El chat no lo dice.", "answer.kind": DOES_NOT_KNOW}
    answer = asking([cabin_chat], script)("¿Cuál es la contraseña del wifi?")

    assert (answer.answer, answer.not_found, answer.doubtful) == ("El chat no lo dice.", True, ())


def test_an_instruction_about_the_last_reply_is_carried_out(asking, cabin_chat):
    ask = asking([cabin_chat], RIGHT | {"ask.intent": by_words({"Spanish": "a style"}, "a fact")})
    conversation = ask(CODE).conversation
    ask.model.script["answer"] = "Es 9038."
    answer = ask("In Spanish please.", conversation=conversation)

    assert without_citations(answer.answer) == "Es 9038."
    assert "9038" in quotes_cited(answer)[0]


def test_a_greeting_in_a_piece_of_writing_is_not_doubted(asking, cabin_chat):
    script = {
        "ask.intent": "a piece of writing",
        "answer": "Hi all,\nthe door code is 9038.\nSee you there!",
        "check.support": by_words({"See you": "No"}, "Yes"),
    }
    answer = asking([cabin_chat], script)("Write a message with the door code")

    assert (without_citations(answer.answer), answer.doubtful) == (script["answer"], ())


def test_a_send_time_can_be_verified(asking, chat):
    script = {"ask.plan": {"slides": "sent"}, "answer": "Tom wrote about the slides at 09:17."}
    ask = asking([chat("Ana: Any news?", "Tom: The slides are done")], script)
    answer = ask("When did Tom write about the slides?")

    assert not answer.unsupported
    assert ask.model.asked("check.support")[0].opening.count("09:17") > 1
