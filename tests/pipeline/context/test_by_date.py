"""Summaries, timelines and writing over a scope that is larger than the reading budget."""

import pytest
from garden_chat import CODE, PLANTED, SUMMARY, TOTAL, fillers_read, prefix
from scripted import by_words

from qera_desktop.pipeline.results import Progress


def test_a_summary_of_some_dates_reads_just_those_whole(asking, archive):
    ask = asking([archive], SUMMARY, window=8192)
    ask.assistant.search.hits = None
    answer = ask("What did I miss last week?")

    assert fillers_read(ask.model, "answer") == [str(at) for at in range(1445, 1480)]
    assert answer.how_much_was_read == "Read all 35 messages asked about, of 1,500 in scope"
    assert not answer.notices


def test_a_summary_of_dates_without_records_says_so(asking, archive):
    answer = asking([archive], SUMMARY, window=8192)("Summarise March 2021")

    assert answer.answer.startswith("There are no messages in scope for 1-31 March 2021. The sources run from 14 Sep")
    assert answer.not_found


@pytest.mark.parametrize("intent", ["a summary", "a timeline", "a piece of writing"])
def test_a_summary_too_large_for_one_prompt_goes_window_by_window(asking, archive, intent):
    ask = asking([archive], SUMMARY | {"ask.intent": intent}, window=8192)
    ask.assistant.search.hits = None
    answer = ask("Summarise this chat")

    assert len(set(fillers_read(ask.model, "notes"))) == TOTAL - len(PLANTED)
    assert prefix(ask.model).count("your note: There was chatter.") == len(ask.model.asked("notes")) > 1
    assert (answer.coverage.way, answer.coverage.read, answer.notices) == ("everything", TOTAL, ())


def test_a_summary_past_the_budget_reads_the_latest_records_and_offers_the_rest(asking, archive):
    ask = asking([archive], SUMMARY, window=8192)
    ask.model.tokens_a_second = 30
    answer = ask("Summarise this chat")

    read = set(map(int, fillers_read(ask.model, "notes")))
    assert read == set(range(TOTAL - answer.coverage.read, TOTAL)) - PLANTED.keys()
    assert answer.coverage.read < TOTAL
    assert "only the latest" in answer.notices[0]
    ask.model.prompts.clear()
    assert ask("Summarise this chat", way="everything", conversation=answer.conversation).coverage.read == TOTAL
    assert not read & set(map(int, fillers_read(ask.model, "notes")))


@pytest.mark.parametrize("way", [None, "everything"])
def test_progress_moves_within_a_window_and_never_passes_what_was_read(asking, archive, way):
    ask, events = asking([archive], SUMMARY, window=8192), []
    ask.model.tokens_a_second = 30
    answer = ask("Summarise this chat", way=way, on_event=events.append)

    steps = [event for event in events if isinstance(event, Progress) and event.way == "everything"]
    done = [step.done for step in steps]
    assert {step.total for step in steps} == {TOTAL}
    assert done == sorted(done)
    assert done[-1] <= answer.coverage.read
    assert len(set(done)) > 2 * len(ask.model.asked("notes"))
    assert steps[0].seconds_left > steps[2].seconds_left > 0
    assert not [event for event in events[events.index(steps[0]) : events.index(steps[2])] if event not in steps]


def test_a_note_with_an_invented_name_is_not_passed_on(asking, archive):
    ask = asking([archive], SUMMARY | {"notes": "2 They met Zebedee in Paris.\nend"}, window=8192)
    ask("Summarise this chat")

    assert "Zebedee" not in prefix(ask.model)


def test_notes_that_are_too_many_are_condensed(asking, archive):
    notes = "".join(f"{number} {'there was talk and ' * 10}\n" for number in range(1, 9)) + "end"
    ask = asking([archive], SUMMARY | {"notes": notes}, window=4096)
    answer = ask("Summarise this chat")

    assert "your note" in prefix(ask.model, "notes")
    assert answer.coverage.read == TOTAL


@pytest.mark.parametrize("question", ["Who has the key?", "When is the event?"])
def test_a_fact_in_everyday_words_is_still_searched_for(asking, archive, question):
    assert asking([archive], {"answer": "Ben."}, window=8192)(question).coverage.way == "gathered"


@pytest.mark.parametrize(
    ("question", "mode"),
    [("What happened last week?", "full"), ("What did I miss last week?", "direct"), ("Summarise last week", "direct")],
)
def test_a_request_without_a_subject_is_read_by_date_whatever_it_was_taken_for(asking, archive, question, mode):
    answer = asking([archive], {"answer": "Chatter."}, window=8192)(question, mode=mode)

    assert (answer.coverage.read, answer.coverage.asked_about) == (35, 35)


@pytest.mark.parametrize(
    ("question", "asked_about"),
    [
        ("Summarise the plans for next week", None),
        ("Summarise the plans for May", None),
        ("Summarise what we decided about the 3 May party", None),
        ("Give me a summary for May", 155),
        ("Summarise what was said about the harvest in May", 155),
        ("Summarise the May messages", 155),
    ],
)
def test_a_date_that_is_a_summarys_subject_does_not_narrow_it(asking, archive, question, asked_about):
    assert asking([archive], SUMMARY, window=8192)(question).coverage.asked_about == asked_about


def test_a_summary_keeps_to_a_source_that_it_names_and_reaches_undated_ones(asking, archive, file):
    ask = asking([archive, file("Recipes.md", "Leek soup needs patience.\n\nBread needs more.")], SUMMARY, window=8192)
    ask.model.tokens_a_second = 30

    assert ask("Summarise Recipes").how_much_was_read == "Read all 2 records asked about, of 1,502 in scope"
    assert ask("Summarise last week").notices == ("Left out for having no dates: Recipes.",)
    ask("Summarise everything")
    assert any("Leek soup" in prompt.messages[0].text for prompt in ask.model.asked("notes"))


def test_a_request_in_two_parts_says_what_each_part_lacks(asking, archive):
    script = SUMMARY | {"ask.intent": by_words({"Summarise": "a summary"}, "a fact")}
    ask = asking([archive], script, window=8192)
    ask.model.tokens_a_second = 30

    assert "only the latest" in ask(f"Summarise this chat. {CODE}").notices[0]
    assert "9038" in prefix(ask.model)
    assert ask(f"Summarise last week. {CODE}", way="everything").how_much_was_read == "Read all 1,500 messages"


@pytest.mark.parametrize(("first", "kind"), [("Summarise last week", "a summary"), (CODE, "a fact")])
@pytest.mark.parametrize(
    ("then", "then_kind"), [("Make it shorter", "a style of reply"), ("Write that to Ben", "a piece of writing")]
)
def test_reworking_a_reply_reads_what_it_was_written_from(asking, archive, first, kind, then, then_kind):
    ask = asking([archive], {"ask.intent": by_words({then: then_kind}, kind), "answer": "So it is."}, window=8192)
    before = ask(first)
    material = prefix(ask.model, "gather.attend")

    assert ask(then, conversation=before.conversation).coverage.read == before.coverage.read
    assert prefix(ask.model, "gather.attend") == material
