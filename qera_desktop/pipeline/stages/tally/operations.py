"""Which figure is wanted of a column, where the request's intent does not say it all."""

from collections.abc import Sequence
from itertools import pairwise

from qera_desktop.library.tallies.query import Compares, Filter, Operation
from qera_desktop.pipeline.calls import Calls, Option, after_examples
from qera_desktop.pipeline.cues import AND, HOW_MANY
from qera_desktop.pipeline.stages.tally.cues import EACH, PER_PERIOD
from qera_desktop.pipeline.stages.tally.intent import FIGURES, INTENTS, Intent
from qera_desktop.pipeline.stages.tally.mentions import Mention
from qera_desktop.pipeline.stages.tally.terms import measures_named
from qera_desktop.text.tokenize import one_line, says

_OF_A_COLUMN: dict[Intent, Operation] = {"sum": "sum", "mean": "mean", "median": "median", "max": "max", "min": "min"}
_EXAMPLES = """
Request: Total miles and average weight in May
Of Miles it asks for: the total

Request: Total miles and average weight in May
Of Weight it asks for: the average

Request: What were the highest price and weight?
Of Weight it asks for: the highest

Request: How far does the van go on average?
It asks for: the average

Request: How much did the vans of average size carry?
It asks for: the total
"""


def figures_of_columns(
    calls: Calls, text: str, mentions: Sequence[Mention], intents: Sequence[Intent], filters: Sequence[Filter]
) -> list[tuple[Operation, str]]:
    """One for each column of "total steps and average sleep". Empty unless an "and" joins different columns."""
    compared = {filter.column for filter in filters if isinstance(filter, Compares)}
    named = {m.columns[0]: m for m in measures_named(text, mentions) if compared.isdisjoint(m.columns)}
    between = [text[one.end : other.start] for one, other in pairwise(named.values())]
    if not between or not all(map(AND.found_in, between)) or not set(intents) <= set(_OF_A_COLUMN):
        return []
    figures, likely = [], [intents[0]]
    for column, leading in zip(named, [text[: next(iter(named.values())).start], *between], strict=True):
        adds = says(leading, "total") or (HOW_MANY.search(leading) and not FIGURES["mean"].found_in(text))
        cued = [one for one in _OF_A_COLUMN if FIGURES[one].found_in(leading) or (one == "sum" and adds)]
        # In "average sleep and steps" the word holds for both.
        likely = cued or likely
        if len(likely) == 1 or not set(likely) <= set(intents):
            likely = [_choose(calls, text, f"Of {one_line(column)} it", list(_OF_A_COLUMN), likely[-1])]
        figures += [(_OF_A_COLUMN[intent], column) for intent in likely]
    return figures


def is_an_average(calls: Calls, text: str, mentions: Sequence[Mention], intent: Intent) -> bool:
    """A request taken for a total, or for a breakdown by nothing, is asked about again if it speaks of an average."""
    # With a bound or in a column's name, the word may describe the rows: "where the average speed was over 20".
    elsewhere = any(m.number or FIGURES["mean"].found_in(text[m.start : m.end]) for m in mentions)
    grouped = EACH.found_in(text) or PER_PERIOD.found_in(text) or any(m.kind == "category" for m in mentions)
    if (
        elsewhere
        or not FIGURES["mean"].found_in(text)
        or not (intent == "sum" or (intent == "breakdown" and not grouped))
    ):
        return False
    return _choose(calls, text, "It", [intent, "mean"], "mean") == "mean"


def _choose(calls: Calls, text: str, about: str, intents: Sequence[Intent], likely: Intent) -> Intent:
    case = f"Request: {one_line(text)}\n{about} asks for:"
    options = [Option(f" {INTENTS[intent][0]}", intent, 5 * (intent == likely)) for intent in intents]
    prompt = after_examples("tally.operation", "Say which figure each request asks for.", _EXAMPLES, case)
    return calls.choose(prompt, options, text)
