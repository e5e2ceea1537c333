from datetime import date
from threading import Event

import pytest
from PySide6.QtWidgets import QDateEdit
from ui.driving import highlighted, shown, telegram, text_of

from qera_desktop.errors import QeraError, Stopped
from qera_desktop.ui.pages.search.page import STEP
from qera_desktop.ui.pages.search.results import snippet


def search(user, text):
    user.keys("Ctrl+F")
    user.type(text)
    user.settle()
    return found(user)


def found(user):
    return [result.hit for result in user.window.search.results.all]


def test_an_unfinished_word_is_found_marked_and_opened_and_back_returns_to_the_results(user, cabin_chat):
    user.add(cabin_chat)
    hits = search(user, "doo")
    assert [piece.text.lower() for piece in snippet(hits[1]) if piece.marked] == ["door"]
    for key in ("Down", "Down", "Return"):
        user.keys(key)
    user.settle()
    view = user.window.reader.view
    assert view.rows.at(view.current).record == hits[1].record
    assert highlighted(view.message(view.current)).lower() == "door"

    user.keys("Alt+Left")
    results = user.window.search.results
    assert (results.hasFocus(), results.currentIndex().row(), found(user)) == (True, 1, hits)
    user.keys("Esc")
    assert user.window.chat.isVisible()


def test_person_source_and_dates_narrow_the_search(user, tmp_path, cabin_chat):
    messages = [(("Ana", "Ben")[day % 2], day * 86400, f"door {day}") for day in range(6)]
    user.add(cabin_chat, telegram(tmp_path / "result.json", *messages))
    assert len({hit.record.source for hit in search(user, "door")}) == 2
    user.pick("Source: All sources", "climb")
    user.pick("Person: Anyone", "ben")
    user.press("Dates: All dates", user.window.search)
    shown(user.dialog(), QDateEdit)[0].setDate(date(2025, 3, 3))
    user.press("Use these days", user.dialog())
    user.settle()
    assert sorted(hit.record.text for hit in found(user)) == ["door 3", "door 5"]
    user.press("Show anyone")
    user.settle()
    assert len(found(user)) == 4


def test_a_slow_search_never_shows_once_the_text_has_changed(user, cabin_chat, monkeypatch):
    user.add(cabin_chat)
    hits, began, go_on, listed = user.assistant.search.hits, Event(), Event(), []
    monkeypatch.setattr(user.assistant.search, "hits", lambda *a, **k: (began.set(), go_on.wait(20), hits(*a, **k))[2])
    user.window.search.results.model().modelReset.connect(lambda: listed.append(found(user)))
    user.keys("Ctrl+F")
    user.type("door")
    user.wait(began.is_set)
    user.keys("Ctrl+F")
    user.type("dinner")
    go_on.set()
    user.settle()
    assert listed == [hits("dinner", limit=STEP, typing=True)]


def test_more_results_come_on_scrolling(user, tmp_path):
    user.add(telegram(tmp_path / "result.json", *(("Ana", at * 9000, f"rope {at}") for at in range(100))))
    first = search(user, "rope")
    bar = user.window.search.results.verticalScrollBar()
    for _ in range(2):
        bar.setValue(bar.maximum())
        user.settle()
    assert (len(first), found(user)[:STEP], len({hit.record.id for hit in found(user)})) == (STEP, first, 100)
    assert "100 results" in text_of(user.window.search)


def test_a_match_deep_in_a_long_message_is_in_its_snippet_as_plain_text(user, tmp_path):
    user.add(telegram(tmp_path / "result.json", ("Ana", 0, "filler\n" * 500 + "<b>needle</b>")))
    (hit,) = search(user, "needle")
    text = "".join(piece.text for piece in snippet(hit))
    assert (text[0], len(text) < 60, text.endswith("filler <b>needle</b>")) == ("…", True, True)


def test_an_empty_library_an_empty_box_and_no_hit_each_say_what_to_do(user, cabin_chat):
    user.keys("Ctrl+F")
    assert "nothing to search yet" in text_of(user.window.search)
    user.add(cabin_chat)
    user.keys("Ctrl+F")
    assert "Type in the box" in text_of(user.window.search)
    assert search(user, "zzqx") == []
    assert "Nothing found for “zzqx”" in text_of(user.window.search)


def test_a_removed_source_leaves_no_hits_behind(user, cabin_chat, workouts):
    user.add(cabin_chat, workouts)
    assert search(user, "9038")
    user.pick("Source: All sources", "cabin")
    user.window.sources.remove(1)
    user.press("Remove", user.dialog())
    user.settle()
    assert found(user) == []


class SlowIndex:
    def __init__(self):
        self.left, self.running, self.failure, self.finish = 0, False, None, Event()

    def backlog(self):
        return self.left

    def index(self, on_progress, stop):
        if self.failure:
            raise self.failure
        self.running = True
        on_progress(1, 4)
        while not (stop.wait(0.005) or self.finish.is_set()):
            continue
        self.running = False
        if stop.is_set():
            raise Stopped
        self.left = 0


@pytest.fixture
def slow(monkeypatch):
    slow = SlowIndex()
    monkeypatch.setattr("qera_desktop.search.Search.backlog", lambda self: slow.backlog())
    monkeypatch.setattr("qera_desktop.search.Search.index", lambda self, *arguments: slow.index(*arguments))
    return slow


def test_indexing_follows_an_import_and_can_be_paused_and_resumed(slow, user, cabin_chat):
    indexing = user.window.indexing
    assert not indexing.isVisible()
    slow.left = 4
    user.window.receive_paths([cabin_chat])
    user.wait(lambda: "Indexing for search · 25%" in text_of(indexing))
    user.press("Pause", indexing)
    user.settle()
    assert search(user, "door")
    assert (slow.running, "Indexing paused" in text_of(indexing)) == (False, True)
    user.press("Resume", indexing)
    slow.finish.set()
    user.settle()
    assert (slow.left, indexing.isVisible()) == (0, False)


def test_indexing_starts_with_the_window_and_a_failure_can_be_tried_again(slow, start):
    slow.left, slow.failure = 4, QeraError("The disk is full.")
    user = start()
    assert "The disk is full." in user.window.indexing.toolTip()
    slow.failure = None
    slow.finish.set()
    user.press("Try again", user.window.indexing)
    user.settle()
    assert slow.left == 0


def test_a_hit_without_the_words_says_why_it_is_there(user, cabin_chat):
    user.add(cabin_chat)
    hits = search(user, "9038")
    labelled = ["Found by context" in result.where for result in user.window.search.results.all]
    assert labelled == [not hit.matched for hit in hits]
    assert set(labelled) == {True, False}
