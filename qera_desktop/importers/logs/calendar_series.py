"""When a repeating event takes place. Series run on their own zone's clock, so 9:00 stays 9:00 when clocks change."""

from datetime import date, datetime, time, timedelta
from itertools import islice
from math import prod

from qera_desktop.importers.archives import limits
from qera_desktop.importers.job import Job
from qera_desktop.importers.logs.calendar_entries import Entry, read_time

# The days in each period, and as how many days of a daily rule one period's search counts.
_PERIODS = {"DAILY": (1, 1), "WEEKLY": (7, 2), "MONTHLY": (30, 4), "YEARLY": (365, 20)}
_MOST_TIMES_A_DAY = 24 * 60
_MOST_POSITIONS = 12
_CYCLE = 400
"""Years after which the calendar repeats itself, weekdays and all."""


class Unrolling:
    """How far a calendar's endless series are expanded, and what all its series have come to so far."""

    def __init__(self, horizon: datetime) -> None:
        self.horizon = horizon
        self._events = self._characters = self._days = 0

    def count_events(self, events: int, characters_each: int) -> None:
        self._events += events
        self._characters += events * characters_each
        if self._events > limits.MOST_EVENTS:
            raise limits.PastLimit("Its series come to more than {} events", limits.MOST_EVENTS)
        if self._characters > limits.MOST_REPEATED_TEXT:
            raise limits.PastLimit("Its series come to more than {} characters", limits.MOST_REPEATED_TEXT)

    def count_days(self, days: int) -> None:
        self._days += days
        if self._days > limits.MOST_DAYS_TRIED:
            raise limits.PastLimit("Its rules for repeats need more than {} days to be tried", limits.MOST_DAYS_TRIED)


def occurrences(entry: Entry, start: date, unrolling: Unrolling, job: Job) -> list[tuple[datetime, timedelta | None]]:
    """Each one's start, on the clock of the first, and its length."""
    first, length, most = on_clock_of(start, start), entry.length(), limits.MOST_OCCURRENCES
    found = {first: length}
    for _, rule in entry.properties.get("RRULE", ()):
        try:
            times = _unroll(rule, start, unrolling, job)
        except ValueError, TypeError, LookupError:
            job.skip(entry.place, f"Only its first time was taken, as this rule is not expanded: {rule[:60]}")
            continue
        if len(times) > most:
            job.skip(entry.place, f"Its repeats after the first {most:,} are past the limit.")
        found |= dict.fromkeys(times[:most], length)
    try:
        left_out = {on_clock_of(start, time) for time in entry.times("EXDATE")}
        found = {at: own for at, own in found.items() if at not in left_out}
        extras = {on_clock_of(start, extra): own or length for extra, own in entry.periods("RDATE")}
        found |= {at: own for at, own in extras.items() if at not in left_out}
    except ValueError:
        job.skip(entry.place, "Its list of added or removed dates cannot be read.")
    return list(found.items())


def on_clock_of(start: date, other: date) -> datetime:
    """`other` as the series that begins at `start` would write it. A day alone stands for that day's occurrence."""
    if not isinstance(start, datetime):
        return datetime.combine(other, time.min)
    if not isinstance(other, datetime):
        return datetime.combine(other, start.time())
    return (other.astimezone(start.tzinfo) if start.tzinfo and other.tzinfo else other).replace(tzinfo=None)


def _unroll(rule: str, start: date, unrolling: Unrolling, job: Job) -> list[datetime]:
    """Up to one more than the limit."""
    from dateutil.rrule import rrulestr

    parts = dict(part.split("=") for part in rule.upper().replace(" ", "").split(";") if part and part[:2] != "X-")
    (period, effort), interval = _PERIODS[parts["FREQ"]], int(parts.get("INTERVAL", 1))
    positions, *clock = (parts.get(name, "").count(",") + 1 for name in ("BYSETPOS", "BYHOUR", "BYMINUTE", "BYSECOND"))
    if interval < 1 or positions > _MOST_POSITIONS or prod(clock) > _MOST_TIMES_A_DAY:
        raise ValueError(rule)
    first, horizon = on_clock_of(start, start), unrolling.horizon
    if until := parts.pop("UNTIL", None):
        last = on_clock_of(start, read_time(until, None))
    elif int(parts.get("COUNT", 0)) > 0:
        last = datetime.max
    else:
        parts.pop("COUNT", None)
        last = datetime.combine(max(horizon, first + timedelta(days=366)), time.max)
        job.note(f"Series without an end were expanded up to {horizon:%Y-%m-%d}, or for a year if that is later.")
    # dateutil looks for the next 30 February until the year 9999, whatever the rule's end. So it starts near there.
    shift = max(0, (9900 - max(first.year, horizon.year)) // _CYCLE * _CYCLE)
    origin = reached = first.replace(year=first.year + shift)
    times: list[datetime] = []
    for reached in islice(
        rrulestr(";".join(map("=".join, parts.items())), dtstart=origin), limits.MOST_OCCURRENCES + 1
    ):
        if (at := reached.replace(year=reached.year - shift)) > last:
            break
        times.append(at)
    else:
        if len(times) not in (int(parts.get("COUNT", -1)), limits.MOST_OCCURRENCES + 1):
            reached = datetime.max
    in_vain = max(0, (reached - origin).days // (period * interval) - len(times))
    unrolling.count_days(len(times) + in_vain * effort * (1 + (positions if "BYSETPOS" in parts else 0)))
    return times
