"""Where a question is typed, with its mode and its scope."""

from math import ceil

from PySide6.QtCore import QEvent, QMimeData, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QFrame, QPushButton, QTextEdit

from qera_desktop.pipeline.results import Mode
from qera_desktop.ui.dialogs.basic import Dialog
from qera_desktop.ui.widgets.basic import ENTER_KEYS, Line, Text, button, set_active, tooltip
from qera_desktop.ui.widgets.layouts import column, row

_MOST_LINES = 7
_MATERIAL_LINES, _MATERIAL_CHARACTERS = 8, 1500
"""A paste as large as this is more likely a chat or a log than a question."""


class TypingBox(QTextEdit):
    """Plain text that grows to a few lines. Enter sends it."""

    entered = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setProperty("look", "reading")
        self.setAccessibleName(name)
        self.setAcceptRichText(False)
        self.setAcceptDrops(False)
        self.setTabChangesFocus(True)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self._fit()

    @property
    def question(self) -> str:
        return self.toPlainText().strip()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in ENTER_KEYS:
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.insertPlainText("\n")
        else:
            self.entered.emit()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._fit()

    def _fit(self) -> None:
        line = self.fontMetrics().lineSpacing()
        self.setFixedHeight(max(line + 10, min(ceil(self.document().size().height()) + 2, line * _MOST_LINES + 10)))


class QuestionBox(TypingBox):
    focused = Signal(bool)
    material_pasted = Signal(QMimeData)

    def __init__(self) -> None:
        super().__init__("Question")
        self.setPlaceholderText("Ask about your chats and logs")

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.focused.emit(True)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.focused.emit(False)

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        return source.hasUrls() or source.hasText()

    def insertFromMimeData(self, source: QMimeData) -> None:
        text = source.text()
        if any(url.isLocalFile() for url in source.urls()):
            self.material_pasted.emit(source)
        elif text.count("\n") >= _MATERIAL_LINES or len(text) >= _MATERIAL_CHARACTERS:
            self._ask_what_it_is(text)
        else:
            self.insertPlainText(text)

    def _ask_what_it_is(self, text: str) -> None:
        material = QMimeData()
        material.setText(text)
        why = "A source can be quoted and counted. Text in the question counts as your own instructions."
        dialog = Dialog(self, "Import the pasted text as a source?", Text(why))
        dialog.offer("Put it in the question", lambda: self.insertPlainText(text))
        dialog.offer("Import as a source", lambda: self.material_pasted.emit(material), default=True)
        dialog.open()


class Composer(QFrame):
    asked = Signal(str)
    stopped = Signal()
    typing_began = Signal()
    """The user has begun a question, or begun to change one that was put in the box."""

    def __init__(self, mode: Mode) -> None:
        super().__init__()
        self.setProperty("look", "composer")
        self.mode = mode
        self._running = self._typing = False
        self.box, self._scope = QuestionBox(), Line(look="small")
        self._ask, self._stop = button("Ask", self._submit, "primary"), button("Stop", self.stopped.emit)
        self._modes: dict[Mode, QPushButton] = {}
        checked = self._choice("full", "Checked", "Checks the draft against the sources, and repairs it.")
        quick = self._choice("draft", "Quick", "Stops at the draft: faster, and not checked.")
        controls = row(checked, quick, 8, None, self._scope, 8, self._ask, self._stop, spacing=2)
        self.setLayout(column(self.box, controls, spacing=4, margins=(10, 8, 8, 8)))
        self.setFocusProxy(self.box)
        self.box.entered.connect(self._submit)
        self.box.focused.connect(lambda focused: set_active(self, focused))
        self.box.textChanged.connect(self._follow_typing)
        self._ask.setEnabled(False)
        self._stop.hide()

    @property
    def question(self) -> str:
        return self.box.question

    def set_question(self, question: str) -> None:
        with QSignalBlocker(self):
            self.box.clear()
            self.box.insertPlainText(question)
        self._typing = False

    def show_scope(self, scope: str) -> None:
        self._scope.setText(scope)
        self._scope.setToolTip(tooltip(scope))

    def set_running(self, running: bool) -> None:
        if self._ask.hasFocus() or self._stop.hasFocus():
            self.box.setFocus()
        self._running = running
        self._ask.setVisible(not running)
        self._stop.setVisible(running)

    def _choice(self, mode: Mode, name: str, meaning: str) -> QPushButton:
        def choose() -> None:
            self.mode = mode
            for each, its_button in self._modes.items():
                its_button.setChecked(each == mode)

        choice = button(name, choose, "choice")
        choice.setCheckable(True)
        choice.setChecked(mode == self.mode)
        choice.setToolTip(meaning)
        choice.setAccessibleDescription(meaning)
        self._modes[mode] = choice
        return choice

    def _follow_typing(self) -> None:
        was_typing, self._typing = self._typing, bool(self.question)
        self._ask.setEnabled(self._typing)
        if self._typing and not was_typing:
            self.typing_began.emit()

    def _submit(self) -> None:
        if self.question and not self._running:
            self.asked.emit(self.question)
