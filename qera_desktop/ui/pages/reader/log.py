"""A log as a table that sorts by any column, with the current row's own text beneath it."""

from collections.abc import Callable, Sequence
from functools import partial
from html import escape

from PySide6.QtCore import QAbstractTableModel, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QContextMenuEvent, QKeySequence, QResizeEvent, QShortcut, QShowEvent
from PySide6.QtWidgets import QWidget

from qera_desktop.library.browse.listing import Order
from qera_desktop.text.plurals import dotted
from qera_desktop.ui.pages.reader.commands import copy, offer_copy, show_menu
from qera_desktop.ui.pages.reader.excerpt import excerpt
from qera_desktop.ui.pages.reader.headings import Heading
from qera_desktop.ui.pages.reader.locations import ReaderContent
from qera_desktop.ui.pages.reader.rows import Rows, ScrollPosition
from qera_desktop.ui.widgets.basic import ENTER_KEYS, Line, button, tooltip
from qera_desktop.ui.widgets.layouts import column, frame, row, scrolling
from qera_desktop.ui.widgets.rich_text import RichText
from qera_desktop.ui.widgets.table import ROOT, Index, Table, alignment

_WIDEST_LINES = 19
"""The widest that a column is made, in heights of a line."""
_ENDS = {False: "lowest first", True: "highest first"}
_SURROUNDINGS = "Show among all rows"


class Log(QWidget):
    jumped = Signal(int)
    """The id of a record that is wanted in its surroundings."""
    sorted = Signal(object)
    """An Order, or None for the source's own."""

    def __init__(self, rows: Rows, reading: ReaderContent, spot: ScrollPosition | None) -> None:
        super().__init__()
        self.rows, self._reading, self._order = rows, reading, reading.listing.order
        rows.setParent(self)
        self._spot = spot or ScrollPosition(reading.start, reading.start)
        self._centred = spot is None and reading.mark is not None
        self._sample = [each.record for page in reading.pages.values() for each in page]
        self._headings = reading.headings
        self.table = table = Table("Rows. Space sorts by the current column")
        table.setModel(_Cells(rows, self._headings, self._order, self))
        header = table.horizontalHeader()
        header.setStretchLastSection(not self._headings[-1].numeric)
        header.setSectionsClickable(True)
        header.setCursor(Qt.CursorShape.PointingHandCursor)
        header.sectionClicked.connect(self._sort_by)
        if self._order:
            name = next((heading.name for heading in self._headings if heading.key == self._order.by), "a column")
            table.setAccessibleDescription(f"Sorted by {name}, {_ENDS[self._order.descending]}")

        self._place, self.written = Line(look="label"), RichText("The row as written")
        way_out = [] if reading.is_whole else [button(_SURROUNDINGS, self._jump, "link")]
        texts = column(row(self._place, None, *way_out), self.written, None, spacing=2, margins=(14, 6, 10, 8))
        below = scrolling(texts)
        below.setFixedHeight(self.fontMetrics().height() * 4 + 12)
        self.setLayout(layout := column(column(table, margins=(6, 0, 0, 0)), frame(column(below), "foot"), spacing=0))
        layout.setStretch(0, 1)
        self.setFocusProxy(table)

        offer_copy(table, self._row_text)
        self._on_key(Qt.Key.Key_Space, lambda: self._sort_by(table.currentIndex().column()))
        for key in ENTER_KEYS:
            self._on_key(key, self._jump)
        table.doubleClicked.connect(self._jump)
        table.selectionModel().currentChanged.connect(self._show_written)
        rows.loaded.connect(self._show_written)
        current = min(self._spot.current, rows.count - 1), min(self._spot.column, len(self._headings) - 1)
        table.setCurrentIndex(table.model().index(*current))

    def spot(self) -> ScrollPosition:
        current = self.table.currentIndex()
        return ScrollPosition(
            max(0, self.table.rowAt(0)), current.row(), self.table.horizontalScrollBar().value(), current.column()
        )

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            QTimer.singleShot(0, self, self._enter)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_columns()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        index = self.table.currentIndex()
        heading = self._headings[index.column()]
        actions: dict[str, Callable[[], object]] = {} if self._reading.is_whole else {_SURROUNDINGS: self._jump}
        actions |= {"Copy the row": partial(copy, self._row_text()), "Copy the cell": partial(copy, index.data())}
        for descending, name in _ENDS.items():
            actions[f"Sort by {heading.name}, {name}"] = partial(self.sorted.emit, Order(heading.key, descending))
        if self._order:
            actions["Back to the source's order"] = partial(self.sorted.emit, None)
        show_menu(self, event, actions)

    def _on_key(self, key: Qt.Key, act: Callable[[], object]) -> None:
        shortcut = QShortcut(QKeySequence(key), self.table)
        shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)
        shortcut.activated.connect(act)

    def _enter(self) -> None:
        """Only once the table has its size."""
        if self._centred:
            self.table.scrollTo(self.table.currentIndex(), Table.ScrollHint.PositionAtCenter)
        else:
            self.table.scrollTo(self.table.model().index(self._reading.start, 0), Table.ScrollHint.PositionAtTop)
        self.table.horizontalScrollBar().setValue(self._spot.offset)

    def _sort_by(self, column: int) -> None:
        """Lowest first, then highest first, then as the source has them."""
        key = self._headings[column].key
        if self._order is None or self._order.by != key:
            self.sorted.emit(Order(key))
        else:
            self.sorted.emit(None if self._order.descending else Order(key, descending=True))

    def _jump(self) -> None:
        if not self._reading.is_whole and (current := self.rows.at(self.table.currentIndex().row())):
            self.jumped.emit(current.record.id)

    def _row_text(self) -> str:
        current = self.rows.at(self.table.currentIndex().row())
        return current.record.text if current else ""

    def _fit_columns(self) -> None:
        """From the pages at hand: the table's own fitting would ask for others."""
        widths, metrics = [], self.fontMetrics()
        for heading in self._headings:
            longest = max((heading.cell(record) for record in self._sample), key=len, default="")
            width = max(metrics.horizontalAdvance(longest), metrics.horizontalAdvance(heading.name) + 10)
            widths.append(min(width + 34, _WIDEST_LINES * metrics.height()))
        spare = max(0, self.width() - 24 - sum(widths)) // len(widths)
        for at, width in enumerate(widths):
            self.table.setColumnWidth(at, width + spare)

    def _show_written(self) -> None:
        at, mark = self.table.currentIndex().row(), self._reading.mark
        if current := self.rows.at(at):
            pieces = excerpt(current.record.text, mark.spans if mark and mark.row == at else ())
            html = (
                f'<b class="marked">{escape(each.text)}</b>' if each.marked else escape(each.text) for each in pieces
            )
            self._place.setText(dotted("As written", current.record.place))
            self.written.show_html(f'<div class="written">{"".join(html)}</div>')


class _Cells(QAbstractTableModel):
    def __init__(self, rows: Rows, headings: Sequence[Heading], order: Order | None, parent: QObject) -> None:
        super().__init__(parent)
        self._rows, self._headings, self._order = rows, headings, order
        rows.loaded.connect(self._arrived)

    def rowCount(self, parent: Index = ROOT) -> int:
        return self._rows.count

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self._headings)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        heading = self._headings[index.column()]
        if role == Qt.ItemDataRole.DisplayRole:
            row = self._rows.at(index.row())
            return heading.cell(row.record) if row else ""
        return alignment(heading.numeric) if role == Qt.ItemDataRole.TextAlignmentRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if orientation != Qt.Orientation.Horizontal:
            return None
        if role == Qt.ItemDataRole.DisplayRole:
            name, order = self._headings[section].name, self._order
            return (
                f"{name} {'↓' if order.descending else '↑'}"
                if order and order.by == self._headings[section].key
                else name
            )
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(f"Sort by {self._headings[section].name}")
        return alignment(self._headings[section].numeric) if role == Qt.ItemDataRole.TextAlignmentRole else None

    def _arrived(self, first: int, last: int) -> None:
        self.dataChanged.emit(self.index(first, 0), self.index(last, len(self._headings) - 1))
