from threading import current_thread, main_thread

import pytest
from msgspec.structs import asdict
from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QApplication,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QScrollArea,
    QWidget,
)
from ui.answers import plain, quote
from ui.driving import shown, text_of

from qera_desktop.pipeline.results import Requirement
from qera_desktop.ui.pages.overview.charts import Chart
from qera_desktop.ui.shell.theme import DARK, LIGHT


def test_the_empty_window_says_what_to_do_next(start):
    text = text_of(start().window.chat)
    for words in ("Get a model", "Add a chat or a log", "Try the example", "Ask a question"):
        assert words in text


def test_long_names_never_push_the_layout_past_a_small_screen(answered, pipeline):
    user, long = answered, "https://example.org/" + "a" * 300
    user.assistant.library.rename(1, long)
    user.window.sources.refresh()
    requirement = Requirement(id=1, words=long, kind="lookup")
    pipeline.feed(plain(long, long, requirements=(requirement,), evidence=(quote(user.assistant.library, "9038"),)))
    user.ask("Where?")
    user.window.resize(1024, 640)
    user.settle()
    assert user.window.size().toTuple() == (1024, 640)
    assert all(area.widget().width() <= area.viewport().width() for area in shown(user.window, QScrollArea))


def controls_of(parent):
    controls = shown(parent, QAbstractButton) + shown(parent, QAbstractScrollArea) + shown(parent, QLineEdit)
    controls += shown(parent, QComboBox)
    return [each for each in controls if each.isEnabled() and not isinstance(each, QScrollArea | QHeaderView)]


def unreached(user, controls):
    assert all(each.accessibleName() or each.text() for each in controls)
    reached = set()
    for _ in range(len(controls_of(user.window)) + 10):
        reached.add(QApplication.focusWidget())
        user.keys("Tab")
    return [each.accessibleName() or each.text() for each in controls if each not in reached]


def test_every_control_has_a_name_and_is_reached_by_tab(answered):
    assert unreached(answered, controls_of(answered.window)) == []


def test_the_overview_the_records_and_the_search_are_named_reached_by_tab_and_fit_a_small_screen(answered, workouts):
    user = answered
    user.add(workouts)
    user.assistant.library.rename(1, "a long name " * 20)
    user.window.sources.refresh()
    user.window.resize(1024, 640)
    search = lambda: (user.keys("Ctrl+F"), user.type("door"), user.settle())  # noqa: E731
    for show in (user.open_source, user.read_source, lambda: user.open_source(1), lambda: user.read_source(1), search):
        show()
        page = user.window.pages.currentWidget()
        assert unreached(user, shown(page, Chart) + controls_of(page)) == []
        assert user.window.size().toTuple() == (1024, 640)
        assert all(area.widget().width() <= area.viewport().width() for area in shown(page, QScrollArea))


def test_the_people_the_models_and_the_settings_are_named_and_reached_by_tab(answered):
    user = answered
    for name in ("People", "Settings"):
        user.press(name)
        user.settle()
        page = user.dialog() if name == "Settings" else user.window.people
        assert unreached(user, controls_of(page)) == []


@pytest.mark.parametrize("zoom", [100, 200])
def test_every_page_fits_a_small_screen(answered, zoom):
    user = answered
    user.window.preferences.change(zoom=zoom)
    user.window.resize(1024, 640)
    for keys in ("Ctrl+3", "Ctrl+Shift+P", "Ctrl+Shift+M", "Ctrl+F", "Ctrl+N"):
        user.keys(keys)
        user.settle()
        assert user.window.size().toTuple() == (1024, 640)
        assert all(area.widget().width() <= area.viewport().width() for area in shown(user.window, QScrollArea)), keys


def test_the_window_follows_the_systems_theme(answered, themed_app):
    for scheme, theme in ((Qt.ColorScheme.Dark, DARK), (Qt.ColorScheme.Light, LIGHT)):
        themed_app.styleHints().colorSchemeChanged.emit(scheme)
        answered.settle()
        assert answered.window.panel.grab().toImage().pixelColor(2, 2).name() == theme.side
        assert answered.turn.text.document().find("Halloran").charFormat().background().color().name() == theme.taken


@pytest.mark.parametrize("theme", [LIGHT, DARK])
def test_text_has_enough_contrast(theme):
    def luminance(name):
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in QColor(name).getRgbF()[:3]]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    named = asdict(theme)
    pairs = [
        (ink, named[paper])
        for ink in (theme.muted, theme.link, *theme.senders)
        for paper in ("page", "side", "card", "tint", "bubble")
    ]
    pairs += [(theme.text, named[paper]) for paper in ("caution", "mark", "added", "taken")] + [("white", theme.accent)]
    for pair in pairs:
        darker, lighter = sorted(map(luminance, pair))
        assert lighter / darker >= 4.5, pair


def test_the_library_is_never_touched_on_the_windows_thread(answered, monkeypatch, workouts):
    user, threads = answered, set()
    library = user.assistant.library
    for name in ("reading", "writing"):
        real = getattr(library, name)
        monkeypatch.setattr(library, name, lambda real=real: threads.add(current_thread()) or real())
    user.add(workouts)
    user.click(user.quote(2))
    user.settle()
    user.keys("Home")
    user.read_source(1)
    user.keys("Space")
    user.keys("Ctrl+F")
    user.type("door")
    user.settle()
    user.keys("Ctrl+N")
    user.click_entry(user.window.conversations.list, 0)
    user.settle()
    assert threads
    assert main_thread() not in threads


def test_a_result_is_dropped_once_its_owner_is_gone(user):
    results, owners = [], [QObject(user.window), QObject(user.window)]
    owners[0].deleteLater()
    user.qtbot.wait(1)
    for at, owner in enumerate(owners):
        user.window.work.start("read", owner, lambda job, at=at: at, results.append)
    user.settle()
    assert results == [1]


def test_turns_that_are_gone_leave_no_widgets_behind(answered):
    user, counts = answered, []
    for _ in range(3):
        user.keys("Ctrl+N")
        user.click_entry(user.window.conversations.list, 0)
        user.settle()
        user.click(user.quote(2))
        user.settle()
        counts.append(len(user.window.findChildren(QWidget)))
    assert counts[1] == counts[2]
