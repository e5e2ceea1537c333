"""Windows, filters, queries and figures in plain words."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from decimal import MAX_PREC, ROUND_HALF_UP, Context, Decimal

from qera_desktop.library.tallies.query import (
    Compares,
    During,
    FieldIs,
    Filter,
    FromSource,
    Key,
    Mentions,
    OnWeekday,
    Query,
    SentBy,
)
from qera_desktop.records import Source, Window
from qera_desktop.text.currencies import is_currency

# Not the calendar module's names, which follow whatever locale the window toolkit has set.
_MONTHS = "January February March April May June July August September October November December"
MONTHS = _MONTHS.split()
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

EXACT = Context(prec=MAX_PREC, rounding=ROUND_HALF_UP)
"""Adds and rounds without losing a digit. It cannot divide."""

_ENDLESS_DIGITS = 24
_MOST_NAMED = 12
_OPPOSITES = {"<": "≥", "<=": ">", "=": "≠", ">=": "<", ">": "≤"}
_MEASURES = {"sum": "Sum of", "mean": "Mean of", "median": "Median of", "min": "Lowest", "max": "Highest"}


def listed(names: Sequence[str], last: str = "and") -> str:
    """Gives "a, b and c". A long list ends in how many more there are."""
    if len(names) > _MOST_NAMED:
        names = [*names[: _MOST_NAMED - 1], f"{len(names) - _MOST_NAMED + 1} more"]
    return f"{', '.join(names[:-1])} {last} {names[-1]}" if len(names) > 1 else "".join(names)


def counted(count: int | Decimal, noun: str) -> str:
    """In plain digits like every figure, where `plurals.counted` groups the thousands."""
    return f"{count} {noun}{'' if abs(count) == 1 else 's'}"


def describe_day(day: date) -> str:
    return f"{day.day} {MONTHS[day.month - 1]} {day.year}"


def describe_time(moment: datetime) -> str:
    """A table's day without a time of day is stored as midnight."""
    return describe_day(moment) + ("" if moment.time() == time() and not moment.tzinfo else f", {moment:%H:%M}")


def describe_window(window: Window) -> str:
    """Such as "1-31 March 2025", "10 April - 20 May 2025" and "since 3 May 2025"."""
    start, end = window.start, window.end
    if start is None:
        return f"until {describe_day(end)}" if end else "at any time"
    if end is None:
        return f"since {describe_day(start)}"
    if start == end:
        return describe_day(start)
    if start.year != end.year:
        return f"{describe_day(start)} - {describe_day(end)}"
    if start.month != end.month:
        return f"{start.day} {MONTHS[start.month - 1]} - {describe_day(end)}"
    return f"{start.day}-{describe_day(end)}"


def name_window(window: Window) -> str:
    """Like `describe_window`, but a whole month or year goes by its name."""
    start, end = window.start, window.end
    if start and end and start.day == 1 and start.year == end.year:
        if (start.month, end.month, end.day) == (1, 12, 31):
            return str(start.year)
        if start.month == end.month and (end == date.max or (end + timedelta(1)).day == 1):
            return f"{MONTHS[start.month - 1]} {start.year}"
    return describe_window(window)


def describe_filter(filter: Filter, sources: Sequence[Source] = ()) -> str:
    """Such as "Activity = Ride" and "not sent by Ana". `sources` supply the names of sources and columns' units."""
    match filter:
        case FieldIs(column=column, values=values):
            return f"{column} {'is not' if filter.negated else '='} {listed(values, 'or')}"
        case Compares(column=column, comparison=comparison, number=number):
            sign = _OPPOSITES[comparison] if filter.negated else comparison.replace("<=", "≤").replace(">=", "≥")
            timed = any(c.type == "duration" and same_name(c.name, column) for s in sources for c in s.columns)
            if filter.unsigned:
                column += " (without its sign)"
            return f"{column} {sign} {format_figure(number, 's' if timed else '')}"
        case FromSource(sources=ids):
            names = {source.id: source.name for source in sources}
            words = "from " + listed([names.get(id, f"source {id}") for id in ids], "or")
        case SentBy(senders=senders):
            words = "sent by " + listed(senders, "or")
        case During(windows=windows):
            words = listed([describe_window(window) for window in windows], "or")
        case OnWeekday(weekdays=weekdays):
            words = "on " + listed([WEEKDAYS[weekday] + "s" for weekday in weekdays], "or")
        case Mentions(phrases=phrases):
            words = "mentioning " + listed([f"“{phrase}”" for phrase in phrases], "or")
    return f"not {words}" if filter.negated else words


def same_name(one: str, other: str) -> bool:
    return one.strip().casefold() == other.strip().casefold()


def describe_key(key: Key) -> str:
    return key.column or "field" if key.by == "field" else key.by


def describe_query(query: Query, noun: str, sources: Sequence[Source]) -> str:
    """Such as "Sum of Distance (km), Activity = Ride, 1-31 March 2025". `noun` is what one record is called."""
    if query.operation in _MEASURES:
        words = f"{_MEASURES[query.operation]} {query.column}"
    elif query.operation == "count":
        words = f"Count of {noun}s"
    elif query.distinct and query.operation == "distinct":
        words = f"Count of different {distinct_noun(query.distinct)}s"
    elif query.operation == "share":
        words = f"Share of {query.column or noun + 's'}"
        words += f" ({', '.join(describe_filter(part, sources) for part in query.part)})" if query.part else ""
    else:
        words = f"{query.operation.capitalize()} {query.column or noun}"
    words += f" by {describe_key(query.group)}" if query.group else ""
    words += f" ({query.rank} first)" if query.rank else ""
    return ", ".join([words, *(describe_filter(filter, sources) for filter in query.filters)])


def distinct_noun(key: Key) -> str:
    return f"{key.column} value" if key.by == "field" else key.by


def rounded(value: Decimal) -> Decimal:
    """To two places, or to three significant digits below 1."""
    places = max(2, 2 - value.adjusted()) if value else 0
    return value.quantize(Decimal(1).scaleb(-places), context=EXACT).normalize(EXACT)


def format_figure(value: Decimal | int, unit: str = "") -> str:
    """Plain digits and the unit: "227.9 km", "12.50 EUR", "40%". Seconds ("s") show as "1 h 5 min".

    Only a quotient that does not end is rounded.
    """
    value = Decimal(value)
    if len(value.as_tuple().digits) > _ENDLESS_DIGITS:
        value = rounded(value)
    if unit == "s":
        return _duration(value)
    digits = f"{value.normalize(EXACT):f}" if value else "0"
    if digits[-2:-1] == "." and (is_currency(unit) or (not unit and value.as_tuple().exponent == -2)):
        digits += "0"
    return f"{digits}{unit}" if unit in ("", "%") else f"{digits} {unit}"


def _duration(seconds: Decimal) -> str:
    minutes, rest = EXACT.divmod(seconds.copy_abs(), 60)
    parts = zip((*EXACT.divmod(minutes, 60), rest), ("h", "min", "s"), strict=True)
    shown = " ".join(f"{amount.normalize(EXACT):f} {name}" for amount, name in parts if amount)
    return ("-" if seconds < 0 else "") + (shown or "0 min")
