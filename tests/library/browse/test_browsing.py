import time
from datetime import UTC, date, datetime, timedelta
from threading import Event

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from qera_desktop.errors import Stopped
from qera_desktop.library.browse.activity import timeline
from qera_desktop.library.browse.contents import contents_of, ranges
from qera_desktop.library.browse.listing import Order, Period, Selection, record_at_day, selected_ids, sorted_ids
from qera_desktop.library.ingest.commit import import_transaction
from qera_desktop.library.ingest.staging import NewRecord, NewSource
from qera_desktop.library.people.roster import Roster
from qera_desktop.records import Column

in_one_library = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)


def store(library, records, columns=(), shape="chat"):
    for source in library.sources():
        library.remove(source.id)
    with import_transaction(library, Event()) as incoming:
        incoming.add(NewSource("Source", "csv", shape, records, columns))
        return incoming.commit(assumed=False)[0].source


def in_order(library, cells, column, descending=False):
    """The rows' numbers."""
    rows = [NewRecord(str(at), fields={} if cell is None else {column.name: cell}) for at, cell in enumerate(cells)]
    source = store(library, rows, [column], "table")
    ids = selected_ids(library, Selection(source.id), Order(column, descending))
    assert sorted_ids(library, ids[::-1], Order(column, descending)).tolist() == ids.tolist()
    return [int(record.text) for record in library.get(ids.tolist())]


@pytest.fixture
def new_york(monkeypatch):
    monkeypatch.setenv("TZ", "America/New_York")
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


@in_one_library
@given(st.lists(st.integers(-12, 12) | st.sampled_from([None, "n/a"]), min_size=1, max_size=12), st.booleans())
def test_numbers_sort_by_value_and_stably_with_unreadable_and_then_empty_cells_last(library, cells, descending):
    def key(at):
        cell = cells[at]
        return (2, 0) if cell is None else (1, 0) if cell == "n/a" else (0, -cell if descending else cell)

    assert in_order(library, cells, Column('Sum "due"', "number"), descending) == sorted(range(len(cells)), key=key)


def test_text_sorts_without_case_or_accents(library):
    assert in_order(library, ["zoo", None, "Émile", "apple", "Eve", "Apple"], Column("Name", "text")) == [
        3,
        5,
        2,
        4,
        0,
        1,
    ]


def test_dates_sort_by_their_moment_whatever_their_zone(library):
    cells = ["2025-03-01T10:00:00+00:00", "12", "2025-03-01T11:00:00+05:00", "2024-12-31"]
    assert in_order(library, cells, Column("When", "date")) == [3, 2, 0, 1]


@in_one_library
@given(
    st.sampled_from([1, 40, 2000, 9000, 60_000, 2_000_000]).flatmap(
        lambda hours: st.lists(st.tuples(st.integers(0, hours * 60), st.booleans()), min_size=1, max_size=15)
    )
)
def test_every_message_is_in_one_period_and_each_period_lists_what_it_counts(library, new_york, moments):
    start = datetime(2025, 3, 8, 20, 30)  # The clocks go forward that night.
    times = [(start + timedelta(minutes=minutes)).replace(tzinfo=UTC if zoned else None) for minutes, zoned in moments]
    others = [NewRecord("joined", times[0], kind="system"), NewRecord("undated", None, "Ana")]
    source = store(library, [*(NewRecord(str(at), when, "Ana") for at, when in enumerate(times)), *others])
    found = timeline(library, source.id)
    assert (sum(found.periods.values()), found.undated) == (len(times), 1)
    assert len(found.periods) <= 125
    for period, count in found.periods.items():
        assert len(selected_ids(library, Selection(source.id, period=period))) == count


def test_the_calendars_ends_do_not_break_the_timeline(library):
    source = store(library, [NewRecord("a", datetime(1, 1, 1), "Ana"), NewRecord("b", datetime(9999, 12, 31), "Ana")])
    assert sum(timeline(library, source.id).periods.values()) == 2


def test_a_day_is_found_in_a_source_that_goes_thread_by_thread(library):
    days = [("a", 5), ("a", 9), ("b", 2), ("b", 5), ("b", 7)]
    source = store(library, [NewRecord(f"{t}{d}", datetime(2025, 3, d, 9), "Ana", thread=t) for t, d in days])

    def at(day, near=None, **selection):
        return library.get([record_at_day(library, Selection(source.id, **selection), date(2025, 3, day), near)])[
            0
        ].text

    assert [at(1), at(5), at(5, "b"), at(6, "a"), at(6, thread="a"), at(31)] == ["b2", "a5", "b5", "b7", "a9", "a9"]
    assert library.sources_with_threads() == {source.id}
    assert record_at_day(library, Selection(source.id, person="Nobody"), date(2025, 3, 1)) is None


def test_joined_senders_are_counted_and_listed_as_one_person(library):
    source = store(library, [NewRecord("hi", None, sender) for sender in ("Ben", "Ben", "Ana Ruiz", "+34 600", "ana")])
    Roster(library).join(["Ana Ruiz", "+34 600", "ana"])
    assert list(contents_of(library, source.id).people.items()) == [("Ana Ruiz", 3), ("Ben", 2)]
    assert len(selected_ids(library, Selection(source.id, person="Ana Ruiz"))) == 3


def test_a_columns_range_leaves_out_what_is_no_number(library):
    rows = [NewRecord("row", fields={"Km": cell}) for cell in (7, "n/a", -2, 30)]
    source = store(library, rows, [Column("Km", "number"), Column("Empty", "number")], "table")
    assert ranges(library, source) == {"Km": (-2, 30)}


def test_a_long_scan_can_be_stopped(library):
    source = store(library, [NewRecord("hi", datetime(2025, 3, 1), "Ana") for _ in range(30_000)])
    stop = Event()
    stop.set()
    with pytest.raises(Stopped):
        selected_ids(library, Selection(source.id, period=Period.of_days(date.min, date.max)), Order("text"), stop)
    assert len(selected_ids(library, Selection(source.id))) == 30_000
