"""The foot of the sidebar: the model in use, and a download that is under way."""

from PySide6.QtCore import Signal

from qera_desktop.engine.models.catalog import is_try_out
from qera_desktop.labels import TRY_OUT
from qera_desktop.text.plurals import dotted
from qera_desktop.ui.pages.models.state import ModelsState
from qera_desktop.ui.widgets.basic import Activity, Line, Pressable, beside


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


class Downloading(Activity):
    """Lets a download be followed from any page."""

    def __init__(self, models_state: ModelsState) -> None:
        super().__init__()
        self._models_state = models_state
        models_state.changed.connect(self._follow)
        models_state.progressed.connect(self._follow)
        self.hide()

    def _follow(self) -> None:
        download_progress = self._models_state.download_progress
        if self._models_state.downloading is None:
            self.hide()
        elif download_progress.arrived:
            self.report("Installing the model")
        else:
            self.report("Downloading the model", download_progress.done, download_progress.total)
