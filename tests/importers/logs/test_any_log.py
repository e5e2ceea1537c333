"""What holds for each of the log, mail and transcript formats."""

import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from log_samples import SAMPLES
from scratch_library import write, zipped

from qera_desktop.importers import import_paths
from qera_desktop.library import Library


def imported(name, content):
    with tempfile.TemporaryDirectory() as folder, closing(Library(Path(folder, "library.db"))) as library:
        report = import_paths(library, [write(Path(folder, name), content)])
        return report, [(r.time, r.sender, r.text, r.fields) for r in library.records()]


@pytest.mark.parametrize("name", SAMPLES)
def test_importing_again_adds_nothing(drop, name):
    first, second = drop(name, SAMPLES[name]), drop(name, SAMPLES[name])
    assert first.imported[0].source.format not in ("notes", "csv", "json")
    assert [(again.source.id, again.added) for again in second.imported] == [(i.source.id, 0) for i in first.imported]


@pytest.mark.parametrize("name", SAMPLES)
def test_a_zip_windows_line_ends_and_a_byte_order_mark_change_nothing(name):
    text = SAMPLES[name]
    resaved = "\ufeff" + text.replace("\r\n", "\n").replace("\n", "\r\n")
    assert imported("all.zip", zipped({f"outer/{name}": resaved}))[1] == imported(name, text)[1]


@pytest.mark.parametrize(
    ("name", "length"),
    [
        *((name, -20) for name in SAMPLES if name.endswith((".xml", ".ics", ".json", ".html", ".mbox", ".eml"))),
        ("film.srt", -25),
    ],
)
def test_a_cut_off_file_names_the_cause(name, length):
    report, records = imported(name, SAMPLES[name][:length])
    assert "cut off" in report.failed[0].reason
    assert not records
