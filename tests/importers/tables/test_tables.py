import json
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from scratch_library import workbook, write, zipped

from qera_desktop.importers import import_paths, import_text
from qera_desktop.records import Column

CLEAN = "Date,Activity,Distance (km)\n2025-01-13,Run,6.5\n2025-01-14,Walk,3.25\n2025-01-15,Run,10\n"
ROWS = [
    {"Date": "2025-01-13", "Activity": "Run", "Distance (km)": Decimal("6.5")},
    {"Date": "2025-01-14", "Activity": "Walk", "Distance (km)": Decimal("3.25")},
    {"Date": "2025-01-15", "Activity": "Run", "Distance (km)": 10},
]
HEADER, *LINES = CLEAN.splitlines()


def columns(library):
    return {column.name: column for column in library.sources()[-1].columns}


def column(records, name):
    return [record.fields.get(name) for record in records]


def test_a_row_keeps_its_cells_as_written_beside_typed_fields(read, library):
    first = read("log.csv", CLEAN)[0]
    assert (first.text, first.kind, first.place) == ("2025-01-13 | Run | 6.5", "entry", "line 2")
    assert first.time == datetime(2025, 1, 13)
    assert library.sources()[0].columns == (
        Column("Date", "date"),
        Column("Activity", "text"),
        Column("Distance (km)", "number", "km"),
    )


SAVED = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs in UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "a sep line and a BOM": "\ufeffsep=|\r\n" + CLEAN.replace(",", "|"),
    "a title": "My log, 2025\n\n" + CLEAN,
    "padded details": "Exported,2025-02-01,\nName,Ana,\n,,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n , ,\n"),
    "a total": CLEAN + "Total,,19.75\n",
    "a total in an unknown word": CLEAN + "Yhteensä,,19.75\n",
    "a bare total and a remark": CLEAN + ",,19.75\n\nMade with a watch",
    "a repeated header": "\n".join([HEADER, LINES[0], HEADER, *LINES[1:]]),
    "newest first": "\n".join([HEADER, *reversed(LINES)]),
    "a row of units": "\n".join(["Date,Activity,Distance", ",,km", *LINES]),
    "units in the cells": "\n".join([HEADER, *(f"{line} km" for line in LINES)]),
    "Markdown": "\n".join(f"| {line.replace(',', ' | ')} |" for line in [HEADER, "---,:--,--:", *LINES]),
    "day numbers": CLEAN.replace("2025-01-13", "45670").replace("2025-01-14", "45671").replace("2025-01-15", "45672"),
    "dates without marks": CLEAN.replace("-", ""),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_table_as_people_save_it_gives_the_same_rows(read, content):
    assert [record.fields for record in read("log.csv", content)] == ROWS


def test_rows_that_are_not_data_are_reported_with_their_line(drop):
    [imported] = drop("log.csv", f"My log\n{CLEAN}2025-01-16,Run,fast,7\nTotal,,19.75\n").imported
    assert [skip.place for skip in imported.skipped] == ["line 1", "line 6", "line 7"]


def test_a_row_that_only_resembles_a_total_is_kept(read):
    assert len(read("films.csv", "Film,Minutes\nAlien,117\nHeat,170\nTotal Recall,113\n")) == 3
    assert len(read("fuel.csv", "Date,Payee,Amount\n2025-01-13,Shell,40\n2025-01-14,Total,40\n")) == 2


def test_a_table_without_a_header_keeps_its_first_row(read):
    assert column(read("log.csv", "\n".join(LINES)), "Column 3") == column(read("b.csv", CLEAN), "Distance (km)")


def test_years_can_be_column_names(read):
    assert read("t.csv", "Town,2023,2024\nUlm,12,14\nBonn,7,9\n")[0].fields == {"Town": "Ulm", "2023": 12, "2024": 14}


def test_pasted_cells_are_a_table_and_prose_is_not(library):
    table = import_text(library, CLEAN.replace(",", "\t"), "Pasted")
    prose = import_text(library, "Dear Ana, hello\nIt rained, then it cleared\nLove, Bo\n", "Letter")
    assert [report.imported[0].source.shape for report in (table, prose)] == ["table", "notes"]


def test_empty_cells_are_left_out_and_unreadable_ones_stay_text(read):
    records = read("log.csv", CLEAN + "2025-01-16,Run,\n2025-01-17,Run,about 5\nsoon,Run,n/a\n")
    assert column(records, "Distance (km)")[3:] == [None, "about 5", "n/a"]
    assert records[-1].time is None


def test_ids_phones_and_postcodes_stay_text(read):
    [first, _] = read(
        "p.csv", "Order ID,Phone,Area,Number of items\n1001,+447700900123,01234,3\n1002,+15555550177,10115,4\n"
    )
    assert first.fields == {"Order ID": "1001", "Phone": "+447700900123", "Area": "01234", "Number of items": 3}


def test_separate_date_and_time_columns_make_one_time(read):
    toggl = "User,Description,Start date,Start time,End date,End time,Duration\n"
    [record] = read("t.csv", toggl + "Ana,Report,2025-01-13,23:30:00,2025-01-14,00:45:00,01:15:00\n")
    assert (record.time, record.kind, record.fields["Duration"]) == (datetime(2025, 1, 13, 23, 30), "entry", 4500)


def test_a_time_column_far_from_its_date_with_small_hours_is_a_duration(read):
    records = read("t.csv", "Date,Distance,Time\n2025-01-13,5,00:25:10\n2025-01-14,21,01:55:00\n")
    assert (records[0].time, column(records, "Time")) == (datetime(2025, 1, 13), [1510, 6900])


def test_a_duration_in_two_parts_is_asked_about_unless_its_name_tells(read):
    table = "Date,Duration,Hours worked\n2025-01-13,1:30,7:30\n"
    [record] = read("t.csv", table, ask=lambda question: "m:ss")
    assert (record.fields["Duration"], record.fields["Hours worked"]) == (90, 27000)


def test_a_later_cell_settles_the_decimal_mark(read):
    assert column(read("t.csv", "Item;Cost\nRent;1.200\nTea;3,50\n"), "Cost") == [1200, Decimal("3.5")]


def test_a_column_that_reads_two_ways_is_asked_about(drop, read):
    assert "--decimal-mark ," in drop("a.csv", "Item;Cost\nRent;1.200\n").imported[0].notes[0]
    assert column(read("b.csv", "Item;Cost\nCar;2.500\n", ask=lambda question: ","), "Cost") == [2500]
    assert column(read("c.csv", "Item;Cost\nBus;2.500\n", decimal_mark="."), "Cost") == [Decimal("2.5")]


def test_each_row_keeps_its_own_currency(read, library):
    records = read("a.csv", "Item,Cost\nTea,€3.50\nTaxi,$20\n")
    assert column(records, columns(library)["Cost"].unit_field) == ["€", "$"]
    read("b.csv", "Item,Quantity,Amount,Currency\nTea,2,3.50,EUR\nTaxi,1,20,USD\n")
    assert [columns(library)[name].unit_field for name in ("Quantity", "Amount")] == [None, "Currency"]


def test_a_currency_that_turns_up_late_is_not_mixed_in(read, library):
    records = read("a.csv", "Item,Cost\n" + "Tea,€3.50\n" * 1500 + "Taxi,$20\n")
    assert column(records, columns(library)["Cost"].unit_field)[-2:] == ["€", "$"]


def test_a_running_total_is_not_additive_whatever_it_is_called(read, library):
    read("t.csv", "Päivä;Määrä;Tila\n13.1.2025;-5;95\n14.1.2025;20;115\n15.1.2025;-7;108\n16.1.2025;-1;107\n")
    assert [c.name for c in columns(library).values() if not c.additive] == ["Tila"]


def test_stravas_two_distances_get_their_units(read, library):
    records = read(
        "activities.csv",
        "Activity ID,Activity Date,Activity Type,Elapsed Time,Distance,Elapsed Time,Distance\n"
        '1,"Jan 5, 2026, 6:00:00 AM",Run,1850,5.01,1850.0,5012.3\n'
        '2,"Jan 6, 2026, 6:00:00 AM",Swim,1900,"1,500",1900.0,1500.0\n',
    )
    assert column(records, "Distance (km)") == [Decimal("5.01"), Decimal("1.5")]
    assert (columns(library)["Distance (m)"].unit, columns(library)["Elapsed Time"].type) == ("m", "duration")
    assert records[0].time == datetime(2026, 1, 5, 6, tzinfo=UTC)


def test_stacked_tables_become_sources_of_their_own(drop):
    report = drop("fitbit.csv", "Body\nDate,Weight\n2025-01-13,70\n\nSleep\nDate,Asleep,Awake\n2025-01-13,400,20\n")
    assert [(i.source.name, i.added) for i in report.imported] == [("fitbit: Body", 1), ("fitbit: Sleep", 1)]


def test_a_table_of_times_senders_and_words_is_a_chat(read, library):
    [first, second] = read(
        "t.csv", 'Timestamp,Author,Message,Channel\n1736762400,Ana,"Hi,\nBo",ops\n1736762460,Bo,007,ops\n'
    )
    assert (first.sender, first.text, first.thread, first.kind) == ("Ana", "Hi,\nBo", "ops", "message")
    assert (second.text, second.time, second.place) == ("007", datetime(2025, 1, 13, 10, 1, tzinfo=UTC), "line 4")


def test_payments_with_a_message_are_no_chat(read):
    assert read("t.csv", "Date,From,Message,Amount\n2025-01-13,Ana,Thanks,12.50\n")[0].kind == "entry"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
def test_accents_survive_the_usual_encodings(read, encoding):
    [record] = read("t.csv", "Date,Payee,Amount\n2025-01-13,Café Müller,£12\n".encode(encoding))
    assert record.text == "2025-01-13 | Café Müller | £12"


def test_each_sheet_of_a_workbook_is_a_source(drop, library):
    runs = [
        ["Training"],
        ["Day", "Start", "Took", "Distance"],
        [("date", 45670), ("time", 0.75), ("duration", 1.5), 1.234],
        [("date", 45671), ("time", 0.25), ("duration", 0.25), 0.1 + 0.2],
    ]
    report = drop("book.xlsx", workbook({"Runs": runs, "Empty": [], "Costs": [["Item", "Cost"], ["Tea", 3]]}))
    assert [imported.source.name for imported in report.imported] == ["book: Runs", "book: Costs"]
    first, second, _ = library.records()
    assert (first.time, first.place, first.fields["Took"]) == (datetime(2025, 1, 13, 18), "row 3", 129600)
    assert column([first, second], "Distance") == [Decimal("1.234"), Decimal("0.3")]


LIST = [{"at": "2025-01-13T10:00:00Z", "run": {"km": 1.234}}, {"at": "2025-01-14T10:00:00Z", "tags": ["a", "b"]}]


@pytest.mark.parametrize(
    "content", [json.dumps(LIST, indent=1), json.dumps({"data": {"runs": LIST}}), "\n".join(map(json.dumps, LIST))]
)
def test_json_lists_in_any_wrapping(read, content):
    records = read("export", content)
    assert (column(records, "run.km"), column(records, "tags")) == ([Decimal("1.234"), None], [None, "a, b"])
    assert records[0].time == datetime(2025, 1, 13, 10, tzinfo=UTC)


def test_fitbits_daily_files_are_one_source_with_the_month_first(library, tmp_path, monkeypatch):
    monkeypatch.setenv("LC_ALL", "de_DE.UTF-8")
    for day in (1, 2):
        write(
            tmp_path / f"fitbit/steps-2024-03-0{day}.json", f'[{{"dateTime": "03/0{day}/24 08:00:00", "value": "7"}}]'
        )
    [imported] = import_paths(library, [tmp_path / "fitbit"]).imported
    assert (imported.source.name, imported.source.last) == ("steps", datetime(2024, 3, 2, 8))
    assert column(library.records(), "value") == [7, 7]


def test_a_last_row_that_happens_to_equal_the_sum_is_kept(read):
    assert len(read("a.csv", "Item,Cost,Note\nFood,10,x\nRent,20,y\nFun,30,\n")) == 3
    assert len(read("b.csv", "Date,Item,Cost\n2025-01-13,Food,10\n2025-01-14,Rent,20\n,Fun,30\n")) == 3


def test_a_total_with_a_date_is_known_by_its_sum(read):
    assert len(read("a.csv", CLEAN + "2025-01-31,Total,19.75\n")) == 3


def test_unquoted_decimal_commas_are_refused_rather_than_misread(drop):
    assert "3 cells" in drop("a.csv", "Date,Amount\n2025-01-13,1,50\n2025-01-14,6,25\n").failed[0].reason


def test_words_beyond_the_header_are_kept(read):
    assert read("a.csv", "Date,Note\n2025-01-13,wet, cold\n")[0].fields["Note"] == "wet, cold"
    assert read("b.csv", "Date,Cost\n2025-01-13,5,in cash\n")[0].fields["Column 3"] == "in cash"


def test_quotation_marks_in_an_unquoted_tsv_stay(read):
    assert column(read("a.tsv", 'Text\tN\n"Best" run\t5\n"Open\t6\n'), "Text") == ['"Best" run', '"Open']


def test_mixed_units_of_time_are_one_duration(read):
    assert column(read("a.csv", "Task,Took\nCall,45 min\nReport,2 h\n"), "Took") == [2700, 7200]


def test_dates_without_a_year_are_not_guessed(drop):
    assert "no whole dates" in drop("a.csv", "Date,Weight\n13 Jan,70\n").imported[0].notes[0]


def test_a_json_chat_keeps_its_replies(read):
    first = {"ts": 1736762400000, "from": "Ana", "text": "hi", "id": 1, "user_id": 7}
    question, answer = read("a.json", json.dumps([first, first | {"from": "Bo", "id": 2, "reply_to": 1}]))
    assert (answer.sender, answer.reply_to, answer.fields["user_id"]) == ("Bo", question.id, "7")


@pytest.mark.parametrize("rows", ["2025,1,14,5\n2025,1,13,7", "2025,Jan,14,5\n2025,January,13,7"])
def test_year_month_and_day_columns_make_a_date(read, library, rows):
    assert [record.time for record in read("t.csv", f"Year,Month,Day,Laps\n{rows}\n")] == [
        datetime(2025, 1, 13),
        datetime(2025, 1, 14),
    ]
    assert [name for name, found in columns(library).items() if found.type == "number" and found.additive] == ["Laps"]


@pytest.mark.parametrize(
    ("name", "unit"),
    [
        *[("Minutes", "min"), ("minutesAsleep", "min"), ("Total hours", "h"), ("Arbeitsstunden", "h"), ("km", "km")],
        *[("Miles per hour", None), ("Price per km", None), ("Rain last 24 hours", None), ("Min", None)],
    ],
)
def test_a_name_that_says_what_it_counts_gives_the_unit(read, library, name, unit):
    read("t.csv", f"Date,{name}\n2025-01-13,30\n2025-01-14,45\n")
    assert columns(library)[name].unit == unit


@pytest.mark.parametrize(
    ("out", "into", "rent", "expected"),
    [("debit", "credit", 8, -8), ("S", "H", 8, -8), ("Af", "Bij", 8, -8), ("DR", "CR", -8, -8), ("S", "M", 8, 8)],
)
def test_a_column_of_debit_and_credit_gives_amounts_their_sign(read, out, into, rent, expected):
    records = read("t.csv", f"Date,Text,Amount,Type\n2025-01-13,Rent,{rent},{out}\n2025-01-14,Pay,20,{into}\n")
    assert column(records, "Amount") == [expected, 20]


def test_debit_and_credit_as_kinds_of_card_change_no_sign(read):
    records = read("t.csv", "Date,Item,Amount,Paid by\n2025-01-13,Tea,3,Debit\n2025-01-14,Bus,2,Credit\n")
    assert column(records, "Amount") == [3, 2]


def test_a_split_date_takes_the_time_beside_it(read):
    [record] = read("t.csv", "Year,Month,Day,Time,Laps\n2025,1,13,18:30,5\n")
    assert record.time == datetime(2025, 1, 13, 18, 30)


def test_the_files_beside_a_takeouts_photos_are_no_tables(drop):
    sidecar = json.dumps({"photoTakenTime": {"timestamp": "1710493200"}, "people": [{"name": "Bo"}]})
    report = drop("takeout.zip", zipped({"Photos/a.jpg.json": sidecar, "Fit/runs.csv": CLEAN}))
    assert ([found.source.name for found in report.imported], len(report.ignored)) == (["runs"], 1)


def test_json_may_hold_half_an_emoji_and_nan(read):
    records = read("t.json", r'{"rows": [{"note": "a \ud83d", "n": 1}, {"note": "\ude00 b", "n": NaN}]}')
    assert column(records, "note") == ["a �", "� b"]
    assert column(records, "n") == [1, "nan"]


def test_json_objects_one_after_the_other_are_rows(read):
    assert column(read("t.json", '{\n "n": 1\n}\n{\n "n": 2\n}\n'), "n") == [1, 2]
