"""The requirements and needs that the model states, and the rules that last."""

import re

import pytest
from cabin import CODE, RIGHT, statuses
from grammars import accepts
from toy_models import build

from qera_desktop.engine.model import Written
from qera_desktop.pipeline.results import Limit

RULES = RIGHT | {
    "ask.plan": {"under 6": "length: under 6 words", "most 30": "length: at most 30 words", "Forget": "background"},
    "answer": "The door code of the cabin is now 9038.",
    "repair.form": "It is 9038.",
}


@pytest.fixture
def planned(asking, chat):
    ask = asking([chat("Ana: The door code is 9038", "Ben: I have the key")], RIGHT)

    def answer(question, written, **options):
        ask.model.script["ask.plan"] = written
        return ask(question, mode="draft", **options)

    answer.model = ask.model
    return answer


def test_a_requirement_has_the_users_words_and_its_need_the_models(planned):
    answer = planned("I'm Ben. What do I have? Names only.", "1 background\n2 list: What does Ben have?\n3 style\n\n")

    assert [(r.words, r.kind) for r in answer.requirements] == [("What do I have?", "list"), ("Names only.", "rule")]
    assert [(need.question, need.kind, need.serves) for need in answer.needs] == [
        ("What does Ben have?", "enumerate", (1,))
    ]


@pytest.mark.parametrize(
    ("label", "timed", "sent"), [("lookup", False, False), ("when", True, False), ("sent", False, True)]
)
def test_a_need_knows_whether_it_turns_on_a_date_or_a_send_time(planned, label, timed, sent):
    [need] = planned("When is it?", {"When": label}).needs

    assert (need.kind, need.timed, need.sent) == ("lookup", timed, sent)


@pytest.mark.parametrize(
    ("length", "limit"),
    [
        ("at most 30 words", Limit("words", None, 30)),
        ("under 30 words", Limit("words", None, 29)),
        ("at least 2 sentences", Limit("sentences", 2, None)),
        ("exactly 3 bullets", Limit("bullets", 3, 3)),
        ("at most 5 words each", Limit("words", None, 5, per_item=True)),
    ],
)
def test_a_length_becomes_a_limit(planned, length, limit):
    answer = planned(f"{CODE} Use {length}.", {"Use": f"length: {length}"})

    assert answer.requirements[1].limits == (limit,)


def test_the_demands_of_one_sentence_make_one_rule(planned):
    lines = ["layout: bullets", 'must say: "Cheers".', "leave out: Ana"]
    _, rule = planned(f'{CODE} Use bullets, ignore Ana, and end with "Cheers".', {"Use": lines}).requirements

    assert (rule.format, rule.required, rule.exclusions) == ("bullets", ("Cheers",), ("Ana",))


def test_what_the_model_makes_up_is_filtered_out(planned):
    answer = planned(CODE, "1 lookup: What code did Zebedee give?\n1 layout: table\n7 list: Who?\n0 style\n\n")

    assert [(each.words, each.format) for each in answer.requirements] == [(CODE, None)]
    assert [need.question for need in answer.needs] == [CODE]
    assert len(answer.removed) == 2


def test_a_plan_that_was_cut_off_is_never_taken_for_a_whole_one(asking, cabin_chat):
    answer = asking([cabin_chat], RIGHT | {"ask.plan": Written(f"1 lookup: {CODE}\n1 li", cut_off=True)})(CODE)

    assert (answer.answer, answer.checked, answer.requirements) == (RIGHT["answer"], False, ())


def test_a_follow_up_is_stated_in_view_of_the_turn_before(planned):
    planned("And who has it?", {}, conversation=planned(CODE, {}).conversation)

    case = planned.model.asked("ask.plan")[-1].opening
    assert CODE in case
    assert "9038" in case


def test_a_random_model_under_the_grammar_writes_only_lines_that_are_read(planned, tmp_path):
    from qera_desktop.engine.model import Message, Prompt, Watch
    from qera_desktop.engine.runtime.llama import Llama

    planned(CODE, {})
    toy = Llama(build(tmp_path / "toy.gguf"))
    text = toy.write(Prompt((Message("user", CODE),)), 60, Watch(), planned.model.grammars["ask.plan"]).text

    assert text.startswith("1 ")
    assert {each.words for each in planned(CODE, f"{text}\n").requirements} == {CODE}


def test_a_rule_from_an_earlier_turn_is_kept_and_enforced(asking, cabin_chat):
    ask = asking([cabin_chat], RULES)
    conversation = ask("Keep every answer under 6 words.").conversation
    assert not ask.model.asked("answer")
    ask(CODE, conversation=conversation)
    answer = ask(CODE, conversation=conversation)

    assert (answer.requirements[0].words, answer.requirements[0].earlier) == ("Keep every answer under 6 words.", True)
    assert answer.answer.startswith("It is 9038.")
    assert statuses(answer) == ["met", "met"]
    assert "under 6 words" in ask.model.asked("answer")[-1].messages[-1].text


def test_a_later_limit_replaces_an_earlier_one_and_a_lifted_rule_stays_lifted(asking, cabin_chat):
    ask = asking([cabin_chat], RULES)
    conversation = ask("Keep every answer under 6 words.").conversation
    ask("Use at most 30 words.", conversation=conversation)
    assert [r.limits[0].most for r in ask(CODE, conversation=conversation).requirements if r.limits] == [30]

    ask.model.script["ask.rule"] = "No"
    ask(f"Forget the limit. {CODE}", conversation=conversation)
    ask.model.script["ask.rule"] = "Yes"
    assert [r.words for r in ask(CODE, conversation=conversation).requirements] == [CODE]


def test_a_rule_from_a_turn_that_had_no_plan_is_stated_afresh(asking, cabin_chat):
    ask = asking([cabin_chat], RULES)
    conversation = ask("Keep every answer under 6 words.", mode="direct").conversation

    assert ask(CODE, conversation=conversation).requirements[0].limits == (Limit("words", most=5),)


def test_a_sentence_that_only_repeats_a_question_is_about_the_form(planned):
    answer = planned("Who has a key? Names only.", "1 list: Who has a key?\n2 list: Who has a key?\n\n")

    assert [each.kind for each in answer.requirements] == ["list", "rule"]
    assert len(answer.needs) == 1


@pytest.mark.parametrize("line", ["background", "layout: bullets"], ids=["background", "layout"])
def test_a_question_is_never_passed_over(planned, line):
    answer = planned("What is the door code, in bullets?", f"1 {line}\n\n")

    assert "9038" in answer.answer
    assert answer.needs


def test_the_grammar_allows_only_known_lines_about_the_users_sentences(planned):
    planned(f"{CODE} Be brief.", {})
    grammar = planned.model.grammars["ask.plan"]

    for line in ("2 when: ¿Cuándo?", "2 style", "2 layout: table", "2 length: under 9 words each", "2 leave out: 猫猫"):
        assert accepts(grammar, f"1 lookup: What?\n{line}\n\n"), line
    for line in ("3 lookup: What?", "2 guess: What?", "2 lookup", "2 layout: poem", "2 length: under 0 words"):
        assert not accepts(grammar, f"1 lookup: What?\n{line}\n\n"), line


def test_the_grammar_allows_every_worked_example(planned):
    planned(CODE, {})
    for example in planned.model.asked("ask.plan")[0].worked.strip().split("\n\n"):
        planned("Say so. " * len(re.findall(r"\(\d+\)", example)), {})
        lines = "".join(f"{line}\n" for line in example.splitlines() if line[0].isdigit())

        assert accepts(planned.model.grammars["ask.plan"], f"{lines}\n"), example
