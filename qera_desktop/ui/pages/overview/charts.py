"""Charts whose every bar opens its records, by a click or by the arrow keys and Enter."""

from collections.abc import Sequence
from itertools import count
from math import ceil

from msgspec import Struct
from PySide6.QtCore import QEvent, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QFont, QFontMetricsF, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from qera_desktop.library.browse.listing import Selection
from qera_desktop.ui.shell.theme import SMALL, SenderColors, colors, scaled
from qera_desktop.ui.widgets.basic import ENTER_KEYS
from qera_desktop.ui.widgets.painting import paint_box, paint_line

_RIGHT, _CENTRE = Qt.AlignmentFlag.AlignRight, Qt.AlignmentFlag.AlignHCenter
_KEYS = Qt.Key


class Bar(Struct, frozen=True):
    label: str
    records: int
    figure: str
    """The count in words."""
    selection: Selection
    tick: str = ""
    """What the axis says under it, if there is room."""


class Chart(QWidget):
    opened = Signal(Selection)

    def __init__(self, name: str, bars: Sequence[Bar]) -> None:
        super().__init__()
        self.bars = bars
        self.current = max(range(len(bars)), key=lambda at: bars[at].records)
        self._hovered: int | None = None
        self._by_keys = False
        self.setAccessibleName(f"{name}: chart of {len(bars)} bars. The arrow keys choose one, and Enter opens it")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setMouseTracking(True)
        self._go_to(self.current)

    @property
    def pointed(self) -> int | None:
        """The bar whose figure is shown."""
        if self._hovered is not None:
            return self._hovered
        return self.current if self.hasFocus() and self._by_keys else None

    def slot(self, at: int) -> QRectF:
        """The area that belongs to a bar, however short the bar is."""
        raise NotImplementedError

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hovered = at = self._under(event)
        opens = at is not None and self.bars[at].records
        self.setCursor(Qt.CursorShape.PointingHandCursor if opens else Qt.CursorShape.ArrowCursor)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (at := self._under(event)) is not None:
            self._by_keys = False
            self._go_to(at)
            self._open()

    def leaveEvent(self, event: QEvent) -> None:
        self._hovered = None
        self.update()

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._by_keys |= event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        far = len(self.bars)
        steps: dict[int, int] = {_KEYS.Key_Left: -1, _KEYS.Key_Up: -1, _KEYS.Key_Right: 1, _KEYS.Key_Down: 1}
        steps |= {_KEYS.Key_Home: -far, _KEYS.Key_End: far}
        if event.key() in steps:
            self._by_keys, self._hovered = True, None
            self._go_to(max(0, min(far - 1, self.current + steps[event.key()])))
        elif event.key() in (*ENTER_KEYS, _KEYS.Key_Space):
            self._open()
        else:
            event.ignore()

    def _go_to(self, at: int) -> None:
        self.current = at
        self.setAccessibleDescription(f"{self.bars[at].label}: {self.bars[at].figure}")
        self.update()

    def _open(self) -> None:
        if self.bars[self.current].records:
            self.opened.emit(self.bars[self.current].selection)

    def _under(self, event: QMouseEvent) -> int | None:
        return next((at for at in range(len(self.bars)) if self.slot(at).contains(event.position())), None)


class Columns(Chart):
    """Periods side by side, over an axis of time."""

    def __init__(self, name: str, bars: Sequence[Bar]) -> None:
        super().__init__(name, bars)
        highest = bars[self.current].records
        halves = (step * 10**power for power in count() for step in (1, 2, 3, 4, 5, 6, 8))
        self._ceiling = 2 * next(half for half in halves if 2 * half >= highest)

    def sizeHint(self) -> QSize:
        return QSize(200, self.fontMetrics().height() * 9)

    def slot(self, at: int) -> QRectF:
        plot = self._plot()
        step = plot.width() / len(self.bars)
        return QRectF(plot.left() + at * step, plot.top(), step, plot.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, plot, small, line = colors(), self._plot(), scaled(self.font(), SMALL), self.fontMetrics().height()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.pointed is not None:
                paint_box(painter, self.slot(self.pointed), 3, theme.hover)
            for half in range(3):
                y = round(plot.bottom() - plot.height() * half / 2)
                painter.fillRect(QRectF(plot.left(), y, plot.width(), 1), QColor(theme.line if half else theme.edge))
                area = QRectF(0, y - line / 2, plot.left() - 8, line)
                paint_line(painter, area, f"{self._ceiling * half // 2:,}", small, theme.muted, _RIGHT)
            for at, bar in enumerate(self.bars):
                slot = self.slot(at)
                width = max(1.0, min(slot.width() * 0.74, 2.6 * line))
                height = max(2, plot.height() * bar.records / self._ceiling) if bar.records else 0
                area = QRectF(slot.center().x() - width / 2, plot.bottom() - height, width, height)
                paint_box(painter, area, min(3, width / 3), theme.link if at == self.pointed else theme.accent)
            self._paint_ticks(painter, small)
            if self.pointed is not None:
                self._paint_figure(painter, small, self.pointed)

    def _plot(self) -> QRectF:
        line = self.fontMetrics().height()
        left = ceil(QFontMetricsF(scaled(self.font(), SMALL)).horizontalAdvance(f"{self._ceiling:,}")) + 10
        return QRectF(left, line + 10, self.width() - left, self.height() - 2 * line - 16)

    def _paint_ticks(self, painter: QPainter, font: QFont) -> None:
        """As many as there is room for, evenly spaced."""
        metrics, named = QFontMetricsF(font), [at for at, bar in enumerate(self.bars) if bar.tick]
        widest = max(metrics.horizontalAdvance(self.bars[at].tick) for at in named)
        apart = self._plot().width() / len(self.bars) * (named[1] - named[0] if len(named) > 1 else 1)
        for at in named[:: ceil((widest + metrics.height()) / max(apart, 1))]:
            slot = self.slot(at)
            area = QRectF(slot.center().x() - widest / 2, slot.bottom() + 5, widest, metrics.height())
            if area.right() <= self.width() + 1:
                paint_line(painter, area, self.bars[at].tick, font, colors().muted, _CENTRE)

    def _paint_figure(self, painter: QPainter, font: QFont, at: int) -> None:
        theme, metrics, text = colors(), QFontMetricsF(font), f"{self.bars[at].label}: {self.bars[at].figure}"
        width = min(self.width(), ceil(metrics.horizontalAdvance(text)) + 16)
        left = max(0, min(self.slot(at).center().x() - width / 2, self.width() - width))
        area = QRectF(round(left), 0, width, ceil(metrics.height()) + 7)
        paint_box(painter, area, 6, theme.text)
        paint_line(painter, area, text, font, theme.page, _CENTRE)


class RankingChart(Chart):
    """Names under one another, the largest first. `total` is what their shares are of."""

    def __init__(self, name: str, bars: Sequence[Bar], total: int, senders: SenderColors | None = None) -> None:
        super().__init__(name, bars)
        self._total, self._senders = total, senders

    def sizeHint(self) -> QSize:
        return QSize(200, round(self.slot(len(self.bars)).top()))

    def slot(self, at: int) -> QRectF:
        height = self.fontMetrics().height() + 10
        return QRectF(0, at * height, self.width(), height)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, metrics, small = colors(), QFontMetricsF(self.font()), scaled(self.font(), SMALL)
        most = self.bars[0].records
        names = min(max(metrics.horizontalAdvance(bar.label) for bar in self.bars) + 4, self.width() * 0.42)
        counts, shares = metrics.horizontalAdvance(f"{most:,}") + 14, metrics.horizontalAdvance("100%") + 8
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for at, bar in enumerate(self.bars):
                slot = self.slot(at)
                if at == self.pointed:
                    paint_box(painter, slot, 6, theme.hover, theme.link if self._hovered is None else None)
                slot.adjust(6, 0, -6, 0)
                paint_line(
                    painter, QRectF(slot.left(), slot.top(), names, slot.height()), bar.label, self.font(), theme.text
                )
                room, thick = slot.width() - names - 10 - counts - shares, round(metrics.height() * 0.5)
                area = QRectF(slot.left() + names + 10, slot.center().y() - thick / 2, room, thick)
                area.setWidth(max(3, room * bar.records / most))
                paint_box(painter, area, 3, self._senders.of(bar.label) if self._senders else theme.accent)
                paint_line(
                    painter, slot.adjusted(0, 0, -shares, 0), f"{bar.records:,}", self.font(), theme.text, _RIGHT
                )
                share = 100 * bar.records / self._total
                paint_line(painter, slot, f"{share:.0f}%" if share >= 1 else "<1%", small, theme.muted, _RIGHT)
