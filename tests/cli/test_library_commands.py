import os
import subprocess
import sys

import pytest

from qera_desktop import Assistant, Scope, example
from qera_desktop.importers.report import ImportReport

CHAT, HOURS = example.PATHS
QERA = [sys.executable, "-m", "qera_desktop"]


@pytest.fixture
def imported(qera):
    assert qera("import", CHAT, HOURS).status == 0
    return [source["id"] for source in qera("sources", "--json").objects]


def test_the_import_summary_gives_format_records_people_and_dates(qera):
    status, out, err = qera("import", CHAT)
    assert (status, err) == (0, "")
    for fact in ("WhatsApp", "59 records added", "Nadia Okafor", "2026-03-14 to 2026-04-13"):
        assert fact.lower() in out.lower()
    assert "Note" not in out
    assert "0 records added, 59 already there" in qera("import", CHAT).out


def test_a_failed_file_does_not_stop_the_others(qera, tmp_path):
    result = qera("import", tmp_path / "missing.txt", HOURS)
    assert "missing.txt" in result.error
    assert "12 records added" in result.out
    assert [source["records"] for source in qera("sources", "--json").objects] == [12]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_standard_input_is_read_as_a_file_would_be_and_not_kept(qera, home, encoding):
    assert qera("import", "-", stdin=CHAT.read_text(encoding="utf-8").encode(encoding)).status == 0
    assert len(qera("records", "--json").objects) == 59
    assert not list(home.rglob("Standard input"))


@pytest.mark.parametrize(
    ("options", "day", "amount"),
    [
        (["--date-order", "dmy", "--decimal-mark", ","], "2026-04-03", 1.25),
        (["--date-order", "mdy", "--decimal-mark", "."], "2026-03-04", 1250),
    ],
)
def test_options_settle_what_a_file_cannot(qera, options, day, amount):
    qera("import", "-", *options, stdin=b"Date;Shop;Amount\n03/04/2026;Bakery;1,250\n05/06/2026;Market;2,500\n")
    first, _ = qera("records", "--json").objects
    assert (first["time"][:10], first["fields"]["Amount"]) == (day, amount)


def test_a_stopped_import_is_not_reported_as_done(qera, monkeypatch):
    monkeypatch.setattr(Assistant, "import_paths", lambda *arguments, **options: ImportReport(stopped=True))
    assert qera("import", CHAT) == (130, "", "")


def test_a_query_in_another_encoding_is_still_answered(qera, imported):
    assert qera("search", "courgettes caf\udce9", "--json").objects[0]["hits"]


def test_sources_and_records_have_their_keys_in_json(qera, imported):
    assert all({"id", "name", "format", "records"} <= set(source) for source in qera("sources", "--json").objects)
    records = qera("records", "--json").objects
    assert [record["source"] for record in records] == [imported[0]] * 59 + [imported[1]] * 12
    assert all({"id", "source", "thread", "time", "sender", "kind", "text", "fields"} <= set(each) for each in records)
    assert (records[2]["time"], records[2]["sender"]) == ("2026-03-14T09:04:00", "Nadia Okafor")


def test_records_are_narrowed_by_source_and_days_and_hold_json_numbers(qera, imported):
    records = qera("records", "--json", "--source", imported[1], "--from", "2026-03-21", "--to", "2026/3/22").objects
    assert [record["fields"]["Hours"] for record in records] == [5, 3.5, 2]


def test_search_answers_each_line_of_standard_input(qera, imported):
    lines = qera("search", "-", "--json", "--limit", 1, stdin='courgettes\r\n\n"zzz AND (é\n'.encode()).objects
    assert [line["query"] for line in lines] == ["courgettes", "", '"zzz AND (é']
    assert [hit["sender"] for hit in lines[0]["hits"]] == ["Sam Delgado"]
    assert "2026-03-17 19:26  Sam Delgado: Anything but courgettes" in qera("search", "courgettes").out


def test_a_source_is_renamed_unless_the_name_is_blank(qera, imported):
    assert qera("sources", "rename", imported[0], " Plot\n14 ").out == f'Source {imported[0]} is now "Plot 14".\n'
    assert "needs a name" in qera("sources", "rename", imported[0], " ").error
    assert qera("sources", "--json").objects[0]["name"] == "Plot 14"


def test_removing_says_what_would_go_and_needs_yes(qera, imported):
    with Assistant() as assistant:
        assistant.conversations.add(None, "Who paid?", Scope(), imported, "{}")
    assert "Who paid?" in qera("remove", imported[0]).error
    assert [each["title"] for each in qera("conversations", "--json").objects] == ["Who paid?"]
    assert "Who paid?" in qera("conversations").out
    assert qera("remove", imported[0], "--yes").status == 0
    assert [source["id"] for source in qera("sources", "--json").objects] == imported[1:]
    assert qera("conversations", "--json").objects == []


def test_imported_text_is_neither_markup_nor_an_escape(qera, tmp_path):
    chat = tmp_path / "[bold]chat.txt"
    chat.write_text("14/03/2026, 09:04 - [red]Ana: hi [/b] \x1b[2J there\n14/03/2026, 09:05 - Ben: ok\n")
    results = [qera("import", chat), qera("sources"), qera("records"), qera("search", "hi")]
    assert "[bold]chat" in results[1].out
    assert "[red]Ana: hi [/b]" in results[2].out
    assert not any("\x1b" in result.out + result.err for result in results)


def test_output_is_utf_8_whatever_the_locale(imported):
    run = subprocess.run([*QERA, "records"], env=os.environ | {"PYTHONIOENCODING": "ascii"}, capture_output=True)
    assert "ours 🌱" in run.stdout.decode()


@pytest.mark.parametrize("arguments", [["records"], ["records", "--json"], ["sources"]])
def test_a_closed_pipe_is_quiet(imported, arguments):
    reader, writer = os.pipe()
    os.close(reader)
    run = subprocess.run([*QERA, *arguments], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert run.stderr == b""
