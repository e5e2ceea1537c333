"""Figures that code computed, each with a way to the rows behind it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from qera_desktop.labels import DROPPED_TALLIES, can_be_charted
from qera_desktop.library.tallies.query import Tally
from qera_desktop.pipeline.results import Answer
from qera_desktop.text.plurals import counted
from qera_desktop.ui.panel.groups import Chart, GroupTable
from qera_desktop.ui.panel.section import Card, removals
from qera_desktop.ui.widgets.basic import Line, Pressable, Text, beside, button, picture
from qera_desktop.ui.widgets.layouts import Item, column, frame, row

Opened = Callable[[Tally, str | None], object]
"""Takes the tally, and a group's label or None for all of its rows."""
Exported = Callable[[Tally, bool], object]
"""Takes the tally, and whether its groups are wanted in place of its rows."""
_FIGURE_LOOKS = ((16, "huge"), (40, "title"))
"""The shorter a figure, the larger it is written."""


def tally_cards(answer: Answer, opened: Opened, exported: Exported) -> list[Card]:
    cards = (partial(_card, tally, opened, exported) for tally in answer.tallies)
    return [*cards, *removals(DROPPED_TALLIES, answer.dropped_tallies)]


def _card(tally: Tally, opened: Opened, exported: Exported) -> QWidget:
    figure = Text(tally.figure, next((look for most, look in _FIGURE_LOOKS if len(tally.figure) <= most), "strong"))
    summary = column(figure, Text(tally.description, "small"), spacing=2, margins=(8, 6, 8, 6))
    items: list[Item] = [summary]
    if tally.rows:
        show = f"Show {counted(tally.rows, 'row')}"
        summary.addLayout(row(Line(show, "link"), picture("next", 14), None, spacing=0, margins=(0, 2, 0, 0)))
        name = f"{tally.figure}. {tally.description}. {show}"
        items = [Pressable(summary, name, lambda: opened(tally, None), "plain")]
    details = column(spacing=4, margins=(8, 0, 8, 6))
    if can_be_charted(tally):
        details.addWidget(Chart(tally.groups, lambda label: opened(tally, label)))
    if tally.groups:
        details.addWidget(GroupTable(tally.groups, lambda label: opened(tally, label)))
    if tally.subtotals:
        details.addWidget(Text("By source", "label"))
    for subtotal in tally.subtotals:
        details.addLayout(row(Line(subtotal.label, "note"), None, Line(subtotal.figure, "note")))
    for note in tally.notes:
        details.addLayout(beside("info", Text(note, "small")))
    if details.count():
        items.append(details)
    offered = [
        (name, groups) for name, groups, any in (("rows", False, tally.rows), ("groups", True, tally.groups)) if any
    ]
    if links := [button(f"Export {name}…", partial(exported, tally, groups), "link") for name, groups in offered]:
        items.append(row(*links, None, spacing=0))
    return frame(column(*items, spacing=2, margins=4), "card")
