"""Where Tab and Escape lead."""

from collections.abc import Callable, Iterator

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLayout, QWidget


def tab_through(after: QWidget, *parts: QWidget | QLayout) -> None:
    """Has Tab go from `after` through the parts, and through a layout as it is laid out, not as it was made."""
    for part in parts:
        for control in _controls(part) if isinstance(part, QLayout) else [part]:
            QWidget.setTabOrder(after, control)
            after = control


def on_escape(widget: QWidget, act: Callable[[], object]) -> None:
    """Takes Escape from the window's menu while the focus is within the widget."""
    widget.installEventFilter(_Escape(widget, act))


class _Escape(QObject):
    def __init__(self, parent: QObject, act: Callable[[], object]) -> None:
        super().__init__(parent)
        self._act = act

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.key() != Qt.Key.Key_Escape:
            return False
        event.accept()
        if event.type() == QEvent.Type.KeyPress:
            self._act()
        return True


def _controls(layout: QLayout) -> Iterator[QWidget]:
    for at in range(layout.count()):
        if (item := layout.itemAt(at)) is None:
            continue
        widget = item.widget()
        if widget is not None and widget.focusPolicy() & Qt.FocusPolicy.TabFocus:
            yield widget
        elif (inner := item.layout() if widget is None else widget.layout()) is not None:
            yield from _controls(inner)
