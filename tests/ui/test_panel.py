from html import unescape
from re import sub

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication
from ui.answers import distances, plain
from ui.driving import highlighted, plain_text, shown, text_of

from qera_desktop.library.tallies import run_query
from qera_desktop.library.tallies.query import Group, Key, Query
from qera_desktop.markup import difference
from qera_desktop.records import Scope
from qera_desktop.ui.panel.groups import Chart, GroupTable
from qera_desktop.ui.widgets.basic import Pressable


def test_the_panel_says_each_status_correction_and_rejection_in_words(answered):
    text = text_of(answered.window.panel)
    for words in (
        "Met · Lookup",
        "Partly met · Rule",
        "At most 39 words",
        "Which door code is the latest?",
        "May have changed: see quote 2",
        "These words are not in that message.",
        "Whether they support the answer is for you to judge.",
        "Accepted",
        "Rejected: the draft was kept",
        "It adds a year outside the material.",
    ):
        assert words in text


def test_the_draft_can_still_be_viewed(answered):
    assert "The door code is 4471 [1]." not in text_of(answered.window.panel)
    answered.press("View the draft")
    assert "The door code is 4471 [1]." in text_of(answered.window.panel)


def test_a_difference_marks_whole_numbers():
    assert difference("paid 1,250.50 in May", "paid 1,350.50 in May") == (
        'paid <span class="taken">1,250.50</span> in May',
        'paid <span class="added">1,350.50</span> in May',
    )


@given(st.text(), st.text())
def test_a_difference_keeps_both_texts_whole(before, after):
    assert [unescape(sub("<[^>]*>", "", side)) for side in difference(before, after)] == [before, after]


def test_a_citation_leads_to_its_quote_and_enter_opens_the_message(answered):
    user = answered
    user.keys("Ctrl+E")
    assert not user.window.panel.isVisible()
    user.click(user.turn.text.viewport(), dict(user.turn.text.citations(user.turn.text.rect()))[2].center().toPoint())
    user.wait(user.quote(2).hasFocus)
    assert not user.quote(2).visibleRegion().isEmpty()

    user.keys("Return")
    user.settle()
    view = user.window.reader.view
    assert highlighted(view.message(view.current)) == "it's 9038 now"
    user.keys("Esc")
    assert user.turn.isVisible()
    assert user.quote(2).hasFocus()


def test_a_citation_reaches_the_last_of_many_quotes(answered, pipeline):
    user, first = answered, answered.turn.answer.evidence[1]
    pipeline.feed(plain("All?", "The last [70].", evidence=tuple(replace(first, number=at) for at in range(1, 71))))
    user.ask("All?")
    user.click(user.turn.text.viewport(), dict(user.turn.text.citations(user.turn.text.rect()))[70].center().toPoint())
    user.wait(lambda: QApplication.focusWidget().accessibleName().startswith("Quote 70"))
    assert not user.quote(70).visibleRegion().isEmpty()


def test_the_panel_follows_the_selected_answer(answered, pipeline):
    user = answered
    pipeline.feed(plain("Who?", "Maya."))
    user.ask("Who?")
    assert "9038" not in text_of(user.window.panel)
    user.click(user.window.chat.transcript.turns[0].text.viewport(), QPoint(3, 3))
    assert "9038" in text_of(user.window.panel)
    user.keys("Alt+Down")
    assert "9038" not in text_of(user.window.panel)


def test_a_tally_shows_its_working_and_opens_its_rows(user, pipeline, workouts):
    user.add(workouts)
    answer = distances(user.assistant.library)
    tally = replace(answer.tallies[0], notes=("2 cells are empty.",), subtotals=(Group("Old log", None, "12 km", 3),))
    pipeline.feed(replace(answer, tallies=(tally,)))
    user.ask("How far?")
    panel = user.window.panel
    for words in (
        tally.figure,
        tally.description,
        "2 cells are empty.",
        "Old log\n12 km",
        "No column records the weather.",
    ):
        assert words in text_of(panel)

    user.press(f"{tally.figure}. {tally.description}. Show {tally.rows} rows")
    user.settle()
    assert user.window.reader.view.rows.count == tally.rows

    def opened():
        user.settle()
        rows = user.window.reader.view.rows
        return {rows.at(at).record.fields["Activity"] for at in range(rows.count)}, rows.count

    (table,), (chart,) = shown(panel, GroupTable), shown(panel, Chart)
    user.click(table.viewport(), table.visualRect(table.model().index(1, 0)).center())
    assert opened() == ({tally.groups[1].label}, tally.groups[1].rows)
    user.click(chart, QPoint(5, 50))
    assert opened() == ({tally.groups[0].label}, tally.groups[0].rows)


def test_groups_in_different_currencies_get_a_table_and_no_chart(user, pipeline):
    user.drop(plain_text("Date,Shop,Amount,Currency\n2025-03-01,Bakery,120,EUR\n2025-03-02,Kiosk,3000,JPY\n"))
    user.settle()
    tally = run_query(user.assistant.library, Scope(), Query("sum", "Amount", group=Key("field", "Shop")))
    pipeline.feed(plain("How much?", tally.figure, tallies=(tally,)))
    user.ask("How much?")
    assert (len(shown(user.window.panel, GroupTable)), shown(user.window.panel, Chart)) == (1, [])


def test_what_the_filter_removed_is_folded_away(answered):
    panel = answered.window.panel
    assert "You did not ask for a table." not in text_of(panel)
    [heading] = [each for each in shown(panel, Pressable) if each.accessibleName() == "Filtered out"]
    answered.click(heading)
    answered.wait(lambda: "You did not ask for a table." in text_of(panel))


def test_a_quote_names_its_chat(answered):
    assert "Cabin weekend" in text_of(answered.quote(1))
