from datetime import UTC, date, datetime
from decimal import Decimal

import msgspec
import pytest
from msgspec.structs import replace

from qera_desktop.errors import QeraError
from qera_desktop.library.ingest.staging import NewRecord
from qera_desktop.library.tallies import describe_filter, describe_window, format_figure, run_query, tally_record_ids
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
    Tally,
)
from qera_desktop.pipeline.results import Answer
from qera_desktop.records import Column, Scope, Window

RIDES = FieldIs("Activity", ("Ride",))
MARCH_2024 = Window(date(2024, 3, 1), date(2024, 3, 31))
MARCH = Window(date(2025, 3, 1), date(2025, 3, 31))
APRIL = Window(date(2025, 4, 1), date(2025, 4, 30))
AUGUST = Window(date(2025, 8, 1), date(2025, 8, 31))


def row(day, **fields):
    fields = {name: Decimal(str(value)) if isinstance(value, float) else value for name, value in fields.items()}
    return NewRecord(" | ".join(map(str, fields.values())), day and datetime.fromisoformat(day), fields=fields)


@pytest.fixture
def log(library, add):
    rows = [
        row("2024-03-01", Activity="Ride", Distance=20.1, Time=3600),
        row("2025-03-03", Activity="Ride", Distance=0.1, Time=1500),
        row("2025-03-04", Activity=" ride", Distance=0.2, Time=2430),
        row("2025-03-05", Activity="Run", Distance=10),
        row("2025-03-06", Activity="Swim"),
        row("2025-03-07", Activity="Run", Distance="n/a"),
        row("2025-05-10", Distance=10),
        row(None, Activity="Ride", Distance=5),
    ]
    columns = [Column("Activity", "text"), Column("Distance", "number", "km"), Column("Time", "duration")]
    return add(library, "log", rows, columns)


@pytest.fixture
def chat(library, add):
    lines = [
        ("2025-02-27 09:00", None, "Ana added Ben"),
        ("2025-02-27 09:01", "Cy", "Café?"),
        ("2025-03-01 10:00", "Ana", "the CAFE is shut👍🏽"),
        ("2025-03-01 10:00", "Ben", "cafeteria, then"),
        ("2025-03-02 11:30", "Ben", "我们去咖啡店"),
        ("2025-03-02 11:30", "Ana", "100% ice\ncream"),
    ]
    records = [NewRecord(t, datetime.fromisoformat(at), who, "message" if who else "system") for at, who, t in lines]
    return add(library, "chat", records, shape="chat")


@pytest.fixture
def bank(library, add):
    rows = [
        row("2025-03-01", Amount=100, Currency="EUR", Balance=100),
        row("2025-03-02", Amount=-12.5, Currency="eur", Balance=87.5),
        row("2025-04-03", Amount=30, Currency="USD", Balance=117.5),
    ]
    amount, balance = Column("Amount", "number", unit_field="Currency"), Column("Balance", "number", additive=False)
    return add(library, "bank", rows, [amount, Column("Currency", "text"), balance])


@pytest.fixture
def ask(library):
    return lambda *args, scope=None, **options: run_query(library, scope or Scope(), Query(*args, **options))


def texts(library, tally, group=None):
    return [record.text for record in library.get(tally_record_ids(library, tally, group))]


def test_a_sum_is_exact_and_says_what_was_counted(ask, log):
    tally = ask("sum", "Distance", (RIDES, During((MARCH,))))
    assert (tally.value, tally.exact, tally.figure) == (0.3, Decimal("0.3"), "0.3 km")
    assert tally.description == "Sum of Distance, Activity = Ride, 1-31 March 2025, 2 rows"
    assert tally.notes == ("Left out: 1 row without a date.",)


def test_digits_beyond_a_float_are_kept(library, add, ask):
    name = 'odd "name"'
    rows = [row(None, **{name: Decimal(n), "N": Decimal(n)}) for n in ("12345678901234567.01", "12345678901234567.02")]
    add(library, "big", rows, [Column(name, "number"), Column("N", "number")])
    for column in (name, "N"):
        assert ask("sum", column).figure == "24691357802469134.03"
        assert ask("count", None, (Compares(column, ">", Decimal("12345678901234567.01")),)).value == 1


def test_empty_and_unreadable_cells_are_reported_and_never_zero(ask, log):
    tally = ask("mean", "distance")
    assert (tally.figure, tally.rows) == ("7.57 km", 6)
    assert tally.notes == (
        "Left out: 1 row with an empty distance.",
        "Left out: 1 row whose distance is not a number, such as “n/a”.",
    )
    swims = ask("sum", "Distance", (FieldIs("Activity", ("Swim",)),))
    assert (swims.value, swims.figure) == (None, "no matching row has a usable Distance")


def test_durations_show_as_hours_and_minutes(ask, log):
    tally = ask("sum", "Time")
    assert (tally.value, tally.unit, tally.figure) == (7530, "s", "2 h 5 min 30 s")


def test_an_extreme_names_its_rows(ask, log):
    assert "10 km: 5 March 2025 and 10 May 2025." in ask("max", "Distance", (replace(RIDES, negated=True),)).notes


def test_notices_are_not_messages(ask, chat):
    assert ask("count").figure == "5 messages"
    assert ask("first").figure == "27 February 2025, 09:01"


def test_the_last_of_one_minute_is_the_one_that_stands_last(ask, chat):
    tally = ask("last")
    assert tally.value == "2025-03-02T11:30:00"
    assert tally.notes == ("The last message: 2 March 2025, 11:30, Ana: “100% ice cream”",)


@pytest.mark.parametrize(
    ("phrase", "count"), [("cafe", 2), ("CAFÉ", 2), ("👍", 1), ("咖啡", 1), ("ice cream", 1), ("caf%", 0), ("100%", 1)]
)
def test_words_match_whole_whatever_their_case_and_accents(ask, chat, phrase, count):
    assert ask("count", None, (Mentions((phrase,)),)).value == count


def test_a_tie_names_every_winner(ask, chat):
    tally = ask("count", group=Key("sender"), rank="most")
    assert (tally.value, tally.figure) == ("Ana and Ben", "Ana and Ben (2 messages each)")


def test_the_least_may_be_someone_without_rows(ask, chat):
    tally = ask("count", None, (During((MARCH,)),), group=Key("sender"), rank="least")
    assert tally.figure == "Cy (0 messages)"
    assert "Least of those with any messages: Ana and Ben (2 messages each)." in tally.notes
    without_cy = (During((MARCH,)), SentBy(("Cy",), negated=True))
    assert ask("count", None, without_cy, group=Key("sender"), rank="least").value == "Ana and Ben"


def test_a_month_without_rows_is_a_group(ask, log):
    since = During((Window(MARCH.start, None),))
    tally = ask("sum", "Distance", (since,), group=Key("month"))
    assert tally.figure == "March 2025: 10.3 km; April 2025: 0 km; May 2025: 10 km (overall: 20.3 km)"
    assert ask("sum", "Distance", (since,), group=Key("month"), rank="most").figure == "March 2025 (10.3 km)"


def test_a_month_of_several_years_is_split_by_year(library, ask, log):
    tally = ask("sum", "Distance", (RIDES, During((MARCH_2024, MARCH, AUGUST))))
    assert tally.figure == "March 2024: 20.1 km; March 2025: 0.3 km; August 2025: outside the data (overall: 20.4 km)"
    assert texts(library, tally, "March 2024") == ["Ride | 20.1 | 3600"]


def test_a_window_outside_the_data_is_never_zero(ask, log):
    why = "August 2025 is outside the data, which covers 1 March 2024 - 10 May 2025"
    for tally in (ask("count", None, (During((AUGUST,)),)), ask("count", scope=Scope(None, AUGUST.start, AUGUST.end))):
        assert (tally.value, tally.figure) == (None, why)
    assert ask("count", None, (During((APRIL,)),)).value == 0


def test_a_window_partly_outside_the_data_gets_a_note(ask, chat):
    (note,) = ask("count", None, (During((MARCH,)),)).notes
    assert note == "Only partly inside the data, which covers 27 February - 2 March 2025: March 2025."


def test_currencies_are_never_added(ask, bank):
    tally = ask("sum", "Amount")
    assert (tally.value, tally.figure) == (None, "87.50 EUR and 30 USD")
    assert "The total is net: 100 EUR in (positive) and 12.50 EUR out (negative)." in tally.notes
    ranked = ask("sum", "Amount", group=Key("month"), rank="most")
    assert (ranked.value, ranked.figure) == (None, "March 2025 (87.50 EUR); April 2025 (30 USD)")


def test_units_of_different_sources_are_never_added(library, add, ask, log, chat, bank):
    add(library, "miles", [row("2025-03-01", DISTANCE=3)], [Column("DISTANCE", "number", "mi")])
    tally = ask("sum", "Distance")
    assert (tally.value, tally.figure) == (None, "45.4 km and 3 mi")
    assert [(subtotal.label, subtotal.figure) for subtotal in tally.subtotals] == [
        ("log", "45.4 km"),
        ("miles", "3 mi"),
    ]
    assert "Left out for having no column “Distance”: bank." in tally.notes
    assert texts(library, tally, "miles") == ["3"]


def test_each_source_gets_a_subtotal(ask, log, chat):
    tally = ask("count")
    assert [tally.figure, *(subtotal.figure for subtotal in tally.subtotals)] == ["13 records", "5 messages", "8 rows"]


def test_rows_of_a_log_are_not_messages_that_someone_else_sent(ask, log, chat):
    assert ask("count", None, (SentBy(("Ana",), negated=True),)).figure == "3 messages"


def test_a_balance_is_not_summed_but_has_a_last_value(ask, bank):
    with pytest.raises(QeraError, match="Balance cannot be added up"):
        ask("sum", "Balance")
    assert ask("last", "Balance").value == 117.5


def test_a_share_is_in_percent(library, ask, chat):
    tally = ask("share", part=(SentBy(("ana",)),))
    assert (tally.value, tally.figure) == (40, "40%")
    assert tally.description == "Share of messages (sent by ana), 2 of 5 messages"
    assert len(texts(library, tally)) == 2
    assert ask("share", group=Key("sender")).figure == "Ana: 40%; Ben: 40%; Cy: 20%"


def test_a_difference_gives_both_figures(ask, log):
    runs = Query("sum", "Distance", (FieldIs("Activity", ("Run",)),))
    tally = ask("sum", "Distance", (RIDES,), minus=runs)
    assert (tally.value, tally.figure) == (15.4, "15.4 km")
    assert tally.description == (
        "Sum of Distance, Activity = Ride, 4 rows: 25.4 km; minus Sum of Distance, Activity = Run, 1 row: 10 km"
    )
    assert ask("last", minus=Query("first")).figure == "435 days"


def test_a_difference_needs_two_figures_of_one_unit(ask, bank):
    tally = ask("sum", "Amount", (During((MARCH,)),), minus=Query("sum", "Amount", (During((APRIL,)),)))
    assert tally.value is None
    assert "different units" in tally.figure


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        (Query("sum"), "needs a column"),
        (Query("sum", "Weight"), "no column “Weight”"),
        (Query("mean", "Activity"), "no column of numbers"),
        (Query("count", group=Key("sender")), "no sender"),
        (Query("count", rank="most"), "needs groups"),
        (Query("share"), "needs a part"),
        (Query("count", filters=(FromSource((99,)),)), "no source"),
    ],
)
def test_a_query_that_cannot_be_run_says_why(library, log, query, reason):
    with pytest.raises(QeraError, match=reason):
        run_query(library, Scope(), query)


def test_the_rows_stay_the_same_after_a_later_import(library, add, ask, chat):
    tally = ask("count")
    before = tally_record_ids(library, tally)
    add(library, "later", [NewRecord("hi", datetime(2025, 6, 1), "Di")], shape="chat")
    assert tally_record_ids(library, tally) == before
    assert len(before) == 5


def test_a_total_of_quotes_opens_its_own_records(library):
    tally = Tally(description="", value=1, figure="1", rows=2, record_ids=(7, 3))
    assert tally_record_ids(library, tally) == [7, 3]


def test_an_absolute_time_falls_on_the_users_day(library, add, ask, in_new_york):
    add(library, "chat", [NewRecord("late", datetime(2025, 4, 1, 2, tzinfo=UTC), "Ana")], shape="chat")
    assert ask("count", None, (During((MARCH,)), OnWeekday((0,))), group=Key("day")).groups[0].label == "31 March 2025"


def test_an_answer_survives_json_with_its_value_as_a_number(ask, log, chat):
    longer = Compares("Distance", ">", Decimal("0.15"))
    tallies = (ask("sum", "Distance", (longer,)), ask("count", group=Key("sender"), rank="most"), ask("last"))
    answer = Answer(question="", mode="full", model="", tallies=tallies)
    encoded = msgspec.json.encode(answer)
    assert msgspec.json.decode(encoded, type=Answer) == answer
    assert msgspec.json.decode(encoded)["tallies"][0]["value"] == 45.3


@pytest.mark.parametrize(
    ("window", "words"),
    [
        (MARCH, "1-31 March 2025"),
        (Window(date(2025, 4, 10), date(2025, 5, 20)), "10 April - 20 May 2025"),
        (Window(date(2024, 12, 20), date(2025, 1, 5)), "20 December 2024 - 5 January 2025"),
        (Window(date(2025, 5, 3), date(2025, 5, 3)), "3 May 2025"),
        (Window(date(2025, 5, 3), None), "since 3 May 2025"),
        (Window(None, date(2025, 5, 3)), "until 3 May 2025"),
    ],
)
def test_windows_in_plain_words(window, words):
    assert describe_window(window) == words


def test_filters_in_plain_words():
    assert describe_filter(RIDES) == "Activity = Ride"
    assert describe_filter(SentBy(("Ana",), negated=True)) == "not sent by Ana"
    assert describe_filter(Compares("Distance", ">", Decimal(10), negated=True)) == "Distance ≤ 10"
    assert describe_filter(OnWeekday((5, 6))) == "on Saturdays or Sundays"


@pytest.mark.parametrize(
    ("value", "unit", "figure"),
    [
        (Decimal("1234567.125"), "km", "1234567.125 km"),
        (Decimal("1E+3"), "", "1000"),
        (Decimal("-0.0"), "", "0"),
        (Decimal("12.5"), "EUR", "12.50 EUR"),
        (Decimal(146) / 3, "", "48.67"),
        (Decimal(1) / 3000, "%", "0.000333%"),
        (-5400, "s", "-1 h 30 min"),
    ],
)
def test_figures_keep_plain_digits(value, unit, figure):
    assert format_figure(value, unit) == figure
