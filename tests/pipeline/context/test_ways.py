"""Scopes that are larger than the reading budget."""

import re
from datetime import date
from threading import Event

import pytest
from garden_chat import CODE, PLANTED, SUMMARY, TOTAL, fillers_read, pointing_at, prefix
from hypothesis import given
from hypothesis import strategies as st
from scripted import by_words, overruling

from qera_desktop import Scope
from qera_desktop.errors import ModelError, QeraError, Stopped
from qera_desktop.pipeline.context.chunks import pieces
from qera_desktop.pipeline.results import Drafting, Progress, Updated, about_as_long_as
from qera_desktop.pipeline.verify.citations import cited
from qera_desktop.records import Record

PAID = {"ask.intent": "the total", "tally.calculation": " 20 + 35", "answer": "55 euros.", **pointing_at("I paid")}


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

    [wait, *_] = [event for event in events if isinstance(event, Progress) and event.way]
    assert (wait.way, wait.seconds_left) == ("whole", pytest.approx(wait.total / 1000))


def test_gathered_passages_hold_the_hits_with_their_neighbours_in_time_order(asking, archive):
    ask = asking([archive], {"answer": "It is 9038."}, window=8192)
    answer = ask(CODE)

    places = [prefix(ask.model, "gather.attend").index(words) for words in ("4471", "noted, thanks", "9038")]
    assert places == sorted(places)
    assert re.fullmatch(r"Read \d+ of 1,500 messages", answer.how_much_was_read)
    assert answer.coverage.way == "gathered"
    assert answer.coverage.seconds_for_the_rest > 0
    assert not answer.notices


@pytest.mark.parametrize(
    ("question", "words"), [("When is the harvest supper?", "20:15"), ("Who has the ladder?", "in my shed")]
)
def test_a_reply_or_correction_without_the_questions_words_is_gathered(asking, archive, question, words):
    ask = asking([archive], {"answer": "Yes."}, window=8192)
    ask(question)

    assert words in prefix(ask.model, "gather.attend")


def test_the_model_may_suggest_words_to_search_for(asking, archive):
    ask = asking([archive], {"answer": "Yes.", "gather.words": " compost\n"}, window=8192)
    ask("Which fertiliser do we use?")

    assert "35 euros for compost" in prefix(ask.model, "gather.attend")


@pytest.mark.parametrize("script", [{"ask.intent": "a list", "answer": "Seeds."}, {"answer": ""}])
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
    ask = asking([archive], PAID, window=8192)
    gathered, thorough = ask("How much was paid?"), ask("How much was paid?", way="everything")

    assert not gathered.tallies
    assert "55" not in gathered.answer or gathered.unsupported
    assert "may be incomplete" in gathered.notices[0]
    assert [tally.value for tally in thorough.tallies] == [55]


def test_reading_everything_sees_each_record_once_and_shows_findings_as_they_come(asking, archive):
    script = {"ask.intent": "a list", "answer": "A shed and compost.", **pointing_at("my shed", "for compost")}
    ask, events = asking([archive], script, window=8192), []
    answer = ask("Which things are there?", way="everything", on_event=events.append)

    windows = dict.fromkeys(p.messages[0].text for p in ask.model.asked("gather.attend"))
    seen = [int(n) for window in list(windows)[:-1] for n in re.findall(r"filler(\d+)", window)]
    assert seen == [at for at in range(TOTAL) if at not in PLANTED]
    shown = [len(e.answer.evidence) for e in events if isinstance(e, Updated) and not e.answer.draft]
    assert list(dict.fromkeys(shown))[:3] == [0, 1, 2]
    first = next(event for event in events if isinstance(event, Progress) and event.way)
    assert (first.way, first.done, first.total) == ("everything", 0, TOTAL)
    assert first.seconds_left > 0
    assert {one.quote for one in answer.evidence} >= {"It stands in my shed", "I paid 35 euros for compost"}
    assert (answer.how_much_was_read, answer.notices) == ("Read all 1,500 messages", ())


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
    assert "0" not in fillers_read(again.model, "gather.attend")
    assert {one.quote for one in answer.evidence} >= {"It stands in my shed", "I paid 35 euros for compost"}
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


@pytest.mark.parametrize("way", [None, "everything"])
def test_a_record_longer_than_the_window_is_read_in_pieces(asking, file, way):
    text = " ".join("The gate code is 9038." if at == 2000 else f"Filler{at} goes here." for at in range(3000))
    script = {"answer": "It is 9038."}
    ask = asking([file("chat.txt", f"13/01/2025, 09:00 - Ana: {text}\n")], script | pointing_at("is 9038"), window=8192)
    answer = ask(CODE, way=way)
    [evidence] = [one for one in answer.evidence if one.number in cited(answer.answer)]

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


@given(st.lists(st.tuples(st.sampled_from(["word ", "。", "字", ". ", "\n", "x"]), st.integers(1, 700)), max_size=8))
def test_pieces_add_up_to_their_record(runs):
    text = "".join(part * times for part, times in runs)
    cut = pieces(Record(1, 1, 0, None, None, None, "entry", text))

    assert "".join(piece.text for piece in cut) == text
    assert all(text[piece.offset :].startswith(piece.text) and len(piece.text) <= 802 for piece in cut)


def test_a_wait_is_put_in_round_words():
    waits = [about_as_long_as(seconds) for seconds in (2, 44, 70, 1500, 9000, 400_000)]
    assert waits == [f"about {w}" for w in ("10 seconds", "40 seconds", "1 minute", "25 minutes", "2 hours", "5 days")]


def test_a_read_of_everything_is_not_resumed_for_another_purpose(asking, archive):
    ask = asking([archive], PAID, window=8192)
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

    assert "0" not in fillers_read(ask.model, "gather.attend")
    assert {one.quote for one in answer.evidence} >= {"It stands in my shed", "I have a new spade"}
    assert answer.coverage.read == TOTAL + 1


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


def test_a_follow_up_is_searched_for_as_the_model_restates_it(asking, archive):
    plan = {"June": "lookup: What was paid for in June?"}
    ask = asking([archive], {"ask.plan": plan, "answer": "Seeds."}, window=8192)
    ask("And in June?", conversation=ask("What was paid for in January?").conversation)

    assert "35 euros for compost" in prefix(ask.model)


def test_gathering_keeps_to_the_scope(asking, archive):
    ask = asking([archive], {"ask.plan": {"still": f"lookup: {CODE}"}, "answer": "It is 4471."}, window=8192)
    first = ask(CODE)
    ask("And is that still so?", conversation=first.conversation, scope=Scope(end=date(2025, 5, 1)))

    assert "4471" in prefix(ask.model)
    assert "9038" not in prefix(ask.model, "gather.attend")


def test_a_correction_in_a_later_window_overrules_a_claim(asking, archive):
    script = {"answer": "The gate code is 4471.", "check.later": overruling("4471", "changed")}
    answer = asking([archive], script | pointing_at("code is", "it is 9038"), window=8192)(CODE, way="everything")
    old, new = (next(one for one in answer.evidence if code in one.quote) for code in ("4471", "9038"))

    assert (old.replaced_by, new.replaced_by) == (new.number, None)


def test_a_verified_fact_is_met_only_once_everything_is_read(asking, archive):
    ask = asking([archive], {"answer": "The gate code is 9038.", **pointing_at("it is 9038")}, window=8192)
    gathered, thorough = ask(CODE), ask(CODE, way="everything")

    assert not gathered.doubtful
    assert [each.requirements[0].status for each in (gathered, thorough)] == ["not_checked", "met"]


def test_reading_ahead_reads_the_prefixes_that_a_question_then_uses(asking, archive):
    ask = asking([archive], {"answer": "9038"}, window=64_000)
    ask.assistant.read_ahead()
    ahead = {(prompt.messages[0].text, prompt.worked) for prompt in ask.model.prompts}
    ask(CODE)

    for purpose in ("ask.plan", "gather.attend", "check.support"):
        assert {(prompt.messages[0].text, prompt.worked) for prompt in ask.model.asked(purpose)} <= ahead


def test_a_question_stops_reading_ahead(asking, archive):
    ask = asking([archive], {"answer": "9038"}, window=64_000)

    def ask_meanwhile(prompt):
        ask.model.script["ask.plan"] = {}
        ask(CODE)

    ask.model.script["ask.plan"] = ask_meanwhile
    with pytest.raises(Stopped):
        ask.assistant.read_ahead(stop=Event())
