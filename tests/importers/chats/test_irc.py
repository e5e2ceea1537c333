from datetime import datetime

import pytest
from scratch_library import zipped

from qera_desktop.importers import import_paths


def test_irssi_takes_its_dates_from_banners_and_keeps_actions_and_notices(sample):
    imported, records = sample("irc")
    assert (imported.source.name, imported.source.format) == ("#garden", "irc")
    assert [(r.time, r.sender, r.text) for r in records] == [
        (datetime(2024, 5, 1, 23, 50), None, "wren [~w@example.org] has joined #garden"),
        (datetime(2024, 5, 1, 23, 51), "wren", "two rows: <peas>"),
        (datetime(2024, 5, 1, 23, 52), "tomas", "* tomas digs"),
        (datetime(2024, 5, 2, 0, 5), "tomas", "sown"),
    ]


@pytest.mark.parametrize(
    ("name", "log"),
    [
        ("a.log", "2024-05-01 16:07:00\t-->\twren (w@h) has joined #a\n2024-05-01 16:07:00\t@wren\thi there\n"),
        ("a.log", "Session Start: Wed May 01 16:00:00 2024\nSession Ident: #a\n[16:07] <+wren> hi there\n"),
        ("a.log", "**** BEGIN LOGGING AT Wed May  1 16:00:00 2024\n\nMay 01 16:07:00 <wren>\thi there\n"),
        ("a.log", "**** LOGBUCH BEGINNT Mi Mai  1 16:00:00 2024\n\nMai 01 16:07:00 <wren> hi there\n"),
        ("a.log", "2024-05-01T16:07:00  <wren> hi there\n"),
        ("a.log", "[2024-05-01 16:07:00] <~wren> \x0304,01hi\x03 \x02there\x02\n"),
        ("#a_20240501.log", "[16:06:00] *** Joins: wren (w@h)\n[16:07:00] <wren> hi there\n"),
        ("2024-05-01.txt", "[4:07 PM] <wren> hi there\n"),
    ],
)
def test_each_clients_layout_gives_the_same_message(read, name, log):
    said = [(r.time, r.sender, r.text) for r in read(name, log) if r.kind == "message"]
    assert said == [(datetime(2024, 5, 1, 16, 7), "wren", "hi there")]


def test_a_log_dated_by_its_name_runs_past_midnight(read):
    records = read("2024-05-01_22.raw.txt", "[23:59] <a> x\n=== b is now known as c\n[23:58] <c> y\n[00:01] <a> z\n")
    assert [f"{r.time:%d %H:%M}" for r in records] == ["01 23:59", "01 23:59", "01 23:58", "02 00:01"]


def test_a_twelve_hour_clock_does_not_begin_a_new_day_at_one(read):
    records = read("2024-05-01.log", "[12:59] <a> x\n[01:00] <b> y\n[02:30] <a> z\n")
    assert [f"{r.time:%d %H:%M}" for r in records] == ["01 12:59", "01 13:00", "01 14:30"]


def test_a_log_without_any_date_gets_no_invented_one(drop, library):
    [imported] = drop("chan.log", "[10:00] <a> x\n[10:01] <b> y\n").imported
    assert [(r.time, r.fields) for r in library.records()] == [(None, {"time": "10:00"}), (None, {"time": "10:01"})]
    assert "No date" in imported.notes[0]


def test_xchat_runs_into_the_next_year_and_reports_an_impossible_time(drop, library):
    log = "**** BEGIN LOGGING AT Sun Dec 31 23:00:00 2023\nDec 31 39:95:90 <a> x\nJan 01 00:00:01 <a> y\n"
    [imported] = drop("a.log", log).imported
    assert [r.time.year for r in library.records()] == [2024]
    assert [skip.place for skip in imported.skipped] == ["line 2"]


def test_a_starred_line_from_the_server_is_not_an_action(read):
    records = read("2024-05-01.log", "[10:00] * b (b@h) has joined #a\n[10:00] * b waves\n[10:01] <a> hi\n")
    assert [r.sender for r in records] == [None, "b", "a"]


def test_one_log_can_mix_two_encodings(read):
    log = "[10:00] <a> café ☕\n".encode() + "[10:01] <b> déjà vu, c'est la même chose\n".encode("cp1252")
    assert [r.text for r in read("2024-05-01.log", log)] == ["café ☕", "déjà vu, c'est la même chose"]


def test_daily_files_are_one_chat_for_each_channel(drop):
    files = {f"logs/2024/05/0{day}/#{name}.txt": f"[10:00] <a> {name} {day}\n" for day in (1, 2) for name in "xy"}
    sources = [imported.source for imported in drop("logs.zip", zipped(files)).imported]
    assert [(s.name, s.records, s.last.day) for s in sources] == [("#x", 2, 2), ("#y", 2, 2)]


@pytest.mark.parametrize(
    "text",
    [
        "2024-05-01 10:00:00 <info> started\n2024-05-01 10:00:01 <warn> slow\n",
        "<name> Wren </name>\n<town> Leeds </town>\n<plot> 4 </plot>\n",
        "2024-05-01 10:00:00\tstart\tpump\n2024-05-01 10:05:00\tstop\tpump\n",
        "* milk and eggs\n* two loaves\n* some jam\n",
    ],
)
def test_lookalikes_are_left_to_other_formats(drop, text):
    assert [imported.source.format for imported in drop("file.txt", text).imported] != ["irc"]


def test_every_line_of_the_ubuntu_logs_is_read_in_order_of_time(shared, library):
    [imported] = import_paths(library, sorted((shared / "data" / "ubuntu-irc").glob("*.raw.txt"))).imported
    times = [record.time for record in library.records()]
    assert (imported.added, imported.skipped, times) == (12_500, (), sorted(times))
