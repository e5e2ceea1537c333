"""The middle of the window: one page at a time, and the way back through those that came before."""

from collections import deque
from collections.abc import Callable

from msgspec import Struct
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget
from shiboken6 import isValid

_REMEMBERED = 100

Bookmark = Callable[[], object]
"""Makes a page show again what it showed when the bookmark was taken."""


class _Visit(Struct, frozen=True):
    page: QWidget
    bookmark: Bookmark | None
    focus: QWidget | None


class Pages(QStackedWidget):
    """Every way back ends at `home`, where `entry` takes the focus unless something else had it."""

    shown = Signal(QWidget)

    def __init__(self, home: QWidget, entry: QWidget) -> None:
        super().__init__()
        self._home, self._entry = home, entry
        self._bookmarks: dict[QWidget, Callable[[], Bookmark | None]] = {}
        self._back: deque[_Visit] = deque(maxlen=_REMEMBERED)
        self._forward: list[_Visit] = []
        self.addWidget(home)

    @property
    def at_home(self) -> bool:
        return self.currentWidget() is self._home

    @property
    def can_go_forward(self) -> bool:
        return bool(self._forward)

    def add(self, page: QWidget, bookmark: Callable[[], Bookmark | None] | None = None) -> None:
        """`bookmark` is for a page that shows one thing after another, each of which Back should return to."""
        self.addWidget(page)
        if bookmark:
            self._bookmarks[page] = bookmark

    def open(self, page: QWidget) -> None:
        """To be called while the page still shows what the user is leaving."""
        self._forward.clear()
        if page is self._home:
            self._back.clear()
        elif (here := self._here()).page is not page or here.bookmark:
            self._back.append(here)
        self._show(page)

    def go_back(self) -> None:
        if not self.at_home:
            self._forward.append(self._here())
            self._return_to(self._back.pop() if self._back else _Visit(self._home, None, None))

    def go_forward(self) -> None:
        if self._forward:
            self._back.append(self._here())
            self._return_to(self._forward.pop())

    def _here(self) -> _Visit:
        page = self.currentWidget() or self._home
        return _Visit(page, self._bookmarks[page]() if page in self._bookmarks else None, self.window().focusWidget())

    def _return_to(self, visit: _Visit) -> None:
        if visit.page in self._bookmarks and not visit.bookmark:
            visit = _Visit(self._home, None, None)
        self._show(visit.page)
        if visit.focus and isValid(visit.focus) and visit.focus.isVisible() and not visit.bookmark:
            visit.focus.setFocus()
        else:
            (self._entry if self.at_home else visit.page).setFocus()
        if visit.bookmark:
            visit.bookmark()

    def _show(self, page: QWidget) -> None:
        self.setCurrentWidget(page)
        self.shown.emit(page)
