import pytest


@pytest.fixture(autouse=True)
def chats(qera, tmp_path):
    for name, senders in {
        "family": ["Ána Silva", "Ána Silva", "Tom"],
        "work": ["ana.silva", "+49 170 1234567"],
    }.items():
        path = tmp_path / f"{name}.txt"
        path.write_text("".join(f"20/03/2025, 10:0{at} - {who}: {name}\n" for at, who in enumerate(senders)), "utf-8")
        assert qera("import", path).status == 0


def test_people_are_listed_with_their_sources(qera):
    listed = qera("people")

    assert listed.out.splitlines()[1].split() == ["Ána", "Silva", "2", "family"]
    assert "qera people me NAME" in listed.err


def test_a_join_is_undone_by_separating(qera):
    before = qera("people", "--json").objects
    assert "4 messages" in qera("people", "join", "ANA SILVA", "ana.silva", "0170-1234567", "--as", "Boss").out
    boss = qera("people", "--json").objects[0]

    assert (boss["name"], boss["records"], boss["sources"]) == ("Boss", 4, ["family", "work"])
    assert [sender["name"] for sender in boss["senders"]] == ["Ána Silva", "+49 170 1234567", "ana.silva"]
    assert qera("people", "separate", "boss").status == 0
    assert qera("people", "--json").objects == before


def test_me_is_set_shown_and_cleared(qera):
    assert qera("people", "me", "tom").out == qera("people", "me").out == "You are Tom (1 message).\n"
    assert "Tom (you)" in qera("people").out
    assert qera("people", "me", "--clear").out == "Nobody is marked as you.\n"


def test_suggestions_are_listed_and_a_name_stays_text(qera):
    assert [one["names"] for one in qera("people", "suggest", "--json").objects] == [["Ána Silva", "ana.silva"]]
    assert "\x1b" not in qera("people", "rename", "Tom", "T\x1b[2Jom").out + qera("people").out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["me", "silva"], 'Did you mean "Ána Silva" or "ana.silva"?'),
        (["me", "Tom", "--clear"], "either"),
        (["join", "Tom"], "two or more"),
        (["join", "Tom", "tom"], "one person already"),
        (["join", "Tom", "ana.silva", "--as", ""], "needs a name"),
        (["separate", "Tom"], "not joined"),
    ],
)
def test_a_mistake_is_one_clear_line(qera, arguments, words):
    assert words in qera("people", *arguments).error
