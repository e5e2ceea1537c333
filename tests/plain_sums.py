"""A query's figure, worked out record by record in fractions. Its columns are Kind and Amount."""

import operator
import statistics
from datetime import date
from fractions import Fraction

from qera_desktop.library.tallies.query import Compares, During, FieldIs, FromSource, Mentions, OnWeekday, SentBy

PERSONS = {"Ana": "Ana", "ana.s": "Ana", "Ben": "Ben", "Çelik": "Boss", "+90 555 0100": "Boss", "Dee": "Mum"}
COMPARE = {"<": operator.lt, "<=": operator.le, "=": operator.eq, ">=": operator.ge, ">": operator.gt}


def amount(record):
    value = record.fields.get("Amount")
    return None if value is None or isinstance(value, str) else Fraction(value)


def verdict(filter, record):
    """None where the record cannot say."""
    match filter:
        case FromSource():
            holds = record.source in filter.sources
        case SentBy():
            holds = PERSONS.get(record.sender) in [PERSONS.get(name, name) for name in filter.senders]
        case FieldIs():
            holds = record.fields.get("Kind", "").strip().lower() in [value.lower() for value in filter.values]
        case Mentions():
            holds = bool(set(filter.phrases) & set(record.text.lower().split()))
        case Compares() if amount(record) is not None:
            value = abs(amount(record)) if filter.unsigned else amount(record)
            holds = COMPARE[filter.comparison](value, Fraction(filter.number))
        case OnWeekday() if record.time:
            holds = record.time.weekday() in filter.weekdays
        case During() if record.time:
            holds = any((w.start or date.min) <= record.time.date() <= (w.end or date.max) for w in filter.windows)
        case _:
            return None
    return holds != filter.negated


def label(key, record):
    if key.by in ("weekday", "day", "month", "year"):
        pattern = {"weekday": "%A", "day": "%d %B %Y", "month": "%B %Y", "year": "%Y"}[key.by]
        return record.time and record.time.strftime(pattern).lstrip("0").lower()
    named = {"sender": PERSONS.get(record.sender), "thread": record.thread, "field": record.fields.get("Kind")}
    value = ["wall", "absolute"][record.source - 1] if key.by == "source" else named[key.by]
    return value and value.strip().lower()


def usable(query, records):
    return [
        record
        for record in records
        if all(verdict(filter, record) for filter in query.filters)
        and all(verdict(filter, record) is not None for filter in query.part)
        and (not query.column or amount(record) is not None)
        and (record.time or query.operation not in ("first", "last"))
    ]


def in_part(query, records):
    return [record for record in records if all(verdict(filter, record) for filter in query.part)]


def figure(query, records):
    values = [amount(record) if query.column else 1 for record in records]
    match query.operation:
        case "count" | "sum":
            return sum(values)
        case "distinct":
            return len({label(query.distinct, record) for record in records} - {None})
        case "share":
            part = sum(amount(record) if query.column else 1 for record in in_part(query, records))
            return Fraction(100 * part, sum(values)) if sum(values) else None
        case "first" | "last" if records:
            ordered = sorted(records, key=lambda record: (record.time.timestamp(), record.source, record.position))
            return amount(ordered[0 if query.operation == "first" else -1])
        case "mean" | "median" | "min" | "max" if records:
            return {"mean": statistics.mean, "median": statistics.median, "min": min, "max": max}[query.operation](
                values
            )
    return None


def same(found, expected):
    if found is None or expected is None:
        return found is None and expected is None
    return abs(Fraction(found) - expected) < Fraction(1, 10**30)
