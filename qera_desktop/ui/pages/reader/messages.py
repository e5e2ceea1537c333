"""A chat as the user handles it: selecting and copying text, following replies, and seeing which day it is."""

from functools import partial

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QContextMenuEvent, QFontMetricsF, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip

from qera_desktop.text.plurals import dotted
from qera_desktop.ui.pages.reader.captions import day_of
from qera_desktop.ui.pages.reader.commands import copy, offer_copy, show_menu
from qera_desktop.ui.pages.reader.locations import ReaderContent
from qera_desktop.ui.pages.reader.message import Message, part_of
from qera_desktop.ui.pages.reader.rows import Rows, ScrollPosition
from qera_desktop.ui.pages.reader.scroller import Scroller
from qera_desktop.ui.shell.theme import SMALL, colors, scaled
from qera_desktop.ui.widgets.basic import ENTER_KEYS, tooltip
from qera_desktop.ui.widgets.formatting import moment
from qera_desktop.ui.widgets.painting import paint_box, paint_line, utf16_length

_DAY_SHOWN_MS = 1200
_MOST_SELECTED = 200
"""Messages. They must all be among those that are held."""
_SURROUNDINGS = "Show in the chat"
_CENTRE = Qt.AlignmentFlag.AlignHCenter

_Caret = tuple[int, int]
"""A row, and a place in its text."""


class Messages(Scroller):
    jumped = Signal(int)
    """The id of a record that is wanted in its surroundings."""

    def __init__(self, rows: Rows, reading: ReaderContent, spot: ScrollPosition | None) -> None:
        super().__init__(rows, reading, spot)
        self.setAccessibleName("Messages")
        self.viewport().setMouseTracking(True)
        self.selected_text = ""
        self._from: _Caret | None = None
        self._selection: tuple[_Caret, _Caret] | None = None
        self._hovered: int | None = None
        self._by_keys = False
        self._day = QTimer(self, singleShot=True, interval=_DAY_SHOWN_MS)
        self._day.timeout.connect(self.viewport().update)
        self.scrolled.connect(self._day.start)
        offer_copy(self, self._to_copy)

    def way_out(self, row: int) -> QRectF | None:
        """Where a filtered list offers a message's surroundings, from the top of its row."""
        if self._reading.is_whole or not (message := self.message(row)):
            return None
        metrics, bubble = QFontMetricsF(scaled(self.font(), SMALL)), message.bubble
        area = QRectF(0, 0, round(metrics.horizontalAdvance(_SURROUNDINGS)) + 20, round(metrics.height()) + 8)
        left = bubble.left() - area.width() - 8 if message.is_mine else bubble.right() + 8
        return area.translated(max(4, min(left, self.viewport().width() - area.width() - 4)), bubble.top() + 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, small, tops = colors(), scaled(self.font(), SMALL), self.in_sight()
        current = self.current if self.hasFocus() and self._by_keys else None
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for row, top in tops.items():
                if message := self.message(row):
                    painter.resetTransform()
                    painter.translate(0, round(top))
                    message.paint(painter, row == current, self._selected_in(row, message))
                    if row in (self._hovered, current) and (area := self.way_out(row)):
                        paint_box(painter, area, area.height() / 2, theme.card, theme.edge)
                        paint_line(painter, area, _SURROUNDINGS, small, theme.link, _CENTRE)
            painter.resetTransform()
            if self._day.isActive() and (first := self.message(min(tops))) and not first.divider:
                self._paint_day(painter, dotted(first.record.thread, day_of(first.record)))

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._hovered = None
            self.viewport().update()
        elif isinstance(event, QHelpEvent) and (under := self._under(QPointF(event.pos()))):
            _, message, point = under
            who = "".join(names for area, names in message.reactions if area.contains(point))
            QToolTip.showText(event.globalPos(), tooltip(who) if who else "", self)
            return True
        return super().viewportEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() not in (Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton):
            event.ignore()
        elif under := self._under(event.position()):
            self.current, message, point = under
            self._by_keys = event.button() == Qt.MouseButton.RightButton
            if event.button() == Qt.MouseButton.LeftButton:
                self._from = self.current, message.offset_at(point)
                self._select(self._from)
            self._show()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        y = event.position().y()
        if dragging := self._from and event.buttons() & Qt.MouseButton.LeftButton:
            beyond = y - max(0, min(y, self.viewport().height()))
            if beyond:
                self._scroll(-beyond)
        if not (under := self._under(event.position())):
            return
        row, message, point = under
        if dragging:
            self._select((row, message.offset_at(point)))
        shapes = Qt.CursorShape
        shape = shapes.IBeamCursor if message.bubble.contains(point) else shapes.ArrowCursor
        self.viewport().setCursor(shapes.PointingHandCursor if self._link_at(*under) else shape)
        if row != self._hovered and not self._reading.is_whole:
            self._hovered = row
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        clicked, self._from = self._from and not self.selected_text, None
        if clicked and (under := self._under(event.position())) and (record := self._link_at(*under)):
            self.jumped.emit(record)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (under := self._under(event.position())):
            row, message, point = under
            text, words = message.text, message.text.CursorMode.SkipWords
            end = text.nextCursorPosition(message.offset_at(point), words)
            start = text.previousCursorPosition(end, words)
            self._from = row, start
            self._select((row, start + utf16_length(part_of(text, start, end).rstrip())))
            self._from = None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS:
            if jumps := self._jumps():
                self.jumped.emit(next(iter(jumps.values())))
            return
        before = self.current
        super().keyPressEvent(event)
        if event.isAccepted():
            self._by_keys = True
            if self.current != before:
                self._selection, self.selected_text = None, ""

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if message := self.message(self.current):
            jumps = {name: partial(self.jumped.emit, record) for name, record in self._jumps().items()}
            signed = partial(copy, _signed(message, message.record.text))
            copies = {"Copy": partial(copy, self._to_copy()), "Copy with name and time": signed}
            show_menu(self, event, jumps | copies)

    def _jumps(self) -> dict[str, int]:
        """Where the current message leads. Enter takes the first."""
        if not (row := self.rows.at(self.current)):
            return {}
        surroundings = {} if self._reading.is_whole else {_SURROUNDINGS: row.record.id}
        return surroundings | ({"Go to the message it answers": row.replied_to.id} if row.replied_to else {})

    def _link_at(self, row: int, message: Message, point: QPointF) -> int | None:
        if (area := self.way_out(row)) and area.contains(point):
            return message.record.id
        return message.record.reply_to if message.reply and message.reply.contains(point) else None

    def _under(self, point: QPointF) -> tuple[int, Message, QPointF] | None:
        """The nearest row, its message, and the point from that row's top."""
        tops = self.in_sight()
        row = max((row for row, top in tops.items() if top <= point.y()), default=min(tops))
        message = self.message(row)
        return (row, message, point - QPointF(0, tops[row])) if message else None

    def _select(self, to: _Caret) -> None:
        if self._from is None or abs(to[0] - self._from[0]) > _MOST_SELECTED:
            return
        first, last = self._selection = min(self._from, to), max(self._from, to)
        parts = []
        for row in range(first[0], last[0] + 1):
            if (message := self.message(row)) and (ends := self._selected_in(row, message)):
                parts.append((message, part_of(message.text, *ends)))
        self.selected_text = parts[0][1] if len(parts) == 1 else "\n".join(_signed(*part) for part in parts)
        self.viewport().update()

    def _selected_in(self, row: int, message: Message) -> tuple[int, int] | None:
        if not self._selection or not self._selection[0][0] <= row <= self._selection[1][0]:
            return None
        (first, start), (last, end) = self._selection
        start, end = start if row == first else 0, end if row == last else utf16_length(message.text.text())
        return (start, end) if start < end else None

    def _to_copy(self) -> str:
        row = self.rows.at(self.current)
        return self.selected_text or (row.record.text if row else "")

    def _paint_day(self, painter: QPainter, text: str) -> None:
        theme, font = colors(), scaled(self.font(), SMALL)
        metrics, room = QFontMetricsF(font), self.viewport().width()
        width = min(room - 40, round(metrics.horizontalAdvance(text)) + 24)
        area = QRectF((room - width) // 2, 8, width, round(metrics.height()) + 8)
        if text:
            paint_box(painter, area, area.height() / 2, theme.card, theme.edge)
            paint_line(painter, area.adjusted(10, 0, -10, 0), text, font, theme.text, _CENTRE)


def _signed(message: Message, text: str) -> str:
    who = ", ".join(filter(None, (message.name, moment(message.record.time))))
    return f"{who}: {text}" if who else text
