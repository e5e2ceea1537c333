"""The stages up to the draft: ask, filter, tally, gather, answer."""

from msgspec.structs import replace

from qera_desktop.pipeline import outcome
from qera_desktop.pipeline.request import parts
from qera_desktop.pipeline.results import Drafting, Updated
from qera_desktop.pipeline.stages.answer import NOTHING_FOUND, Draft, write_draft, write_reply
from qera_desktop.pipeline.stages.ask import needs
from qera_desktop.pipeline.stages.ask.requirements import STANDS, requirements_of
from qera_desktop.pipeline.stages.audit import recompute
from qera_desktop.pipeline.stages.filter import Plan, Said, filter_plan
from qera_desktop.pipeline.stages.findings import find, with_corrections
from qera_desktop.pipeline.stages.statement import state
from qera_desktop.pipeline.stages.tally.settle import Settled, Tallier
from qera_desktop.pipeline.state import Run
from qera_desktop.pipeline.verify.constraints import is_measurable

_RULE_NOTED = "Noted. That holds for the rest of this conversation."


def ask(run: Run) -> None:
    asked = requirements_of(run.calls, run.request, run.subjects)
    run.plan = Plan(tuple(requirement for requirement, _ in asked))
    run.reading.rules = {requirement.words for requirement, _ in asked if requirement.earlier}
    run.intents = {requirement.id: intents for requirement, intents in asked}


def filter(run: Run) -> None:
    calendar = run.choice.calendar
    plan = filter_plan(run.plan.requirements, run.plan.needs, Said.of(run.request, calendar.first, calendar.last))
    run.plan = replace(plan, removed=run.plan.removed + plan.removed)


def tally(run: Run) -> None:
    requirements = run.plan.requirements
    tallier = Tallier(run.calls, run.library, run.request, run.subjects)
    rules = [requirement.words for requirement in requirements if requirement.narrows]
    asked = {requirement.words for requirement in requirements}
    background = " ".join(part for part in parts(run.request.question) if part not in asked)
    for requirement in requirements:
        if requirement.is_figure:
            run.settled[requirement.id] = tallier.settle(requirement, run.intents[requirement.id], rules, background)


def detail(run: Run) -> None:
    """Ask's second half, with the material or its overview in view. A request that tallies have settled needs none."""
    if not run.open:
        return
    requirements, detailed = [], []
    for requirement in run.plan.requirements:
        own = run.needs_of(requirement)
        understood = requirement.kind == "rule" and (is_measurable(requirement) or requirement.narrows)
        if requirement.id not in run.settled and not understood:
            requirement, own = needs.detail(run.calls, run.choice.outline, requirement)
        requirements.append(requirement)
        detailed += own
    run.plan = replace(run.plan, requirements=tuple(requirements), needs=tuple(detailed))


def gather(run: Run) -> None:
    """Chooses what the remaining stages read, unless they have nothing to read for."""
    if not _needs_writing(run):
        return
    open_needs = tuple(map(run.in_full, run.open_needs))
    run.choice.choose(replace(run.plan, needs=open_needs), lambda: run.on_event(Updated(outcome.so_far(run))))
    for id, reason in run.choice.nothing_to_read.items():
        run.settled[id] = Settled(nothing_to_read=reason)
    found = run.choice.found_in_everything()
    # A single fact is looked for again, among all that was found and with the draft in view.
    for need in (need for need in open_needs if need.id in found and need.is_itemised):
        with run.calls.stage("gather"):
            run.findings[need.id] = with_corrections(run.calls, run.reading, need, found[need.id])


def tally_items(run: Run) -> None:
    """Counts or adds up items of the text. A figure is never made from part of the scope."""
    for requirement in [] if run.choice.is_partial else run.open:
        if items := run.settled.get(requirement.id, Settled()).items:
            need = run.in_full(run.needs_of(requirement)[0])
            run.findings[need.id] = findings = run.findings.get(need.id) or find(run.calls, run.reading, need)
            tally = recompute(findings, items[0], run.reading.material.records)
            run.settled[requirement.id] = Settled((tally,) if tally else (), findings=findings)


def answer(run: Run) -> None:
    def stream(text: str) -> None:
        run.on_event(Drafting(run.shown(text)))

    calls, question, plan = run.calls, run.request.question, run.plan
    run.on_event(Updated(outcome.result(run)))
    with calls.stage("answer"):
        if settled := [one for one in run.settled.values() if one.is_final]:
            run.stated = state(calls, run.reading, question, settled, plan.requirements)
        if not _needs_writing(run):
            run.stated = run.stated or _RULE_NOTED
            draft = Draft("", not_found=bool(settled) and not any(one.rows or one.value == 0 for one in run.tallies))
        elif not run.reading.material.records:
            draft = Draft(NOTHING_FOUND, not_found=True)
        elif run.mode == "direct":
            draft = write_reply(calls, run.reading, question, stream)
        else:
            if settled:
                counted = {r.words for r in plan.requirements if r.kind != "rule" and r not in run.open}
                question = " ".join(part for part in parts(question) if part not in counted)
                plan = replace(plan, needs=tuple(run.open_needs))
            draft = write_draft(calls, run.reading, question, plan, run.tallies, run.request.today, stream)
        run.draft = run.reply = draft
        stream(draft.text)


def _needs_writing(run: Run) -> bool:
    """Of turns that hold only rules, "make that shorter" wants a reply now, and "always be brief" does not."""
    if any(one.is_final for one in run.settled.values()):
        return bool(run.open)
    earlier, own = run.request.earlier, [r for r in run.plan.requirements if not r.earlier]
    answered = bool(earlier) and earlier[-1].answer != _RULE_NOTED
    is_about_last_reply = answered and not any(rule.narrows or STANDS.found_in(rule.words) for rule in own)
    return bool(run.open) or not run.plan.requirements or is_about_last_reply
