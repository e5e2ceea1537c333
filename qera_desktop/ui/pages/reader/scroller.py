"""Scrolls through any number of messages of any height."""

from PySide6.QtCore import QEvent, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from qera_desktop.ui.pages.reader.locations import ReaderContent
from qera_desktop.ui.pages.reader.message import Message, MessageStyle
from qera_desktop.ui.pages.reader.rows import Rows, ScrollPosition
from qera_desktop.ui.shell.theme import SenderColors

_UNLOADED_HEIGHT, _FOOT = 44, 14
_LAYOUTS_KEPT = 300
_WHEEL_PIXELS = 0.6
"""For each eighth of a degree."""


class Scroller(QAbstractScrollArea):
    """The view is held by one row and where that row's top is, so no other row's height needs to be known."""

    scrolled = Signal()

    def __init__(self, rows: Rows, reading: ReaderContent, spot: ScrollPosition | None) -> None:
        super().__init__()
        self.rows, self._reading = rows, reading
        rows.setParent(self)
        self._anchor = reading.start
        self.current = min(spot.current, rows.count - 1) if spot else reading.start
        self._top: float | None = spot.offset if spot else None if reading.mark else 0
        """None keeps the quoted words a little above the middle."""
        self._laid_out: dict[int, Message] = {}
        self._senders = SenderColors(reading.contents.people if reading.contents else ())
        self._sources = {each.id: each for each in reading.sources}
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().valueChanged.connect(self._follow_bar)
        rows.loaded.connect(self._arrived)

    def spot(self) -> ScrollPosition:
        first, top = next(iter(self.in_sight().items()))
        return ScrollPosition(first, self.current, round(top))

    def message(self, row: int) -> Message | None:
        if row not in self._laid_out and (loaded := self.rows.at(row)):
            if len(self._laid_out) >= _LAYOUTS_KEPT:
                self._laid_out.clear()
            before, mark = self.rows.at(row - 1), self._reading.mark
            setting = MessageStyle(
                self._reading.people, self._senders, self._sources, self.font(), self.viewport().width()
            )
            spans = mark.spans if mark and mark.row == row else None
            self._laid_out[row] = Message(loaded, before.record if before else None, spans, setting)
        return self._laid_out.get(row)

    def in_sight(self) -> dict[int, float]:
        """The rows that the viewport shows, each with its top."""
        height = self.viewport().height()
        if (top := self._top) is None:
            marked = self.message(self._anchor)
            top = height * 0.4 - (marked.marked_top if marked else 0)
        last, bottom = self._anchor, top + self._height(self._anchor)
        while bottom < height and last < self.rows.count - 1:
            last += 1
            bottom += self._height(last)
        first, top = self._anchor, top + max(0, height - bottom)
        while top > 0 and first > 0:
            first -= 1
            top -= self._height(first)
        top, tops = min(top, 0), {}
        while top < height and first < self.rows.count:
            if top + self._height(first) > 0:
                tops[first] = top
            top += self._height(first)
            first += 1
        return tops

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._laid_out.clear()
        self._show()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.StyleChange, QEvent.Type.FontChange):
            self._laid_out.clear()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._scroll(event.pixelDelta().y() or event.angleDelta().y() * _WHEEL_PIXELS)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        match event.key():
            case Qt.Key.Key_Up:
                self._go_to(self.current - 1)
            case Qt.Key.Key_Down:
                self._go_to(self.current + 1)
            case Qt.Key.Key_Home:
                self._go_to(0)
            case Qt.Key.Key_End:
                self._go_to(self.rows.count - 1)
            case Qt.Key.Key_PageUp | Qt.Key.Key_PageDown:
                self._scroll(self.viewport().height() * (0.9 if event.key() == Qt.Key.Key_PageUp else -0.9))
                self.current = next(iter(self.in_sight()), 0)
                self._show()
            case _:
                event.ignore()

    def _height(self, row: int) -> float:
        message = self.message(row)
        return (message.height if message else _UNLOADED_HEIGHT) + (_FOOT if row == self.rows.count - 1 else 0)

    def _go_to(self, row: int) -> None:
        self.current = row = max(0, min(row, self.rows.count - 1))
        tops, lowest = self.in_sight(), max(0, self.viewport().height() - self._height(row))
        self._anchor = row
        self._top = max(0, min(tops.get(row, lowest if tops and row > max(tops) else 0), lowest))
        self._show()

    def _scroll(self, pixels: float) -> None:
        for row, top in self.in_sight().items():
            self._anchor, self._top = row, top + pixels
            break
        self._show()
        self.scrolled.emit()

    def _follow_bar(self, value: int) -> None:
        at_end = value == self.verticalScrollBar().maximum() > 0
        self._anchor = self.rows.count - 1 if at_end else value
        self._top = min(0, self.viewport().height() - self._height(self._anchor)) if at_end else 0
        self.viewport().update()
        self.scrolled.emit()

    def _arrived(self, first: int, last: int) -> None:
        # How a message is headed depends on the one before it.
        self._laid_out.pop(last + 1, None)
        self._show()

    def _show(self) -> None:
        bar, tops = self.verticalScrollBar(), self.in_sight()
        if tops and not bar.isSliderDown():
            first, last = min(tops), max(tops)
            cut_off = tops[first] < 0 or tops[last] + self._height(last) > self.viewport().height() + 1
            with QSignalBlocker(bar):
                bar.setRange(0, max(self.rows.count - len(tops), cut_off))
                bar.setPageStep(len(tops))
                bar.setValue(first)
            bar.setEnabled(bar.maximum() > 0)
        if message := self.message(self.current):
            self.setAccessibleDescription(message.spoken)
        self.viewport().update()
