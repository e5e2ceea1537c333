import io
import json
from datetime import UTC, datetime
from decimal import Decimal

from hypothesis import given
from hypothesis import strategies as st
from scratch_library import zipped

from qera_desktop.importers.json_streams import Cursor


def entry(number, text="hi", **more):
    return {
        "id": number,
        "type": "message",
        "date_unixtime": str(1714557600 + number),
        "from": "Wren",
        "text": text,
    } | more


def chat(*entries, id=1, name="Beds"):
    return {"name": name, "type": "private_group", "id": id, "messages": list(entries)}


def test_json_keeps_what_each_message_carries(sample):
    imported, (added, link, answer, forward, photo, file, poll) = sample("telegram")
    assert (added.kind, added.sender, added.text) == ("system", None, "Wren added Tomás")
    assert added.time == datetime(2024, 5, 1, 10, 1, tzinfo=UTC)
    assert link.text == "Seeds are here!\nhttps://example.org/seeds"
    assert link.fields == {"reactions": [{"emoji": "👍", "count": 2, "by": ["Tomás"]}]}
    assert (answer.reply_to, answer.fields) == (link.id, {"edited": "2024-05-01T10:10:00+00:00"})
    assert (forward.reply_to, forward.fields) == (None, {"forwarded_from": "Site office"})
    assert (photo.sender, photo.fields) == ("Deleted Account", {"media": True})
    assert file.fields == {"attachments": ["rota.txt"]}
    assert poll.text == "Which bed?\n- North (votes: 2)"
    assert [skip.place for skip in imported.skipped] == ["message 7"]


def test_an_old_export_has_wall_clock_times_and_no_edits_in_1970(read):
    old = {"id": 1, "type": "message", "date": "2018-07-01T09:00:00", "edited": "1970-01-01T03:00:00", "from": "Wren"}
    [record] = read("result.json", json.dumps(chat(old | {"text": "hi"})))
    assert (record.time, record.fields) == (datetime(2018, 7, 1, 9), {})


def test_an_account_gives_a_source_for_each_chat_and_joins_a_chat_exported_alone(drop):
    drop("one/result.json", json.dumps(chat(entry(1))))
    account = {
        "about": "Here is the data you requested from Telegram.",
        "contacts": {"list": [{"first_name": "Somebody"}] * 5000},
        "chats": {"about": "", "list": [chat(entry(1), entry(2)), chat(id=3)]},
        "left_chats": {"list": [chat(entry(1), id=2, name="Old")]},
    }
    report = drop("result.json", json.dumps(account))
    assert [(i.source.name, i.added, i.already_there) for i in report.imported] == [("Beds", 1, 1), ("Old", 1, 0)]


def test_two_people_with_one_name_stay_two(read):
    records = read("result.json", json.dumps(chat(*(entry(n, from_id=f"user{n % 2}") for n in range(3)))))
    assert [record.sender for record in records] == ["Wren", "Wren (2)", "Wren"]


def test_telegrams_own_escape_for_control_characters_is_read(read):
    text = json.dumps(chat(entry(1, "bell@ in C:\\xfiles"))).replace("@", "\\x07")
    assert read("result.json", text)[0].text == "bell\x07 in C:\\xfiles"


def test_one_odd_message_is_reported_and_the_rest_are_read(drop):
    [imported] = drop("result.json", json.dumps(chat(entry(1), entry(2, date_unixtime="soon"), entry(3)))).imported
    assert (imported.added, [skip.place for skip in imported.skipped]) == (2, ["message 2"])


class Trickle(io.StringIO):
    def __init__(self, text, size):
        super().__init__(text)
        self.size = size

    def read(self, size):
        return super().read(min(size, self.size))


values = st.recursive(
    st.none() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text('\\x"u{},é🌱\n'),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=6,
)


@given(st.lists(values), st.integers(1, 40), st.sampled_from([None, 1]))
def test_the_cursor_reads_the_same_wherever_a_chunk_ends(items, size, indent):
    assert list(Cursor(Trickle(json.dumps(items, indent=indent), size)).values()) == json.loads(
        json.dumps(items), parse_float=Decimal
    )


def test_html_pages_are_one_chat_with_times_as_written(sample):
    imported, (first, joined, pinned, answer) = sample("telegram_html")
    assert imported.source.name == "Beans & peas"
    assert (first.time, first.text) == (datetime(2024, 7, 1, 12, 1), "Two rows\nof peas")
    assert first.fields == {"reactions": [{"emoji": "👍", "count": 1, "by": ["Tomás"]}]}
    assert (joined.sender, joined.fields) == ("Wren", {"forwarded_from": "Site office"})
    assert (pinned.kind, pinned.text) == ("system", "Wren pinned this message")
    assert (answer.sender, answer.reply_to, answer.fields) == ("Tomás", first.id, {"attachments": ["peas.jpg"]})


def test_an_export_in_both_forms_is_read_once(drop, samples):
    page = (samples / "telegram_html" / "messages.html").read_bytes()
    report = drop("both.zip", zipped({"result.json": json.dumps(chat(entry(1))), "messages.html": page}))
    assert [imported.source.name for imported in report.imported] == ["Beds"]
