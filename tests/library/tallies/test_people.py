"""Joining senders, and what tallies then count."""

from datetime import date, datetime

import msgspec
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from qera_desktop.errors import QeraError
from qera_desktop.library.ingest.staging import NewRecord
from qera_desktop.library.people.roster import Roster, who_is_who
from qera_desktop.library.people.similar_names import alike
from qera_desktop.library.tallies import run_query, tally_record_ids
from qera_desktop.library.tallies.query import During, Key, Query, SentBy, Tally
from qera_desktop.records import People, Scope, Window

PHONE = "+49 170 1234567"
SENDERS = ["Ana Silva", "Bjørn", "Me", "ana.silva", PHONE, "Zoë"]


def said(*senders, month=3, thread=None):
    return [
        NewRecord(f"{sender} {at}", datetime(2025, month, 1 + at), sender, "message", thread=thread)
        for at, sender in enumerate(senders)
    ]


@pytest.fixture
def roster(library, add):
    add(library, "family", said("Ana Silva", "Ana Silva", "Bjørn", "Bjørn", "Bjørn", "Me"), shape="chat")
    add(library, "work", said("ana.silva", PHONE, thread="a") + said("Zoë", "Zoë", month=5, thread="b"), shape="chat")
    return Roster(library)


def count(library, *names, scope=None):
    return run_query(library, scope or Scope(), Query("count", filters=(SentBy(names),)))


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("ana  SILVA ", "Ana Silva"),
        ("bjorn", "Bjørn"),
        ("zoe", "Zoë"),
        ("+491701234567", PHONE),
        ("0049 (0) 170-123 45 67", PHONE),
        ("0170/1234567", PHONE),
        ("\u202a+49\u00a0170\u20111234567\u202c", PHONE),
    ],
)
def test_a_name_is_found_however_it_is_typed(roster, typed, name):
    assert roster.find(typed).name == name


def test_an_ambiguous_or_unknown_name_is_refused_with_the_candidates(roster, library, add):
    add(library, "club", said("Zoe"), shape="chat")

    assert roster.find("Zoe").name == "Zoe"
    with pytest.raises(QeraError, match='"Zoë" or "Zoe"'):
        roster.set_me("zoe")
    with pytest.raises(QeraError, match="Nobody"):
        roster.find("+44 170 1234567")


def test_a_join_takes_the_fullest_name_and_counts_everywhere(roster, library):
    ana = roster.join([PHONE, "ana.silva", "Ana Silva"])
    ranked = run_query(library, Scope(), Query("count", group=Key("sender"), rank="most"))

    assert (ana.name, ana.records, ana.sources) == ("Ana Silva", 4, ("family", "work"))
    assert library.people() == {"Ana Silva": 4, "Bjørn": 3, "Zoë": 2, "Me": 1}
    assert library.people(Scope(threads=("a",))) == {"Ana Silva": 2}
    assert ranked.figure == "Ana Silva (4 messages)"
    assert ranked.notes == (f"Joined names count as one person: Ana Silva (as Ana Silva, {PHONE} and ana.silva).",)
    assert count(library, "ANA.SILVA").description == "Count of messages, sent by Ana Silva, 4 messages"
    assert not count(library, "Zoë").notes


def test_a_name_that_is_somebody_elses_cannot_be_given(roster):
    roster.rename("Zoë", "Boss")
    for name in ("bjørn", "Zoë", "BOSS"):
        with pytest.raises(QeraError, match="somebody else"):
            roster.rename(PHONE, name)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(st.permutations(SENDERS), st.integers(2, 5), st.sampled_from([None, "Boss"]), st.sampled_from(SENDERS))
def test_separating_undoes_any_join_and_leaves_me_who_i_was(roster, library, order, size, name, me):
    roster.set_me(me)
    before = roster.all()
    roster.join(order[:size], name)
    assert roster.find(me).is_me
    for sender in order[: size - 1]:
        roster.separate(sender)

    assert roster.all() == before
    assert who_is_who(library) == People({me: me}, me)


def test_separating_the_sender_whose_name_the_person_has_renames_the_rest(roster):
    roster.set_me(roster.join(["Ana Silva", "ana.silva", PHONE]).name)

    assert [(p.name, p.is_me, p.records) for p in roster.separate("Ana Silva")] == [
        ("Ana Silva", True, 2),
        ("ana.silva", False, 2),
    ]


def test_a_later_sender_of_a_given_name_belongs_to_that_person_until_separated(roster, library, add):
    roster.rename(PHONE, "Mum")
    add(library, "club", said("Mum"), shape="chat")

    assert count(library, "Mum").value == 2
    assert {person.name for person in roster.separate("Mum")} == {"Mum", PHONE}


def test_a_saved_tally_shows_the_rows_behind_its_figure_whatever_is_joined_later(roster, library):
    by_sender = Query("count", group=Key("sender"))
    alone = count(library, "Ana Silva")
    roster.join(["Ana Silva", PHONE], "Boss")
    saved = [count(library, "Boss"), run_query(library, Scope(), by_sender)]
    named, grouped = msgspec.json.decode(msgspec.json.encode(saved), type=list[Tally])
    roster.separate("Boss")
    roster.join(["Bjørn", "Ana Silva"], "Boss")

    assert len(tally_record_ids(library, alone)) == 2
    assert tally_record_ids(library, named) == tally_record_ids(library, grouped, "Boss")
    assert [record.sender for record in library.get(tally_record_ids(library, named))] == ["Ana Silva"] * 2 + [PHONE]


def test_a_tally_holds_no_sender_of_another_source(roster, library):
    roster.join(["Ana Silva", PHONE])

    assert PHONE not in repr(count(library, "Ana Silva", scope=Scope((1,))))


@pytest.mark.parametrize(
    ("name", "left"), [(None, "ana.silva"), ("Ana Silva", "ana.silva"), ("Boss", "Boss"), ("Ana", "Ana")]
)
def test_a_removed_source_leaves_me_and_no_name_of_its_own(roster, library, name, left):
    roster.set_me("Ana Silva")
    roster.join(["Ana Silva", "ana.silva", PHONE], name)
    roster.join(["Bjørn", "Zoë"], "Uncle Bjorn")
    library.remove(1)

    assert who_is_who(library) == People({"ana.silva": left, PHONE: left}, left)


def test_suggestions_are_only_offered(roster, library):
    assert [one.names for one in roster.suggestions()] == [("Me",), ("Ana Silva", "ana.silva")]
    assert who_is_who(library) == People()
    roster.set_me("Zoë")
    roster.join(["Ana Silva", "ana.silva"])
    assert [one.names for one in roster.suggestions()] == [("Zoë", "Me")]


@pytest.mark.parametrize(
    ("one", "other", "likely"),
    [
        ("José", "JOSE", True),
        ("Ana Silva", "Ana", True),
        ("Ana Silva", "AnaSilva", True),
        ("Ana Silva", "asilva", True),
        ("Ana Silva", "ana.silva@example.org", True),
        ("+1 (555) 010-9999", "5550109999", True),
        ("+44 7700 900123", "07700900123", True),
        ("+44 7700 900123", "+33 7700 900123", False),
        ("Ana Silva", "Ana Souza", False),
        ("Alex", "Alex (2)", False),
        ("info@example.org", "info@example.com", False),
        ("राम", "रमा", False),
        ("🙂", "🎉", False),
    ],
)
def test_which_names_look_like_one_persons(one, other, likely):
    assert bool(list(alike({one: {1}, other: {2}}))) == likely


def test_a_first_name_beside_a_full_name_in_one_chat_is_somebody_else():
    assert not list(alike({"Ana": {1}, "Ana Silva": {1, 2}}))


def test_the_scopes_threads_limit_a_tally_its_description_and_its_coverage(roster, library):
    scope, may = Scope(threads=("a",)), During((Window(date(2025, 5, 1), date(2025, 5, 31)),))
    least = run_query(library, scope, Query("count", group=Key("sender"), rank="least"))

    assert run_query(library, scope, Query("count")).description == (
        "Count of messages, within the chosen thread (a), 2 messages"
    )
    assert {group.label for group in least.groups} == {"ana.silva", PHONE}
    assert run_query(library, scope, Query("count", filters=(may,))).figure == (
        "May 2025 is outside the data, which covers 1-2 March 2025"
    )
    with pytest.raises(QeraError, match="chosen threads"):
        run_query(library, Scope((1,), threads=("a",)), Query("count"))
