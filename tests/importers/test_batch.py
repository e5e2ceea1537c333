import random
from threading import Event

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scratch_library import workbook, write, zipped

from qera_desktop.importers import import_paths, import_text
from qera_desktop.importers.archives import limits
from qera_desktop.library.ingest.staging import LONGEST_RECORD

CHAT = "13/01/2025, 10:00 - Ana: Dinner on Friday?\n13/01/2025, 10:01 - Bo: ok\n"
TABLE = "Date,Steps\n2025-01-13,4000\n"
PICTURE = b"\x89PNG\r\n\x1a\n" + random.Random(1).randbytes(3000)
EXPORT = {"chat.txt": CHAT, "logs/steps.csv": TABLE, "photo.png": PICTURE, "__MACOSX/._chat.txt": b"\0\5\x16\7"}


def nested(depth):
    return zipped({"chat.txt": CHAT}) if depth == 1 else zipped({"inner.zip": nested(depth - 1)})


def encrypted_zip():
    data = bytearray(zipped({"chat.txt": CHAT}))
    data[data.index(b"PK\1\2") + 8] |= 1
    return bytes(data)


@pytest.mark.parametrize("packing", ["folder", "zip", "zip in a zip"])
def test_folders_and_zips_behave_alike(library, tmp_path, packing):
    if packing == "folder":
        for name, content in EXPORT.items():
            write(tmp_path / "export" / name, content)
    else:
        write(tmp_path / "export", zipped(EXPORT if packing == "zip" else {"outer/export.zip": zipped(EXPORT)}))
    report = import_paths(library, [tmp_path / "export"])
    assert [(i.source.format, i.added, i.people) for i in report.imported] == [
        ("whatsapp", 2, ("Ana", "Bo")),
        ("csv", 1, ()),
    ]
    assert [skip.place.rpartition("/")[2] for skip in report.ignored] == ["photo.png"]
    assert not report.failed


BAD = {
    "empty.txt": (b"", "empty"),
    "blank.csv": (b"\xef\xbb\xbf \n", "empty"),
    "picture.txt": (PICTURE, "binary"),
    "paper.pdf": (b"%PDF-1.7\n1 0 obj\n", "PDF"),
    "msgstore.db.crypt14": (PICTURE[8:], "encrypted"),
    "locked.zip": (encrypted_zip(), "encrypted"),
    "cut.zip": (zipped(EXPORT)[:-40], "cut off"),
    "cut.xlsx": (workbook({"a": [["x"], [1]]})[:-40], "cut off"),
    "cut.json": ('[{"a": 1}, {"a": 2}, {"a"', "cut off"),
    "cut object.json": ('{"settings": {"a": 1', "cut off"),
    "cut.jsonl": ('{"a": 1}\n{"a": 2}\n{"a"', "line 3"),
    "cut.csv": ("Date,Payee,Amount\n2025-01-13,Shop,4\n2025-01-14,Sh", "cut off"),
    "quote.csv": ('Date,Payee\n2025-01-13,"Shop\n2025-01-14,Bar\n', "line 2"),
    "header.csv": ("Date,Payee\n", "no records"),
    "pictures.zip": (zipped({"photo.png": PICTURE}), "no chat"),
    "deep.zip": (nested(limits.DEEPEST_ZIP + 1), "nested"),
    "bomb.zip": (zipped({"zeros.txt": b"0" * (limits.ALWAYS_UNPACKED + 1)}), "times its size"),
    "corner.xlsx": (workbook({"a": '<row><c><v>1</v></c></row><row><c r="XFD999999"><v>1</v></c></row>'}), "memory"),
    "line.txt": ("word " * (LONGEST_RECORD // 4), "limit"),
    "wide.csv": ((",".join("x" * (limits.MOST_COLUMNS + 1)) + "\n") * 2, "columns"),
    "brackets.json": ("[" * 5000 + "]" * 5000, "nested"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_names_its_cause_and_stops_no_other(library, tmp_path, name):
    content, cause = BAD[name]
    report = import_paths(library, [write(tmp_path / name, content), write(tmp_path / "chat.txt", CHAT)])
    [failure] = report.failed
    assert failure.name.startswith(name)
    assert cause in failure.reason
    assert [source.name for source in library.sources()] == ["chat"]
    assert library.db["records"].count == 2


def test_a_missing_path_is_a_failure(library, tmp_path):
    assert "no such file" in import_paths(library, [tmp_path / "gone.txt"]).failed[0].reason


def test_too_many_files_are_refused(drop, monkeypatch):
    monkeypatch.setattr(limits, "MOST_FILES", 3)
    assert "more than 3 files" in drop("many.zip", zipped({f"{n}.txt": CHAT for n in range(5)})).failed[0].reason


def test_a_zip_path_cannot_escape(drop, tmp_path):
    assert drop("a.zip", zipped({"../../escaped.txt": CHAT})).imported
    assert not list(tmp_path.parent.rglob("escaped.txt"))


def test_progress_rises_to_the_whole(drop):
    calls = []
    drop("chat.txt", CHAT * 8000, on_progress=lambda *call: calls.append(call))
    assert len(calls) > 1
    assert calls == sorted(calls)
    assert calls[-1] == ("chat.txt", len(CHAT) * 8000, len(CHAT) * 8000)


@pytest.mark.parametrize("share", [0.1, 1])
def test_a_stop_rolls_back_the_source_under_way(drop, library, share):
    stop = Event()
    report = drop(
        "chat.txt", CHAT * 8000, stop=stop, on_progress=lambda _, done, total: done >= total * share and stop.set()
    )
    assert (report.stopped, report.imported, library.db["records"].count) == (True, (), 0)
    assert drop("chat.txt", CHAT).imported


def test_other_text_becomes_notes_and_says_so(library):
    [imported] = import_text(library, "Packing\nboots\n\n\n" + "A long sentence goes on. " * 200, "Trip").imported
    first, *rest = library.records()
    assert "notes" in imported.notes[0]
    assert (first.text, first.kind, rest[0].place) == ("Packing\nboots", "entry", "line 5")
    assert " ".join(record.text for record in rest) == ("A long sentence goes on. " * 200).strip()
    assert max(len(record.text) for record in rest) < 2000


def test_an_accent_far_into_a_plain_file_is_read_right(read):
    assert read("t.txt", ("plain words\n\n" * 9000 + "Das Café in München").encode("cp1252"))[-1].text.endswith(
        "München"
    )


@pytest.mark.parametrize("locale", ["en_GB", "pl_PL"])
@pytest.mark.parametrize(
    ("encoding", "payee"),
    [
        ("cp1250", "Żabka Łódź, opłata za usługę"),
        ("cp1251", "Оплата услуг"),
        ("cp1252", "Crème fraîche à Orléans"),
        ("cp1254", "Şişli mağaza alışverişi"),
        ("cp1257", "Mokėjimas už šildymą, įmoka"),
        ("cp932", "コンビニで買い物"),
    ],
)
def test_a_code_page_is_read_whatever_the_systems_language(read, monkeypatch, locale, encoding, payee):
    monkeypatch.setenv("LC_ALL", f"{locale}.UTF-8")
    assert read("t.csv", f"Date;Payee\n2025-01-13;{payee}\n".encode(encoding))[0].fields["Payee"] == payee


def test_amounts_are_numbers_where_the_currency_is_written_in_a_code_page(read):
    rows = "".join(f"2025-01-{day};Żabka Łódź;{day},50 zł\n" for day in range(13, 20))
    assert read("t.csv", f"Data;Opis;Kwota\n{rows}".encode("cp1250"))[0].fields["Kwota"] == 13.5


@pytest.mark.parametrize("opening", ["```json", "\n```", "~~~JSON"])
def test_json_in_a_markdown_fence_is_read_as_json(library, opening):
    text = f'{opening}\n[{{"date": "2025-01-13", "steps": 4000}}]\n{opening.strip()[:3]}\n'
    import_text(library, text, "Pasted")
    assert [record.fields["steps"] for record in library.records()] == [4000]


def test_json_below_a_comment_is_read_as_json(read):
    assert read("a.json", '// from the watch\n[{"date": "2025-01-13", "steps": 4000}]')[0].fields["steps"] == 4000


def test_a_note_that_begins_and_ends_with_fenced_json_keeps_its_words(library):
    import_text(library, '```json\n{"a": 1}\n```\n\nThat became:\n\n```json\n{"a": 2}\n```\n', "Pasted")
    assert "That became:" in [record.text for record in library.records()]


PIECES = [
    CHAT,
    TABLE,
    *'\n\n,,;\t"[]{}: ',
    "13/01/2025",
    "10:00",
    " - ",
    "1.200",
    "Total",
    '{"a":',
    "1e999",
    "\u200e",
    "é",
]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(st.lists(st.sampled_from(PIECES)).map("".join) | st.binary(), st.sampled_from(["a.txt", "a.csv", "a.json"]))
def test_any_input_gives_records_or_a_clear_error(drop, library, content, name):
    before = library.count()
    report = drop(name, content)
    assert bool(report.imported) != bool(report.failed)
    assert library.count() == before + sum(imported.added for imported in report.imported)
    assert not any("fault in QERA" in failure.reason for failure in report.failed)
