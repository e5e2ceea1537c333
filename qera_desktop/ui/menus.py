"""The menu bar. Every command of the window is here, with its shortcut."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QAction, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QFileDialog, QMenu

from qera_desktop.ui.dialogs import tell

if TYPE_CHECKING:
    from qera_desktop.ui.window import Window

_Keys = QKeySequence.StandardKey


def add_menus(window: "Window") -> None:
    chat, sources, conversations = window.chat, window.sources, window.conversations

    def saved() -> bool:
        return chat.conversation in conversations.all

    def answered() -> bool:
        return chat.transcript.selected is not None and bool(chat.transcript.selected.answer.answer)

    def with_source(act: Callable[[int], object]) -> Callable[[], object]:
        return lambda: act(sources.list.current or 0)

    def has_source() -> bool:
        return sources.list.current is not None

    def copy_answer() -> None:
        if turn := chat.transcript.selected:
            turn.copy()

    def paste() -> None:
        window.receive(QGuiApplication.clipboard().mimeData() or QMimeData())

    menu = window.menuBar().addMenu("&File")
    _add(menu, "&New conversation", window.new_conversation, _Keys.New)
    menu.addSeparator()
    _add(menu, "&Import files…", window.choose_files, _Keys.Open)
    _add(menu, "Import a &folder…", partial(window.choose_files, QFileDialog.FileMode.Directory), "Ctrl+Shift+O")
    # A text box that has the focus takes the plain Paste key for itself.
    _add(menu, "Import from the &clipboard", paste).setShortcuts(
        [QKeySequence("Ctrl+Shift+V"), QKeySequence(_Keys.Paste)]
    )
    _add(menu, "Try the &example", window.try_example)
    menu.addSeparator()
    _add(menu, "&Models…", window.show_models, "Ctrl+Shift+M")
    menu.addSeparator()
    _add(menu, "&Quit", window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    menu = window.menuBar().addMenu("&Sources")
    _add(menu, "&Search", window.search.begin, _Keys.Find)
    _add(menu, "&Go to a date…", window.reader.choose_day, "Ctrl+G", when=lambda: window.reader.has_days)
    menu.addSeparator()
    _add(menu, "Tick &all", lambda: sources.tick(sources.all), when=lambda: bool(sources.all))
    _add(menu, "Tick &none", lambda: sources.tick([]), when=lambda: bool(sources.all))
    _add(menu, "&Date range…", sources.choose_dates, "Ctrl+D", when=lambda: bool(sources.all))
    _add(menu, "&Threads…", sources.choose_threads, "Ctrl+T", when=lambda: sources.has_threads)
    menu.addSeparator()
    _add(menu, "&Rename…", with_source(sources.rename), when=has_source)
    _add(menu, "Re&move…", with_source(sources.remove), when=has_source)

    menu = window.menuBar().addMenu("&Conversation")
    _add(menu, "&Stop", chat.stop, "Ctrl+.", when=lambda: chat.running)
    _add(menu, "&Copy answer", copy_answer, "Ctrl+Shift+C", when=answered)
    _add(menu, "&Previous answer", partial(chat.transcript.step, -1), "Alt+Up")
    _add(menu, "&Next answer", partial(chat.transcript.step, 1), "Alt+Down")
    menu.addSeparator()
    _add(menu, "&Rename…", lambda: conversations.rename(chat.conversation or 0), when=saved)
    _add(menu, "&Delete…", lambda: conversations.delete(chat.conversation or 0), when=saved)

    menu = window.menuBar().addMenu("&View")
    _add(menu, "Go to the &sources", partial(sources.list.setFocus, Qt.FocusReason.TabFocusReason), "Ctrl+1")
    _add(
        menu, "Go to the &conversations", partial(conversations.list.setFocus, Qt.FocusReason.TabFocusReason), "Ctrl+2"
    )
    _add(menu, "Go to the &question", window.focus_question, "Ctrl+3")
    _add(menu, "Go to the &panel", window.panel.setFocus, "Ctrl+4", when=window.panel.isVisible)
    menu.addSeparator()
    pages = window.pages
    _add(menu, "&Back", pages.go_back, when=lambda: not pages.at_home).setShortcuts(
        [QKeySequence(_Keys.Back), QKeySequence("Esc")]
    )
    _add(menu, "&Forward", pages.go_forward, _Keys.Forward, when=lambda: pages.can_go_forward)
    menu.addSeparator()
    _add(menu, "Show or &hide the panel", window.toggle_panel, "Ctrl+E")

    menu = window.menuBar().addMenu("&Help")
    _add(menu, "&About QERA Desktop", partial(_about, window)).setMenuRole(QAction.MenuRole.AboutRole)


def _add(
    menu: QMenu, name: str, act: Callable[[], object], keys: _Keys | str = "", when: Callable[[], bool] = lambda: True
) -> QAction:
    """The action is greyed only while its menu is open, and its shortcut asks `when` for itself."""
    action = menu.addAction(name)
    action.setShortcut(QKeySequence(keys))
    action.triggered.connect(lambda: when() and act())
    menu.aboutToShow.connect(lambda: action.setEnabled(when()))
    menu.aboutToHide.connect(lambda: action.setEnabled(True))
    return action


def _about(window: "Window") -> None:
    from importlib.metadata import version

    text = "Ask questions of your chats and activity logs, on your own computer, and check the answers."
    tell(window, f"QERA Desktop {version('qera-desktop')}", text)
