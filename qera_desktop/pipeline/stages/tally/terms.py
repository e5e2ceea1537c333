"""What the words left over in a request stand for: a value under another name, a word search, or nothing."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal

from rapidfuzz.distance import OSA
from rapidfuzz.process import extractOne

from qera_desktop.library.tallies.query import FieldIs, Filter, Mentions, SentBy
from qera_desktop.pipeline.calls import Calls, Option, after_examples
from qera_desktop.pipeline.cues import AND, NEGATION, PLAIN, topics
from qera_desktop.pipeline.stages.tally.cues import (
    ARITHMETIC,
    ARTICLE,
    ASKS_FOR_A_KEY,
    BEFORE_A_CONDITION,
    BEFORE_A_PLACE,
    BEFORE_A_PLACING,
    COUNTING_OF,
    EACH,
    GENERAL,
    KEYS,
    MESSAGES,
    NAMES_A_WORD,
    PLAIN_ABROAD,
    WORD_SEARCH,
)
from qera_desktop.pipeline.stages.tally.mentions import Mention
from qera_desktop.pipeline.stages.tally.subjects import Subject
from qera_desktop.pipeline.stages.tally.synonyms import base_form, closest_values
from qera_desktop.pipeline.verify.values import quotations
from qera_desktop.text.numbers import normal_unit
from qera_desktop.text.tokenize import Span, folded, languages_of, one_line, says, words

Meaning = Filter | Literal["nothing", "not recorded", "judgement"]

_SUPERLATIVE = re.compile(r"(?:[^aeiour]|i|er|or|[aeo]ar)(?<!for)(?<!inter)(?<!cont)(?<!prot)(?<!harv)(?<!inv)est$")
_MEANINGS = """
Request: How much did the lorries carry?
Columns: Date, Vehicle, Weight
"lorries" picks out: rows where Vehicle is Van

Request: How many trips did we complete in May?
Columns: Date, Vehicle, Weight
"trips" picks out: no rows in particular

Request: How many deliveries were made in the snow?
Columns: Date, Vehicle, Weight
"snow" picks out: something that is not recorded

Request: How many messages mention the piano?
Columns: Date, Sender, Text
"piano" picks out: text with those very words

Request: How many of the messages are complaints?
Columns: Date, Sender, Text
"complaints" picks out: whatever a reader judges to fit
"""


def left_over(text: str, mentions: Sequence[Mention]) -> Iterator[Span]:
    """Quotations, runs of telling words, and general words one by one."""
    quoted = quotations(text)
    yield from quoted
    taken = [*quoted, *((mention.start, mention.end) for mention in mentions)]
    names = _plain_only_abroad(text)
    run: Span | None = None
    for word, start, end in words(text):
        # After "say" or "the word", even "thanks" is what is looked for.
        sought = NAMES_A_WORD.found_in(" ".join(text[:start].split()[-1:])) and word not in ARTICLE and word != "word"
        idle = not (sought or (start, end) in names) and (_is_idle(word) or (word.isalpha() and normal_unit(word)))
        if idle or any(a < end and start < b for a, b in taken):
            run = (run and word in ("out", "up") and text[run[1] : start] == " " and (run[0], end)) or run
        elif word in GENERAL:
            yield start, end
        elif run and text[run[1] : start] in ("", " ", "-", ":", "_"):
            run = run[0], end
        else:
            yield from [run] if run else []
            run = start, end
    yield from [run] if run else []


def plain_names(text: str, mentions: Sequence[Mention], subject: Subject) -> Iterator[Mention]:
    """Parts of values that were passed over as plain words: "uber" in UBER TRIP is not the German for "over"."""
    for start, end in _plain_only_abroad(text):
        said = text[start:end]
        for column, values in () if any(m.start <= start < m.end for m in mentions) else subject.values.items():
            if named := tuple(value for value in values if said.lower() in value.lower() and says(value, said)):
                yield Mention(start, end, "value", (FieldIs(column, named),), whole=False)
                break


def _plain_only_abroad(text: str) -> list[Span]:
    english = text.isascii() and languages_of(text) in ({"en"}, set())
    return [(start, end) for word, start, end in words(text) if english and word in PLAIN_ABROAD]


def is_a_placing(text: str, mention: Mention) -> bool:
    """Whether a number says how many are wanted from one end: "the top 3", "my five longest"."""
    if not mention.number or mention.number.unit:
        return False
    before, after = words(text[: mention.start])[-1:], words(text[mention.end :])[:1]
    return any(token.word in BEFORE_A_PLACING for token in before) or any(
        token.word in ("most", "least", "best", "worst") or _SUPERLATIVE.search(token.word) for token in after
    )


def _is_idle(word: str) -> bool:
    """A word that is never a condition, even with a slip of the finger."""
    swapped = (word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(1, len(word) - 1) if len(word) > 3)
    if any(spelling in cue for spelling in (word, *swapped) for cue in (PLAIN, ARITHMETIC, NEGATION)):
        return True
    return len(word) > 5 and (
        _SUPERLATIVE.search(word) is not None
        or bool(extractOne(word, ARITHMETIC.long_words, scorer=OSA.distance, score_cutoff=1))
    )


def names_a_key(text: str, mention: Mention) -> bool:
    """In "which weekday", the word asks for a grouping and picks out no days."""
    said = text[mention.start : mention.end].lower()
    return said in ("weekday", "day", "month", "year") and bool(
        ASKS_FOR_A_KEY.found_in(" ".join(text[: mention.start].split()[-1:]))
    )


def keys_asked(text: str, mentions: Sequence[Mention]) -> set[str]:
    """The words that a figure is wanted for each of: "per person", "by client and month"."""
    kinds = {mention.start for mention in mentions if mention.kind == "category"}
    keys, leads = set(), False
    for token, after in pairwise(words(text)):
        leads = token.word in EACH or (leads and (token.word in keys or token.word in AND))
        if leads and (after.start in kinds or any(after.word in cue for cue in KEYS.values())):
            keys.add(after.word)
    return keys


def telling_words(text: str, mentions: Sequence[Mention]) -> list[str]:
    """Those that no mention accounts for."""
    free = (token for token in words(text) if not any(m.start <= token.start < m.end for m in mentions))
    return [token.word for token in free if token.word.isalpha() and not _is_idle(token.word)]


def measures_named(text: str, mentions: Sequence[Mention]) -> list[Mention]:
    """Beyond doubt: "total" may be the column Total, but may as well ask for one."""
    whole = (mention for mention in mentions if mention.kind == "measure" and mention.whole)
    return [mention for mention in whole if text[mention.start : mention.end].lower() not in ARITHMETIC]


def columns_given(mentions: Sequence[Mention]) -> list[str]:
    """Those for which the request gives a value in the data's own words."""
    return [reading.column for m in mentions if m.whole for reading in m.readings if isinstance(reading, FieldIs)]


def choose_meaning(calls: Calls, text: str, span: Span, subject: Subject, mentions: Sequence[Mention]) -> Meaning:
    settled = columns_given(mentions)
    term = text[slice(*span)]
    # Of a chat, "when was the last reunion?" is not about messages at all.
    off_topic = not subject.is_table and not MESSAGES.found_in(text)
    names_source = topics(term) <= topics(subject.name) and not off_topic
    general = names_source or all(token.word in GENERAL for token in words(term))
    # A general word can still stand as a condition: "at work".
    general &= not (BEFORE_A_PLACE.found_in(" ".join(text[: span[0]].split()[-1:])) and not term.endswith("s"))
    narrows = not general and (off_topic or _stands_like_a_condition(text, span, mentions))
    searched = span in quotations(text) or (not general and bool(WORD_SEARCH.found_in(text)))
    if general and not subject.is_table and span not in quotations(text) and not WORD_SEARCH.found_in(text):
        return "nothing"
    base = base_form(calls, term)
    if not (general or searched) and _is_general_in_english(base, term, text, subject):
        general, narrows = True, False
    options: list[Option[Meaning]] = [
        Option(" no rows in particular", "nothing", 10 if general else 0 if narrows else 4),
        Option(" something that is not recorded", "not recorded", 4 if narrows else 0),
        Option(" text with those very words", Mentions((term,)), 8 if searched else -4),
        Option(" whatever a reader judges to fit", "judgement", -4),
    ]
    for rank, (column, values, margin) in enumerate(closest_values(calls, term, base, subject)):
        # Names and titles seldom have synonyms, and among many values one is likely to come close by chance.
        needed = (
            (1.5 if narrows else 2.0)
            + 2 * (column in settled)
            + 3 * (not 0 < len(subject.values.get(column, ())) <= 25)
        )
        hint = min(4 + 2 * (margin - needed), 8) - 2.5 * rank
        filter = FieldIs(column, values) if column else SentBy(values)
        options.append(Option(f" rows where {column or 'Sender'} is {' or '.join(values)}\n", filter, hint))
    columns = [column.name for column in subject.sources[0].columns][:30] or ["Date", "Sender", "Text"]
    case = f'Request: {one_line(text)}\nColumns: {", ".join(columns)}\n"{term}" picks out:'
    instruction = "Say which rows a word of each request picks out."
    return calls.choose_in_two(after_examples("tally.meaning", instruction, _MEANINGS, case), [" rows where"], options)


def _is_general_in_english(base: str, term: str, text: str, subject: Subject) -> bool:
    """By its base form, "slept" names the column Sleep, and "messaggi" are just messages."""
    if not topics(base) or says(term, base):
        return False
    foreign = "en" not in languages_of(text) and not folded(term).startswith(base)
    return any(topics(base) <= topics(column.name) for column in subject.measures) or (
        foreign and (base in GENERAL or base in MESSAGES)
    )


def _stands_like_a_condition(text: str, span: Span, mentions: Sequence[Mention]) -> bool:
    """After a preposition, in front of a noun ("yoga sessions"), or written as a name."""
    before = [token.word for token in words(text[: span[0]]) if token.word not in ARTICLE]
    after = [token.word for token in words(text[span[1] :])]
    named = bool(before) and text[span[0]].isupper() and text[span[0] - 2 : span[0]] not in (". ", "? ")
    modifies = bool(after) and after[0].endswith("s") and (after[0] in GENERAL or after[0] in ARITHMETIC)
    modifies |= any(m.kind == "value" and m.start == span[1] + 1 for m in mentions) and before[-1:] in (
        ["many"],
        ["of"],
    )
    # "Unbilled hours" are only some of the hours.
    modifies |= text[slice(*span)].endswith("ed") and any(
        m.kind == "measure" and m.start == span[1] + 1 for m in mentions
    )
    follows = bool(before) and before[-1] in BEFORE_A_CONDITION and " ".join(before[-2:]) not in COUNTING_OF
    return named or modifies or follows
