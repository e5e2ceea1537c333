"""Whatever a file of any format has become, it gives records or a clear error."""

import io
import json
import tempfile
import zipfile
from contextlib import closing
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from log_samples import SAMPLES
from scratch_library import workbook, write, zipped

from qera_desktop.importers import import_paths, registry
from qera_desktop.importers.archives.zips import open_zip
from qera_desktop.importers.chats import sigtop, whatsapp
from qera_desktop.library import Library

HERE = Path(__file__).parent
CHAT = "13/01/2025, 10:00 - Ana: Dinner on Friday?\n13/01/2025, 10:01 - Bo: <Media omitted>\n"
ALONE = {
    **SAMPLES,
    "chat.txt": CHAT,
    "chat.zip": zipped({"chat.txt": CHAT}),
    "chat.db": (HERE / "reported" / "imessage_text_only_in_blob.db").read_bytes(),
    "bank.csv": 'Date;Time;Payee;Amount (EUR)\n13.01.2025;10:00;"A";1.200,50\n14.01.2025;1:30;B;3\nTotal;;;1.203,50\n',
    "steps.json": '{"days": [{"date": "2025-01-13", "value": {"steps": 4, "laps": [1.5]}}, {"date": "2025-01-14"}]}',
    "costs.xlsx": workbook({"a": [["Date", "Cost"], [("date", 45000), 6.5]]}),
    "trip.txt": "Packing\n\nboots and a map\n",
}
EXPORTS = {name: {name: data.encode() if isinstance(data, str) else data} for name, data in ALONE.items()} | {
    export.name: {str(p.relative_to(export.parent)): p.read_bytes() for p in sorted(export.rglob("*")) if p.is_file()}
    for export in sorted((HERE / "chats" / "samples").iterdir())
}
INSERTS = [b"", *b'\n \0 \xff " - < & : null 1e999 nan 0001 9999 \xc2\xb2'.split(b" "), b"9" * 30]
ODD_VALUES = [None, "", "x", -1, 1e30, 10**30, True, [], [1], [[]], [{}], {}, {"a": 1}, "\ud83d"]


def outcome(files):
    with tempfile.TemporaryDirectory() as home, closing(Library(Path(home, "library.db"))) as library:
        for name, content in files.items():
            write(Path(home, "in", name), content)
        report = import_paths(library, Path(home, "in").iterdir())
        records = list(library.records())
    assert records or report.failed
    assert len(records) == sum(imported.added for imported in report.imported)
    assert msgspec.json.encode(report), "all of it can be shown"
    assert not [failure for failure in report.failed if "fault in QERA" in failure.reason]
    return report


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def documents(files):
    for name, content in files.items():
        try:
            yield name, json.loads(content)
        except ValueError:
            continue


def test_the_samples_reach_every_format_and_no_entry_of_theirs_is_misread(monkeypatch):
    reached, recognise = set(), registry.recognise

    def watched(file):
        found = recognise(file)
        reached.add(found and registry.FORMATS[found[0]])
        return found

    monkeypatch.setattr(registry, "recognise", watched)
    reports = [outcome(files) for files in EXPORTS.values()]
    assert reached >= set(registry.FORMATS)
    assert not [report.failed for report in reports if report.failed]
    assert "not laid out" not in str(reports)


@pytest.mark.parametrize("export", EXPORTS)
@settings(max_examples=10)
@given(data=st.data())
def test_damaged_bytes_give_records_or_a_clear_error(export, data):
    name, content = data.draw(st.sampled_from(list(EXPORTS[export].items())))
    start = data.draw(st.integers(0, len(content)))
    end = data.draw(st.sampled_from([start, start + 1, start + 12, len(content)]))
    noise = data.draw(st.sampled_from(INSERTS) | st.binary(max_size=4))
    outcome(EXPORTS[export] | {name: content[:start] + noise + content[end:]})


@pytest.mark.parametrize("export", [export for export, files in EXPORTS.items() if any(documents(files))])
@settings(max_examples=15)
@given(data=st.data())
def test_json_of_another_shape_gives_records_or_a_clear_error(export, data):
    name, *whole = data.draw(st.sampled_from(list(documents(EXPORTS[export]))))
    spots = list(places(whole))
    holder, key = spots[data.draw(st.integers(0, len(spots) - 1))]
    holder[key] = data.draw(st.sampled_from(ODD_VALUES))
    outcome(EXPORTS[export] | {name: json.dumps(whole[0])})


MISSHAPEN = {
    "messenger.json": '{"participants": [1], "thread_path": "a", "messages": []}',
    "no messages.json": '{"participants": [], "thread_path": "a"}',
    "chatgpt.json": '[{"mapping": {"a": {"parent": [], "message": 1}}}]',
    "claude.json": '[{"uuid": "a", "chat_messages": ["x"]}]',
    "reddit.json": '[{"kind": "Listing", "data": {"children": [{"kind": "t3"}]}}]',
    "discord.json": '{"guild": true, "channel": {"id": 1}, "messages": []}',
}


@pytest.mark.parametrize("name", MISSHAPEN)
def test_an_export_that_departs_from_its_layout_says_so(name):
    assert "not laid out" in outcome({name: MISSHAPEN[name]}).failed[0].reason


FOUND_BY_FUZZING = {
    "no columns.json": "[[]]",
    "half an emoji.json": '[{"a": [1, "\\ud83d"]}]',
    "half in a name.json": '[{"time": "2025-01-13", "sender": "A\\ud83d", "text": "hi", "b\\ud83d": "x"}]',
    "half.json": '{"id": "\\ud83d", "messages": [{"type": "message", "date": "2025-01-13", "from": "\\ud83d"}]}',
    "first moment.json": '[{"ts": "0001-01-01T00:00:00+01:00", "ms_played": 1}]',
    "aeons.xlsx": workbook({"a": [["Time"], [("duration", 10**10)], [("date", -(10**10))]]}),
    "wide space.csv": "Steps\n\u2002\n",
    "not a number.xlsx": workbook({"a": [["Cost"], [float("nan")], [float("inf")]]}),
}


@pytest.mark.parametrize("name", FOUND_BY_FUZZING)
def test_rare_values_give_records_or_a_clear_error(name):
    outcome({name: FOUND_BY_FUZZING[name]})


def test_a_name_in_a_zip_that_is_falsely_marked_as_utf8_is_damage():
    data = zipped({"é.xml": "x"}).replace("é".encode(), b"\xde!")
    with pytest.raises(zipfile.BadZipFile):
        open_zip(lambda: io.BytesIO(data), 0, len(data))


def test_a_length_that_damage_has_made_huge_is_not_blamed_on_the_memory():
    assert "damaged" in outcome({"chat.db": (HERE / "fuzzed" / "endless_cell.db").read_bytes()}).failed[0].reason


@pytest.mark.parametrize("space", ["\xa0", "\u3000"])
def test_a_row_of_unusual_spaces_is_empty(space):
    rows = f"Date,Steps\n2025-01-13,4\n{space},{space}\n2025-01-14,5\n"
    assert outcome({"steps.csv": rows}).imported[0].added == 2


@pytest.mark.parametrize(
    ("module", "part", "export"),
    [(whatsapp, "read_body", "chat.txt"), (whatsapp, "_layout", "chat.txt"), (sigtop, "_divide", "sigtop")],
)
def test_a_readers_own_fault_is_called_one_and_stops_no_other_file(
    library, tmp_path, monkeypatch, module, part, export
):
    original = getattr(module, part)

    def faulty(first, *rest):
        return original(first, *rest) if getattr(first, "name", "") == "bank.csv" else {}["private words"]

    monkeypatch.setattr(module, part, faulty)
    files = EXPORTS[export] | EXPORTS["bank.csv"]
    report = import_paths(library, [write(tmp_path / name, content) for name, content in files.items()])
    [failure] = report.failed
    assert "fault in QERA (KeyError" in failure.reason
    assert "private" not in failure.reason
    assert [source.name for source in library.sources()] == ["bank"]
