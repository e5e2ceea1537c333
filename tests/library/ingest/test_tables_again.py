from decimal import Decimal

import pytest
from scratch_library import holding, write

from qera_desktop.assistant import Assistant
from qera_desktop.importers import import_paths

SHOPS = [f"2025-01-{day},Shop {day},-{day}.50" for day in range(13, 21)]


def bank(*rows):
    return "\n".join(["Date,Payee,Amount", *rows, ""])


def timesheet(*hours):
    days = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
    return "Date,Day,Hours\n" + "".join(f"2025-01-{13 + n},{days[n % 7]},{h}\n" for n, h in enumerate(hours))


def budget(fuel=100, last="Power"):
    return f"Item,Amount\nRent,800\nFood,300\nFuel,{fuel}\nGym,30\nPhone,20\nBooks,15\nWater,25\n{last},70\n"


def sizes(library):
    return [source.records for source in library.sources()]


def notes(report):
    return " ".join(report.imported[0].notes)


def total(library, column="Amount"):
    return sum(Decimal(record.fields[column]) for record in library.records())


@pytest.mark.parametrize("bens", [[8] * 7, [8, 8, 4, 8, 8, 8, 8], [8] * 9, [8] * 4])
@pytest.mark.parametrize("names", [("Ana", "Ben"), ("hours 2025-01 Ana", "hours 2025-01 Ben"), ("staff 1", "staff 2")])
def test_two_peoples_timesheets_stay_apart(drop, library, names, bens):
    drop(f"{names[0]}.csv", timesheet(*[8] * 7))
    assert "counts them twice" in notes(drop(f"{names[1]}.csv", timesheet(*bens)))
    assert total(library, "Hours") == 56 + sum(bens)


@pytest.mark.parametrize(
    "name", ["Ana (1).csv", "ana.tsv", "Copy of Ana.csv", "Ana_v2.csv", "Ana 2025-01-20.csv", "Ana_Jan_2025.csv"]
)
def test_a_timesheet_is_corrected_under_another_form_of_its_name(drop, library, name):
    drop("Ana.csv", timesheet(*[8] * 7))
    drop(name, timesheet(8, 8, 4, 8, 8, 8, 8, 8))
    assert (sizes(library), total(library, "Hours")) == ([8], 60)


def test_timesheets_of_one_name_are_told_apart_by_their_folders(library, tmp_path):
    for name in ("Ana", "Ben"):
        write(tmp_path / "team" / name / "hours.csv", timesheet(*[8] * 7))
    for _ in range(2):
        import_paths(library, [tmp_path / "team"])
        assert {source.name: source.records for source in library.sources()} == {"Ana: hours": 7, "Ben: hours": 7}


def test_pasted_timesheets_stay_apart_unless_they_repeat_one(home):
    with Assistant(home) as assistant:
        for wednesday in (8, 4, 4):
            assistant.import_text(timesheet(8, 8, wednesday, 8, 8, 8, 8))
        assert sizes(assistant.library) == [7, 7]


@pytest.mark.parametrize("fuel", [100, 120])
def test_two_months_budgets_stay_apart(drop, library, fuel):
    drop("budget 2025-01.csv", budget())
    drop("budget 2025-02.csv", budget(fuel))
    assert sizes(library) == [8, 8]


@pytest.mark.parametrize("table", [bank(*SHOPS[:2]), "Name,Size\n" + "".join(f"Part {n},5\n" for n in range(40))])
def test_a_copy_of_telling_rows_is_known_under_any_name(drop, table):
    drop("export.csv", table)
    assert drop("mine.csv", table).imported[0].added == 0


def test_one_usual_row_that_two_statements_share_is_named(drop):
    coffees = [f"2025-01-{day},Coffee,-3.00" for day in range(13, 18)]
    drop("early.csv", bank(*coffees[:3]))
    assert "counts them twice" in notes(drop("late.csv", bank(*coffees[2:])))


@pytest.mark.parametrize("index", [0, 3, 7])
@pytest.mark.parametrize("change", [(".50", ".75"), ("Shop", "Store")])
@pytest.mark.parametrize("name", ["a.csv", "b.csv"])
def test_a_row_is_corrected_on_any_day(drop, library, index, change, name):
    drop("a.csv", bank(*SHOPS))
    rows = [row.replace(*change) if n == index else row for n, row in enumerate(SHOPS)]
    assert "changed: 1" in notes(drop(name, bank(*rows)))
    assert total(library) == sum(Decimal(row.split(",")[2]) for row in rows)


def test_a_row_without_a_date_is_corrected_but_not_replaced(drop, library):
    drop("budget.csv", budget())
    drop("budget.csv", budget(120))
    assert (sizes(library), total(library)) == ([8], 1380)
    assert "no longer has" in notes(drop("budget.csv", budget(120, "Parking")))
    assert sizes(library) == [9]


def test_the_day_that_an_export_caught_halfway_is_completed(drop, library):
    drop("steps.csv", "Date,Steps\n2025-01-13,8000\n2025-01-14,6000\n2025-01-15,1200\n")
    drop("steps.csv", "Date,Steps\n2025-01-14,6000\n2025-01-15,9800\n2025-01-16,700\n")
    assert [record.fields["Steps"] for record in library.records()] == [8000, 6000, 9800, 700]


def test_a_row_whose_date_was_corrected_moves(drop, library):
    drop("a.csv", bank(*SHOPS, "2025-01-14,Garage,-90.00"))
    drop("a.csv", bank(*SHOPS, "2025-01-18,Garage,-90.00"))
    assert [record.time.day for record in library.records()] == [13, 14, 15, 16, 17, 18, 18, 19, 20]
    assert [record.fields["Date"] for record in holding(library, "Garage")] == ["2025-01-18"]


def test_an_unrelated_row_of_the_same_day_is_no_correction(drop, library):
    drop("a.csv", bank(*SHOPS, "2025-01-16,Cafe,-3.00"))
    assert "no longer has" in notes(drop("b.csv", bank(*SHOPS, "2025-01-16,Garage,-90.00")))
    assert sizes(library) == [10]


def test_a_second_coffee_on_the_day_where_two_statements_meet_is_new(drop, library):
    drop("bank.csv", bank(*SHOPS[:2], "2025-01-18,Coffee,-3.00", *SHOPS[5:6] * 4))
    report = drop("bank.csv", bank(*SHOPS[5:6] * 4, "2025-01-18,Coffee,-3.50", *SHOPS[6:]))
    assert (report.imported[0].added, notes(report), sizes(library)) == (3, "", [10])


def test_an_earlier_export_corrects_nothing_and_says_so(drop, library):
    drop("a.csv", bank(*SHOPS))
    assert "ends later: 1" in notes(drop("a.csv", bank(*SHOPS[:6], "2025-01-19,Shop 19,-1.00")))
    assert total(library) == -136


@pytest.mark.parametrize(
    "names", [("x_1737000000", "x_1737600000"), ("hours 1-19-25", "hours 1-21-25"), ("hours", "hours-2")]
)
def test_an_exports_stamp_or_number_leaves_its_name_the_same(drop, library, names):
    drop(f"{names[0]}.csv", timesheet(*[8] * 7))
    drop(f"{names[1]}.csv", timesheet(*[8] * 9))
    assert sizes(library) == [9]


@pytest.mark.parametrize(
    "rows",
    [
        [f"2025-01-{day} 08:{day}:07,Bus,-2.80" for day in range(13, 25)],
        [f"2025-01-{day},Lunch,-{5 + day % 4}" for day in range(13, 25)],
    ],
)
def test_varied_minutes_or_amounts_show_one_table_under_two_names(drop, library, rows):
    drop("a81.csv", bank(*rows[:10]))
    drop("f02.csv", bank(*rows[2:]))
    assert sizes(library) == [12]


def test_two_pupils_with_one_timetable_stay_apart(drop, library):
    for name in ("Ana", "Ben"):
        drop(f"{name}.csv", "Start,Hours\n" + "".join(f"2025-01-13 {hour}:15,1\n" for hour in range(10, 16)))
    assert sizes(library) == [6, 6]


def test_a_row_that_was_posted_late_joins_its_statement(drop, library):
    drop("8812.csv", bank(*SHOPS[:6]))
    drop("9034.csv", bank(*SHOPS[2:], "2025-01-16,Hotel,-99.00"))
    assert sizes(library) == [9]


def test_a_table_that_differs_in_half_of_its_rows_corrects_nothing(drop, library):
    drop("marks.csv", timesheet(71, 64, 80, 55))
    drop("marks (1).csv", timesheet(71, 90, 80, 42))
    assert sizes(library) == [4, 4]


@pytest.mark.parametrize(
    ("text", "answers"),
    [
        ("Date,Piano\n2025-01-13,7:30:00\n2025-01-14,8:00:00\n", ("duration", "clock")),
        ("Date,Item\n2025-01-13,A\n2025-01-14,B\n,C\n,D\n", ("none", "above")),
    ],
)
def test_another_answer_moves_the_rows_and_a_guess_does_not(drop, library, text, answers):
    def times_after(**options):
        drop("t.csv", text, **options)
        return {record.id: record.time for record in library.records()}

    first, second = (times_after(ask=lambda question, answer=answer: answer) for answer in answers)
    assert first.keys() == second.keys()
    assert first != second == times_after()
    assert times_after(ask=lambda question: answers[0]) == first
