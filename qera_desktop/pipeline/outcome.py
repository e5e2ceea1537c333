"""A run's state as the answer that the user sees."""

from collections.abc import Iterator

from msgspec.structs import replace

from qera_desktop.pipeline.results import Answer
from qera_desktop.pipeline.stages.answer import NOTHING_FOUND
from qera_desktop.pipeline.state import Run
from qera_desktop.pipeline.verify.citations import Numbering
from qera_desktop.pipeline.verify.quotes import evidence_for, with_citations
from qera_desktop.text.plurals import counted

_NOT_IN_WHAT_WAS_READ = "I could not find this in the part of the sources that I read."


def result(run: Run, final: bool = False) -> Answer:
    """The threads are quoted once the claims have their citations, so that those count from 1."""
    written, numbered = run.reply.text, run.numbering.apply
    answer = run.shown(with_citations(written, run.claims))
    draft = run.shown(run.draft.text if run.draft else "")
    incomplete = {need.id for need in run.plan.needs if need.is_itemised and run.choice.is_partial} & run.quotes.keys()
    incomplete |= run.choice.incomplete
    material = run.reading.material if run.reading.is_read else None
    return Answer(
        question=run.request.question,
        mode=run.mode,
        model=run.calls.model_name,
        answer=answer.replace(NOTHING_FOUND, _NOT_IN_WHAT_WAS_READ) if run.choice.is_partial else answer,
        draft=draft if any(repair.accepted for repair in run.repairs) or not run.draft else answer,
        not_found=run.reply.not_found and not (written and run.tallies),
        checked=run.judged,
        notices=tuple(_notices(run)),
        unsupported=tuple(dict.fromkeys(written[slice(*span)] for span in run.unsupported(written))),
        doubtful=tuple(claim.text for claim in run.claims if claim.verdict in ("unsupported", "outdated")),
        worked_out=tuple(shift.words for shift in run.shifts),
        requirements=run.plan.requirements,
        needs=tuple(replace(need, complete=need.id not in incomplete) for need in run.plan.needs),
        removed=run.plan.removed,
        evidence=evidence_for(answer, run.quotes, run.claims, material, run.numbering)
        if material and (final or run.claims)
        else (),
        rejected_findings=tuple(run.rejected),
        tallies=run.tallies,
        dropped_tallies=tuple(one.dropped for one in run.settled.values() if one.dropped),
        repairs=tuple(replace(one, before=numbered(one.before), after=numbered(one.after)) for one in run.repairs),
        coverage=run.choice.coverage,
        stages=run.calls.stages,
    )


def so_far(run: Run) -> Answer:
    """What a read of everything has found, while it goes on."""
    material, quotes = run.choice.found_so_far()
    return replace(result(run), evidence=evidence_for("", quotes, (), material, Numbering()))


def stopped(run: Run) -> Answer:
    """What a read of everything had found when it was stopped. Asking again goes on from there."""
    answer = so_far(run)
    rest = answer.coverage.seconds_for_the_rest or 0.0
    answer = replace(answer, coverage=replace(answer.coverage, way="everything", seconds_for_the_rest=rest))
    found = f"{counted(len(answer.evidence), 'passage')} that may matter" if answer.evidence else "nothing yet"
    return replace(answer, answer=f"Stopped before there was an answer. {answer.how_much_was_read}, and found {found}.")


def _notices(run: Run) -> Iterator[str]:
    yield from run.writing.notices
    yield from run.failures
    if run.reply.cut_off:
        yield "The answer reached its length limit, or began to repeat itself, and was cut off."
    if run.draft:
        yield from run.choice.cautions(run.reply.not_found)
    yield from run.calls.notices
