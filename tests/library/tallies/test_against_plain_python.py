"""Every kind of query, against the same sums done record by record in fractions."""

import random
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plain_sums import COMPARE, PERSONS, figure, in_part, label, same, usable, verdict

from qera_desktop.library import Library
from qera_desktop.library.ingest.staging import NewRecord
from qera_desktop.library.people.roster import Roster
from qera_desktop.library.tallies import run_query, tally_record_ids
from qera_desktop.library.tallies.query import (
    Compares,
    During,
    FieldIs,
    FromSource,
    Key,
    Mentions,
    OnWeekday,
    Query,
    SentBy,
)
from qera_desktop.records import Column, Scope, Window

START, DAYS = date(2024, 11, 1), 140
KINDS, WORDS = ["Run", "run ", "Ride", "Über"], ["tea", "team", "Steak", "ok"]
AMOUNTS = [Decimal(cents).scaleb(-2) for cents in (-1250, -10, 0, 10, 20, 30, 1000, 99999)]


@pytest.fixture(scope="module")
def filled(tmp_path_factory, add, in_new_york):
    dice = random.Random(3)
    library = Library(tmp_path_factory.mktemp("tallies") / "library.db")
    for name, zone in (("wall", None), ("absolute", UTC)):
        records = []
        for hour in [12, DAYS * 24 + 12, *(dice.randrange(24, DAYS * 24) for _ in range(150))]:
            time = datetime(2024, 11, 1, tzinfo=zone) + timedelta(hours=hour)
            fields = {"Kind": dice.choice([*KINDS, None]), "Amount": dice.choice([*AMOUNTS, 7, "n/a", None])}
            records.append(
                NewRecord(
                    " ".join(dice.sample(WORDS, 2)),
                    None if len(records) % 17 == 16 else time,
                    dice.choice([*PERSONS, None]),
                    "system" if len(records) % 13 == 12 else "message",
                    fields={name: value for name, value in fields.items() if value is not None},
                    thread=dice.choice(["a", "b", None]),
                )
            )
        add(library, name, records, [Column("Kind", "text"), Column("Amount", "number", "EUR")], "chat")
    for person in ("Ana", "Boss", "Mum"):
        Roster(library).join([sender for sender in PERSONS if PERSONS[sender] == person], person)
    yield library, [record for record in library.records(Scope()) if record.kind != "system"]
    library.close()


def some(values):
    return st.lists(st.sampled_from(values), min_size=1, max_size=2, unique=True).map(tuple)


days = st.integers(0, DAYS).map(lambda offset: START + timedelta(offset))
windows = st.one_of(
    st.lists(days, min_size=2, max_size=2).map(lambda ends: Window(*sorted(ends))),
    st.builds(Window, days, st.none()),
    st.builds(Window, st.none(), days),
)
negated = st.booleans()
conditions = st.one_of(
    st.builds(SentBy, some([*PERSONS, "Boss", "Mum"]), negated=negated),
    st.builds(During, st.lists(windows, min_size=1, max_size=2).map(tuple), negated=negated),
    st.builds(OnWeekday, some(range(7)), negated=negated),
    st.builds(FieldIs, st.just("kind"), some(["RUN", "ride", "über"]), negated=negated),
    st.builds(
        Compares,
        st.just("Amount"),
        st.sampled_from(list(COMPARE)),
        st.sampled_from(AMOUNTS),
        st.booleans(),
        negated=negated,
    ),
    st.builds(Mentions, some(["tea", "steak"]), negated=negated),
)
keys = st.sampled_from(
    [Key(by) for by in ("sender", "thread", "source", "weekday", "day", "month", "year")] + [Key("field", "Kind")]
)
OPERATIONS = ["count", "distinct", "sum", "mean", "median", "min", "max", "first", "last", "share"]


@st.composite
def queries(draw, operation):
    source = draw(st.lists(st.builds(FromSource, st.sampled_from([(1,), (2,)]), negated=negated), max_size=1))
    measured = operation not in ("count", "distinct") and (operation != "share" or draw(st.booleans()))
    return Query(
        operation,
        "Amount" if measured else None,
        (*source, *draw(st.lists(conditions, max_size=2))),
        distinct=draw(keys) if operation == "distinct" else None,
        part=(draw(conditions),) if operation == "share" else (),
        group=draw(st.none() | keys),
    )


def is_unknown(tally, threads):
    return "usable Amount" in tally.figure or (threads and "outside the data" in tally.figure)


@pytest.mark.parametrize("operation", OPERATIONS)
@settings(max_examples=40)
@given(data=st.data())
def test_figures_groups_and_rows_agree(filled, operation, data):
    library, records = filled
    query = data.draw(queries(operation))
    threads = data.draw(st.none() | some(["a", "b"]))
    rows = usable(query, [record for record in records if threads is None or record.thread in threads])
    tally = run_query(library, Scope(threads=threads), query)
    # A sum of no rows is 0, or unknown if rows with empty cells matched or the threads cover other days.
    assert same(tally.exact, figure(query, rows)) or (not rows and tally.value is None and is_unknown(tally, threads))
    assert tally_record_ids(library, tally) == [record.id for record in in_part(query, rows)]
    assert tally.rows == len(in_part(query, rows))
    for key, groups in ((query.group, tally.groups), (Key("source"), tally.subtotals)):
        found = {group.label.lower(): group for group in groups}
        names = {label(key, record) for record in rows} - {None} if key else set()
        for name in names if key is query.group or len(names) > 1 else ():
            members = [record for record in rows if label(key, record) == name]
            assert same(found[name].value, figure(query, members))
            assert found[name].rows == len(in_part(query, members))
        assert key is None or not any(group.rows for name, group in found.items() if name not in names)


@given(st.sampled_from(["count", "sum", "mean", "max"]).flatmap(queries), keys, st.sampled_from(["most", "least"]))
def test_a_rank_finds_the_best_group(filled, query, key, rank):
    library, records = filled
    rows = usable(query, records)
    tally = run_query(library, Scope(), Query(query.operation, query.column, query.filters, group=key, rank=rank))
    names = {label(key, record) for record in rows} - {None}
    figures = [figure(query, [record for record in rows if label(key, record) == name]) for name in names]
    if names and rank == "least":
        figures += [0 for group in tally.groups if not group.rows and group.value is not None]
    assert same(tally.exact, (max if rank == "most" else min)(figures, default=None))


@given(st.sampled_from(["count", "median"]).flatmap(lambda name: st.tuples(queries(name), queries(name))))
def test_a_difference_is_one_figure_minus_the_other(filled, pair):
    library, records = filled
    one, other = (figure(query, usable(query, records)) for query in pair)
    tally = run_query(library, Scope(), Query(pair[0].operation, pair[0].column, pair[0].filters, minus=pair[1]))
    assert same(tally.exact, None if one is None or other is None else one - other)


@given(windows)
def test_the_scopes_dates_limit_a_count(filled, window):
    library, records = filled
    expected = sum(bool(verdict(During((window,)), record)) for record in records if record.source == 2)
    assert run_query(library, Scope((2,), window.start, window.end), Query("count")).value == expected
