"""Questions about "me" and about joined names, with a scripted model that leaves every choice to the hints."""

import pytest
from scripted import by_words

from qera_desktop.library.people.roster import Roster
from qera_desktop.records import Scope

UNDECIDED = dict.fromkeys(
    ["ask.intent", "ask.further", "tally.condition", "tally.meaning", "tally.period", "tally.carry", "tally.verify"]
)
COUNTING = UNDECIDED | {
    "ask.intent": by_words({"And ": "the same as before", "from now on": "a rule on"}, "the number")
}


def lines(*runs):
    """Each run is a sender, how many messages, and the month."""
    said = [(month, sender, "thanks Tom" if sender == "Ben" else "fine") for sender, n, month in runs for _ in range(n)]
    said.sort(key=lambda one: one[0])
    return "".join(f"20/0{month}/2025, 10:{at:02} - {who}: {text}\n" for at, (month, who, text) in enumerate(said))


@pytest.fixture
def chats(file):
    """Tom writes 3 + 4, Ana 5 + 6 + 2, and Ben 1."""
    return [
        file("family.txt", lines(("Tom Reed", 3, 3), ("Ana Silva", 5, 3), ("Ben", 1, 4))),
        file("work.txt", lines(("treed", 4, 4), ("+49 170 1234567", 6, 4), ("ana.silva", 2, 3))),
    ]


@pytest.fixture
def known(asking, chats):
    def start(script=COUNTING):
        ask = asking(chats, script)
        ask.roster = Roster(ask.assistant.library)
        ask.roster.join(["Tom Reed", "treed"])
        ask.roster.join(["Ana Silva", "+49 170 1234567", "ana.silva"])
        ask.roster.set_me("Tom Reed")
        return ask

    return start


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("How many messages did I send?", 7),
        ("how many messages have i sent in March", 3),
        ("Count my messages", 7),
        ("How many messages are mine?", 7),
        ("How many messages were sent by me?", 7),
        ("How many messages were not from me?", 14),
        ("How many messages did me and Ana send?", 20),
        ("How many messages did Ben and I write?", 8),
        ("How many messages, apart from Ben and me?", 13),
        ("How many messages did I get?", 14),
        ("How many messages were sent to me?", 14),
        ("How many messages did Ana send me?", 13),
        ("How many messages mention me?", 1),
        ("Tell me how many messages I sent", 7),
        ("¿Cuántos mensajes envié?", 7),
        ("¿Cuántos mensajes he escrito?", 7),
        ("¿Cuántos mensajes me enviaron?", 14),
        ("Wie viele Nachrichten habe ich geschrieben?", 7),
        ("Wie viele Nachrichten sind von mir?", 7),
        ("Wie viele Nachrichten hat Ana mir geschickt?", 13),
        ("Combien de messages ai-je envoyés ?", 7),
        ("Combien de messages j'ai écrits ?", 7),
        ("How many messages did Ana send?", 13),
        ("How many messages did ana.silva send?", 13),
        ("How many messages did treed send?", 7),
        ("How many messages came from +491701234567?", 13),
        ("How many messages came from 0170 123 45 67?", 13),
    ],
)
def test_the_first_person_and_any_old_name_find_the_whole_person(known, question, value):
    answer = known()(question)

    assert [tally.value for tally in answer.tallies] == [value], answer.answer


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("Tell me how many messages there are", 21),
        ("Can I see how many messages Ben sent?", 1),
        ("How many messages are in my chats?", 21),
        ("¿Cuántos mensajes hay en mi chat?", 21),
        ("Sag mir, wie viele Nachrichten Ben geschrieben hat", 1),
    ],
)
def test_a_manner_of_speaking_needs_no_me(asking, chats, question, value):
    assert asking(chats, COUNTING)(question).tallies[0].value == value


def test_ranks_shares_and_differences_go_by_person(known):
    ask = known(UNDECIDED)

    assert ask("Who writes more, me or Ana?").tallies[0].figure == "Ana Silva (13 messages)"
    assert ask("How many different people have posted?").tallies[0].value == 3
    assert ask("How many more messages does Ana have than me?").tallies[0].value == 6
    assert ask("What share of the messages did I write?").tallies[0].figure == "33.33%"


def test_the_answer_says_that_names_were_joined(known):
    assert "Tom Reed (as Tom Reed and treed)" in known()("How many messages did I send?").answer


@pytest.mark.parametrize(
    "question",
    ["How many messages did I send?", "How many messages did me and Ben send?", "¿Cuántos mensajes escribí?"],
)
def test_without_me_there_is_a_note_and_no_figure(asking, chats, question):
    answer = asking(chats, COUNTING)(question)

    assert not answer.tallies
    assert "qera people me NAME" in answer.answer


def test_a_chat_where_i_write_under_an_unjoined_name_is_never_counted_as_0_in_silence(asking, chats):
    ask = asking(chats, COUNTING)
    Roster(ask.assistant.library).set_me("Tom Reed")

    assert "Tom Reed wrote nothing in work" in ask("How many messages did I send?").answer
    there = ask("How many messages did I send?", scope=Scope((2,)))
    assert not there.tallies
    assert "qera people join" in there.answer


def test_an_exports_owner_is_me_unless_other_chats_have_none(asking, chats, file):
    ask = asking([file("texts.txt", lines(("Me", 2, 3), ("Cy", 1, 3))), chats[0]], COUNTING)
    texts = next(source.id for source in ask.assistant.library.sources() if source.name == "texts")

    assert ask("How many messages did I send?", scope=Scope((texts,))).tallies[0].value == 2
    assert not ask("How many messages did I send?").tallies
    Roster(ask.assistant.library).set_me("Tom Reed")
    assert ask("How many messages did I send?").tallies[0].value == 5


@pytest.mark.parametrize(
    "question",
    [
        "How many messages did I send to Ana?",
        "How many messages did I send Ana?",
        "How many messages were sent to Ana?",
        "How many messages did Ben write to Ana?",
        "Wie viele Nachrichten habe ich Ana geschickt?",
        "How many messages have I exchanged with Ana?",
        "How many messages did my sister send?",
        "How many messages were not from my sister?",
        "How many of my messages were not to Ana?",
        "How many times did I pay?",
    ],
)
def test_what_the_senders_cannot_tell_is_not_counted(known, question):
    answer = known()(question)

    assert not answer.tallies
    assert answer.dropped_tallies


def test_in_a_chat_of_two_my_messages_are_for_the_other(known, file):
    ask = known()
    ask.assistant.import_paths([file("texts.txt", lines(("Tom Reed", 2, 5), ("Cy", 9, 5)))])

    assert ask("How many messages did I send to Cy?").tallies[0].value == 2
    assert ask("How many messages did I send Ana?", scope=Scope((2,))).tallies[0].value == 4
    assert ask("How many messages were sent to Ana?", scope=Scope((2,))).tallies[0].value == 4
    assert ask("How many messages did I exchange with Ana?", scope=Scope((2,))).tallies[0].value == 12


def test_i_sets_no_condition_on_a_table_without_senders(known, workouts):
    ask = known()
    ask.assistant.import_paths([workouts])

    assert ask("How many runs did I do?").tallies[0].value == 58


def test_follow_ups_and_rules_know_me(known):
    ask = known()
    conversation = ask("How many messages did Ana send?").conversation

    assert ask("And me?", conversation=conversation).tallies[0].value == 7
    ask("Don't count my messages from now on.", conversation=conversation)
    assert ask("How many messages are there?", conversation=conversation).tallies[0].value == 14


def test_a_follow_up_keeps_its_senders_after_they_are_renamed_or_separated(known):
    ask = known()
    ask.roster.rename("Ana Silva", "Boss")
    conversation = ask("How many messages did Boss send?").conversation
    ask.roster.separate("Boss")

    assert ask("And in March?", conversation=conversation).tallies[0].value == 7
