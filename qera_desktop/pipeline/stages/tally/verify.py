"""The last choice: whether the finished query is what was asked. One that is only close is dropped, never shown."""

import re
from itertools import pairwise

from qera_desktop.library.tallies.persons import every_filter
from qera_desktop.library.tallies.query import Compares, FromSource, Key, Query
from qera_desktop.pipeline.calls import Calls, after_examples
from qera_desktop.pipeline.cues import Cue, topics
from qera_desktop.pipeline.stages.tally.combining import axis
from qera_desktop.pipeline.stages.tally.conditions import Inexpressible
from qera_desktop.pipeline.stages.tally.cues import ARITHMETIC, MESSAGES, WORD_SEARCH, WRITES
from qera_desktop.pipeline.stages.tally.myself import is_first_person
from qera_desktop.text.tokenize import find_phrase, one_line

_EXAMPLES = """
Request: How far did the van go in May?
Computed: Sum of Miles, Vehicle = Van, 1-31 May 2021
Is that what was asked for? Yes

Request: How many parcels were heavier than usual?
Computed: Count of rows
Is that what was asked for? No

Request: Who posts the most?
Computed: Count of messages by sender (most first)
Is that what was asked for? Yes

Request: What was the third biggest order?
Computed: Highest Price
Is that what was asked for? No

Request: What did tolls cost us?
Computed: Sum of Amount, Kind = Toll, Amount < 0
Is that what was asked for? Yes
"""
# Turns of phrase that no query can follow.
_BEYOND = re.compile(
    r"""\b(?:(?:than|above|below|over|under)\ (?:the\ |my\ )?(?:average|median|usual|normal)
        |(?:second|third|fourth|2nd|3rd|next)[ -](?:\w+est|most|least|best|worst|to)
        |(?:before|after|since|until)\ (?:my|the|our|his|her)\ (?:first|last)\ (?!week|month|year|day)
        |(?:day|week|month|year)\ (?:before|after)\W*$
        |(?:which|what|per|each|by|best|worst|busiest)\ week\b|weekly|in\ a\ row|consecutive|streak
        |(?:first|last|start|end)\ (?:\w+\ ){0,2}of\ (?:each|every)
        |time\ of\ (?:the\ )?day|(?:which|what|each|by|busiest)\ hour\b|the\ rest\b(?!\ day)
        |how\ many\ (?:words|characters|letters|weeks|(?:days|months|years)\ (?:since|ago|until)))""",
    re.IGNORECASE | re.VERBOSE,
)
_OF_WRITING = Cue(
    """wrote write written posted post sent send spoke talk talked said mentioned message messages chat group channel
    log thread active participants members senders users nicks different authors escribieron geschrieben"""
)
_OR_MORE = re.compile(r"^ or (more|less|fewer|longer|shorter|higher|lower)\b(?! than)")


def verify(
    calls: Calls,
    text: str,
    query: Query,
    description: str,
    before: tuple[str, Query] | None,
    of_table: bool,
    doubtful: bool,
) -> None:
    """`before` is the request and query that this one follows on from. `doubtful` is what the caller has noticed."""
    unchanged = before is not None and _own(before[1]) == _own(query)
    # "How many people came?" counts no senders.
    elsewhere = query.distinct == Key("sender") and not before and not _OF_WRITING.found_in(text)
    elsewhere |= not of_table and not before and _is_about_my_doings(text, query)
    doubtful = doubtful or unchanged or elsewhere or bool(_BEYOND.search(text)) or _is_misjoined(text, query)
    request = f"{one_line(before[0])} {one_line(text)}" if before else one_line(text)
    case = f"Request: {request}\nComputed: {one_line(description)}\nIs that what was asked for?"
    prompt = after_examples("tally.verify", "Say whether what was computed answers each request.", _EXAMPLES, case)
    if not calls.agrees(prompt, -5 if doubtful else 5):
        raise Inexpressible(f"The closest that can be computed is something else: {description}.")


def _is_about_my_doings(text: str, query: Query) -> bool:
    """Of a chat, "how often did I pay?" does not ask for the number of the user's messages."""
    filters = every_filter(query)
    unexplained = topics(text) - topics(" ".join(filter.words for filter in filters)) - ARITHMETIC.stems
    of_writing = any(cue.found_in(text) for cue in (_OF_WRITING, WRITES, MESSAGES, WORD_SEARCH))
    return any(map(is_first_person, filters)) and bool(unexplained) and not of_writing


def _own(query: Query) -> tuple[object, ...]:
    return query.column, query.part, [filter for filter in query.filters if not isinstance(filter, FromSource)]


def _is_misjoined(text: str, query: Query) -> bool:
    """All of a query's filters hold at once, which is not what "or" means, nor "runs in May and rides in June"."""
    places = sorted(
        (
            (span, filter)
            for filter in query.filters
            for said in filter.words.split(", ")
            if (span := find_phrase(said, text))
        ),
        key=lambda place: place[0],
    )
    axes = [axis(filter) for _, filter in places]
    alternates = any(axes[at] == axes[at + 2] != axes[at + 1] == axes[at + 3] for at in range(len(axes) - 3))
    either = any(
        re.search(r"\bor\b", _OR_MORE.sub("", text[one[1] : other[0]]))
        and (axis(a) != axis(b) or isinstance(a, Compares))
        and not (a.negated and b.negated)
        for (one, a), (other, b) in pairwise(places)
    )
    return alternates or either
