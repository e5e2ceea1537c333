"""Dates as people speak of them, in questions and in messages."""

from qera_desktop.text.dates.calendar_dates import find_calendar_dates
from qera_desktop.text.dates.weekdays import WeekdayMention, find_weekdays, relative_days
from qera_desktop.text.dates.windows import Mention, find_windows

__all__ = ["Mention", "WeekdayMention", "find_calendar_dates", "find_weekdays", "find_windows", "relative_days"]
