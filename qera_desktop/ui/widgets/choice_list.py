"""Lists to choose one or several of any number of names from."""

from collections.abc import Callable, Collection, Sequence

from msgspec import Struct
from PySide6.QtCore import QAbstractListModel, QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QFrame, QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from qera_desktop.text.plurals import counted, dotted
from qera_desktop.ui.dialogs.basic import Dialog
from qera_desktop.ui.shell.theme import SMALL, colors, scaled
from qera_desktop.ui.widgets.basic import ENTER_KEYS, SearchField, Text
from qera_desktop.ui.widgets.formatting import shortened
from qera_desktop.ui.widgets.layouts import column
from qera_desktop.ui.widgets.painting import paint_box, paint_line, paint_tick
from qera_desktop.ui.widgets.table import ROOT, Index

_VISIBLE_ROWS = 9


class Choice(Struct, frozen=True, gc=False):
    name: str
    records: int


class ChoiceList(QListView):
    """With `ticked`, choosing a row ticks it. Its `field` narrows it by name."""

    chosen = Signal(int)
    """The place among all the choices."""

    def __init__(self, name: str, choices: Sequence[Choice], ticked: set[str] | None = None) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setProperty("look", "bare")
        self.setUniformItemSizes(True)
        self.setLayoutMode(QListView.LayoutMode.Batched)
        self.setMouseTracking(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._rows = _Rows(choices, ticked, self)
        self.setModel(self._rows)
        self.setItemDelegate(_Painter(self))
        self.setFixedHeight(_row_height(self) * min(len(choices), _VISIBLE_ROWS) + 2)
        self.field = SearchField(f"Find in {name.lower()}", "Type to find")
        self.field.textChanged.connect(self._rows.narrow)
        self.field.entered.connect(self._enter)
        self.clicked.connect(self._choose)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        ticking = self._rows.ticked is not None
        if event.key() == Qt.Key.Key_Space or (event.key() in ENTER_KEYS and not ticking):
            self._choose(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        self.field.setFocus()
        self.field.insert(search)

    def _enter(self) -> None:
        self.setFocus()
        self.setCurrentIndex(self._rows.index(0))
        if len(self._rows.shown) == 1 and self._rows.ticked is None:
            self._choose(self.currentIndex())

    def _choose(self, index: Index) -> None:
        if index.isValid():
            at = self._rows.shown[index.row()]
            if self._rows.ticked is not None:
                self._rows.ticked ^= {self._rows.choices[at].name}
                self._rows.dataChanged.emit(index, index)
            self.chosen.emit(at)


def choose_one(under: QWidget, name: str, choices: Sequence[Choice], chosen: Callable[[int], object]) -> None:
    """Opens a list below a widget. `chosen` gets the place of the choice."""
    popup, names = QFrame(under.window(), Qt.WindowType.Popup), ChoiceList(name, choices)
    popup.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    popup.setProperty("look", "popup")
    popup.setLayout(column(names.field, names, spacing=6, margins=6))
    names.chosen.connect(lambda at: popup.close() and chosen(at))
    popup.resize(under.fontMetrics().height() * 18, popup.sizeHint().height())
    corner, screen = under.mapToGlobal(QPoint(0, under.height() + 4)), under.screen().availableGeometry()
    popup.move(min(corner.x(), screen.right() - popup.width()), min(corner.y(), screen.bottom() - popup.height()))
    popup.show()
    names.field.setFocus()


def choose_name(under: QWidget, name: str, counts: dict[str, int], chosen: Callable[[str], object]) -> None:
    choices = [Choice(*each) for each in counts.items()]
    choose_one(under, name, choices, lambda at: chosen(choices[at].name))


def choose_threads(
    parent: QWidget, counts: dict[str, int], before: Collection[str], chosen: Callable[[tuple[str, ...] | None], object]
) -> None:
    ticked = set(before) & counts.keys()
    threads = ChoiceList("Threads", [Choice(*each) for each in counts.items()], ticked)
    remark = Text("Everything outside the ticked threads is left out, in the other sources too.", "muted")
    dialog = Dialog(parent, "Ask about these threads only", threads.field, threads, remark)
    threads.field.setFocus()
    dialog.offer("All threads", lambda: chosen(None))
    dialog.offer("Cancel")
    use = dialog.offer("Use these threads", lambda: chosen(tuple(sorted(ticked))), default=True)
    use.setEnabled(bool(ticked))
    threads.chosen.connect(lambda: use.setEnabled(bool(ticked)))
    dialog.open()


def _row_height(view: QWidget) -> int:
    return view.fontMetrics().height() + 12


class _Rows(QAbstractListModel):
    def __init__(self, choices: Sequence[Choice], ticked: set[str] | None, parent: QWidget) -> None:
        super().__init__(parent)
        self.choices, self.ticked = choices, ticked
        self.shown: Sequence[int] = range(len(choices))

    def narrow(self, text: str) -> None:
        self.beginResetModel()
        wanted = text.strip().casefold()
        self.shown = [at for at, choice in enumerate(self.choices) if wanted in choice.name.casefold()]
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.shown)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        choice = self.choices[self.shown[index.row()]]
        match role:
            case Qt.ItemDataRole.DisplayRole:
                return shortened(choice.name, 200)
            case Qt.ItemDataRole.UserRole:
                return f"{choice.records:,}"
            case Qt.ItemDataRole.AccessibleTextRole:
                return dotted(shortened(choice.name, 200), counted(choice.records, "record"))
            case Qt.ItemDataRole.CheckStateRole if self.ticked is not None:
                return Qt.CheckState.Checked if choice.name in self.ticked else Qt.CheckState.Unchecked
        return None


class _Painter(QStyledItemDelegate):
    def __init__(self, view: ChoiceList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, _row_height(self._view))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        theme, state, area = colors(), QStyle.StateFlag, QRectF(option.rect)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if option.state & (state.State_MouseOver | state.State_HasFocus):
            paint_box(painter, area, 6, theme.tint if option.state & state.State_HasFocus else theme.hover)
        area.adjust(8, 0, -8, 0)
        if (tick := index.data(Qt.ItemDataRole.CheckStateRole)) is not None:
            box = QRect(option.rect.left() + 8, option.rect.center().y() - 7, 16, 16)
            paint_tick(painter, box, Qt.CheckState(tick) == Qt.CheckState.Checked)
            area.adjust(24, 0, 0, 0)
        count = index.data(Qt.ItemDataRole.UserRole)
        taken = paint_line(painter, area, count, scaled(option.font, SMALL), theme.muted, Qt.AlignmentFlag.AlignRight)
        paint_line(painter, area.adjusted(0, 0, -taken - 10, 0), index.data(), option.font, theme.text)
        painter.restore()
