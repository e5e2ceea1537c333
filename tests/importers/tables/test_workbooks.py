import struct
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from threading import Event

import psutil
import pytest
from old_workbooks import compound_file, xls, xls_record
from processes import has_ended, wait_for
from scratch_library import workbook, write, zipped

from qera_desktop.importers import import_paths
from qera_desktop.importers.tables.workbook_reader import FLAG

ROWS = [["Date", "Cost"], ["2025-01-13", 6.5], ["2025-01-14", 3]]


def ods():
    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    rows = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in ROWS)
    table = f'<office:spreadsheet><table:table table:name="Costs">{rows}</table:table></office:spreadsheet>'
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:document-content><office:body>{table}</office:body></office:document-content>",
        }
    )


def old_workbook(before=b""):
    def cell(y, x, value):
        if isinstance(value, str):
            return xls_record(0x204, struct.pack("<4HB", y, x, 0, len(value), 0) + value.encode())
        return xls_record(0x203, struct.pack("<3Hd", y, x, 0, value))

    return xls(b"".join(cell(y, x, value) for y, row in enumerate(ROWS) for x, value in enumerate(row)), before)


@pytest.mark.parametrize("ending", [True, False])
@pytest.mark.parametrize(("name", "build"), [("costs.ods", ods), ("costs.xls", old_workbook)])
def test_other_kinds_of_workbook_are_read_whatever_their_name(read, name, build, ending):
    assert [(record.time, record.fields["Cost"]) for record in read(name if ending else "costs", build())] == [
        (datetime(2025, 1, 13), 6.5),
        (datetime(2025, 1, 14), 3),
    ]


def test_a_workbook_on_which_its_reader_panics_is_called_damaged_in_silence(drop, capfd):
    [failure] = drop("costs.xls", old_workbook(xls_record(0xFC, struct.pack("<2IHB", 1, 1, 1, 4) + b"x"))).failed
    assert "damaged" in failure.reason
    assert capfd.readouterr() == ("", "")


def test_a_number_too_large_for_a_time_is_named_by_its_row(drop):
    rows = [["Time"], *[[("duration", 1)]] * 1500, [("duration", 10**10)]]
    assert "Row 1502 " in drop("a.xlsx", workbook({"a": rows})).failed[0].reason


@pytest.fixture
def stuck_reader(tmp_path, monkeypatch):
    """The real program, but for a library that never returns."""
    stuck = "import time; PasswordError = SheetTypeEnum = OSError\nclass CalamineWorkbook:\n"
    write(tmp_path / "stuck" / "python_calamine.py", f"{stuck} def from_filelike(_): time.sleep(600)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "stuck"))
    return write(tmp_path / "costs.xls", old_workbook())


def readers(parent):
    with suppress(psutil.Error):
        return [child for child in parent.children(recursive=True) if FLAG in child.cmdline()]


def test_stop_ends_the_reader(stuck_reader, library):
    stop = Event()
    with ThreadPoolExecutor(1) as thread:
        report = thread.submit(import_paths, library, [stuck_reader], stop=stop)
        [reader] = wait_for(lambda: readers(psutil.Process()))
        stop.set()
        assert report.result().stopped
    assert not reader.is_running()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells another process's limits")
def test_the_reader_forbids_core_dumps_though_its_parent_allows_them(stuck_reader, library):
    me, stop = psutil.Process(), Event()
    limits = me.rlimit(psutil.RLIMIT_CORE)
    me.rlimit(psutil.RLIMIT_CORE, (limits[1], limits[1]))
    with ThreadPoolExecutor(1) as thread:
        try:
            thread.submit(import_paths, library, [stuck_reader], stop=stop)
            [reader] = wait_for(lambda: readers(me))
            assert wait_for(lambda: set(reader.rlimit(psutil.RLIMIT_CORE)) <= {0, 1}, 20)
        finally:
            stop.set()
            me.rlimit(psutil.RLIMIT_CORE, limits)


def test_a_reader_that_is_killed_fails_its_file_alone(stuck_reader, library, tmp_path):
    with ThreadPoolExecutor(1) as thread:
        report = thread.submit(import_paths, library, [stuck_reader, write(tmp_path / "trip.txt", "boots")])
        wait_for(lambda: readers(psutil.Process()))[0].kill()
        assert "more memory than is free" in report.result().failed[0].reason
    assert [source.name for source in library.sources()] == ["trip"]


def test_the_reader_does_not_outlive_a_killed_import(stuck_reader):
    with psutil.Popen([sys.executable, "-m", "qera_desktop", "import", stuck_reader]) as parent:
        [reader] = wait_for(lambda: readers(parent))
        parent.kill()
    assert wait_for(lambda: has_ended(reader))


def test_a_cell_that_shows_an_error_stays_text(read):
    names = '<row><c t="str"><v>Cost</v></c></row>'
    cells = '<row><c><v>4</v></c></row><row><c t="e"><v>#DIV/0!</v></c></row><row><c><v>5</v></c></row>'
    assert [record.fields["Cost"] for record in read("a.xlsx", workbook({"a": names + cells}))] == [4, "#DIV/0!", 5]


@pytest.mark.parametrize("name", ["costs.xls", "costs.xlsx"])
def test_a_workbook_with_a_password_is_called_encrypted(drop, library, name):
    lock = xls_record(0x2F, struct.pack("<3H", 1, 1, 1))
    content = old_workbook(lock) if name.endswith(".xls") else compound_file("EncryptedPackage", b"\x8f" * 100)
    [failure] = drop(name, content).failed
    assert "encrypted" in failure.reason
    assert not library.sources()
