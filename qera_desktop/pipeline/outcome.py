"""A run's state as the answer that the user sees."""

from msgspec.structs import replace

from qera_desktop.pipeline.results import Answer, Need
from qera_desktop.pipeline.stages.answer import NOTHING_FOUND
from qera_desktop.pipeline.stages.audit import Findings
from qera_desktop.pipeline.state import Run
from qera_desktop.pipeline.verify.citations import Numbering
from qera_desktop.pipeline.verify.quotes import evidence_for, with_citations
from qera_desktop.text.plurals import counted

_NOT_IN_WHAT_WAS_READ = "I could not find this in the part of the sources that I read."


def result(run: Run) -> Answer:
    findings, written, numbered = run.findings, run.reply.text, run.numbering.apply
    draft = run.shown(run.draft.text if run.draft else "")
    if written and run.mode != "direct" and not run.reply.not_found:
        written = with_citations(written, run.request.question, run.reading.material, findings if run.judged else None)
    answer = run.shown(written)
    incomplete = [need for need in run.plan.needs if not findings.get(need.id, Findings()).complete]
    return Answer(
        question=run.request.question,
        mode=run.mode,
        model=run.calls.model_name,
        answer=answer.replace(NOTHING_FOUND, _NOT_IN_WHAT_WAS_READ) if run.choice.is_partial else answer,
        draft=draft,
        not_found=run.reply.not_found and not (written and run.tallies),
        checked=run.judged,
        notices=tuple(_notices(run, incomplete)),
        unsupported=tuple(dict.fromkeys(written[slice(*span)] for span in run.unsupported(written))),
        requirements=run.plan.requirements,
        needs=tuple(replace(need, complete=need not in incomplete) for need in run.plan.needs),
        removed=run.plan.removed,
        evidence=evidence_for(answer, findings, run.reading.material, run.numbering) if run.reading.is_read else (),
        rejected_findings=tuple(removal for found in findings.values() for removal in found.rejected),
        tallies=run.tallies,
        dropped_tallies=tuple(one.dropped for one in run.settled.values() if one.dropped),
        repairs=tuple(replace(one, before=numbered(one.before), after=numbered(one.after)) for one in run.repairs),
        coverage=run.choice.coverage,
        stages=run.calls.stages,
    )


def so_far(run: Run) -> Answer:
    """What a read of everything has found, while it goes on."""
    material, findings = run.choice.found_so_far()
    return replace(result(run), evidence=evidence_for("", findings, material, Numbering()))


def stopped(run: Run) -> Answer:
    """What a read of everything had found when it was stopped. Asking again goes on from there."""
    answer = so_far(run)
    rest = answer.coverage.seconds_for_the_rest or 0.0
    answer = replace(answer, coverage=replace(answer.coverage, way="everything", seconds_for_the_rest=rest))
    found = f"{counted(len(answer.evidence), 'passage')} that may matter" if answer.evidence else "nothing yet"
    return replace(answer, answer=f"Stopped before there was an answer. {answer.how_much_was_read}, and found {found}.")


def _notices(run: Run, incomplete: list[Need]) -> list[str]:
    cautions = run.choice.cautions(run.reply.not_found) if run.draft else []
    if not run.choice.is_partial:
        cautions += [f'The evidence for "{need.question}" may be incomplete.' for need in incomplete]
    return [
        *run.reading.notices,
        *run.failures,
        *["The answer reached its length limit, or began to repeat itself, and was cut off."] * run.reply.cut_off,
        *cautions,
        *run.calls.notices,
    ]
