"""The page that lists the models."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFileDialog, QFrame, QWidget

from qera_desktop.assistant import Assistant
from qera_desktop.engine.shelf import ModelEntry
from qera_desktop.ui.dialogs import ask_files, tell
from qera_desktop.ui.models.card import Caution, ModelCard, tab_through
from qera_desktop.ui.models.stock import Stock
from qera_desktop.ui.parts import (
    Activity,
    Line,
    Text,
    bar,
    button,
    centered,
    column,
    discard,
    icon_button,
    scrolling,
)
from qera_desktop.ui.work import Work

ABOUT = "A model writes the answers. Downloading one is the only time this app uses the network."


class _Section(QFrame):
    """Cards under a heading. It is hidden while there are none."""

    def __init__(self, stock: Stock, heading: str, note: str = "") -> None:
        super().__init__()
        self._stock, self._list = stock, column(spacing=6)
        self.cards: dict[str, ModelCard] = {}
        notes = [Text(note, "small")] if note else []
        self.setLayout(column(Text(heading, "label"), *notes, 4, self._list, spacing=2))
        self.hide()

    def show_entries(self, entries: list[ModelEntry]) -> None:
        before, self.cards = self.cards, {}
        for place, entry in enumerate(entries):
            card = before.pop(entry.name) if entry.name in before else ModelCard(self._stock, entry)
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
    changed = Signal()
    closed = Signal()
    search_changed = Signal()
    """A model for search has been installed or deleted."""

    def __init__(self, assistant: Assistant, work: Work) -> None:
        super().__init__()
        self._stock = stock = Stock(assistant, work)
        self.activity = Activity()
        """For the sidebar, so that a download can be followed from any page."""
        self.activity.hide()
        self._trouble = Caution()
        self._here, self._to_get = _Section(stock, "Your models"), _Section(stock, "Get a model")
        self._found = _Section(stock, "Found in other apps", "QERA can use these where they are. Nothing is copied.")
        self._search = _Section(stock, "For search", "Helps to find messages by meaning. It writes no answers.")
        self._sections = self._here, self._to_get, self._found, self._search
        self._back = icon_button("back", "Back to the conversation", self.closed.emit)
        self._add = button("Add a model file…", self._choose_file, "link", "plus")
        own = Text("Have a model file of your own? Its name ends in .gguf. Drop it on this window.", "small")
        page = column(Text(ABOUT, "muted"), self._trouble, *self._sections, own, None, spacing=14, margins=20)
        head = bar(self._back, Line("Models", "strong"), None, self._add)
        self.setLayout(column(head, scrolling(centered(page, 680)), spacing=0))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAccessibleName("Models")
        stock.changed.connect(self._show)
        stock.progressed.connect(self._show_progress)
        stock.search_changed.connect(self.search_changed)
        stock.refused.connect(lambda heading, reason: tell(self, heading, reason))

    @property
    def in_use(self) -> str | None:
        return self._stock.in_use

    def refresh(self) -> None:
        self._stock.refresh()

    def use(self, model: Path) -> None:
        self._stock.use(model)

    def _choose_file(self) -> None:
        mode, kinds = QFileDialog.FileMode.ExistingFile, "Model files (*.gguf);;All files (*)"
        ask_files(self, "Choose a model", mode, lambda files: self.use(Path(files[0])), kinds)

    def _section_of(self, entry: ModelEntry) -> _Section:
        if entry.use == "search":
            return self._search
        return self._found if entry.origin == "found" else self._here if entry.installed else self._to_get

    def _show(self) -> None:
        stock = self._stock
        entries = sorted(stock.entries, key=lambda entry: (bool(entry.problem), not stock.is_recommended(entry)))
        focused = self.focusWidget()
        had_focus = focused is not None and focused.hasFocus()
        for section in self._sections:
            section.show_entries([entry for entry in entries if self._section_of(entry) is section])
        buttons = [each for section in self._sections for card in section.cards.values() for each in card.buttons]
        tab_through(self, self._back, self._add, *buttons)
        if focused and had_focus and not focused.hasFocus():
            # Qt would hand the focus to the next button, where a second Enter starts another model's download.
            self.setFocus()
        self._trouble.say(stock.trouble and f"No model is in use. {stock.trouble}")
        self._show_progress()
        self.changed.emit()

    def _show_progress(self) -> None:
        stock, standing = self._stock, self._stock.standing
        if stock.downloading is None:
            self.activity.hide()
        elif standing.arrived:
            self.activity.report("Installing the model")
        else:
            self.activity.report("Downloading the model", standing.done, standing.total)
