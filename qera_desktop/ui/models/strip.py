"""The foot of the sidebar, which names the model in use."""

from PySide6.QtCore import Signal

from qera_desktop.engine.catalog import is_try_out
from qera_desktop.ui.parts import Line, Pressable, beside
from qera_desktop.ui.wording import TRY_OUT, dotted


class ModelStrip(Pressable):
    chosen = Signal()

    def __init__(self) -> None:
        name, note = Line(), Line(look="small")
        content = beside("model", name, note, spacing=0)
        content.setContentsMargins(8, 6, 8, 6)
        super().__init__(content, "Model", lambda: self.chosen.emit(), "plain")
        self._name, self._note = name, note

    def show_model(self, model: str | None) -> None:
        self._name.setText(model or "No model yet")
        self._note.setText("Choose one" if model is None else TRY_OUT if is_try_out(model) else "Runs on this computer")
        self.setAccessibleName(dotted("Model", self._name.text(), self._note.text()))
