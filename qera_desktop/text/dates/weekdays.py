"""Weekdays in a question, and days such as "tomorrow" in a message."""

from datetime import date

from msgspec import Struct

from qera_desktop.text.dates.parser import Chart, Item
from qera_desktop.text.dates.periods import DAY, nearest_weekday, shift
from qera_desktop.text.dates.vocabulary import WEEKDAYS


class WeekdayMention(Struct, frozen=True):
    start: int
    end: int
    weekdays: tuple[int, ...]
    """Monday is 0."""


def find_weekdays(text: str) -> list[WeekdayMention]:
    """Such as "Mondays", "at weekends", "los lunes", "Monday to Friday". A list is one mention.

    "On Monday" is also a window, and is offered as both. "Last Monday" and "Monday 3 March" are only windows.
    """
    chart = Chart(text)
    mentions: list[Item] = []
    for start, end, (value, *_) in chart.longest("weekdays|weekday|short weekday"):
        days = value if isinstance(value, tuple) else (value,)
        links = chart.follow([",?", "link", "in|on|every?", "~"], mentions[-1].end) if mentions else ()
        link = next((link for stop, (_, link, _) in links if stop == start), None)
        if link:
            before = mentions.pop()
            if link == "to":
                days = tuple((before.value[-1] + ahead) % 7 for ahead in range((days[-1] - before.value[-1]) % 7 + 1))
            mentions.append(Item(before.start, end, before.value + days))
        elif not _is_one_date(chart, start, end):
            mentions.append(Item(start, end, days))
    return [
        WeekdayMention(*chart.span(start, end), tuple(sorted(set(days))))
        for start, end, days in mentions
        # "sat" and "sun" alone are other words.
        if end > start + 1 or not chart.starting("short weekday", start) or chart.ending("on|every", start)
    ]


def _is_one_date(chart: Chart, start: int, end: int) -> bool:
    plural = chart.words[end - 1].endswith("s") and chart.starting("weekdays", start)
    day = end + (chart.word(end) == ",")
    dated = chart.word(day).isdecimal() and len(chart.word(day)) <= 2 and chart.starting("month|short month", day + 1)
    return not plural and bool(dated or chart.ending("direction", start))


def relative_days(text: str, written_on: date) -> list[tuple[int, int, date]]:
    """The days that a message names relative to its own date. A doubtful one is left out."""
    chart = Chart(text, strict=True)
    for start, end, ((unit, offset),) in chart.matches("relative"):
        if unit == "day":
            chart.add("found", start, end, written_on + offset * DAY)
        elif unit in WEEKDAYS:
            _add_weekday(chart, Item(start, end, (offset, WEEKDAYS.index(unit))), written_on)
    for item in chart.matches("direction + weekday"):
        _add_weekday(chart, item, written_on)
    for start, end, (weekday, way) in chart.matches("weekday + direction=-1,1 + !unit"):
        # English puts no direction last: "on Friday next to the station".
        if chart.word(end - 1) not in ("last", "next", "coming", "prior", "previous"):
            _add_weekday(chart, Item(start, end, (way, weekday)), written_on)
    for pattern, order in (("weekday + ~~ + relative", 1), ("relative + on? + weekday", -1)):
        for start, end, values in chart.matches(pattern):
            weekday, *_, (unit, offset) = values[::order]
            if unit == "week":
                chart.add("found", start, end, nearest_weekday(shift(written_on, unit, offset), weekday, 0))
    return [(*chart.span(start, end), days[0]) for start, end, days in chart.longest("found")]


def _add_weekday(chart: Chart, item: Item, written_on: date) -> None:
    way, weekday = item.value
    # "The last Friday in May" and "the next Monday" count from some other day.
    if chart.word(item.start - 1) == "the" or any(chart.follow(["of|in", "~", "month|unit"], item.end)):
        return
    # "This Friday" is the coming one, or today.
    day = nearest_weekday(written_on if way else written_on - DAY, weekday, way or 1)
    chart.add("found", item.start, item.end, day)
