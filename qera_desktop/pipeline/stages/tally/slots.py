"""The choices that shape a query: its subject, what it measures, how it is grouped and which end wins."""

import re
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import Literal

from qera_desktop.library.tallies.query import Key, Operation
from qera_desktop.pipeline.calls import Calls, Option, after_examples
from qera_desktop.pipeline.cues import topics
from qera_desktop.pipeline.stages.tally.cues import (
    DIMENSIONS,
    GENERAL,
    HOW_OFTEN,
    KEYS,
    LEAST,
    MESSAGES,
    MONEY_COLUMN,
    PERSON_COLUMN,
)
from qera_desktop.pipeline.stages.tally.intent import FIGURES
from qera_desktop.pipeline.stages.tally.mentions import Mention, find_mentions
from qera_desktop.pipeline.stages.tally.subjects import Subject, unit_of
from qera_desktop.pipeline.stages.tally.synonyms import column_synonyms
from qera_desktop.pipeline.stages.tally.terms import names_a_key, telling_words
from qera_desktop.records import Column
from qera_desktop.text.currencies import is_currency
from qera_desktop.text.numbers import convert
from qera_desktop.text.tokenize import blanked_spans, one_line

IN_ALL = re.compile(r"^\W*(?:what|where) (?:do|does|did|have|has)\b.*\b(?:most|least)\b(?! expensive)", re.IGNORECASE)
"""Asks for a kind of row, as in "what do we spend the most on?", where "what is the most" asks for a number."""
_EXAMPLES = """
Request: How far did the van go in May?
Measured by: miles

Request: Which driver went out most often?
Measured by: number of rows
Grouped by: driver
Wanted: the most

Request: In which month did we earn the least?
Measured by: price
Combined as: total
Grouped by: month
Wanted: the least

Request: How long does a repair take?
Measured by: hours

Request: Which day of the week has the heaviest parcels on average?
Measured by: weight
Combined as: average
Grouped by: weekday

Request: Which trip was the longest?
Grouped by: single row
"""


def _ask[T](calls: Calls, slot: str, text: str, options: Sequence[Option[T]]) -> T:
    # The columns are not listed in the prompt: a small model would then pick the first, whatever the request.
    case = f"Request: {one_line(text)}\n{slot}:"
    return calls.choose(
        after_examples(f"tally.{slot}", "Say how to answer each request.", _EXAMPLES, case), options, text
    )


def choose_subject(calls: Calls, text: str, subjects: Sequence[Subject], today: date) -> Subject:
    def about(subject: Subject) -> str:
        columns = ", ".join(column.name for column in subject.sources[0].columns[:12])
        return f"{subject.name} ({columns if subject.is_table else 'messages'})"

    def hint(subject: Subject) -> float:
        named = [m for m in find_mentions(text, subject, today) if m.kind not in ("date", "number")]
        fits = any(_dimension_cued(text, column) for column in subject.measures)
        chat = bool(subject.people and MESSAGES.found_in(text))
        by_name = len(topics(text) & topics(subject.name))
        return sum(4 if mention.whole else 2 for mention in named) + 2 * fits + 5 * chat + 4 * by_name

    case = "Sources:\n" + "".join(f"- {about(s)}\n" for s in subjects) + f"Request: {one_line(text)}\nSource:"
    examples = (
        "Sources:\n- Choir (messages)\n- trips (Date, Vehicle, Miles)\nRequest: How far did the van go?\nSource: trips"
    )
    prompt = after_examples("tally.subject", "Say which source answers each request.", examples, case)
    return calls.choose(prompt, [Option(f" {about(subject)}", subject, hint(subject)) for subject in subjects], text)


def choose_measure(
    calls: Calls, text: str, mentions: Sequence[Mention], subject: Subject, or_rows: bool, so_far: str | None = None
) -> str | None:
    """A column's name, or None for the number of rows. `so_far` is that of the request that this one continues."""
    # In "over 30 guests" the column belongs to the comparison.
    compared = {mention.end + 1 for mention in mentions if mention.number}
    named = [mention for mention in mentions if mention.kind == "measure" and mention.start not in compared]
    unbounded = _without(text, [mention for mention in mentions if mention.number])
    cued = [column.name for column in subject.measures if _dimension_cued(unbounded, column)]
    so_far = None if named or cued or HOW_OFTEN.found_in(text) else so_far
    meant = (
        {}
        if named or cued or len(subject.measures) + or_rows < 2
        else column_synonyms(calls, telling_words(text, mentions), [column.name for column in subject.measures])
    )
    options = [
        Option[str | None](
            f" {_spoken(column.name)}\n",
            column.name,
            max((6 if m.whole else 2 for m in named if column.name in m.columns), default=0)
            + 3 * (column.name in cued)
            + meant.get(column.name, 0)
            + 5 * (column.name == so_far)
            - 2 * (not column.additive),
        )
        for column in subject.measures
    ]
    if or_rows:
        # "Walk" speaks of Steps, where a general word such as "read" may as well count the rows as add up Pages.
        measured = cued or so_far or (any(hint > 1 for hint in meant.values()) and not GENERAL.found_in(text))
        options.append(Option(" number of rows\n", None, 2 * bool(HOW_OFTEN.found_in(text)) + (0 if measured else 2)))
    return _ask(calls, "Measured by", text, options)


def choose_aggregate(calls: Calls, text: str, column: Column) -> Operation:
    options: list[Option[Operation]] = [
        Option(" total", "sum", 3 if column.additive else -3),
        Option(" average", "mean", 7 * bool(FIGURES["mean"].found_in(text))),
        Option(" median", "median", 7 * bool(FIGURES["median"].found_in(text)) - 1),
        Option(" highest single value", "max", -1),
        Option(" lowest single value", "min", -1),
    ]
    return _ask(calls, "Combined as", text, options)


def choose_key(calls: Calls, text: str, mentions: Sequence[Mention], subject: Subject, or_row: bool) -> Key | None:
    """None stands for the single row, as in "which run was the longest?"."""
    # "Last month" is a window, and says nothing about grouping.
    outside_dates = _without(text, [m for m in mentions if m.kind == "date" and not names_a_key(text, m)])
    who = bool(KEYS["sender"].found_in(text))
    literal = any(cue.found_in(outside_dates) for cue in KEYS.values()) or any(m.kind == "category" for m in mentions)
    meant = (
        {}
        if literal or len(subject.values) < 2
        else column_synonyms(calls, telling_words(text, mentions), list(subject.values))
    )
    kinds = [mention.kind for mention in mentions]
    options: list[Option[Key | None]] = []
    for by, cue in KEYS.items():
        if (by != "sender" or subject.people) and (by != "source" or len(subject.sources) > 1):
            longest = max(map(len, cue.found_in(outside_dates)), default=0)
            rivals = 3 * ((by == "sender" and kinds.count("person") > 1) + (by == "month" and kinds.count("date") > 1))
            options.append(Option(f" {by}\n", Key(by), (5 + 3 * (longest > 8) if longest else -3) + rivals))
    for column in subject.values:
        named = max((6 if m.whole else 3 for m in mentions if column in m.columns), default=0)
        values = sum(getattr(reading, "column", None) == column for m in mentions for reading in m.readings)
        hint = (
            named + (0, -3, 5)[min(values, 2)] + meant.get(column, 0) + 5 * bool(who and PERSON_COLUMN.found_in(column))
        )
        options.append(Option(f" {_spoken(column)}\n", Key("field", column), hint))
    if or_row:
        options.append(Option(" single row\n", None, -3 if who or IN_ALL.search(text) else -1))
    return _ask(calls, "Grouped by", text, options)


def choose_end(calls: Calls, text: str) -> Literal["most", "least"]:
    least = bool(LEAST.found_in(text.lower().replace("at least", "").replace("less than", "")))
    ends: list[Option[Literal["most", "least"]]] = [
        Option(" the most", "most"),
        Option(" the least", "least", 8 * least - 4),
    ]
    return _ask(calls, "Wanted", text, ends)


def _without(text: str, mentions: Sequence[Mention]) -> str:
    return blanked_spans(text, ((mention.start, mention.end) for mention in mentions))


def _spoken(column: str) -> str:
    return one_line(column).lower().replace("_", " ")


def dimension_of(column: Column) -> str | None:
    unit = unit_of(column)
    if convert(Decimal(1), unit, "km") is not None:
        return "length"
    if convert(Decimal(1), unit, "km/h") is not None or DIMENSIONS["speed"].found_in(column.name):
        return "speed"
    if convert(Decimal(1), unit, "s") is not None:
        return "time"
    if is_currency(unit) or MONEY_COLUMN.found_in(column.name):
        return "money"
    return next((dimension for dimension, cue in DIMENSIONS.items() if cue.found_in(column.name)), None)


def _dimension_cued(text: str, column: Column) -> bool:
    dimension = dimension_of(column)
    return bool(dimension and DIMENSIONS[dimension].found_in(text))
