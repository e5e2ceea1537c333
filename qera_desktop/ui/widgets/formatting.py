"""Counts, dates and scopes as the window writes them."""

from calendar import monthrange
from datetime import date, datetime
from typing import TYPE_CHECKING

from qera_desktop.records import Scope, Source
from qera_desktop.text.plurals import counted, dotted

if TYPE_CHECKING:
    from qera_desktop.library.browse.listing import Period

_NOUNS = {"chat": "message", "table": "row", "notes": "paragraph"}


def records_of(source: Source, count: int | None = None) -> str:
    return counted(source.records if count is None else count, _NOUNS[source.shape])


def records_title(source: Source) -> str:
    return f"{_NOUNS[source.shape].capitalize()}s"


def day(when: date) -> str:
    return f"{when.day} {when:%b} {when.year}"


def moment(when: datetime | None) -> str:
    """A time of exactly midnight is how a record with only a date is stored."""
    if when is None:
        return ""
    return f"{day(when)}, {when:%H:%M}" if when.hour or when.minute or when.second else day(when)


def span(start: date | None, end: date | None) -> str:
    if start is None:
        return "" if end is None else f"Until {day(end)}"
    if end is None:
        return f"From {day(start)}"
    if day(start) == day(end):
        return day(start)
    return f"{start.day} {start:%b} – {day(end)}" if start.year == end.year else f"{day(start)} – {day(end)}"


def duration(seconds: int) -> str:
    minutes, rest = divmod(abs(seconds), 60)
    return f"{'-' if seconds < 0 else ''}{minutes // 60}:{minutes % 60:02}:{rest:02}"


def about_period(period: Period) -> str:
    start, end = period.start, period.end
    if not period.is_whole_days:
        return f"{day(start)}, {start:%H:%M}–{end:%H:%M}"
    if start.day == 1 and end.day == monthrange(end.year, end.month)[1] and start.year == end.year:
        if start.month == end.month:
            return f"{start:%B} {start.year}"
        if (start.month, end.month) == (1, 12):
            return str(start.year)
    return span(start, end)


def about_source(source: Source) -> str:
    return dotted(records_of(source), span(source.first, source.last))


def about_scope(scope: Scope, ticked: list[Source]) -> str:
    if not ticked:
        return "No source is ticked"
    # A chat is often named for a person, and "Asking Ana" would seem to send her the question.
    what = f"About “{ticked[0].name}”" if len(ticked) == 1 else f"Asking {counted(len(ticked), 'source')}"
    return dotted(what, about_threads(scope.threads), span(scope.start, scope.end))


def about_threads(threads: tuple[str, ...] | None) -> str:
    if threads is None:
        return ""
    return shortened(threads[0], 60) if len(threads) == 1 else counted(len(threads), "thread")


def shortened(text: str, most: int) -> str:
    line = " ".join(text[: most * 4].split())
    return line if len(line) <= most else line[: most - 1].rstrip() + "…"
