"""The overview of one source. What needs a pass through its records is filled in when that is done."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from itertools import islice
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QBoxLayout, QFrame, QSizePolicy, QWidget

from qera_desktop.errors import QeraError, Stopped
from qera_desktop.library import Library
from qera_desktop.library.browse.activity import Timeline, Unit, timeline
from qera_desktop.library.browse.contents import MOST_COLUMNS, VALUES_READ, Contents, ranges
from qera_desktop.library.browse.listing import Selection
from qera_desktop.records import Column, Source
from qera_desktop.suggestions import questions_about
from qera_desktop.text.plurals import counted, dotted, format_name
from qera_desktop.ui.pages.overview.charts import Bar, Chart, Columns, RankingChart
from qera_desktop.ui.pages.overview.tiles import Tiles
from qera_desktop.ui.shell.jobs import Job, Work
from qera_desktop.ui.shell.theme import SenderColors
from qera_desktop.ui.widgets.basic import SCROLLING_KEYS, Line, Pressable, Text, button, picture, tooltip
from qera_desktop.ui.widgets.choice_list import choose_name
from qera_desktop.ui.widgets.formatting import about_period, duration, records_of, records_title, shortened, span
from qera_desktop.ui.widgets.layouts import Item, centered, column, frame, refill, row, scrolling

_RANKED, _CATEGORIES, _NAMED = 8, 4, 30
_WIDEST_LINES = 56


class Overview(QFrame):
    opened = Signal(Selection)
    asked = Signal(str)

    def __init__(self, library: Library, work: Work, contents: Contents) -> None:
        super().__init__()
        self.contents, self._work, source = contents, work, contents.source
        self.setAccessibleName("Overview")
        self._activity, self._busiest = column(), Line(look="small")
        self._details = {each.name: Line(_values_of(contents, each), "muted") for each in source.columns[:MOST_COLUMNS]}
        self._scans: dict[Callable[[Any], None], Callable[[Job], object]] = {}
        self._jobs: list[Job] = []
        self._last_focus: QWidget | None = None
        items: list[Item] = [Tiles([_tile(*fact) for fact in _facts(contents)], 9)]
        if source.first:
            waiting = Text("Counting…", "muted")
            waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
            waiting.setFixedHeight(self.fontMetrics().height() * 9)
            refill(self._activity, waiting)
            items.append(_section("Activity over time", self._busiest, self._activity))
            self._scans[self._show_timeline] = lambda job: timeline(library, source.id, job.stop)
        self._questions = [self._question(each) for each in questions_about(contents)]
        questions = Tiles(self._questions, 17)
        items += [column(Line("Try asking", "label"), questions, spacing=6), Tiles(self._rankings(), 20)]
        if source.columns:
            items.append(self._columns())
            self._scans[self._show_ranges] = lambda job: ranges(library, source, job.stop)
        content = column(*items, None, spacing=14, margins=(20, 16, 20, 20))
        self._area = scrolling(centered(content, _WIDEST_LINES))
        self.setLayout(column(self._area))

    def resume(self) -> None:
        """Starts the passes that are still to be made."""
        self.pause()
        for show, scan in self._scans.items():
            self._jobs.append(self._work.start("scan", self, scan, partial(self._scanned, show), self._failed))

    def pause(self) -> None:
        """Makes way for something that the user is waiting for."""
        while self._jobs:
            self._jobs.pop().stop.set()

    def focusInEvent(self, event: QFocusEvent) -> None:
        if self._last_focus:
            self._last_focus.setFocus()
            self._last_focus = None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in SCROLLING_KEYS:
            QApplication.sendEvent(self._area.verticalScrollBar(), event)
        else:
            event.ignore()

    def _scanned(self, show: Callable[[Any], None], result: object) -> None:
        if self._scans.pop(show, None):
            show(result)

    def _failed(self, error: QeraError) -> None:
        if not isinstance(error, Stopped):
            self._work.failed.emit(error)

    def _show_timeline(self, found: Timeline) -> None:
        source = self.contents.source
        years = len(found.periods) > 30
        bars = [
            Bar(
                about_period(period),
                records,
                records_of(source, records),
                Selection(source.id, period=period),
                _tick(period.start, found.unit, years),
            )
            for period, records in found.periods.items()
        ]
        if not bars:
            refill(self._activity, Text("Only notices have a date.", "muted"))
            return
        chart = self._connected(Columns(f"Activity by {found.unit}", bars))
        self._busiest.setText(f"By {found.unit} · Busiest: {bars[chart.current].label}")
        undated = [Text(f"Not shown: {records_of(source, found.undated)} without a date.", "small")]
        refill(self._activity, chart, *(undated if found.undated else []))
        self.setTabOrder(self._questions[0].previousInFocusChain() or self, chart)

    def _show_ranges(self, found: dict[str, tuple[float, float]]) -> None:
        for each in self.contents.source.columns:
            if each.name in found:
                low, high = (
                    duration(round(end)) if each.type == "duration" else f"{end:,}" for end in found[each.name]
                )
                self._details[each.name].setText(low if low == high else f"{low} to {high}")

    def _question(self, question: str) -> QWidget:
        layout = row(Text(question), picture("next"), margins=(12, 9, 8, 9))
        return Pressable(layout, f"Ask: {question}", partial(self.asked.emit, question))

    def _rankings(self) -> list[QWidget]:
        about, id = self.contents, self.contents.source.id
        sections = []
        if len(about.people) > 1:
            senders = SenderColors(about.people)
            sections.append(self._ranking("Most active people", about.people, partial(Selection, id), senders))
        if len(about.threads) > 1:
            sections.append(self._ranking("Threads", about.threads, lambda name: Selection(id, thread=name)))
        for name in about.categories[:_CATEGORIES]:
            sections.append(
                self._ranking(
                    f"{records_title(about.source)} by {name}", about.values[name], partial(_with_value, id, name)
                )
            )
        return sections

    def _ranking(
        self, name: str, counts: dict[str, int], select: Callable[[str], Selection], senders: SenderColors | None = None
    ) -> QWidget:
        source = self.contents.source
        bars = [
            Bar(shortened(label, 200), records, records_of(source, records), select(label))
            for label, records in islice(counts.items(), _RANKED)
        ]
        chart = self._connected(RankingChart(name, bars, sum(counts.values()) if senders else source.records, senders))
        more = None
        if len(counts) > _RANKED:
            words = "Show more" if len(counts) == VALUES_READ else f"Show all {len(counts):,}"
            more = button(words, lambda: choose_name(link, name, counts, lambda n: self.opened.emit(select(n))), "link")
        link = more or chart
        return _section(name, more, chart)

    def _connected(self, chart: Chart) -> Chart:
        def opened(selection: Selection) -> None:
            self._last_focus = chart
            self.opened.emit(selection)

        chart.opened.connect(opened)
        return chart

    def _columns(self) -> QWidget:
        columns, lines = self.contents.source.columns, []
        for each in columns[:MOST_COLUMNS]:
            line = row(margins=6)
            for cell, share in (
                (Line(each.name), 3),
                (Line(_type_of(each), "muted"), 3),
                (self._details[each.name], 6),
            ):
                cell.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
                line.addWidget(cell, share)
            lines.append(frame(line, "foot"))
        rest = [Text(f"and {len(columns) - MOST_COLUMNS:,} more", "small")] if len(columns) > MOST_COLUMNS else []
        return _section("Columns", None, column(*lines, *rest, spacing=0))


def _facts(contents: Contents) -> list[tuple[str, str, str]]:
    """Each figure with its name and a remark."""
    source = contents.source
    facts = [(records_title(source), f"{source.records:,}", format_name(source.format))]
    if source.first and source.last:
        facts.append(("Time span", _length(source), span(source.first, source.last)))
    if contents.people:
        facts.append(("People", f"{len(contents.people):,}", ", ".join(islice(contents.people, _NAMED))))
    if len(contents.threads) > 1:
        facts.append(("Threads", f"{len(contents.threads):,}", ", ".join(islice(contents.threads, _NAMED))))
    elif source.columns:
        facts.append(("Columns", f"{len(source.columns):,}", ", ".join(each.name for each in source.columns[:_NAMED])))
    return facts


def _length(source: Source) -> str:
    days = (source.last.date() - source.first.date()).days + 1 if source.first and source.last else 0
    if days < 100:
        return counted(days, "day")
    return counted(round(days / 30.44), "month") if days < 730 else f"{round(days / 365.25, 1):g} years"


def _tile(name: str, figure: str, remark: str) -> QWidget:
    lines = Line(name, "label"), Line(figure, "huge"), Line(shortened(remark, 120), "small")
    tile = frame(column(*lines, spacing=0, margins=(14, 10, 12, 10)), "card")
    tile.setToolTip(tooltip(remark))
    return tile


def _section(title: str, aside: QWidget | None, body: QWidget | QBoxLayout) -> QFrame:
    heading = row(Line(title, "strong"), None, *([aside] if aside else []), margins=(6, 0, 6, 0))
    return frame(column(heading, body, None, spacing=6, margins=(8, 10, 10, 8)), "card")


def _tick(start: datetime, unit: Unit, years_only: bool) -> str:
    if unit == "hour":
        return f"{start:%H:%M}"
    if unit == "year" or (unit == "month" and years_only):
        return str(start.year) if start.month == 1 else ""
    return f"{start:%b} {start.year}" if unit == "month" else f"{start.day} {start:%b}"


def _with_value(source: int, column: str, value: str) -> Selection:
    return Selection(source, value=(column, value))


def _type_of(column: Column) -> str:
    unit = f"unit in “{column.unit_field}”" if column.unit_field else column.unit if column.type == "number" else ""
    return dotted(column.type.capitalize(), unit, "" if column.additive else "never summed")


def _values_of(contents: Contents, column: Column) -> str:
    if not (values := contents.values.get(column.name)):
        return ""
    many = f"{VALUES_READ:,} or more values" if len(values) == VALUES_READ else counted(len(values), "value")
    return shortened(f"{many}: {', '.join(islice(values, 5))}", 150)
