"""The page of a new conversation: whichever of the three steps is still to do."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QWidget

from qera_desktop.engine.models.catalog import is_try_out
from qera_desktop.labels import about_model
from qera_desktop.text.plurals import counted
from qera_desktop.ui.pages.models.card import ABOUT
from qera_desktop.ui.pages.models.offer import ModelOffer
from qera_desktop.ui.pages.models.state import ModelsState
from qera_desktop.ui.widgets.basic import Text, badge, button, picture, set_primary
from qera_desktop.ui.widgets.layouts import Item, centered, column, row, scrolling

_MARK_WIDTH = 20


class _Step(QFrame):
    """A number that becomes a tick, two lines of text with buttons beside them, and what goes below."""

    def __init__(self, position: int, *buttons: QWidget) -> None:
        super().__init__()
        self._position, self._number, self._tick = position, badge(str(position)), picture("met", _MARK_WIDTH)
        self._title, self._text = Text(look="strong"), Text(look="muted")
        self._number.setMinimumWidth(_MARK_WIDTH)
        self._number.setAlignment(Qt.AlignmentFlag.AlignCenter)
        heading = row(column(self._title, self._text, spacing=2), *buttons)
        heading.setStretch(0, 1)
        self.body = column(heading)
        content = row(column(self._number, self._tick, None, spacing=0), self.body, spacing=12)
        content.setStretch(1, 1)
        self.setLayout(content)

    def show_step(self, done: bool, title: str, text: str) -> None:
        self._number.setVisible(not done)
        self._tick.setVisible(done)
        self._title.setText(title)
        self._text.setText(text)
        self.setAccessibleName(f"Step {self._position} of 3{', done' if done else ''}: {title}")


class Welcome(QWidget):
    model_wanted = Signal()
    files_wanted = Signal()
    example_wanted = Signal()

    def __init__(self, models_state: ModelsState) -> None:
        super().__init__()
        self._better = button("Get a better one", self.model_wanted.emit)
        self._files = button("Choose files…", self.files_wanted.emit)
        self._example = button("Try the example", self.example_wanted.emit)
        self._model, self._sources, self._ask = _Step(1, self._better), _Step(2, self._files, self._example), _Step(3)
        self._offer = ModelOffer(models_state, self.model_wanted.emit, self._better)
        self._model.body.addWidget(self._offer)
        promise = Text("Answers come with quotes that you can check. Nothing leaves this computer.", "muted")
        heading = row(
            picture("app", 44), column(Text("Ask your chats and logs", "huge"), promise, spacing=0), spacing=14
        )
        heading.setStretch(1, 1)
        steps: list[Item] = [self._model, 12, self._sources, 18, self._ask]
        page = column(None, heading, 22, *steps, None, spacing=0, margins=(20, 12, 20, 8))
        self.setLayout(column(scrolling(centered(page, 40))))

    def show_steps(self, model: str | None, sources: int) -> None:
        self._offer.setVisible(model is None)
        self._better.setVisible(model is not None and is_try_out(model))
        if model is None:
            self._model.show_step(False, "Get a model", ABOUT)
        else:
            self._model.show_step(True, "The model is ready", about_model(model))
        self._model.setContentsMargins(0, 0, 0, 0 if model is None else 6)

        if sources:
            self._sources.show_step(
                True, f"{counted(sources, 'source')} imported", "Drop more on this window at any time."
            )
        else:
            self._sources.show_step(False, "Add a chat or a log", "Drop files, folders or zips here, or paste text.")
        for each in (self._files, self._example):
            each.setVisible(not sources)
        set_primary(self._files, model is not None)
        self._ask.show_step(False, "Ask a question", "Tick the sources that it is about, and type it below.")
