"""The conditions that a request or a rule states, each with the user's words behind it."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from msgspec.structs import replace

from qera_desktop.library.tallies import describe_filter
from qera_desktop.library.tallies.describe import listed
from qera_desktop.library.tallies.query import (
    Compares,
    Comparison,
    During,
    FieldIs,
    Filter,
    Mentions,
    OnWeekday,
    SentBy,
)
from qera_desktop.pipeline.calls import Calls, Option, after_examples
from qera_desktop.pipeline.cues import NEGATION, Cue, topics
from qera_desktop.pipeline.stages.tally.cues import (
    ALSO_COUNTED,
    ARITHMETIC,
    ARTICLE,
    COMPARISONS,
    GENERAL,
    OF_THIS_CONVERSATION,
    OR_LESS,
    OR_MORE,
    SEARCHES_FOR,
)
from qera_desktop.pipeline.stages.tally.mentions import Mention
from qera_desktop.pipeline.stages.tally.myself import Role, my_names, private_chats, role_of, why_unknown
from qera_desktop.pipeline.stages.tally.slots import dimension_of
from qera_desktop.pipeline.stages.tally.subjects import Subject, unit_of
from qera_desktop.pipeline.stages.tally.synonyms import affirmatives
from qera_desktop.pipeline.stages.tally.terms import (
    choose_meaning,
    columns_given,
    is_a_placing,
    left_over,
    names_a_key,
    plain_names,
)
from qera_desktop.pipeline.verify.values import calendar_names
from qera_desktop.records import Column
from qera_desktop.text.numbers import convert, normal_unit
from qera_desktop.text.tokenize import folded, one_line, words


class Inexpressible(Exception):
    """The user stated a condition that no filter can stand for. Counting without it would answer another question."""


class NeedsJudgement(Exception):
    """Only reading can tell which records meet a condition."""


_INSTRUCTION = "Say what some words of each request do to the rows that are counted."
_EXAMPLES = """
Request: How far did the van go in May?
"van": keep only the rows: Vehicle = Van
"May": keep only the dates: 1-31 May

Request: What do we earn on a Monday?
"Monday": keep only the weekdays: on Mondays

Request: What did we pay, apart from tolls?
"tolls": leave out the rows: Kind = Toll

Request: May I have the number of trips?
"May": set no condition

Request: How many parcels were over 5 kg?
"5 kg": keep only Weight over 5

Request: Returns are not orders, so ignore them.
"Returns": leave out the rows: Kind = Return

Request: Who are the top 3 drivers?
"3": set no condition
"""
_JOINED = re.compile(r"[ ,/]*(?:(?:and|or|nor|y|o|ni|und|oder|et|ou) +)?(?:the )?", re.IGNORECASE)
_LEFT_OUT = re.compile(r"\b(?:leav|keep|tak)\w* .*\bout\b", re.IGNORECASE)
_NEGATED_AFTER = re.compile(r" +(?:excluded|aside|left out|(?:don.?t|do not) count)", re.IGNORECASE)
_ONLY = re.compile(r"\b(?:only|just|solo|nur)\b", re.IGNORECASE)
_BEFORE_A_DATE = Cue("in during since until before after last this im en seit")
_BEFORE_A_DAY = Cue("on at in over during for of")
_VERBS = ("keep only", "leave out")
_OPPOSITES: dict[Comparison, Comparison] = {">": "<=", "<=": ">", "<": ">=", ">=": "<"}
_Choice = Option[Filter | Inexpressible | None]
_IN_WORDS: dict[Comparison, str] = {">": "over", "<": "under", ">=": "at least", "<=": "at most", "=": "exactly"}


def choose_conditions(
    calls: Calls,
    text: str,
    mentions: Sequence[Mention],
    subject: Subject,
    is_rule: bool = False,
    only_mentions: bool = False,
    defined: str = "",
) -> list[Filter]:
    """In the order of the user's words. Raises sooner than leave a condition out.

    `defined` holds the user's own definitions, which account for their words: "by a long run I mean over 15 km".
    """
    # Besides what it names, a rule gives its reason.
    only_mentions |= is_rule and any(mention.readings or mention.number for mention in mentions)
    mentions = sorted(
        [*mentions, *_flags(mentions, subject), *plain_names(text, mentions, subject)],
        key=lambda mention: mention.start,
    )
    chosen = {m.start: _choose(calls, text, m, mentions, subject, is_rule) for m in mentions if m.readings or m.number}
    if not only_mentions:
        # Words that only looked like a value or a name may still mean another: "bar" is German for cash.
        kept = [m for m in mentions if m.whole or chosen.get(m.start) or m.kind not in ("value", "person")]
        explained = topics(defined) | (OF_THIS_CONVERSATION.stems if is_rule else set())
        others = list(_other_words(calls, text, kept, subject, explained))
        chosen |= {m.start: _choose(calls, text, m, [*kept, *others], subject, is_rule) for m in others}
    # Raised last, since it does not matter who "I" is to a question that only reading can answer.
    for one in (one for found in chosen.values() for one in found if isinstance(one, Inexpressible)):
        raise one
    filters = [one for start in sorted(chosen) for one in chosen[start] if not isinstance(one, Inexpressible)]
    if why := why_unknown(filters, subject):
        raise Inexpressible(why)
    return filters


def _choose(
    calls: Calls, text: str, mention: Mention, mentions: Sequence[Mention], subject: Subject, is_rule: bool
) -> Sequence[Filter | Inexpressible]:
    said = text[mention.start : mention.end]
    options = [*_filters(text, mention, mentions, subject, is_rule), *_comparisons(text, mention, mentions, subject)]
    prompt = after_examples("tally.condition", _INSTRUCTION, _EXAMPLES, f'Request: {one_line(text)}\n"{said}":')
    chosen = calls.choose_in_two(prompt, (" keep only", " leave out"), [*options, Option(" set no condition", None)])
    if isinstance(chosen, Inexpressible):
        if mention.kind == "person":
            return [chosen]
        raise chosen
    if isinstance(chosen, Compares) and mention.number:
        return [replace(chosen, words=said), *_same_currency(chosen.column, mention.number.unit, said, subject)]
    return [replace(chosen, words=said)] if chosen else []


def _same_currency(name: str, unit: str, said: str, subject: Subject) -> list[Filter]:
    """Where each row has its own currency, "over 50 euros" is not met by 60 pounds."""
    field = next(column.unit_field for column in subject.measures if column.name == name)
    values = tuple(value for value in subject.values.get(field or "", ()) if unit and normal_unit(value) == unit)
    return [FieldIs(field, values, words=said)] if field and values else []


def _flags(mentions: Sequence[Mention], subject: Subject) -> Iterator[Mention]:
    """The name of a yes-or-no column is a condition in itself: "billable hours"."""
    for mention in mentions:
        if (
            mention.kind == "category"
            and mention.whole
            and (column := mention.columns[0]) not in columns_given(mentions)
            and (yes := affirmatives(column, subject))
        ):
            yield Mention(mention.start, mention.end, "value", (FieldIs(column, yes),))


def _other_words(
    calls: Calls, text: str, mentions: Sequence[Mention], subject: Subject, explained: set[str]
) -> Iterator[Mention]:
    for span in left_over(text, mentions):
        if topics(text[slice(*span)]) & explained:
            continue
        meaning = choose_meaning(calls, text, span, subject, mentions)
        if meaning == "judgement":
            raise NeedsJudgement
        if meaning == "not recorded":
            raise Inexpressible(f'Nothing in the data stands for "{text[slice(*span)]}".')
        if not isinstance(meaning, str):
            yield Mention(*span, "value", (meaning,))


def _filters(
    text: str, mention: Mention, mentions: Sequence[Mention], subject: Subject, is_rule: bool
) -> Iterator[_Choice]:
    said = text[mention.start : mention.end]
    vague = all(token.word in GENERAL or token.word in ARITHMETIC for token in words(said))
    strength = 5 if mention.whole else -3 if vague else 3
    negated = _is_negated(text, mention, mentions, is_rule)
    before, after = text[: mention.start].split()[-2:], re.split(r"[,;:]", text[mention.end :])[0].split()[-1:]
    also_counted = ALSO_COUNTED.found_in(" ".join(before)) or (
        text[: mention.start].count(",") and ALSO_COUNTED.found_in(*after or [""])
    )
    if names_a_key(text, mention) or (also_counted and not negated):
        strength = -4
    ranked = list(mention.readings)
    if mention.kind != "date" and _BEFORE_A_DATE.found_in(" ".join(before[-1:])):
        # June may be a person, but "in June" is a month.
        ranked.sort(key=lambda reading: not isinstance(reading, During))
    elif mention.kind == "date" and before[1:] and before[1] in ARTICLE and not _BEFORE_A_DAY.found_in(before[0]):
        # "On the weekend" gives days, but in "play the weekend" a value of that name is likelier.
        ranked.sort(key=lambda reading: not isinstance(reading, FieldIs))
    readings = [(reading, strength - 3.0 * bool(rank)) for rank, reading in enumerate(ranked)]
    if mention.kind in ("person", "value") and Mentions((said,)) not in mention.readings:
        searched = SEARCHES_FOR.found_in(" ".join(before))
        # While it is not known who the user is, the one reading left says so.
        if sought := my_names(subject) if mention.first_person else Mentions((said,)):
            readings.append((sought, strength + (3 if searched else -5)))
    elif mention.kind == "date" and folded(said) in calendar_names() and SEARCHES_FOR.found_in(text[: mention.start]):
        # "Mention pizza on Friday" gives a day, and "mention Friday" a word.
        searched = SEARCHES_FOR.found_in(before[-1]) or NEGATION.found_in(before[-1])
        readings.append((Mentions((said,)), strength + (3 if searched else -5)))
    role = role_of(text, mention, mentions, subject)
    # Whatever the user did not write, they received.
    negated ^= role == "receiver" and mention.first_person
    yield from _other_roles(text, mention, role, subject, (strength + 4 - 6 * negated, strength - 2 + 6 * negated))
    if readings and not mention.whole:
        for verb in _VERBS:
            yield Option(f" {verb} something else", None, min(strength, 0) - 6)
    for reading, hint in readings:
        yield Option(f" keep only {in_words(reading)}\n", reading, hint - 6 * negated)
        excluded = replace(reading, negated=True)
        yield Option(f" leave out {in_words(reading)}\n", excluded, hint - 6 * (not negated))


def _other_roles(
    text: str, mention: Mention, role: Role, subject: Subject, hints: tuple[int, int]
) -> Iterator[_Choice]:
    """The readings of a person who is not the sender. `hints` are for keeping and for leaving out."""
    if role == "owner":
        whose = " ".join(text[mention.start :].split()[:2]).rstrip("?.,")
        for verb, hint in zip(_VERBS, hints, strict=True):
            yield Option(
                f" {verb} the rows: sent by {whose}\n",
                Inexpressible(f'Nothing in the data stands for "{whose}".'),
                hint,
            )
    elif role != "writer" and not mention.first_person and isinstance(person := mention.readings[0], SentBy):
        name = listed(person.senders, "or")
        unknown = Inexpressible(
            f"The records do not say which messages were for {name}. Ask about that one chat alone."
        )
        # Only a chat of two says whom a message is for.
        kept: Filter | Inexpressible | None = (role == "addressee" and private_chats(person, subject)) or unknown
        if len(subject.people) <= 2:
            kept = None if role == "addressee" else replace(person, negated=role == "receiver")
        yield Option(f" keep only the rows: sent to {name}\n", kept, hints[0])
        yield Option(f" leave out the rows: sent to {name}\n", unknown, hints[1])


def in_words(filter: Filter) -> str:
    """Readings of different kinds part at an ordinary word, where the model can weigh them fairly."""
    kind = "dates" if isinstance(filter, During) else "weekdays" if isinstance(filter, OnWeekday) else "rows"
    return f"the {kind}: {describe_filter(filter)}"


def _is_negated(text: str, mention: Mention, mentions: Sequence[Mention], is_rule: bool) -> bool:
    """A negation reaches the next condition, and those joined to it: "except Ana and Ben in May" keeps May."""
    previous = max((m for m in mentions if m.readings and m.end <= mention.start), key=lambda m: m.end, default=None)
    before, after = text[previous.end if previous else 0 : mention.start], text[mention.end :]
    if previous and previous.kind == mention.kind and before.strip() and _JOINED.fullmatch(before):
        return _is_negated(text, previous, mentions, is_rule)
    if is_rule and not previous:
        return bool(NEGATION.found_in(text) or _LEFT_OUT.search(text)) and not _ONLY.search(before)
    near = " ".join(re.split(r"[,;:]", before)[-1].split()[-5:])
    return bool(NEGATION.found_in(near) or _NEGATED_AFTER.match(after) or (_LEFT_OUT.search(near + after[:5])))


def _comparisons(text: str, mention: Mention, mentions: Sequence[Mention], subject: Subject) -> Iterator[_Choice]:
    if not (number := mention.number):
        return
    said = text[mention.start : mention.end]
    before, after = " ".join(text[: mention.start].split()[-3:]), " ".join(text[mention.end :].split()[:3])
    cued = {comparison: max(map(len, cue.found_in(before)), default=0) for comparison, cue in COMPARISONS.items()}
    likely = max(cued, key=cued.__getitem__) if any(cued.values()) else None
    others = [other for other in mentions if other.number and other is not mention]
    if any(re.fullmatch(r" ?(and|to|-|y|und|bis|et) ?", text[other.end : mention.start]) for other in others):
        likely = "<="
    likely = ">=" if OR_MORE.found_in(after) else "<=" if OR_LESS.found_in(after) else likely
    if likely and _is_denied(before, likely):
        likely = _OPPOSITES.get(likely, likely)
    unit = number.unit or next((m.number.unit for m in others if m.number and m.start > mention.start), "")
    plain = mention.whole and not is_a_placing(text, mention)
    strength = (5 if likely else 2 if plain else -10) - 4 * bool(mention.readings and not likely)
    yield Option(
        " something that is not recorded", Inexpressible(f'No column can be compared with "{said}".'), strength - 4
    )
    # A number belongs to the column right after it, as in "8000 steps", or else to one just before it.
    leading = (m for m in mentions if m.kind == "measure" and m.start <= mention.end + 1)
    owners = [m for m in leading if len(words(text[m.end : mention.start])) <= 2]
    for column in subject.measures[:40]:
        distance = min((abs(m.start - mention.start) for m in mentions if column.name in m.columns), default=None)
        fit = (0 if distance is None else 3 if distance < 20 else 1) + 3 * bool(unit and unit_of(column))
        fit += 2 * any(column.name in owner.columns for owner in owners[-1:])
        # Of a distance, "10k" is 10 km.
        in_km = said[-1] in "kK" and dimension_of(column) == "length"
        for rank, reading in enumerate(number.readings[-1:] if in_km else number.readings):
            if (value := _in_unit_of(column, reading, "km" if in_km else unit)) is not None:
                for comparison, phrase in _IN_WORDS.items():
                    hint = strength + fit - 2 * rank - 5 * (comparison != (likely or "="))
                    option = f" keep only {column.name} {phrase} {value.normalize():f}\n"
                    yield Option(option, Compares(column.name, comparison, value), hint)


def _is_denied(before: str, comparison: Comparison) -> bool:
    """Whether a negation stands right in front of the comparison's words, as in "not longer than"."""
    phrase = max(COMPARISONS[comparison].found_in(before), key=len, default="")
    leading = folded(before).rpartition(phrase)[0].split() if phrase else []
    return leading[-1:] in (["not"], ["no"], ["t"], ["never"], ["nicht"], ["pas"])


def _in_unit_of(column: Column, value: Decimal, unit: str) -> Decimal | None:
    """None where the number is of another kind than the column, as kilometres are to minutes."""
    return convert(value, unit, unit_of(column)) if unit and unit_of(column) else value
