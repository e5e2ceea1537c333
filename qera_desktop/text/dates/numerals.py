"""What the digits of a question could be: days, years, counts and whole numeric dates."""

import re
from datetime import date

from qera_desktop.text.dates.parser import Chart
from qera_desktop.text.dates.periods import Period, fixed, months, single_day
from qera_desktop.text.numbers import find_numbers

# The groups: first number, separator, second number, third number, closing full stop.
_NUMERIC_DATES = (
    re.compile(r"(?<![\d.,/:])(\d{1,4})([./-])(\d{1,4})(?:\2(\d{1,4})|(\.)(?! [A-Z]|$))?(?![\d:]|[.,/]\d)"),
    re.compile(r"(?<![\d.])(\d\d?)(\.) ?(\d\d?)\. ?(\d{4})()(?!\d)"),
    re.compile(r"(?<![\d.])(\d{4})(\.) (\d\d?)\. (\d\d?)()(?!\d)"),
    re.compile(r"(?<![\d.,/:-])((?:19|20)\d\d)()(0[1-9]|1[0-2])([0-3]\d)()(?!\d)"),
)
_GOES_ON = re.compile(r"[.:]\d|,\d{3}\b")
_YEARS = range(1900, 2101)


def add_numerals(chart: Chart, today: date) -> None:
    amounts = [each for each in find_numbers(chart.text) if each.unit or each.readings[0] != int(each.readings[0])]
    in_amount = {position for number in amounts for position in range(number.start, number.end)}
    for index, (word, start, end) in enumerate(chart.tokens):
        goes_back = len(word) != 4 and re.fullmatch(r"\d[.,:]", chart.text[max(0, start - 2) : start])
        if not word.isdecimal() or len(word) > 4 or goes_back or _GOES_ON.match(chart.text, end):
            continue
        chart.add("count", index, index + 1, int(word))
        marks = [mark.end for mark in chart.starting("day mark|.", index + 1) if chart.tokens[index + 1].start == end]
        # Neither "10 km" nor "top 3" is a day. Russian "г" is short for year as well as for gram.
        if (marks or start not in in_amount or chart.word(index + 1) == "г") and not chart.ending("ranking", index):
            _add_day_or_year(chart, index, marks, today)
    _add_numeric_dates(chart, today)


def _add_day_or_year(chart: Chart, index: int, marks: list[int], today: date) -> None:
    word = chart.words[index]
    value = int(word)
    if value in _YEARS:
        chart.add("year", index, index + 1 + (chart.word(index + 1) in ("年", "년")), value)
    if len(word) == 2 and chart.word(index - 1) == "'":
        chart.add("'year", index - 1, index + 1, _full_year(value, today))
    elif len(word) == 2 and -30 <= _full_year(value, today) - today.year <= 2:
        chart.add("short year", index, index + 1, _full_year(value, today))
    if len(word) <= 2 and 1 <= value <= 31:
        chart.add("day", index, index + 1, value)
        for end in marks:
            chart.add("marked day", index, end, value)
            chart.add("nth", index, end, value)


def _full_year(year: int, today: date) -> int:
    return year if year >= 100 else year + (2000 if year + 2000 <= today.year + 20 else 1900)


def _add_numeric_dates(chart: Chart, today: date) -> None:
    starts = {token.start: index for index, token in enumerate(chart.tokens)}
    ends = {token.end: index + 1 for index, token in enumerate(chart.tokens)}
    for match in (match for pattern in _NUMERIC_DATES for match in pattern.finditer(chart.text)):
        first, mark, second, third, stop = match.groups()
        start, end = starts[match.start()], ends[match.end()]
        # "10-12" is a range, and "3.5" an amount unless a word such as "on" comes before it.
        bare = not third and not stop and mark != "/" and len(first) < 4 and len(second) < 4
        cued = any(chart.ending("on|opener|link", start - skip) for skip in (0, bool(chart.ending("article", start))))
        if not bare or (mark == "." and cued and chart.word(start - 1) not in ("de", "and", "und", "or", ",")):
            for period in _readings(first, mark, second, third, today):
                if period.days() if period.year else period.around(today.year):
                    chart.add("sure", start, end, period)


def _readings(first: str, mark: str, second: str, third: str | None, today: date) -> list[Period]:
    a, b = int(first), int(second)
    if third and len(first) == 4:
        return [single_day(b, int(third)).pinned(a)] if a in _YEARS else []
    # Nobody who writes full stops puts the month first, unless nothing else fits.
    days = [single_day(b, a)] if mark == "." and b <= 12 else [single_day(b, a), single_day(a, b)]
    if third:
        year = _full_year(int(third), today)
        return [day.pinned(year) for day in days] if len(third) > 1 and year in _YEARS else []
    if a in _YEARS:
        two_years = [fixed((date(a, 1, 1), date(a + 1, 12, 31)))] if (b - a) % 100 == 1 and mark != "." else []
        return [months(b).pinned(a), *two_years] if len(second) == 2 else two_years
    if b in _YEARS:
        return [months(a).pinned(b)]
    return [*days, months(a).pinned(_full_year(b, today))] if mark == "/" and 12 < b < 100 else days
