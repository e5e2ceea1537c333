"""Questions to start with, made from a source's own people, columns and dates."""

from collections.abc import Iterator
from datetime import timedelta
from itertools import islice

from qera_desktop.library.browse.contents import Contents
from qera_desktop.library.people.roster import is_owner
from qera_desktop.library.tallies.describe import MONTHS, describe_day
from qera_desktop.records import Source

_MOST = 4
_LONGEST_NAME = 40
_FLAGS = {"yes", "no", "y", "n", "true", "false", "0", "1"}
_SHORT_CHAT = 400
"""Up to this many messages, a summary is quick on any machine."""


def questions_about(about: Contents) -> list[str]:
    """Each is meant to be asked with that source alone as its scope."""
    questions = {"chat": _about_chat, "table": _about_table, "notes": _about_notes}[about.source.shape](about)
    return list(islice(questions, _MOST))


def _about_chat(about: Contents) -> Iterator[str]:
    source, people = (
        about.source,
        [name for name in about.people if _is_sayable(name) and not is_owner(name, about.source.format)],
    )
    if source.records <= _SHORT_CHAT:
        yield "Summarise this chat."
    elif source.first and (last := source.last):
        if source.records * 7 <= _SHORT_CHAT * (last.date() - source.first.date()).days:
            yield f"Summarise what was said between {describe_day(last - timedelta(days=6))} and {describe_day(last)}."
        else:
            yield f"Summarise what was said on {describe_day(last)}."
    if len(about.people) > 1:
        yield "Who sent the most messages?"
    if people:
        yield f"How many messages did {people[0]} send{_in_last_month(source)}?"
    if _months(source) > 2:
        yield "In which month were the most messages sent?"
    elif source.first and source.last and (source.last - source.first).days >= 7:
        yield "On which weekday were the most messages sent?"
    if len(about.threads) > 1:
        yield "Which thread has the most messages?"


def _about_table(about: Contents) -> Iterator[str]:
    source = about.source
    measures = [c for c in source.columns if c.type in ("number", "duration") and c.additive and _is_sayable(c.name)]
    category = next((name for name in about.categories if _is_sayable(name) and not _is_flag(about, name)), None)
    value = next(filter(_is_sayable, about.values[category]), None) if category else None
    kind = category and _name(category)
    # Where each row has its own unit, only rows of one kind can be added up or compared.
    plain = next((column for column in measures if not column.unit_field), None)
    if plain and kind:
        yield f"Which {kind} has the highest total {_name(plain.name)}?"
    if measures and value:
        yield f"What is the total {_name((plain or measures[0]).name)} for {value}{_in_last_month(source)}?"
    elif plain:
        yield f"What is the total {_name(plain.name)}?"
    if plain and _months(source) > 2:
        yield f"In which month was the total {_name(plain.name)} highest?"
    if kind:
        yield f"Which {kind} appears most often?"
    if plain:
        yield f"What is the average {_name(plain.name)}?"
    if len(about.people) > 1:
        yield "Who has the most rows?"
    if _months(source) > 2:
        yield "In which month are there the most rows?"
    yield f"How many rows are there{f' for {value}' if value else ''}{_in_last_month(source)}?"


def _about_notes(about: Contents) -> Iterator[str]:
    yield "Summarise these notes."
    yield "List the dates and deadlines that are mentioned."


def _name(column: str) -> str:
    """As it would stand in a sentence: without a unit in brackets, and without a heading's capital."""
    name = column.partition(" (")[0].partition(" [")[0]
    return name.lower() if name in (name.capitalize(), name.title()) else name


def _is_flag(about: Contents, column: str) -> bool:
    """Nobody asks for "the total for yes"."""
    return {value.casefold() for value in about.values[column]} <= _FLAGS


def _is_sayable(name: str) -> bool:
    return len(name) <= _LONGEST_NAME and name.isprintable() and any(map(str.isalpha, name))


def _months(source: Source) -> int:
    first, last = source.first, source.last
    return (last.year - first.year) * 12 + last.month - first.month + 1 if first and last else 0


def _in_last_month(source: Source) -> str:
    """The last month that the source covers to its end."""
    if not source.last or _months(source) < 3:
        return ""
    year, month = divmod(source.last.year * 12 + source.last.month - 2, 12)
    return f" in {MONTHS[month]} {year}"
