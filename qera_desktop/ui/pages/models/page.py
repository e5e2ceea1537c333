"""The page that lists the models."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QWidget

from qera_desktop.engine.models.installed import ModelEntry
from qera_desktop.ui.dialogs.basic import ask_files
from qera_desktop.ui.pages.models.card import ABOUT, Caution, ModelCard
from qera_desktop.ui.pages.models.state import ModelsState
from qera_desktop.ui.shell.keyboard import tab_through
from qera_desktop.ui.widgets.basic import Heading, Text, button
from qera_desktop.ui.widgets.layouts import centered, column, discard, scrolling


class _Section(QFrame):
    """Cards under a heading. It is hidden while there are none."""

    def __init__(self, models_state: ModelsState, heading: str, note: str = "") -> None:
        super().__init__()
        self._models_state, self._list = models_state, column(spacing=6)
        self.cards: dict[str, ModelCard] = {}
        notes = [Text(note, "small")] if note else []
        self.setLayout(column(Text(heading, "label"), *notes, 4, self._list, spacing=2))
        self.hide()

    def show_entries(self, entries: list[ModelEntry]) -> None:
        before, self.cards = self.cards, {}
        for place, entry in enumerate(entries):
            card = before.pop(entry.name) if entry.name in before else ModelCard(self._models_state, entry)
            self.cards[entry.name] = card
            if self._list.indexOf(card) != place:
                self._list.removeWidget(card)
                self._list.insertWidget(place, card)
            card.show_entry(entry)
        for card in before.values():
            self._list.removeWidget(card)
            discard(card)
        self.setVisible(bool(entries))


class ModelsPage(QWidget):
    back_wanted = Signal()
    closed = Signal()

    def __init__(self, models_state: ModelsState) -> None:
        super().__init__()
        self._models_state = models_state
        self._trouble = Caution()
        self._here, self._to_get = _Section(models_state, "Your models"), _Section(models_state, "Get a model")
        self._found = _Section(
            models_state, "Found in other apps", "QERA can use these where they are. Nothing is copied."
        )
        self._search = _Section(models_state, "For search", "Helps to find messages by meaning. It writes no answers.")
        self._sections = self._here, self._to_get, self._found, self._search
        self._add = button("Add a model file…", self._choose_file, "link", "plus")
        own = Text("Have a model file of your own? Its name ends in .gguf. Drop it on this window.", "small")
        page = column(Text(ABOUT, "muted"), self._trouble, *self._sections, own, None, spacing=14, margins=20)
        self._heading = Heading(self.back_wanted.emit, self.closed.emit, self._add)
        self._heading.show_title("Models", "")
        self.setLayout(column(self._heading, scrolling(centered(page, 40)), spacing=0))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAccessibleName("Models")
        models_state.changed.connect(self._show)
        self._show()

    def _choose_file(self) -> None:
        kinds = "Model files (*.gguf);;All files (*)"
        ask_files(self, "Choose a model", "ExistingFile", lambda files: self._models_state.use(files[0]), kinds)

    def _section_of(self, entry: ModelEntry) -> _Section:
        if entry.use == "search":
            return self._search
        return self._found if entry.origin == "found" else self._here if entry.installed else self._to_get

    def _show(self) -> None:
        models_state = self._models_state
        entries = sorted(
            models_state.entries, key=lambda entry: (bool(entry.problem), not models_state.is_recommended(entry))
        )
        focused = self.focusWidget()
        had_focus = focused is not None and focused.hasFocus()
        for section in self._sections:
            section.show_entries([entry for entry in entries if self._section_of(entry) is section])
        buttons = [each for section in self._sections for card in section.cards.values() for each in card.buttons]
        tab_through(self, self._heading.back, self._add, self._heading.leave, *buttons)
        if focused and had_focus and not focused.hasFocus():
            # Qt would hand the focus to the next button, where a second Enter starts another model's download.
            self.setFocus()
        self._trouble.say(models_state.trouble and f"No model is in use. {models_state.trouble}")
