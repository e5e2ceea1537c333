"""Cards of equal width, as many in a row as there is room for."""

from collections.abc import Sequence
from math import ceil

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget


class Tiles(QWidget):
    """`narrowest` is a card's least width, in heights of a line."""

    def __init__(self, cards: Sequence[QWidget], narrowest: int) -> None:
        super().__init__()
        self._cards, self._narrowest, self._across = cards, narrowest, 0
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(10)
        for card in cards:
            card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._arrange(1)
        if not cards:
            self.hide()

    def resizeEvent(self, event: QResizeEvent) -> None:
        fit = max(1, self.width() // (self._narrowest * self.fontMetrics().height()))
        rows = max(1, ceil(len(self._cards) / fit))
        self._arrange(max(1, ceil(len(self._cards) / rows)))

    def _arrange(self, across: int) -> None:
        if across == self._across:
            return
        self._across = across
        for at, card in enumerate(self._cards):
            self._grid.removeWidget(card)
            row, column = divmod(at, across)
            self._grid.addWidget(card, row, column, 1, across - column if card is self._cards[-1] else 1)
        for column in range(len(self._cards)):
            self._grid.setColumnStretch(column, column < across)
