"""Rows, columns and frames, written as nested calls."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QBoxLayout, QFrame, QLayout, QScrollArea, QWidget

Item = QWidget | QLayout | int | None
"""A number is that much space, and None takes whatever space is left."""
Margins = int | tuple[int, int, int, int]
LINE = 17
"""The least that a line of text counts for, in pixels, where a width is measured in lines."""


class _Measured(QFrame):
    def __init__(self, lines: int) -> None:
        super().__init__()
        self._lines = lines
        self._fit()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._fit()

    def _fit(self) -> None:
        self.setMaximumWidth(self._lines * max(LINE, self.fontMetrics().height()))


def row(*items: Item, spacing: int = 8, margins: Margins = 0) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, items, spacing, margins)


def column(*items: Item, spacing: int = 8, margins: Margins = 0) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, items, spacing, margins)


def frame(layout: QLayout, look: str = "") -> QFrame:
    made = QFrame()
    made.setProperty("look", look)
    made.setLayout(layout)
    return made


def card(*items: Item, look: str = "card", spacing: int = 4) -> QFrame:
    return frame(column(*items, spacing=spacing, margins=(12, 10, 12, 10)), look)


def centered(layout: QLayout, lines: int) -> QBoxLayout:
    """Keeps a column at a width that is easy to read, measured in the height of a line."""
    middle = _Measured(lines)
    middle.setLayout(layout)
    made = row(None, middle, None, spacing=0)
    made.setStretch(1, 1000)
    return made


def scrolling(layout: QLayout) -> QScrollArea:
    made = QScrollArea()
    made.setWidgetResizable(True)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    made.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    made.setWidget(frame(layout, "content"))
    return made


def extend(layout: QBoxLayout, *items: Item) -> None:
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, int):
            layout.addSpacing(item)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)


def refill(layout: QBoxLayout, *items: Item) -> None:
    _empty(layout)
    extend(layout, *items)


def discard(widget: QWidget) -> None:
    widget.hide()
    widget.deleteLater()


def _box(direction: QBoxLayout.Direction, items: tuple[Item, ...], spacing: int, margins: Margins) -> QBoxLayout:
    made = QBoxLayout(direction)
    made.setSpacing(spacing)
    made.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    extend(made, *items)
    return made


def _empty(layout: QLayout) -> None:
    while (item := layout.takeAt(0)) is not None:
        if (widget := item.widget()) is not None:
            discard(widget)
        elif (inner := item.layout()) is not None:
            _empty(inner)
            inner.deleteLater()
