"""Copying and the context menu, which a chat and a log both offer."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent, QGuiApplication, QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu, QWidget


def copy(text: str) -> None:
    if text:
        QGuiApplication.clipboard().setText(text)


def offer_copy(view: QWidget, text: Callable[[], str]) -> None:
    shortcut = QShortcut(QKeySequence.StandardKey.Copy, view)
    shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)
    shortcut.activated.connect(lambda: copy(text()))


def show_menu(view: QWidget, event: QContextMenuEvent, actions: Mapping[str, Callable[[], object]]) -> None:
    menu = QMenu(view)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for name, act in actions.items():
        menu.addAction(name.replace("&", "&&"), act)
    menu.popup(event.globalPos())
