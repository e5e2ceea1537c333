"""The quotes behind an answer, grouped by what had to be found."""

from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtWidgets import QWidget

from qera_desktop import wording
from qera_desktop.phrases import dotted
from qera_desktop.pipeline.results import Answer, Evidence
from qera_desktop.ui.layouts import Item, column, frame, row
from qera_desktop.ui.panel.section import Card, aside, removals
from qera_desktop.ui.parts import Line, Pressable, Text, badge, beside, tooltip
from qera_desktop.ui.wording import moment


class Quote(Pressable):
    def __init__(self, evidence: Evidence, name_source: bool, opened: Callable[[Evidence], object]) -> None:
        who, when = evidence.sender or evidence.source, moment(evidence.time)
        corrected = evidence.replaced_by is not None
        heading = row(badge(str(evidence.number)), Line(who, "strong"), None, Line(when, "small"), spacing=6)
        items: list[Item] = [heading, Text(f"“{evidence.quote}”", "muted" if corrected else "")]
        if details := dotted(
            evidence.source if name_source and evidence.sender else "", wording.quoted_value(evidence)
        ):
            items.append(Text(details, "small"))
        if correction := wording.correction(evidence):
            items.append(beside("warning", Text(correction, "label")))
        super().__init__(
            column(*items, spacing=4, margins=(12, 10, 12, 10)),
            dotted(f"Quote {evidence.number}", who, when, evidence.quote, correction),
            partial(opened, evidence),
            "removed" if corrected else "card",
        )
        self.evidence = evidence
        self.setToolTip(tooltip(f"Open in {evidence.source}"))


def evidence_cards(answer: Answer, opened: Callable[[Evidence], object]) -> Iterator[Card]:
    several = len({each.source_id for each in answer.evidence}) > 1
    if answer.evidence:
        yield partial(aside, wording.ABOUT_QUOTES)
    for heading, quotes, complete in wording.quotes_by_need(answer):
        yield partial(aside, heading, "label")
        yield from (partial(Quote, each, several, opened) for each in quotes)
        if not quotes:
            yield partial(aside, "No quotes.")
        if not complete:
            yield partial(_incomplete)
    yield from removals(wording.REJECTED_FINDINGS, answer.rejected_findings)


def _incomplete() -> QWidget:
    return frame(column(beside("warning", Text(wording.INCOMPLETE, "note")), margins=(4, 0, 4, 0)))
