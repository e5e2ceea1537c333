"""The quotes behind an answer, grouped by what had to be found."""

from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtWidgets import QWidget

from qera_desktop import labels
from qera_desktop.pipeline.results import Answer, Evidence
from qera_desktop.text.plurals import dotted
from qera_desktop.ui.panel.section import Card, aside, removals
from qera_desktop.ui.widgets.basic import Line, Pressable, Text, badge, beside, tooltip
from qera_desktop.ui.widgets.formatting import moment
from qera_desktop.ui.widgets.layouts import Item, column, frame, row


class Quote(Pressable):
    def __init__(self, evidence: Evidence, opened: Callable[[Evidence], object]) -> None:
        who, when = evidence.sender or evidence.source, moment(evidence.time)
        corrected = evidence.replaced_by is not None
        heading = row(badge(str(evidence.number)), Line(who, "strong"), None, Line(when, "small"), spacing=6)
        items: list[Item] = [heading, Text(f"“{evidence.quote}”", "muted" if corrected else "")]
        if details := dotted(evidence.source if evidence.sender else "", labels.quoted_value(evidence)):
            items.append(Text(details, "small"))
        if correction := labels.correction(evidence):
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
    if answer.evidence:
        yield partial(aside, labels.ABOUT_QUOTES)
    for heading, quotes, complete in labels.quotes_by_need(answer):
        yield partial(aside, heading, "label")
        yield from (partial(Quote, each, opened) for each in quotes)
        if not quotes:
            yield partial(aside, "No quotes.")
        if not complete:
            yield partial(_incomplete)
    yield from removals(labels.REJECTED_FINDINGS, answer.rejected_findings)


def _incomplete() -> QWidget:
    return frame(column(beside("warning", Text(labels.INCOMPLETE, "note")), margins=(4, 0, 4, 0)))
