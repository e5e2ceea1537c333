"""A run's state, and each stage's step on it."""

from collections.abc import Callable
from functools import cached_property

from msgspec.structs import replace

from qera_desktop.errors import ModelError, Stopped
from qera_desktop.library.tallies.query import Tally
from qera_desktop.library.tallies.wording import counted, describe_day
from qera_desktop.pipeline import check
from qera_desktop.pipeline.answer import NOT_IN_WHAT_WAS_READ, NOTHING_FOUND, Draft, write_draft, write_reply
from qera_desktop.pipeline.ask.intent import Intent
from qera_desktop.pipeline.ask.needs import detail
from qera_desktop.pipeline.ask.requirements import STANDS, requirements_of
from qera_desktop.pipeline.audit import Findings, recompute
from qera_desktop.pipeline.calls import Calls
from qera_desktop.pipeline.citations import Numbering
from qera_desktop.pipeline.evidence import evidence_for, with_citations
from qera_desktop.pipeline.filter import Plan, Said, filter_plan
from qera_desktop.pipeline.findings import find, with_corrections
from qera_desktop.pipeline.guard import Bounds
from qera_desktop.pipeline.judgement import Written, judge
from qera_desktop.pipeline.measure import is_measurable
from qera_desktop.pipeline.reading import PLAIN_INSTRUCTION, PROTOCOL
from qera_desktop.pipeline.repair import Repairer
from qera_desktop.pipeline.request import Request, parts
from qera_desktop.pipeline.results import (
    Answer,
    Drafting,
    Listener,
    Need,
    Removal,
    Repair,
    Requirement,
    StageName,
    Updated,
)
from qera_desktop.pipeline.statement import as_facts, state
from qera_desktop.pipeline.subjects import Subject, subjects
from qera_desktop.pipeline.support import Support
from qera_desktop.pipeline.tally.settle import Settled, Tallier
from qera_desktop.pipeline.ways.choice import Access, Choice
from qera_desktop.records import Scope

_ITEM_BY_ITEM = ("enumerate", "count", "compute")
_RULE_NOTED = "Noted. That holds for the rest of this conversation."


class Run:
    def __init__(
        self, blank: Answer, request: Request, access: Access, scope: Scope, calls: Calls, on_event: Listener
    ) -> None:
        self._blank, self._request, self._library, self._scope = blank, request, access.library, scope
        self._calls, self._on_event = calls, on_event
        self._choice = Choice(access, scope, request, calls, PLAIN_INSTRUCTION if blank.mode == "direct" else PROTOCOL)
        self._reading = self._choice.reading
        self._numbering = Numbering()
        self._plan = Plan()
        self._intents: dict[int, list[Intent]] = {}
        self._settled: dict[int, Settled] = {}
        self._findings: dict[int, Findings] = {}
        self._recomputed: list[Tally] = []
        self._supported: tuple[tuple[Tally, ...], Support] | None = None
        self._flaws: list[check.Flaw] = []
        self._repairs: list[Repair] = []
        self._failures: list[str] = []
        self._judged = False
        self._stated = ""
        self._draft: Draft | None = None
        self._reply = Draft("")

    def attempt(self, stage: StageName, step: Callable[[], None]) -> None:
        """A step without which there is still a draft, unchecked. After one has failed, no other is attempted."""
        if self._failures:
            return
        try:
            with self._calls.stage(stage):
                step()
        except (ModelError, Stopped) as error:
            if isinstance(error, Stopped) and self._draft is None:
                raise
            ended = "was stopped" if isinstance(error, Stopped) else f"failed ({str(error).rstrip('.')})"
            self._failures.append(f"Not checked: the {stage} step {ended}.")
            self._reply, self._repairs = self._draft or self._reply, []
        self._on_event(Updated(self.result()))

    @property
    def asks_for_figures(self) -> bool:
        return any(requirement.kind in ("count", "compute") for requirement in self._plan.requirements)

    def ask(self) -> None:
        asked = requirements_of(self._calls, self._request, self._subjects)
        self._plan = Plan(tuple(requirement for requirement, _ in asked))
        self._reading.rules = {requirement.words for requirement, _ in asked if requirement.earlier}
        self._intents = {requirement.id: intents for requirement, intents in asked}

    def filter(self) -> None:
        days = [day for subject in self._subjects for day in (subject.first, subject.last) if day]
        said = Said.of(self._request, min(days, default=None), max(days, default=None))
        plan = filter_plan(self._plan.requirements, self._plan.needs, said)
        self._plan = replace(plan, removed=self._plan.removed + plan.removed)

    def tally(self) -> None:
        tallier = Tallier(self._calls, self._library, self._request, self._subjects)
        rules = [requirement.words for requirement in self._plan.requirements if requirement.narrows]
        asked = {requirement.words for requirement in self._plan.requirements}
        background = " ".join(part for part in parts(self._request.question) if part not in asked)
        for requirement in self._plan.requirements:
            if requirement.kind in ("count", "compute"):
                intents = self._intents[requirement.id]
                self._settled[requirement.id] = tallier.settle(requirement, intents, rules, background)

    def detail(self) -> None:
        """Ask's second half, over the material. A request that tallies have settled needs none."""
        if not self._open:
            return
        requirements, needs = [], []
        for requirement in self._plan.requirements:
            own = self._needs_of(requirement)
            understood = requirement.kind == "rule" and (is_measurable(requirement) or requirement.narrows)
            if requirement.id not in self._settled and not understood:
                requirement, own = detail(self._calls, self._choice.outline, requirement)
            requirements.append(requirement)
            needs += own
        self._plan = replace(self._plan, requirements=tuple(requirements), needs=tuple(needs))

    def gather(self) -> None:
        """Chooses what the remaining stages read, unless they have nothing to read for."""
        needs = [self._in_full(need) for requirement in self._open for need in self._needs_of(requirement)]
        if self._plan.requirements and not needs:
            return
        self._choice.choose(replace(self._plan, needs=tuple(needs)), lambda: self._on_event(Updated(self.so_far())))
        for id, reason in self._choice.nothing_to_read.items():
            self._settled[id] = Settled(dropped=Removal("", reason))
        swept = self._choice.findings(self._choice.choose(self._plan))
        # A single fact is looked for again, among all that was found and with the draft in view.
        for need in (need for need in needs if need.id in swept and need.kind in _ITEM_BY_ITEM):
            with self._calls.stage("gather"):
                self._findings[need.id] = with_corrections(self._calls, self._reading, need, swept[need.id])

    @property
    def has_items_to_tally(self) -> bool:
        """A figure is never made from part of the scope."""
        return any(one.items for one in self._settled.values()) and not self._choice.is_partial

    def tally_items(self) -> None:
        for requirement in self._open:
            if items := self._settled.get(requirement.id, Settled()).items:
                need = self._in_full(self._needs_of(requirement)[0])
                findings = self._findings.get(need.id) or find(self._calls, self._reading, need)
                tally = recompute(findings, items[0], self._reading.material.records)
                self._settled[requirement.id] = Settled((tally,) if tally else (), findings=findings)
                self._findings[need.id] = findings

    @property
    def has_read_in_part(self) -> bool:
        return self._choice.coverage.way == "everything" and bool(self._choice.coverage.read)

    def so_far(self) -> Answer:
        """What a read of everything has found, while it goes on or after it was stopped."""
        material = self._choice.found_so_far()
        evidence = evidence_for("", self._choice.findings(material, notes_too=True), material, Numbering())
        return replace(self.result(), evidence=evidence)

    def stopped(self) -> Answer:
        answer = self.so_far()
        found = f"{counted(len(answer.evidence), 'passage')} that may matter" if answer.evidence else "nothing yet"
        coverage = replace(answer.coverage, seconds_for_the_rest=answer.coverage.seconds_for_the_rest or 0.0)
        text = f"Stopped before there was an answer. {answer.how_much_was_read}, and found {found}."
        return replace(answer, answer=text, coverage=coverage, notices=())

    def answer_directly(self) -> None:
        with self._calls.stage("answer"):
            self._draft = self._reply = write_reply(self._calls, self._reading, self._request.question, self._stream)

    def answer(self) -> None:
        calls, question, plan = self._calls, self._request.question, self._plan
        self._on_event(Updated(self.result()))
        with calls.stage("answer"):
            if settled := [one for one in self._settled.values() if one.is_final]:
                self._stated = state(calls, self._reading, question, settled, plan.requirements)
            draft = Draft(
                "", not_found=bool(settled) and not any(tally.rows or tally.value == 0 for tally in self._tallies)
            )
            if self._open or not plan.requirements or (not settled and self._is_about_last_reply):
                if settled:
                    counted = {r.words for r in plan.requirements if r.kind != "rule" and r not in self._open}
                    question = " ".join(part for part in parts(question) if part not in counted)
                    plan = replace(plan, needs=tuple(need for r in self._open for need in self._needs_of(r)))
                draft = write_draft(
                    calls, self._reading, question, plan, self._tallies, self._request.today, self._stream
                )
            elif not settled:
                self._stated = _RULE_NOTED
            self._draft = self._reply = draft
            self._stream(draft.text)

    def check_and_audit(self) -> None:
        draft, question = self._reply, self._request.question
        if not draft.text:
            return
        material = self._reading.material
        needs = [need for requirement in self._open for need in self._needs_of(requirement)]
        for done, need in enumerate(needs):
            self._calls.report(done, len(needs) + 1)
            found = self._findings.get(need.id) or find(self._calls, self._reading, need, draft.text, draft.not_found)
            if self._choice.is_partial and need.kind in _ITEM_BY_ITEM:
                found = replace(found, complete=False)
            self._findings[need.id] = found
            self._flaws += check.outdated(draft.text, question, found, material)
            self._on_event(Updated(self.result()))
        # A tally outranks findings, and a single fact is not recomputed.
        figured = {r.id for r in self._open if r.kind != "lookup" and not self._tallies}
        for need in (need for need in needs if need.kind in ("count", "compute") and need.serves[0] in figured):
            if tally := self._checker.recomputed(need, self._findings[need.id]):
                self._recomputed.append(tally)
                self._flaws += check.miscounted(draft.text, tally, self._findings[need.id])
        self._flaws += check.unsupported(draft.text, self._support, list(self._findings.values()))
        for need in needs:
            if len(needs) == 1 or need.kind == "enumerate":
                self._flaws += check.unanswered(draft.text, need, self._findings[need.id], material, draft.not_found)
        self._flaws += self._checker.edits(draft.text)

    def repair_under_guard(self) -> None:
        if not self._reply.text:
            return
        years = [day.year for subject in self._subjects for day in (subject.first, subject.last) if day] or [0]
        bounds = Bounds(
            requirements=self._plan.requirements,
            tallies=self._tallies,
            support=self._support,
            years=range(min(years), max(years) + 1),
        )
        repairer = Repairer(self._calls, self._reading, self._request.question, self._stated, self._reply, bounds)
        self._repairs = repairer.repairs
        repairer.restore_quotations()
        for _ in repairer.mend(self._flaws):
            self._on_event(Updated(self.result()))
        self._reply = repairer.draft

    def judge(self) -> None:
        reply = self._reply
        written = None
        if reply.text:
            written = Written(
                material=self._reading.material,
                not_found=reply.not_found,
                unsupported=bool(self._unsupported(reply.text)),
                unrepaired=any(not repair.accepted for repair in self._repairs),
                models_verdict=self._checker.verdict,
            )
        judged = []
        for requirement in self._plan.requirements:
            settled = self._settled.get(requirement.id, Settled(self._tallies * requirement.narrows))
            findings = [self._findings[need.id] for need in self._needs_of(requirement) if need.id in self._findings]
            judged.append(judge(requirement, f"{self._stated}\n\n{reply.text}".strip(), settled, findings, written))
        self._plan, self._judged = replace(self._plan, requirements=tuple(judged)), True

    def result(self) -> Answer:
        settled, findings = self._settled.values(), self._findings
        draft = self._shown(self._draft.text if self._draft else "")
        written = self._reply.text
        if written and self._blank.mode != "direct" and not self._reply.not_found:
            written = with_citations(
                written, self._request.question, self._reading.material, findings if self._judged else None
            )
        answer = self._shown(written)
        if self._choice.is_partial:
            answer = answer.replace(NOTHING_FOUND, NOT_IN_WHAT_WAS_READ)
        incomplete = [need for need in self._plan.needs if not findings.get(need.id, Findings()).complete]
        notices = [
            *self._reading.notices,
            *self._failures,
            *["The answer reached its length limit, or began to repeat itself, and was cut off."] * self._reply.cut_off,
            *self._choice.notices,
            *self._cautions(incomplete),
            *self._calls.notices,
        ]
        read = self._reading.is_read
        return replace(
            self._blank,
            answer=answer,
            draft=draft,
            not_found=self._reply.not_found and not (written and self._tallies),
            checked=self._judged,
            notices=tuple(notices),
            unsupported=tuple(dict.fromkeys(written[slice(*span)] for span in self._unsupported(written))),
            requirements=self._plan.requirements,
            needs=tuple(replace(need, complete=need not in incomplete) for need in self._plan.needs),
            removed=self._plan.removed,
            evidence=evidence_for(answer, findings, self._reading.material, self._numbering) if read else (),
            rejected_findings=tuple(removal for found in findings.values() for removal in found.rejected),
            tallies=self._tallies,
            dropped_tallies=tuple(one.dropped for one in settled if one.dropped and one.dropped.what),
            repairs=tuple(
                replace(repair, before=self._numbering.apply(repair.before), after=self._numbering.apply(repair.after))
                for repair in self._repairs
            ),
            coverage=self._choice.coverage,
            stages=self._calls.stages,
        )

    def _cautions(self, incomplete: list[Need]) -> list[str]:
        if not self._choice.is_partial:
            return [f'The evidence for "{need.question}" may be incomplete.' for need in incomplete]
        if self._choice.coverage.way == "everything":
            return ["This may be incomplete: only the latest records were read."] * bool(self._draft)
        if self._reply.not_found:
            return ["This may be incomplete: the answer could be in records that the search did not bring up."]
        lists = any(need.kind in _ITEM_BY_ITEM for requirement in self._open for need in self._needs_of(requirement))
        return ["This may be incomplete: there could be more in records that the search did not bring up."] * lists

    def _unsupported(self, text: str) -> list[tuple[int, int]]:
        return self._support.unsupported(text) if text and self._blank.mode != "direct" else []

    def _stream(self, text: str) -> None:
        self._on_event(Drafting(self._shown(text)))

    def _shown(self, written: str) -> str:
        return self._numbering.apply(f"{self._stated}\n\n{written}".strip())

    def _needs_of(self, requirement: Requirement) -> list[Need]:
        return [need for need in self._plan.needs if requirement.id in need.serves]

    def _in_full(self, need: Need) -> Need:
        """The need of a figure, with the rules and the background that say what counts."""
        items = self._settled.get(need.serves[0], Settled()).items
        return replace(need, question=items[1]) if items else need

    @property
    def _is_about_last_reply(self) -> bool:
        """For a turn of rules alone: "make that shorter" wants a reply now, and "always be brief" does not."""
        own = [requirement for requirement in self._plan.requirements if not requirement.earlier]
        answered = bool(self._request.earlier) and self._request.earlier[-1].answer != _RULE_NOTED
        return answered and not any(rule.narrows or STANDS.found_in(rule.words) for rule in own)

    @property
    def _open(self) -> list[Requirement]:
        """The requirements that are left for the model to answer from the material."""
        done = {id for id, one in self._settled.items() if one.is_final}
        return [r for r in self._plan.requirements if r.kind != "rule" and r.id not in done]

    @property
    def _tallies(self) -> tuple[Tally, ...]:
        return (*(tally for one in self._settled.values() for tally in one.tallies), *self._recomputed)

    @property
    def _checker(self) -> check.Checker:
        return check.Checker(self._calls, self._reading, self._request.question, self._findings)

    @cached_property
    def _subjects(self) -> list[Subject]:
        return subjects(self._library, self._scope)

    @property
    def _support(self) -> Support:
        if self._supported is None or self._supported[0] != self._tallies:
            self._supported = self._tallies, self._build_support()
        return self._supported[1]

    def _build_support(self) -> Support:
        material, request = self._reading.material, self._request
        texts = [*(record.text for record in material.records.values()), request.user_words]
        figures = [*self._tallies, *(tally for turn in request.earlier for tally in turn.tallies)]
        times = " ".join(f"{record.time:%H:%M}" for record in material.records.values() if record.time)
        return Support(texts, f"{material.facts}\n{times}\n{as_facts(figures)}\n{describe_day(request.today)}")
