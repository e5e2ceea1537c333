"""A conversation's turns, one of which is selected. Only a stretch of a long conversation is laid out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QWidget

from qera_desktop.pipeline.results import Answer
from qera_desktop.records import Scope
from qera_desktop.ui.shell.keyboard import tab_through
from qera_desktop.ui.widgets.basic import button
from qera_desktop.ui.widgets.layouts import centered, column, discard, row, scrolling

if TYPE_CHECKING:
    from qera_desktop.ui.pages.chat.progress import AnswerProgress
    from qera_desktop.ui.pages.chat.turn import Turn

READING_WIDTH = 46
AT_ONCE = 8
"""A long conversation opens with this many turns, and shows more on request."""
_MOST = 12
"""As questions are added, the oldest turns are put away down to this many. Each one slows a change of theme."""

Saved = tuple[Answer, Scope]


class Transcript(QWidget):
    selection_changed = Signal()
    cited = Signal(int)
    edited = Signal(object, str)
    rest_wanted = Signal(object)
    export_wanted = Signal(object, QPoint)

    def __init__(self) -> None:
        super().__init__()
        self.turns: list[Turn] = []
        self.selected: Turn | None = None
        self._earlier: list[Saved] = []
        self._later: list[Saved] = []
        self._busy = False
        self._from_end: int | None = 0
        """How far from the end the view stays while the content grows. None leaves the view where it is."""
        self._more = button("Show earlier questions", self._show_earlier, "link")
        self._rest = button("Show later questions", self._show_later, "link")
        self._unveiling = QTimer(self, interval=0)
        self._unveiling.timeout.connect(self._unveil)
        self._column = column(spacing=18)
        page = column(
            row(None, self._more, None), self._column, row(None, self._rest, None), None, margins=(16, 12, 6, 12)
        )
        self._scroll = scrolling(centered(page, READING_WIDTH))
        # A bar that came and went would have every answer laid out again.
        self._scroll.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setLayout(column(self._scroll))
        self._scroll.verticalScrollBar().rangeChanged.connect(self._keep_place)
        self._scroll.verticalScrollBar().valueChanged.connect(self._note_place)
        if isinstance(app := QApplication.instance(), QApplication):
            app.focusChanged.connect(self._follow_focus)
        self._arrange()

    @property
    def saved(self) -> list[Saved]:
        """Every answered turn, laid out or not."""
        return [*self._earlier, *((turn.answer, turn.scope) for turn in self.turns if turn.answered), *self._later]

    def position(self, turn: Turn) -> int:
        """In the whole conversation, counted from 0."""
        return len(self._earlier) + self.turns.index(turn)

    def show_saved(self, saved: Sequence[Saved], at: int | None = None) -> None:
        """Puts saved answers above whatever is there, and selects the one `at` that position, or else the last."""
        if at is not None and not self.turns and at < len(saved) - 1:
            self._earlier, self._later = list(saved[:at]), list(saved[at:])
            self._show_later()
            self._scroll.verticalScrollBar().setValue(0)
            self._from_end = None
            self.select(self.turns[0])
            return
        self._earlier = list(saved)
        self._show_earlier()
        self._from_end = 0
        if self.turns:
            self.select(self.turns[-1])

    def make_turn(self, answer: Answer, scope: Scope, progress: AnswerProgress | None = None) -> Turn:
        from qera_desktop.ui.pages.chat.turn import Turn

        turn = Turn(answer, scope, progress)
        turn.chosen.connect(lambda: self.select(turn))
        turn.ended.connect(self._arrange)
        turn.text.cited.connect(turn.chosen)
        turn.text.cited.connect(self.cited)
        turn.question.edited.connect(lambda question: self.edited.emit(turn, question))
        turn.rest_wanted.connect(lambda: self.rest_wanted.emit(turn))
        turn.export_wanted.connect(lambda point: self.export_wanted.emit(turn, point))
        return turn

    def append(self, turn: Turn) -> None:
        if self._later:
            saved = self.saved
            self.clear()
            self.show_saved(saved)
        while len(self.turns) >= _MOST:
            self._earlier.append((self.turns[0].answer, self.turns[0].scope))
            self._end(self.turns.pop(0))
        self.turns.append(turn)
        self._column.addWidget(turn)
        turn.show()
        self._from_end = 0
        self._keep_place()
        self._arrange()
        self.select(turn)

    def take(self, turn: Turn) -> None:
        """Takes a turn out of sight without ending its life."""
        if turn in self.turns:
            self.turns.remove(turn)
            if turn is self.selected:
                self.select(self.turns[-1] if self.turns else None)
            self._column.removeWidget(turn)
            turn.hide()
            self._arrange()

    def clear(self) -> None:
        turns, self.turns, self._earlier, self._later = self.turns, [], [], []
        self.select(None)
        for turn in turns:
            self._end(turn)
        self._arrange()

    def select(self, turn: Turn | None) -> None:
        for each in self.turns:
            each.set_outlined(each is turn and len(self.turns) > 1)
        if turn is not self.selected:
            self.selected = turn
            if turn is not None:
                turn.show()
            self.selection_changed.emit()

    def step(self, by: int) -> None:
        """Selects an earlier or a later answer."""
        if self.selected is not None:
            if (wanted := self.turns.index(self.selected) + by) < 0:
                self._show_earlier()
            elif wanted >= len(self.turns):
                self._show_later()
            turn = self.turns[max(0, min(self.turns.index(self.selected) + by, len(self.turns) - 1))]
            self.select(turn)
            self.reveal(turn)

    def reveal(self, turn: Turn) -> None:
        self._scroll.ensureWidgetVisible(turn, 0, 12)

    def set_busy(self, busy: bool) -> None:
        if busy != self._busy:
            self._busy = busy
            self._arrange()

    def _show_earlier(self) -> None:
        bar = self._scroll.verticalScrollBar()
        self._from_end = bar.maximum() - bar.value()
        shown, self._earlier = self._earlier[-AT_ONCE:], self._earlier[:-AT_ONCE]
        self._insert(0, shown)

    def _show_later(self) -> None:
        self._from_end = None
        shown, self._later = self._later[:AT_ONCE], self._later[AT_ONCE:]
        self._insert(len(self.turns), shown)

    def _insert(self, first: int, saved: Sequence[Saved]) -> None:
        for at, each in enumerate(saved, first):
            self.turns.insert(at, turn := self.make_turn(*each))
            turn.hide()
            self._column.insertWidget(at, turn)
        self._unveiling.start()
        self._arrange()

    def _unveil(self) -> None:
        """Lays out one turn, the nearest to the selected one. A dozen long answers at once would stall the window."""
        selected = self.turns.index(self.selected) if self.selected else 0
        if hidden := [at for at, turn in enumerate(self.turns) if turn.isHidden()]:
            self.turns[min(hidden, key=lambda at: abs(at - selected))].show()
        else:
            self._unveiling.stop()

    def _end(self, turn: Turn) -> None:
        self._column.removeWidget(turn)
        discard(turn)

    def _arrange(self) -> None:
        self._more.setVisible(bool(self._earlier))
        self._rest.setVisible(bool(self._later))
        asked = [(turn.answer.question, turn.scope) for turn in self.turns]
        asked += [(answer.question, scope) for answer, scope in self._later[:1]]
        answered = [turn for turn in self.turns if turn.answered]
        for at, turn in enumerate(self.turns):
            turn.set_place(
                latest=not self._later and turn in answered[-1:],
                repeated=asked[at] in asked[at + 1 : at + 2],
                busy=self._busy,
            )
        tab_through(self._more, self._column)

    def _keep_place(self) -> None:
        if (distance := self._from_end) is not None:
            bar = self._scroll.verticalScrollBar()
            bar.setValue(bar.maximum() - distance)
            self._from_end = distance

    def _note_place(self, value: int) -> None:
        self._from_end = 0 if value == self._scroll.verticalScrollBar().maximum() and not self._later else None

    def _follow_focus(self, old: QWidget | None, new: QWidget | None) -> None:
        # Focus that only fell here because its widget was hidden is not a choice.
        if new is not None and (old is None or old.isVisible()):
            for turn in self.turns:
                if turn.isAncestorOf(new):
                    self.select(turn)
