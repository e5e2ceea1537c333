"""Saving an answer, a conversation or a tally as a file."""

import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from PySide6.QtCore import QObject, QStandardPaths, Qt
from PySide6.QtWidgets import QWidget

from qera_desktop.errors import QeraError
from qera_desktop.library import Library
from qera_desktop.library.tallies.query import Tally
from qera_desktop.ui.dialogs.basic import tell
from qera_desktop.ui.pages.chat.toast import Toast, clear_toasts
from qera_desktop.ui.shell.jobs import Job, Work

_NAME_WORDS, _NAME_LENGTH = 10, 60

_Content = Callable[[Path, str, Job], str | Iterable[str]]
"""Takes the file, and the ending of the kind of file that was chosen."""


class Exporting(QObject):
    def __init__(self, owner: QWidget, library: Library, work: Work) -> None:
        super().__init__(owner)
        self._owner, self._library, self._work = owner, library, work

    def conversation(self, id: int, name: str, number: int | None = None) -> None:
        """With a `number`, counted from 1, only that answer."""
        from qera_desktop import export

        formats: dict[str, export.Format] = {each: each for each in export.FORMATS}

        def content(path: Path, kind: str, job: Job) -> str:
            document = export.read_document(self._library, id, number)
            return export.render(document, export.format_of(path) or formats[kind])

        kinds = {str(suffix): label for suffix, label in export.FORMATS.items()}
        self._ask("Export the conversation" if number is None else "Export the answer", name, kinds, content)

    def tally(self, tally: Tally, groups: bool = False) -> None:
        from qera_desktop import export

        def content(path: Path, kind: str, job: Job) -> Iterable[str]:
            return export.groups_csv(tally) if groups else export.rows_csv(self._library, tally, stop=job.stop)

        what = "groups" if groups else "rows"
        self._ask(f"Export the {what}", f"{what.capitalize()} {tally.description}", {"csv": "Spreadsheet"}, content)

    def _ask(self, title: str, name: str, kinds: Mapping[str, str], content: _Content) -> None:
        from PySide6.QtWidgets import QFileDialog

        suffixes = {f"{label} (*.{suffix})": suffix for suffix, label in kinds.items()}
        folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
        dialog = QFileDialog(self._owner.window(), title, folder if Path(folder).is_dir() else str(Path.home()))
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setNameFilters(list(suffixes))
        dialog.setDefaultSuffix(next(iter(kinds)))
        dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffixes[chosen]))
        # The name has no ending, so that it follows the kind of file that is chosen.
        dialog.selectFile(_file_name(name))
        dialog.accepted.connect(lambda: self._save(Path(dialog.selectedFiles()[0]), dialog.defaultSuffix(), content))
        dialog.resize(760, 480)
        dialog.open()

    def _save(self, path: Path, kind: str, content: _Content) -> None:
        from qera_desktop import export

        def failed(error: QeraError) -> None:
            clear_toasts(self._owner)
            tell(self._owner, "Nothing was exported", str(error))

        Toast(self._owner, f"Saving {path.name}…", lasting=True)
        self._work.start(
            "scan",
            self,
            lambda job: export.save(path, content(path, kind, job)),
            lambda _: Toast(self._owner, f"Saved {path.name}"),
            failed,
        )


def _file_name(title: str) -> str:
    words = re.sub(r'[\x00-\x1f<>:"/\\|?*.,~$%]', " ", title).split()
    return " ".join(words[:_NAME_WORDS])[:_NAME_LENGTH].strip() or "Answer"
