"""The Help menu's dialogs."""

from importlib.metadata import version

from PySide6.QtCore import qVersion
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

from qera_desktop.ui.dialogs.basic import Dialog
from qera_desktop.ui.widgets.basic import Text, badge, beside, picture
from qera_desktop.ui.widgets.layouts import Item, column, row

_OUTSIDE_THE_MENUS = {
    "The question": {"Ask": ["Return"], "Start a new line": ["Shift+Return"]},
    "Sources and conversations": {
        "Open": ["Return"],
        "Tick or untick": ["Space"],
        "Rename": ["F2"],
        "Remove": ["Del"],
        "Show the menu": ["Menu"],
    },
    "In a source": {
        "Move": ["Up", "Down", "PgUp", "PgDown"],
        "Go to the start or the end": ["Home", "End"],
        "Show a record in its surroundings, or a reply's original": ["Return"],
        "Sort a log by the current column": ["Space"],
    },
}


def show_keys(window: QMainWindow) -> None:
    """The menus' keys are read from the menus, so that the list is always this system's."""
    groups: dict[str, dict[str, list[QKeySequence]]] = {}
    for menu in window.menuBar().findChildren(QMenu):
        if keyed := {_plain(each.text()): each.shortcuts()[:2] for each in menu.actions() if each.shortcuts()}:
            groups[_plain(menu.title())] = keyed
    for title, named in _OUTSIDE_THE_MENUS.items():
        groups[title] = {name: list(map(QKeySequence, keys)) for name, keys in named.items()}
    items: list[Item] = [Text("Tab and Shift+Tab reach every control.", "muted")]
    for title, keyed in groups.items():
        items.append(column(4, Text(title, "label"), *(_key_line(*each) for each in keyed.items()), spacing=4))
    dialog = Dialog(window, "Keyboard shortcuts", *items)
    dialog.offer("Close", default=True)
    dialog.open()


def show_about(parent: QWidget) -> None:
    about = Text("Ask questions of your chats and activity logs, and check the answers.")
    private = Text("Everything stays on this computer. Only a model's download uses the network.", "muted")
    body = beside(
        picture("app", 56), about, private, Text(f"Built with Qt {qVersion()} and llama.cpp.", "small"), spacing=6
    )
    body.setSpacing(16)
    dialog = Dialog(parent, f"QERA Desktop {version('qera-desktop')}", body)
    dialog.offer("Close", default=True)
    dialog.open()


def _key_line(name: str, keys: list[QKeySequence]) -> Item:
    names = (key.toString(QKeySequence.SequenceFormat.NativeText) for key in keys)
    line = row(Text(name), *map(badge, names), spacing=4)
    line.setStretch(0, 1)
    return line


def _plain(entry: str) -> str:
    return entry.replace("&", "").removesuffix("…")
