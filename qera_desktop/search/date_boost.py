"""The days that a query names, as in "on 3 May 2023" or "in June". Records of those days are favoured, no more."""

from datetime import date

from qera_desktop.library.index.words import Days
from qera_desktop.text.dates import find_calendar_dates
from qera_desktop.text.tokenize import blanked_spans

_MOST_READINGS = 60


def named_days(text: str, years: range) -> tuple[list[Days], str]:
    """Every reading of the dates in the text, and the text without them. A date without a year may be in any."""
    found = list(find_calendar_dates(text, years, date.today()))
    days = [days for _, _, readings in found for days in readings]
    return days[:_MOST_READINGS], blanked_spans(text, ((start, end) for start, end, _ in found))
