"""Twenty kills in each kind of work, each at a random moment between the start of the work and its end."""

import random
import shutil
import time
from contextlib import closing

import pytest
from model_hub import CATALOG, WEIGHTS, serving
from promises.forking import forked
from promises.inspecting import chat, contents, traces
from scripted import Scripted

from qera_desktop import Assistant
from qera_desktop.engine.models.installed import InstalledModels
from qera_desktop.library import Library
from qera_desktop.library.db.migrations import migrations

KILLS = 20


def opened():
    assistant = Assistant(model=Scripted({"answer": "It is there [2]."}, window=6000))
    # A small cache sends an unfinished transaction to the disk, as a large import does.
    assistant.library.db.execute("PRAGMA cache_size = 5")
    return [assistant]


@pytest.fixture
def filled(home):
    [assistant] = opened()
    with assistant:
        assistant.import_text(chat(["Ana", "Bo"], "ladder", range(300, 500)), "Garden")
        assistant.import_text(chat(["Cy", "Zygmunt"], "quokka", range(2000, 2150)), "Hideout")
        assistant.ask("Where is the quokka?")


def kills(home, work, prepare=opened):
    """Yields after each kill that fell within the work. Each time, the work starts from the same files."""
    dice, original, landed = random.Random(8), shutil.copytree(home, home.with_name("original")), 0

    def begin():
        shutil.rmtree(home)
        shutil.copytree(original, home)
        return forked(work, prepare=prepare)

    whole = begin()
    assert whole.wait() == 0
    seconds = time.monotonic() - whole.began
    yield "unharmed"
    while landed < KILLS:
        if begin().kill_after(dice.uniform(0, seconds)):
            landed += 1
            seconds *= 1.03
            yield "killed"
        else:
            seconds *= 0.85


def whole_or_not_at_all(home, work):
    """Yields the library's contents after each kill."""
    before, runs = contents(home), kills(home, work)
    next(runs)
    after = contents(home)
    assert after != before
    for _ in runs:
        found = contents(home)
        assert found in (before, after)
        yield found


@pytest.mark.parametrize(
    ("name", "text"),
    [("Choir", chat(["Di", "Ed"], "hymn", range(5000, 6500))), ("Garden", chat(["Ana", "Bo"], "ladder", range(1500)))],
    ids=["new", "merging"],
)
def test_an_import(filled, home, name, text):
    outcomes = list(whole_or_not_at_all(home, lambda assistant: assistant.import_text(text, name)))
    assert {len(sources.get(name, ())) for sources, _ in outcomes} <= {0, 200, 1500}


def test_an_answer(filled, home):
    def ask(assistant):
        assistant.ask("Where is the ladder?", way="everything")

    assert len(list(whole_or_not_at_all(home, ask))) == KILLS
    [assistant] = opened()
    with assistant:
        assert assistant.ask("Where is the ladder?", way="everything").coverage.read == 350


def test_an_erasure(filled, home):
    for sources, _ in whole_or_not_at_all(home, lambda assistant: assistant.remove_source(2)):
        assert "Hideout" in sources or traces(home, "quokka", "Zygmunt", "Hideout") == set()


def test_a_migration(filled, home, monkeypatch):
    def rewriting(db):
        db.execute("ALTER TABLE records ADD COLUMN revised INTEGER NOT NULL DEFAULT 0")
        db.execute("UPDATE records SET revised = revised + 1")
        db.execute("DELETE FROM words")
        db.execute("DELETE FROM outlines")

    before = contents(home)
    monkeypatch.setattr(migrations, "_migrations", list(migrations._migrations))
    migrations()(rewriting)
    for _ in kills(home, lambda: Library(home / "library.db").close(), prepare=tuple):
        assert contents(home) == before
        with closing(Library(home / "library.db")) as library:
            assert library.db.execute("SELECT DISTINCT revised FROM records").fetchall() == [(1,)]


def test_the_first_opening(home):
    home.mkdir()
    for _ in kills(home, lambda: Library(home / "library.db").close(), prepare=tuple):
        assert contents(home) == ({}, [])


def test_a_download(filled, home, monkeypatch):
    models, before = InstalledModels(home / "models", CATALOG), contents(home)
    with serving(monkeypatch):
        InstalledModels(home.with_name("warming up"), CATALOG).get("plain")
        for _ in kills(home, lambda: models.get("plain"), prepare=tuple):
            installed = models.entry("plain").path
            assert installed is None or installed.read_bytes() == WEIGHTS
            assert models.get("plain").read_bytes() == WEIGHTS
    assert contents(home) == before
