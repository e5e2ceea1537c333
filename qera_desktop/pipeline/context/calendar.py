"""The days that a request speaks of."""

import re
from collections.abc import Sequence
from datetime import date

from msgspec.structs import replace

from qera_desktop.pipeline.cues import OVERVIEW, Cue, topics
from qera_desktop.records import Scope, Source, Window, first_and_last_day
from qera_desktop.text.dates import Mention, find_windows
from qera_desktop.text.tokenize import Span, words

_ABOUT = Cue("for about para sobre für über pour")


class Calendar:
    def __init__(self, today: date, sources: Sequence[Source]) -> None:
        self.today = today
        self.first, self.last = first_and_last_day(sources)

    def mentions(self, text: str) -> list[Mention]:
        return find_windows(text, self.today, self.first, self.last) if self.last else []

    def spans(self, text: str) -> list[Span]:
        return [(mention.start, mention.end) for mention in self.mentions(text)]

    def days(self, text: str) -> Window | None:
        """One run of days that covers all the dates of a text. "May", in years of records, is the latest one."""
        return _spanning([window for mention in self.mentions(text) for window in _latest(mention)])

    def days_to_read(self, text: str) -> Window | None:
        """Like `days`, without those that are to come or that only name a subject, as in "the 3 May party"."""
        mentions = (mention for mention in self.mentions(text) if not _names_a_subject(text, mention))
        return _spanning([w for mention in mentions for w in _latest(mention) if (w.start or self.today) <= self.today])


def within(scope: Scope, days: Window | None) -> Scope:
    if not days:
        return scope
    starts, ends = filter(None, (scope.start, days.start)), filter(None, (scope.end, days.end))
    return replace(scope, start=max(starts, default=None), end=min(ends, default=None))


def _latest(mention: Mention) -> Sequence[Window]:
    return mention.readings[0][-max(1, len(mention.parts)) :]


def _names_a_subject(text: str, mention: Mention) -> bool:
    before = [token.word for token in words(text[: mention.start])]
    inside = [token.word for token in words(text[mention.start : mention.end])]
    after = re.match(r" +(\w+)", text[mention.end :])
    if after and before[-1:] in (["the"], ["our"], ["my"]) and topics(after[1]) - OVERVIEW.stems:
        return True
    lead = [word for word in (*before, *inside[:1]) if word not in ("the", "el", "la", "den", "le")]
    lead = lead if lead[-1:] and lead[-1] in _ABOUT else lead[:-1]
    return len(lead) > 1 and lead[-1] in _ABOUT and bool(topics(lead[-2]) - OVERVIEW.stems)


def _spanning(windows: Sequence[Window]) -> Window | None:
    if not windows:
        return None
    starts, ends = [w.start for w in windows if w.start], [w.end for w in windows if w.end]
    return Window(
        min(starts) if len(starts) == len(windows) else None, max(ends) if len(ends) == len(windows) else None
    )
