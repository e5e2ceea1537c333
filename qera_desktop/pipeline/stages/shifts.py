"""Dates and times that a message gives only as a shift, such as "a week later".

The model names the shift and what it moves, and code computes the result.
"""

import re
from collections.abc import Container, Iterator, Sequence
from datetime import date, datetime, time, timedelta

from msgspec import Struct

from qera_desktop.library.tallies.describe import WEEKDAYS
from qera_desktop.pipeline.calls import Calls, after_examples
from qera_desktop.pipeline.context.prompt import Reading
from qera_desktop.pipeline.stages.gather.threads import Relevance
from qera_desktop.pipeline.stages.judge import chance_of_support
from qera_desktop.pipeline.verify.moments import days_in, times_in
from qera_desktop.text.dates.periods import nearest_weekday
from qera_desktop.text.numbers import normal_unit
from qera_desktop.text.tokenize import one_line, words

_SOUNDS_SHIFTED = "Was anything moved to a day or a week later, or an hour earlier?"
_MOST_MESSAGES, _FAINTEST = 4, 0.3
_MOST_ANCHORS = 5
_SURE = 0.5
_EXAMPLES = """
Message: Hall's taken, so we push the quiz back a fortnight, same time
Shift: 2 weeks later

Message: quiz is on the 15th at 7, bring a pen
Shift: none

Message: coach leaves the school at 8:20 on the Tuesday
Shift: none

Message: wir fangen eine halbe Stunde früher an
Shift: 30 minutes earlier

Message: took me three hours to get home last night
Shift: none

Message: ce sera la veille finalement
Shift: 1 days earlier

Message: can't do that day, make it the Monday after. And an hour and a half later pls
Shift: the next Monday, 90 minutes later

Message: it's the Thursday now, same week
Shift: the same week's Thursday
"""
_DAY = "|".join(WEEKDAYS)
_SHIFT = rf"([1-9][0-9]{{0,2}}) (minutes|hours|days|weeks) (later|earlier)|the (next|same week's) ({_DAY})"
_GRAMMAR = rf"start: / (none|({_SHIFT})(, ({_SHIFT})){{0,2}})\n\n?/"


class Shifted(Struct, frozen=True):
    record: int
    """The message that makes the shift."""
    value: date | time
    words: str
    """Such as "Sunday 27 September becomes Sunday 4 October (1 week later)"."""


def work_out_shifts(
    calls: Calls, thread: Reading, relevance: Relevance, numbers: Sequence[int], central: Container[int]
) -> list[Shifted]:
    """`numbers` are the thread's records, oldest first, and only its `central` ones may make a shift.

    A result may be what a later message shifts again.
    """
    records, scores = thread.material.records, relevance.to(_SOUNDS_SHIFTED)
    likely = sorted((n for n in numbers[1:] if n in central), key=lambda number: -scores[number])[:_MOST_MESSAGES]
    anchors: list[date | time] = []
    results = []
    for number in numbers:
        record = records[number]
        if anchors and number in likely and scores[number] >= _FAINTEST:
            for shift in _shifts_in(calls, record.text):
                if _is_stated(calls, record.text, shift) and (found := _applied(calls, thread, number, shift, anchors)):
                    results.append(found)
                    anchors.append(found.value)
        if record.time:
            anchors += [day for day in days_in(record.text, record.time.date()) if day > record.time.date()]
        anchors += times_in(record.text)
    return results


def shifted(anchor: date | time, shift: re.Match[str]) -> date | time:
    count, unit, direction, which, weekday = shift.groups()
    if weekday:
        assert isinstance(anchor, date)
        return nearest_weekday(anchor, WEEKDAYS.index(weekday), 1 if which == "next" else 0)
    step = timedelta(**{unit: int(count) if direction == "later" else -int(count)})
    return anchor + step if isinstance(anchor, date) else (datetime.combine(date(2000, 1, 1), anchor) + step).time()


def in_words(value: date | time) -> str:
    return f"{value:%A} {value.day} {value:%B}" if isinstance(value, date) else f"{value:%H:%M}"


def _shifts_in(calls: Calls, text: str) -> Iterator[re.Match[str]]:
    case = f"Message: {one_line(text)[:400]}\nShift:"
    prompt = after_examples("gather.shift", "Say how each message moves a date or a time.", _EXAMPLES, case)
    return re.finditer(_SHIFT, calls.write(prompt, 40, _GRAMMAR).text)


def _is_stated(calls: Calls, text: str, shift: re.Match[str]) -> bool:
    """A model takes "booked for 19:30" for 19 hours later. A message that gives the time itself needs no sum."""
    if shift[2] in ("minutes", "hours") and (times_in(text) or not _names_a_duration(text)):
        return False
    claim = f"Something is moved to {'' if shift[2] else 'another day, '}{_said(shift)}."
    return chance_of_support(calls, claim, [one_line(text)]) >= _SURE


def _names_a_duration(text: str) -> bool:
    """Also as the end of a compound, as in "Dreiviertelstunde"."""
    endings = (token.word[at:] for token in words(text) for at in range(max(1, len(token.word) - 4)))
    return any(normal_unit(ending) in ("h", "min") for ending in endings)


def _said(shift: re.Match[str]) -> str:
    return re.sub(r"^1 (\w+)s", r"1 \1", shift[0])


def _applied(
    calls: Calls, thread: Reading, number: int, shift: re.Match[str], anchors: Sequence[date | time]
) -> Shifted | None:
    kind, noun = (time, "time") if shift[2] in ("minutes", "hours") else (date, "date")
    offered = list(dict.fromkeys(anchor for anchor in reversed(anchors) if isinstance(anchor, kind)))[:_MOST_ANCHORS]
    if not offered:
        return None
    anchor = offered[0]
    if len(offered) > 1:
        text = f'Which {noun} stood just before this message changed it? "{thread.material.body(number)[:300]}"'
        prompt = thread.prompt("gather.anchor", text, f"The {noun} was")
        chance, anchor = calls.likeliest(prompt, {f" {in_words(each)}": each for each in offered})
        if chance < _SURE:
            return None
    value = shifted(anchor, shift)
    return Shifted(number, value, f"{in_words(anchor)} becomes {in_words(value)} ({_said(shift)})")
