"""Scopes that are larger than the reading budget."""

import re
from datetime import date, datetime, timedelta
from threading import Event

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scripted import by_words

from qera_desktop import Scope
from qera_desktop.errors import ModelError, QeraError, Stopped
from qera_desktop.pipeline.results import Drafting, Progress, Updated, about_as_long_as
from qera_desktop.pipeline.ways.pieces import pieces
from qera_desktop.records import Record

CODE = "What is the gate code?"
PLANTED = {
    100: "Ana: The gate code is 4471",
    101: "Ben: noted, thanks",
    400: "Ana: Who has the ladder?",
    401: "Cleo: It stands in my shed",
    600: "Ben: I paid 20 euros for seeds",
    700: "Ana: Harvest supper, table booked for 19:30",
    1100: "Ana: Change of plan, our table is now at 20:15",
    1300: "Cleo: The owner changed the gate code, it is 9038 now",
    1400: "Cleo: I paid 35 euros for compost",
}
TOTAL = 1500


@pytest.fixture
def archive(file):
    """Five messages a day from 14 September 2024 to 10 July 2025, which the tests take for today."""
    lines = []
    for at in range(TOTAL):
        time = datetime(2024, 9, 14, 9) + timedelta(days=at // 5, minutes=at % 5)
        filler = f"{('Ana', 'Ben', 'Cleo')[at % 3]}: filler{at} and more chatter{at}"
        lines.append(f"{time:%d/%m/%Y, %H:%M} - {PLANTED.get(at, filler)}")
    return file("WhatsApp Chat with Garden.txt", "\n".join(lines))


def prefix(model, purpose="answer"):
    return model.asked(purpose)[-1].messages[0].text


def pointing_at(*anchors):
    """A model that finds these words wherever a window holds them."""

    def unlisted(prompt):
        lines = re.findall(r"^(\d+) (.*)$", prompt.messages[0].text, re.MULTILINE)
        found = [(number, anchor) for number, line in lines for anchor in anchors if anchor in line]
        return [pair for pair in found if not re.search(rf"^{pair[0]} ", prompt.opening, re.MULTILINE)]

    return {
        "findings.lead": "No",
        "findings.more": lambda prompt: "Yes" if unlisted(prompt) else "No",
        "findings.others": lambda prompt: "".join(f'{n} "{anchor}"\n' for n, anchor in unlisted(prompt)) + "end",
    }


def fillers_read(model, purpose):
    return [n for p in model.asked(purpose) for n in re.findall(r"filler(\d+)", p.messages[0].text)]


def test_a_scope_within_the_budget_is_read_whole(asking, archive):
    answer = asking([archive], {"answer": "9038"}, window=64_000)(CODE)

    assert (answer.coverage.way, answer.how_much_was_read) == ("whole", "Read all 1,500 messages")
    assert answer.coverage.seconds_for_the_rest is None


def test_the_budget_is_what_the_machine_reads_in_the_minutes_that_are_set(asking, archive):
    ask = asking([archive], {"answer": "9038"}, window=64_000)
    ask.model.tokens_a_second = 30
    assert ask(CODE).coverage.way == "gathered"

    ask.assistant.change_settings(reading_minutes=30)
    assert ask(CODE).coverage.way == "whole"
    assert ask(CODE, way="gathered").coverage.way == "gathered"


def test_a_long_whole_read_tells_its_expected_wait(asking, archive):
    ask, events = asking([archive], {"answer": "9038"}, window=64_000), []
    read = ask.model.read
    ask.model.read = lambda prompt, watch: watch.on_reading(0, ask.model.count(prompt, watch)) or read(prompt, watch)
    ask(CODE, on_event=events.append)

    [wait] = [event for event in events if isinstance(event, Progress) and event.way]
    assert (wait.way, wait.seconds_left) == ("whole", pytest.approx(wait.total / 1000))


def test_gathered_passages_hold_the_hits_with_their_neighbours_in_time_order(asking, archive):
    ask = asking([archive], {"answer": "It is 9038."}, window=8192)
    answer = ask(CODE)

    places = [prefix(ask.model).index(words) for words in ("4471", "noted, thanks", "9038")]
    assert places == sorted(places)
    assert re.fullmatch(r"Read \d+ of 1,500 messages", answer.how_much_was_read)
    assert answer.coverage.way == "gathered"
    assert answer.coverage.seconds_for_the_rest > 0
    assert not answer.notices


def test_ask_sees_an_overview_and_the_other_stages_share_the_passages(asking, archive):
    ask = asking([archive], {"answer": "It is 9038."}, window=8192)
    ask(CODE)

    outline = prefix(ask.model, "ask.needs")
    assert "1500 records, 14 September 2024 to 10 July 2025" in outline
    assert "Cleo" in outline
    assert "filler" not in outline
    assert prefix(ask.model, "findings.lead") == prefix(ask.model, "check.gaps") == prefix(ask.model)


@pytest.mark.parametrize(
    ("question", "words"), [("When is the harvest supper?", "20:15"), ("Who has the ladder?", "in my shed")]
)
def test_a_reply_or_correction_without_the_questions_words_is_gathered(asking, archive, question, words):
    ask = asking([archive], {"answer": "Yes."}, window=8192)
    ask(question)

    assert words in prefix(ask.model)


def test_the_model_may_suggest_words_to_search_for(asking, archive):
    ask = asking([archive], {"answer": "Yes.", "gather.words": " compost\n"}, window=8192)
    ask("Which fertiliser do we use?")

    assert "35 euros for compost" in prefix(ask.model)


def test_a_follow_up_gathers_with_the_earlier_turn_in_mind(asking, archive):
    ask = asking([archive], {"answer": "Seeds."}, window=8192)
    first = ask("What was paid for in January?")
    ask("And in June?", conversation=first.conversation)

    assert "35 euros for compost" in prefix(ask.model)


def test_gathering_keeps_to_the_scope(asking, archive):
    ask = asking([archive], {"answer": "It is 4471."}, window=8192)
    first = ask(CODE)
    ask("And is that still so?", conversation=first.conversation, scope=Scope(end=date(2025, 5, 1)))

    assert "4471" in prefix(ask.model)
    assert "9038" not in prefix(ask.model)


@pytest.mark.parametrize(
    "script", [{"ask.intent": "a list", "answer": "Seeds."}, {"answer": "NOT FOUND:", "findings.lead": "No"}]
)
def test_a_gathered_list_or_absence_says_that_it_may_be_incomplete(asking, archive, script):
    answer = asking([archive], script, window=8192)("What was paid for?")

    assert "may be incomplete" in answer.notices[0]
    assert answer.requirements[0].status != "met"
    assert not answer.not_found or "that I read" in answer.answer


def test_tallies_cover_everything_while_the_rest_is_gathered(asking, archive):
    script = {"ask.intent": by_words({"How many": "the number of"}, "a fact"), "answer": "It is 9038."}
    answer = asking([archive], script, window=8192)(f"How many messages are there? {CODE}")

    assert answer.tallies[0].value == TOTAL
    assert answer.how_much_was_read.endswith("of 1,500 messages; counts cover all of them")


def test_amounts_are_added_up_only_once_everything_is_read(asking, archive):
    ask = asking([archive], {"ask.intent": "the total", "answer": "20 euros."}, window=8192)
    gathered, thorough = ask("How much was paid?"), ask("How much was paid?", way="everything")

    assert not gathered.tallies
    assert not gathered.repairs
    assert "may be incomplete" in gathered.notices[0]
    assert [tally.value for tally in thorough.tallies] == [55]


def test_reading_everything_sees_each_record_once_and_shows_findings_as_they_come(asking, archive):
    script = {"ask.intent": "a list", "answer": "A shed and compost.", **pointing_at("my shed", "for compost")}
    ask, events = asking([archive], script, window=8192), []
    answer = ask("Which things are there?", way="everything", on_event=events.append)

    windows = dict.fromkeys(p.messages[0].text for p in ask.model.asked("findings.more"))
    seen = [int(n) for window in windows for n in re.findall(r"filler(\d+)", window)]
    assert seen == [at for at in range(TOTAL) if at not in PLANTED]
    shown = [len(e.answer.evidence) for e in events if isinstance(e, Updated) and not e.answer.draft]
    assert list(dict.fromkeys(shown)) == [0, 1, 2]
    first = next(event for event in events if isinstance(event, Progress) and event.way)
    assert (first.way, first.done, first.total) == ("everything", 0, TOTAL)
    assert first.seconds_left > 0
    assert {one.quote for one in answer.evidence} == {"It stands in my shed", "I paid 35 euros for compost"}
    assert (answer.how_much_was_read, answer.notices) == ("Read all 1,500 messages", ())


def test_a_correction_in_a_later_window_replaces_an_earlier_finding(asking, archive):
    script = {"ask.intent": "a list", "answer": "9038", "findings.lead": by_words({"gate code": "Yes"}, "No")}
    ask = asking([archive], script | {"findings.corrects": "Yes"}, window=8192)
    old, new = sorted(ask("Which gate codes are there?", way="everything").evidence, key=lambda one: one.time)

    assert (old.replaced_by, new.replaced_by) == (new.number, None)


@pytest.mark.parametrize("crash", [False, True])
def test_reading_everything_goes_on_after_a_stop_or_a_crash(asking, archive, crash):
    script = {"ask.intent": "a list", "answer": "A shed and compost.", **pointing_at("my shed", "for compost")}
    ask, stop, question = asking([archive], script, window=8192), Event(), "Which things are there?"

    def interrupt(event):
        if isinstance(event, Updated) and event.answer.evidence:
            stop.set()
            if crash:
                raise ModelError("Gone.")

    if crash:
        with pytest.raises(ModelError):
            ask(question, way="everything", on_event=interrupt)
        conversation = None
    else:
        partial = ask(question, way="everything", on_event=interrupt, stop=stop)
        assert [one.quote for one in partial.evidence] == ["It stands in my shed"]
        assert 400 < partial.coverage.read < TOTAL
        assert partial.coverage.seconds_for_the_rest is not None
        assert not partial.checked
        conversation = partial.conversation

    again = asking([], script, window=8192)
    answer = again(question, way="everything", conversation=conversation)
    assert min(map(int, fillers_read(again.model, "findings.more"))) > 400
    assert len(answer.evidence) == 2
    assert answer.coverage.read == TOTAL
    assert len(again.model.asked("answer")[0].messages) == 2


def test_a_stop_before_anything_is_read_saves_no_answer(asking, archive):
    ask, stop = asking([archive], {"answer": "9038"}, window=8192), Event()

    with pytest.raises(Stopped):
        ask(CODE, way="everything", stop=stop, on_event=lambda event: getattr(event, "way", None) and stop.set())
    assert not ask.assistant.conversations.all()


def test_more_findings_than_fit_are_all_kept_as_evidence(asking, file):
    lines = [
        f"13/01/2025, 09:00 - Ana: {'prize' if at % 8 == 0 else 'noise'}{at} {'and so on ' * 25}" for at in range(1200)
    ]
    script = {"ask.intent": "a list", "answer": "Many.", **pointing_at(*(f"prize{at} " for at in range(0, 1200, 8)))}
    ask = asking([file("chat.txt", "\n".join(lines))], script, window=8192)
    answer = ask("Which are won?", way="everything")

    assert len(answer.evidence) == 150
    assert max(ask.model.count(prompt, None) for prompt in ask.model.prompts) < 8192
    assert "More was found than the model can read at once" in answer.notices[0]


SUMMARY = {"ask.intent": "a summary", "answer": "Chatter.", "notes": "2 There was chatter.\nend"}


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


@pytest.mark.parametrize("way", [None, "everything"])
def test_a_record_longer_than_the_window_is_read_in_pieces(asking, file, way):
    text = " ".join("The gate code is 9038." if at == 2000 else f"Filler{at} goes here." for at in range(3000))
    script = {"answer": "It is 9038.", "findings.lead": by_words({"gate code": "Yes", "Filler": "No"})}
    ask = asking([file("chat.txt", f"13/01/2025, 09:00 - Ana: {text}\n")], script | pointing_at("is 9038"), window=8192)
    answer = ask(CODE, way=way)
    [evidence] = answer.evidence

    assert answer.how_much_was_read == ("Read 1 of 1 message" if way else "Read only passages of the 1 message")
    assert "9038" in evidence.quote
    assert text[evidence.start : evidence.end] == evidence.quote
    assert (
        way is None or len({n for p in ask.model.prompts for n in re.findall(r"Filler\d+", p.messages[0].text)}) == 2999
    )


def test_removing_a_source_erases_the_notes_on_it(asking, archive, home):
    ask = asking([archive], SUMMARY, window=8192)
    ask("Summarise this chat")
    ask.assistant.remove_source(1)

    assert not any(b"There was chatter" in path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_reading_ahead_reads_the_prefix_that_a_question_then_uses(asking, archive):
    ask = asking([archive], {"answer": "9038"}, window=64_000)
    ask.assistant.read_ahead()
    examples, material = ask.model.prompts
    ask(CODE)

    assert examples.worked == ask.model.asked("ask.intent")[-1].worked
    assert material.messages[0].text == prefix(ask.model)


def test_a_question_stops_reading_ahead(asking, archive):
    ask, ahead = asking([archive], {"answer": "9038"}, window=64_000), Event()
    asked = []
    ask.model.script["ask.intent"] = lambda prompt: "a fact" if asked else asked.append(1) or (ask(CODE) and "a fact")

    with pytest.raises(Stopped):
        ask.assistant.read_ahead(stop=ahead)


@given(st.lists(st.tuples(st.sampled_from(["word ", "。", "字", ". ", "\n", "x"]), st.integers(1, 700)), max_size=8))
def test_pieces_add_up_to_their_record(runs):
    text = "".join(part * times for part, times in runs)
    cut = pieces(Record(1, 1, 0, None, None, None, "entry", text))

    assert "".join(piece.text for piece in cut) == text
    assert all(text[piece.offset :].startswith(piece.text) and len(piece.text) <= 802 for piece in cut)


def test_a_wait_is_put_in_round_words():
    waits = [about_as_long_as(seconds) for seconds in (2, 44, 70, 1500, 9000, 400_000)]
    assert waits == [f"about {w}" for w in ("10 seconds", "40 seconds", "1 minute", "25 minutes", "2 hours", "5 days")]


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
    material = prefix(ask.model)

    assert ask(then, conversation=before.conversation).coverage.read == before.coverage.read
    assert prefix(ask.model) == material


def test_a_read_of_everything_is_not_resumed_for_another_purpose(asking, archive):
    ask = asking([archive], {"ask.intent": "the total", "answer": "20 euros."}, window=8192)
    ask("How much was paid?", way="everything", mode="direct")

    assert [tally.value for tally in ask("How much was paid?", way="everything").tallies] == [55]


def test_an_import_neither_disturbs_a_long_read_nor_loses_its_place(asking, archive, file):
    script = {"ask.intent": "a list", "answer": "A shed.", **pointing_at("my shed", "new spade")}
    ask, stop, question = asking([archive], script, window=8192), Event(), "Which things are there?"

    def import_and_stop(event):
        if isinstance(event, Updated) and event.answer.evidence and not stop.is_set():
            ask.assistant.import_paths([file("other.txt", "13/01/2025, 09:00 - Zoe: I have a new spade\n")])
            stop.set()

    assert ask(question, way="everything", on_event=import_and_stop, stop=stop).coverage.total == TOTAL
    ask.model.prompts.clear()
    answer = ask(question, way="everything")

    assert min(map(int, fillers_read(ask.model, "findings.more"))) > 400
    assert (len(answer.evidence), answer.coverage.read) == (2, TOTAL + 1)


def test_an_answer_is_not_saved_if_its_source_was_removed_meanwhile(asking, archive):
    ask = asking([archive], {"answer": "9038"}, window=8192)

    def remove(event):
        if isinstance(event, Drafting) and ask.assistant.library.sources():
            ask.assistant.library.remove(1)

    with pytest.raises(QeraError, match="removed"):
        ask(CODE, on_event=remove)
    assert not ask.assistant.conversations.all()


def test_a_search_without_hits_says_so_without_asking_the_model(asking, archive):
    ask = asking([archive], {"answer": "Mars."}, window=8192)
    answer = ask("Where is Zanzibar?")

    assert (answer.not_found, ask.model.asked("answer")) == (True, [])
    assert "may be incomplete" in answer.notices[0]
