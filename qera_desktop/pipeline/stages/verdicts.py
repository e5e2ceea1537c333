"""Each requirement's status. What code can measure, code decides; what nobody could check is never called met."""

from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from qera_desktop.pipeline.context.render import Material
from qera_desktop.pipeline.results import Requirement, Status
from qera_desktop.pipeline.stages import leads
from qera_desktop.pipeline.stages.audit import Findings
from qera_desktop.pipeline.stages.tally.settle import Settled
from qera_desktop.pipeline.verify.constraints import breaches, is_measurable

Verdict = tuple[Status, str]


class Written(Struct, frozen=True, kw_only=True):
    """What is known about the part of a reply that the model wrote."""

    material: Material
    not_found: bool
    unsupported: bool
    unrepaired: bool
    models_verdict: Callable[[str, Requirement], Status | None]


def judge(
    requirement: Requirement, reply: str, settled: Settled, findings: Sequence[Findings], written: Written | None
) -> Requirement:
    status, note = _by_code(requirement, reply, settled) or (
        _by_evidence(requirement, reply, findings, written) if written else ("not_checked", "Code cannot measure this.")
    )
    return replace(requirement, status=status, note=note)


def _by_code(requirement: Requirement, reply: str, settled: Settled) -> Verdict | None:
    if failures := [failure for _, failure in breaches(reply, requirement)]:
        return "not_met", " ".join(failures)
    if requirement.kind == "rule" and is_measurable(requirement):
        return "met", "Measured by code."
    if settled.tallies and requirement.narrows:
        return "met", "Applied to what was counted."
    if settled.tallies and settled.findings:
        return "not_checked", "Code did the arithmetic. Whether the model picked the right items is for you to judge."
    if settled.tallies:
        return "met", "Computed by code."
    reason = settled.dropped.reason if settled.dropped else settled.nothing_to_read
    return ("not_met", reason) if reason and settled.is_final else None


def _by_evidence(requirement: Requirement, reply: str, findings: Sequence[Findings], written: Written) -> Verdict:
    if findings:
        if written.not_found:
            return "not_met", "No record was found that answers this."
        if not all(found.complete for found in findings):
            return "not_checked", "The search for evidence did not reach its end."
        if written.unsupported:
            return "partly", "Part of the answer is not in the sources."
        if written.unrepaired:
            return "partly", "The check found a flaw that was not repaired."
        if not any(found.quotes for found in findings):
            return "not_checked", "The check found no evidence to judge it by."
    if status := written.models_verdict(reply, requirement):
        return status, "The model's judgement, with the evidence in view."
    # Code can vouch for a single fact, but not for a list's being complete or a summary's being fair.
    if requirement.kind == "lookup" and _rests_on_evidence(reply, requirement.words, findings, written.material):
        return "met", "It rests on quoted evidence, and the check found no flaw."
    return "not_checked", "The check could not tell."


def _rests_on_evidence(reply: str, question: str, findings: Sequence[Findings], material: Material) -> bool:
    standing = {quote.record for found in findings for quote in found.current}
    matching = {number for number, score in leads.by_words(material, question, 4).items() if score >= 0.4}
    return bool(standing & matching & set(leads.behind(material, reply, question)))
