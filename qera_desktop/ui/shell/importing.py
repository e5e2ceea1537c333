"""Imports in the background, with progress, Cancel and the questions that a file may raise."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from qera_desktop.assistant import Assistant
from qera_desktop.errors import QeraError, Stopped
from qera_desktop.ui.dialogs.basic import Dialog, tell
from qera_desktop.ui.shell.jobs import Job, Work
from qera_desktop.ui.widgets.basic import Activity, Text
from qera_desktop.ui.widgets.layouts import card, column

if TYPE_CHECKING:
    from qera_desktop.importers.report import Ambiguity, ImportReport

_Then = Callable[["ImportReport"], object]


class Importing(QWidget):
    """Visible for as long as an import runs. A second drop waits for the first."""

    reported = Signal(object)
    started = Signal()
    changed = Signal()

    def __init__(self, assistant: Assistant, work: Work) -> None:
        super().__init__()
        self._assistant, self._work = assistant, work
        self._jobs: list[Job] = []
        self.activity = Activity(self.cancel)
        self.setLayout(column(self.activity))
        self.hide()

    @property
    def running(self) -> bool:
        return bool(self._jobs)

    def import_paths(self, paths: Sequence[Path], then: _Then | None = None) -> None:
        self._start(partial(self._assistant.import_paths, paths), then)

    def import_text(self, text: str) -> None:
        self._start(partial(self._assistant.import_text, text), None)

    def cancel(self) -> None:
        for job in self._jobs:
            job.stop.set()

    def _start(self, run: Callable[..., ImportReport], then: _Then | None) -> None:
        def task(job: Job) -> ImportReport:
            return run(ask=partial(self._ask, job), on_progress=job.relay(self.activity.report), stop=job.stop)

        def ended() -> None:
            self._jobs.remove(job)
            self.setVisible(self.running)
            self.changed.emit()

        def done(report: ImportReport) -> None:
            ended()
            self.reported.emit(report)
            if then:
                then(report)

        def failed(error: QeraError) -> None:
            ended()
            if not isinstance(error, Stopped):
                tell(self, "The import failed", str(error))

        if not self.running:
            self.activity.report("Importing")
        self._jobs.append(job := self._work.start("write", self, task, done, failed))
        self.show()
        self.started.emit()
        self.changed.emit()

    def _ask(self, job: Job, ambiguity: Ambiguity) -> str | None:
        """Runs on the importing thread, which waits for the user or for a stop."""
        reply: Future[str | None] = Future()
        job.relay(ask_reading)(self, ambiguity, reply.set_result)
        while not wait([reply], timeout=0.05).done:
            if job.stop.is_set():
                return None
        return reply.result()


def ask_reading(parent: QWidget, ambiguity: Ambiguity, replied: Callable[[str | None], object]) -> None:
    from PySide6.QtWidgets import QButtonGroup, QRadioButton

    options, cards = [], []
    for choice in ambiguity.choices:
        option = QRadioButton(choice.label.replace("&", "&&"))
        option.setChecked(choice.key == ambiguity.default)
        option.setAccessibleDescription("; ".join(choice.examples))
        examples = Text("\n".join(choice.examples), "muted")
        examples.setContentsMargins(24, 0, 0, 0)
        options.append(option)
        cards.append(card(option, examples))
    dialog = Dialog(parent, ambiguity.question, Text(ambiguity.file, "muted"), *cards)
    group = QButtonGroup(dialog)
    for at, option in enumerate(options):
        group.addButton(option, at)
        if option.isChecked():
            option.setFocus()
    dialog.offer("Skip this file")
    dialog.offer("Import", lambda: replied(ambiguity.choices[group.checkedId()].key), default=True)
    dialog.rejected.connect(lambda: replied(None))
    dialog.open()
