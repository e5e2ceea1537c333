from decimal import Decimal

import pytest
from babel.numbers import format_decimal
from hypothesis import given
from hypothesis import strategies as st

from qera_desktop.text.numbers import convert, find_number_words, find_numbers, normal_unit


def shown(numbers):
    return "; ".join(f"{'|'.join(f'{r.normalize():f}' for r in n.readings)} {n.unit}".strip() for n in numbers)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3000", "3000"),
        ("1,5", "1.5"),
        ("1,234.56 and 1.234,56", "1234.56; 1234.56"),
        ("11'373.94 or 11’373.94", "11373.94; 11373.94"),
        ("1,234", "1234|1.234"),
        ("1.234", "1.234|1234"),
        ("1.234 €", "1234|1.234 EUR"),
        ("10.000 Schritte", "10000|10"),
        ("0,125", "0.125"),
        ("1,23,456", "123456"),
        ("1\u202f234,5", "1234.5"),
        ("10 000 steps", "10000"),
        ("for 2 150 euros", "2150|150 EUR"),
        ("1,2,3", "1; 2; 3"),
        (".5 km", "0.5 km"),
        ("It was 12.", "12"),
        ("-5 and (−3.5)", "-5; -3.5"),
        ("-€5, €-6, -7 €", "-5 EUR; -6 EUR; -7 EUR"),
        ("10-20 km", "10 km; 20 km"),
        ("10 - 20, 10 -20", "10; 20; 10; 20"),
        ("5km-10km", "5 km; 10 km"),
        ("$5-10", "5 USD; 10 USD"),
        ("- 5 eggs", "5"),
        ("10km", "10 km"),
        ("a 10-km run", "10 km"),
        ("€12.50, $5, 64 euros, 20%", "12.5 EUR; 5 USD; 64 EUR; 20 %"),
        ("CHF 20, EUR50, R$ 5, 30 SEK", "20 CHF; 50 EUR; 5 BRL; 30 SEK"),
        ("$5 CAD", "5 CAD"),
        ("5 € 10 €", "5 EUR; 10 EUR"),
        ("3 $5 tickets", "3; 5 USD"),
        ("a $5 ticket", "5 USD"),
        ("Euro 2024", "2024"),
        ("2 Stunden, 3 millas, 45 Min., 5 километров", "2 h; 3 mi; 45 min; 5 km"),
        ("20 km/h", "20 km/h"),
        ("1h30min", "1 h; 30 min"),
        ("5 in March, 3 try again, 2 d'entre eux", "5; 3; 2"),
        ("٣٥ and ١٢٫٥", "35; 12.5"),
        ("跑了10公里", "10 km"),
        ("$5k, 2 million, a 10k", "5000 USD; 2000000; 10000|10"),
        ("1½ hours, 1/2 mile", "1.5 h; 0.5 mi"),
        ("Ich lief 10 am Montag", "10"),
    ],
)
def test_numbers_are_read_as_people_write_them(text, expected):
    assert shown(find_numbers(text)) == expected


NOT_NUMBERS = (
    "A-11|mp3|11A|3rd|4x4|v1.2|19:30|7pm|7.30 pm|9 am|8 Uhr|19h30|2025-03-04|2025-03|2025-03-04T10:00:00+01:00|"
    "3.3.2025|03/04/2025|3/4|am 3.5. war|555-123-4567|the 1990s|example.org/12|192.168.1.1"
)


@pytest.mark.parametrize("text", NOT_NUMBERS.split("|"))
def test_codes_times_and_dates_are_not_numbers(text):
    assert find_numbers(text) == []


def test_the_span_holds_the_sign_and_the_unit():
    text = "paid -€12.50 for 10 km"
    assert [text[n.start : n.end] for n in find_numbers(text)] == ["-€12.50", "10 km"]


@given(
    st.decimals(-(10**9), 10**9, places=2),
    st.sampled_from(["en", "de", "fr", "en_IN", "es", "ru", "pt", "sv"]),
)
def test_a_number_in_any_locale_is_among_its_readings(value, locale):
    (number,) = find_numbers(f"it was {format_decimal(value, locale=locale)} then")
    assert value in number.readings


@given(st.text("0123456789.,:'/- €$kmha½٣\n", max_size=30) | st.text(max_size=30))
def test_any_text_gives_ordered_spans(text):
    for numbers in (find_numbers(text), find_number_words(text)):
        edges = [edge for number in numbers for edge in (number.start, number.end)]
        assert edges == sorted(edges)
        assert all(number.readings and 0 <= number.start < number.end <= len(text) for number in numbers)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("longer than an hour", "1 h"),
        ("half an hour", "0.5 h"),
        ("an hour and a half", "1.5 h"),
        ("two and a half hours", "2.5 h"),
        ("twenty-five miles", "25 mi"),
        ("two hundred and fifty euros", "250 EUR"),
        ("ten thousand steps", "10000"),
        ("zwei Stunden", "2 h"),
        ("einer halben Stunde", "0.5 h"),
        ("fünfundvierzig Minuten", "45 min"),
        ("anderthalb Stunden", "1.5 h"),
        ("diez km", "10 km"),
        ("media hora", "0.5 h"),
        ("veinticinco kilómetros", "25 km"),
        ("une demi-heure", "0.5 h"),
        ("quatre-vingt-dix minutes", "90 min"),
        ("¿Cuántos días con más de once mensajes?", "11"),
        ("two thousand three hundred and five steps", "2305"),
        ("a hundred and ten km", "110 km"),
        ("a million", "1000000"),
        ("half a dozen", "6"),
        ("quinientos, mille", "500; 1000"),
        ("zweihundertfünfzig Euro", "250 EUR"),
        ("funf, fuenf, zwolf", "5; 5; 12"),
        ("zwischen zwei und zwanzig km", "2; 20 km"),
        ("zweieinhalb Stunden", "2.5 h"),
        ("veintidos, veintiún, doscientos treinta y dos", "22; 21; 232"),
        ("vingt-et-un km", "21 km"),
        ("tweeentwintig, duemila", "22; 2000"),
        ("hundreds, tens, ones, cents, o, Mila, Miles, million, second, non", ""),
        ("What is due, and did she call once?", ""),
    ],
)
def test_spelled_numbers_are_offered(text, expected):
    assert shown(find_number_words(text)) == expected


def test_units_of_one_kind_convert_exactly():
    assert convert(Decimal(10), "mi", "km") == Decimal("16.09344")
    assert convert(Decimal("1.5"), "h", "Minutes") == 90
    assert convert(Decimal(500), "g", "kg") == Decimal("0.5")
    assert convert(Decimal(5), "€", "EUR") == 5


@pytest.mark.parametrize(("source", "target"), [("EUR", "USD"), ("km", "min"), ("km", ""), ("steps", "km")])
def test_currencies_and_unlike_units_do_not_convert(source, target):
    assert convert(Decimal(1), source, target) is None


def test_a_unit_name_is_normalised_only_as_a_whole():
    assert [normal_unit(name) for name in ("€", "Kilometer", "Min.", "km run", "")] == ["EUR", "km", "min", "", ""]
