"""Whether a file writes the day or the month first."""

from collections.abc import Iterable
from datetime import date
from itertools import pairwise

from qera_desktop.importers.job import File, Job
from qera_desktop.importers.report import Choice
from qera_desktop.importers.values.day_formats import AmbiguousDate
from qera_desktop.importers.values.languages import system_locale

_LABELS = {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"}
_ENOUGH_DAYS = 60
_CLEAR_LEAD = 3
_MOST_STEPS = 20_000
_FEWEST_SORTED_ROWS = 4


def decide_order(
    job: Job, file: File, days: Iterable[tuple[str, AmbiguousDate]], *, usual: str | None, forwards: bool
) -> str:
    """By a number above 12; else as the user or the format says; else by the flow of time; else by asking."""
    sequence, misfits = _gather(days)
    fitting = [order for order in _LABELS if misfits[order] == min(misfits.values())]
    readings = {order: [day for _, spelled in sequence if (day := spelled.read(order))] for order in fitting}
    for wanted in (job.options.date_order, usual):
        if wanted in readings:
            return str(wanted)
    if len(readings) > 1 and "ymd" in readings and not _may_be_year_first(readings):
        del readings["ymd"]
    if len({tuple(days) for days in readings.values()}) == 1:
        return next(iter(readings))
    turns = {order: _turns(days, forwards) for order, days in readings.items()}
    calmest = [order for order in readings if turns[order] == min(turns.values())]
    if len(calmest) == 1 and forwards:
        return calmest[0]
    if len(calmest) == 1 and len(sequence) >= max(_FEWEST_SORTED_ROWS, 10 * turns[calmest[0]]):
        job.note(f"Dates were read {_LABELS[calmest[0]].lower()}, as only that keeps the rows in order of time.")
        return calmest[0]
    offered = calmest if len(calmest) > 1 else list(readings)
    telling = [(text, day) for text, day in dict(sequence).items() if len({day.read(o) for o in offered}) > 1][:3]
    choices = [
        Choice(order, _LABELS[order], tuple(f"{text} is {_in_words(day.read(order))}" for text, day in telling))
        for order in offered
    ]
    local = _local_order()
    default = local if local in offered else "mdy" if local == "ymd" and "mdy" in offered else offered[0]
    return job.choose(file, "Does the day or the month come first in the dates?", choices, default, "--date-order")


def _gather(days: Iterable[tuple[str, AmbiguousDate]]) -> tuple[list[tuple[str, AmbiguousDate]], dict[str, int]]:
    """The days in file order, and how many each order cannot read. Reads no further than it must."""
    sequence: list[tuple[str, AmbiguousDate]] = []
    misfits = dict.fromkeys(_LABELS, 0)
    seen: set[AmbiguousDate] = set()
    for text, day in days:
        if len(sequence) < _MOST_STEPS and (not sequence or sequence[-1][1] != day):
            sequence.append((text, day))
        if day not in seen:
            seen.add(day)
            for order in misfits:
                misfits[order] += day.read(order) is None
            if len(seen) >= _ENOUGH_DAYS and abs(misfits["dmy"] - misfits["mdy"]) >= _CLEAR_LEAD:
                break
    return sequence, misfits


def _may_be_year_first(readings: dict[str, list[date]]) -> bool:
    """Nearly any date with a two-digit year can be read backwards. It is a rival only where it makes better sense."""
    days = readings["ymd"]
    if not days or max(days) > date.today():
        return False
    others = [other for order, other in readings.items() if order != "ymd"]
    return (
        _local_order() == "ymd"
        or all(max(other).year > date.today().year + 1 for other in others)
        or all((max(days) - min(days)) * 5 < max(other) - min(other) for other in others)
    )


def _turns(days: list[date], forwards: bool) -> int:
    back, ahead = sum(a > b for a, b in pairwise(days)), sum(a < b for a, b in pairwise(days))
    return back if forwards else min(back, ahead)


def _local_order() -> str:
    pattern = system_locale("LC_TIME").date_formats["short"].pattern.lower()
    return "".join(sorted("dmy", key=pattern.find))


def _in_words(day: date | None) -> str:
    return f"{day.day} {day:%B %Y}" if day else "no date"
