"""A repair is written from evidence, and must pass the guard and then the check."""

import pytest
from cabin import CODE, CORRECTED, OUTDATED, quotes_cited, statuses
from scripted import ANSWERS, DOES_NOT_KNOW, SKIPS_A_PART, by_words, no_to, yes_to

from qera_desktop.engine.model import Written
from qera_desktop.pipeline.verify.citations import without_citations

BRINGING = [
    "Priya: I'll bring the board games",
    "Maya: I'll bring the stove",
    "Tom: I will bring all the firewood that we need",
]
LIST = {"ask.intent": "a list", "check.bearing": yes_to("firewood")}
WHO = "Who will bring what?"


def accepted(answer):
    return [repair.accepted for repair in answer.repairs]


def test_an_outdated_claim_is_rewritten_from_both_messages_and_checked_again(asking, cabin_chat):
    ask = asking([cabin_chat], CORRECTED)
    answer = ask(CODE)

    [prompt] = ask.model.asked("repair.sentence")
    assert all(words in prompt.opening for words in ("code is 4471", "it's 9038 now"))
    assert CORRECTED["repair.sentence"] in ask.model.asked("check.support")[-1].opening
    assert (accepted(answer), answer.doubtful) == ([True], ())


REFUSED = {
    "hedged": {"repair.sentence": "The door code is probably 9038."},
    "invented": {"repair.sentence": "The door code is 1234."},
    "unchanged": {"repair.sentence": "The door code is 4471."},
    "cut off": {"repair.sentence": Written("The door code is 9038.", cut_off=True)},
    "unverified": {"repair.sentence": "The door code is 9038.", "check.support": no_to("9038")},
    "from another message": {"repair.sentence": "The canoe rental was 64 euros."},
    "a pasted message": {"repair.sentence": "The owner changed the door code, it's 9038 now"},
}


@pytest.mark.parametrize("script", REFUSED.values(), ids=REFUSED)
def test_a_refused_repair_leaves_the_draft_in_doubt_and_says_why(asking, cabin_chat, script):
    answer = asking([cabin_chat], OUTDATED | script)(CODE)

    assert (accepted(answer), answer.doubtful) == ([False], (OUTDATED["answer"],))
    assert answer.repairs[0].reason
    assert answer.answer == answer.draft
    assert statuses(answer) == ["not_checked"]


def test_an_invented_value_is_rewritten_from_a_record_that_answers(asking, cabin_chat):
    script = {
        "answer": "The door code is 1234.",
        "check.bearing": yes_to("9038"),
        "repair.sentence": "The door code is 9038.",
    }
    answer = asking([cabin_chat], script)(CODE)

    assert without_citations(answer.answer) == "The door code is 9038."
    assert (answer.unsupported, statuses(answer)) == ((), ["met"])


def test_an_invented_value_that_cannot_be_mended_stays_marked(asking, cabin_chat):
    answer = asking([cabin_chat], {"answer": "The door code is 1234.", "check.bearing": yes_to("9038")})(CODE)

    assert (accepted(answer), answer.unsupported) == ([False], ("1234",))


def test_an_invention_that_no_record_answers_becomes_not_found(asking, cabin_chat):
    answer = asking([cabin_chat], {"answer": "Priya drives a Toyota Corolla."})("What car does Priya drive?")

    assert answer.not_found
    assert "Toyota" not in answer.answer
    assert "Toyota" in answer.draft


def test_withdrawing_one_claim_keeps_the_rest_of_the_reply(asking, cabin_chat):
    answer = asking([cabin_chat], {"answer": "The key is under the Aspidistra. The door code is 9038."})(CODE)

    assert (without_citations(answer.answer), answer.not_found) == ("The door code is 9038.", False)


def test_an_item_that_is_withdrawn_leaves_no_gap(asking, chat):
    script = {"ask.intent": "a list", "answer": "1. Zebedee brings the tent\n2. Priya: board games\n3. Maya: stove"}
    answer = asking([chat(*BRINGING)], script)(WHO)

    assert without_citations(answer.answer) == "1. Priya: board games\n2. Maya: stove"


@pytest.mark.parametrize(
    ("draft", "item", "added"),
    [
        ("- Priya: board games\n- Maya: stove", "- Tom: firewood", "- Tom: firewood"),
        ("1. Priya: board games\n2. Maya: stove", "Tom: firewood", "3. Tom: firewood"),
        ("| Who | What |\n|---|---|\n| Priya | board games |", " | Tom | firewood |", "| Tom | firewood |"),
    ],
)
def test_a_missing_item_is_added_in_the_lists_own_form_with_its_quote(asking, chat, draft, item, added):
    answer = asking([chat(*BRINGING)], LIST | {"answer": draft, "repair.sentence": item})(WHO)

    assert without_citations(answer.answer) == f"{draft}\n{added}"
    assert any("firewood" in quote for quote in quotes_cited(answer, -1))
    assert statuses(answer) == ["not_checked"]


@pytest.mark.parametrize(
    "item", ["Tom: I will bring all the firewood that we need", "Maya: stove", "Tom: firewood from Zebedee"]
)
def test_a_missing_item_is_never_a_pasted_quote_a_repeat_or_an_invention(asking, chat, item):
    script = LIST | {"answer": "- Priya: board games\n- Maya: stove", "repair.sentence": item}

    assert accepted(asking([chat(*BRINGING)], script)(WHO)) == [False]


def test_a_near_quotation_gets_the_sources_wording(asking, cabin_chat):
    answer = asking([cabin_chat], {"answer": 'Ella wrote "they moved my exams to that weekend".'})("Why is Ella out?")

    assert '"They moved my exam to that weekend"' in answer.answer


def test_a_broken_rule_is_mended(asking, chat):
    script = {
        "ask.plan": {"Tom": ["list", "layout: bullets", "leave out: Tom"]},
        "answer": " Priya: board games\n- Maya: stove\n- Tom: firewood",
        "repair.form": "- Priya: board games\n- Maya: stove",
    }
    answer = asking([chat(*BRINGING)], script)("List what people bring in bullets, without mentioning Tom.")

    assert "Tom" in answer.draft
    assert without_citations(answer.answer) == script["repair.form"]


def test_a_reply_that_was_reshaped_is_checked_again(asking, cabin_chat):
    script = OUTDATED | {
        "ask.plan": {"Use": "length: at most 5 words"},
        "answer": "The door code of the cabin is now 9038.",
        "repair.form": OUTDATED["answer"],
    }
    answer = asking([cabin_chat], script)(f"{CODE} Use at most 5 words.")

    assert "4471" not in answer.answer or (answer.doubtful and statuses(answer)[0] != "met")


@pytest.mark.parametrize(
    ("kind", "support", "replaced"), [(ANSWERS, "Yes", True), (SKIPS_A_PART, "Yes", False), (ANSWERS, "No", False)]
)
def test_a_not_found_is_replaced_only_by_a_verified_answer_from_the_whole(asking, cabin_chat, kind, support, replaced):
    drafts = iter(["They do not say.", "The door code is 9038."])
    script = {
        "answer": lambda _: next(drafts),
        "answer.kind": by_words({"do not say.": DOES_NOT_KNOW}, kind),
        "check.support": support,
    }
    answer = asking([cabin_chat], script)(CODE)

    assert accepted(answer) == ["9038" in answer.answer] == [not answer.not_found] == [replaced]
