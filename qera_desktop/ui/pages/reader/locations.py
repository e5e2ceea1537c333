"""The places that the reader can show, and how each is found in the library. All of it runs off the window's thread."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from threading import Event

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from qera_desktop.errors import QeraError
from qera_desktop.library import Library
from qera_desktop.library.browse.contents import Contents, contents_of
from qera_desktop.library.browse.listing import Order, Selection, record_at_day, selected_ids, sorted_ids
from qera_desktop.library.ingest.staging import Numbers
from qera_desktop.library.people.roster import who_is_who
from qera_desktop.library.tallies import tally_record_ids
from qera_desktop.library.tallies.query import Tally
from qera_desktop.records import People, Record, Source
from qera_desktop.text.plurals import counted, dotted
from qera_desktop.ui.pages.reader.headings import Heading, headings
from qera_desktop.ui.pages.reader.rows import PAGE, Fetch, Highlight, Row, read_page
from qera_desktop.ui.widgets.formatting import about_source, records_of
from qera_desktop.ui.widgets.painting import Spans

_SAMPLE = 200
_LISTS_KEPT = 4


class OverviewLocation(Struct, frozen=True):
    """A source's overview."""

    source: int


class ListLocation(Struct, frozen=True):
    selection: Selection
    order: Order | None = None
    day: date | None = None
    """Where to enter the list, if possible within the thread `near`."""
    near: str | None = None


class RecordLocation(Struct, frozen=True):
    """One record in its surroundings."""

    record: int
    spans: Spans = ()
    quote: str | None = None
    """What the one span held when it was quoted."""


class TallyLocation(Struct, frozen=True):
    tally: Tally
    group: str | None
    order: Order | None = None


Place = OverviewLocation | ListLocation | RecordLocation | TallyLocation


class ReaderContent(Struct, frozen=True, kw_only=True):
    title: str
    detail: str
    sources: list[Source]
    people: People
    listing: ListLocation | TallyLocation
    """What another order or another filter starts from."""
    contents: Contents | None
    """Of a listing's one source."""
    count: int
    fetch: Fetch
    mark: Highlight | None
    start: int
    pages: dict[int, list[Row]] = {}
    headings: Sequence[Heading] = ()
    """Only a table has any."""

    @property
    def is_whole(self) -> bool:
        """Whether every record stands between its own neighbours."""
        return isinstance(self.listing, ListLocation) and self.listing.selection.is_whole and not self.listing.order


def is_slow(place: Place) -> bool:
    """Whether finding it may go through every record of a source."""
    return isinstance(place, TallyLocation) or (
        isinstance(place, ListLocation) and place != ListLocation(Selection(source_of(place)))
    )


def source_of(place: OverviewLocation | ListLocation) -> int:
    return place.source if isinstance(place, OverviewLocation) else place.selection.source


class LocationLoader:
    """Keeps the last few lists of ids, so that going back to one does not sort it again."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._lists: dict[object, Numbers] = {}

    def find(self, place: Place, row: int | None, stop: Event) -> Contents | ReaderContent:
        """`row` overrules where the place would be entered."""
        match place:
            case OverviewLocation():
                return contents_of(self._library, place.source)
            case ListLocation():
                reading = self._listing(place, None, row, stop)
            case RecordLocation():
                record = self._record(place.record)
                mark = Highlight(record.position, _spans(place, record))
                reading = self._listing(ListLocation(Selection(record.source)), mark, row, stop)
            case TallyLocation():
                reading = self._behind(place, row, stop)
        return self._with_first_pages(reading)

    def _listing(self, place: ListLocation, mark: Highlight | None, row: int | None, stop: Event) -> ReaderContent:
        library, selection, people = self._library, place.selection, who_is_who(self._library)
        about, ids = contents_of(library, selection.source), None
        source = about.source
        if place.order or not selection.is_whole:
            key = (selection, place.order, source, people.senders(selection.person or ""))
            ids = self._kept(key, partial(selected_ids, library, selection, place.order, stop))
        if row is None and place.day and (id := record_at_day(library, selection, place.day, place.near, stop)):
            row = self._record(id).position if ids is None else int(np.argmax(ids == id))
        count = source.records if ids is None else len(ids)
        fetch = partial(library.page, source.id) if ids is None else partial(self._fetch, ids)
        start = max(0, min(count - 1, (mark.row if mark else 0) if row is None else row))
        return ReaderContent(
            title=source.name,
            detail=about_source(source) if selection.is_whole else f"{count:,} of {records_of(source)}",
            sources=[source],
            people=people,
            listing=ListLocation(selection, place.order),
            contents=about,
            count=count,
            fetch=fetch,
            mark=mark,
            start=start,
        )

    def _behind(self, place: TallyLocation, row: int | None, stop: Event) -> ReaderContent:
        library, tally = self._library, place.tally
        in_scope = library.sources(tally.scope)
        key = (tally, place.group, tuple(in_scope))
        ids = self._kept(key, lambda: np.array(tally_record_ids(library, tally, place.group), dtype=np.int64))
        # A source with few rows may escape the sample, but it has a subtotal.
        sample = [*ids[:: len(ids) // _SAMPLE + 1].tolist(), *ids[-1:].tolist()]
        sampled, named = {record.source for record in library.get(sample)}, {each.label for each in tally.subtotals}
        sources = [source for source in in_scope if source.id in sampled or source.name in named]
        if place.order:
            ids = self._kept((key, place.order), partial(sorted_ids, library, ids, place.order, stop))
        fetch = partial(self._fetch, ids)
        return ReaderContent(
            title=dotted(place.group, f"{counted(len(ids), 'row')} behind the figure"),
            detail=tally.description,
            sources=sources,
            people=who_is_who(library),
            listing=place,
            contents=None,
            count=len(ids),
            fetch=fetch,
            mark=None,
            start=row or 0,
        )

    def _with_first_pages(self, reading: ReaderContent) -> ReaderContent:
        """A table takes its columns from the first page, wherever it is entered."""
        is_table = {source.shape for source in reading.sources} == {"table"}
        numbers = {reading.start // PAGE} | ({0} if is_table else set())
        pages = {page: read_page(self._library, reading.fetch, page) for page in numbers}
        columns = headings(reading.sources, reading.people, [row.record for row in pages[0]]) if is_table else []
        return replace(reading, pages=pages, headings=columns)

    def _fetch(self, ids: Numbers, start: int, count: int) -> list[Record]:
        return self._library.get(ids[start : start + count].tolist())

    def _kept(self, key: object, find: Callable[[], Numbers]) -> Numbers:
        ids = self._lists.pop(key) if key in self._lists else find()
        self._lists = dict([*self._lists.items(), (key, ids)][-_LISTS_KEPT:])
        return ids

    def _record(self, id: int) -> Record:
        for record in self._library.get([id]):
            return record
        raise QeraError("That record is no longer in the library.")


def _spans(place: RecordLocation, record: Record) -> Spans:
    if place.quote is None or record.text.startswith(place.quote, place.spans[0][0]):
        return place.spans
    # A newer export may have edited the message. Only the quoted words themselves are ever highlighted.
    start = record.text.find(place.quote)
    return ((start, start + len(place.quote)),) if start >= 0 else ()
