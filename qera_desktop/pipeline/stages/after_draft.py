"""The stages after the draft: check and audit, repair under guard, and each requirement's status."""

from collections.abc import Iterator

from msgspec.structs import replace

from qera_desktop.pipeline import outcome
from qera_desktop.pipeline.results import Updated
from qera_desktop.pipeline.stages import check, verdicts
from qera_desktop.pipeline.stages.findings import find
from qera_desktop.pipeline.stages.guard import Bounds
from qera_desktop.pipeline.stages.repair import Repairer
from qera_desktop.pipeline.stages.tally.settle import Settled
from qera_desktop.pipeline.state import Run


def check_and_audit(run: Run) -> None:
    draft, question, needs = run.reply, run.request.question, run.open_needs
    if not draft.text or not run.reading.material.records:
        return
    material = run.reading.material
    for done, need in enumerate(needs):
        run.calls.report(done, len(needs) + 1)
        found = run.findings.get(need.id) or find(run.calls, run.reading, need, draft.text, draft.not_found)
        run.findings[need.id] = replace(found, complete=False) if run.choice.is_partial and need.is_itemised else found
        run.flaws += check.outdated(
            draft.text, question, found, material, one_fact=need.kind == "lookup" and not need.broad
        )
        run.on_event(Updated(outcome.result(run)))
    # A tally outranks findings, and a single fact is not recomputed. Nor is a figure from a summary's notes.
    figured = {r.id for r in run.open if r.kind not in ("lookup", "summary", "timeline", "write") and not run.tallies}
    for need in (need for need in needs if need.kind in ("count", "compute") and need.serves[0] in figured):
        if tally := _checker(run).recomputed(need, run.findings[need.id]):
            run.recomputed.append(tally)
            run.flaws += check.miscounted(draft.text, tally, run.findings[need.id])
    run.flaws += check.unsupported(draft.text, run.support, list(run.findings.values()))
    for need in needs:
        if len(needs) == 1 or need.kind == "enumerate":
            run.flaws += check.unanswered(draft.text, need, run.findings[need.id], material, draft.not_found)
    run.flaws += _checker(run).edits(draft.text)


def repair_under_guard(run: Run) -> None:
    if not run.reply.text:
        return
    years = [day.year for day in (run.choice.calendar.first, run.choice.calendar.last) if day] or [0]
    bounds = Bounds(
        requirements=run.plan.requirements,
        tallies=run.tallies,
        support=run.support,
        years=range(min(years), max(years) + 1),
    )

    def missing_from(text: str) -> Iterator[check.Flaw]:
        for need in run.open_needs:
            if need.kind == "enumerate" and need.id in run.findings and not repairer.draft.not_found:
                yield from check.unanswered(text, need, run.findings[need.id], run.reading.material, False)

    repairer = Repairer(run.calls, run.reading, run.request.question, run.stated, run.reply, bounds)
    run.repairs = repairer.repairs
    repairer.restore_quotations()
    for _ in repairer.mend(run.flaws, missing_from):
        run.on_event(Updated(outcome.result(run)))
    run.reply = repairer.draft


def judge(run: Run) -> None:
    reply, written = run.reply, None
    if reply.text:
        written = verdicts.Written(
            material=run.reading.material,
            not_found=reply.not_found,
            unsupported=bool(run.unsupported(reply.text)),
            unrepaired=any(not repair.accepted for repair in run.repairs),
            models_verdict=_checker(run).verdict,
        )
    whole, judged = f"{run.stated}\n\n{reply.text}".strip(), []
    for requirement in run.plan.requirements:
        settled = run.settled.get(requirement.id, Settled(run.tallies * requirement.narrows))
        findings = [run.findings[need.id] for need in run.needs_of(requirement) if need.id in run.findings]
        judged.append(verdicts.judge(requirement, whole, settled, findings, written))
    run.plan, run.judged = replace(run.plan, requirements=tuple(judged)), True


def _checker(run: Run) -> check.Checker:
    return check.Checker(run.calls, run.reading, run.request.question, run.findings)
