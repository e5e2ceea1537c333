"""Whatever is dropped on the window, pasted into it or chosen for it."""

from pathlib import Path

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QDragEnterEvent, QDragLeaveEvent, QDropEvent
from PySide6.QtWidgets import QFrame, QMainWindow

from qera_desktop.ui.dialogs.basic import ask_files, tell
from qera_desktop.ui.pages.models.state import ModelsState
from qera_desktop.ui.shell.importing import Importing
from qera_desktop.ui.widgets.basic import Line, picture
from qera_desktop.ui.widgets.layouts import column, discard, frame, row


class DropWindow(QMainWindow):
    importing: Importing
    models_state: ModelsState

    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self._hint: QFrame | None = None

    def receive_paths(self, paths: list[Path]) -> None:
        """A GGUF file becomes the model, and all else is imported."""
        models = [path for path in paths if path.suffix.lower() == ".gguf"]
        if models:
            self.models_state.use(models[0])
        if material := [path for path in paths if path not in models]:
            self.importing.import_paths(material)

    def receive(self, data: QMimeData) -> None:
        if paths := [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]:
            self.receive_paths(paths)
        elif data.hasUrls():
            tell(self, "Links are not fetched", "Save the file on this computer first, and then drop it here.")
        elif data.text().strip():
            self.importing.import_text(data.text())
        else:
            tell(self, "There is nothing to import", "Copy some text or files first, and then paste again.")

    def choose_files(self, folder: bool = False) -> None:
        ask_files(self, "Import", "Directory" if folder else "ExistingFiles", self.receive_paths)

    def come_forward(self, paths: list[Path]) -> None:
        """What a launch does to a window that is open already."""
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.raise_()
        self.activateWindow()
        self.receive_paths(paths)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        # A move would let the file manager or the editor delete what was dragged.
        if event.source() is None and (event.mimeData().hasUrls() or event.mimeData().hasText()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self._show_hint()

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._drop_hint()

    def dropEvent(self, event: QDropEvent) -> None:
        self._drop_hint()
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.receive(event.mimeData())

    def _show_hint(self) -> None:
        self._drop_hint()
        kinds = Line("Files, folders, zips, text or a model file", "muted")
        lines = (row(None, each, None) for each in (picture("drop", 48), Line("Drop to import", "huge"), kinds))
        self._hint = hint = frame(column(None, *lines, None), "drop")
        hint.setParent(self)
        hint.setGeometry(self.rect().adjusted(12, self.menuBar().height() + 12, -12, -12))
        hint.show()

    def _drop_hint(self) -> None:
        if self._hint is not None:
            discard(self._hint)
            self._hint = None
