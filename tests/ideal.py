"""A model that makes a task's ideal choices, wherever the pipeline offers them."""

import re

import msgspec
from scripted import ANSWERS, DOES_NOT_KNOW, Scripted, request_of

from qera_desktop.library.tallies import describe_filter
from qera_desktop.library.tallies.query import Compares, During, FieldIs, Mentions, Query, SentBy
from qera_desktop.pipeline.request import parts
from qera_desktop.pipeline.stages.tally.conditions import in_words
from qera_desktop.pipeline.stages.tally.intent import INTENTS
from qera_desktop.text.tokenize import says

IN_WORDS = {">": "over", "<": "under", ">=": "at least", "<=": "at most", "=": "exactly"}


def yes(holds):
    return "Yes" if holds else "No"


class Ideal(Scripted):
    def __init__(self, task, ideal):
        super().__init__(window=200_000)
        self.task, self.ideal = task, ideal
        self.queries = msgspec.convert(ideal["queries"], list[Query])
        self.parts = parts(task["messages"][-1]["content"])
        self.evidence = ideal["evidence"]
        replaced = {item["replaces"] for item in self.evidence}
        self.amounts = [
            str(one["value"]) for at, one in enumerate(self.evidence) if at not in replaced and one["value"]
        ]

    def decide(self, prompt, options):
        step = getattr(self, re.sub(r"\W", "_", prompt.purpose).lower(), None)
        return step(prompt) if step and prompt.purpose != "read" else super().decide(prompt, options)

    def queries_of(self, prompt):
        part = request_of(prompt)
        if part not in self.parts or len(self.parts) == 1:
            return self.queries
        if len(self.parts) == len(self.queries):
            return [self.queries[self.parts.index(part)]]
        named = [q for q in self.queries if any(says(part, filter.words) for filter in q.filters)]
        unnamed = [query for query in self.queries if not query.filters]
        return named or (unnamed if re.search(r"most|many|fewest|least", part) else [])

    def filters_of(self, prompt):
        queries = [side for query in self.queries_of(prompt) for side in (query, query.minus) if side]
        return [filter for query in queries for filter in (*query.filters, *query.part)]

    def ask_intent(self, prompt):
        if request_of(prompt) not in self.parts:
            return "a rule on what counts" if self.queries else "a style of reply"
        for query in self.queries_of(prompt)[:1]:
            valued = query.operation in ("first", "last") and query.column
            plain = f"{query.operation} value" if valued else query.operation
            return INTENTS["difference" if query.minus else "rank" if query.rank else plain][0]
        listed = self.task["kind"] == "list" or "bullets" in self.task["expect"]
        return "the total" if self.task["kind"] == "text-sum" else "a list" if listed else "a fact"

    def ask_further(self, prompt):
        given = prompt.opening.rpartition("It asks for:")[2]
        phrases = [INTENTS[query.operation][0] for query in self.queries_of(prompt)[1:]]
        return [*(phrase for phrase in phrases if phrase not in given), "nothing else"]

    def lines_for(self, sentence):
        lines, expect = super().lines_for(sentence), self.task["expect"]
        if "bullets" in expect and sentence not in self.parts:
            lines = [*lines, "layout: bullets"]
        if (most := expect.get("max_words")) and re.search(r"\bwords\b", sentence):
            lines = [*lines, f"length: at most {most} words"]
        return lines

    def gather_attend(self, prompt):
        return " ".join(item["anchor"] for item in self.evidence)

    def tally_condition(self, prompt):
        said = re.search(r'"(.*)":( keep only| leave out)?$', prompt.opening)[1]
        wanted = []
        for filter in self.filters_of(prompt):
            if not (says(filter.words, said) or says(said, filter.words)):
                continue
            verb = "leave out" if filter.negated else "keep only"
            if isinstance(filter, Compares):
                wanted.append(f"keep only {filter.column} {IN_WORDS[filter.comparison]} {filter.number.normalize():f}")
                continue
            field = filter.__struct_fields__[1 if isinstance(filter, FieldIs) else 0]
            alternatives = getattr(filter, field)
            for some in [alternatives, *((one,) for one in alternatives if not isinstance(filter, During))]:
                wanted.append(f"{verb} {in_words(msgspec.structs.replace(filter, negated=False, **{field: some}))}")
        return [*wanted, "keep only something else", "leave out something else"] if wanted else "set no condition"

    def meant(self, prompt, term):
        return [filter for filter in self.filters_of(prompt) if says(filter.words, term) or says(term, filter.words)]

    def tally_synonym(self, prompt):
        filters = self.meant(prompt, prompt.opening.removesuffix(" ="))
        return [*(value for f in filters for value in getattr(f, "values", getattr(f, "senders", ()))), "entry"]

    def tally_meaning(self, prompt):
        term, wanted = re.search(r'"(.*)" picks out:( rows where)?$', prompt.opening)[1], []
        for filter in self.meant(prompt, term):
            if isinstance(filter, FieldIs):
                wanted.append(f"rows where {filter.column} is {' or '.join(filter.values)}")
            elif isinstance(filter, SentBy):
                wanted.append(f"rows where Sender is {' or '.join(filter.senders)}")
            elif isinstance(filter, Mentions) and any(says(term, phrase) for phrase in filter.phrases):
                wanted.append("text with those very words")
        return [*wanted, "no rows in particular"]

    def tally_measured_by(self, prompt):
        return [query.column or "number of rows" for query in self.queries_of(prompt)]

    def tally_combined_as(self, prompt):
        words = {"sum": "total", "mean": "average", "median": "median", "max": "highest", "min": "lowest"}
        return words[self.queries_of(prompt)[0].operation]

    def tally_grouped_by(self, prompt):
        query = self.queries_of(prompt)[0]
        key = query.group or query.distinct
        return key.column or key.by

    def tally_wanted(self, prompt):
        return f"the {self.queries_of(prompt)[0].rank}"

    def tally_share(self, prompt):
        return [describe_filter(self.queries_of(prompt)[0].part[0])]

    def tally_sides(self, prompt):
        return ""

    def tally_quantity(self, prompt):
        return "the total" if self.queries_of(prompt)[0].column else "rows"

    def tally_carry(self, prompt):
        return yes(any(f"\n{describe_filter(filter)} still" in prompt.opening for filter in self.filters_of(prompt)))

    def tally_calculation(self, prompt):
        return " " + (" + ".join(self.amounts) or "none")

    def answer(self, prompt):
        return self.ideal["answer"].removeprefix(prompt.opening)

    def answer_kind(self, prompt):
        return DOES_NOT_KNOW if self.ideal["not_found"] else ANSWERS

    def answer_figures(self, prompt):
        return self.ideal["answer"]
