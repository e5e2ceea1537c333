import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scratch_library import holding, write

from qera_desktop.errors import QeraError
from qera_desktop.library import Library, LibraryError, erasure
from qera_desktop.library.conversations import Conversations
from qera_desktop.records import Scope

CHAT = """13/01/2025, 10:00 - Ana created the group
13/01/2025, 23:59 - Ana: The café opens at nine
14/01/2025, 00:00 - Bo: I was running late
15/01/2025, 10:00 - Bo: ok
"""
SECRET = "".join(f"20/02/2025, 10:00 - Zygmunt: the xylophone{n} is under the quokka\n" for n in range(2000))


def found_on_disk(home, word):
    return [path.name for path in home.rglob("*") if path.is_file() and word in path.read_bytes().lower()]


def test_records_by_scope_page_and_id(read, library):
    records = read("chat.txt", CHAT)
    read("log.csv", "Item,Cost\nTea,3\n")
    day = Scope(start=date(2025, 1, 13), end=date(2025, 1, 13))
    assert (library.count(), library.count(day), library.count(Scope(()))) == (5, 2, 0)
    assert list(library.records(day)) == records[:2]
    assert library.page(records[0].source, 1, 2) == records[1:3]
    assert library.get([records[2].id, 999, records[0].id]) == [records[2], records[0]]
    assert list(library.people().items()) == [("Bo", 2), ("Ana", 1)]
    assert library.people(day) == {"Ana": 1}


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the zone cannot be changed here")
def test_an_absolute_time_falls_on_the_users_own_day(read, library):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        [record] = read("log.csv", "When,Steps\n2025-01-13T20:00:00Z,5\n")
        counts = [library.count(Scope(None, day, day)) for day in (date(2025, 1, 13), date(2025, 1, 14))]
    time.tzset()
    assert (record.time.isoformat(), counts) == ("2025-01-14T05:00:00+09:00", [0, 1])


def test_values_come_most_frequent_first_under_any_column_name(read, library):
    read("log.csv", 'Date,"The ""kind"""\n2025-01-13,Run\n2025-01-14,Walk\n2025-01-15,Walk\n')
    assert list(library.values(Scope(), 'The "kind"', 5).items()) == [("Walk", 2), ("Run", 1)]
    assert library.values(Scope(end=date(2025, 1, 13)), 'The "kind"', 5) == {"Run": 1}
    assert library.values(Scope(), 'The "kind"', 1) == {"Walk": 2}


def test_search_ignores_case_accents_and_endings(read, library):
    records = read("chat.txt", CHAT)
    assert holding(library, "CAFE") == [records[1]]
    assert holding(library, "who runs?") == [records[2]]
    assert holding(library, "runs", Scope(end=date(2025, 1, 13))) == []


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text() | st.text('"*^:()-+ANDORNE\0'))
def test_nothing_typed_is_search_syntax(read, library, text):
    records = read("chat.txt", CHAT)
    assert records[1] in holding(library, f"café {text}")


def test_conversations_come_back_after_a_restart(read, library):
    source = read("chat.txt", CHAT)[0].source
    saved, scope = Conversations(library), Scope((source,), date(2025, 1, 13))
    first = saved.add(None, "When does\nit open?", Scope(), [source], '{"n": 1}')
    second = saved.add(None, "x" * 200, Scope(), [], "{}")
    saved.add(first, "And close?", scope, [source], '{"n": 2}')
    saved.rename(second, "Other")
    library.close()
    with closing(Library(library.path)) as reopened:
        saved = Conversations(reopened)
        assert [(c.title, c.scope) for c in saved.all()] == [("When does it open?", scope), ("Other", Scope())]
        assert saved.answers(first) == ['{"n": 1}', '{"n": 2}']
        assert [c.id for c in saved.drawing_on(source)] == [first]
        saved.delete(first)
        with pytest.raises(QeraError, match="no conversation"):
            saved.answers(first)


def test_removing_a_source_leaves_none_of_its_text_on_disk(read, library, home):
    kept = read("chat.txt", CHAT)
    secret = read("secret.txt", SECRET)
    Conversations(library).add(None, "Where is the quokka?", Scope(), [secret[0].source], '"quokka"')
    half_read = library.records()
    next(half_read)
    assert found_on_disk(home, b"quokka")
    library.remove(secret[0].source)
    assert [found_on_disk(home, word) for word in (b"quokka", b"xylophon", b"zygmunt")] == [[], [], []]
    assert holding(library, "café") == [kept[1]]
    assert read("secret.txt", SECRET)[0].id > secret[-1].id


def test_an_erasure_that_was_cut_short_is_finished_on_opening(read, library, home, monkeypatch):
    source = read("secret.txt", SECRET)[0].source
    monkeypatch.setattr(erasure, "finish_erasures", lambda *arguments: None)
    library.remove(source)
    assert found_on_disk(home, b"quokka")
    with closing(Library(library.path)):
        assert not found_on_disk(home, b"quokka")


def test_an_answer_about_a_removed_source_is_not_saved(read, library):
    source = read("chat.txt", CHAT)[0].source
    library.remove(source)
    with pytest.raises(QeraError, match="removed"):
        Conversations(library).add(None, "When?", Scope(), [source], "{}")


@pytest.mark.skipif(sys.platform == "win32", reason="permissions are inherited there")
def test_every_file_is_private(read, home):
    read("chat.txt", CHAT)
    assert {path.stat().st_mode & 0o077 for path in [home, *home.rglob("*")]} == {0}


def test_a_newer_library_is_refused_untouched(library):
    library.db.execute("INSERT INTO _sqlite_migrations (migration_set, name) VALUES ('qera', 'from_the_future')")
    library.close()
    before = library.path.read_bytes()
    with pytest.raises(LibraryError, match="newer"):
        Library(library.path)
    assert library.path.read_bytes() == before


@pytest.mark.parametrize("damage", [lambda data: b"ruined" + data[6:], lambda data: data[:9000]])
def test_a_damaged_library_is_never_overwritten(library, damage):
    library.close()
    damaged = write(library.path, damage(library.path.read_bytes())).read_bytes()
    with pytest.raises(LibraryError, match="damaged"):
        Library(library.path)
    assert library.path.read_bytes() == damaged


def test_a_full_disk_is_named_and_loses_nothing(read, drop, library):
    records = read("chat.txt", CHAT)
    library.db.execute("PRAGMA max_page_count = 1")
    assert "is full" in drop("secret.txt", SECRET).failed[0].reason
    assert list(library.records()) == records


def test_a_writer_blocks_no_reader_and_another_writer_is_told(read, library):
    records = read("chat.txt", CHAT)
    with library.writing() as db, closing(Library(library.path, patience=0.05)) as other, ThreadPoolExecutor() as pool:
        db.execute("DELETE FROM records")
        assert list(other.records()) == pool.submit(lambda: list(library.records())).result() == records
        with pytest.raises(LibraryError, match="busy"):
            other.rename(records[0].source, "New name")


def test_an_answer_can_be_saved_while_a_file_is_being_read(drop, library):
    with closing(Library(library.path, patience=0)) as other:
        saved = Conversations(other)
        report = drop("secret.txt", SECRET * 5, on_progress=lambda *_: saved.add(None, "Now?", Scope(), [], "{}"))
        assert report.imported
        assert len(saved.all()) > 1


def test_a_kill_in_mid_import_leaves_the_library_whole(read, library, tmp_path):
    records = read("chat.txt", CHAT)
    script = """import os, sys
from qera_desktop.importers import import_paths
from qera_desktop.library import Library, counts
counts.recount = lambda *arguments: os._exit(9)
library = Library(sys.argv[1])
library.db.execute("PRAGMA cache_size = 1")
import_paths(library, sys.argv[2:])"""
    killed = subprocess.run([sys.executable, "-c", script, library.path, write(tmp_path / "secret.txt", SECRET)])
    assert killed.returncode == 9
    with closing(sqlite3.connect(library.path)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert (list(library.records()), holding(library, "quokka")) == (records, [])
