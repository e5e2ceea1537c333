"""One question and its answer, from the first stage to the last word."""

from collections.abc import Callable, Mapping
from time import perf_counter

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QMouseEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from qera_desktop.errors import QeraError, Stopped
from qera_desktop.labels import about_model, cautions, verdict
from qera_desktop.markup import cited_in
from qera_desktop.pipeline.results import Answer, NotSaved, about_as_long_as
from qera_desktop.records import Scope
from qera_desktop.text.plurals import dotted
from qera_desktop.ui.pages.chat.progress import AnswerProgress
from qera_desktop.ui.pages.chat.question import Question
from qera_desktop.ui.pages.chat.toast import Toast, announce
from qera_desktop.ui.widgets.basic import Text, beside, button, icon_button, set_active
from qera_desktop.ui.widgets.layouts import Item, card, column, frame, refill, row
from qera_desktop.ui.widgets.markdown import html_of
from qera_desktop.ui.widgets.rich_text import RichText

_REDRAW_MS = 60
_REST = 5
"""After drawing a draft, the window rests this many times as long, and leaves the processor to the model."""


class Turn(QWidget):
    chosen = Signal()
    ended = Signal()
    rest_wanted = Signal()
    export_wanted = Signal(QPoint)

    def __init__(self, answer: Answer, scope: Scope, progress: AnswerProgress | None = None) -> None:
        """A turn with a `progress` has no answer yet."""
        super().__init__()
        self.answer, self.scope, self.progress = answer, scope, progress
        self.answered = self.is_unsaved = False
        self._draft, self._stale = "", False
        self._offer: _Offer | None = None
        self.question, self.text = Question(answer.question), RichText("Answer", look="reading")
        self._ending = column(spacing=8)
        self._reply = frame(column(self.text, self._ending, spacing=4, margins=(12, 10, 12, 8)), "turn")
        self.setLayout(column(self.question, self._reply, spacing=6))
        # A fast model writes more often than is worth laying out.
        self._redraw = QTimer(self, singleShot=True, interval=_REDRAW_MS)
        self._redraw.timeout.connect(self._show_text)
        if progress is None:
            self.finish(answer)
        else:
            refill(self._ending, progress)
            self.text.hide()

    @property
    def running(self) -> bool:
        return self.progress is not None

    def show_draft(self, text: str) -> None:
        self._draft = text
        if not self._redraw.isActive():
            self._redraw.start()

    def show_so_far(self, answer: Answer) -> None:
        self.answer = answer
        if self.progress is not None:
            self.progress.show_findings(() if answer.answer or answer.draft else answer.evidence)
        self.show_draft("" if answer.answer or answer.draft else self._draft)

    def finish(self, answer: Answer) -> None:
        self.answer, self.answered, self._draft = answer, True, ""
        self._show_text()
        items: list[Item] = []
        if texts := cautions(answer, underlined=True):
            items.append(card(*(beside("warning", Text(text, "note")) for text in texts), look="caution"))
        items.append(self._footer())
        if (seconds := answer.coverage.seconds_for_the_rest) is not None:
            self._offer = _Offer(answer.coverage.way == "everything", seconds, self.rest_wanted.emit)
            items.append(self._offer)
        self._end(dotted("The answer is ready", verdict(answer)[1], *texts), *items)

    def fail(self, error: QeraError, remedies: Mapping[str, Callable[[], object]]) -> None:
        """The first remedy is the one to recommend."""
        self._stale, self.is_unsaved = False, isinstance(error, NotSaved)
        self.text.hide()
        stopped = isinstance(error, Stopped)
        buttons = [
            button(name, act, "" if at or stopped else "primary") for at, (name, act) in enumerate(remedies.items())
        ]
        message = "Stopped before there was an answer." if stopped else str(error)
        if isinstance(error, NotSaved):
            self.answer, self._draft, message = error.answer, "", " ".join([*cautions(error.answer), message])
            self._show_text()
        content = beside("info" if stopped else "warning", Text(message), row(*buttons, None), spacing=8)
        self._end(message, card(content, look="card" if stopped else "caution"))

    def set_outlined(self, outlined: bool) -> None:
        set_active(self._reply, outlined)

    def set_place(self, *, latest: bool, repeated: bool, busy: bool) -> None:
        """`repeated`: the next turn asks the same again. `busy`: a question is running, here or elsewhere."""
        self.question.set_editable(self.answered and not busy)
        if self._offer is not None:
            self._offer.setVisible(not repeated)
            self._offer.set_place(latest, busy)

    def copy(self) -> None:
        """Copies the answer with the quotes that it cites, which its numbers would otherwise lack, and its cautions."""
        answer = self.answer
        cited, partly_read = cited_in(answer.answer), answer.coverage.seconds_for_the_rest is not None
        quotes = {
            each.number: f"[{each.number}] {each.sender or each.source}: “{each.quote}”"
            for each in sorted(answer.evidence, key=lambda each: each.number)
            if each.number in cited
        }
        notes = [*cautions(answer), *([f"{answer.how_much_was_read}."] if partly_read else [])]
        blocks = (answer.answer, "\n".join(quotes.values()), "\n".join(notes))
        QGuiApplication.clipboard().setText("\n\n".join(block for block in blocks if block))
        Toast(self, "Copied the answer with its quotes" if quotes else "Copied the answer")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.chosen.emit()

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._show_text()

    def _end(self, news: str, *items: Item) -> None:
        was_running, self.progress = self.running, None
        self._redraw.stop()
        refill(self._ending, *items)
        if was_running:
            announce(self, news)
            self.ended.emit()

    def _show_text(self) -> None:
        # Text is laid out only once it can be seen.
        self._stale = not self.isVisible()
        if self._stale:
            return
        began, html = perf_counter(), html_of(self.answer, self._draft)
        self.text.setVisible(bool(html))
        self.text.show_html(html)
        self._redraw.setInterval(max(_REDRAW_MS, round(1000 * _REST * (perf_counter() - began))))

    def _footer(self) -> Item:
        status, words = verdict(self.answer)
        made_by = dotted(self.answer.how_much_was_read, about_model(self.answer.model))
        footer = beside(status, Text(words, "label"), Text(made_by, "small"), spacing=0)
        export = icon_button(
            "export", "Export", lambda: self.export_wanted.emit(export.mapToGlobal(export.rect().bottomLeft()))
        )
        buttons = row(icon_button("copy", "Copy answer", self.copy), export, spacing=0)
        footer.addLayout(buttons)
        footer.setAlignment(buttons, Qt.AlignmentFlag.AlignTop)
        return footer


class _Offer(QWidget):
    """The way from an answer that read a part of its scope to one that reads it all."""

    def __init__(self, begun: bool, seconds: float, pressed: Callable[[], object]) -> None:
        super().__init__()
        self._button = button(
            f"{'Go on reading' if begun else 'Read everything'} ({about_as_long_as(seconds)})", pressed
        )
        self._about = f"Reads {'the rest' if begun else 'all of it'} and answers again. You can stop at any time."
        self._note = Text(self._about, "small")
        self.setLayout(column(row(self._button, None), self._note, spacing=4, margins=(24, 0, 0, 4)))

    def set_place(self, latest: bool, busy: bool) -> None:
        self._button.setEnabled(not busy)
        about_copy = "" if latest else " The answer goes into a copy of the conversation up to here."
        self._note.setText(self._about + about_copy)
