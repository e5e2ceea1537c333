"""Puts the model's choices together into typed queries."""

import re
from collections.abc import Sequence
from datetime import date

from msgspec import Struct
from msgspec.structs import replace

from qera_desktop.library.tallies import describe_filter
from qera_desktop.library.tallies.query import Compares, During, Filter, Key, Query
from qera_desktop.pipeline.calls import Calls, Option, after_examples
from qera_desktop.pipeline.cues import NEGATION, QUESTION_WORD, REFERS_BACK, topics
from qera_desktop.pipeline.stages.tally import slots
from qera_desktop.pipeline.stages.tally.combining import axis, each_of, merged, not_restated
from qera_desktop.pipeline.stages.tally.conditions import Inexpressible, choose_conditions
from qera_desktop.pipeline.stages.tally.counted import choose_counted
from qera_desktop.pipeline.stages.tally.cues import ALL_TIME, ARITHMETIC, DEFINES, GENERAL, KEYS, LEAST, PER_PERIOD
from qera_desktop.pipeline.stages.tally.intent import FIGURES, Intent
from qera_desktop.pipeline.stages.tally.mentions import Mention, find_mentions
from qera_desktop.pipeline.stages.tally.myself import with_myself
from qera_desktop.pipeline.stages.tally.operations import figures_of_columns, is_an_average
from qera_desktop.pipeline.stages.tally.subjects import Subject
from qera_desktop.pipeline.stages.tally.terms import keys_asked, telling_words
from qera_desktop.text.tokenize import one_line

_LEADS_ON = re.compile(r"\W*(?:(?:and|now|(?:what|how) about|y|und|et)\b\W*)+", re.IGNORECASE)
_MOST_IN_ALL = re.compile(r"\b(?:most|least|fewest)\b(?<!at most)(?<!at least)(?! expensive| recent)", re.IGNORECASE)
_INSTRUCTION = "Say how each request uses a condition."
_EXAMPLES = """
Before: How often did we go to York?
Request: How much did we spend there?
Town = York still applies? Yes

Before: How far did the van go?
Request: How many orders were there in June?
Vehicle = Van still applies? No

Request: What share of the trips in May were by van?
The share is that of: Vehicle = Van

Request: How much further did the van go in May than in June?
It compares: May with June

Request: What do we earn per month on average?
The average is over: months

Request: How heavy is a parcel on average?
The average is over: rows
"""


class Planned(Struct, frozen=True):
    query: Query
    averaged: bool = False
    """The figure wanted is the mean of the query's groups: "per month, on average"."""


class Planner:
    """For one part of a request. Its methods raise Inexpressible or NeedsJudgement."""

    def __init__(self, calls: Calls, text: str, subject: Subject, today: date) -> None:
        self._calls, self._text, self._subject, self._today = calls, text, subject, today
        self.mentions = with_myself(text, self._find(text), subject)
        self._so_far: str | None = None

    def plan(
        self, intents: Sequence[Intent], rules: Sequence[str], before: tuple[str, Query] | None, background: str
    ) -> list[Planned]:
        if intents[0] == "difference" and sum(mention.kind == "date" for mention in self.mentions) == 1:
            # "The difference between March and April" names two windows, not one range.
            self.mentions = [part for mention in self.mentions for part in mention.parts or [mention]]
        definitions = [rule for rule in rules if DEFINES.found_in(rule) and not NEGATION.found_in(rule)]
        rules = [rule for rule in rules if rule not in definitions or self._relies_on(rule)]
        defined = " ".join(rule for rule in rules if rule in definitions)
        own = choose_conditions(self._calls, self._text, self.mentions, self._subject, defined=defined)
        if intents[0] == "again" and before:
            return [Planned(self._again(before, own))]
        standing = [
            filter
            for rule in rules
            for filter in self._of_rule(rule)
            # A request that names what a rule leaves out has the last word.
            if not any(axis(filter) == axis(stated) and not stated.negated for stated in own)
            or isinstance(filter, During | Compares)
        ]
        if before:
            self._so_far = before[1].column if self._follows_on() else None
            standing += [
                f for f in not_restated(before[1].filters, [*own, *standing]) if self._still_applies(before[0], f)
            ]
        # "I need to invoice Acme. How many hours?" states a condition outside the question itself.
        named = [mention for mention in self._find(background) if mention.readings]
        aside = choose_conditions(self._calls, background, named, self._subject, only_mentions=True)
        standing += [f for f in not_restated(aside, [*own, *standing]) if self._still_applies(background, f, True)]
        if figures := figures_of_columns(self._calls, self._text, self.mentions, intents, own):
            filters = merged([*own, *standing], self._text)
            group = self._each(filters)
            return [Planned(Query(operation, column, filters, group=group)) for operation, column in figures]
        if len(intents) == 1 and is_an_average(self._calls, self._text, self.mentions, intents[0]):
            intents = ["mean"]
        return [self._planned(intent, own, standing) for intent in intents]

    def _of_rule(self, rule: str) -> list[Filter]:
        mentions = with_myself(rule, self._find(rule), self._subject, is_rule=True)
        return choose_conditions(self._calls, rule, mentions, self._subject, is_rule=True)

    def _again(self, before: tuple[str, Query], own: list[Filter]) -> Query:
        """The earlier query, with what the follow-up names in place of what it replaces."""
        said, query = before
        part = tuple(filter for filter in own if axis(filter) in map(axis, query.part)) or query.part
        rest = [filter for filter in own if filter not in part]
        remeasured = query.column and any(mention.kind == "measure" for mention in self.mentions)
        column = self._measure(or_rows=False) if remeasured else query.column
        # "And overall?" names nothing new, so it must be taking something away.
        lifted = [] if own or remeasured else [f for f in query.filters if not self._still_applies(said, f, lifts=True)]

        def changed(side: Query) -> Query:
            kept = [filter for filter in not_restated(side.filters, rest) if filter not in lifted]
            return replace(side, column=column, filters=merged([*kept, *rest]))

        return replace(changed(query), part=part, minus=query.minus and changed(query.minus))

    def _planned(self, intent: Intent, own: list[Filter], standing: list[Filter]) -> Planned:
        filters = merged([*own, *standing], self._text)
        match intent:
            case "count" | "sum" if counted := choose_counted(
                self._calls, self._text, self.mentions, self._subject, intent == "sum"
            ):
                return Planned(replace(counted, filters=filters, group=self._each(filters)))
            case "distinct":
                return Planned(Query("distinct", filters=filters, distinct=self._key()))
            case "share":
                return Planned(self._share(own, standing))
            case "difference":
                return Planned(self._difference(own, standing))
            case "rank" | "max" | "min" if intent == "rank" or self._may_rank():
                return Planned(self._rank(filters))
            case "breakdown":
                return self._breakdown(filters)
            case "first" | "last":
                return Planned(Query(intent, filters=filters))
            case "first value" | "last value" if self._subject.measures:
                return Planned(
                    Query("first" if intent == "first value" else "last", self._measure(or_rows=False), filters)
                )
            case "first value" | "last value":
                raise Inexpressible("The data has no column of numbers to take this from.")
            case "mean" if period := self._period():
                column = self._measure(or_rows=True)
                return Planned(Query("sum" if column else "count", column, filters, group=period), averaged=True)
            case "sum" | "mean" | "median" | "max" | "min":
                if not self._subject.measures:
                    raise Inexpressible("The data has no column of numbers to compute this from.")
                return Planned(Query(intent, self._measure(or_rows=False), filters, group=self._each(filters)))
        return Planned(Query("count", filters=filters, group=self._each(filters)))

    def _each(self, filters: tuple[Filter, ...]) -> Key | None:
        """In "how many hours has each person worked?" one total is no answer."""
        asked = bool(keys_asked(self._text, self.mentions))
        if asked and self._choose("each", "It gives:", [Option(" a figure for each", True, 5), Option(" one", False)]):
            return self._key()
        return each_of(filters)

    def _breakdown(self, filters: tuple[Filter, ...]) -> Planned:
        query = replace(self._metric(filters), group=self._key())
        adds_up = all(column.additive for column in self._subject.measures if column.name == query.column)
        # "Per month on average" is one figure, and not the average row of each month.
        averages = adds_up and FIGURES["mean"].found_in(self._text) and PER_PERIOD.found_in(self._text)
        if averages and query.group == self._period():
            return Planned(replace(query, operation="sum" if query.column else "count"), averaged=True)
        return Planned(query)

    def _metric(self, filters: tuple[Filter, ...]) -> Query:
        name = self._measure(or_rows=True)
        column = next((column for column in self._subject.measures if column.name == name), None)
        return Query(slots.choose_aggregate(self._calls, self._text, column) if column else "count", name, filters)

    def _may_rank(self) -> bool:
        """In "who worked the most hours?" the highest single row is only one reading."""
        kind = KEYS["sender"].found_in(self._text) or any(m.kind == "category" and m.whole for m in self.mentions)
        return bool(
            self._subject.measures and (kind or slots.IN_ALL.search(self._text)) and _MOST_IN_ALL.search(self._text)
        )

    def _rank(self, filters: tuple[Filter, ...]) -> Query:
        key = slots.choose_key(self._calls, self._text, self.mentions, self._subject, bool(self._subject.measures))
        end = slots.choose_end(self._calls, self._text)
        if key is None:
            return Query("max" if end == "most" else "min", self._measure(or_rows=False), filters)
        return replace(self._metric(filters), group=key, rank=end)

    def _share(self, own: list[Filter], standing: list[Filter]) -> Query:
        stated = merged(own)
        if not stated:
            raise Inexpressible("The request does not say which part of the whole it means.")
        options: list[Option[tuple[Filter, ...]]] = [
            # "What share of the runs were in May?": the part tends to be named last, and is seldom the dates.
            Option(f" {describe_filter(filter)}\n", (filter,), 2.0 * at - 3 * isinstance(filter, During))
            for at, filter in enumerate(stated)
        ]
        if len(stated) > 1:
            options.append(Option(" all the conditions together", stated, -2))
        part = self._choose("share", "The share is that of:", options)
        rest = [filter for filter in stated if filter not in part]
        return Query("share", self._measure(or_rows=True), merged([*rest, *standing]), part=part)

    def _difference(self, own: list[Filter], standing: list[Filter]) -> Query:
        pairs = [
            Option[tuple[Filter, Filter] | None](f" {a.words} with {b.words}\n", (a, b), 5)
            for at, a in enumerate(own)
            for b in own[at + 1 :]
            if axis(a) == axis(b)
        ]
        if self._subject.measures:
            pairs.append(Option(" the highest value with the lowest", None))
        if not pairs:
            raise Inexpressible("The request does not name two things in the data to compare.")
        pair = self._choose("sides", "It compares:", pairs)
        if pair is None:
            if not LEAST.found_in(self._text):
                raise Inexpressible("The request does not name two things in the data to compare.")
            highest = Query("max", self._measure(or_rows=False), merged([*own, *standing]))
            return replace(highest, minus=replace(highest, operation="min"))
        rest = [*(filter for filter in own if filter not in pair), *standing]
        one = self._metric(merged([pair[0], *rest]))
        return replace(one, minus=replace(one, filters=merged([pair[1], *rest])))

    def _period(self) -> Key | None:
        cued = " ".join(PER_PERIOD.found_in(self._text))
        options: list[Option[Key | str]] = [
            Option(" rows", "rows", 0 if cued else 6),
            Option(" weeks", "weeks", 8 * ("w" in cued) - 2),
        ]
        options += [
            Option(f" {by}s", Key(by), 8 * bool(KEYS[by].found_in(cued)) - 2) for by in ("day", "month", "year")
        ]
        period = self._choose("period", "The average is over:", options)
        if period == "weeks":
            raise Inexpressible("Records can be grouped by day, month or year, but not by week.")
        return period if isinstance(period, Key) else None

    def _relies_on(self, definition: str) -> bool:
        case = f"Before: {one_line(definition)}\nRequest: {one_line(self._text)}\nThat definition applies?"
        used = bool(
            topics(definition) & topics(self._text) - topics(self._subject.name) - ARITHMETIC.stems - GENERAL.stems
        )
        return self._calls.agrees(after_examples("tally.definition", _INSTRUCTION, _EXAMPLES, case), 4 if used else -4)

    def _follows_on(self) -> bool:
        """Whether the request refers back, or like "and on average?" is no question by itself."""
        if REFERS_BACK.found_in(self._text.lower().replace("are there", "").replace("were there", "")):
            return True
        opening = _LEADS_ON.match(self._text)
        rest = self._text[opening.end() :] if opening else ""
        stands_alone = QUESTION_WORD.found_in(rest) or ALL_TIME.found_in(rest)
        return bool(opening) and not stands_alone and not telling_words(self._text, self.mentions)

    def _still_applies(self, before: str, filter: Filter, same_turn: bool = False, lifts: bool = False) -> bool:
        case = f"Before: {one_line(before)}\nRequest: {one_line(self._text)}\n{describe_filter(filter)} still applies?"
        follows = same_turn or self._follows_on()
        kept = not (isinstance(filter, During) and ALL_TIME.found_in(self._text)) if lifts else follows
        return self._calls.agrees(after_examples("tally.carry", _INSTRUCTION, _EXAMPLES, case), 4 if kept else -4)

    def _choose[T](self, purpose: str, slot: str, options: Sequence[Option[T]]) -> T:
        case = f"Request: {one_line(self._text)}\n{slot}"
        return self._calls.choose(after_examples(f"tally.{purpose}", _INSTRUCTION, _EXAMPLES, case), options)

    def _measure(self, or_rows: bool) -> str | None:
        return slots.choose_measure(self._calls, self._text, self.mentions, self._subject, or_rows, self._so_far)

    def _key(self) -> Key | None:
        return slots.choose_key(self._calls, self._text, self.mentions, self._subject, or_row=False)

    def _find(self, text: str) -> list[Mention]:
        return find_mentions(text, self._subject, self._today)
