"""Claims, their citations, and what is held against them."""

import pytest
from cabin import CODE, OUTDATED, RIGHT, quotes_cited
from scripted import no_to

from qera_desktop.pipeline.stages.check import claims_in
from qera_desktop.pipeline.verify.citations import cited, without_citations


@pytest.mark.parametrize(
    ("reply", "claims"),
    [
        ("It is 9038. Dr. Lind has 3.50.", ["It is 9038.", "Dr. Lind has 3.50."]),
        ("## Plan\n**Bring these:**\n- a tent\n1. a map\n\n---", ["a tent", "a map"]),
        ("| Who | What |\n|---|---|\n| Bea | tent |", ["| Bea | tent |"]),
        ("It is off. It is off.", ["It is off."]),
        ("密码是9038。晚餐在八点。", ["密码是9038。", "晚餐在八点。"]),
        ("...", []),
    ],
)
def test_a_claim_is_a_sentence_an_item_or_a_row(reply, claims):
    assert claims_in(reply) == claims


def test_in_a_piece_of_writing_only_specifics_are_claims():
    assert claims_in("Hi all,\nHope you are well. We meet at 7pm.\nCheers", only_specifics=True) == ["We meet at 7pm."]


@pytest.mark.parametrize("mode", ["draft", "full"])
def test_each_claim_cites_the_record_that_it_rests_on(asking, cabin_chat, mode):
    reply = "- The door code is 9038.\n- The canoe rental was 64 euros."
    answer = asking([cabin_chat], {"answer": reply})(f"{CODE} What did the canoe cost?", mode=mode)

    assert without_citations(answer.answer) == reply
    assert quotes_cited(answer, 0) == ["The owner changed the door code, it's 9038 now"]
    assert quotes_cited(answer, 1) == ["I paid 64 euros for the canoe rental"]


def test_a_claim_without_a_name_or_figure_cites_what_the_model_looks_at(asking, cabin_chat):
    answer = asking([cabin_chat], {"answer": "The tent has a broken pole."})("What is wrong with the tent?")

    assert any("broken pole" in quote for quote in quotes_cited(answer))


def test_the_models_own_citations_are_never_trusted(asking, cabin_chat):
    answer = asking([cabin_chat], {"answer": "The code is 9038 [4][9999]."})(CODE)

    assert quotes_cited(answer) == ["The owner changed the door code, it's 9038 now"]


@pytest.mark.parametrize("mode", ["draft", "full"])
def test_citations_are_numbered_from_one(asking, cabin_chat, mode):
    assert asking([cabin_chat], RIGHT)(CODE, mode=mode).answer == "The door code is 9038. [1]"


def test_a_rows_citation_goes_inside_its_last_cell(asking, cabin_chat):
    answer = asking([cabin_chat], {"answer": "| What | Code |\n|---|---|\n| door | 9038 |"})(CODE)

    assert answer.answer.splitlines()[2] == f"| door | 9038 [{cited(answer.answer)[0]}] |"


def test_a_claim_that_its_quote_does_not_support_is_doubted_and_cites_nothing(asking, cabin_chat):
    script = {"answer": "The door code is 9038.\nThe owner is away on holiday.", "check.support": no_to("holiday")}
    answer = asking([cabin_chat], script)(CODE)

    assert answer.doubtful == ("The owner is away on holiday.",)
    assert quotes_cited(answer, 0)
    assert not quotes_cited(answer, 1)


def test_an_overruled_claim_points_to_the_later_message(asking, cabin_chat):
    answer = asking([cabin_chat], OUTDATED)(CODE)
    old, new = (next(one for one in answer.evidence if code in one.quote) for code in ("4471", "9038"))

    assert answer.doubtful == (OUTDATED["answer"],)
    assert (old.replaced_by, new.replaced_by) == (new.number, None)


def test_an_earlier_message_never_overrules_a_claim(asking, cabin_chat):
    ask = asking([cabin_chat], RIGHT)
    ask(CODE)

    assert not any("4471" in prompt.opening for prompt in ask.model.asked("check.later"))


def test_a_bare_value_is_checked_with_its_question_and_a_terse_quote_with_what_it_answers(asking, chat):
    ask = asking([chat("Ana: How many chairs do we still need for Sunday?", "Ben: 14")], {"answer": "14"})
    ask("What number of seats is missing?")

    [case] = [prompt.opening for prompt in ask.model.asked("check.support")]
    assert "seats" in case
    assert "chairs" in case


def test_a_quote_is_shown_once_with_its_chat_however_many_needs_and_claims_use_it(asking, cabin_chat):
    script = {"answer": "The door code is 9038. The owner changed it to 9038."}
    answer = asking([cabin_chat], script)(f"{CODE} Who changed the door code?")

    assert len({one.record_id for one in answer.evidence}) == len(answer.evidence) > 1
    assert {one.source for one in answer.evidence} == {"Cabin weekend"}
    assert len(cited(answer.answer)) == 2 * len(set(cited(answer.answer)))


def test_the_quote_of_a_long_record_holds_what_the_claim_took_from_it(asking, chat):
    text = f"The door is blue. {'So it goes on and on. ' * 20}Type 9038 to get in."
    answer = asking([chat(f"Ana: {text}", "Ben: thanks")], {"answer": "The code for it is 9038."})(CODE)

    assert "9038" in quotes_cited(answer)[0]
