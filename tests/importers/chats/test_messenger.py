import json
from datetime import UTC, datetime

from scratch_library import zipped

from qera_desktop.importers import import_paths


def test_parts_are_one_thread_oldest_first_with_their_text_repaired(sample):
    imported, (first, call, photo, like, unsent) = sample("messenger")
    assert (imported.source.name, first.sender, first.text) == ("Åsa", "Åsa", "Et voilà")
    assert first.time == datetime(2024, 5, 1, 10, tzinfo=UTC)
    assert first.fields == {"reactions": [{"emoji": "❤", "count": 1, "by": ["Wren"]}]}
    assert (call.text, call.fields) == ("Déjà vu", {"call": True})
    assert (photo.fields, like.kind, unsent.fields) == ({"attachments": ["7.jpg"]}, "system", {"deleted": True})


def test_parts_dropped_together_without_their_folder_are_one_thread(samples, library):
    [imported] = import_paths(library, sorted((samples / "messenger").iterdir())).imported
    assert imported.added == 5


def test_each_thread_of_an_inbox_is_a_source_and_one_seconds_messages_keep_their_order(drop, library):
    def thread(name):
        messages = [{"sender_name": name, "timestamp_ms": 1714557600000 + n, "content": str(n)} for n in (2, 1)]
        return json.dumps({"participants": [{"name": name}], "messages": messages, "title": name})

    report = drop("meta.zip", zipped({f"inbox/{name}/message_1.json": thread(name) for name in ("Ode", "Wren")}))
    assert [imported.source.name for imported in report.imported] == ["Ode", "Wren"]
    assert [record.text for record in library.records()] == ["1", "2", "1", "2"]


def test_an_encrypted_chat_has_its_own_layout(sample):
    imported, records = sample("messenger_encrypted")
    assert imported.source.name == "Tomás"
    assert [(r.sender, r.text) for r in records] == [("Wren", "Key is under the pot"), ("Tomás", "[attached: 1.jpeg]")]


def test_a_page_gives_wall_clock_times_oldest_first(sample):
    _, (first, second) = sample("messenger_html")
    assert (first.time, first.sender, first.text) == (datetime(2024, 5, 1, 13, 5), "Wren", "Key is under\nthe pot")
    assert second.text == "Found it"
    assert second.fields == {"attachments": ["2.jpg"], "reactions": [{"emoji": "❤", "count": 1, "by": ["Wren"]}]}


def test_a_page_with_the_older_class_names(read):
    box = '<div class="pam uiBoxWhite"><div class="_2lek _2lel">Wren</div><div class="_2let"><div>hi</div></div>'
    [record] = read("message_1.html", f'<html>{box}<div class="_3-94 _2lem">Sep 13, 2020, 2:26 PM</div></div></html>')
    assert (record.time, record.sender, record.text) == (datetime(2020, 9, 13, 14, 26), "Wren", "hi")
