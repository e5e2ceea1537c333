"""Parts of a request that the finished query does nothing with. Each tips the model's last choice towards a refusal."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from qera_desktop.library import Library
from qera_desktop.library.tallies import run_query
from qera_desktop.library.tallies.persons import every_filter
from qera_desktop.library.tallies.query import Compares, FieldIs, Query
from qera_desktop.pipeline.calls import Calls
from qera_desktop.pipeline.cues import Cue, topics
from qera_desktop.pipeline.stages.tally.cues import COMPARISONS, DIMENSIONS, GENERAL
from qera_desktop.pipeline.stages.tally.mentions import Mention
from qera_desktop.pipeline.stages.tally.slots import dimension_of
from qera_desktop.pipeline.stages.tally.subjects import Subject
from qera_desktop.pipeline.stages.tally.synonyms import column_synonyms
from qera_desktop.pipeline.stages.tally.terms import is_a_placing, keys_asked, measures_named, telling_words
from qera_desktop.text.numbers import normal_unit
from qera_desktop.text.tokenize import blanked_spans, find_phrase, folded, says

_ABSENCE = Cue(
    """not didnt didn_t don_t haven_t hasn_t wasn_t weren_t never nobody no_one nothing with_no had_no were_no without
    nadie nunca nicht niemand kein keine ohne jamais sans"""
)
_NAMES_A_MEASURE = re.compile(r"\b(?:how much|average|avg|mean|median|total) (\w+(?: \w+)?)", re.IGNORECASE)
_BOUND = re.compile(
    r"\b(?:(?:under|below|above|(?:more|less|fewer) than) (?:an? )?(?!an? )[^\W\d]|only (?:once|twice))", re.IGNORECASE
)
"""Only where a word follows: those that a condition stands for are blanked."""
_CLOSE_ENOUGH = 2.0


def leaves_something_out(
    calls: Calls, text: str, mentions: Sequence[Mention], subject: Subject, queries: Sequence[Query]
) -> bool:
    """The queries are those of one request, and share their conditions."""
    query = queries[0]
    used = (find_phrase(said, text) for filter in every_filter(query) for said in filter.words.split(", "))
    rest = blanked_spans(text, filter(None, used))
    # A day is a unit of time too, but "per day" names no column.
    unused = [m for m in mentions if (said := rest[m.start : m.end].strip()) and normal_unit(said) not in ("d", "wk")]
    return (
        len(keys_asked(text, mentions)) > 1
        or (not query.rank and any(is_a_placing(text, mention) for mention in unused))
        or (bool(_BOUND.search(rest)) and not query.minus and not query.rank)
        or _ignores_a_denial(rest, query)
        or _ignores_a_measure(text, unused, queries)
        or any(_is_another_measure(calls, rest, unused, subject, one) for one in queries)
    )


def rests_on_a_guess(text: str, mentions: Sequence[Mention], query: Query) -> bool:
    """A value that the user did not name, or an equality that they did not state. If no row meets it, it was wrong."""
    named = {getattr(reading, "column", None) for mention in mentions for reading in mention.readings}
    return any(
        (isinstance(filter, FieldIs) and filter.column not in named and says(text, filter.words))
        or (isinstance(filter, Compares) and filter.comparison == "=" and not COMPARISONS["="].found_in(text))
        for filter in query.filters
    )


def _ignores_a_denial(rest: str, query: Query) -> bool:
    denies = query.rank == "least" or any(f.negated or isinstance(f, Compares) for f in every_filter(query))
    # The days without a run have no rows, so leaving runs out does not find them.
    return bool(_ABSENCE.found_in(rest)) and (_counts_periods(query) or not denies)


def _counts_periods(query: Query) -> bool:
    return query.distinct is not None and query.distinct.by in ("day", "month", "year")


def _ignores_a_measure(text: str, unused: Sequence[Mention], queries: Sequence[Query]) -> bool:
    used = {filter.column for filter in every_filter(queries[0]) if isinstance(filter, Compares)}
    used |= {query.column for query in queries if query.column}
    ignored = any(used.isdisjoint(mention.columns) for mention in measures_named(text, unused))
    return ignored and all(query.column or query.operation == "count" for query in queries)


def _is_another_measure(calls: Calls, rest: str, unused: Sequence[Mention], subject: Subject, query: Query) -> bool:
    """Some column is always the closest, but distance is not pace, nor are hours overtime."""
    if not (column := next((column for column in subject.measures if column.name == query.column), None)):
        return False
    dimension = dimension_of(column)
    if says(column.name, "pace") and says(rest, "fastest" if query.operation == "max" else "slowest"):
        # The fastest pace is the lowest.
        return query.operation in ("max", "min")
    if any(mention.kind == "measure" and column.name in mention.columns for mention in unused):
        return False
    if DIMENSIONS["speed"].found_in(rest) and "length" in map(dimension_of, subject.measures):
        return dimension != "speed"
    if not (named := _NAMES_A_MEASURE.search(rest)) or (dimension and DIMENSIONS[dimension].found_in(rest)):
        return False
    noun = [word for word in telling_words(named[1], ()) if word not in GENERAL]
    if not (noun and folded(named[1]).startswith(noun[0])) or topics(noun[0]) <= topics(subject.name):
        return False
    return column_synonyms(calls, noun, [column.name])[column.name] < _CLOSE_ENOUGH


def may_bound_totals(library: Library, subject: Subject, query: Query) -> bool:
    """In "how many months did I run over 50 km" the bound is on each month's total, and a filter's is on each row.

    The two are the same where no period has two rows.
    """
    others = tuple(filter for filter in query.filters if not isinstance(filter, Compares))
    bounds = [filter for filter in query.filters if isinstance(filter, Compares) and filter.number]
    if not (bounds and _counts_periods(query)):
        return False
    unbounded = run_query(library, subject.scope, replace(query, filters=others, group=None))
    return unbounded.exact != unbounded.rows
