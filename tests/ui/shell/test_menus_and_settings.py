"""Menus, settings, zoom, and what the window remembers."""

import re
from collections import Counter
from datetime import date

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QCheckBox, QComboBox, QFileDialog, QMenu
from ui.answers import QUESTION, distances, plain
from ui.driving import names, shown, text_messages, text_of

from qera_desktop.pipeline.results import Coverage
from qera_desktop.records import Scope
from qera_desktop.settings import Settings, read_settings
from qera_desktop.ui.shell.theme import DARK, LIGHT, colors
from qera_desktop.ui.widgets.basic import Heading
from qera_desktop.ui.widgets.text_direction import kept_apart


def menus(user):
    return [menu for menu in user.window.menuBar().findChildren(QMenu) if menu.title()]


def choose(user, name):
    (action,) = (each for menu in menus(user) for each in menu.actions() if each.text().replace("&", "") == name)
    action.trigger()
    user.settle()


def test_no_key_and_no_underlined_letter_has_two_meanings(user):
    actions = [each for menu in menus(user) for each in menu.actions()]
    own = [each for each in actions if each.shortcutContext() != Qt.ShortcutContext.WidgetShortcut]
    assert max(Counter(key.toString() for each in own for key in each.shortcuts()).values()) == 1
    for menu in (*menus(user), user.window.menuBar()):
        letters = [re.search("&(.)", each.text())[1].lower() for each in menu.actions() if each.text()]
        assert len(letters) == len(set(letters)), letters


def test_every_command_can_be_chosen_in_an_empty_window(start):
    user = start()
    for action in [each for menu in menus(user) for each in menu.actions() if each.text() not in ("", "&Quit")]:
        if "example" not in action.text():
            action.trigger()
            user.settle()
            while dialog := QApplication.activeModalWidget():
                dialog.close()
    assert user.window.isVisible()
    assert not (user.assistant.home / "errors.log").exists()


def test_the_list_of_shortcuts_has_the_keys_of_the_menus(user):
    user.keys("F1")
    text = text_of(user.dialog())
    for line in ("New conversation\nCtrl+N", "Larger text\nCtrl++", "Tick or untick\nSpace"):
        assert line in text


def test_about_names_the_version(user):
    choose(user, "About QERA Desktop")
    assert re.search(r"QERA Desktop \d+\.\d+", text_of(user.dialog()))


def test_the_edit_menu_acts_on_whatever_has_the_focus(user):
    user.type("twice ")
    for name in ("Select all", "Cut", "Paste", "Paste"):
        choose(user, name)
    assert user.window.chat.composer.question == "twice twice"


def test_the_keys_edit_a_question_read_everything_and_export(answered, pipeline):
    user = answered
    user.keys("Ctrl+Shift+E")
    assert QApplication.focusWidget().toPlainText() == QUESTION
    user.keys("Esc")
    part = plain("Who?", "Maya.", coverage=Coverage(3, 147, "gathered", seconds_for_the_rest=60))
    pipeline.feed(part, plain("Who?", "Maya and Jonas."))
    user.ask("Who?")
    user.keys("Ctrl+Shift+R")
    user.settle()
    assert pipeline.calls[-1]["way"] == "everything"
    for keys, title in (("Ctrl+S", "Export the answer"), ("Ctrl+Shift+S", "Export the conversation")):
        user.keys(keys)
        assert user.dialog().windowTitle() == title
        user.dialog().reject()


def test_a_tally_is_exported_from_the_panel(user, pipeline, workouts, tmp_path):
    user.add(workouts)
    pipeline.feed(distances(user.assistant.library))
    user.ask("How far?")
    user.press("Export groups…", user.window.panel)
    (dialog,) = shown(user.window, QFileDialog)
    dialog.focusWidget().setText(str(tmp_path / "groups.csv"))
    dialog.accept()
    user.settle()
    assert "Swim" in (tmp_path / "groups.csv").read_text(encoding="utf-8-sig")


def test_a_conversation_that_a_search_found_opens_at_that_turn(answered, pipeline):
    user = answered
    pipeline.feed(plain("Who drives?", "Maya."), plain("And who cooks?", "Jonas."))
    user.ask("Who drives?")
    user.ask("And who cooks?")
    user.keys("Ctrl+Shift+F")
    user.type("drives")
    user.settle()
    user.click_entry(user.window.conversations.list, 0)
    user.settle()
    assert user.turn.answer.question == "Who drives?"


def test_a_renamed_person_is_renamed_in_the_quotes_and_the_search(answered):
    user = answered
    user.keys("Ctrl+F")
    user.type("9038")
    user.settle()
    user.press("People")
    user.settle()
    user.type("Tom")
    for keys in ("Down", "F2"):
        user.keys(keys)
    user.type("Uncle T")
    user.keys("Return")
    user.settle()
    assert user.window.search.results.all[0].person == "Uncle T"
    user.keys("Ctrl+3")
    user.settle()
    assert "Uncle T" in text_of(user.window.panel)


def test_the_text_is_zoomed_by_key_and_stays_so_after_a_restart(answered, start, model_file):
    user = answered

    def sizes():
        user.settle()
        parts = (user.turn.text, user.window.chat.composer.box, user.window.sources.list, user.quote(2))
        return [part.height() for part in parts]

    usual = sizes()
    for keys in ("Ctrl++", "Ctrl+=", "Ctrl++", "Ctrl++", "Ctrl+-"):
        user.keys(keys)
    assert all(larger > before for larger, before in zip(sizes(), usual, strict=True))
    user = start(model=model_file)
    assert user.assistant.settings.zoom == 150
    user.keys("Ctrl+0")
    assert sizes() == usual


def test_the_dialog_changes_settings_at_once_and_restores_the_defaults(user, home, themed_app):
    user.keys("Ctrl+,")
    controls = {each.accessibleName(): each for kind in (QComboBox, QCheckBox) for each in shown(user.dialog(), kind)}
    for keys in ("Down", "Down"):
        user.keys(keys)
    user.click(controls["Use the graphics card"])
    user.settle()
    assert (read_settings(home).theme, user.assistant.settings.use_gpu) == ("dark", False)
    themed_app.styleHints().colorSchemeChanged.emit(Qt.ColorScheme.Light)
    assert colors() is DARK
    user.press("Restore the defaults", user.dialog())
    assert (read_settings(home), colors(), controls["Theme"].currentText()) == (Settings(), LIGHT, "As the system")


def test_a_restart_goes_on_with_the_conversation_the_scope_and_the_layout(answered, start, model_file, workouts):
    user = answered
    user.window.sources.set_dates(date(2025, 3, 1), None)
    user.press("Quick")
    user.window.columns.moveSplitter(310, 1)
    user.keys("Ctrl+E")
    user.assistant.import_paths([workouts])
    user = start(model=model_file)
    assert (user.turn.answer.question, user.window.sources.scope) == (QUESTION, Scope((1,), date(2025, 3, 1)))
    assert (user.window.chat.composer.mode, user.window.sidebar.width()) == ("draft", 310)
    assert not user.window.panel.isVisible()


def test_threads_come_back_with_their_conversation_and_are_not_written_elsewhere(
    user, start, model_file, pipeline, tmp_path, home
):
    user.add(text_messages(tmp_path / "sms.xml", ("Zelda", 1, "Hello"), ("Yann", 2, "Hi")))
    user.window.sources.set_threads(("Zelda",))
    pipeline.feed(plain("Who?", "Her."))
    user.ask("Who?")
    assert start(model=model_file).window.sources.scope.threads == ("Zelda",)
    assert "Zelda" not in (home / "window.json").read_text()


def test_a_memory_that_is_damaged_or_outdated_is_forgotten(answered, start, model_file, home, monkeypatch):
    monkeypatch.setattr("qera_desktop.ui.shell.window.remember", lambda *_: None)
    for memory in ('{"widths": [', '{"widths": [0, -1]}', '{"conversation": 9, "ticked": [7], "geometry": "AAAA"}'):
        (home / "window.json").write_text(memory)
        window = start(model=model_file).window
        assert (window.chat.conversation, window.sources.scope) == (None, Scope((1,)))
        assert names(window.conversations.list) == [QUESTION]


def test_a_right_to_left_name_keeps_to_its_part_of_a_line():
    assert kept_apart("דנה · 3 Mar 🎉") == "\u2068דנה\u2069 · 3 Mar 🎉"


@pytest.mark.parametrize("page", ["models", "people"])
def test_a_pages_heading_stands_at_its_top(user, page):
    choose(user, page.capitalize())
    [heading] = shown(getattr(user.window, page), Heading)
    assert (heading.y(), heading.height()) == (0, heading.sizeHint().height())


def test_a_window_whose_looks_were_changed_is_drawn_like_one_that_opened_with_them(answered, start, model_file):
    def drawn(user):
        user.settle()
        user.window.sidebar.box.setFocus()
        user.qtbot.wait(50)
        return [part.grab().toImage() for part in (user.turn, user.quote(2), user.window.chat.composer)]

    answered.window.preferences.change(theme="dark", zoom=125)
    changed = drawn(answered)
    assert drawn(start(model=model_file)) == changed


def test_a_dialog_stays_on_the_screen_when_the_text_grows(user):
    user.keys("Ctrl+,")
    user.window.preferences.change(zoom=200)
    user.settle()
    assert user.window.screen().availableGeometry().contains(user.dialog().frameGeometry())
