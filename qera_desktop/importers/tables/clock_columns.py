"""Whether a column of cells such as 7:30 holds times of day or durations."""

import re
from itertools import pairwise
from statistics import median

from qera_desktop.importers.job import File, Job
from qera_desktop.importers.report import Choice
from qera_desktop.importers.tables import headers
from qera_desktop.importers.tables.columns import Field
from qera_desktop.importers.tables.layout import kind_of
from qera_desktop.importers.values.durations import read_duration
from qera_desktop.importers.values.times import read_clock

_SAMPLE = 200
_MORNING, _AFTERNOON = 5, 13
_LONG_RUN = 6
_EVENING = 20
_EDGE = headers.Hint(
    "start* begin *beginn end *sende finish* onset uhrzeit in$ out$ arrived left_work woke out_of_bed kommen gehen"
)
_SLEEP = headers.Hint("sleep asleep slept bed")
_EVENT = headers.Hint(
    """at$ created transaction txn trans order purchase sale payment posted booking buchung* entry log logged recorded
    measure* mess* event appointment arriv* depart* ankunft* abfahrt* sunrise sunset local utc timestamp zeitpunkt
    of_day column when taken kick_?off"""
)
_EXERCISE = headers.Hint("distan*(?!_[cm]m) dist strecke km(?!_h) miles(?!_per) pace laps")
_TWO_DECIMALS = re.compile(r"\d+\.\d\d ?[-–] ?\d+\.\d\d")


def pair_clocks(fields: list[Field], job: Job, file: File) -> dict[Field, Field]:
    """Makes text of the times of day, and gives each date without a time the column that holds it."""
    days = [field for field in fields if field.type == "date" and not any(":" in cell for cell in field.sample)]
    days = [field for field in days if not field.counts_time or len(field.sample[0]) <= len("20240131")]
    pairs: dict[Field, Field] = {}
    for field in fields:
        free = min(
            (day for day in days if day not in pairs), key=lambda d: abs(d.index - field.index + 0.5), default=None
        )
        if field.type == "date" or not (hours := _hours(field)):
            continue
        clock = _is_clock(field, hours, free, fields)
        if clock or (clock is None and _ask(field, job, file)):
            field.type, field.unit, field.additive = "text", None, True
            if free:
                pairs[free] = field
    return pairs


def _hours(field: Field) -> list[int]:
    """Of the first cells, if they can be times of day. -1:30 and 28:10 cannot."""
    clocks = [(cell, None if cell[0] in "+-−" else read_clock(cell)) for cell in field.sample[:_SAMPLE]]
    hours = [clock.hour for _, clock in clocks if clock is not None]
    if len(hours) * 10 <= len(clocks) * 7:
        return []
    lengths = sum(clock is None and read_duration(cell) not in (None, 24 * 3600) for cell, clock in clocks)
    return hours if lengths * 10 <= len(clocks) else []


def _is_clock(field: Field, hours: list[int], day: Field | None, fields: list[Field]) -> bool | None:
    """None where neither the name nor the cells tell. `day` is the nearest date that has no time yet."""
    name = field.name
    plain, named = headers.PLAIN_TIME.matches(name), headers.TIME_OF_DAY.within(name) or _EDGE.within(name)
    if field.type == "text":
        # 2.50-3.00 may be a range of prices.
        return named or headers.WHEN.within(name) or not _TWO_DECIMALS.fullmatch(field.sample[0])
    if _SLEEP.within(name) and sum(hour >= _EVENING for hour in hours) * 3 > len(hours):
        return True
    if headers.LENGTH_OF_TIME.within(name) or (headers.LASTS_HOURS.within(name) and not _EDGE.within(name)):
        return False
    if field.type == "number":
        return bool(day and (plain or named)) and all(re.fullmatch(r"\d\d\.\d\d", cell) for cell in field.sample)
    late = max(hours) >= _MORNING
    if named or day is None:
        return named or (plain and late and not any(other.type == "date" for other in fields))
    *above, last = (read_duration(cell) or 0 for cell in field.sample)
    if sum(kind_of(cell) == "date" for cell in day.sample[:_SAMPLE]) == len(above) > 1 and last == sum(above):
        return False
    beside = abs(day.index - field.index) == 1
    if plain:
        return (beside or late) and _is_plain_time_a_clock(field, hours, fields)
    if not (late and (beside or headers.WHEN.within(name) or name.startswith("Column "))):
        return False
    if _EVENT.within(name) or sum(hour >= _AFTERNOON for hour in hours) * 3 > len(hours):
        return True
    return None if median(hours) >= _MORNING or headers.WHEN.within(name) else False


def _is_plain_time_a_clock(field: Field, hours: list[int], fields: list[Field]) -> bool | None:
    """Beside a distance, "Time" may be how long it took. Anywhere else, only small hours raise a doubt."""
    others = [other for other in fields if other is not field]
    timed = any(other.type == "duration" and not _EXERCISE.within(other.name) for other in others)
    if not timed and any(_EXERCISE.within(other.name) for other in others):
        if median(hours) < _MORNING:
            return False
        return True if min(hours) < 10 or all(cell.count(":") == 2 for cell in field.sample) else None
    timed = timed or any(other.unit in ("h", "min", "s") for other in others)
    if max(hours) >= _MORNING or timed or any(headers.MONEY.within(other.name) for other in others):
        return True
    seconds = [read_duration(cell) or 0 for cell in field.sample[:_SAMPLE]]
    one_way = len({before < after for before, after in pairwise(seconds) if before != after}) <= 1
    return True if not any(seconds) or (one_way and len(seconds) >= _LONG_RUN) else None


def _ask(field: Field, job: Job, file: File) -> bool:
    cell = field.sample[0]
    choices = [
        Choice("clock", "Times of day", (f"{cell} is when it happened",)),
        Choice("duration", "Durations", (f"{cell} is how long it took",)),
    ]
    usual = "duration" if any(cell[1:2] == ":" for cell in field.sample) else "clock"
    return job.choose(file, f"What does “{field.name}” hold?", choices, usual) == "clock"
