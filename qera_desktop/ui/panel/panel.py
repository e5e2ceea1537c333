"""Requirements, tallies, evidence and repairs for the selected answer."""

from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QWidget

from qera_desktop.labels import STAGES, accepted_share, met_share
from qera_desktop.pipeline.results import Answer, Evidence, Stage
from qera_desktop.text.plurals import counted
from qera_desktop.ui.panel.evidence import Quote, evidence_cards
from qera_desktop.ui.panel.repairs import repair_cards
from qera_desktop.ui.panel.requirements import removed_cards, requirement_cards
from qera_desktop.ui.panel.section import Section
from qera_desktop.ui.panel.tallies import tally_cards
from qera_desktop.ui.widgets.basic import Line, bar, set_active
from qera_desktop.ui.widgets.layouts import column, frame, row, scrolling

_LAYOUT_MS = 20


class Panel(QFrame):
    quote_opened = Signal(object)
    tally_opened = Signal(object, object)
    tally_exported = Signal(object, bool)

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("look", "side")
        self.setAccessibleName("Behind the answer")
        self.setMinimumWidth(290)
        self._question = ""
        # Cards are told apart by their arguments, so these must stay the same objects.
        self._open_quote = partial(self.quote_opened.emit)
        self._open_tally, self._export_tally = partial(self.tally_opened.emit), partial(self.tally_exported.emit)
        self._requirements, self._tallies = Section("Requirements"), Section("Tallies")
        self._removed = Section("Filtered out", unfolded=False)
        self._evidence, self._repairs = Section("Evidence"), Section("Repairs")
        self._stages = Section("Time taken", unfolded=False)
        sections = (self._requirements, self._removed, self._tallies, self._evidence, self._repairs, self._stages)
        self._scroll = scrolling(column(*sections, None, spacing=2, margins=(10, 8, 10, 8)))
        self.setLayout(column(bar(Line("Behind the answer", "strong")), self._scroll, spacing=0))
        for section in sections:
            section.turned.connect(lambda section=section: self._scroll.verticalScrollBar().setValue(section.y()))
        self.setFocusProxy(self._requirements)
        self.quote_opened.connect(self.mark_quote)

    def show_answer(self, answer: Answer, running: bool) -> None:
        if answer.question != self._question:
            self._question = answer.question
            self._scroll.verticalScrollBar().setValue(0)
            self._evidence.rewind()

        waiting = "Still to come." if running else ""
        self._requirements.fill(
            met_share(answer), requirement_cards(answer), waiting or "No requirements were drawn up."
        )
        self._removed.setVisible(bool(answer.removed))
        self._removed.fill(str(len(answer.removed)), removed_cards(answer))
        self._tallies.setVisible(bool(answer.tallies or answer.dropped_tallies))
        self._tallies.fill(
            "Computed by code" if answer.tallies else "", tally_cards(answer, self._open_tally, self._export_tally)
        )
        self._evidence.fill(
            counted(len(answer.evidence), "quote") if answer.evidence else "",
            evidence_cards(answer, self._open_quote),
            waiting or "Nothing was quoted.",
        )
        unrepaired = "The check led to no repair." if answer.checked else "Not checked, so nothing was repaired."
        self._repairs.fill(accepted_share(answer), repair_cards(answer), waiting or unrepaired)
        self._stages.setVisible(bool(answer.stages))
        seconds = sum(stage.seconds for stage in answer.stages)
        self._stages.fill(_duration(seconds), (partial(_stage, stage) for stage in answer.stages))

    def show_quote(self, number: int) -> None:
        """Scrolls to a quote and gives it the focus, so that Enter opens it."""
        self._evidence.unfold()
        self._evidence.turn_to_card(lambda card: card.func is Quote and card.args[0].number == number)
        # The quote has no place until it has been made, and the layout has caught up.
        then = self._focus_quote if self._evidence.complete else self.show_quote
        QTimer.singleShot(_LAYOUT_MS, self, lambda: then(number))

    def mark_quote(self, evidence: Evidence | None) -> None:
        """Shows which quote is open in its source."""
        for quote in self.findChildren(Quote):
            set_active(quote, quote.evidence == evidence)

    def _focus_quote(self, number: int) -> None:
        for quote in self.findChildren(Quote):
            if quote.evidence.number == number and not quote.isHidden():
                quote.setFocus(Qt.FocusReason.OtherFocusReason)
                self._scroll.ensureWidgetVisible(quote, 0, 80)
                return


def _stage(stage: Stage) -> QWidget:
    return frame(
        row(Line(STAGES[stage.name], "small"), None, Line(_duration(stage.seconds), "note"), margins=(6, 0, 6, 0))
    )


def _duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 120 else f"{seconds / 60:,.0f} min"
