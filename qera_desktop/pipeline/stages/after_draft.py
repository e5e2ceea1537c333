"""The stages after the draft: citations, the check, repair under guard, and each requirement's status."""

from functools import cache

from qera_desktop.pipeline import outcome
from qera_desktop.pipeline.results import Updated
from qera_desktop.pipeline.stages import judge, verdicts
from qera_desktop.pipeline.stages.answer import says_not_found, write_draft
from qera_desktop.pipeline.stages.check import MOST_CLAIMS, Claim, claims_in
from qera_desktop.pipeline.stages.guard import Bounds
from qera_desktop.pipeline.stages.repair import Repairer
from qera_desktop.pipeline.stages.tally.settle import Settled
from qera_desktop.pipeline.state import Run


def cite(run: Run) -> None:
    """For a draft that is not going to be checked."""
    run.claims = [run.checker.cited(text) for text in _claims(run)[:MOST_CLAIMS]]


def check(run: Run) -> None:
    """Checks the reply as it now stands. A claim that is unchanged costs nothing the second time."""
    texts, claims = _claims(run), []
    for done, text in enumerate(texts):
        run.calls.report(done, len(texts))
        claims.append(run.checker.checked(text) if done < MOST_CLAIMS else Claim(text))
    run.claims = claims


def find_flaws(run: Run) -> None:
    check(run)
    if run.claims and all(claim.verdict == "verified" for claim in run.claims):
        run.flaws = list(run.checker.left_out(run.claims))
    elif run.claims:
        run.flaws = list(run.checker.flaws(run.claims))


def repair_under_guard(run: Run) -> None:
    if not run.reply.text:
        return
    years = [day.year for day in (run.choice.calendar.first, run.choice.calendar.last) if day] or [0]
    bounds = Bounds(
        requirements=run.form,
        tallies=run.tallies,
        support=run.support,
        years=range(min(years), max(years) + 1),
    )
    repairer = Repairer(run.calls, run.checker, run.request.question, run.stated, run.reply, bounds)
    run.repairs = repairer.repairs
    repairer.restore_quotations()
    if run.reply.not_found and run.writing is not run.reading:
        # The thread may have missed it.
        again = write_draft(run.calls, run.reading, run.request.question, run.open, (), lambda _: None)
        if not again.not_found and not says_not_found(run.calls, run.request.question, again.text):
            repairer.replace_not_found(again)
    for _ in repairer.mend(run.flaws):
        run.on_event(Updated(outcome.result(run)))
    run.reply = repairer.draft


def judge_requirements(run: Run) -> None:
    @cache
    def chance_of_meeting() -> float:
        return judge.chance_of_an_answer(
            run.calls, " ".join(dict.fromkeys(each.words for each in run.open)), run.reply.text
        )

    check(run)
    written = verdicts.Written(
        claims=run.claims,
        not_found=run.reply.not_found,
        is_whole=not (run.reply.cut_off or run.unsupported(run.reply.text)),
        is_partial=run.choice.is_partial,
        is_worked_out=bool(run.shifts) or run.tallies != run.counted,
        chance_of_meeting=chance_of_meeting,
    )
    whole = f"{run.stated}\n\n{run.reply.text}".strip()
    judged = []
    for requirement in run.plan.requirements:
        settled = run.settled.get(requirement.id, Settled(run.counted if requirement.narrows else ()))
        judged.append(verdicts.judge(requirement, whole, settled, written if run.reply.text else None))
    run.plan, run.judged = run.plan.with_requirements(judged), True


def _claims(run: Run) -> list[str]:
    if not run.reply.text or run.reply.not_found or not run.reading.material.records:
        return []
    return claims_in(run.reply.text, only_specifics=any(each.kind == "write" for each in run.open))
