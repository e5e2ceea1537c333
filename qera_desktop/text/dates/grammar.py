"""The grammar of a single period, such as "3 March", "last week" or "the first half of 2025".

Later rules build on what earlier ones added, and the readings of one span keep the order of the rules. A term is
"sure", or "doubtful" until a word before it makes it a date, or a "lone day" that may take a neighbour's month.
"""

from dataclasses import replace
from datetime import date
from functools import partial

from qera_desktop.text.dates import relative
from qera_desktop.text.dates.numerals import add_numerals
from qera_desktop.text.dates.parser import Chart
from qera_desktop.text.dates.periods import (
    DAY,
    Days,
    Period,
    containing,
    fixed,
    length_from,
    months,
    nearest_weekday,
    nth_full_week,
    nth_unit,
    nth_weekday,
    season,
    share,
    shift,
    single_day,
    whole_year,
)
from qera_desktop.text.dates.vocabulary import WEEKDAYS

_MONTH = "month|short month"
_MONTH_FIRST = "month|english short month"
_DIRECTION = "trailing|direction"
_COUNT = "count|several"
_WHOLE = "sure|doubtful|whole"
# Where the direction comes last, as in "le mois dernier", it must not belong to what follows: "per week last month".
_DIRECTION_LAST = "direction=-2,-1,1 + !unit|count|month|season|weekday"
_SUBJECTS = ("i", "you", "he", "she", "it", "we", "they", "who", "that", "which", "will", "to")
_AFTER_A_VERB = ("you", "he", "she", "they", "come", "go", "need", "want", "get", "bring", "take")


def add_terms(chart: Chart, today: date, latest: date) -> None:
    """Adds every period that the text could name. `latest` is the day that a bare "the 15th" looks back from."""
    add_numerals(chart, today)
    _add_months_and_years(chart)
    _add_names(chart)
    _add_days(chart, latest)
    _add_relative(chart, today)
    _add_parts(chart, today)
    _add_relative_years(chart, today)
    _pin_to_years(chart)


def add_calendar_terms(chart: Chart, today: date) -> None:
    """Adds only days, months and years by their names and numbers."""
    add_numerals(chart, today)
    _add_months_and_years(chart)
    _add_days(chart, today)
    _pin_to_years(chart)


def _add_months_and_years(chart: Chart) -> None:
    for start, end, (month,) in chart.matches("month"):
        chart.add("doubtful" if _is_verb(chart, start) else "sure", start, end, months(month))
    for start, end, (month,) in chart.matches("short month"):
        plain = chart.starting("english short month", start) and chart.words[start] not in ("jan", "mar", "sept")
        chart.add("sure" if plain else "doubtful", start, end, months(month))
    chart.rule("year", lambda year: [whole_year(year)])


def _add_names(chart: Chart) -> None:
    rule = chart.rule
    rule("quarter", lambda number: [months(number * 3 - 2, 3)])
    rule("nth=1,2,3,4 + unit=quarter", lambda number, _: [months(number * 3 - 2, 3)])
    rule("half-year", lambda number: [months(number * 6 - 5, 6)])
    rule("nth=1,2 + unit=half-year", lambda number, _: [months(number * 6 - 5, 6)])
    rule("season", season)
    rule("doubtful season", season, "doubtful")
    rule("holiday", lambda days: [Period(lambda year: (date(year, *days[:2]), date(year, days[0], days[2])))])
    for start, end, (_, week) in chart.matches("week number + count + !month|unit"):
        if chart.word(end - 1).isdecimal():
            chart.add("sure", start, end, _numbered_week(week))


def _is_verb(chart: Chart, index: int) -> bool:
    if chart.words[index] not in ("may", "march") or (index and chart.written(index)[0].isupper()):
        return False
    return chart.word(index - 1) in _SUBJECTS or chart.word(index + 1) in _AFTER_A_VERB


def _numbered_week(week: int) -> Period:
    return Period(lambda year: length_from(date.fromisocalendar(year, week, 1), "week", 1))


def _add_days(chart: Chart, latest: date) -> None:
    rule = chart.rule
    rule(f"marked day|day|spelled day|nth=1 + ~ + {_MONTH}", lambda day, month: [single_day(month, day)])
    rule("marked day|day + rare short month + .? + year", lambda day, month, _, y: [single_day(month, day).pinned(y)])
    rule("day + - + english short month", lambda day, _, month: [single_day(month, day)])
    rule(
        f"day + -|/ + {_MONTH} + -|/ + year|short year",
        lambda day, _, month, __, year: [single_day(month, day).pinned(year)],
    )
    rule(
        f"day + {_MONTH} + short year + !{_MONTH}",
        lambda day, month, year: [single_day(month, day).pinned(year), single_day(month, day)],
    )
    rule(f"{_MONTH_FIRST} + article? + marked day|day|spelled day", lambda month, _, day: [single_day(month, day)])
    rule("english short month + . + marked day|day", lambda month, _, day: [single_day(month, day)])
    rule(f"{_MONTH_FIRST} + short year", lambda month, year: [months(month).pinned(year)])
    rule("marked day|day", lambda day: [_lone_day(day, latest)], "lone day")


def _lone_day(day: int, latest: date) -> Period:
    recent = (shift(latest.replace(day=1), "month", -back) + (day - 1) * DAY for back in range(4))
    found = next(candidate for candidate in recent if candidate.day == day and candidate <= latest)
    return replace(fixed((found, found)), day=day)


def _add_relative(chart: Chart, today: date) -> None:
    rule = chart.rule
    step, stretch, away = (partial(read, today) for read in (relative.step, relative.stretch, relative.away))
    # "My last day" is not yesterday.
    long_unit = "unit=week,weekend,fortnight,month,quarter,half-year,year"
    rule(f"trailing + {long_unit}", lambda _, unit: stretch(unit, 1, -1)[:2])
    rule("relative", lambda named: step(*named))
    rule("now", lambda _: [fixed((today, today))], "now term")
    rule("to date", lambda unit: [fixed((containing(today, unit)[0], today))])
    rule(f"direction + {long_unit}", lambda way, unit: step(unit, way))
    rule(f"{long_unit} + {_DIRECTION_LAST}", step)
    rule(f"{_DIRECTION} + weekday|short weekday", lambda way, day: step(WEEKDAYS[day], way))
    rule(f"weekday + {_DIRECTION_LAST}", lambda day, way: step(WEEKDAYS[day], way))
    rule(f"{_DIRECTION} + {_COUNT} + unit", lambda way, count, unit: stretch(unit, count, way))
    # "les 30 derniers jours", but not "over 10 last month".
    rule(f"{_COUNT} + plural direction + unit", lambda count, way, unit: stretch(unit, count, way))
    rule("trailing|direction=-1 + count + hours", lambda _, count, __: [fixed((today + (-count // 24) * DAY, today))])
    rule(f"ago before + {_COUNT} + unit", lambda _, count, unit: away(unit, -count))
    rule(f"{_COUNT} + unit + ago after", lambda count, unit, _: away(unit, -count))
    rule("count + offset", lambda count, offset: _cldr_offset(today, "", count, offset))
    rule("before offset + count + offset", partial(_cldr_offset, today))
    # "seit drei Wochen"
    rule(f"opener=since + {_COUNT} + unit + !ago after", lambda _, count, unit: stretch(unit, count, -1)[:1])
    for start, end, (weekday,) in chart.matches("weekday"):
        if not chart.ending("every", start):
            for day in (nearest_weekday(today + DAY, weekday, -1), nearest_weekday(today, weekday, 1)):
                chart.add("sure", start, end, fixed((day, day)))
    rule(f"{_DIRECTION} + sure|doubtful", lambda way, period: relative.occurrence(today, period, way))
    rule(f"sure|doubtful + {_DIRECTION_LAST}", partial(relative.occurrence, today))


def _cldr_offset(today: date, before: str, count: int, offset: tuple[str, int, str]) -> list[Period]:
    unit, sign, wanted_before = offset
    # "Three days in a week" is not next week.
    return relative.away(today, unit, sign * count) if before == wanted_before and sign * count != 1 else []


def _add_parts(chart: Chart, today: date) -> None:
    rule = chart.rule
    rule("unit=week,month,quarter", lambda unit: [fixed(containing(today, unit))], "whole")
    rule("unit=year", lambda _: [whole_year(None), whole_year(today.year)], "whole")
    rule(f"nth + count? + unit + ~~ + {_WHOLE}", _units_of)
    rule(f"count + plural nth + unit + ~~ + {_WHOLE}", lambda count, nth, *rest: _units_of(nth, count, *rest))
    rule(f"nth + half + ~~ + {_WHOLE}", lambda nth, _, whole: [whole.narrowed(share, int(nth != 1), 2)])
    rule(
        f"nth + weekday + ~~ + {_WHOLE}",
        lambda nth, weekday, whole: [] if whole.day else [whole.narrowed(nth_weekday, nth, weekday)],
    )
    rule("nth + week of month", lambda nth, month: _units_of(nth, None, "week", months(month)))
    rule("nth + half of month", lambda nth, month: [months(month).narrowed(share, int(nth != 1), 2)])
    # "Which was the first day in March that I ran?" is about all of March.
    rule("nth=1,-1 + unit=day,week,weekend,month + in + sure|doubtful", lambda *values: values[-1:])
    rule("nth=1,-1 + unit=day + of + sure|doubtful", lambda *values: values[-1:])
    rule(f"third + ~~ + {_WHOLE}", _third_of)
    rule("unit=week,weekend + of + ~ + sure", lambda unit, _, day: [day.narrowed(_around, unit)] if day.month else [])
    # "Tuesday last week"
    rule("weekday + ~~ + sure", _weekday_of)
    rule("sure + on? + weekday", lambda week, _, weekday: _weekday_of(weekday, week))


def _units_of(nth: int, count: int | None, unit: str, whole: Period) -> list[Period]:
    part = whole.narrowed(nth_unit, nth, unit, count or 1)
    year = whole.year or 2024
    # "Last year in March" is not the last year of March.
    if whole.day or part.in_year(year) == whole.in_year(year):
        return []
    return [part, whole.narrowed(nth_full_week, nth)] if unit == "week" and not count else [part]


def _third_of(index: int, whole: Period) -> list[Period]:
    """ "The end of March": its last third, or its last day."""

    def edge(days: Days) -> Days:
        day = (days[0], share(days, 0, 2)[1], days[1])[index]
        return day, day

    parts = [] if whole.day else [whole.narrowed(share, index, 3), whole.narrowed(edge)]
    return [replace(part, third=index) for part in parts]


def _around(days: Days, unit: str) -> Days:
    start, end = containing(days[0], unit)
    return min(start, days[0]), end


def _weekday_of(weekday: int, week: Period) -> list[Period]:
    days = week.days()
    return [week.narrowed(nth_weekday, 1, weekday)] if days and (days[1] - days[0]).days == 6 else []


def _add_relative_years(chart: Chart, today: date) -> None:
    rule = chart.rule
    rule("relative", lambda named: [today.year + named[1]] if named[0] == "year" else [], "some year")
    rule("direction + unit=year", lambda way, _: [today.year + way], "some year")
    rule(f"unit=year + {_DIRECTION_LAST}", lambda _, way: [today.year + way], "some year")


def _pin_to_years(chart: Chart) -> None:
    rule = chart.rule
    rule("unit=year + year", lambda _, year: [year], "some year")
    rule("sure|doubtful + .? + ~~ + year|'year|some year", lambda period, _, year: _in_year(period, year))
    for start, end, (year, period) in chart.matches("year|some year + ~~ + sure|doubtful"):
        # In "2024, April 2025" and "2024 - March" the year is not the month's.
        if not any(chart.follow(["~~", "year"], end)) and chart.word(start + 1) != "-":
            for dated in _in_year(period, year):
                chart.add("sure", start, end, dated)
    rule("lone day + ,? + year", lambda day, _, year: [day.pinned(year)], "lone day")
    # The weekday in "Friday 23 May" adds nothing.
    rule("weekday|short weekday + ~~ + sure", lambda _, period: [period] if period.month else [])


def _in_year(period: Period, year: int) -> list[Period]:
    if period.year is not None:
        return []
    days = period.in_year(year)
    # "Winter 2025" may begin or end in that year.
    return [period.pinned(year), period.pinned(year - 1)] if days and days[1].year > year else [period.pinned(year)]
