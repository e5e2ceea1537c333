"""What a running question is doing, how long it will take and what it has found."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from qera_desktop.labels import STAGES
from qera_desktop.pipeline.results import Evidence, Progress, about_as_long_as
from qera_desktop.text.plurals import counted, dotted
from qera_desktop.ui.widgets.basic import Activity, Line, Text, button
from qera_desktop.ui.widgets.layouts import card, column, frame, refill, row

_LONG_WAIT = 20
"""From this many seconds on, a search is worth offering in place of a whole read."""
_FINDINGS_SHOWN = 3


class AnswerProgress(QWidget):
    search_wanted = Signal()

    def __init__(self, thorough: bool) -> None:
        super().__init__()
        self._thorough = self._shows_findings = thorough
        self._activity, self._findings = Activity(), column()
        self._found: Sequence[Evidence] = ()
        search = button("Answer from a search instead", self.search_wanted.emit)
        why = Text("A search reads only the passages that match, so it may miss something.", "small")
        self._search = frame(column(row(search, None), why, spacing=4))
        self._stoppable = Text("You can stop at any time, and go on later from the same place.", "small")
        self.setLayout(column(self._activity, self._search, self._stoppable, self._findings))
        self.say("Starting the model")

    def say(self, what: str) -> None:
        self._activity.report(what)
        self._search.hide()
        self._stoppable.hide()

    def show_progress(self, progress: Progress) -> None:
        left, everything = progress.seconds_left, progress.way == "everything"
        # Unless all of it was asked for, a summary reads only as far as the time allows.
        in_pieces = "Reading everything" if self._thorough else "Reading piece by piece"
        what = in_pieces if everything else STAGES[progress.stage]
        self._activity.report(
            dotted(what, f"{about_as_long_as(left)} left" if left else ""), progress.done, progress.total
        )
        # Once offered, the button stays for the whole read, so that it never goes from under the pointer.
        offered = not self._search.isHidden() or (left or 0) >= _LONG_WAIT
        self._search.setVisible(progress.way == "whole" and offered)
        self._stoppable.setVisible(everything)
        self._shows_findings |= everything

    def show_findings(self, evidence: Sequence[Evidence]) -> None:
        """The latest few. The panel has them all."""
        found = evidence if self._shows_findings else ()
        if found != self._found:
            self._found = found
            heading = Text(f"Found so far: {counted(len(found), 'quote')}", "label")
            lines = (Line(f"{each.sender or each.source}: “{each.quote}”", "note") for each in found[-_FINDINGS_SHOWN:])
            refill(self._findings, *([card(heading, *lines)] if found else []))
