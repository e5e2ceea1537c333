"""Each requirement's status. "Met" goes only on what was verified, and all else that is not wrong is "not checked"."""

from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from qera_desktop.pipeline.results import Requirement, Status
from qera_desktop.pipeline.stages.check import Claim
from qera_desktop.pipeline.stages.tally.settle import Settled
from qera_desktop.pipeline.verify.constraints import breaches, is_measurable

Verdict = tuple[Status, str]

_ANSWERED = 0.8


class Written(Struct, frozen=True, kw_only=True):
    """What is known about the part of a reply that the model wrote."""

    claims: Sequence[Claim]
    not_found: bool
    is_whole: bool
    """It was not cut off, and no name or figure in it lacks a source."""
    is_partial: bool
    """Records that may matter are unread."""
    is_worked_out: bool
    """It rests on a calculation whose inputs the model picked."""
    chance_of_meeting: Callable[[], float]
    """That the reply answers all that was left to it."""


def judge(requirement: Requirement, reply: str, settled: Settled, written: Written | None) -> Requirement:
    status, note = _by_code(requirement, reply, settled) or (
        _by_claims(requirement, written) if written else ("not_checked", "Code cannot measure this.")
    )
    return replace(requirement, status=status, note=note)


def _by_code(requirement: Requirement, reply: str, settled: Settled) -> Verdict | None:
    if settled.tallies and requirement.narrows:
        return "met", "Applied to what was counted."
    if failures := [failure for _, failure in breaches(reply, requirement)]:
        return "not_met", " ".join(failures)
    if requirement.kind == "rule" and is_measurable(requirement):
        return "met", "Measured by code."
    if settled.tallies:
        return "met", "Computed by code."
    reason = settled.dropped.reason if settled.dropped else settled.nothing_to_read
    return ("not_met", reason) if reason and settled.is_final else None


def _by_claims(requirement: Requirement, written: Written) -> Verdict:
    verdicts = {claim.verdict for claim in written.claims}
    if requirement.kind == "rule":
        return "not_checked", "Code cannot measure this."
    if written.not_found:
        return "not_met", "No record was found that answers this."
    if "outdated" in verdicts:
        return "not_checked", "A later message may change what is underlined."
    if "unsupported" in verdicts:
        return "not_checked", "No quote was found that shows what is underlined."
    if verdicts != {"verified"} or not written.is_whole:
        return "not_checked", "Not every claim was checked."
    if written.is_worked_out:
        return "not_checked", "Code did the arithmetic. Whether the model picked the right inputs is for you to judge."
    if requirement.kind not in ("lookup", "infer"):
        return "not_checked", "Each claim rests on a quote. Whether anything is missing could not be verified."
    if written.is_partial:
        return "not_checked", "Each claim rests on a quote, but a message that was not read could change it."
    if written.chance_of_meeting() < _ANSWERED:
        return "not_checked", "Each claim rests on a quote, but part of the question may be unanswered."
    return "met", "Each claim rests on a quote, and nothing later on the subject changes it."
