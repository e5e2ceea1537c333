"""The list of hits: who, where and when, over the words that matched."""

from collections.abc import Sequence

from msgspec import Struct
from PySide6.QtCore import QAbstractListModel, QObject, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QKeyEvent, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from qera_desktop.search import Hit
from qera_desktop.text.plurals import dotted
from qera_desktop.ui.shell.theme import SMALL, SenderColors, colors, scaled
from qera_desktop.ui.widgets.basic import ENTER_KEYS
from qera_desktop.ui.widgets.formatting import moment, shortened
from qera_desktop.ui.widgets.painting import Piece, cut, lay_out, paint_avatar, paint_box, paint_line
from qera_desktop.ui.widgets.table import ROOT, Index

_LEAD, _SNIPPET = 40, 400
_WIDEST_LINES = 50
_ROWS_AHEAD = 5


class Result(Struct, frozen=True):
    hit: Hit
    person: str
    source: str
    most_active: list[str]
    """The people of its source, who decide what colour each has there."""
    by_context: bool
    """It holds none of the words that were typed."""

    @property
    def where(self) -> str:
        why = "Found by context" if self.by_context else ""
        return shortened(dotted(why, self.source if self.person else "", self.hit.record.thread), 200)


def snippet(hit: Hit) -> list[Piece]:
    """The text on one line, from a little before its first match."""
    text, (first, _) = hit.record.text, min(hit.matched, default=(0, 0))
    start = 0
    if first > 2 * _LEAD:
        start = text.find(" ", first - _LEAD, first) + 1 or first - _LEAD // 2
    pieces = [Piece("…" if start else ""), *cut(text, hit.matched, start, start + _SNIPPET)]
    return [Piece(" ".join(f"{piece.text}.".splitlines())[:-1], piece.marked) for piece in pieces]


class Results(QListView):
    opened = Signal(Hit)
    more_wanted = Signal()
    left = Signal()
    """Up was pressed on the first hit."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Search results")
        self.setProperty("look", "bare")
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self._rows = _Rows(self)
        self.setModel(self._rows)
        self.setItemDelegate(_Painter(self))
        self.clicked.connect(self._open)
        self.verticalScrollBar().valueChanged.connect(self._look_ahead)

    @property
    def all(self) -> list[Result]:
        return self._rows.all

    def show_results(self, results: Sequence[Result]) -> None:
        self._rows.beginResetModel()
        self._rows.all = list(results)
        self._rows.endResetModel()
        self.scrollToTop()
        self.setCurrentIndex(self._rows.index(0))

    def extend(self, results: Sequence[Result]) -> None:
        """Adds those that are not there yet. A longer search may rank the first ones differently."""
        known = {each.hit.record.id for each in self.all}
        if new := [each for each in results if each.hit.record.id not in known]:
            self._rows.beginInsertRows(ROOT, len(self.all), len(self.all) + len(new) - 1)
            self._rows.all += new
            self._rows.endInsertRows()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS:
            self._open(self.currentIndex())
        elif event.key() == Qt.Key.Key_Up and self.currentIndex().row() == 0:
            self.left.emit()
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Does nothing: every hit starts with a name."""

    def _open(self, index: Index) -> None:
        if index.isValid():
            self.opened.emit(self.all[index.row()].hit)

    def _look_ahead(self, value: int) -> None:
        if value and value >= self.verticalScrollBar().maximum() - _ROWS_AHEAD * self.sizeHintForRow(0):
            self.more_wanted.emit()


class _Rows(QAbstractListModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.all: list[Result] = []

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.all)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        result = self.all[index.row()]
        text = "".join(piece.text for piece in snippet(result.hit))
        return dotted(result.person or result.source, text, result.where, moment(result.hit.record.time))


class _Painter(QStyledItemDelegate):
    def __init__(self, view: Results) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, 3 * self._view.fontMetrics().height() + 24)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        theme, state, result, font = colors(), QStyle.StateFlag, self._view.all[index.row()], self._view.font()
        line, small, bold = QFontMetricsF(font).height(), scaled(font, SMALL), scaled(font, 1, QFont.Weight.DemiBold)
        side = max(8, (option.rect.width() - _WIDEST_LINES * line) // 2)
        area = QRectF(option.rect).adjusted(side, 2, -side, -1)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if option.state & state.State_HasFocus:
            paint_box(painter, area, 9, theme.tint, theme.link)
        elif option.state & state.State_MouseOver:
            paint_box(painter, area, 9, theme.bubble)
        name, avatar = shortened(result.person or result.source, 60), round(line * 1.7)
        color = SenderColors(result.most_active).of(result.person) if result.person else QColor(theme.muted)
        paint_avatar(painter, QRectF(area.left() + 8, area.top() + 10, avatar, avatar), name, bold, color)
        area.adjust(avatar + 18, 8, -10, 0)
        head = QRectF(area.left(), area.top(), area.width(), line)
        when = paint_line(
            painter, head, moment(result.hit.record.time), small, theme.muted, Qt.AlignmentFlag.AlignRight
        )
        head.adjust(0, 0, -when - 12, 0)
        head.adjust(paint_line(painter, head, name, bold, color) + 8, 0, 0, 0)
        paint_line(painter, head, result.where, small, theme.muted)
        painter.setPen(QColor(theme.muted if result.by_context else theme.text))
        text = lay_out(snippet(result.hit), font, area.width(), most_lines=2)
        text.draw(painter, QPointF(area.left(), head.bottom() + 2))
        painter.restore()
