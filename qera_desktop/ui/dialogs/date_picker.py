"""Dialogs that ask for a day, or for a range of days."""

from collections.abc import Callable, Collection
from datetime import date

from PySide6.QtCore import QDate, QLocale, Qt
from PySide6.QtGui import QTextCharFormat
from PySide6.QtWidgets import QDateEdit, QWidget

from qera_desktop.records import Source, first_and_last_day
from qera_desktop.ui.dialogs.basic import Dialog
from qera_desktop.ui.widgets.basic import Text
from qera_desktop.ui.widgets.layouts import column, row


def choose_days(
    parent: QWidget,
    heading: str,
    sources: Collection[Source],
    days: tuple[date | None, date | None],
    chosen: Callable[[date | None, date | None], object],
) -> None:
    """Starts from `days`, or else from all the days of the sources."""
    first, last = first_and_last_day(sources)
    _ask_dates(parent, heading, days[0] or first or date.today(), days[1] or last or date.today(), chosen)


def _ask_dates(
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
