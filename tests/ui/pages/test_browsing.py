import re
from datetime import date

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDateEdit
from ui.answers import distances
from ui.driving import LEFT, PLAIN, highlighted, plain_text, shown, telegram, text_messages, text_of, texts

from qera_desktop.library.people.roster import Roster
from qera_desktop.records import Scope

DAY = 86400
SHOPPING = "Date,Shop,Amount\n2025-03-01,Kiosk,100\n2025-03-02,bakery,\n2025-03-03,Market,9.5\n2025-03-04,Deli,100\n"


@pytest.fixture
def year(user, tmp_path):
    """A message a day from Ana and Ben in turn. The last one answers the eleventh."""
    messages = [(("Ana", "Ben")[day % 2], day * DAY, f"day {day}") for day in range(365)]
    user.add(telegram(tmp_path / "result.json", *messages, ("Cy", 365 * DAY, "Yes", {"reply_to_message_id": 11})))
    return user.read_source()


def chat(user, tmp_path, *messages):
    user.add(telegram(tmp_path / "result.json", *messages))
    return user.read_source()


def at(view, row, point):
    return (point + QPointF(0, view.in_sight()[row])).toPoint()


def now(user):
    user.settle()
    return user.window.reader.view


def test_a_chat_shows_days_replies_reactions_and_marks(user, tmp_path):
    view = chat(
        user,
        tmp_path,
        ("Ana", 0, "Who is in?", {"reactions": [{"type": "emoji", "count": 3, "emoji": "👍"}]}),
        ("Ana", 5, "For Sunday", {"edited": "2025-03-01T12:01:00", "file": "files/topo.pdf"}),
        ("Ben", DAY, "Me", {"reply_to_message_id": 1}),
    )
    first, second, third = map(view.message, range(3))
    assert [each.divider for each in (first, second, third)] == ["Saturday 1 Mar 2025", "", "Sunday 2 Mar 2025"]
    assert "👍 3" in first.spoken
    assert "Attached: topo.pdf · Edited" in second.spoken
    assert "In reply to Ana: Who is in?" in third.spoken


def test_my_messages_stand_on_the_other_side_under_my_joined_name(user, tmp_path):
    chat(user, tmp_path, ("Ana", 0, "Hello"), ("ben_k", 5, "Hi"))
    Roster(user.assistant.library).rename("ben_k", "Ben")
    Roster(user.assistant.library).set_me("Ben")
    user.window.reader.reload()
    view = now(user)
    assert view.message(0).bubble.right() < view.width() / 2 < view.message(1).bubble.left()
    assert view.message(1).spoken.startswith("Ben (you)")


@pytest.mark.parametrize("text", ["שלום", "مرحبا بكم " * 30, "hello", "👍"])
def test_text_stays_in_its_bubble_and_starts_from_its_scripts_side(user, tmp_path, text):
    message = chat(user, tmp_path, ("Ana", 0, text.strip())).message(0)
    y = message.marked_top + 4
    ends = [message.offset_at(QPointF(x, y)) for x in (message.bubble.left(), message.bubble.right())]
    assert ends.index(0) == (0 if text in ("hello", "👍") else 1)
    assert max(ends) >= message.text.lineAt(0).textLength() - 1


def test_dragged_over_text_is_copied_and_several_messages_keep_their_names(user, tmp_path):
    view = chat(user, tmp_path, ("Ana", 0, "🎉 code\n9038"), ("Ben", 60, "thanks a lot"))

    def copied(start, end):
        QTest.mousePress(view.viewport(), LEFT, PLAIN, start)
        QTest.mouseMove(view.viewport(), end)
        QTest.mouseRelease(view.viewport(), LEFT, PLAIN, end)
        user.keys("Ctrl+C")
        return QGuiApplication.clipboard().text()

    first, second = view.message(0), view.message(1)
    last_line = at(view, 0, first.bubble.bottomLeft() + QPointF(2, -14))
    assert copied(last_line, last_line + QPoint(300, 0)) == "9038"
    lines = copied(last_line, at(view, 1, second.bubble.bottomRight())).splitlines()
    assert [(line[:15], line.rpartition(": ")[2]) for line in lines] == [
        ("Ana, 1 Mar 2025", "9038"),
        ("Ben, 1 Mar 2025", "thanks a lot"),
    ]
    QTest.mouseDClick(
        view.viewport(), LEFT, PLAIN, at(view, 1, QPointF(second.bubble.left() + 25, second.marked_top + 6))
    )
    assert view.selected_text == "thanks"


def test_a_reply_leads_to_its_original_and_back_and_forward_again(user, year):
    user.keys("End")
    spot = now(user).spot()
    user.click(year.viewport(), at(year, 365, year.message(365).reply.center()))
    assert (now(user).current, 10 in now(user).in_sight()) == (10, True)
    user.press("Back")
    assert now(user).spot() == spot
    user.keys("Alt+Right")
    assert now(user).current == 10
    for _ in range(3):
        user.keys("Alt+Left")
        user.settle()
    assert user.window.chat.isVisible()


def test_going_to_a_date_is_a_jump_that_can_be_taken_back(user, year):
    user.keys("Ctrl+G")
    shown(user.dialog(), QDateEdit)[0].setDate(date(2025, 9, 17))
    user.press("Go", user.dialog())
    assert min(now(user).in_sight()) == 200
    user.keys("Esc")
    assert min(now(user).in_sight()) == 0


@pytest.mark.parametrize("by_mouse", [True, False])
def test_a_filtered_list_leads_to_a_message_in_its_surroundings(user, year, by_mouse):
    user.pick("Person: Anyone", "ben")
    view = now(user)
    assert texts(view)[:2] == ["day 1", "day 3"]
    if by_mouse:
        user.click(view.viewport(), at(view, 1, view.way_out(1).center()))
    else:
        user.keys("Down")
        user.keys("Return")
    assert (now(user).rows.count, now(user).current) == (366, 3)
    user.keys("Alt+Left")
    assert now(user).rows.count == 182


def test_a_thread_and_days_narrow_the_list_and_then_the_next_question(user, tmp_path):
    user.add(text_messages(tmp_path / "sms.xml", ("Ana", 1, "early"), ("Ana", 9, "late"), ("Ben", 9, "other")))
    user.read_source()
    user.pick("Thread: All threads", "ana")

    def choose_days(first, last):
        for field, day in zip(shown(user.dialog(), QDateEdit), (first, last), strict=True):
            field.setDate(date(2025, 3, day))
        user.press("Use these days", user.dialog())
        user.settle()

    user.press("Dates: All dates")
    choose_days(20, 25)
    assert "Nothing matches" in text_of(user.window.reader)
    user.press("Show all dates")
    user.settle()
    user.press("Dates: All dates")
    choose_days(5, 15)
    assert texts(now(user)) == ["late"]
    user.press("Ask about these")
    assert user.window.sources.scope == Scope((1,), date(2025, 3, 5), date(2025, 3, 15), ("Ana",))


def test_a_heading_sorts_up_then_down_then_not_at_all(user):
    user.drop(plain_text(SHOPPING))
    user.settle()
    user.read_source()

    def shops():
        return [text.split()[2] for text in texts(now(user))]

    for expected in ("Market Kiosk Deli bakery", "Kiosk Deli Market bakery", "Kiosk bakery Market Deli"):
        header = now(user).table.horizontalHeader()
        user.click(header.viewport(), QPoint(header.sectionViewportPosition(2) + 30, 10))
        assert shops() == expected.split()
    user.keys("Right")
    user.keys("Space")
    assert shops() == ["bakery", "Deli", "Kiosk", "Market"]
    assert now(user).table.model().headerData(1, Qt.Orientation.Horizontal) == "Shop ↑"
    user.keys("Return")
    assert (shops()[0], now(user).table.currentIndex().row()) == ("Kiosk", 1)


def test_the_rows_behind_a_figure_sort_too(user, workouts):
    user.add(workouts)
    tally = distances(user.assistant.library).tallies[0]
    user.window.reader.open_tally(tally, "Swim")
    now(user)
    for key in ("End", "Space"):
        user.keys(key)
    minutes = [int(text.rpartition(" | ")[2]) for text in texts(now(user))]
    assert (len(minutes), minutes) == (15, sorted(minutes))


def test_an_open_source_follows_a_new_name_and_a_newer_export(user, tmp_path):
    messages = [("Ana", 0, "one"), ("Ben", 60, "two")]
    chat(user, tmp_path, *messages)
    user.assistant.library.rename(1, "Crag")
    user.assistant.import_paths([telegram(tmp_path / "result.json", *messages, ("Ana", 99, "three"))])
    user.window.sources.refresh()
    assert texts(now(user)) == ["one", "two", "three"]
    assert "Crag" in text_of(user.window.reader)


def test_no_way_back_or_forward_leads_into_a_removed_source(user, year):
    user.window.sources.remove(1)
    user.press("Remove", user.dialog())
    user.settle()
    for key in ("Alt+Left", "Alt+Right"):
        user.keys(key)
        assert user.window.chat.isVisible()


def test_the_context_menus_copy_sort_and_jump(user, tmp_path):
    def choose(widget, name):
        point = QPoint(30, 10)
        event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, widget.mapToGlobal(point))
        QApplication.sendEvent(widget.viewport(), event)
        menu = QApplication.activePopupWidget()
        next(action for action in menu.actions() if action.text() == name).trigger()
        menu.close()

    choose(chat(user, tmp_path, ("Ana", 0, "Hello")), "Copy with name and time")
    assert re.fullmatch(r"Ana, \d Mar 2025, \d\d:\d\d: Hello", QGuiApplication.clipboard().text())
    user.drop(plain_text(SHOPPING))
    user.settle()
    choose(user.read_source(1).table, "Sort by Date, highest first")
    choose(now(user).table, "Copy the cell")
    assert QGuiApplication.clipboard().text() == "4 Mar 2025"
    choose(now(user).table, "Show among all rows")
    assert now(user).table.currentIndex().row() == 3


def test_the_panel_makes_room_for_a_source_and_is_back_beside_its_quote(answered):
    user = answered
    user.click(user.quote(2))
    user.settle()
    user.open_source()
    assert not user.window.panel.isVisible()
    user.keys("Alt+Left")
    assert highlighted(now(user).message(now(user).current)) == "it's 9038 now"
    assert user.window.panel.isVisible()
