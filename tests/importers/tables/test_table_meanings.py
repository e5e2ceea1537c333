"""Tables that can be read wrongly without any error, each beside those that only look the same."""

from datetime import UTC, datetime
from decimal import Decimal

import pytest
from scratch_library import workbook


def table(text):
    """Rows are separated by " / ", and @13 is 13 January 2025."""
    return text.replace(" / ", "\n").replace("@", "2025-01-") + "\n"


def unasked(question):
    raise AssertionError(question.question)


@pytest.fixture
def rows(read):
    return lambda text, ask=unasked: read("t.csv", table(text), ask=ask)


def column(records, name):
    return [record.fields.get(name) for record in records]


def times(records, format="%H:%M"):
    return [record.time and record.time.strftime(format) for record in records]


SPENT = "Date,Item,Amount,Currency / @13,Tea,10,EUR / @14,Bus,12,EUR / @15,Tea,13,EUR"


@pytest.mark.parametrize(
    "foot",
    [
        *(",Monthly total,35,", "Total,,35,EUR", "Total,3 items,35,", ",Summe,35,EUR", ",Total,35,-"),
        *(",Total des dépenses du mois,35,", ",Tea total,23,", "@31,January total,35,EUR", "@31,Total food,35,EUR"),
        *(",,35,EUR", "Balance,,900,EUR", "@31,Total balance,,EUR", ",Total,35, / ,Remaining,65,"),
    ],
)
def test_a_total_is_skipped_and_listed(drop, foot):
    [imported] = drop("t.csv", table(f"{SPENT} / {foot}")).imported
    assert (imported.added, imported.notes) == (3, ())
    assert "total" in imported.skipped[0].reason


@pytest.mark.parametrize(
    "text",
    [
        "Kind,Item,Amount / Fun,A,10 / Fun Total,,10 / Home,B,12 / ,C,13 / Home Total,,25 / Grand Total,,35",
        "Item,Amount / Rent,10 / Food,12 / Fuel,13 / Total expenses,35",
        "Item,Amount / Pay,10 / Total income,10 / Food,12 / Fuel,13 / Total household,25 / Net,-15",
        "Date,Item,Amount / @13,A,10 / @14,B,12 / ,Week total,22 / @21,A,13 / ,Week total,13 / ,Year total,35",
        "Date,Item,Amount / @13,A,10 / @14,B,12 / ,,22 / @21,A,13 / ,,13 / ,,35",
        "Date,Item,Amount / @13,A,10 / @19,Week 3 total,10 / @20,B,12 / @21,A,13 / @26,Week 4 total,25",
        "Date,Item,Amount / @13,A,10 / ,B,12 / ,Total,22 / @14,A,13 / ,B, / ,Total,13",
    ],
)
def test_subtotals_are_skipped(rows, text):
    assert list(filter(None, column(rows(text), "Amount"))) == [10, 12, 13]


def test_an_unlabelled_sum_of_durations_is_a_total(rows):
    assert len(rows("Date,Task,Time worked / @13,A,8:00 / @14,B,7:30 / ,,15:30")) == 2


def test_a_total_far_below_is_known_by_its_sum(rows):
    assert len(rows("Date,Item,Amount" + " / @13,Tea,2" * 4000 + " / @31,Monthly total,8000")) == 4000


@pytest.mark.parametrize(
    "text",
    [
        f"{SPENT} / @16,Total Energies,60,EUR / @17,Total,20,EUR / ,Dim Sum,8,EUR",
        "Date,Payee,Amount / @13,Aldi,20 / @14,Lidl,30 / @15,Total Wine,50",
        "Date,Payee,Category,Amount / @13,BP,Fuel,20 / @14,BP,Fuel,30 / @15,Total,Fuel,50",
        "Date,Payee,Amount / @13,Aldi,20 / ,Total Wine,35 / @14,Lidl,30 / ,Total Energies,60",
        "Date,Measure,Amount / @13,Total costs,20 / @14,Total costs,20 / @15,Total costs,25",
        "Date,Amount / @13,10 / ,10 / ,20 / @14,5",
        "Date,Payee,Amount / @13,Aldi,20 / @14,Lidl,30 / ,Total Wine,12",
        "Figure,Amount / Total income,20 / Total expenses,12",
        "Nutrient,Grams / Protein,5 / Total fat,9 / Fibre,2",
    ],
)
def test_a_name_or_a_chance_sum_is_no_total(rows, text):
    assert len(rows(text)) == text.count(" / ")


@pytest.mark.parametrize(
    ("name", "out", "into"),
    [
        *[("Type", "Expense", "Income"), ("Income/Expense", "Exp.", "Income"), ("Direction", "OUT", "IN")],
        *[("收/支", "支出", "收入"), ("Debit/Credit", "Dr.", "Cr."), ("Buchung", "Ausgabe", "Einnahme")],
        *[("Dr/Cr", "", "CR"), ("Sign", "-", "+"), ("Type", "Money out", "Money in")],
    ],
)
def test_what_goes_out_is_negative(rows, name, out, into):
    records = rows(f"Date,{name},Amount,Fee amount / @13,{out},8,1 / @14,{into},20,2")
    assert (column(records, "Amount"), column(records, "Fee amount")) == ([-8, 20], [1, 2])


def test_a_fee_among_debits_and_credits_goes_out_and_a_reversal_comes_in(rows):
    text = "Date,Type,Amount" + " / @13,Debit,8 / @13,Credit,20" * 3 + " / @14,Fee,2 / @15,Debit,-8"
    assert column(rows(text), "Amount")[-3:] == [20, -2, 8]


@pytest.mark.parametrize(("answer", "value"), [("out", -50), ("in", 50), ("neither", "50")])
def test_a_transfer_is_asked_about(rows, answer, value):
    text = "Date,Type,Amount / @13,Expense,8 / @14,Income,20 / @15,Transfer,50 / ,Total,78"
    assert column(rows(text, lambda question: answer), "Amount") == [-8, 20, value]


@pytest.mark.parametrize("credit", ["20.00 Cr", "20.00CR", "20.00 (Cr.)", "+20.00"])
def test_where_only_credits_are_marked_the_rest_are_debits(rows, credit):
    assert column(rows(f"Date,Amount / @13,8.00 / @14,{credit}"), "Amount") == [-8, 20]


@pytest.mark.parametrize(
    ("name", "words"),
    [("Type", "Debit Credit Cash"), ("Type", "Expense Mileage Meal"), ("Type", "C D E"), ("Status", "In Out In")],
)
def test_words_that_give_no_direction_change_no_sign(rows, name, words):
    text = f"Date,{name},Amount" + "".join(f" / @13,{word},8" for word in words.split())
    assert column(rows(text), "Amount") == [8, 8, 8]


@pytest.mark.parametrize(
    "name", ["Time worked", "Arbeitszeit", "Screen time", "Time in bed", "Schlaf", "Work", "Billable time"]
)
def test_a_length_of_time_beside_the_date_is_a_duration(rows, name):
    records = rows(f"Date,{name} / @13,8:00 / @14,7:30")
    assert (times(records), column(records, name)) == (["00:00", "00:00"], [28800, 27000])


def test_times_with_a_total_below_them_are_durations(rows):
    assert column(rows("Date,Time / @13,8:00 / @14,7:30 / Total,15:30", lambda question: "h:mm"), "Time") == [
        28800,
        27000,
    ]


def test_the_time_of_a_run_is_a_duration(rows):
    assert column(rows("Date,Time,Distance / @13,0:28:10,5 / @14,5:00:00,42 / @15,1:00:00,9"), "Time")[0] == 1690


@pytest.mark.parametrize(
    "header", ["Time,Weight", "Time,Distance", "Transaction time,N", "Work start,N", "Arbeitsbeginn,N", "Uhrzeit,N"]
)
def test_a_time_of_day_beside_the_date_stays_one(rows, header):
    assert times(rows(f"Date,{header} / @13,8:00,5 / @14,7:30,6")) == ["08:00", "07:30"]


@pytest.mark.parametrize(
    "text",
    [
        "Date,Time,Amount / @13,02:05:11,5",
        "Date,Time,Event" + "".join(f" / @13,02:05:{second},start" for second in range(11, 20)),
        "Date,Feed / @13,2:05 / @14,19:00",
    ],
)
def test_small_hours_can_be_times_of_day(rows, text):
    assert times(rows(text))[0] == "02:05"


@pytest.mark.parametrize(("name", "cell"), [("Time", "01:30:00"), ("Piano", "07:30:00")])
def test_a_column_that_may_be_either_is_asked_about(read, name, cell):
    text = table(f"Date,{name},Note / @13,{cell},x")
    assert times(read("a.csv", text, ask=lambda question: "clock")) == [cell[:5]]
    assert times(read("b.csv", text.replace("13", "14"), ask=lambda question: "duration")) == ["00:00"]


@pytest.mark.parametrize("mark", ["", '""""', "〃"])
def test_a_date_written_once_holds_for_the_rows_below(rows, mark):
    records = rows(f"Date,Time,Item / @13,9:00,A / {mark},10:00,B / {mark},11:00,C / @14,9:00,D / {mark},12:00,E")
    assert times(records, "%d %H") == ["13 09", "13 10", "13 11", "14 09", "14 12"]
    assert (records[1].fields["Date"], "2025" in records[1].text) == ("2025-01-13", False)


def test_merged_date_cells_hold_for_their_rows(read):
    sheet = [["Date", "Cost"], [("date", 45670), 1], ["", 4], [("date", 45671), 2], ["", 9]]
    assert times(read("t.xlsx", workbook({"Costs": sheet})), "%d") == ["13", "13", "14", "14"]


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("Date,Item,Cost / @13,A,1 / ,B,5 / @14,C,2 / ,Total,8", "1 row has"),
        ("Date,Item / @13,A / @14,B / @15,C / 16/1,D", "1 row has"),
        ("Task,Date done,Cost / A,@13,1 / B,,2 / C,@14,4 / D,,8", "2 rows have"),
        ("Date,Item / ,Pending / ,Pending / @14,A / @13,B", "2 rows have"),
        ("Date,Item / @15,A / @15,B / ,C / @13,D / ,E / @16,F", "2 rows have"),
    ],
)
def test_a_missing_date_stays_missing_and_is_noted(drop, text, note):
    [imported] = drop("t.csv", table(text), ask=unasked).imported
    assert [found.partition(" no readable date")[0] for found in imported.notes] == [note]


@pytest.mark.parametrize(("answer", "last"), [("above", "14"), ("none", None)])
def test_empty_dates_at_the_end_alone_are_asked_about(rows, answer, last):
    assert times(rows("Date,Item / @13,A / @14,B / ,C / ,D", lambda question: answer), "%d")[-1] == last


@pytest.mark.parametrize(
    ("cell", "start"),
    [
        *[("13:00-14:00", "13:00"), ("9:00-10:30", "09:00"), ("09:00-10:00", "09:00"), ("13:00 – 14:00", "13:00")],
        *[("1:00-2:00 PM", "13:00"), ("11:00-1:00 pm", "11:00"), ("13:00:00-14:00:00", "13:00"), ("9:00-10", "09:00")],
    ],
)
@pytest.mark.parametrize(
    "layout", ["When,Task / @13 {0},A / @14 {0},B", "Date,Time / @13,{0}", "@13 {0} A / @14 {0} B"]
)
def test_a_range_has_the_time_of_its_start(read, layout, cell, start):
    first = read("t.csv" if "," in layout else "t.txt", table(layout.format(cell)), ask=unasked)[0]
    assert first.time == datetime.fromisoformat(f"2025-01-13 {start}")


@pytest.mark.parametrize(
    ("cell", "hour"), [(" 13:00-05:00", 18), ("T04:00-05:00", 9), (" 04:00:00-10:00", 14), (" 04:00 -05:00", 9)]
)
def test_an_offset_stays_a_zone(rows, cell, hour):
    assert rows(f"When,Task / @13{cell},A")[0].time == datetime(2025, 1, 13, hour, tzinfo=UTC)


def test_other_rows_tell_a_range_from_a_zone(rows):
    assert rows("When,Task / @13 04:00-05:00,A / @13 13:00-05:00,B")[0].time == datetime(2025, 1, 13, 9, tzinfo=UTC)
    assert rows("When,Job / @14 22:00-06:00,A / @15 06:00-14:00,B")[0].time == datetime(2025, 1, 14, 22)


def test_night_shifts_alone_are_asked_about(rows):
    assert rows("When,Job / @14 22:00-06:00,A", lambda question: "range")[0].time == datetime(2025, 1, 14, 22)
    assert rows("When,Task / @15 22:00-06:00,B", lambda question: "zone")[0].time.tzinfo


def test_a_duration_may_have_a_sign(rows):
    records = rows("Date,Overtime,UTC offset / @13,-1:30,+01:00 / @14,1:30,+01:00 / @15,+0:30,-05:00")
    assert (column(records, "Overtime"), times(records)) == ([-5400, 5400, 1800], ["00:00"] * 3)


@pytest.mark.parametrize("other", ["0:45:00", "3:00:00"])
def test_one_cell_with_seconds_does_not_make_minutes_of_hours(rows, other):
    assert column(rows(f"Task,Duration / A,1:30 / B,{other}", lambda question: "h:mm"), "Duration")[0] == 5400


def test_a_stopwatch_leaves_out_the_hours(rows):
    assert column(rows("Song,Duration / A,5:30 / B,1:02:03"), "Duration") == [330, 3723]


@pytest.mark.parametrize(
    ("text", "money"),
    [
        ("Currency,Gross,Fee,Net / USD,-20.00,0.00,-20.00 / JPY,-1500,0,-1500", ["Gross", "Fee", "Net"]),
        ("Lodging,Currency,Fee,Nights,Rooms / 120,EUR,2,3,1 / 3000.5,JPY,1,2,2", ["Lodging", "Fee"]),
        ("Amount,Currency,Distance,Total items / 12,EUR,5.25,3 / 30,USD,7.50,2", ["Amount"]),
        ("Amount,Currency,Visitors / 12,EUR,800 / 30,EUR,950", ["Amount"]),
    ],
)
def test_every_column_of_money_takes_the_rows_currency(rows, library, text, money):
    rows(text)
    assert [found.name for found in library.sources()[0].columns if found.unit_field == "Currency"] == money


@pytest.mark.parametrize(
    ("header", "good", "slipped"),
    [
        ("Amount,Description", "12.50,Food", "1,200.00,Rent"),
        ("Description,Amount,Category", "Food,12.50,Home", "Rent, March,800.00,Home"),
        ("Amount,Description,Category", "12.50,Food,Home", "1,200.00,Rent,Home"),
        ("Item,Amount,Note", "Food,12.50,", "Rent,1,200.00,"),
        ("Item,Debit,Credit", "Food,12.50,", "Rent,1,200.00,"),
    ],
)
def test_a_row_that_a_comma_has_shifted_is_reported(drop, library, header, good, slipped):
    [imported] = drop("t.csv", table(f"Date,{header} / @13,{good} / @14,{slipped} / @15,{good}")).imported
    assert [(skip.place, "quotation mark" in skip.reason) for skip in imported.skipped] == [("line 3", True)]
    assert [Decimal("12.5") in record.fields.values() for record in library.records()] == [True, True]


def test_a_table_whose_every_row_is_shifted_is_refused(drop):
    assert "4 cells" in drop("t.csv", table("Date,Amount,Description / @13,1,50,Tea / @14,6,25,Bus")).failed[0].reason


@pytest.mark.parametrize(
    "text",
    [
        "Date,Item,Cost / @13,Tea,5 / @14,Bus,2,in cash / @15,Tea,5",
        "Date,Item,Cost / @13,Tea,5, / @14,711,2, / @15,Tea,5,",
        "Date,Cost,Note / @13,5,dry / @14,2,wet, cold / @15,5,dry,",
    ],
)
def test_a_remark_or_a_comma_at_the_end_shifts_nothing(rows, text):
    assert column(rows(text), "Cost") == [5, 2, 5]


@pytest.mark.parametrize(
    "text",
    [
        "Date,Payee,Amount / @13,Aldi,50 / @14,TOTAL 0412,50 / @15,Lidl,5",
        "Item,Qty / Milk,1 / Colgate Total,1 / Eggs,6",
        "Day,Mood / 1,Good / 2,Average / 3,Bad",
        "Name,Seats,Paid on / Ana,2,@13 / Ben,1,@14 / Cy,, / Di Marco,,",
    ],
)
def test_a_branch_a_brand_a_rating_and_an_unfinished_row_are_data(rows, text):
    assert len(rows(text)) == text.count(" / ")


@pytest.mark.parametrize(
    ("name", "out", "into"),
    [
        *[("Unit price", "OUT", "IN"), ("Cost", "Outgoing", "Incoming"), ("Amount (ml)", "Out", "In")],
        ("Debit amount", "Debit", "Credit"),
    ],
)
def test_a_price_a_quantity_and_a_column_of_debits_keep_their_sign(rows, name, out, into):
    assert column(rows(f"Date,Type,{name} / @13,{out},8.00 / @14,{into},2.00"), name) == [8, 2]


def test_the_only_money_beside_expenses_is_signed_under_any_name(rows):
    assert column(rows("Date,Type,Value / @13,Expense,8.00 / @14,Income,2.00"), "Value") == [-8, 2]


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        *[("Time,Wind (km/h)", "03:10"), ("Time,Distance", "18:05:00"), ("Time,Minutes", "02:10")],
        *[("Sleep time,N", "23:10"), ("In bed,N", "22:30"), ("Fell asleep,N", "23:10"), ("Woke up,N", "07:00")],
        *[("Arrived at work,N", "08:55"), ("Work in,N", "08:55"), ("Finished work,N", "17:30")],
    ],
)
def test_bedtimes_arrivals_and_readings_are_times_of_day(rows, header, cell):
    text = f"Date,{header} / @13,{cell},5" + (" / @14,06:00,5" if "Wind" in header else "")
    assert times(rows(text))[0] == cell[:5]


def test_a_sensor_of_distances_logs_times_of_day(rows):
    text = "Date,Time,Distance (cm)" + "".join(f" / @13,00:0{minute}:00,5" for minute in range(1, 8))
    assert times(rows(text))[0] == "00:01"


def test_a_range_of_prices_is_no_time(rows):
    assert times(rows("Date,Price / @13,2.50-3.00 / @14,4.50-5.00")) == ["00:00"] * 2


@pytest.mark.parametrize(
    "text",
    [
        "Finished,Title / @13,A / ,B / @14,C / ,D / @15,E",
        "Task,Date / A,@13 / B, / C,@14 / D, / E,@15",
        "Date,Item,Amount / @13,A,5 / @14,B,2 / ,,0 / ,,0",
    ],
)
def test_what_has_not_happened_gets_no_date(rows, text):
    assert times(rows(text)).count(None) == 2
