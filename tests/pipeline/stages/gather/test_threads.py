"""The records that a draft is written from."""

import pytest
from cabin import CODE, RIGHT
from garden_chat import prefix
from scripted import by_words

CHATTER = [f"Ben: chatter{at} as ever" for at in range(40)]


@pytest.mark.parametrize("attention", ["", None], ids=["attention", "words alone"])
def test_a_thread_holds_the_subject_oldest_first_and_little_else(asking, cabin_chat, attention):
    ask = asking([cabin_chat], RIGHT | {"gather.attend": attention})
    ask(CODE)

    thread = prefix(ask.model)
    assert thread.index("4471") < thread.index("9038")
    assert "board games" not in thread
    assert len(thread) < len(prefix(ask.model, "gather.attend")) / 2


def test_attention_finds_a_change_that_shares_no_word_with_the_question(asking, chat):
    lines = ["Ana: The quiz is at the Crown", *CHATTER, "Cleo: Landlord's closing, booked the Swan", *CHATTER]
    ask = asking([chat(*lines)], {"gather.attend": "landlord", "answer": "At the Swan."})
    ask("Where is the quiz?")

    assert "Swan" in prefix(ask.model)
    assert "chatter" not in prefix(ask.model)


def test_a_record_that_draws_attention_whatever_is_asked_is_left_out(asking, chat):
    ask = asking([chat("Ana: The door code is 9038", *CHATTER, "Cleo: Look at me", *CHATTER)], RIGHT)
    attend = ask.model.attend

    def distracted(prompt, watch):
        attended, lines = attend(prompt, watch), prompt.messages[0].text.split("\n")
        return type(attended)(
            tuple(share * (50 if "Look" in line else 1) for share, line in zip(attended.shares, lines, strict=True))
        )

    ask.model.attend = distracted
    ask(CODE)

    assert "9038" in prefix(ask.model)
    assert "Look at me" not in prefix(ask.model)


def test_a_terse_reply_in_the_same_sitting_comes_with_its_subject(asking, file):
    lines = [f"13/01/2025, 09:00 - {line}" for line in CHATTER]
    lines += ["14/01/2025, 09:00 - Ana: Blue tent or red tent?", "14/01/2025, 09:01 - Cleo: the second"]
    lines += [f"15/01/2025, 09:00 - {line}" for line in CHATTER]
    ask = asking([file("chat.txt", "\n".join(lines))], {"answer": "Red."})
    ask("Which tent?")

    assert "the second" in prefix(ask.model)
    assert "chatter" not in prefix(ask.model)


def test_each_need_gets_its_records_shown_and_quoted(asking, cabin_chat):
    ask = asking([cabin_chat], RIGHT)
    answer = ask(f"{CODE} Who brings firewood?")

    assert all(words in prefix(ask.model) for words in ("9038", "firewood"))
    assert all(any(words in one.quote for one in answer.evidence) for words in ("9038", "firewood"))


def test_a_total_is_shown_every_amount_even_without_attention_to_it(asking, cabin_chat):
    ask = asking([cabin_chat], {"ask.intent": "the total", "answer": "A lot."})
    ask("What did the canoe and the rest come to?")

    assert all(f"{amount} euros" in prefix(ask.model, "tally.calculation") for amount in (180, 64, 95, 105, 38))


def test_a_summary_is_written_from_the_whole_material(asking, cabin_chat):
    ask = asking([cabin_chat], {"ask.intent": by_words({"Summarise": "a summary"}, "a fact"), "answer": "A trip."})
    ask(f"Summarise the chat. {CODE}")

    assert prefix(ask.model) == prefix(ask.model, "gather.attend")


def test_a_small_chat_is_its_own_thread(asking, chat):
    ask = asking([chat("Ana: The door code is 9038", *CHATTER[:5])], RIGHT)
    ask(CODE)

    assert prefix(ask.model).count("chatter") == 5


def test_where_nothing_stands_out_the_draft_is_still_written_from_records(asking, cabin_chat):
    ask = asking([cabin_chat], {"gather.attend": None, "answer": "9038"})
    ask("¿Cuál es el código?")

    assert "9038" in prefix(ask.model)
