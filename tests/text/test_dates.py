import re
from datetime import date, timedelta

import pytest
from babel.dates import format_date
from hypothesis import example, given
from hypothesis import strategies as st

from qera_desktop.records import Window
from qera_desktop.text.dates import find_weekdays, find_windows, relative_days

TODAY = date(2025, 7, 16)  # a Wednesday
FIRST, LAST = date(2025, 1, 3), date(2025, 6, 29)


def shown(reading):
    """Days as MMDD, with the year in front where it is not 2025."""

    def day(day):
        return "" if day is None else f"{day:%m%d}" if day.year == 2025 else f"{day:%y%m%d}"

    return " ".join(day(w.start) if w.start == w.end else f"{day(w.start)}-{day(w.end)}" for w in reading)


def readings(text, first=FIRST, last=LAST):
    (mention,) = find_windows(text, TODAY, first, last)
    return [shown(reading) for reading in mention.readings]


LIKELIEST = """
How far did I ride in [March]? 0301-0331
how many runs in [may] 0501-0531
What are my top 3 [March] runs? 0301-0331
In [March] 10 km runs, how many? 0301-0331
How many in [March '24]? 240301-240331
How many in [2025-03]? 0301-0331
How many in [2024-2025]? 240101-1231
How many in [Q1 2025]? 0101-0331
How many in the [second quarter]? 0401-0630
How many in [the last quarter of 2024]? 241001-241231
How many in the [first half of the year]? 0101-0630
How many in [winter]? 241201-0228
How many in the [fall]? 240901-241130
How many in [week 12]? 0317-0323
How many on [3 March]? 0303
How many on [March 3rd]? 0303
How many on [Mar. 3, 2024]? 240303
How many on [3-Mar-2025]? 0303
How many on [4 Mar 24]? 240304
How many on the [third of March]? 0303
How many on [Friday 23 May]? 0523
How many on [3.3.2025]? 0303
How many on [2025-03-09]? 0309
How many on [12/03/2025]? 0312
How many on [03/12/2025]? 0312
How many on the [15th]? 0615
How many on [29 February]? 240229
How many [between 10 April and 20 May]? 0410-0520
How many [between the 3rd and the 9th of May]? 0503-0509
How many [10-20 May]? 0510-0520
How many [May 10–20, 2024]? 240510-240520
How many [from 28 to 3 May]? 0428-0503
How many [1-31 April]? 0401-0430
How many [1-29 February]? 0201-0228
How many [from January to March]? 0101-0331
How many in [Jan-Mar]? 0101-0331
How many [from 20 December to 5 January]? 241220-0105
How many [from November to February 2025]? 241101-0228
How many [from Nov 2024 to Feb]? 241101-0228
How many [from 2025-03-01 to 2025-03-09]? 0301-0309
How many [from March to now]? 0301-0716
How many in [January, March and May 2024]? 240101-240131 240301-240331 240501-240531
How many in [March 2024 and 2025]? 240301-240331 0301-0331
How many on [1-5 March and 10-12 April]? 0301-0305 0410-0412
How many [since 3 May]? 0503-
How many [from 3 May]? 0503-
How many [up to and including 5 May]? -0505
Wie viele in der [ersten Maiwoche]? 0501-0507
Quanti a [marzo e ad aprile]? 0301-0331 0401-0430
How many [since September]? 240901-
How many [since the start of the year]? 0101-
How many [from March onwards]? 0301-
How many [after March]? 0401-
How many [before March 3rd]? -0302
How many [before September]? -0831
How many [until March]? -0331
How many [before the end of March]? -0331
How many in the [first week of March]? 0301-0307
How many in [the last week of February 2024]? 240223-240229
How many in the [second half of March]? 0316-0331
How many in the [first 10 days of April]? 0401-0410
How many on [the last Friday in May]? 0530
How many in the [week of 5 March]? 0303-0309
How many [today]? 0716
How many [yesterday]? 0715
How many [last week]? 0707-0713
How many [last weekend]? 0712-0713
How many per week [last month]? 0601-0630
How many over 10 [last month]? 0601-0630
How many [this year]? 0101-1231
How many in the [past month]? 0617-0716
How many in [the last 30 days]? 0617-0716
How many in [the last two weeks]? 0703-0716
How many in [the last 24 hours]? 0715-0716
How many [last Tuesday]? 0715
How many on [Tuesday last week]? 0708
How many [3 weeks ago]? 0623-0629
How many [last March]? 0301-0331
How many [last summer]? 240601-240831
How many in [March last year]? 240301-240331
How many [last year in March]? 240301-240331
¿Cuántos km [del 3 al 9 de mayo]? 0503-0509
¿Cuántos km en [marzo del año pasado]? 240301-240331
¿Cuántos km la [primera quincena de abril]? 0401-0415
¿Cuántos km [después del 15 de marzo]? 0316-
¿Cuántos km en los [últimos 7 días]? 0710-0716
¿Cuántos km el [tres de mayo]? 0503
cuantos km [el mes pasado] 0601-0630
Wie viele [zwischen dem 3. und 9. Mai]? 0503-0509
Wie viele [vom 3.-9.5.2025]? 0503-0509
Wie viele am [3.5.]? 0503
Wie viel [seit drei Wochen]? 0626-0716
Wie viel im [letzten Monat]? 0601-0630
Wie viel [vor März]? -0228
Wie viel [vor 3 Tagen]? 0713
Wie viel im [ersten Halbjahr 2025]? 0101-0630
Wie viel [Ende März]? 0321-0331
Combien de km les [30 derniers jours] ? 0617-0716
Combien de messages ont été envoyés [hier] ? 0715
Combien [du 1er au 15 août] ? 0801-0815
Quanti km [dal 3 al 9 maggio]? 0503-0509
Quanti km la [settimana scorsa]? 0707-0713
Quantos km [de 3 a 9 de março de 2025]? 0303-0309
Quantos km [na semana passada]? 0707-0713
Hoeveel km [van 3 t/m 9 mei]? 0503-0509
Hoeveel km in [januari of maart]? 0101-0131 0301-0331
Сколько км я пробежал с [3 по 9 мая]? 0503-0509
Сколько км я пробежал в [марте]? 0301-0331
Ile km przebiegłem od [stycznia do marca]? 0101-0331
Kuinka monta km juoksin [maaliskuussa]? 0301-0331
[2025年3月3日]に何キロ走った 0303
[先月]は何キロ走った 0601-0630
"""


@pytest.mark.parametrize("line", LIKELIEST.strip().splitlines())
def test_the_likeliest_reading_comes_first(line):
    marked, expected = re.fullmatch(r"(.*?) ([\d -]+)", line).groups()
    text = marked.replace("[", "").replace("]", "")
    (mention,) = find_windows(text, TODAY, FIRST, LAST)
    assert (mention.start, mention.end) == (marked.index("["), marked.index("]") - 1)
    assert shown(mention.readings[0]) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("How many on 03/04/2025?", ["0403", "0304"]),
        ("How many from 03/04/2025 to 05/06/2025?", ["0403-0605", "0304-0506"]),
        ("How many in January and March?", ["0101-0131 0301-0331", "0101-0331"]),
        ("How many messages are from March?", ["0301-0331", "0301-"]),
        ("What was the first day in March that I ran?", ["0301", "0301-0331"]),
        ("How many last month?", ["0601-0630", "0617-0716"]),
        ("Mart ayından beri kaç km koştum?", ["0301-0331", "0301-", "0401-", "-0228", "-0331"]),
    ],
)
def test_every_plausible_reading_is_offered(text, expected):
    assert readings(text) == expected


def test_a_month_without_a_year_is_each_one_in_the_data():
    assert readings("in March", date(2023, 3, 20), date(2025, 2, 1)) == ["230301-230331 240301-240331"]


def test_a_month_outside_the_data_is_the_nearest():
    assert readings("in December") == ["241201-241231"]
    assert readings("in August") == ["0801-0831"]


def test_an_open_end_over_several_years_has_a_reading_for_each():
    assert readings("since March", date(2024, 1, 1)) == ["0301-", "240301-"]


def test_without_data_a_month_is_this_years():
    assert readings("in March", None, None) == ["0301-0331"]


@pytest.mark.parametrize(
    "text", ["Did I run more in March than in April?", "How is March vs April?", "How many after March until June?"]
)
def test_separate_conditions_stay_apart(text):
    assert len(find_windows(text, TODAY, FIRST, LAST)) == 2


def test_the_periods_of_a_range_are_also_given_apart():
    (mention,) = find_windows("What is the difference between March and April?", TODAY, FIRST, LAST)
    assert [shown(part.readings[0]) for part in mention.parts] == ["0301-0331", "0401-0430"]


@pytest.mark.parametrize(
    "text",
    [
        "May I ask what she may do?",
        "Will they march on?",
        "What did Marco and Jan say 3 out of 5 times?",
        "Who set the mag down and sat in the sun?",
        "Did I fall?",
        "How many runs were over 2000 m, or 3.5 km, or between 10 and 20?",
        "What was my last day of running?",
        "Did I run 3 days in a week?",
        "Wie viele sind hier?",
        "¿Cuántos km por la mañana los lunes?",
    ],
)
def test_other_words_are_not_dates(text):
    assert find_windows(text, TODAY, FIRST, LAST) == []


@given(
    st.dates(date(1990, 1, 1), date(2030, 12, 31)),
    st.sampled_from(["en_US", "en_GB", "es", "de", "fr", "it", "pt", "nl", "pl", "ru", "sv", "tr", "ja", "zh"]),
    st.sampled_from(["short", "medium", "long", "full"]),
)
def test_a_day_as_any_locale_writes_it_is_offered(day, locale, length):
    mentions = find_windows(format_date(day, length, locale), TODAY, FIRST, LAST)
    assert (Window(day, day),) in [reading for mention in mentions for reading in mention.readings]


WORDS = (
    "last next this first the of in to and since before until between from - , . / ' 0 1 3 29 31 99 9999 2024 2100 "
    "3rd March feb may week weekend days months years ago half end Monday yesterday now winter Q1 3.5. 03/04/2025 vor"
)


@given(st.lists(st.sampled_from(WORDS.split()), max_size=9).map(" ".join) | st.text(max_size=30))
@example(f"{10**30} in May")
def test_any_text_gives_ordered_spans_and_sound_windows(text):
    mentions = find_windows(text, TODAY, FIRST, LAST)
    edges = [edge for mention in mentions for edge in (mention.start, mention.end)]
    assert edges == sorted(edges)
    for window in (window for mention in mentions for reading in mention.readings for window in reading):
        assert (window.start or date.min) <= (window.end or date.max)
    assert all(mention.weekdays for mention in find_weekdays(text))
    assert all(abs(day - TODAY) < timedelta(21) for _, _, day in relative_days(text, TODAY))


@pytest.mark.parametrize(
    ("text", "words", "weekdays"),
    [
        ("How far on Mondays?", "Mondays", (0,)),
        ("How far on a Sunday?", "Sunday", (6,)),
        ("How far at weekends?", "weekends", (5, 6)),
        ("How far on weekdays?", "weekdays", (0, 1, 2, 3, 4)),
        ("How far on Tuesdays and Thursdays?", "Tuesdays and Thursdays", (1, 3)),
        ("How far Fri-Mon?", "Fri-Mon", (0, 4, 5, 6)),
        ("Wie weit montags?", "montags", (0,)),
        ("¿Cuánto los lunes y los sábados?", "lunes y los sábados", (0, 5)),
        ("Quantos km às segundas-feiras?", "segundas-feiras", (0,)),
    ],
)
def test_weekdays_are_found(text, words, weekdays):
    (mention,) = find_weekdays(text)
    assert (text[mention.start : mention.end], mention.weekdays) == (words, weekdays)


@pytest.mark.parametrize("text", ["last Monday", "last weekend", "Friday 23 May", "I sat in the sun"])
def test_one_date_is_not_a_weekday_filter(text):
    assert find_weekdays(text) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("See you tomorrow!", [("tomorrow", 1)]),
        ("Yesterday was fun, and tonight too", [("Yesterday", -1), ("tonight", 0)]),
        ("the day after tomorrow", [("day after tomorrow", 2)]),
        ("next Friday works", [("next Friday", 2)]),
        ("last Friday", [("last Friday", -5)]),
        ("Friday next week", [("Friday next week", 9)]),
        ("mañana por la mañana", [("mañana", 1)]),
        ("esta mañana, no pasado mañana", [("esta mañana", 0), ("pasado mañana", 2)]),
        ("Guten Morgen! Bis morgen", [("morgen", 1)]),
        ("Morgen fahre ich, heute Morgen nicht", [("Morgen", 1), ("heute Morgen", 0)]),
        ("je suis venu hier", [("hier", -1)]),
        ("Morgen zusammen", []),
        ("bin hier", []),
        ("ma voiture", []),
        ("off to Maine", []),
        ("the last Friday in May", []),
        ("on Friday next to the station", []),
    ],
)
def test_a_message_counts_days_from_its_own_date(text, expected):
    found = relative_days(text, TODAY)
    assert [(text[start:end], (day - TODAY).days) for start, end, day in found] == expected
