from threading import Event

from PySide6.QtTest import QTest
from ui.driving import plain_text, shown, text_messages, text_of, texts

from qera_desktop.library.people.roster import Roster
from qera_desktop.records import Scope
from qera_desktop.ui.pages.overview.charts import Columns, RankingChart


def records(view):
    return [view.rows.at(row).record for row in range(view.rows.count)]


def click_bar(user, chart, at):
    user.click(chart, chart.slot(at).center().toPoint())
    user.settle()
    return user.window.reader.view


def test_a_chat_opens_on_its_span_and_its_people_by_their_joined_names(user, cabin_chat):
    user.add(cabin_chat)
    Roster(user.assistant.library).join(["Ella Brook", "Jonas Weber"], "The twins")
    overview = user.open_source()
    for words in ("147\nWhatsApp", "81 days\n3 Feb – 24 Apr 2025", "People\n4"):
        assert words in text_of(overview)
    (people,) = shown(overview, RankingChart)
    assert [(bar.label, bar.records) for bar in people.bars[:2]] == [("Priya Nair", 55), ("The twins", 37)]
    assert {each.sender for each in records(click_bar(user, people, 1))} == {"Ella Brook", "Jonas Weber"}
    assert "37 of 147 messages" in text_of(user.window.reader)


def test_a_bar_shows_its_figure_and_opens_those_messages_by_mouse_and_by_keyboard(user, cabin_chat):
    user.add(cabin_chat)
    (chart,) = shown(user.open_source(), Columns)
    QTest.mouseMove(chart, chart.slot(1).center().toPoint())
    assert (chart.bars[chart.pointed].label, chart.bars[chart.pointed].figure) == ("4 Feb 2025", "13 messages")
    assert [each.time.day for each in records(click_bar(user, chart, 1))] == [4] * 13

    user.keys("Alt+Left")
    user.settle()
    assert chart.hasFocus()
    user.keys("Right")
    assert chart.accessibleDescription() == "5 Feb 2025: 10 messages"
    user.keys("Return")
    user.settle()
    assert [each.time.day for each in records(user.window.reader.view)] == [5] * 10


def test_a_log_shows_its_columns_with_types_units_and_ranges_and_its_kinds_of_row(user, workouts):
    user.add(workouts)
    overview = user.open_source()
    distances = [record.fields["Distance (km)"] for record in user.assistant.library.records()]
    assert "Number · km" in text_of(overview)
    assert f"{min(distances)} to {max(distances)}" in text_of(overview)
    assert "4 values: Run, Ride, Walk, Swim" in text_of(overview)
    (kinds,) = shown(overview, RankingChart)
    assert [each.fields["Activity"] for each in records(click_bar(user, kinds, 3))] == ["Swim"] * 15


def test_a_suggested_question_is_put_in_the_box_with_its_source_as_the_scope(user, cabin_chat, workouts):
    user.add(cabin_chat, workouts)
    user.open_source(1)
    user.press("Ask: Which activity has the highest total distance?")
    assert user.window.chat.composer.question == "Which activity has the highest total distance?"
    assert user.window.chat.composer.box.hasFocus()
    assert user.window.sources.scope == Scope((2,))


def test_the_overview_does_not_wait_for_the_pass_through_the_records(user, cabin_chat):
    user.add(cabin_chat)
    go_on = Event()
    user.window.work.start("scan", user.window, lambda job: go_on.wait(20), bool)
    user.click_entry(user.window.sources.list, 0)
    user.wait(lambda: shown(user.window.reader, RankingChart))
    assert "Counting…" in text_of(user.window.reader)
    go_on.set()
    user.settle()
    assert len(shown(user.window.reader, Columns)) == 1


def test_threads_beyond_the_chart_are_reached_through_a_list(user, tmp_path):
    user.add(text_messages(tmp_path / "sms.xml", *((f"Friend {name}", 1, f"I am {name}") for name in "ABCDEFGHIJ")))
    user.open_source()
    user.pick("Show all 10", "friend j")
    assert texts(user.window.reader.view) == ["I am J"]


def test_notes_have_an_overview_without_charts(user):
    user.drop(plain_text("The spare key is under the pot."))
    user.settle()
    assert "Summarise these notes." in text_of(user.open_source())
    assert shown(user.window.reader, Columns) == []
    assert texts(user.read_source()) == ["The spare key is under the pot."]
