"""Builds the slower search index in the background. Searching and asking work all the while."""

from PySide6.QtWidgets import QProgressBar, QWidget

from qera_desktop.assistant import Assistant
from qera_desktop.errors import QeraError, Stopped
from qera_desktop.ui.shell.jobs import Job, Work
from qera_desktop.ui.widgets.basic import Line, button, tooltip
from qera_desktop.ui.widgets.layouts import column, row


class Indexing(QWidget):
    """Visible for as long as there is something left to index."""

    def __init__(self, assistant: Assistant, work: Work) -> None:
        super().__init__()
        self._assistant, self._work = assistant, work
        self._job: Job | None = None
        self._paused = self._giving_way = False
        self._percent = 0
        self._state, self._bar = Line(look="small"), QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Indexing for search")
        self._button = button("Pause", self._toggle, "link")
        self.setLayout(column(row(self._state, None, self._button, spacing=4), self._bar, spacing=2))
        self.hide()

    def start(self) -> None:
        """Takes in whatever is not indexed yet, if there is any, unless the user has paused it."""

        def index(job: Job) -> None:
            if backlog := self._assistant.search.backlog():
                report = job.relay(progressed)
                report(0, backlog)
                self._assistant.search.index(report, job.stop)

        def progressed(done: int, total: int) -> None:
            if job is self._job:
                self._percent = min(100, 100 * done // max(1, total))
                self._show_state()
                self.show()

        def ended(_: None) -> None:
            if job is self._job:
                self._job = None
                self.hide()

        def failed(error: QeraError) -> None:
            if job is self._job and not isinstance(error, Stopped):
                self._job, self._paused = None, True
                self._show_state("Indexing stopped", f"{error} Search by words still works.", "Try again")
                self.show()

        self._halt()
        if not self._paused and not self._giving_way:
            self._job = job = self._work.start("index", self, index, ended, failed)

    def give_way(self, busy: bool) -> None:
        """A question or an import gets the whole processor. Indexing goes on afterwards, with whatever is new."""
        if busy != self._giving_way:
            self._giving_way = busy
            self.start()
            if not self._paused:
                self._show_state()

    def _toggle(self) -> None:
        self._paused = not self._paused
        self.start()
        self._show_state()

    def _halt(self) -> None:
        if self._job:
            self._job.stop.set()
        self._job = None

    def _show_state(self, state: str = "", why: str = "", action: str = "") -> None:
        doing = "Indexing paused" if self._paused else "Indexing waits" if self._giving_way else "Indexing for search"
        self._state.setText(state or f"{doing} · {self._percent}%")
        why = why or "Search finds words already. When this is done it also finds what is put in other words."
        self.setToolTip(tooltip(why))
        self._button.setAccessibleDescription(why)
        self._button.setText(action or ("Resume" if self._paused else "Pause"))
        self._bar.setValue(self._percent)
