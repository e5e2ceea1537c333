"""The page that shows a source's overview or records, a quote in its place, or the rows behind a tally."""

from collections.abc import Mapping
from datetime import date
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QProgressBar, QPushButton, QStackedWidget, QWidget

from qera_desktop.errors import QeraError
from qera_desktop.library import Library
from qera_desktop.library.browse.contents import Contents
from qera_desktop.library.browse.listing import Order, Selection
from qera_desktop.library.tallies.query import Tally
from qera_desktop.pipeline.results import Evidence
from qera_desktop.records import Scope, Source
from qera_desktop.ui.dialogs.date_picker import ask_day
from qera_desktop.ui.pages.overview.page import Overview
from qera_desktop.ui.pages.reader.filters import Filters
from qera_desktop.ui.pages.reader.locations import (
    ListLocation,
    LocationLoader,
    OverviewLocation,
    Place,
    ReaderContent,
    RecordLocation,
    TallyLocation,
    is_slow,
    source_of,
)
from qera_desktop.ui.pages.reader.log import Log
from qera_desktop.ui.pages.reader.messages import Messages
from qera_desktop.ui.pages.reader.rows import Rows, ScrollPosition
from qera_desktop.ui.shell.appearance import appearance
from qera_desktop.ui.shell.jobs import Job, Lane, Work
from qera_desktop.ui.shell.page_stack import Bookmark
from qera_desktop.ui.widgets.basic import Heading, Text, beside, button, nothing
from qera_desktop.ui.widgets.formatting import about_source, records_title, span
from qera_desktop.ui.widgets.layouts import card, column, discard, frame, refill, row
from qera_desktop.ui.widgets.painting import Spans

_PATIENCE_MS = 150
"""A wait shorter than this is not worth showing."""


class ReaderPage(QWidget):
    moving = Signal()
    """The user is about to go to another place, and may want to come back to this one."""
    shown = Signal()
    back_wanted = Signal()
    closed = Signal()
    asked = Signal(Scope, str)
    """A scope for the next question, and perhaps its words."""

    def __init__(self, library: Library, work: Work) -> None:
        super().__init__()
        self._library, self._work, self._finder = library, work, LocationLoader(library)
        self.place: Place | None = None
        self.view: Messages | Log | None = None
        self.overview: Overview | None = None
        self.sources: list[Source] = []
        self._reading: ReaderContent | None = None
        self._job: Job | None = None
        self._tabs = [self._tab("Overview", self._to_overview), self._tab("Messages", self._to_records)]
        self._switch = frame(row(*self._tabs, spacing=0, margins=2), "tabs")
        self._heading = Heading(self.back_wanted.emit, self.closed.emit, self._switch)
        self.filters = Filters()
        self._records, self._stack = column(), QStackedWidget()
        self._stack.addWidget(frame(listed := column(self.filters, self._records, spacing=0)))
        listed.setStretch(1, 1)
        self.setLayout(layout := column(self._heading, self._stack, spacing=0))
        layout.setStretch(1, 1)
        self._waiting = QProgressBar(self, maximum=0, textVisible=False)
        self._waiting.setAccessibleName("Finding the records")
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._patience.timeout.connect(self._show_wait)
        self.setFocusProxy(self._heading.back)
        self.filters.chosen.connect(self._filter)
        self.filters.day_wanted.connect(self.choose_day)
        self.filters.asked.connect(lambda scope: self.asked.emit(scope, ""))
        appearance().zoomed.connect(self._measure_again)
        self.clear()

    @property
    def source(self) -> Source | None:
        """The one source that is being browsed. The rows behind a tally have none."""
        return self.sources[0] if self.sources and not isinstance(self.place, TallyLocation) else None

    @property
    def has_days(self) -> bool:
        return self.source is not None and self.source.first is not None

    @property
    def is_beside_panel(self) -> bool:
        """Whether it shows a quote or a tally of the answer in the panel."""
        return isinstance(self.place, TallyLocation) or (
            isinstance(self.place, RecordLocation) and self.place.quote is not None
        )

    @property
    def is_at_overview(self) -> bool:
        return isinstance(self.place, OverviewLocation)

    def open(self, place: Place) -> None:
        if place != self.place or not isinstance(place, OverviewLocation) or not self.sources:
            self.moving.emit()
            self._go(place)
        self.setFocus()

    def open_overview(self, source: int) -> None:
        self.open(OverviewLocation(source))

    def open_records(self, source: int) -> None:
        self.open(ListLocation(Selection(source)))

    def open_record(self, id: int, spans: Spans = ()) -> None:
        self.open(RecordLocation(id, spans))

    def open_quote(self, evidence: Evidence) -> None:
        spans = ((evidence.start, evidence.start + len(evidence.quote)),)
        self._open_beside_panel(RecordLocation(evidence.record_id, spans, evidence.quote))

    def open_tally(self, tally: Tally, group: str | None) -> None:
        self._open_beside_panel(TallyLocation(tally, group))

    def bookmark(self) -> Bookmark | None:
        return partial(self._go, self.place, self._spot()) if self.place else None

    def reload(self) -> None:
        """Shows the same place as the library has it now."""
        if self.place:
            self._go(self.place, self._spot())

    def follow(self, sources: Mapping[int, Source]) -> None:
        """A source may have been renamed, or a newer export may have moved the positions that it is read by."""
        if self._job is None and any(sources.get(source.id) != source for source in self.sources):
            self.reload()

    def choose_day(self) -> None:
        if not (source := self.source) or not source.first:
            return
        here = self.view and self.view.rows.at(self.view.spot().first)
        listing = self._reading.listing if self._reading else None
        selection = listing.selection if isinstance(listing, ListLocation) else Selection(source.id)
        start = (here and here.record.time) or source.first

        def go(day: date) -> None:
            self.open(ListLocation(selection, day=day, near=here.record.thread if here else None))

        remark = f"This source covers {span(source.first, source.last)}. A day without records leads to the next one."
        ask_day(self, "Go to a date", start.date(), remark, go)

    def clear(self) -> None:
        """Lets go of all that was read."""
        self._stop_waiting()
        self._drop_overview()
        self.place = None
        self._show_body(None, [], "", "")

    def _open_beside_panel(self, place: Place) -> None:
        """Going down the panel's quotes one by one leaves a single step back."""
        if not self.is_beside_panel:
            self.moving.emit()
        self._go(place)
        self.setFocus()

    def _go(self, place: Place, spot: ScrollPosition | None = None) -> None:
        def found(result: Contents | ReaderContent) -> None:
            if job is self._job:
                self._stop_waiting()
                focus = self.window().focusWidget()
                follows = focus in (self._heading.back, None) or self._stack.isAncestorOf(focus or self)
                if isinstance(result, Contents):
                    self._show_overview(result)
                else:
                    self._show_records(result, spot)
                if follows and (body := self.view or (isinstance(result, Contents) and self.overview)):
                    body.setFocus()

        def failed(error: QeraError) -> None:
            if job is self._job:
                self._stop_waiting()
                warning = card(beside("warning", Text(str(error))), look="caution")
                self._show_body(frame(column(warning, None, margins=20)), [], "", "")

        self._stop_waiting()
        self.place, first = place, spot.first if spot else None
        lane: Lane = "scan" if is_slow(place) else "read"
        if lane == "scan" and self.overview:
            self.overview.pause()
        self._job = job = self._work.start(
            lane, self, lambda job: self._finder.find(place, first, job.stop), found, failed
        )
        self._patience.start()

    def _measure_again(self) -> None:
        self._drop_overview()
        self.reload()

    def _spot(self) -> ScrollPosition | None:
        return self.view.spot() if self.view and self._job is None else None

    def _show_overview(self, about: Contents) -> None:
        if self.overview is None or self.overview.contents != about:
            self._drop_overview()
            self.overview = Overview(self._library, self._work, about)
            self.overview.opened.connect(lambda selection: self.open(ListLocation(selection)))
            self.overview.asked.connect(lambda question: self.asked.emit(Scope((about.source.id,)), question))
            self._stack.addWidget(self.overview)
        self._show_body(None, [about.source], about.source.name, about_source(about.source))
        self._stack.setCurrentWidget(self.overview)
        self.overview.resume()

    def _show_records(self, reading: ReaderContent, spot: ScrollPosition | None) -> None:
        view: Messages | Log | None = None
        if reading.count:
            rows = Rows(self._library, self._work, reading.count, reading.fetch, reading.pages)
            view = (Log if reading.headings else Messages)(rows, reading, spot)
            view.jumped.connect(self.open_record)
        if isinstance(view, Log):
            view.sorted.connect(self._sort)
        empty = "Nothing matches", "Take one of the filters above away to see more."
        self._show_body(view or nothing("filter", *empty), reading.sources, reading.title, reading.detail)
        self.view, self._reading = view, reading
        if reading.contents and isinstance(reading.listing, ListLocation):
            self.filters.show_selection(reading.contents, reading.listing.selection, reading.count)

    def _show_body(self, body: QWidget | None, sources: list[Source], title: str, detail: str) -> None:
        if self._stack.isAncestorOf(self.window().focusWidget() or self):
            self.setFocus()
        self.sources, self.view, self._reading = sources, None, None
        self._heading.show_title(title, detail)
        self.filters.hide()
        refill(self._records, *([body] if body else []))
        self._stack.setCurrentIndex(0)
        if body:
            body.show()
        self._switch.setVisible(self.source is not None)
        self._tabs[1].setText(records_title(self.source) if self.source else "")
        self._check_tab()
        self.shown.emit()

    def _filter(self, selection: Selection) -> None:
        self.open(ListLocation(selection, self._reading.listing.order if self._reading else None))

    def _sort(self, order: Order | None) -> None:
        if self._reading and self.view:
            self._go(replace(self._reading.listing, order=order), replace(self.view.spot(), first=0, current=0))

    def _to_overview(self) -> None:
        if self.source:
            self.open_overview(self.source.id)

    def _to_records(self) -> None:
        if isinstance(self.place, OverviewLocation):
            self.open_records(source_of(self.place))

    def _tab(self, name: str, pressed: Bookmark) -> QPushButton:
        tab = button(name, pressed, "tab")
        tab.setCheckable(True)
        tab.clicked.connect(self._check_tab)
        return tab

    def _check_tab(self) -> None:
        for tab, checked in zip(self._tabs, (True, False), strict=True):
            tab.setChecked(isinstance(self.place, OverviewLocation) == checked)

    def _drop_overview(self) -> None:
        if self.overview:
            self.overview.pause()
            self._stack.removeWidget(self.overview)
            discard(self.overview)
        self.overview = None

    def _show_wait(self) -> None:
        self._waiting.setGeometry(0, self._heading.height() - 2, self.width(), 4)
        self._waiting.show()
        self.setCursor(Qt.CursorShape.BusyCursor)
        self._heading.show_detail("Going through the records…")

    def _stop_waiting(self) -> None:
        if self._job:
            self._job.stop.set()
        self._job = None
        self._patience.stop()
        self._waiting.hide()
        self.unsetCursor()
