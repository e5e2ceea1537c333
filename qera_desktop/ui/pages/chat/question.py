"""A question in the transcript, which can be edited in its place."""

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QAction, QGuiApplication
from PySide6.QtWidgets import QFrame, QWidget

from qera_desktop.ui.pages.chat.composer import TypingBox
from qera_desktop.ui.shell.keyboard import on_escape, tab_through
from qera_desktop.ui.widgets.basic import Text, button, icon_button
from qera_desktop.ui.widgets.layouts import column, discard, frame, row

_PADDING = 14


class Question(QWidget):
    edited = Signal(str)

    def __init__(self, text: str) -> None:
        super().__init__()
        self._text = Text(text, "reading")
        self._text.installEventFilter(self)
        self._question = text
        self._editor: _Editor | None = None
        self._bubble = frame(row(self._text, margins=(_PADDING, 9, _PADDING, 9)), "bubble")
        self._edit = icon_button("edit", "Edit the question", self.edit)
        # The question would wrap anew whenever the button came or went.
        keeping_room = self._edit.sizePolicy()
        keeping_room.setRetainSizeWhenHidden(True)
        self._edit.setSizePolicy(keeping_room)
        asked = row(None, self._edit, self._bubble, spacing=4)
        asked.setStretch(2, 1000)
        self._asked = frame(asked)
        self._column = column(self._asked)
        self.setLayout(self._column)
        copy = QAction("Copy question", self._bubble)
        copy.triggered.connect(lambda: QGuiApplication.clipboard().setText(text))
        self._bubble.addAction(copy)
        self._bubble.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self._fit()

    def set_editable(self, editable: bool) -> None:
        self._edit.setVisible(editable)
        if self._editor is not None:
            self._editor.allow(editable)

    def edit(self) -> None:
        if self._editor is None and not self._edit.isHidden():
            self._editor = _Editor(self._question)
            self._editor.asked.connect(self.edited)
            self._editor.cancelled.connect(self._end_editing)
            self._column.addWidget(self._editor)
            tab_through(self._edit, self._editor.controls)
            self._editor.show()
            self._editor.setFocus()
            self._asked.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FontChange:
            self._fit()
        return False

    def _fit(self) -> None:
        self._bubble.setMaximumWidth(self._text.fontMetrics().size(0, self._question).width() + 2 * _PADDING + 4)

    def _end_editing(self) -> None:
        if self._editor is not None:
            self._asked.show()
            self._edit.setFocus()
            discard(self._editor)
            self._editor = None


class _Editor(QFrame):
    asked = Signal(str)
    cancelled = Signal()

    def __init__(self, question: str) -> None:
        super().__init__()
        self.setProperty("look", "composer")
        self.setProperty("active", True)
        self._allowed = True
        self._box = TypingBox("Edited question")
        self._box.insertPlainText(question)
        self._box.entered.connect(self._submit)
        self._box.textChanged.connect(lambda: self.allow(self._allowed))
        self._ask = button("Ask again", self._submit, "primary")
        note = Text("Goes on in a copy. This conversation stays as it is.", "small")
        below = row(4, note, button("Cancel", self.cancelled.emit), self._ask)
        self.controls = column(self._box, below, spacing=4, margins=(10, 8, 8, 8))
        self.setLayout(self.controls)
        self.setFocusProxy(self._box)
        on_escape(self, self.cancelled.emit)

    def allow(self, allowed: bool) -> None:
        self._allowed = allowed
        self._ask.setEnabled(allowed and bool(self._box.question))

    def _submit(self) -> None:
        if self._ask.isEnabled():
            self.asked.emit(self._box.question)
