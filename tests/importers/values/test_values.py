from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import pytest
from babel.dates import format_date, format_time
from babel.numbers import format_decimal, get_decimal_symbol
from hypothesis import given
from hypothesis import strategies as st

from qera_desktop.importers.job import Job, Options
from qera_desktop.importers.values.dates import Dates, is_date
from qera_desktop.importers.values.durations import read_duration
from qera_desktop.importers.values.languages import LANGUAGES
from qera_desktop.importers.values.numbers import spell_number


def read_all(*texts):
    dates = Dates(Job(Options(), {}), None, lambda: texts)
    return [dates.read(text) for text in texts]


def chat(*days):
    return "".join(f"{day}, 10:00 - Ana: message {n}\n" for n, day in enumerate(days))


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-15T14:30:00",
        "15/03/2024 14:30",
        "3/15/24 2:30 PM",
        "15.3.2024 klo 14.30",
        "15-Mar-24 14:30",
        "Mar 15, 2024, 2:30:00\u202fPM",
        "Friday, March 15th, 2024 at 2:30 p.m.",
        "Fri Mar 15 14:30:00 2024",
        "14:30 15.03.2024",
        "2:30 PM, 15 March 2024",
        "15. Mrz. 2024 um 14:30 Uhr",
        "viernes, 15 de marzo de 2024, 14:30",
        "15 mars 2024 à 14h30",
        "15 марта 2024 г., 14:30",
        "2024. március 15., péntek 14:30",
        "2024年3月15日 14時30分",
        "2024年3月15日 星期五 下午2:30",
        "2024년 3월 15일 오후 2:30",
    ],
)
def test_a_time_in_any_spelling(text):
    assert read_all(text) == [datetime(2024, 3, 15, 14, 30)]


@pytest.mark.parametrize("locale", LANGUAGES)
@pytest.mark.parametrize("style", ["medium", "long"])
def test_every_month_as_each_locale_writes_it(locale, style):
    times = [datetime(2024, month, 13 + month, month * 2 - 1, 30, tzinfo=UTC) for month in range(1, 13)]
    texts = [f"{format_date(t, style, locale)} {format_time(t, 'short', locale=locale)}" for t in times]
    assert read_all(*texts) == [time.replace(tzinfo=None) for time in times]


@pytest.mark.parametrize(
    ("zone", "hours"), [("UTC", 0), ("+0530", 5.5), ("GMT-7", -7), ("CEST", 2), ("-03:00 (BRT)", -3)]
)
def test_a_zone_makes_a_time_absolute(zone, hours):
    expected = datetime(2024, 3, 15, 14, 30, tzinfo=timezone(timedelta(hours=hours)))
    assert read_all(f"15 Mar 2024 14:30:00 {zone}") == [expected]


def test_a_month_name_is_read_in_the_language_of_the_file():
    assert read_all("5 listopada 2024", "5 stycznia 2024")[0].month == 11
    assert read_all("5. listopada 2024.", "5. siječnja 2024.")[0].month == 10


@pytest.mark.parametrize(
    "text", ["1.2.3", "10.0.19045", "555-12-3456", "Room 12 2024", "31/02/2024", "12.50", "1,234,567"]
)
def test_other_numbers_are_no_dates(text):
    assert not is_date(text)


def test_a_late_number_above_twelve_settles_the_whole_file(read):
    assert read("c.txt", chat("03/11/2023", "17/01/2024"), date_order="mdy")[0].time.date() == date(2023, 11, 3)


def test_the_order_that_keeps_time_moving_forward_wins(drop):
    [imported] = drop("c.txt", chat("11/02/2024", "12/02/2024", "01/03/2024")).imported
    assert (imported.source.first.date(), imported.notes) == (date(2024, 2, 11), ())


def test_two_digit_years_first(read):
    assert read("c.txt", chat("24/03/30", "24/03/31", "24/04/01"))[0].time.date() == date(2024, 3, 30)


def test_an_open_order_is_asked_once_with_examples(read):
    asked = []
    records = read("c.txt", chat("03/02/2025", "04/02/2025"), ask=lambda question: asked.append(question) or "dmy")
    [question] = asked
    assert [choice.examples[0] for choice in question.choices] == [
        "03/02/2025 is 3 February 2025",
        "03/02/2025 is 2 March 2025",
    ]
    assert (question.default, records[1].time.date()) == ("mdy", date(2025, 2, 4))


def test_a_declined_question_leaves_the_file_out(drop, library):
    assert drop("c.txt", chat("03/02/2025"), ask=lambda question: None).failed
    assert library.sources() == []


def test_without_anyone_to_ask_the_locale_decides_and_says_so(drop, monkeypatch):
    monkeypatch.setenv("LC_ALL", "en_GB.UTF-8")
    [imported] = drop("c.txt", chat("03/02/2025")).imported
    assert imported.source.first.month == 2
    assert "--date-order mdy" in imported.notes[0]


@pytest.mark.parametrize(
    ("text", "value", "unit"),
    [
        ("1.234,56", "1234.56", None),
        ("11'373.94", "11373.94", None),
        ("1\u202f234,5\u00a0€", "1234.5", "€"),
        ("-$1,036.47", "-1036.47", "$"),
        ("$-5", "-5", "$"),
        ("(£12.00)", "-12", "£"),
        ("12,50-", "-12.5", None),
        ("−3", "-3", None),
        ("CHF 20.-", "20", "CHF"),
        ("R$ 1.000,00", "1000", "R$"),
        ("12,34,567.50", "1234567.5", None),
        ("45.10 DR", "-45.1", None),
        ("0,125", "0.125", None),
        ("6.5km", "6.5", "km"),
        ("1.5e3", "1500", None),
        ("１２", "12", None),
    ],
)
def test_a_number_in_any_spelling(text, value, unit):
    spelled = spell_number(text)
    assert (spelled.only_value, spelled.unit) == (Decimal(value), unit)


@pytest.mark.parametrize("text", ["12B", "3 apples", "1.2.3", "1,23,4", "A4", "555-1234", "NaN", ""])
def test_other_text_is_no_number(text):
    assert spell_number(text) is None


@given(st.decimals(-(10**9), 10**9, places=3), st.sampled_from(["en", "de", "fr", "de_CH", "en_IN", "sv"]))
def test_a_locales_own_mark_reads_its_numbers_back(number, locale):
    spelled = spell_number(format_decimal(number, locale=locale))
    assert (spelled.with_point if get_decimal_symbol(locale) == "." else spelled.with_comma) == number
    assert spelled.only_value in (number, None)


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("1:02:03", 3723), ("26:00:00", 93600), ("1h 30m", 5400), ("1h30", 5400), ("PT45M", 2700), ("1:30.5", 90.5)],
)
def test_durations_are_seconds(text, seconds):
    assert read_duration(text) == seconds


@given(st.text("0123456789 .,:-/+()eEhmsPTAZ$年٣²", max_size=24) | st.text(max_size=12))
def test_any_cell_gives_a_value_or_none(text):
    number, seconds = spell_number(text), read_duration(text)
    assert number is None or number.with_point is not None or number.with_comma is not None
    assert seconds is None or isinstance(seconds, int | Decimal)
    assert is_date(text) == (read_all(text) != [None])
