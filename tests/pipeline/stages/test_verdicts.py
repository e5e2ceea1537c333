"""Each way to each status. Each case that is not met differs in one thing from one that is."""

import pytest
from cabin import CODE, CORRECTED, OUTDATED, RIGHT, statuses
from scripted import DOES_NOT_KNOW, SKIPS_A_PART

from qera_desktop import labels
from qera_desktop.engine.model import Written
from qera_desktop.pipeline.stages.check import MOST_CLAIMS

LINES = ["Ana: The door code is 4471", "Ben: lovely", "Ana: The owner changed the door code, it's 9038 now"]
TOO_MANY = " ".join(f"The door code is {'so ' * at}9038." for at in range(MOST_CLAIMS + 1))


@pytest.fixture
def answered(asking, chat):
    return lambda script, question=CODE, **options: asking([chat(*LINES)], RIGHT | script)(question, **options)


@pytest.mark.parametrize("script", [{}, {"ask.plan": {CODE: "infer"}}, {"ask.plan": {CODE: "when"}}, CORRECTED])
def test_a_fact_whose_every_claim_was_verified_is_met(answered, script):
    answer = answered(script)

    assert statuses(answer) == ["met"]
    assert labels.verdict(answer)[0] == "met"


NOT_VERIFIED = {
    "no quote supports it": {"check.support": "No", "check.bearing": "Yes"},
    "the model is undecided": {"check.support": None, "check.bearing": "Yes"},
    "a later message changes it": OUTDATED,
    "part of the question is skipped": {"answer.kind": SKIPS_A_PART},
    "there are too many claims to check": {"answer": TOO_MANY},
    "there is no claim": {"answer": "Here it is:"},
    "it was cut off": {"answer": Written("The door code is 9038.", cut_off=True)},
    "a lead-in is invented": {"answer": "As Zebedee said on the 27th:\nThe door code is 9038.", "check.bearing": "Yes"},
    "a heading is invented": {"answer": "# Use 1234\nThe door code is 9038.", "check.bearing": "Yes"},
    "a line that ends in a comma is outdated": OUTDATED | {"answer": "The door code is 4471,\nand that is lovely."},
    **{
        f"it is a {kind}": {"ask.plan": {CODE: kind}}
        for kind in ("list", "summary", "timeline", "classification", "write", "compare", "compute")
    },
}


@pytest.mark.parametrize("script", NOT_VERIFIED.values(), ids=NOT_VERIFIED)
def test_what_was_not_verified_is_not_met_and_says_why(answered, script):
    answer = answered(script)

    assert statuses(answer) == ["not_checked"]
    assert answer.requirements[0].note
    assert labels.verdict(answer)[0] != "met"


@pytest.mark.parametrize("mode", ["direct", "draft"])
def test_nothing_is_met_without_the_check(answered, mode):
    answer = answered({}, mode=mode)

    assert "met" not in [*statuses(answer), labels.verdict(answer)[0]]


@pytest.mark.parametrize("script", [{"answer": ""}, {"answer": "They do not say.", "answer.kind": DOES_NOT_KNOW}])
def test_a_question_without_an_answer_is_not_met(answered, script):
    answer = answered(script)

    assert answer.not_found
    assert statuses(answer) == ["not_met"]


def test_a_plan_without_requirements_earns_no_mark(answered):
    assert labels.verdict(answered({"ask.plan": {"code": "background"}}, "Tell me the door code."))[0] != "met"


@pytest.mark.parametrize(
    ("rule", "line", "status"),
    [
        ("Use at most 9 words.", "length: at most 9 words", "met"),
        ("Use at most 2 words.", "length: at most 2 words", "not_met"),
        ('End with "Cheers".', "must say: Cheers", "not_met"),
        ("Be kind.", "style", "not_checked"),
    ],
)
def test_a_rule_is_met_only_as_code_measures_it(answered, rule, line, status):
    answer = answered({"ask.plan": {rule: line}}, f"{CODE} {rule}")

    assert statuses(answer) == ["met", status]
    assert (labels.verdict(answer)[0] == "met") == (status == "met")


def test_a_lone_claim_that_no_record_supports_or_could_answer_becomes_not_found(answered):
    answer = answered({"check.support": "No", "check.bearing": "No"})

    assert (answer.not_found, statuses(answer)) == (True, ["not_met"])
    assert "9038" not in answer.answer


def test_a_tally_beside_a_doubtful_claim_is_met_alone(answered):
    script = {"ask.plan": {"many": "count", CODE: "lookup"}, "ask.intent": "the number of", "check.support": "No"}
    answer = answered(script | {"check.bearing": "Yes"}, f"{CODE} How many messages are there?")

    assert statuses(answer) == ["not_checked", "met"]
    assert labels.verdict(answer)[0] != "met"
