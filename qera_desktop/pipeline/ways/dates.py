"""The days that a request speaks of."""

from collections.abc import Sequence
from datetime import date

from msgspec.structs import replace

from qera_desktop.library.tallies.query import Window
from qera_desktop.pipeline.dates import Mention, find_windows
from qera_desktop.pipeline.words import Span
from qera_desktop.records import Scope, Source


class Calendar:
    def __init__(self, today: date, sources: Sequence[Source]) -> None:
        days = [time.date() for source in sources for time in (source.first, source.last) if time]
        self.today, self.first, self.last = today, min(days, default=None), max(days, default=None)

    def mentions(self, text: str) -> list[Mention]:
        return find_windows(text, self.today, self.first, self.last) if self.last else []

    def spans(self, text: str) -> list[Span]:
        return [(mention.start, mention.end) for mention in self.mentions(text)]

    def days(self, text: str) -> Window | None:
        """One run of days that covers all the dates of a text. "May", in years of records, is the latest one."""
        windows = [window for mention in self.mentions(text) for window in _latest(mention)]
        if not windows:
            return None
        starts, ends = [w.start for w in windows if w.start], [w.end for w in windows if w.end]
        return Window(
            min(starts) if len(starts) == len(windows) else None, max(ends) if len(ends) == len(windows) else None
        )


def within(scope: Scope, days: Window | None) -> Scope:
    if not days:
        return scope
    starts, ends = filter(None, (scope.start, days.start)), filter(None, (scope.end, days.end))
    return replace(scope, start=max(starts, default=None), end=min(ends, default=None))


def _latest(mention: Mention) -> Sequence[Window]:
    return mention.readings[0][-max(1, len(mention.parts)) :]
