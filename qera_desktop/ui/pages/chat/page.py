"""The conversation on screen, and the one question that may be under way."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace
from PySide6.QtCore import QPoint, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QMenu, QStackedWidget, QWidget

from qera_desktop.assistant import Assistant
from qera_desktop.errors import ModelError, NoModel, QeraError
from qera_desktop.pipeline.results import Answer, Drafting, Event, Mode, Progress, Updated
from qera_desktop.ui.dialogs.basic import tell
from qera_desktop.ui.pages.chat.composer import Composer
from qera_desktop.ui.pages.chat.exporting import Exporting
from qera_desktop.ui.pages.chat.read_ahead import ReadAhead
from qera_desktop.ui.pages.chat.requests import BranchPoint, QuestionRequest, load, put
from qera_desktop.ui.pages.chat.transcript import READING_WIDTH, Saved, Transcript
from qera_desktop.ui.pages.chat.welcome import Welcome
from qera_desktop.ui.pages.models.state import ModelsState
from qera_desktop.ui.shell.jobs import Job, Work
from qera_desktop.ui.sidebar.sources import Sources
from qera_desktop.ui.widgets.layouts import centered, column, discard

if TYPE_CHECKING:
    from qera_desktop.ui.pages.chat.turn import Turn

UNSAVED = 0
"""Stands for the id of a conversation whose first answer has not come yet."""


@dataclass
class PendingQuestion:
    """A question that is running, or that ended without an answer."""

    conversation: int
    turn: Turn
    job: Job
    request: QuestionRequest
    left: bool = False
    """The user has been to another conversation since asking."""
    lacks_model: bool = False


class ChatPage(QWidget):
    changed = Signal()
    """Another conversation is shown, or a question began or ended."""
    details_changed = Signal()
    saved = Signal()
    model_wanted = Signal()

    def __init__(
        self, assistant: Assistant, work: Work, sources: Sources, models_state: ModelsState, mode: Mode
    ) -> None:
        super().__init__()
        self._assistant, self._work, self._sources = assistant, work, sources
        self.conversation: int | None = None
        self.pending: PendingQuestion | None = None
        self._visit = 0
        # Where much comes at once, the panel is filled in a turn of the event loop of its own.
        self._details = QTimer(self, singleShot=True, interval=0)
        self._details.timeout.connect(self.details_changed)
        self.exporting = Exporting(self, assistant.library, work)
        self.read_ahead = ReadAhead(self, assistant, work, sources)
        self.welcome, self.transcript, self.composer = Welcome(models_state), Transcript(), Composer(mode)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self._pages.addWidget(self.transcript)
        below = centered(column(self.composer, margins=(16, 4, 16, 14)), READING_WIDTH)
        self.setLayout(layout := column(self._pages, below, spacing=0))
        layout.setStretch(0, 1)
        models_state.switched.connect(self._ask_what_waited)
        self.composer.asked.connect(self.ask)
        self.composer.stopped.connect(self.stop)
        self.composer.typing_began.connect(self.read_ahead.typing_began)
        self.transcript.selection_changed.connect(self.details_changed)
        self.transcript.edited.connect(self._ask_edited)
        self.transcript.rest_wanted.connect(self.read_everything)
        self.transcript.export_wanted.connect(self._offer_exports)

    @property
    def running(self) -> bool:
        return self.pending is not None and self.pending.turn.running

    def open(self, conversation: int | None, at: int | None = None) -> None:
        """None begins a new conversation. It opens at its end, or `at` a turn, counted from 0."""
        self._visit = visit = self._visit + 1
        self.conversation, pending = conversation, self.pending
        if pending:
            pending.left = True
            self.transcript.take(pending.turn)
        self.transcript.clear()
        if pending and pending.conversation == conversation:
            self.transcript.append(pending.turn)
            self.transcript.show_saved(pending.request.origin.turns if pending.request.origin else ())
            self._sources.set_scope(pending.request.scope)

        def loaded(saved: list[Saved]) -> None:
            if visit == self._visit:
                with QSignalBlocker(self.transcript):
                    self.transcript.show_saved(saved, at)
                self._details.start()

        if conversation:
            self._work.start("read", self, lambda job: load(self._assistant, conversation), loaded)
        self._show_state()

    def forget(self, conversation: int) -> None:
        """Leaves a conversation that has been deleted."""
        pending = self.pending
        if self.running and pending and pending.conversation == conversation == UNSAVED:
            self.stop()
            return
        if (
            pending
            and not self.running
            and pending.request.origin
            and pending.request.origin.conversation == conversation
        ):
            self.forget(UNSAVED)
        elif pending and pending.conversation == conversation:
            self._drop_pending()
        if self.conversation == conversation:
            self.open(None)
        self._show_state()

    def ask(self, question: str) -> None:
        """Asks about the ticked sources, in the conversation that is shown."""
        if not self.running and self._has_scope():
            if self.composer.question == question:
                self.composer.set_question("")
            origin = self.pending.request.origin if self.pending and self.conversation == UNSAVED else None
            self._start(QuestionRequest(question, self._sources.scope, self.composer.mode, origin=origin))

    def read_everything(self, turn: Turn) -> None:
        """Asks a turn's question again, of all the records that it was about."""
        if not self.running:
            request = QuestionRequest(turn.answer.question, turn.scope, turn.answer.mode, "everything")
            upto = self.transcript.position(turn) + 1
            # After later turns, a follow-up such as "and in June?" would mean something else.
            if upto < len(self.transcript.saved):
                self._start_in_copy(request, upto)
            else:
                self._start(request)

    def stop(self) -> None:
        if self.pending and self.pending.turn.progress is not None:
            self.pending.job.stop.set()
            self.pending.turn.progress.say("Stopping")

    def export(self, turn: Turn | None = None) -> None:
        """Asks for a file, and writes the turn's answer to it, or else the whole conversation."""
        if self.conversation and turn is not None and turn.answered:
            self.exporting.conversation(self.conversation, turn.answer.question, self.transcript.position(turn) + 1)
        elif self.conversation and turn is None and (saved := self.transcript.saved):
            self.exporting.conversation(self.conversation, saved[0][0].question)

    def focusInEvent(self, event: QFocusEvent) -> None:
        # With the composer as a focus proxy, Tab would jump over the transcript.
        self.composer.setFocus()

    def _has_scope(self) -> bool:
        if not self._sources.scope.sources:
            how = (
                "Tick at least one source in the list on the left."
                if self._sources.all
                else "Drop a chat or a log on this window first."
            )
            tell(self, "There is nothing to ask about yet", f"{how} Your question stays where it is.")
        return bool(self._sources.scope.sources)

    def _ask_edited(self, turn: Turn, question: str) -> None:
        if self._has_scope():
            request = QuestionRequest(question, self._sources.scope, self.composer.mode)
            self._start_in_copy(request, self.transcript.position(turn))

    def _start_in_copy(self, request: QuestionRequest, turns: int) -> None:
        # The turns of a copy that is not saved yet are its original's.
        unsaved = self.pending.request.origin if self.pending and self.conversation == UNSAVED else None
        origin = BranchPoint(
            unsaved.conversation if unsaved else self.conversation or 0, tuple(self.transcript.saved[:turns])
        )
        self.composer.setFocus()
        self._drop_pending()
        self.open(UNSAVED)
        self.transcript.show_saved(origin.turns)
        self._start(replace(request, origin=origin if turns else None))

    def _start(self, request: QuestionRequest) -> None:
        from qera_desktop.ui.pages.chat.progress import AnswerProgress

        self.composer.setFocus()
        self._drop_pending()
        if request.scope != self._sources.scope:
            self._sources.set_scope(request.scope)
        self.read_ahead.stop()
        self.conversation = conversation = self.conversation or UNSAVED
        progress = AnswerProgress(thorough=request.way == "everything")
        progress.search_wanted.connect(lambda: self._start(replace(request, way="gathered")))
        blank = Answer(question=request.question, mode=request.mode, model="")
        turn = self.transcript.make_turn(blank, request.scope, progress)

        def answer(job: Job) -> tuple[Answer, int]:
            on_event = job.relay(partial(self._follow, job, turn))
            return put(self._assistant, request, conversation or None, on_event, job.stop)

        job = self._work.start(
            "model", turn, answer, lambda result: self._finish(job, *result), lambda error: self._fail(job, error)
        )
        self.pending = PendingQuestion(conversation, turn, job, request)
        self.transcript.append(turn)
        self._show_state()

    def _follow(self, job: Job, turn: Turn, event: Event) -> None:
        match event:
            case Progress() if turn.progress is not None and not job.stop.is_set():
                turn.progress.show_progress(event)
            case Drafting():
                turn.show_draft(event.text)
            case Updated():
                turn.show_so_far(event.answer)
                self._details.start()

    def _finish(self, job: Job, answer: Answer, answers: int) -> None:
        pending = self.pending
        if pending is not None and pending.job is job:
            # The conversation may have been loaded just before or just after this answer was saved, or the command
            # line may have added to it.
            if pending.left or answers != self.transcript.position(pending.turn) + 1:
                self._drop_pending()
                if self.conversation == pending.conversation:
                    self.open(answer.conversation)
            else:
                self.pending, self.conversation = None, answer.conversation
                pending.turn.finish(answer)
            self._show_state()
        self.saved.emit()

    def _fail(self, job: Job, error: QeraError) -> None:
        pending = self.pending
        if pending is None or pending.job is not job:
            return
        request = pending.request
        remedies: dict[str, Callable[[], object]] = {}
        if isinstance(error, NoModel):
            pending.lacks_model = True
            error = NoModel("This question needs a model. Leave it here, and it is asked as soon as one is ready.")
            remedies["Choose a model"] = self.model_wanted.emit
        if request.way == "everything":
            remedies["Go on reading"] = partial(self._start, request)
        else:
            remedies["Ask again"] = partial(self.ask, request.question)
            if self.conversation == pending.conversation and not self.composer.question:
                self.composer.set_question(request.question)
        if isinstance(error, ModelError):
            remedies["Choose a model"] = self.model_wanted.emit
        pending.turn.fail(error, remedies)
        self._show_state()
        if request.origin:
            self.saved.emit()  # The list may have caught sight of the copy.

    def _ask_what_waited(self) -> None:
        """A new user may well ask while the first model is still downloading."""
        pending = self.pending
        if pending and pending.lacks_model and pending.conversation == self.conversation:
            self.ask(pending.request.question)

    def _offer_exports(self, turn: Turn, point: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Export this answer…", partial(self.export, turn)).setEnabled(bool(self.conversation))
        menu.addAction("Export the conversation…", partial(self.export, None)).setEnabled(bool(self.conversation))
        tallies = turn.answer.tallies
        for at, tally in enumerate(tallies, 1):
            which = f"tally {at}" if len(tallies) > 1 else "the tally"
            menu.addSeparator()
            if tally.rows:
                menu.addAction(f"Export the rows of {which} as CSV…", partial(self.exporting.tally, tally, False))
            if tally.groups:
                menu.addAction(f"Export the groups of {which} as CSV…", partial(self.exporting.tally, tally, True))
        menu.popup(point)

    def _drop_pending(self) -> None:
        if self.pending:
            pending, self.pending = self.pending, None
            pending.job.stop.set()
            self.transcript.take(pending.turn)
            discard(pending.turn)

    def _show_state(self) -> None:
        self._pages.setCurrentWidget(self.welcome if self.conversation is None else self.transcript)
        self.composer.set_running(self.running)
        self.transcript.set_busy(self.running)
        self.changed.emit()
        self.details_changed.emit()
