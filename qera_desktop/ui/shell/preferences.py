"""The settings as the window holds them. A change is saved at once, and takes effect without a restart."""

from PySide6.QtCore import QObject, Signal

from qera_desktop.assistant import Assistant
from qera_desktop.settings import change_settings
from qera_desktop.ui.shell.appearance import appearance
from qera_desktop.ui.shell.jobs import Work

ZOOMS = (70, 80, 90, 100, 110, 125, 150, 175, 200)
_OF_THE_WINDOW = {"theme", "zoom"}


class Preferences(QObject):
    changed = Signal()
    reading_changed = Signal()
    """The model now reads in another way."""

    def __init__(self, assistant: Assistant, work: Work) -> None:
        super().__init__(work)
        self._assistant, self._work = assistant, work
        self.home, self.settings = assistant.home, assistant.settings
        appearance().use(self.settings.theme, self.settings.zoom)

    def change(self, **changes: object) -> None:
        self.settings = change_settings(self.home, changes)
        appearance().use(self.settings.theme, self.settings.zoom)
        if changes.keys() - _OF_THE_WINDOW:
            # The assistant may end the model's process, so it learns of the change between two questions.
            self._work.start(
                "model", self, lambda job: self._assistant.change_settings(), lambda _: self.reading_changed.emit()
            )
        self.changed.emit()

    def step_zoom(self, larger: bool) -> None:
        now = self.settings.zoom
        steps = [each for each in ZOOMS if (each > now if larger else each < now)]
        self.change(zoom=min(steps, key=lambda each: abs(each - now), default=now))
