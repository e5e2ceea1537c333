"""A table of plain text, whose rows are made only when they come into view."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QAbstractTableModel, QItemSelection, QItemSelectionModel, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView

from qera_desktop.ui.widgets.basic import ENTER_KEYS, tooltip
from qera_desktop.ui.widgets.formatting import shortened
from qera_desktop.ui.widgets.table import ROOT, Index, Table, alignment

_LONGEST_CELL = 600


class TextTable(Table):
    entered = Signal()

    def __init__(self, name: str, *headings: str, numbers: int | None = None) -> None:
        """`numbers` is the column that holds counts."""
        super().__init__(name)
        self._rows = _Rows(headings, numbers, self)
        self.setModel(self._rows)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        if numbers is not None:
            self.horizontalHeader().setSectionResizeMode(numbers, QHeaderView.ResizeMode.ResizeToContents)
            self.horizontalHeader().setResizeContentsPrecision(20)

    def show_rows(self, count: int, cells: Callable[[int], Sequence[str]]) -> None:
        self._rows.beginResetModel()
        self._rows.count, self._rows.cells = count, cells
        self._rows.endResetModel()

    def select(self, rows: Sequence[int]) -> None:
        selection, flags, index = QItemSelection(), QItemSelectionModel.SelectionFlag, self._rows.index
        # Qt is slow with thousands of ranges, so neighbours share one.
        chosen = set(rows)
        starts, ends = (sorted(at for at in chosen if at + step not in chosen) for step in (-1, 1))
        for start, end in zip(starts, ends, strict=True):
            selection.select(index(start, 0), index(end, self._rows.columnCount() - 1))
        if rows:
            self.selectionModel().setCurrentIndex(index(rows[0], 0), flags.NoUpdate)
        self.selectionModel().select(selection, flags.ClearAndSelect)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS:
            self.entered.emit()
        else:
            super().keyPressEvent(event)


class _Rows(QAbstractTableModel):
    def __init__(self, headings: Sequence[str], numbers: int | None, parent: QObject) -> None:
        super().__init__(parent)
        self._headings, self._numbers = headings, numbers
        self.count = 0
        self.cells: Callable[[int], Sequence[str]] = lambda at: ()

    def rowCount(self, parent: Index = ROOT) -> int:
        return self.count

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self._headings)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return alignment(index.column() == self._numbers)
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return None
        text = shortened(self.cells(index.row())[index.column()], _LONGEST_CELL)
        return tooltip(text) if text and role == Qt.ItemDataRole.ToolTipRole else text

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if orientation != Qt.Orientation.Horizontal:
            return None
        by_role: dict[int, object] = {
            Qt.ItemDataRole.DisplayRole: self._headings[section],
            Qt.ItemDataRole.TextAlignmentRole: alignment(section == self._numbers),
        }
        return by_role.get(role)
