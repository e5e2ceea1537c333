"""Has the model read the scope before the question comes."""

from PySide6.QtCore import QObject, QTimer

from qera_desktop.assistant import Assistant
from qera_desktop.ui.shell.jobs import Job, Work
from qera_desktop.ui.sidebar.sources import Sources

_AFTER_CHANGE_MS = 1200
"""Sources are often ticked several in a row."""
_AFTER_TYPING_MS = 300


class ReadAhead(QObject):
    def __init__(self, parent: QObject, assistant: Assistant, work: Work, sources: Sources) -> None:
        super().__init__(parent)
        self._assistant, self._work, self._sources = assistant, work, sources
        self._job: Job | None = None
        self._material: object = None
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._read)
        sources.changed.connect(self._follow_scope)

    def typing_began(self) -> None:
        if self._job is None:
            self._timer.start(_AFTER_TYPING_MS)

    def restart(self) -> None:
        """Begins again once things have settled."""
        self.stop()
        self._timer.start(_AFTER_CHANGE_MS)

    def stop(self) -> None:
        self._timer.stop()
        if self._job is not None:
            self._job.stop.set()
            self._job = None

    def _follow_scope(self) -> None:
        before, self._material = self._material, (self._sources.scope, self._sources.ticked)
        # The first change is the library arriving at start-up. Merely opening the window loads no model.
        if before not in (None, self._material):
            self.restart()

    def _read(self) -> None:
        scope = self._sources.scope

        def ended(_: object) -> None:
            # Whatever went wrong, a missing model included, the question will meet it too, and report it.
            if self._job is job:
                self._job = None
                # It gave way to something else that wanted the model.
                if job.stop.is_set():
                    self.restart()

        if self._assistant.settings.read_ahead and scope.sources:
            self._job = job = self._work.start(
                "model", self, lambda job: self._assistant.read_ahead(scope, job.stop), ended, ended, yields=True
            )
