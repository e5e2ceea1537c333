"""What the reply had to deliver, in the user's own words, and whether it did."""

from functools import partial

from PySide6.QtWidgets import QWidget

from qera_desktop.labels import REMOVED_REQUIREMENTS, requirement_details, requirement_status
from qera_desktop.pipeline.results import Answer, Requirement
from qera_desktop.ui.panel.section import Card, removals
from qera_desktop.ui.widgets.basic import Text, beside
from qera_desktop.ui.widgets.layouts import card


def requirement_cards(answer: Answer) -> list[Card]:
    return [partial(_card, each) for each in answer.requirements]


def removed_cards(answer: Answer) -> list[Card]:
    return removals(REMOVED_REQUIREMENTS, answer.removed)


def _card(requirement: Requirement) -> QWidget:
    words, status = Text(f"“{requirement.words}”"), Text(requirement_status(requirement), "label")
    details = (Text(text, "small") for text in requirement_details(requirement))
    return card(beside(requirement.status, words, status, *details))
