"""A short word over the window that something has been done."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QFrame, QWidget

from qera_desktop.ui.widgets.basic import Line, picture
from qera_desktop.ui.widgets.layouts import discard, row

_SHOWN_MS = 3500


class Toast(QFrame):
    """It takes the place of any other. One that is `lasting` stays until it is replaced."""

    def __init__(self, owner: QWidget, text: str, lasting: bool = False) -> None:
        window = owner.window()
        clear_toasts(window)
        super().__init__(window)
        self.setProperty("look", "composer")
        self.setProperty("active", True)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setLayout(row(picture("info" if lasting else "met"), Line(text), margins=(14, 8, 16, 8)))
        self.setMaximumWidth(window.width() * 2 // 3)
        self.adjustSize()
        self.move((window.width() - self.width()) // 2, self.height() * 5 // 2)
        self.show()
        announce(self, text)
        if not lasting:
            QTimer.singleShot(_SHOWN_MS, self, self.deleteLater)


def clear_toasts(owner: QWidget) -> None:
    for each in owner.window().findChildren(Toast, options=Qt.FindChildOption.FindDirectChildrenOnly):
        discard(each)


def announce(widget: QWidget, text: str) -> None:
    """Has a screen reader say what happened away from the focus."""
    QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(widget, text))
