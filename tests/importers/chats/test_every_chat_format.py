"""What must hold of every sample."""

import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scratch_library import write, zipped

from qera_desktop.importers import import_paths
from qera_desktop.library import Library

SAMPLES = Path(__file__).parent / "samples"
EXPORTS = sorted(path.name for path in SAMPLES.iterdir())
SIDE_FILES = {"users", "user", "channels", "channel", "dms", "index", "group_info", "integration_logs", "rota"}
FILES = sorted(path for path in SAMPLES.rglob("*.*") if path.is_file() and path.stem not in SIDE_FILES)
CLOSED = [path for path in FILES if path.suffix in (".json", ".xml", ".html") and path.name != "data.json"]


def imported_alone(name, content):
    with tempfile.TemporaryDirectory() as folder, closing(Library(Path(folder, "library.db"))) as library:
        return import_paths(library, [write(Path(folder, "in", name), content)]), list(library.records())


def essence(records):
    return [(r.thread, r.time, r.sender, r.kind, r.text, r.fields, r.reply_to) for r in records]


def packed(name, change=bytes):
    paths = (path for path in (SAMPLES / name).rglob("*") if path.is_file())
    return zipped({f"outer/{path.relative_to(SAMPLES).as_posix()}": change(path.read_bytes()) for path in paths})


@pytest.mark.parametrize("name", EXPORTS)
def test_a_zip_saved_on_windows_reads_as_the_folder_does(sample, name):
    _, records = sample(name)
    content = packed(name, lambda data: b"\xef\xbb\xbf" + data.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
    assert essence(imported_alone("export.zip", content)[1]) == essence(records)


@pytest.mark.parametrize("name", EXPORTS)
def test_importing_again_adds_nothing(sample, drop, library, name):
    _, records = sample(name)
    [again] = drop("export.zip", packed(name)).imported
    assert (again.added, list(library.records())) == (0, records)


@pytest.mark.parametrize(
    ("name", "later"),
    [
        ("slack", "2024-05-02"),
        ("discord", "part 2"),
        ("messenger", "message_1"),
        ("telegram_html", "messages2"),
        ("chatgpt", "-001"),
    ],
)
def test_a_newer_export_adds_only_what_is_new(sample, drop, library, name, later):
    paths = [path for path in (SAMPLES / name).rglob("*.*") if later not in path.name]
    drop("older.zip", zipped({path.relative_to(SAMPLES).as_posix(): path.read_bytes() for path in paths}))
    old = {record.id: record.text for record in library.records()}
    imported, records = sample(name)
    assert (len(library.sources()), imported.already_there) == (1, len(old))
    assert imported.added > 0
    assert old.items() < {record.id: record.text for record in records}.items()


@given(st.sampled_from(CLOSED), st.floats(0.6, 1))
def test_a_cut_off_file_says_so_and_stores_nothing(path, share):
    data = path.read_bytes().rstrip()
    report, records = imported_alone(path.name, data[: int((len(data) - 1) * share)])
    assert ("cut off" in report.failed[0].reason, records) == (True, [])
