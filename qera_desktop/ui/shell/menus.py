"""The menu bar. Every command of the window is here, with its shortcut."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QMimeData, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu

from qera_desktop.ui.pages.chat.turn import Turn
from qera_desktop.ui.shell.window import Window

_Keys = QKeySequence.StandardKey
_EDITING = {
    "&Undo": _Keys.Undo,
    "&Redo": _Keys.Redo,
    "Cu&t": _Keys.Cut,
    "&Copy": _Keys.Copy,
    "&Paste": _Keys.Paste,
    "Select &all": _Keys.SelectAll,
}


def add_menus(window: Window) -> None:
    fillers = {"&File": _file, "&Edit": _edit, "&Sources": _sources, "&Conversation": _conversation, "&View": _view}
    for title, fill in (fillers | {"&Help": _help}).items():
        fill(window.menuBar().addMenu(title), window)


def _file(menu: QMenu, window: Window) -> None:
    def paste() -> None:
        window.receive(QApplication.clipboard().mimeData() or QMimeData())

    _add(menu, "&New conversation", window.new_conversation, _Keys.New)
    menu.addSeparator()
    _add(menu, "&Import files…", window.choose_files, _Keys.Open)
    _add(menu, "Import a &folder…", partial(window.choose_files, True), "Ctrl+Shift+O")
    # A text box that has the focus takes the plain Paste key for itself.
    _add(menu, "Import from the &clipboard", paste, "Ctrl+Shift+V", _Keys.Paste)
    _add(menu, "Try the &example", window.try_example)
    menu.addSeparator()
    _add(menu, "&Models", window.show_models, "Ctrl+Shift+M")
    _add(menu, "&Settings…", window.show_settings, "Ctrl+,").setMenuRole(QAction.MenuRole.PreferencesRole)
    menu.addSeparator()
    _add(menu, "&Quit", window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)


def _edit(menu: QMenu, window: Window) -> None:
    def press(keys: _Keys) -> None:
        key = QKeySequence(keys)[0]  # type: ignore[index]
        QApplication.sendEvent(
            window.focusWidget() or window, QKeyEvent(QEvent.Type.KeyPress, key.key(), key.keyboardModifiers())
        )

    for name, keys in _EDITING.items():
        # The menu only names these keys. Whichever widget has the focus handles them.
        _add(menu, name, partial(press, keys), keys).setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        if keys == _Keys.Redo:
            menu.addSeparator()


def _sources(menu: QMenu, window: Window) -> None:
    sources = window.sources

    def some() -> bool:
        return bool(sources.all)

    def for_current(name: str, act: Callable[[int], object]) -> None:
        _add(menu, name, lambda: act(sources.list.current or 0), when=lambda: sources.list.current is not None)

    _add(menu, "&Search", lambda: window.search.begin(), _Keys.Find)
    _add(menu, "&Go to a date…", lambda: window.reader.choose_day(), "Ctrl+G", when=lambda: window.reader.has_days)
    _add(menu, "&People", window.show_people, "Ctrl+Shift+P")
    menu.addSeparator()
    _add(menu, "Tick &all", lambda: sources.tick(sources.all), when=some)
    _add(menu, "Tick &none", lambda: sources.tick([]), when=some)
    _add(menu, "Ask about some &days…", sources.choose_dates, "Ctrl+D", when=some)
    _add(menu, "Ask about some &threads…", sources.choose_threads, "Ctrl+T", when=lambda: sources.has_threads)
    menu.addSeparator()
    for_current("&Rename…", sources.rename)
    for_current("Re&move…", sources.remove)


def _conversation(menu: QMenu, window: Window) -> None:
    chat, conversations = window.chat, window.conversations

    def saved() -> bool:
        return chat.conversation in conversations.all

    def for_answer(name: str, act: Callable[[Turn], object], *keys: str, when: Callable[[Turn], bool]) -> None:
        def possible() -> bool:
            return (turn := chat.transcript.selected) is not None and turn.answered and when(turn)

        _add(menu, name, lambda: (turn := chat.transcript.selected) and act(turn), *keys, when=possible)

    def edit(turn: Turn) -> None:
        window.focus_question()
        chat.transcript.reveal(turn)
        turn.question.edit()

    def partly_read(turn: Turn) -> bool:
        return not chat.running and turn.answer.coverage.seconds_for_the_rest is not None

    _add(menu, "&Stop", chat.stop, "Ctrl+.", when=lambda: chat.running)
    for_answer("Edit the &question", edit, "Ctrl+Shift+E", when=lambda turn: not chat.running)
    for_answer("Read e&verything", chat.read_everything, "Ctrl+Shift+R", when=partly_read)
    for name, by, keys in (("&Previous answer", -1, "Alt+Up"), ("&Next answer", 1, "Alt+Down")):
        _add(menu, name, partial(chat.transcript.step, by), keys, when=lambda: bool(chat.transcript.turns))
    menu.addSeparator()
    for_answer("&Copy the answer", lambda turn: turn.copy(), "Ctrl+Shift+C", when=lambda turn: bool(turn.answer.answer))
    for_answer("Export the &answer…", chat.export, "Ctrl+S", when=lambda turn: saved())
    _add(menu, "&Export the conversation…", chat.export, "Ctrl+Shift+S", when=saved)
    menu.addSeparator()
    _add(menu, "Searc&h the conversations", conversations.begin_search, "Ctrl+Shift+F")
    _add(menu, "&Rename…", lambda: conversations.rename(chat.conversation or 0), when=saved)
    _add(menu, "&Delete…", lambda: conversations.delete(chat.conversation or 0), when=saved)


def _view(menu: QMenu, window: Window) -> None:
    pages, preferences, by_key = window.pages, window.preferences, Qt.FocusReason.TabFocusReason

    def answered() -> bool:
        return window.chat.transcript.selected is not None

    _add(menu, "Go to the &sources", partial(window.sources.list.setFocus, by_key), "Ctrl+1")
    _add(menu, "Go to the &conversations", partial(window.conversations.list.setFocus, by_key), "Ctrl+2")
    _add(menu, "Go to the &question", window.focus_question, "Ctrl+3")
    _add(menu, "Go to the &panel", window.focus_panel, "Ctrl+4", when=answered)
    _add(menu, "Show or &hide the panel", window.toggle_panel, "Ctrl+E", when=answered)
    menu.addSeparator()
    _add(menu, "&Back", pages.go_back, _Keys.Back, "Esc", when=lambda: not pages.at_home)
    _add(menu, "&Forward", pages.go_forward, _Keys.Forward, when=lambda: pages.can_go_forward)
    menu.addSeparator()
    # On many keyboards, plus is a shifted equals sign.
    _add(menu, "&Larger text", partial(preferences.step_zoom, True), _Keys.ZoomIn, "Ctrl+=")
    _add(menu, "S&maller text", partial(preferences.step_zoom, False), _Keys.ZoomOut)
    _add(menu, "&Usual text size", partial(preferences.change, zoom=100), "Ctrl+0")


def _help(menu: QMenu, window: Window) -> None:
    def keys() -> None:
        from qera_desktop.ui.dialogs.help import show_keys

        show_keys(window)

    def about() -> None:
        from qera_desktop.ui.dialogs.help import show_about

        show_about(window)

    _add(menu, "&Keyboard shortcuts", keys, "F1", "Ctrl+/")
    _add(menu, "&About QERA Desktop", about).setMenuRole(QAction.MenuRole.AboutRole)


def _add(
    menu: QMenu, name: str, act: Callable[[], object], *keys: _Keys | str, when: Callable[[], bool] | None = None
) -> QAction:
    """The action is greyed only while its menu is open, and its shortcut asks `when` for itself."""
    action = menu.addAction(name)
    action.setShortcuts([QKeySequence(each) for each in keys])
    action.triggered.connect(lambda: (when is None or when()) and act())
    if when is not None:
        menu.aboutToShow.connect(lambda: action.setEnabled(when()))
        menu.aboutToHide.connect(lambda: action.setEnabled(True))
    return action
