import pytest
from msgspec.structs import replace
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QGuiApplication, QWheelEvent
from PySide6.QtWidgets import QApplication
from ui.answers import plain, quote
from ui.driving import PLAIN, highlighted, plain_text, text_of

from qera_desktop.ui.pages.reader.rows import PAGE

LONG = 5000


def open_quote(user, pipeline, evidence):
    pipeline.feed(plain("Where?", "There [1].", evidence=(evidence,)))
    user.ask("Where?")
    user.click(user.quote(1))
    user.settle()
    return user.window.reader.view


def add_chat(user, *texts):
    user.drop(
        plain_text("".join(f"13/02/2025, 10:00 - {('Ana', 'Ben')[at % 2]}: {text}\n" for at, text in enumerate(texts)))
    )
    user.settle()


@pytest.fixture
def long_chat(user):
    add_chat(user, *(f"message {number}." for number in range(LONG)))


def test_a_quote_opens_among_its_neighbours_and_only_they_are_read(user, pipeline, long_chat, monkeypatch):
    library, read = user.assistant.library, []
    page = library.page
    monkeypatch.setattr(library, "page", lambda source, start, count: read.append(count) or page(source, start, count))
    view = open_quote(user, pipeline, quote(library, "message 3000."))
    assert {2998, 2999, 3000, 3001, 3002} <= set(view.in_sight())
    assert highlighted(view.message(3000)) == "message 3000."
    assert sum(read) <= 2 * PAGE


def test_the_highlight_holds_after_emoji_and_line_breaks(user, pipeline):
    add_chat(user, "hello", "👨‍👩‍👧 🎉🎉 first\nthen the key 🔑 is here, really", "bye")
    view = open_quote(user, pipeline, quote(user.assistant.library, "key 🔑 is here"))
    assert highlighted(view.message(1)) == "key 🔑 is here"


def test_a_quote_deep_in_a_very_long_message_is_brought_into_sight(user, pipeline):
    add_chat(user, "hello", "filler words " * 3000 + "the needle" + " more" * 3000, "bye")
    view = open_quote(user, pipeline, quote(user.assistant.library, "the needle"))
    assert highlighted(view.message(1)) == "the needle"
    assert 0 < view.in_sight()[1] + view.message(1).marked_top < view.viewport().height()


@pytest.mark.parametrize(("words", "marked"), [("is here", "is here"), ("edited away", "")])
def test_other_words_are_never_highlighted_after_the_message_was_edited(user, pipeline, words, marked):
    add_chat(user, "hello", "the key is here", "bye")
    view = open_quote(user, pipeline, replace(quote(user.assistant.library, "the key"), quote=words))
    assert highlighted(view.message(1)) == marked


def test_a_quote_whose_record_is_gone_says_so(user, pipeline, cabin_chat):
    user.add(cabin_chat)
    open_quote(user, pipeline, replace(quote(user.assistant.library, "9038"), record_id=10**9))
    assert "no longer in the library" in text_of(user.window.reader)


def test_keys_the_wheel_and_the_scroll_bar_reach_every_message(user, long_chat):
    view = user.read_source()
    user.keys("End")
    user.settle()
    user.keys("Up")
    user.keys("Ctrl+C")
    assert max(view.in_sight()) == LONG - 1
    assert QGuiApplication.clipboard().text() == f"message {LONG - 2}."
    assert f"message {LONG - 2}." in view.accessibleDescription()

    view.verticalScrollBar().setValue(2500)
    user.wait(lambda: view.message(2500) and view.message(2499))
    assert min(view.in_sight()) == 2500
    here, phase = QPointF(50, 50), Qt.ScrollPhase.NoScrollPhase
    wheel = QWheelEvent(here, here, QPoint(0, 10), QPoint(0, 120), Qt.MouseButton.NoButton, PLAIN, phase, False)
    QApplication.sendEvent(view.viewport(), wheel)
    assert view.in_sight()[2500] == 10

    user.keys("Home")
    user.settle()
    assert view.in_sight()[0] == 0


def test_a_log_reads_as_a_table_with_the_quoted_row_selected(user, pipeline, workouts):
    user.add(workouts)
    record = user.assistant.library.page(1, 120, 1)[0]
    view = open_quote(user, pipeline, quote(user.assistant.library, record.text))
    model = view.table.model()
    headings = [model.headerData(at, Qt.Orientation.Horizontal) for at in range(model.columnCount())]
    assert headings == ["Date", "Activity", "Distance (km)", "Minutes"]
    assert view.table.currentIndex().row() == 120
    assert model.index(120, 1).data() == record.fields["Activity"]
    assert view.table.viewport().rect().contains(view.table.visualRect(model.index(120, 0)))
    assert view.written.toPlainText() == record.text
    assert view.table.horizontalScrollBar().maximum() == 0
    user.type("R")
    assert view.table.currentIndex().row() == 120


def test_a_log_that_is_no_spreadsheet_shows_its_time_author_and_text(user):
    commit = (
        "commit {0}\nAuthor: Ana Ruiz <ana@example.org>\nDate:   Mon Mar 3 10:00:00 2025 +0000\n\n    Mend the {1}\n\n"
    )
    user.drop(plain_text(commit.format("a" * 40, "gate") + commit.format("b" * 40, "fence")))
    user.settle()
    model = user.read_source().table.model()
    cells = {model.index(row, at).data() for row in range(2) for at in range(model.columnCount())}
    for words in ("Ana Ruiz", "Mend the gate", "Mend the fence", "Mar 2025"):
        assert any(words in cell for cell in cells)
