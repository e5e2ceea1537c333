"""A document as Markdown."""

from collections.abc import Iterable, Iterator, Sequence

from qera_desktop import labels
from qera_desktop.export.document import Document
from qera_desktop.export.safe_markdown import quoted, rewritten, table, words
from qera_desktop.library.tallies.describe import describe_time
from qera_desktop.library.tallies.query import Group, Tally
from qera_desktop.pipeline.results import Answer, Evidence, Removal, Repair, Requirement
from qera_desktop.text.plurals import dotted


def markdown(document: Document) -> str:
    blocks = [f"# {words(document.title)}", f"Exported from QERA Desktop on {describe_time(document.exported)}."]
    for number, (answer, scope) in enumerate(zip(document.answers, document.scopes, strict=True), 1):
        blocks += [
            f"## Question {number}" if len(document.answers) > 1 else "## Question",
            quoted(answer.question),
            words(labels.asked_about(scope, document.sources)),
            *_answer(answer),
        ]
    return "\n\n".join(block for block in blocks if block) + "\n"


def _answer(answer: Answer) -> Iterator[str]:
    yield from ("### Answer", rewritten(answer.answer))
    yield from (f"**Caution:** {words(text)}" for text in labels.cautions(answer))
    standing = words(dotted(answer.how_much_was_read, labels.about_model(answer.model)))
    yield f"**{labels.verdict(answer)[1]}** · {standing}"
    yield from _section(
        "Requirements",
        "\n".join(map(_requirement, answer.requirements)),
        *_removals(labels.REMOVED_REQUIREMENTS, answer.removed),
    )
    tallies = (block for tally in answer.tallies for block in _tally(tally))
    yield from _section("Tallies", *tallies, *_removals(labels.DROPPED_TALLIES, answer.dropped_tallies))
    yield from _section(
        "Evidence",
        labels.ABOUT_QUOTES if answer.evidence else "",
        *_evidence(answer),
        *_removals(labels.REJECTED_FINDINGS, answer.rejected_findings),
    )
    draft = [f"#### {labels.DRAFT}", rewritten(answer.draft)] if answer.repairs and answer.draft else []
    yield from _section("Repairs", *(block for repair in answer.repairs for block in _repair(repair)), *draft)


def _section(title: str, *blocks: str) -> list[str]:
    return [f"### {title}", *blocks] if any(blocks) else []


def _list(texts: Iterable[str], indent: str = "") -> list[str]:
    return [f"{indent}- {words(text)}" for text in texts if text.strip()]


def _removals(title: str, removals: Sequence[Removal]) -> list[str]:
    items = _list(f"{each.what} – {each.reason}" for each in removals)
    return [f"#### {title}", "\n".join(items)] if items else []


def _requirement(requirement: Requirement) -> str:
    heading = f"- “{words(requirement.words)}” – **{labels.requirement_status(requirement)}**"
    return "\n".join([heading, *_list(labels.requirement_details(requirement), "  ")])


def _tally(tally: Tally) -> Iterator[str]:
    yield from (f"#### {words(tally.figure)}", words(tally.description))
    yield from (_groups("Group", tally.groups), _groups("Source", tally.subtotals), "\n".join(_list(tally.notes)))


def _groups(name: str, groups: Sequence[Group]) -> str:
    rows = [(words(each.label), words(each.figure), f"{each.rows:,}") for each in groups]
    return table((name, "Figure", "Rows"), ("---", "--:", "--:"), rows) if rows else ""


def _evidence(answer: Answer) -> Iterator[str]:
    for heading, quotes, complete in labels.quotes_by_need(answer):
        yield f"#### {words(heading)}"
        yield from (block for each in quotes for block in _quote(each))
        yield from ("" if quotes else "No quotes.", "" if complete else labels.INCOMPLETE)


def _quote(evidence: Evidence) -> tuple[str, str]:
    when = describe_time(evidence.time) if evidence.time else ""
    about = dotted(evidence.sender, when, evidence.source, labels.quoted_value(evidence), labels.correction(evidence))
    return f"**[{evidence.number}]** {words(about)}", quoted(evidence.quote)


def _repair(repair: Repair) -> Iterator[str]:
    yield f"**{labels.repair_verdict(repair)}.** {words(repair.reason)}"
    for name, text in labels.repair_sides(repair, repair.before, repair.after):
        yield from (f"{name}:", quoted(text))
