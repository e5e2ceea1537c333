"""What the window knows of the models, and all that it does with them. The pages only show it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec import Struct
from PySide6.QtCore import QObject, Signal

from qera_desktop.assistant import Assistant
from qera_desktop.engine.models.discovery import readable_name
from qera_desktop.engine.models.download_progress import DownloadMeter, DownloadProgress
from qera_desktop.engine.models.installed import ModelEntry
from qera_desktop.engine.models.recommendation import Advice
from qera_desktop.errors import ModelError, NoModel, QeraError, Stopped
from qera_desktop.ui.shell.jobs import Job, Work


class InUse(Struct, frozen=True):
    name: str | None = None
    path: Path | None = None
    trouble: str | None = None


class ModelsState(QObject):
    changed = Signal()
    progressed = Signal()
    refused = Signal(str, str)
    """A heading and the reason."""
    search_changed = Signal()
    """A model for search has been installed or deleted."""
    switched = Signal()

    def __init__(self, assistant: Assistant, work: Work) -> None:
        super().__init__(work)
        self._assistant, self._installed, self._work = assistant, assistant.models, work
        self._own: list[ModelEntry] = []
        self._found: list[ModelEntry] = []
        self._job: Job | None = None
        self.advice: Advice | None = None
        self.in_use: str | None = None
        self.path_in_use: Path | None = None
        self.trouble: str | None = None
        """Why the model that was chosen can no longer be used."""
        self.downloading: str | None = None
        self.download_progress = DownloadProgress(0, 1)
        self.failures: dict[str, str] = {}
        """Why a download failed, by the model's name, until it is tried again or discarded."""
        self.waiting: set[Path] = set()
        """Models that will be switched to or deleted once the running question has ended."""

    @property
    def entries(self) -> list[ModelEntry]:
        paths = {entry.path for entry in self._own}
        return [*self._own, *(entry for entry in self._found if entry.path not in paths)]

    def is_recommended(self, entry: ModelEntry) -> bool:
        return self.advice is not None and entry.name == self.advice.name

    def refresh(self) -> None:
        self._work.start("model", self, self._read_in_use, self._show_in_use)
        self._work.start(
            "read", self, lambda job: (self._installed.all(found=False), self._installed.advice()), self._list
        )
        self._work.start("scan", self, lambda job: self._installed.all(), self._list_found)

    def use(self, model: Path) -> None:
        """A file that cannot answer is refused at once. A sound one is used once any running question has ended."""

        def switch(path: Path) -> None:
            self._after_the_question(path, partial(self._assistant.use_model, path), refuse)

        refuse = partial(self._refuse, "That model cannot be used")
        self._work.start("read", self, lambda job: self._installed.find(model), switch, refuse)

    def remove(self, entry: ModelEntry) -> None:
        refuse = partial(self._refuse, "That model was not removed")
        self.failures.pop(entry.name, None)
        # A question may be using either kind of model.
        if entry.path and (entry.path == self.path_in_use or entry.use == "search"):
            self._after_the_question(entry.path, partial(self._assistant.delete_model, entry.name), refuse, entry.use)
        else:
            self._work.start(
                "read", self, lambda job: self._installed.delete(entry.name), lambda _: self.refresh(), refuse
            )

    def download(self, entry: ModelEntry) -> None:
        in_use_before = self.path_in_use

        def fetch(job: Job) -> tuple[Path | QeraError, list[ModelEntry]]:
            # The list comes with the outcome, so that a card never shows its old state in between.
            result: Path | QeraError
            try:
                result = self._installed.get(entry.name, DownloadMeter(job.relay(self._show_progress)), job.stop)
            except QeraError as error:
                result = error
            return result, self._installed.all(found=False)

        def ended(result: Path | QeraError, entries: list[ModelEntry]) -> None:
            self._own, self.downloading, self._job = entries, None, None
            if isinstance(result, QeraError):
                if not isinstance(result, Stopped):
                    self.failures[entry.name] = str(result)
            elif entry.use == "search":
                self.search_changed.emit()
            elif self.path_in_use in (in_use_before, None):
                self.use(result)
            self.changed.emit()

        self.failures.pop(entry.name, None)
        self.downloading, self.download_progress = entry.name, DownloadProgress(entry.downloaded, entry.size)
        self._job = self._work.start(
            "download", self, fetch, lambda outcome: ended(*outcome), lambda error: ended(error, self._own)
        )
        self.changed.emit()

    def pause(self) -> None:
        if self._job:
            self._job.stop.set()

    def _after_the_question(
        self, path: Path, change: Callable[[], object], refuse: Callable[[QeraError], object], use: str = "answers"
    ) -> None:
        def task(job: Job) -> InUse:
            change()
            return self._read_in_use(job)

        def ended(result: InUse | QeraError) -> None:
            self.waiting.discard(path)
            if isinstance(result, QeraError):
                refuse(result)
            else:
                self._show_in_use(result)
                (self.search_changed if use == "search" else self.switched).emit()
            self.refresh()

        self.waiting.add(path)
        self._work.start("model", self, task, ended, ended)
        self.changed.emit()

    def _read_in_use(self, job: Job) -> InUse:
        try:
            model = self._assistant.model
        except NoModel:
            return InUse()
        except ModelError as error:
            return InUse(trouble=str(error))
        path = getattr(model, "path", None)
        return InUse(readable_name(path) if path else model.name, path)

    def _show_in_use(self, state: InUse) -> None:
        self.in_use, self.path_in_use, self.trouble = state.name, state.path, state.trouble
        self.changed.emit()

    def _list(self, listed: tuple[list[ModelEntry], Advice | None]) -> None:
        self._own, self.advice = listed
        self.changed.emit()

    def _list_found(self, entries: list[ModelEntry]) -> None:
        self._found = [entry for entry in entries if entry.origin == "found"]
        self.changed.emit()

    def _show_progress(self, download_progress: DownloadProgress) -> None:
        self.download_progress = download_progress
        self.progressed.emit()

    def _refuse(self, heading: str, error: QeraError) -> None:
        self.refused.emit(heading, str(error))
