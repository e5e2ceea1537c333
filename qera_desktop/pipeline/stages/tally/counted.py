"""What "how many" counts: rows, different values, or the total of a column."""

import re
from collections.abc import Iterator, Sequence

from qera_desktop.library.tallies.query import Key, Query
from qera_desktop.pipeline.calls import Calls, Option, after_examples
from qera_desktop.pipeline.cues import HOW_MANY, PLAIN, Cue
from qera_desktop.pipeline.stages.tally.cues import GENERAL, KEYS, PERSON_COLUMN
from qera_desktop.pipeline.stages.tally.mentions import Mention
from qera_desktop.pipeline.stages.tally.slots import dimension_of
from qera_desktop.pipeline.stages.tally.subjects import Subject, unit_of
from qera_desktop.pipeline.stages.tally.synonyms import affirmatives
from qera_desktop.pipeline.stages.tally.terms import columns_given
from qera_desktop.text.numbers import normal_unit
from qera_desktop.text.tokenize import one_line, stem, words

_NUMBER_OF = re.compile(r"\b(?:number|count) of +", re.IGNORECASE)
_PEOPLE = Cue("people persons members personas personen leute personnes")
_EXAMPLES = """
Request: How many trips did the van make?
It counts: rows

Request: How many towns did we deliver to?
It counts: different Town values

Request: How many miles did we drive in May?
It counts: the total

Request: On how many days did the van go out?
It counts: different days

Request: How many bricks did we deliver?
It counts: the total Quantity

Request: How many brick orders were over 200?
It counts: rows
"""


def choose_counted(calls: Calls, text: str, mentions: Sequence[Mention], subject: Subject, adds: bool) -> Query | None:
    """None where the plain reading stands: a total if the request `adds`, or else the rows."""
    plain = Option[Query | None](" the total" if adds else " rows", None)
    options = [*_other_readings(text, mentions, subject, adds), plain]
    case = f"Request: {one_line(text)}\nIt counts:"
    return calls.choose(
        after_examples("tally.quantity", "Say what each request counts.", _EXAMPLES, case), options, text
    )


def _other_readings(
    text: str, mentions: Sequence[Mention], subject: Subject, adds: bool
) -> Iterator[Option[Query | None]]:
    """Those that the counted noun allows."""
    asked = HOW_MANY.search(text) or _NUMBER_OF.search(text)
    if not asked or not (rest := words(text[asked.end() :])):
        return
    noun = next((mention for mention in mentions if mention.start == asked.end()), None)
    word = rest[0].word
    columns = [column for column in subject.measures if noun and noun.kind == "measure" and column.name in noun.columns]
    for by in ("day", "month", "year"):
        # "How many days did I work" are not the hours divided by 24, unless the data itself is in days.
        if word in KEYS[by] and not any(unit_of(c) == normal_unit(word) or word in c.name.lower() for c in columns):
            yield Option(f" different {by}s", Query("distinct", distinct=Key(by)), 5)
    if noun and noun.kind == "category" and noun.whole:
        column, after = noun.columns[0], words(text[noun.end :])[:1]
        # "Activities" may be the rows themselves, and in "client meetings" the meetings are counted.
        kinds = stem(word) not in GENERAL.stems and column not in columns_given(mentions)
        kinds &= text[noun.end - 1] == "s" or all(token.word in PLAIN for token in after)
        if not affirmatives(column, subject):
            yield Option(f" different {column} values", Query("distinct", distinct=Key("field", column)), 8 * kinds - 4)
    if adds:
        # "Plays" are no Minutes played.
        if noun and columns and not noun.whole and all(map(unit_of, columns)):
            yield Option(" rows", Query("count"), 4)
        return
    if word in _PEOPLE and not noun:
        if subject.people:
            yield Option(" different senders", Query("distinct", distinct=Key("sender")), 4)
        for name in filter(PERSON_COLUMN.found_in, subject.values):
            yield Option(f" different {name} values", Query("distinct", distinct=Key("field", name)), 4)
    # In a log with a quantity on each row, "how many mugs" are not the rows about mugs.
    if quantity := next((column.name for column in subject.measures if dimension_of(column) == "quantity"), None):
        things = noun and noun.kind == "value" and text[noun.end - 1] == "s"
        yield Option(f" the total {quantity}", Query("sum", quantity), 4 if things else -4)
