from datetime import date
from threading import Event
from zipfile import ZipFile

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QLineEdit, QRadioButton
from ui.driving import files, names, plain_text, shown, text_of

from qera_desktop import example
from qera_desktop.importers.report import Failure, Imported, ImportReport, Skipped

TWO_WAYS = "03/04/2025, 10:00 - Ana: hello\n03/04/2025, 10:01 - Ben: hi\n03/04/2025, 10:02 - Ana: bye\n"


def test_a_drop_on_the_question_box_imports_and_is_summed_up(user, cabin_chat):
    event = user.drop(files(cabin_chat), onto=user.window.chat.composer.box)
    user.settle()
    assert event.dropAction() == Qt.DropAction.CopyAction
    (source,) = user.assistant.library.sources()
    assert user.window.sources.scope.sources == (source.id,)
    assert "WhatsApp · 147 messages · 5 people · 3 Feb – " in text_of(user.window.banner)
    assert user.window.chat.composer.question == ""
    user.press("Details")
    assert "Tomás Reyes" in text_of(user.dialog())


def test_a_folder_a_zip_and_text_can_be_dropped(user, tmp_path, cabin_chat, workouts):
    (folder := tmp_path / "logs").mkdir()
    (folder / workouts.name).write_bytes(workouts.read_bytes())
    with ZipFile(tmp_path / "chat.zip", "w") as archive:
        archive.write(cabin_chat, cabin_chat.name)
    user.add(folder, tmp_path / "chat.zip")
    user.drop(plain_text("The spare key is under the pot."))
    user.settle()
    assert sorted(source.shape for source in user.window.sources.ticked) == ["chat", "notes", "table"]


def test_the_file_menu_imports(user, workouts):
    user.keys("Ctrl+O")
    dialog = user.dialog()
    assert isinstance(dialog, QFileDialog)
    # Typed key by key, a path races with the completer, which lists folders in the background.
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(workouts))
    dialog.accept()
    user.settle()
    assert [source.records for source in user.window.sources.ticked] == [130]


def test_a_short_paste_is_a_question_and_a_long_one_is_offered_as_a_source(user, cabin_chat):
    QGuiApplication.clipboard().setText("Who is coming?")
    user.keys("Ctrl+V")
    QGuiApplication.clipboard().setText(cabin_chat.read_text(encoding="utf-8"))
    user.keys("Ctrl+V")
    user.press("Import as a source", user.dialog())
    user.settle()
    assert user.window.chat.composer.question == "Who is coming?"
    assert [source.records for source in user.window.sources.ticked] == [147]


def test_a_paste_outside_the_question_box_imports(user):
    QGuiApplication.clipboard().setText("The spare key is under the pot.")
    user.keys("Ctrl+1")
    user.keys("Ctrl+V")
    user.settle()
    assert names(user.window.sources.list) == ["Pasted text"]


@pytest.mark.parametrize(("choice", "day"), [(0, date(2025, 4, 3)), (1, date(2025, 3, 4))])
def test_an_unclear_date_order_is_asked_with_examples(user, choice, day):
    user.drop(plain_text(TWO_WAYS))
    dialog = user.dialog()
    assert "03/04/2025" in text_of(dialog)
    option = sorted(shown(dialog, QRadioButton), key=lambda each: "April" not in each.accessibleDescription())[choice]
    user.click(option, option.rect().topLeft() + QPoint(8, 8))
    user.press("Import", dialog)
    user.settle()
    assert user.window.sources.ticked[0].first.date() == day


def test_leaving_that_question_unanswered_imports_nothing(user):
    user.drop(plain_text(TWO_WAYS))
    user.dialog()
    user.keys("Esc")
    user.settle()
    assert user.assistant.library.sources() == []
    assert "Nothing was imported" in text_of(user.dialog())


def test_the_window_can_close_while_that_question_waits(user):
    user.drop(plain_text(TWO_WAYS))
    user.dialog()
    user.window.close()
    user.window.work.join()
    assert user.assistant.library.sources() == []


def test_an_import_shows_its_progress_and_can_be_cancelled(user, monkeypatch, cabin_chat):
    real = user.assistant.import_paths

    def slow(paths, *, on_progress, stop: Event, **options):
        on_progress("big.zip", 3 * 10**9, 10 * 10**9)
        stop.wait(20)
        return real(paths, stop=stop, **options)

    monkeypatch.setattr(user.assistant, "import_paths", slow)
    user.drop(files(cabin_chat))
    user.wait(lambda: "big.zip\n30%" in text_of(user.window.importing))
    user.press("Cancel")
    user.settle()
    assert "Import cancelled" in text_of(user.window.banner)
    assert user.assistant.library.sources() == []
    assert not user.window.importing.isVisible()


def test_a_bad_file_is_explained_and_does_not_stop_the_others(user, tmp_path, workouts):
    (empty := tmp_path / "empty.txt").touch()
    user.add(empty, workouts)
    assert "Not imported: empty.txt" in text_of(user.dialog())
    assert len(user.window.sources.ticked) == 1


def test_whatever_was_left_out_is_listed_with_its_place_and_reason(user, cabin_chat):
    source = user.assistant.import_paths([cabin_chat]).imported[0].source
    imported = Imported(source, 7, 140, skipped=(Skipped("line 12", "no date"),), notes=("Read day first.",))
    failed = tuple(Failure(f"part{number}.db", "encrypted") for number in range(50))
    user.window.banner.show_report(ImportReport((imported,), failed, (Skipped("a.jpg", "a picture"),)))
    for words in (
        "line 12: no date",
        "Read day first.",
        "140 already there",
        "part49.db: encrypted",
        "a.jpg: a picture",
    ):
        assert words in text_of(user.dialog())


def test_the_example_is_imported_with_its_question_ready(user):
    user.press("Try the example")
    user.settle()
    assert len(user.window.sources.ticked) == len(example.PATHS)
    assert user.window.chat.composer.question == example.QUESTION
