"""Dates that name a month or a year, as "3 May 2023" and "in June" do. They mean the same whenever they are read."""

from collections.abc import Iterator
from datetime import date

from qera_desktop.text.dates.grammar import add_calendar_terms
from qera_desktop.text.dates.parser import Chart, Item
from qera_desktop.text.dates.periods import Days, Period


def find_calendar_dates(text: str, years: range, today: date) -> Iterator[tuple[int, int, list[Days]]]:
    """Each date's start, end and readings. One without a year is read in each of `years`.

    `today` only settles the century of a year of two digits.
    """
    chart = Chart(text)
    add_calendar_terms(chart, today)
    for term in chart.longest("sure|doubtful"):
        if _is_date(chart, term) and (readings := [days for period in term.value for days in _days(period, years)]):
            yield *chart.span(term.start, term.end), list(dict.fromkeys(readings))


def _is_date(chart: Chart, term: Item) -> bool:
    """A month's name on its own may be a person's: "June said so"."""
    period: Period = term.value[0]
    if period.day or period.year is not None or not chart.word(term.end - 1).isascii():
        return True
    # Italian "a maggio"
    leads_in = chart.ending("in|of|cue|opener=since|direction|third", term.start) or chart.word(term.start - 1) == "a"
    return bool(leads_in) and chart.word(term.start - 1) not in ("for", "about", "than", "my", "our")


def _days(period: Period, years: range) -> list[Days]:
    readings = [period.days()] if period.year is not None else map(period.in_year, years)
    return [days for days in readings if days]
