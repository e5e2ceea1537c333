"""The first step of the welcome page: one model to get, and its download."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame, QWidget

from qera_desktop.engine.models.installed import ModelEntry
from qera_desktop.ui.pages.models.card import Caution, ModelCard
from qera_desktop.ui.pages.models.state import ModelsState
from qera_desktop.ui.shell.keyboard import tab_through
from qera_desktop.ui.widgets.basic import button
from qera_desktop.ui.widgets.formatting import shortened
from qera_desktop.ui.widgets.layouts import column, row


class ModelOffer(QFrame):
    def __init__(self, models_state: ModelsState, show_all: Callable[[], object], after: QWidget) -> None:
        """`after` is its neighbour, from which the Tab key leads here."""
        super().__init__(after.parentWidget())
        self._models_state, self._after = models_state, after
        self._card: ModelCard | None = None
        self._found: ModelEntry | None = None
        self._trouble, self._place = Caution(), column()
        self._others = button("See all models", show_all, "link")
        self._use_found = button("", self._use, "link")
        self._use_found.hide()
        links = row(self._others, self._use_found, None, spacing=2)
        self.setLayout(column(self._trouble, self._place, links, spacing=4))
        models_state.changed.connect(self._show)
        self._show()

    def _featured(self) -> ModelEntry | None:
        """The download that the user has begun, or else the recommended one."""
        models_state = self._models_state
        return max(
            (entry for entry in models_state.entries if entry.origin == "catalog" and entry.use == "answers"),
            key=lambda entry: (
                entry.name == models_state.downloading,
                entry.path in models_state.waiting,
                entry.name in models_state.failures,
                entry.downloaded > 0,
                models_state.is_recommended(entry),
            ),
            default=None,
        )

    def _show(self) -> None:
        self._trouble.say(self._models_state.trouble)
        if entry := self._featured():
            if self._card is None:
                self._card = ModelCard(self._models_state, entry)
                self._place.addWidget(self._card)
                tab_through(self._after, *self._card.buttons, self._others, self._use_found)
            self._card.show_entry(entry)
        usable = [entry for entry in self._models_state.entries if entry.origin == "found" and not entry.problem]
        self._found = usable[0] if len(usable) == 1 else None
        if self._found:
            text = f"Use {shortened(self._found.title, 28)} ({self._found.description.replace('From', 'from')})"
        else:
            text = f"Use one of the {len(usable)} found in other apps"
        self._use_found.setText(text.replace("&", "&&"))
        self._use_found.setVisible(bool(usable))

    def _use(self) -> None:
        if self._found and self._found.path:
            self._models_state.use(self._found.path)
        else:
            self._others.click()
