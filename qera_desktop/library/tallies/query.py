"""Typed queries, and the tallies that they give."""

from decimal import Decimal
from typing import Literal

from msgspec import Struct

from qera_desktop.records import Scope, Window

Operation = Literal["count", "distinct", "sum", "mean", "median", "min", "max", "first", "last", "share"]
KeyKind = Literal["sender", "field", "thread", "source", "weekday", "day", "month", "year"]
Comparison = Literal["<", "<=", "=", ">=", ">"]


class Condition(Struct, frozen=True, kw_only=True, tag=True):
    words: str = ""
    """The user's own words behind the condition."""
    negated: bool = False


class FromSource(Condition, frozen=True):
    sources: tuple[int, ...]


class SentBy(Condition, frozen=True):
    senders: tuple[str, ...]
    """Persons, by any of their names and whatever the letter case."""


class During(Condition, frozen=True):
    """Any of the windows. Several ("March" in a log of three years) also give a figure each."""

    windows: tuple[Window, ...]


class OnWeekday(Condition, frozen=True):
    weekdays: tuple[int, ...]
    """Monday is 0."""


class FieldIs(Condition, frozen=True):
    column: str
    values: tuple[str, ...]
    """Any of them, whatever the letter case and the spaces around."""


class Compares(Condition, frozen=True):
    column: str
    comparison: Comparison
    number: Decimal
    unsigned: bool = False
    """Compares each cell's size, so that -80 is over 50."""


class Mentions(Condition, frozen=True):
    phrases: tuple[str, ...]
    """Any of them as whole words of the text, whatever the case and accents. A phrase may be an emoji."""


Filter = FromSource | SentBy | During | OnWeekday | FieldIs | Compares | Mentions


class Key(Struct, frozen=True):
    """What records are grouped by, or told apart by in a distinct count."""

    by: KeyKind
    column: str | None = None


class Query(Struct, frozen=True):
    operation: Operation
    column: str | None = None
    """The number or duration column measured. A share without one is a share of the count; `first` and `last` without
    one give the record's time."""
    filters: tuple[Filter, ...] = ()
    """All must hold."""
    distinct: Key | None = None
    part: tuple[Filter, ...] = ()
    """For a share: what picks the part out of the records that `filters` leave."""
    group: Key | None = None
    rank: Literal["most", "least"] | None = None
    """Orders the groups and makes the winner's name the value."""
    minus: Query | None = None
    """Makes the value the difference between this query's figure and that one's."""


class Group(Struct, frozen=True):
    label: str
    value: Decimal | None
    figure: str
    """The value as it is shown, with its unit."""
    rows: int


class Tally(Struct, frozen=True, kw_only=True):
    """A figure that code computed."""

    description: str
    """What was counted, in plain words: "Sum of Distance (km), Activity = Ride, 1-31 March 2025, 6 rows"."""
    value: int | float | str | None
    """A number (see `json_number`), a winner's name or a time. None where there is no single figure; `figure` then
    says why."""
    exact: Decimal | None = None
    """The number with all its digits; for a rank, the winner's. Compute with this, never with `value`."""
    unit: str = ""
    """Of `exact`. Durations are in "s"."""
    figure: str
    """The result as a reader sees it: "227.9 km", "Priya Nair (54 messages)", "120 EUR and 30 USD"."""
    rows: int
    groups: tuple[Group, ...] = ()
    subtotals: tuple[Group, ...] = ()
    """One for each source, where several contribute."""
    notes: tuple[str, ...] = ()
    """Empty and unreadable cells, a window that the data covers only in part, and the like."""
    query: Query | None = None
    scope: Scope = Scope()
    newest_record: int = 0
    """The highest record id at the time, so that the rows stay the same after a later import."""
    joined: tuple[tuple[str, str], ...] = ()
    """Each sender who counted under another name, and that name, so that the rows stay the same when people change."""
    record_ids: tuple[int, ...] = ()
    """The records behind a total of quoted items, which has no query."""


def json_number(exact: Decimal) -> int | float:
    """A figure as `Tally.value` holds it. JSON writes a Decimal as text, which could not be told from a name."""
    return int(exact) if exact == exact.to_integral_value() else float(exact)
