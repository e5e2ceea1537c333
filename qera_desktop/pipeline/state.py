"""All that a run knows so far. Each stage adds to it."""

from collections import defaultdict
from functools import cached_property

from msgspec.structs import replace

from qera_desktop.library.tallies.describe import describe_day
from qera_desktop.library.tallies.query import Tally
from qera_desktop.pipeline.calls import Calls
from qera_desktop.pipeline.context.access import Access
from qera_desktop.pipeline.context.strategy import Choice
from qera_desktop.pipeline.request import Request
from qera_desktop.pipeline.results import Listener, Mode, Need, Removal, Repair, Requirement
from qera_desktop.pipeline.stages.answer import Draft
from qera_desktop.pipeline.stages.audit import Quote
from qera_desktop.pipeline.stages.calculate import Figure
from qera_desktop.pipeline.stages.check import Checker, Claim, Flaw
from qera_desktop.pipeline.stages.filter import Plan
from qera_desktop.pipeline.stages.gather.threads import Relevance
from qera_desktop.pipeline.stages.shifts import Shifted
from qera_desktop.pipeline.stages.statement import as_facts, states_figure
from qera_desktop.pipeline.stages.tally.intent import Intent
from qera_desktop.pipeline.stages.tally.settle import Settled
from qera_desktop.pipeline.stages.tally.subjects import Subject, subjects
from qera_desktop.pipeline.verify.citations import Numbering
from qera_desktop.pipeline.verify.grounding import Support
from qera_desktop.records import Scope
from qera_desktop.text.tokenize import Span


class Run:
    def __init__(
        self, request: Request, mode: Mode, access: Access, scope: Scope, calls: Calls, on_event: Listener
    ) -> None:
        self.request, self.mode, self.library, self.scope = request, mode, access.library, scope
        self.calls, self.on_event = calls, on_event
        self.choice = Choice(access, scope, request, calls)
        self.reading = self.choice.reading
        self.writing = self.reading
        """What the draft is written from: the threads, or else all of `reading`."""
        self.relevance = Relevance(calls, self.reading)
        self.numbering = Numbering()
        self.plan = Plan()
        self.intents: dict[int, list[Intent]] = {}
        """By requirement, as is `settled`."""
        self.settled: dict[int, Settled] = {}
        self.threads: dict[Need, list[int]] = {}
        self.quotes: dict[int, list[Quote]] = {}
        """By need, what the reader is shown of its thread."""
        self.shifts: list[Shifted] = []
        self.calculated: dict[Need, Figure] = {}
        self.rejected: list[Removal] = []
        self.claims: list[Claim] = []
        self.flaws: list[Flaw] = []
        self.repairs: list[Repair] = []
        self.failures: list[str] = []
        self.judged = False
        self.stated = ""
        """The part of the reply that code writes. The model's part is `reply`, which begins as `draft`."""
        self.draft: Draft | None = None
        self.reply = Draft("")
        self._supported: tuple[tuple[Tally, ...], Support] | None = None

    @cached_property
    def subjects(self) -> list[Subject]:
        return subjects(self.library, self.scope)

    @property
    def open(self) -> list[Requirement]:
        """The requirements that are left for the model to answer from the material."""
        done = {id for id, one in self.settled.items() if one.is_final}
        return [r for r in self.plan.requirements if r.kind != "rule" and r.id not in done]

    @property
    def open_needs(self) -> list[Need]:
        return [need for requirement in self.open for need in self.needs_of(requirement)]

    def needs_of(self, requirement: Requirement) -> list[Need]:
        return [need for need in self.plan.needs if requirement.id in need.serves]

    @property
    def form(self) -> list[Requirement]:
        """The requirements as they bind the reply's words. A tally has to name what it leaves out."""
        return [replace(each, exclusions=()) if self.counted else each for each in self.plan.requirements]

    @property
    def counted(self) -> tuple[Tally, ...]:
        """The figures that come from the records' own fields."""
        return tuple(tally for one in self.settled.values() for tally in one.tallies)

    @property
    def tallies(self) -> tuple[Tally, ...]:
        """With the figures from the text that the reply goes by."""
        figures = (figure.tally for figure in self.calculated.values() if figure.tally)
        return (*self.counted, *(tally for tally in figures if states_figure(self.reply.text, tally)))

    @cached_property
    def checker(self) -> Checker:
        worked_out: dict[int, list[str]] = defaultdict(list)
        for shift in self.shifts:
            worked_out[shift.record].append(shift.words)
        for figure in self.calculated.values():
            if figure.quotes:
                worked_out[figure.quotes[-1].record].append(figure.words)
        threads = self.threads or {Need(id=0, kind="judge", question=self.request.question, serves=(), broad=True): []}
        return Checker(self.calls, self.reading.material, self.relevance, self.support, threads, worked_out)

    def shown(self, written: str) -> str:
        """The whole reply, with evidence numbers in place of record numbers."""
        return self.numbering.apply(f"{self.stated}\n\n{written}".strip())

    def unsupported(self, text: str) -> list[Span]:
        return self.support.unsupported(text) if text and self.mode != "direct" else []

    @property
    def support(self) -> Support:
        if self._supported is None or self._supported[0] != self.tallies:
            material, request = self.reading.material, self.request
            texts = [*(record.text for record in material.records.values()), request.user_words]
            figures = [*self.tallies, *(tally for turn in request.earlier for tally in turn.tallies)]
            times = " ".join(f"{record.time:%H:%M}" for record in material.records.values() if record.time)
            facts = f"{material.facts}\n{times}\n{as_facts(figures)}\n{describe_day(request.today)}"
            worked_out = [*(each.words for each in self.shifts), *(each.words for each in self.calculated.values())]
            facts = "\n".join([facts, *worked_out])
            self._supported = self.tallies, Support(texts, facts)
        return self._supported[1]
