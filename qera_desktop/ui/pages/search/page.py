"""The search: the page with the filters and the hits. Its box is the sidebar's."""

from datetime import date
from functools import partial

from msgspec import Struct
from msgspec.structs import replace
from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from qera_desktop.assistant import Assistant
from qera_desktop.errors import QeraError
from qera_desktop.library.people.roster import who_is_who
from qera_desktop.records import Scope, Source
from qera_desktop.search import Hit
from qera_desktop.text.plurals import counted
from qera_desktop.ui.dialogs.date_picker import choose_days
from qera_desktop.ui.pages.search.results import Result, Results
from qera_desktop.ui.shell.jobs import Job, Work
from qera_desktop.ui.widgets.basic import Heading, SearchField, nothing
from qera_desktop.ui.widgets.chip import Chip
from qera_desktop.ui.widgets.choice_list import Choice, choose_name, choose_one
from qera_desktop.ui.widgets.formatting import shortened, span
from qera_desktop.ui.widgets.layouts import column, frame, refill, row

STEP, MOST = 40, 1000
_PAUSE_MS = 120
"""Keys that come closer together than this make one search."""


class SearchRequest(Struct, frozen=True):
    text: str = ""
    scope: Scope = Scope()
    person: str | None = None


class SearchPage(QWidget):
    wanted = Signal()
    """The user is searching, so the page should be in sight."""
    back_wanted = Signal()
    closed = Signal()

    def __init__(self, assistant: Assistant, work: Work, box: SearchField) -> None:
        super().__init__()
        self._assistant, self._work = assistant, work
        self._wanted, self._sources = SearchRequest(), dict[int, Source]()
        self._job: Job | None = None
        self._limit, self._has_more = STEP, False
        self.box, self.results = box, Results()
        self._heading = Heading(self.back_wanted.emit, self.closed.emit)
        self._person = Chip("person", "Person", "Anyone", self._choose_person, lambda: self._change(person=None))
        self._source = Chip("source", "Source", "All sources", self._choose_source, lambda: self._narrow(sources=None))
        self._dates = Chip("calendar", "Dates", "All dates", self._choose_dates, partial(self._set_dates, None, None))
        filters = frame(row(self._person, self._source, self._dates, None, spacing=6, margins=(14, 6, 10, 6)), "head")
        self._message = column()
        self.setLayout(layout := column(self._heading, filters, self.results, self._message, spacing=0))
        layout.setStretch(2, 1)
        layout.setStretch(3, 1)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self.refresh)
        self.results.more_wanted.connect(self._more)
        self.results.left.connect(self.box.setFocus)
        self.refresh()

    @property
    def searching(self) -> bool:
        return self._job is not None or self._pause.isActive()

    def begin(self) -> None:
        self.wanted.emit()
        self.box.setFocus()
        self.box.selectAll()

    def follow(self, sources: dict[int, Source]) -> None:
        """Hits in a source that has been renamed, added to or removed are found anew."""
        if sources != self._sources:
            self._sources = dict(sources)
            self.results.show_results([])
            gone = not set(self._wanted.scope.sources or ()) <= sources.keys()
            self._narrow(sources=None if gone else self._wanted.scope.sources)

    def refresh(self) -> None:
        self._pause.stop()
        scope = self._wanted.scope
        self._person.show_choice(self._wanted.person)
        self._source.show_choice(self._sources[scope.sources[0]].name if scope.sources else None)
        self._dates.show_choice(span(scope.start, scope.end))
        self._drop_job()
        if not self._sources:
            self._say("There is nothing to search yet", "Drop a chat or a log on this window first.")
        elif not self._wanted.text.strip() and self._wanted.person is None:
            self._say(
                "Search your chats and logs", "Type in the box on the left. Letter case and accents do not matter."
            )
        else:
            self._search(STEP)

    def type(self, text: str) -> None:
        self._wanted = replace(self._wanted, text=text)
        self._drop_job()
        self._pause.start()
        if text.strip():
            self.wanted.emit()

    def enter(self) -> None:
        self.wanted.emit()
        if self._pause.isActive():
            self.refresh()
        self.results.setFocus()

    def _more(self) -> None:
        if self._has_more and not self.searching and self._limit < MOST:
            self._search(min(2 * self._limit, MOST))

    def _search(self, limit: int) -> None:
        wanted, library = self._wanted, self._assistant.library

        def find(job: Job) -> list[Result]:
            hits = self._assistant.search.hits(wanted.text, wanted.scope, limit, wanted.person, typing=True)
            people, names = who_is_who(library), {source.id: source.name for source in library.sources()}
            active = {id: list(library.people(Scope((id,)))) for id in {hit.record.source for hit in hits}}

            def result(hit: Hit) -> Result:
                source, by_context = hit.record.source, bool(wanted.text.strip()) and not hit.matched
                return Result(
                    hit, people.name(hit.record.sender or ""), names.get(source, ""), active[source], by_context
                )

            return list(map(result, hits))

        def found(results: list[Result]) -> None:
            if job is self._job:
                self._job, self._limit, self._has_more = None, limit, len(results) == limit
                (self.results.extend if limit > STEP else self.results.show_results)(results)
                self._show_found()

        def failed(error: QeraError) -> None:
            if job is self._job:
                self._job = None
                self._say("The search failed", str(error), "warning")

        self._job = job = self._work.start("search", self, find, found, failed)

    def _show_found(self) -> None:
        count, words = (
            len(self.results.all),
            f"“{shortened(self._wanted.text.strip() or self._wanted.person or '', 60)}”",
        )
        if not count:
            filtered = self._wanted != SearchRequest(self._wanted.text)
            advice = "Try other words, or take a filter away." if filtered else "Try other words."
            self._say(f"Nothing found for {words}", advice)
            return
        more = ". Add a word or a filter to see others" if self._limit == MOST else ", and more as you scroll"
        detail = f"The best {count:,}{more}" if self._has_more else f"{counted(count, 'result')}, the best first"
        self._heading.show_title(f"Search for {words}", detail)
        self._show_message(None)

    def _say(self, heading: str, advice: str, symbol: str = "search") -> None:
        self._heading.show_title("Search", "")
        if self.results.hasFocus():
            self.box.setFocus()
        self.results.show_results([])
        self._show_message(nothing(symbol, heading, advice))

    def _show_message(self, message: QWidget | None) -> None:
        refill(self._message, *([message] if message else []))
        self.results.setVisible(message is None)

    def _drop_job(self) -> None:
        if self._job:
            self._job.stop.set()
        self._job = None

    def _change(self, **changes: object) -> None:
        self._wanted = replace(self._wanted, **changes)
        self.refresh()

    def _narrow(self, **changes: object) -> None:
        self._change(scope=replace(self._wanted.scope, **changes))

    def _set_dates(self, start: date | None, end: date | None) -> None:
        self._narrow(start=start, end=end)

    def _choose_person(self) -> None:
        def offer(people: dict[str, int]) -> None:
            choose_name(self._person, "People", people, lambda name: self._change(person=name))

        scope = Scope(self._wanted.scope.sources)
        self._work.start("read", self, lambda job: self._assistant.library.people(scope), offer)

    def _choose_source(self) -> None:
        sources = list(self._sources.values())
        choices = [Choice(source.name, source.records) for source in sources]
        choose_one(self._source, "Sources", choices, lambda at: self._narrow(sources=(sources[at].id,)))

    def _choose_dates(self) -> None:
        scope = self._wanted.scope
        sources = [self._sources[id] for id in scope.sources or self._sources]
        choose_days(self, "Search these days only", sources, (scope.start, scope.end), self._set_dates)
