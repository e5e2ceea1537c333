"""An answer as plain text, with all that is needed to check it."""

from collections.abc import Iterable, Iterator

from qera_desktop import labels
from qera_desktop.cli.terminal import hanging, one_line, when
from qera_desktop.engine.models.catalog import is_try_out
from qera_desktop.library.tallies.query import Tally
from qera_desktop.pipeline.results import Answer, Evidence, Removal, Repair, Requirement, about_as_long_as
from qera_desktop.text.plurals import dotted

_GROUPS_SHOWN = 24


def answer_lines(answer: Answer) -> Iterator[str]:
    yield answer.answer.strip()
    if cautions := labels.cautions(answer):
        yield ""
        yield from (f"! {one_line(each)}" for each in cautions)
    yield from _section("Evidence", map(_citation, answer.evidence))
    yield from _section(labels.REJECTED_FINDINGS, map(_removal, answer.rejected_findings))
    yield from _section("Tallies", *map(_tally, answer.tallies))
    yield from _section(labels.DROPPED_TALLIES, map(_removal, answer.dropped_tallies))
    yield from _section("Requirements", *map(_requirement, answer.requirements))
    yield from _section(labels.REMOVED_REQUIREMENTS, map(_removal, answer.removed))
    yield from _section("Repairs", *map(_repair, answer.repairs))
    yield ""
    yield one_line(dotted(labels.verdict(answer)[1], answer.how_much_was_read, labels.about_model(answer.model)))
    if (seconds := answer.coverage.seconds_for_the_rest) is not None:
        what = "go on reading" if answer.coverage.way == "everything" else "read everything"
        yield f"To {what} ({about_as_long_as(seconds)}), ask again with --thorough"
    if is_try_out(answer.model):
        yield "For real use, get the model that suits this computer: qera models get"


def _section(title: str, *parts: Iterable[str]) -> list[str]:
    lines = [f"  {line}" for part in parts for line in part]
    return ["", title, *lines] if lines else []


def _citation(evidence: Evidence) -> str:
    origin = ", ".join(filter(None, (evidence.sender, when(evidence.time), evidence.source, f"#{evidence.record_id}")))
    heading = one_line(dotted(origin, labels.quoted_value(evidence), labels.correction(evidence)))
    return f"[{evidence.number}] {heading}\n      “{hanging(evidence.quote)}”"


def _tally(tally: Tally) -> Iterator[str]:
    yield one_line(f"{tally.description}: {tally.figure}")
    for group in tally.groups[:_GROUPS_SHOWN]:
        yield _under(f"{group.label}: {group.figure}")
    if len(tally.groups) > _GROUPS_SHOWN:
        yield _under(f"and {len(tally.groups) - _GROUPS_SHOWN:,} more, which --json lists")
    yield from (_under(f"From {subtotal.label}: {subtotal.figure}") for subtotal in tally.subtotals)
    yield from (_under(f"Note: {note}") for note in tally.notes)


def _requirement(requirement: Requirement) -> Iterator[str]:
    yield one_line(f"{labels.requirement_status(requirement)}: “{requirement.words}”")
    yield from map(_under, labels.requirement_details(requirement))


def _repair(repair: Repair) -> Iterator[str]:
    yield one_line(dotted(labels.repair_verdict(repair), repair.reason))
    yield from (_under(f"{side}: {text}") for side, text in labels.repair_sides(repair, repair.before, repair.after))


def _removal(removal: Removal) -> str:
    return one_line(dotted(removal.what, removal.reason))


def _under(text: str) -> str:
    return f"    {one_line(text)}"
