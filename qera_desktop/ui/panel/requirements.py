"""What the reply had to deliver, in the user's own words, and whether it did."""

from functools import partial

from PySide6.QtWidgets import QWidget

from qera_desktop.labels import REMOVED_REQUIREMENTS, requirement_details, requirement_status
from qera_desktop.pipeline.results import Answer, Removal, Requirement
from qera_desktop.ui.panel.section import Card, Section, removals
from qera_desktop.ui.widgets.basic import Text, beside
from qera_desktop.ui.widgets.layouts import card


def requirement_cards(answer: Answer) -> list[Card]:
    cards: list[Card] = [partial(_card, each) for each in answer.requirements]
    return [*cards, partial(_removed, answer.removed)] if answer.removed else cards


def _removed(removed: tuple[Removal, ...]) -> QWidget:
    section = Section("Filtered out", unfolded=False)
    section.fill(str(len(removed)), removals(REMOVED_REQUIREMENTS, removed))
    return section


def _card(requirement: Requirement) -> QWidget:
    words, status = Text(f"“{requirement.words}”"), Text(requirement_status(requirement), "label")
    details = (Text(text, "small") for text in requirement_details(requirement))
    return card(beside(requirement.status, words, status, *details))
