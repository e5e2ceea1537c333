"""A grouped tally as a small chart and a table. Choosing a group in either opens its rows."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QObject, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QSizePolicy, QWidget

from qera_desktop.library.tallies.query import Group
from qera_desktop.ui.shell.theme import SMALL, colors, scaled
from qera_desktop.ui.widgets.basic import ENTER_KEYS, tooltip
from qera_desktop.ui.widgets.table import ROOT, Index, Table, alignment

_VISIBLE_ROWS = 8


class Chart(QWidget):
    """A column for each group, from a zero line."""

    def __init__(self, groups: Sequence[Group], chosen: Callable[[str], object]) -> None:
        super().__init__()
        self._groups, self._chosen = groups, chosen
        self._values = [float(group.value or 0) for group in groups]
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName(f"Chart of the {len(groups)} groups in the table below")

    def sizeHint(self) -> QSize:
        return QSize(200, 6 * self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, step = colors(), self.width() / len(self._groups)
        high, low = max(0, *self._values), min(0, *self._values)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(scaled(self.font(), SMALL * SMALL))
            floor = self.height() - painter.fontMetrics().height() - 3
            scale = (floor - 4) / (high - low or 1)
            zero, width = 4 + high * scale, max(1.0, min(step * 0.72, 34))
            painter.fillRect(QRectF(0, round(zero), self.width(), 1), QColor(theme.edge))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.accent))
            for at, value in enumerate(self._values):
                painter.drawRoundedRect(
                    QRectF((at + 0.5) * step - width / 2, zero, width, -value * scale).normalized(), 2, 2
                )
            painter.setPen(QColor(theme.muted))
            self._paint_labels(painter, QRectF(0, floor + 3, self.width(), self.height() - floor - 3))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        group = self._under(event)
        self.setToolTip(tooltip(f"{group.label}: {group.figure}"))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.rect().contains(event.position().toPoint()):
            self._chosen(self._under(event).label)

    def _paint_labels(self, painter: QPainter, area: QRectF) -> None:
        """Names every column where there is room, and otherwise the two ends."""
        align = Qt.AlignmentFlag
        if area.width() / len(self._groups) >= 4.5 * painter.fontMetrics().averageCharWidth():
            labels = [(group.label, align.AlignHCenter) for group in self._groups]
        else:
            labels = [(self._groups[0].label, align.AlignLeft), (self._groups[-1].label, align.AlignRight)]
        step = area.width() / len(labels)
        for at, (label, side) in enumerate(labels):
            text = painter.fontMetrics().elidedText(label, Qt.TextElideMode.ElideRight, int(step) - 2)
            painter.drawText(QRectF(at * step, area.top(), step, area.height()), side, text)

    def _under(self, event: QMouseEvent) -> Group:
        at = int(event.position().x() / self.width() * len(self._groups))
        return self._groups[max(0, min(at, len(self._groups) - 1))]


class GroupTable(Table):
    def __init__(self, groups: Sequence[Group], chosen: Callable[[str], object]) -> None:
        super().__init__("Groups. Enter opens a group's rows")
        self._groups, self._chosen = groups, chosen
        self.setModel(_Groups(groups, self))
        self.setSelectionMode(Table.SelectionMode.NoSelection)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        header = self.horizontalHeader()
        header.setResizeContentsPrecision(100)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.clicked.connect(self._choose)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Polish, QEvent.Type.FontChange) and self.model() is not None:
            height = self.fontMetrics().height() + 12
            self.verticalHeader().setDefaultSectionSize(height)
            self.horizontalHeader().setFixedHeight(height)
            self.setFixedHeight(height * (min(len(self._groups), _VISIBLE_ROWS) + 1))
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS and self.currentIndex().isValid():
            self._choose(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _choose(self, index: QModelIndex) -> None:
        self._chosen(self._groups[index.row()].label)


class _Groups(QAbstractTableModel):
    def __init__(self, groups: Sequence[Group], parent: QObject) -> None:
        super().__init__(parent)
        self._groups = groups

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self._groups)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 3

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        group = self._groups[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return (group.label, group.figure, f"{group.rows:,}")[index.column()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(f"{group.label}: {group.figure}")
        return alignment(index.column() > 0) if role == Qt.ItemDataRole.TextAlignmentRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole:
            return ("Group", "Figure", "Rows")[section]
        return alignment(section > 0) if role == Qt.ItemDataRole.TextAlignmentRole else None
