"""A list whose entries have a name, a second line, a menu and perhaps a tick."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec import Struct
from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QMenu,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from qera_desktop.ui.shell.theme import SMALL, colors, icon, scaled
from qera_desktop.ui.widgets.basic import ENTER_KEYS, tooltip
from qera_desktop.ui.widgets.painting import paint_tick
from qera_desktop.ui.widgets.text_direction import kept_apart

_ID, _DETAIL = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.AccessibleDescriptionRole
_GUTTER = 32
"""The width of the tick on one side of an entry, and of the menu's button on the other."""


class Entry(Struct, frozen=True):
    id: int
    name: str
    detail: str
    ticked: bool | None = None


class EntryList(QListWidget):
    opened = Signal(int)
    toggled = Signal(int)
    rename_wanted = Signal(int)
    removal_wanted = Signal(int)

    def __init__(self, name: str, empty: str, removal: str, most_rows: int | None = None) -> None:
        """With `most_rows`, it is only as tall as its entries, and shorter where there is no room."""
        super().__init__()
        self._most_rows = most_rows
        if most_rows:
            self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.active: int | None = None
        self.more_actions: dict[str, Callable[[int], object]] = {}
        self._empty, self._removal = empty, removal
        self._entries: Sequence[Entry] = ()
        self.setAccessibleName(name)
        self.setItemDelegate(_Painter(self))
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    @property
    def current(self) -> int | None:
        return self._entries[self.currentRow()].id if self.currentRow() >= 0 else None

    @property
    def row_height(self) -> int:
        return self.fontMetrics().height() * 2 + 10

    def sizeHint(self) -> QSize:
        return QSize(100, self.row_height * max(1, min(self.count(), self._most_rows or 2)) + 2)

    def minimumSizeHint(self) -> QSize:
        return QSize(100, self.row_height + 2)

    def show_entries(self, entries: Sequence[Entry]) -> None:
        if entries == self._entries:
            return
        current, before = self.current, self._entries
        self._entries = entries
        self.updateGeometry()
        while self.count() > len(entries):
            self.takeItem(self.count() - 1)
        for at, entry in enumerate(entries):
            if at < len(before) and entry == before[at]:
                continue
            item = self.item(at) or QListWidgetItem(self)
            item.setText(" ".join(entry.name.split()))
            item.setData(_ID, entry.id)
            item.setData(_DETAIL, entry.detail)
            item.setToolTip(tooltip(f"{entry.name}\n{entry.detail}"))
            item.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable)
            if entry.ticked is not None:
                item.setCheckState(Qt.CheckState.Checked if entry.ticked else Qt.CheckState.Unchecked)
            if entry.id == current and at != self.currentRow():
                self.setCurrentRow(at)

    def set_active(self, id: int | None) -> None:
        rows = [at for at, entry in enumerate(self._entries) if entry.id == id]
        if rows and id != self.active:
            self.setCurrentRow(rows[0])
        if (active := id if rows else None) != self.active:
            self.active = active
            self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key
        signals = {key.Key_Space: self.toggled, key.Key_F2: self.rename_wanted}
        signals |= dict.fromkeys(ENTER_KEYS, self.opened)
        signals |= dict.fromkeys((key.Key_Delete, key.Key_Backspace), self.removal_wanted)
        signal = next((signal for each, signal in signals.items() if each == event.key()), None)
        if signal is not None and self.current is not None:
            signal.emit(self.current)
        else:
            super().keyPressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        point = event.position().toPoint()
        if event.button() == Qt.MouseButton.LeftButton and (at := self.indexAt(point).row()) >= 0:
            entry = self._entries[at]
            if point.x() > self.viewport().width() - _GUTTER:
                self._show_menu(entry.id, event.globalPosition().toPoint())
            elif entry.ticked is not None and point.x() < _GUTTER:
                self.toggled.emit(entry.id)
            else:
                self.opened.emit(entry.id)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        if self.current is not None and (not by_mouse or self.indexAt(event.pos()).isValid()):
            self._show_menu(self.current, event.globalPos())

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.count():
            with QPainter(self.viewport()) as painter:
                painter.setFont(scaled(self.font(), SMALL))
                painter.setPen(QColor(colors().muted))
                painter.drawText(self.viewport().rect().adjusted(8, 2, -8, 0), Qt.TextFlag.TextWordWrap, self._empty)

    def _show_menu(self, id: int, point: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        actions = {"Open": self.opened.emit, **self.more_actions, "Rename…": self.rename_wanted.emit}
        for name, act in (actions | {self._removal: self.removal_wanted.emit}).items():
            menu.addAction(name, partial(act, id))
        menu.popup(point)


class _Painter(QStyledItemDelegate):
    def __init__(self, view: EntryList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return QSize(100, self._view.row_height)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        theme, area, state = colors(), option.rect, QStyle.StateFlag
        hovered, focused = bool(option.state & state.State_MouseOver), bool(option.state & state.State_HasFocus)
        active = index.data(_ID) == self._view.active
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(
            QColor(theme.link) if focused and option.state & state.State_KeyboardFocusChange else Qt.PenStyle.NoPen
        )
        painter.setBrush(QColor(theme.tint if active else theme.hover if hovered or focused else "transparent"))
        painter.drawRoundedRect(QRectF(area).adjusted(0.5, 1.5, -0.5, -0.5), 7, 7)
        text = area.adjusted(8, 5, -8, -4)
        if (tick := index.data(Qt.ItemDataRole.CheckStateRole)) is not None:
            box = QRect(area.left() + 8, area.center().y() - 7, 16, 16)
            paint_tick(painter, box, Qt.CheckState(tick) == Qt.CheckState.Checked)
            text.setLeft(area.left() + _GUTTER)
        if hovered or focused:
            icon("more").paint(painter, QRect(area.right() - 24, area.center().y() - 8, 18, 18))
            text.setRight(area.right() - 26)
        for words, font, color, side in (
            (index.data(), option.font, theme.text, Qt.AlignmentFlag.AlignTop),
            (index.data(_DETAIL), scaled(option.font, SMALL), theme.muted, Qt.AlignmentFlag.AlignBottom),
        ):
            painter.setFont(font)
            painter.setPen(QColor(color))
            painter.drawText(
                text,
                side,
                painter.fontMetrics().elidedText(kept_apart(words), Qt.TextElideMode.ElideRight, text.width()),
            )
        painter.restore()
