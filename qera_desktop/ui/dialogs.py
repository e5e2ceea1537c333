"""Dialogs. None runs an event loop of its own: each hands its result to a callback."""

from collections.abc import Callable
from datetime import date

from PySide6.QtCore import QDate, QLocale, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QTextCharFormat
from PySide6.QtWidgets import QDateEdit, QDialog, QFileDialog, QLineEdit, QPushButton, QWidget

from qera_desktop.ui.parts import Item, Text, button, column, row, scrolling

_WIDTH, _TALLEST = 480, 540


class Dialog(QDialog):
    """A heading, a body that scrolls if it must, and a row of buttons."""

    def __init__(self, parent: QWidget, heading: str, *body: Item) -> None:
        super().__init__(parent.window())
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("QERA Desktop")
        self.setAccessibleName(heading)
        self._body = column(Text(heading, "title"), *body, None, spacing=10, margins=(22, 20, 22, 8))
        self._buttons = row(None, margins=(22, 8, 22, 18))
        self.setLayout(column(scrolling(self._body), self._buttons, spacing=0))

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
        self.ensurePolished()
        buttons = self._buttons.sizeHint()
        width = max(_WIDTH, buttons.width())
        self.resize(width, min(_TALLEST, self._body.totalHeightForWidth(width) + buttons.height() + 4))
        super().open()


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


def ask_dates(
    parent: QWidget, heading: str, start: date, end: date, chosen: Callable[[date | None, date | None], object]
) -> None:
    first, last = _day_field("From", start), _day_field("To", end)
    dialog = Dialog(
        parent,
        heading,
        row(column(Text("From", "label"), first, spacing=4), column(Text("To", "label"), last, spacing=4), spacing=12),
        Text("Both days are included. Records that have no date are left out.", "muted"),
    )
    first.setFocus()

    def choose() -> None:
        days = sorted(map(_day_in, (first, last)))
        chosen(days[0], days[1])

    dialog.offer("All dates", lambda: chosen(None, None))
    dialog.offer("Cancel")
    dialog.offer("Use these days", choose, default=True)
    dialog.open()


def ask_day(parent: QWidget, heading: str, day: date, remark: str, chosen: Callable[[date], object]) -> None:
    field = _day_field("Date", day)
    dialog = Dialog(parent, heading, field, Text(remark, "muted"))
    field.setFocus()
    dialog.offer("Cancel")
    dialog.offer("Go", lambda: chosen(_day_in(field)), default=True)
    dialog.open()


def ask_files(
    parent: QWidget, title: str, mode: QFileDialog.FileMode, chosen: Callable[[list[str]], object], kinds: str = ""
) -> None:
    dialog = QFileDialog(parent.window(), title, filter=kinds)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setFileMode(mode)
    dialog.resize(760, 480)
    dialog.accepted.connect(lambda: chosen(dialog.selectedFiles()))
    dialog.open()


def _day_in(field: QDateEdit) -> date:
    return date(field.date().year(), field.date().month(), field.date().day())


def _day_field(name: str, day: date) -> QDateEdit:
    field = QDateEdit(QDate(day.year, day.month, day.day))
    field.setLocale(QLocale(QLocale.Language.English, QLocale.Country.UnitedKingdom))
    field.setDisplayFormat("d MMM yyyy")
    field.setCalendarPopup(True)
    field.calendarWidget().setMinimumSize(300, 220)
    for weekend in (Qt.DayOfWeek.Saturday, Qt.DayOfWeek.Sunday):
        field.calendarWidget().setWeekdayTextFormat(weekend, QTextCharFormat())
    field.setAccessibleName(name)
    return field
