"""Each change that was proposed to the draft, as a difference."""

from functools import partial

from PySide6.QtWidgets import QWidget

from qera_desktop.labels import DRAFT, repair_sides, repair_verdict
from qera_desktop.markup import difference
from qera_desktop.pipeline.results import Answer, Repair
from qera_desktop.ui.panel.section import Card
from qera_desktop.ui.widgets.basic import Text, beside, button
from qera_desktop.ui.widgets.layouts import Item, card, column, frame, row
from qera_desktop.ui.widgets.markdown import to_html
from qera_desktop.ui.widgets.rich_text import RichText


def repair_cards(answer: Answer) -> list[Card]:
    cards: list[Card] = [partial(_card, repair) for repair in answer.repairs]
    return [*cards, partial(_draft, answer.draft)] if cards and answer.draft else cards


def _card(repair: Repair) -> QWidget:
    verdict = Text(repair_verdict(repair), "strong")
    items: list[Item] = [beside("met" if repair.accepted else "not_met", verdict, Text(repair.reason, "small"))]
    for name, html in repair_sides(repair, *difference(repair.before, repair.after)):
        items += [4, Text(name, "label"), RichText(name, f'<div class="written">{html}</div>')]
    return card(*items, look="card" if repair.accepted else "removed", spacing=2)


def _draft(text: str) -> QWidget:
    written = RichText("Draft")
    draft = card(Text(DRAFT, "label"), written)
    draft.hide()

    def flip() -> None:
        written.show_html(to_html(text))
        draft.setVisible(draft.isHidden())
        toggle.setText("View the draft" if draft.isHidden() else "Hide the draft")

    toggle = button("View the draft", flip, "link")
    return frame(column(row(toggle, None), draft, spacing=6))
