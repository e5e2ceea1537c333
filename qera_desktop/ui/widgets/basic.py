"""The small widgets that every screen is made of. Text given to them is shown as written, never as markup."""

import re
from collections.abc import Callable
from html import escape

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QBoxLayout,
    QFrame,
    QLabel,
    QLayout,
    QLineEdit,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QStyle,
    QStyleOption,
    QWidget,
)

from qera_desktop.text.plurals import DOT
from qera_desktop.ui.shell.theme import icon
from qera_desktop.ui.widgets.layouts import Item, column, frame, row
from qera_desktop.ui.widgets.text_direction import kept_apart

ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
SCROLLING_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
_LONGEST_SEARCH = 500
_UNBROKEN = re.compile(r"[!-~]{24}(?=[!-~]{4})")


class Text(QLabel):
    """Wrapping plain text."""

    def __init__(self, text: str = "", look: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(True)
        self.setMinimumWidth(1)
        self.setProperty("look", look)
        self.setText(text)

    def setText(self, text: str) -> None:
        # A label wraps only between words, and would cut off a long address.
        text = _UNBROKEN.sub("\\g<0>\u200b", text)
        super().setText(kept_apart(text) if DOT in text else text)


class Line(QLabel):
    """One line of plain text, which ends in an ellipsis where there is no room."""

    def __init__(self, text: str = "", look: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setMinimumWidth(1)
        self.setProperty("look", look)
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText(" ".join(text.split()))

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        fits = self.sizeHint().width() <= self.width()
        shown = (
            self.text()
            if fits
            else self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width())
        )
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), kept_apart(shown))


class Pressable(QAbstractButton):
    """A button that holds other widgets."""

    def __init__(self, layout: QLayout, name: str, pressed: Callable[[], object], look: str = "card") -> None:
        super().__init__()
        self.setLayout(layout)
        self.setProperty("look", look)
        self.setAccessibleName(name)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus if look == "plain" else Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        self.clicked.connect(lambda: pressed())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS:
            self.click()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOption()
        option.initFrom(self)
        with QPainter(self) as painter:
            self.style().drawPrimitive(QStyle.PrimitiveElement.PE_Widget, option, painter, self)


class Activity(QFrame):
    """What is under way and how far it has come."""

    def __init__(self, cancel: Callable[[], object] | None = None) -> None:
        super().__init__()
        self._what, self._share, self._bar = Line(look="note"), Line(look="small"), QProgressBar()
        self._share.setMinimumWidth(0)
        self._bar.setTextVisible(False)
        ending = [button("Cancel", cancel, "link")] if cancel else []
        self.setLayout(column(row(self._what, None, self._share, *ending, spacing=4), self._bar, spacing=4))

    def report(self, what: str, done: int = 0, total: int = 0) -> None:
        """A `total` of 0 means that the amount of work is unknown."""
        percent = min(100, 100 * done // total) if total else 0
        self._what.setText(what)
        self._share.setText(f"{percent}%" if total else "")
        self._bar.setAccessibleName(what)
        self._bar.setRange(0, 100 if total else 0)
        self._bar.setValue(percent)
        self.show()


class Heading(QWidget):
    """The head of a page that is opened over the conversation."""

    def __init__(self, back: Callable[[], object], close: Callable[[], object], *beside: QWidget) -> None:
        super().__init__()
        self._title, self._detail = Line(look="strong"), Line(look="small")
        self.back = icon_button("back", "Back", back)
        self.leave = icon_button("close", "Back to the conversation", close)
        strip = bar(self.back, column(None, self._title, self._detail, None, spacing=0), None, *beside, self.leave)
        for each in beside:
            each.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.setLayout(column(strip))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def show_title(self, title: str, detail: str) -> None:
        self._title.setText(title)
        self._title.setToolTip(tooltip(title))
        self.show_detail(detail)

    def show_detail(self, detail: str) -> None:
        self._detail.setText(detail)
        self._detail.setVisible(bool(detail))
        self._detail.setToolTip(tooltip(detail))


class SearchField(QLineEdit):
    """Narrows a list as the user types. Down and Enter go on into that list."""

    entered = Signal()

    def __init__(self, name: str, placeholder: str = "") -> None:
        super().__init__()
        self.setProperty("look", "search")
        self.setAccessibleName(name)
        self.setPlaceholderText(placeholder or name)
        self.setAcceptDrops(False)
        self.setTextMargins(24, 0, 0, 0)
        self.setMaxLength(_LONGEST_SEARCH)
        self._clear = self.addAction(icon("close"), QLineEdit.ActionPosition.TrailingPosition)
        self._clear.setVisible(False)
        self._clear.triggered.connect(self.clear)
        self.textChanged.connect(lambda text: self._clear.setVisible(bool(text)))
        self.findChildren(QAbstractButton)[0].setAccessibleName("Clear")

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            icon("search").paint(painter, 8, (self.height() - 16) // 2, 16, 16)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (*ENTER_KEYS, Qt.Key.Key_Down):
            self.entered.emit()
        else:
            super().keyPressEvent(event)


class _Picture(QLabel):
    """At least as tall as a line of text, so that it stands level with one."""

    def sizeHint(self) -> QSize:
        return super().sizeHint().expandedTo(QSize(0, self.fontMetrics().height()))


def tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is markup, so it is always given markup, with the text escaped."""
    return f'<p style="white-space: pre-wrap">{escape(text)}</p>'


def button(text: str, pressed: Callable[[], object], look: str = "", symbol: str = "") -> QPushButton:
    made = QPushButton(text.replace("&", "&&"))
    made.setProperty("look", look)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setAutoDefault(True)  # Enter presses it while it has the focus.
    made.setCursor(Qt.CursorShape.PointingHandCursor)
    made.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    if symbol:
        made.setIcon(icon(symbol))
    made.clicked.connect(lambda: pressed())
    return made


def icon_button(symbol: str, name: str, pressed: Callable[[], object]) -> QPushButton:
    made = button("", pressed, "quiet", symbol)
    made.setIconSize(QSize(18, 18))
    made.setAccessibleName(name)
    made.setToolTip(tooltip(name))
    return made


def picture(symbol: str, size: int = 16) -> QLabel:
    made = _Picture()
    made.setPixmap(icon(symbol).pixmap(size, size))
    made.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    return made


def badge(text: str) -> QLabel:
    made = QLabel(text)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setProperty("look", "badge")
    made.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    return made


def beside(mark: str | QWidget, *items: Item, spacing: int = 2) -> QBoxLayout:
    """Items under one another, with an icon or another mark at the first one's side."""
    mark = picture(mark) if isinstance(mark, str) else mark
    made = row(mark, column(*items, spacing=spacing))
    made.setAlignment(mark, Qt.AlignmentFlag.AlignTop)
    made.setStretch(1, 1)
    return made


def bar(*items: Item) -> QFrame:
    """The strip at the head of a column. All have one height, so that they line up across the window."""
    return frame(row(*items, margins=(14, 0, 10, 0)), "bar")


def nothing(symbol: str, heading: str, advice: str) -> QFrame:
    """Fills a page that has nothing to list."""
    texts = Text(heading, "title"), Text(advice, "muted")
    for text in texts:
        text.setAlignment(Qt.AlignmentFlag.AlignHCenter)
    return frame(column(None, row(None, picture(symbol, 36), None), *texts, None, None, margins=32))


def set_active(widget: QWidget, active: bool) -> None:
    if bool(widget.property("active")) != active:
        widget.setProperty("active", active)
        widget.style().polish(widget)
        widget.update()


def set_primary(action: QPushButton, primary: bool) -> None:
    if action.property("look") != (look := "primary" if primary else ""):
        action.setProperty("look", look)
        action.style().unpolish(action)
        action.style().polish(action)
