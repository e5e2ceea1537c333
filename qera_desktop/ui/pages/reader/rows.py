"""A long run of records, of which only the pages in sight are held."""

from collections import OrderedDict
from collections.abc import Callable

from msgspec import Struct
from PySide6.QtCore import QObject, Signal

from qera_desktop.library import Library
from qera_desktop.records import Record
from qera_desktop.ui.shell.jobs import Job, Work
from qera_desktop.ui.widgets.painting import Spans

PAGE = 100
_PAGES_KEPT = 12
_PAGES_QUEUED = 4

Fetch = Callable[[int, int], list[Record]]
"""Takes the first row and a count."""


class Highlight(Struct, frozen=True):
    """The record that the user was led to, and the words in it that were quoted or found."""

    row: int
    spans: Spans


class ScrollPosition(Struct, frozen=True):
    """How far a view has been scrolled."""

    first: int
    current: int
    offset: int = 0
    """In pixels: where a chat's first row starts, or how far a table is scrolled sideways."""
    column: int = 0


class Row(Struct, frozen=True):
    record: Record
    replied_to: Record | None


def read_page(library: Library, fetch: Fetch, page: int) -> list[Row]:
    records = fetch(page * PAGE, PAGE)
    replied_to = {each.id: each for each in library.get({r.reply_to for r in records if r.reply_to is not None})}
    return [Row(record, replied_to.get(record.reply_to or -1)) for record in records]


class Rows(QObject):
    loaded = Signal(int, int)
    """The first and last row of a page that has arrived."""

    def __init__(self, library: Library, work: Work, count: int, fetch: Fetch, first: dict[int, list[Row]]) -> None:
        super().__init__()
        self.count = count
        self._library, self._work, self._fetch = library, work, fetch
        self._pages = OrderedDict(first)
        self._queued: dict[int, Job] = {}

    def at(self, row: int) -> Row | None:
        """None until the row's page has arrived."""
        page, offset = divmod(row, PAGE)
        if page in self._pages:
            self._pages.move_to_end(page)
            return self._pages[page][offset] if offset < len(self._pages[page]) else None
        if 0 <= row < self.count and page not in self._queued:
            self._request(page)
        return None

    def _request(self, page: int) -> None:
        def arrived(rows: list[Row]) -> None:
            self._queued.pop(page, None)
            self._pages[page] = rows
            while len(self._pages) > _PAGES_KEPT:
                self._pages.popitem(last=False)
            self.loaded.emit(page * PAGE, min(self.count, (page + 1) * PAGE) - 1)

        # Dragging the scroll bar passes many pages that nobody will look at.
        if len(self._queued) >= _PAGES_QUEUED:
            self._queued.pop(next(iter(self._queued))).stop.set()
        library, fetch = self._library, self._fetch
        self._queued[page] = self._work.start("read", self, lambda job: read_page(library, fetch, page), arrived)
