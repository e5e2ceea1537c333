"""Dialogs. None runs an event loop of its own: each hands its result to a callback."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QKeyEvent
from PySide6.QtWidgets import QApplication, QDialog, QLineEdit, QPushButton, QWidget

from qera_desktop.ui.shell.appearance import appearance
from qera_desktop.ui.widgets.basic import SCROLLING_KEYS, Text, button
from qera_desktop.ui.widgets.layouts import LINE, Item, column, row, scrolling

_WIDTH, _TALLEST = 28, 34
"""In lines of text."""


class Dialog(QDialog):
    """A heading, a body that scrolls if it must, and a row of buttons."""

    def __init__(self, parent: QWidget, heading: str, *body: Item) -> None:
        super().__init__(parent.window())
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("QERA Desktop")
        self.setAccessibleName(heading)
        self._body = column(Text(heading, "title"), *body, None, spacing=10, margins=(22, 20, 22, 8))
        self._buttons = row(None, margins=(22, 8, 22, 18))
        self._scroll = scrolling(self._body)
        self.setLayout(column(self._scroll, self._buttons, spacing=0))
        appearance().zoomed.connect(self._fit)

    def add_aside(self, control: QWidget) -> None:
        """Puts a control that leaves the dialog open at the far side of the buttons."""
        self._buttons.insertWidget(0, control)

    def offer(self, text: str, chosen: Callable[[], object] | None = None, *, default: bool = False) -> QPushButton:
        """Adds a button that closes the dialog. One without `chosen` does what Escape does."""

        def choose() -> None:
            self.accept()
            if chosen:
                chosen()

        made = button(text, choose if chosen else self.reject, "primary" if default else "")
        self._buttons.addWidget(made)
        made.setDefault(default)
        if default and self.focusWidget() is None:
            made.setFocus()
        return made

    def open(self) -> None:
        self._fit()
        super().open()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in SCROLLING_KEYS:
            QApplication.sendEvent(self._scroll.verticalScrollBar(), event)
        else:
            super().keyPressEvent(event)

    def _fit(self) -> None:
        self.ensurePolished()
        buttons, line = self._buttons.sizeHint(), max(LINE, self.fontMetrics().height())
        room = self.screen().availableSize() * 0.9
        width = max(min(_WIDTH * line, room.width()), buttons.width())
        height = self._body.totalHeightForWidth(width) + buttons.height() + 4
        self.resize(width, min(height, _TALLEST * line, room.height()))
        if self.isVisible():
            # Larger text must not push the buttons off the screen.
            screen, outline = self.screen().availableGeometry(), self.frameGeometry()
            overhang = outline.bottomRight() - screen.bottomRight()
            self.move(outline.x() - max(0, overhang.x()), outline.y() - max(0, overhang.y()))


def tell(parent: QWidget, heading: str, message: str) -> Dialog:
    dialog = Dialog(parent, heading, Text(message))
    dialog.offer("Close", default=True)
    dialog.open()
    return dialog


def confirm(parent: QWidget, heading: str, message: str, action: str, confirmed: Callable[[], object]) -> None:
    """Enter declines, so that nothing is erased or opened by a slip."""
    dialog = Dialog(parent, heading, Text(message))
    dialog.offer(action, confirmed)
    dialog.offer("Cancel", default=True)
    dialog.open()


def confirm_link(parent: QWidget, address: str) -> None:
    url = QUrl(address)
    # The encoded form shows look-alike letters and direction marks for what they are.
    shown = bytes(url.toEncoded().data()).decode() or address
    if url.scheme() in ("http", "https", "mailto"):
        message = f"{shown}\n\nThe model wrote this address. Opening it may send what it holds to that site."
        confirm(parent, "Open this link?", message, "Open link", lambda: QDesktopServices.openUrl(url))
    else:
        tell(parent, "This link is not opened", f"{shown}\n\nOnly web and mail addresses can be opened from an answer.")


def ask_name(parent: QWidget, heading: str, name: str, named: Callable[[str], object]) -> None:
    field = QLineEdit(name)
    field.setAccessibleName("Name")
    field.selectAll()
    dialog = Dialog(parent, heading, field)
    field.setFocus()
    dialog.offer("Cancel")
    rename = dialog.offer("Rename", lambda: named(field.text().strip()), default=True)
    field.textChanged.connect(lambda text: rename.setEnabled(bool(text.strip())))
    dialog.open()


def ask_files(
    parent: QWidget,
    title: str,
    mode: Literal["ExistingFile", "ExistingFiles", "Directory"],
    chosen: Callable[[list[Path]], object],
    kinds: str = "",
) -> None:
    from PySide6.QtWidgets import QFileDialog

    dialog = QFileDialog(parent.window(), title, filter=kinds)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setFileMode(QFileDialog.FileMode[mode])
    dialog.resize(760, 480)
    dialog.accepted.connect(lambda: chosen([Path(each) for each in dialog.selectedFiles()]))
    dialog.open()


def show_folder(folder: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(str(folder)))
