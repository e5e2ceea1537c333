import os
import shutil
import subprocess
from datetime import datetime

import pytest
from log_samples import APP_LOG, GIT_LOG, utc
from scratch_library import zipped


@pytest.fixture(scope="module")
def git(tmp_path_factory):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    folder = tmp_path_factory.mktemp("repository")
    settings = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_AUTHOR_DATE": "2024-03-05T10:00:00+0530"}
    settings = {name: value for name, value in settings.items() if name[:4] != "GIT_" or name[4:10] in "CONFIG AUTHOR"}
    for role, name in (("AUTHOR", "Ana Röe"), ("COMMITTER", "Ben Ode")):
        settings |= {f"GIT_{role}_NAME": name, f"GIT_{role}_EMAIL": "someone@example.com"}

    def git(*arguments):
        return subprocess.run(["git", *arguments], cwd=folder, env=settings, check=True, capture_output=True).stdout

    def commit(name, text):
        (folder / name).write_text(text)
        git("add", name)
        git("commit", "-m", f"Write {name}\n\nIt was | missing.")

    git("init", "-b", "main")
    commit("door", "a\n-- b\n")
    git("switch", "-c", "side")
    commit("roof", "++ c\n")
    git("switch", "main")
    commit("door", "a\nd\ne\n")
    git("merge", "side", "-m", "Join")
    return git


@pytest.mark.parametrize(
    "options",
    [
        "--stat",
        "--numstat --date=iso --parents",
        "--shortstat --pretty=fuller --decorate",
        "--patch --date=rfc",
        "--stat --patch --date=iso-strict --abbrev-commit",
        "--stat --graph --color",
        "--numstat --pretty=raw",
        "--numstat --graph --date=unix",
    ],
)
def test_every_style_of_git_log_gives_the_same_commits(read, git, options):
    records = read("log.txt", git("log", *options.split()))
    assert {(record.sender, record.time) for record in records} == {("Ana Röe", utc(2024, 3, 5, 4, 30))}
    assert sorted(
        (r.text[8:], r.fields["Type"], r.fields.get("Lines added"), r.fields.get("Lines removed")) for r in records
    ) == [
        ("Join", "Merge", None, None),
        ("Write door\n\nIt was | missing.", "Commit", 2, 0),
        ("Write door\n\nIt was | missing.", "Commit", 2, 1),
        ("Write roof\n\nIt was | missing.", "Commit", 1, 0),
    ]


def test_a_hash_within_a_message_begins_no_commit_and_a_longer_log_adds_only_the_new(drop, library):
    drop("log.txt", GIT_LOG[GIT_LOG.index("commit 9b8") :])
    [imported] = drop("log.txt", GIT_LOG).imported
    assert (imported.added, imported.already_there) == (1, 1)
    assert next(library.records()).fields["files"] == ["door.py", "wall.py"]


def test_a_stack_trace_belongs_to_its_line(read):
    records = read("app.log", f"Shop 1.2\n{APP_LOG}")
    assert [(r.place, r.fields.get("Level")) for r in records] == [
        ("line 1", None),
        ("line 2", "INFO"),
        ("line 3", "ERROR"),
        ("line 7", "WARNING"),
    ]
    assert records[2].text.endswith("KeyError: 'list'")


WALL, ABSOLUTE = datetime(2024, 3, 25, 14, 5, 9), utc(2024, 3, 25, 14, 5, 9)


@pytest.mark.parametrize(
    ("line", "time", "level"),
    [
        ("2024-03-25T14:05:09Z started", ABSOLUTE, None),
        ("2024-03-25 15:05:09 +0100 [error] failed: twice", ABSOLUTE, "ERROR"),
        ("2024-03-25 14:05:09 - shop - INFO - started", WALL, "INFO"),
        ("2024-03-25 14:05:09 | INFO     | shop:main - started", WALL, "INFO"),
        ("2024-03-25T14:05:09Z\tINFO\tstarted", ABSOLUTE, "INFO"),
        ("[2024-03-25 14:05:09] local.ERROR: failed", WALL, "ERROR"),
        ("[2024-03-25 14:05:09] [info] started", WALL, "INFO"),
        ("[INFO] 2024/03/25 14:05:09 started", WALL, "INFO"),
        ("\x1b[32m25.03.2024 14:05:09\x1b[0m no error here", WALL, None),
        ("3/25/2024 2:05:09 PM Backup done", WALL, None),
        ("25-Mar-2024 14:05:09 SEVERE failed", WALL, "SEVERE"),
        ("2024-03-25_14:05:09 started", WALL, None),
        ("[Mon Mar 25 14:05:09 2024] [core:notice] started", WALL, "NOTICE"),
        ("Mon Mar 25 15:05:09 CET 2024 started", ABSOLUTE, None),
        ('time="2024-03-25T14:05:09Z" level=warn msg="slow"', ABSOLUTE, "WARNING"),
        ("Mar 25 14:05:09 shed cron[7]: ran", WALL, None),
        ("Mar\xa025\xa014:05:09\xa0shed cron[7]: ran", WALL, None),
        ("03-25 14:05:09.000  12  13 E Camera: failed", WALL, "ERROR"),
        (": 1711375509:0;make test", ABSOLUTE, None),
        ("2024-03-25 ran by the river", datetime(2024, 3, 25), None),
    ],
)
def test_the_usual_ways_to_begin_a_line(drop, library, line, time, level):
    [imported] = drop("2024.log", f"{line}\n" * 3).imported
    assert imported.source.format == "text_log"
    assert [(record.time, record.fields.get("Level")) for record in library.records()] == [(time, level)] * 3


def test_an_access_log_has_typed_columns(read):
    line = '192.0.2.1 - - [25/Mar/2024:07:05:09 -0700] "GET /a?b=1 HTTP/1.1" 404 512 "-" "curl"\n'
    record, _ = read("access.log", line * 2)
    assert record.time == ABSOLUTE
    assert record.fields == {"Client": "192.0.2.1", "Method": "GET", "Path": "/a", "Status": "404", "Bytes": 512}


def test_a_log_without_years_runs_over_new_year_and_says_what_was_assumed(drop):
    log = "Dec 31 23:59:00 shed cron[7]: ran\nJan  1 00:01:00 shed cron[8]: ran\n"
    [named], [unnamed] = drop("messages-20240107", log).imported, drop("syslog", log).imported
    assert (named.source.first, named.source.last) == (datetime(2023, 12, 31, 23, 59), datetime(2024, 1, 1, 0, 1))
    assert f"end in {unnamed.source.last.year}" in unnamed.notes[0]


def test_a_log_with_a_leap_day_gets_a_leap_year(read):
    records = read("syslog", "Feb 28 23:59:00 shed cron[7]: ran\nFeb 29 00:01:00 shed cron[8]: ran\n")
    assert [record.time.day for record in records] == [28, 29]


def test_rotated_files_are_one_log(read):
    records = read("logs.zip", zipped({"app.log": APP_LOG, "app.log.1": APP_LOG.replace("03-05", "03-04")}))
    assert [record.time.day for record in records] == [4, 4, 4, 5, 5, 5]


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-05 10:00 Meeting with Ana\n\nWe talked about the roof.\nIt leaks.\nBen will call.\n",
        "Plan\n2024-03-05 10:00 dentist\n2024-03-06 11:00 vet\nBuy glue\nCall Ben\n",
        "5 March 2024\nDear Ana,\nthe roof leaks.\n",
        "1.2.10 Fix the door\n1.2.11 Fix the roof\n1.2.12 Fix the wall\n",
        "Time,Level,Text\n" + "2024-03-05 10:00:00,INFO,started\n" * 4,
        "2024-03-05 10:00:00,12,kitchen\n" * 4,
        "Time,Place,Count\n" + "2024-03-05 10:00:00,12 Mill Road,5\n" * 4,
        '"2024-03-05 10:00:00";"kitchen";"12"\n' * 4,
        "Time\tLevel\tText\n" + "2024-03-05 10:00:00\tINFO\tstarted\n" * 4,
        "Day,Place\n" + "2024-03-05,kitchen\n" * 20,
    ],
)
def test_notes_and_tables_are_not_taken_for_logs(drop, text):
    [imported] = drop("file.txt", text).imported
    assert imported.source.format != "text_log"


@pytest.mark.parametrize("step", [1, -1])
def test_a_diary_may_give_only_some_entries_a_time(read, step):
    lines = ["12 rest", "13 07:30 woke up", "14 rest day", "15 9am swim", "16 08:30 run", "17 08:30 run", "18 rest"]
    records = read("diary.txt", "".join(f"2024-03-{line}\n" for line in lines[::step]))
    hours = [(12, 0), (13, 7), (14, 0), (15, 9), (16, 8), (17, 8), (18, 0)]
    assert [(record.time.day, record.time.hour) for record in records] == hours[::step]


@pytest.mark.parametrize(("level", "line"), [("", "2024-06-01 is the deadline"), ("INFO ", "2024-03-14 12 rows")])
def test_a_date_that_an_entry_only_mentions_begins_no_row(read, level, line):
    first, *rest = (f"2024-03-{day} 08:30 {level}planning\n" for day in range(13, 18))
    records = read("file.txt", f"{first}{line}\n{''.join(rest)}")
    assert (len(records), records[0].text) == (5, first + line)
