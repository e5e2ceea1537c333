import json
import random
from datetime import date

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from qera_desktop.importers import import_paths
from qera_desktop.library.index.normalize import words
from qera_desktop.library.people.roster import Roster
from qera_desktop.records import Scope
from qera_desktop.search import query as reading
from qera_desktop.search.date_boost import named_days

SMALL_TALK = [f"{'Ana' if n % 2 else 'Bo'}: nice weather, number {n}" for n in range(30)]
one_library = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def test_the_answer_to_a_question_is_found_by_the_questions_words(chat, search):
    chat(*SMALL_TALK, "Bo: Which hotel did you book?", "Ana: The Miramar", *SMALL_TALK)
    hits = {hit.record.text: hit.matched for hit in search.hits("Which hotel did Ana book?", limit=2)}
    assert hits["The Miramar"] == ()


def test_a_reply_is_context_however_late_it_comes(read, texts):
    said = ["What is the door code?", *(f"chatter {n}" for n in range(80)), "4417"]
    messages = [
        {"id": n, "type": "message", "date": "2025-01-13T10:00:00", "from": "Bo", "text": text}
        for n, text in enumerate(said, 1)
    ]
    messages[-1] |= {"reply_to_message_id": 1, "from": "Ana"}
    read("result.json", json.dumps({"name": "Flat", "type": "private_group", "id": 1, "messages": messages}))
    assert "4417" in texts("what was the door code?", limit=3)


def test_in_a_crowded_channel_the_answer_is_the_one_that_names_the_asker(read, texts):
    others = [f"[14:03] <user{n}> something else {n}" for n in range(8)]
    lines = [*others, "[14:03] <kim> how do I mount an iso?", *others, "[14:04] <lee> kim: use the loop option"]
    read("#help.log", "\n".join(lines))
    assert set(texts("how to mount an iso", limit=2)) == {"how do I mount an iso?", "kim: use the loop option"}


def test_context_ends_with_the_sitting(chat, texts):
    chat("Ana: good night", "20/01/2025", "Bo: the boiler broke", "Ana: oh no", "27/01/2025", "Ana: hello")
    assert texts("boiler") == ["the boiler broke", "oh no"]


def test_context_stays_in_its_thread(read, texts):
    rows = [("a", "the boiler broke"), ("b", "lunch anyone"), ("a", "oh no"), ("b", "yes")]
    lines = [f"2025-01-13 10:0{n},{channel},{'AB'[n % 2]}na,{text}\n" for n, (channel, text) in enumerate(rows)]
    records = read("chat.csv", "Date,Channel,Sender,Message\n" + "".join(lines))
    assert {record.thread for record in records} == {"a", "b"}
    assert texts("boiler") == ["the boiler broke", "oh no"]
    assert texts("boiler lunch", Scope(threads=("b",))) == ["lunch anyone", "yes"]


def test_rows_and_paragraphs_are_found_without_their_neighbours(read, search):
    read("spending.csv", "Date,Item,Cost\n2025-01-13,Tea,3\n2025-01-13,Boiler repair,90\n2025-01-13,Jam,2\n")
    read("notes.md", "Ring the school.\n\nThe boiler is under warranty.\n\nBuy stamps.\n")
    hits = search.hits("what about the boiler?")
    assert sum("oiler" in hit.record.text for hit in hits) == 2
    assert not any(word in hit.record.text for hit in hits for word in ("Tea", "Jam", "stamps"))


def test_the_very_words_come_first_then_every_keyword(chat, texts):
    chat("Bo: red, I think", "Ana: a door that is red", "Bo: and is it the red door or not?", "Ana: door door door")
    assert texts("red door")[:2] == ["and is it the red door or not?", "a door that is red"]
    assert texts("is it the red door or not")[0] == "and is it the red door or not?"


def test_the_named_sender_is_favoured_under_any_joined_name(chat, library, search):
    chat(
        "Ana Silva: I promise to paint",
        "20/01/2025",
        "Bo: I promise to cook",
        "27/01/2025",
        "+44 7700 900123: I promise to drive",
    )

    def senders(text):
        return [hit.record.sender for hit in search.hits(text)]

    assert senders("What did Ana promise?")[0] == "Ana Silva"
    Roster(library).join(["Ana Silva", "+44 7700 900123"], "Ana Silva")
    assert senders("What did Ana promise?")[2] == "Bo"
    Roster(library).set_me("Bo")
    assert senders("What did I promise?")[0] == "Bo"


def test_a_name_alone_gives_that_persons_latest_messages_then_mentions(chat, texts):
    chat("Zoë Hall: one", "Bo: thanks Zoe", "Bo: two", "20/01/2025", "Zoë Hall: three")
    assert texts("zoe") == ["three", "one", "thanks Zoe"]
    assert texts("", person="Zoë Hall") == texts("Zoe Hall", limit=2) == ["three", "one"]
    assert texts("") == texts("", person="Nobody") == []


def test_a_nickname_that_is_an_everyday_word_is_searched_as_a_word(chat, texts):
    chat("linux: hello", *(f"Bo: linux {n}" for n in range(9)))
    assert "linux" in texts("linux")[0]


@pytest.mark.parametrize(
    "when",
    [
        *("in May 2023", "on 14 May", "May 14th, 2023", "2023-05-14", "14/5/2023", "on the fourteenth of May"),
        *("im Mai", "a maggio", "в мае", "14 maja", "14 Mayıs 2023", "2023年5月", "5월 14일"),
    ],
)
def test_named_days_are_favoured(chat, search, when):
    chat(*(line for month in range(1, 10) for line in (f"14/0{month}/2023", "Ana: went swimming", "Bo: good")))
    assert search.hits(f"swimming {when}")[0].record.time.date() == date(2023, 5, 14)


@pytest.mark.parametrize(
    "text", ["may i march to room 31 13", "a gift for June", "Christmas last summer", "yesterday", "2000 km"]
)
def test_words_that_name_no_month_or_year_stay_words(text):
    assert named_days(text, range(2023, 2025)) == ([], text)


def test_a_date_without_a_year_is_read_in_each_year_of_the_records():
    days, rest = named_days("swim on 3 May", range(2023, 2025))
    assert days == [(date(year, 5, 3), date(year, 5, 3)) for year in (2023, 2024)]
    assert rest.split() == ["swim", "on"]


def test_common_words_give_way_but_a_filter_still_finds_them(chat, texts, monkeypatch):
    monkeypatch.setattr(reading, "_MOST_PLACES", 1)
    chat("Ana: umbrella", "20/01/2025", *SMALL_TALK)
    assert texts("weather umbrella") == ["umbrella"]
    assert len(texts("weather umbrella", Scope(start=date(2025, 1, 20)))) == 10


def test_a_filter_finds_its_few_among_many_better_hits(chat, texts):
    chat("Cy: a very long way to say weather", *SMALL_TALK * 20)
    assert texts("weather", person="Cy") == ["a very long way to say weather"]
    assert len(texts("weather", limit=1000)) == 601


@one_library
@given(st.text() | st.text("\"*^:()-+?'ANDOR 019年月\0\ud800ก"), st.booleans())
def test_any_text_is_accepted(chat, search, text, typing):
    chat("Ana: ก 2019 and", "Bo: 猫?")
    scores = [hit.score for hit in search.hits(text, typing=typing)]
    assert scores == sorted(scores, reverse=True)
    assert all(score > 0 for score in scores)


@one_library
@given(
    st.sampled_from(["weather", "Ana", "", "what did Bo say of the weather on 20 January?"]),
    st.builds(
        Scope,
        st.sampled_from([None, (), (1,), (2,)]),
        *[st.none() | st.dates(date(2025, 1, 12), date(2025, 1, 21))] * 2,
    ),
    st.sampled_from([None, "Ana", "Bo"]),
)
def test_filters_hold(chat, read, library, search, text, scope, person):
    if not library.sources():
        chat(*SMALL_TALK[:5], "14/01/2025", *SMALL_TALK[5:9], "20/01/2025", *SMALL_TALK[9:15])
        read("notes.md", "Ana likes the weather.")
    allowed = [record for record in library.records(scope) if person in (None, record.sender)]
    found = [hit.record for hit in search.hits(text, scope, 100, person)]
    assert all(record in allowed for record in found)
    if text == "weather":
        assert len(found) == len(allowed)


def test_in_real_channels_a_words_holders_come_before_their_neighbours(shared, library, search):
    import_paths(library, sorted((shared / "data" / "ubuntu-irc").glob("*.raw.txt"))[:2])
    spoken = [words(record.text) for record in library.records()]
    nicknames = set(words(" ".join(library.people())))
    for word in random.Random(1).sample(sorted({word for said in spoken for word in said} - nicknames), 60):
        holders = min(10, sum(word in said for said in spoken))
        assert all(word in words(hit.record.text) for hit in search.hits(word)[:holders]), word
