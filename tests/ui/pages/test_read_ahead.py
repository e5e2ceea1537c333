from datetime import date

import pytest
from model_files import write_model
from PySide6.QtWidgets import QDialog
from ui.answers import plain
from ui.driving import files, shown

from qera_desktop.assistant import Assistant
from qera_desktop.errors import ModelError, Stopped
from qera_desktop.records import Scope


@pytest.fixture
def reads_ahead():
    return True


@pytest.fixture
def readings(monkeypatch):
    """Each reading ahead, as its scope and its stop flag. It lasts until it is stopped."""
    begun = []

    def read_ahead(self, scope, stop):
        begun.append((scope, stop))
        stop.wait()
        raise Stopped

    monkeypatch.setattr(Assistant, "read_ahead", read_ahead)
    for wait in ("_AFTER_CHANGE_MS", "_AFTER_TYPING_MS"):
        monkeypatch.setattr(f"qera_desktop.ui.pages.chat.read_ahead.{wait}", 0)
    return begun


@pytest.fixture
def reading(readings, user, cabin_chat):
    user.drop(files(cabin_chat))
    user.wait(lambda: readings)
    return user


def test_an_import_is_read_ahead_until_a_question_is_asked(reading, readings, pipeline):
    pipeline.feed(plain("Who?", "Maya."))
    reading.ask("Who?")
    assert [(scope, stop.is_set()) for scope, stop in readings] == [(Scope((1,)), True)]
    assert reading.turn.answer.answer == "Maya."


def test_a_change_of_scope_begins_again_once_and_a_refresh_does_not(reading, readings):
    reading.window.sources.changed.emit()
    assert not readings[0][1].is_set()
    for day in (1, 2, 3):
        reading.window.sources.set_dates(date(2025, 3, day), None)
    assert readings[0][1].is_set()
    reading.wait(lambda: len(readings) > 1)
    assert [scope.start for scope, _ in readings] == [None, date(2025, 3, 3)]


def test_a_removal_does_not_wait_for_it(reading):
    reading.window.sources.remove(1)
    reading.press("Remove", reading.dialog())
    reading.settle()
    assert reading.assistant.library.sources() == []


def test_another_model_does_not_wait_for_it_and_then_reads_ahead_itself(reading, readings, tmp_path):
    reading.drop(files(write_model(tmp_path / "other.gguf")))
    reading.wait(lambda: reading.window.models_state.in_use == "other" and not readings[-1][1].is_set())
    assert readings[0][1].is_set()


def test_it_begins_again_after_a_change_of_settings_or_people_but_not_of_the_text_size(reading, readings):
    reading.keys("Ctrl++")
    assert not readings[0][1].is_set()
    for change in (lambda: reading.window.preferences.change(reading_minutes=2), reading.window.people.changed.emit):
        before = readings[-1][1]
        change()
        reading.wait(lambda before=before: before.is_set() and not readings[-1][1].is_set())
    assert reading.assistant.settings.reading_minutes == 2


def test_opening_the_window_reads_nothing_until_the_user_types(reading, readings, start, model_file):
    user = start(model=model_file)
    user.window.chat.composer.set_question("Put back after a failure")
    user.settle()
    assert len(readings) == 1
    user.type("?")
    user.wait(lambda: len(readings) == 2)


def test_the_setting_turns_it_off(readings, user, cabin_chat):
    user.assistant.change_settings(read_ahead=False)
    user.add(cabin_chat)
    user.type("Who")
    user.settle()
    assert readings == []


def test_its_failure_is_left_for_the_question_to_report(readings, user, cabin_chat, monkeypatch):
    def fail(self, scope, stop):
        readings.append(scope)
        raise ModelError("The file is damaged.")

    monkeypatch.setattr(Assistant, "read_ahead", fail)
    user.add(cabin_chat)
    user.wait(lambda: readings)
    user.settle()
    assert shown(user.window, QDialog) == []
