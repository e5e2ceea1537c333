from datetime import date, time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qera_desktop.pipeline.verify.moments import days_in, times_in

WRITTEN = date(2025, 12, 20)


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("see you tomorrow", [date(2025, 12, 21)]),
        ("on the 27th", [date(2025, 12, 27)]),
        ("on the 3rd", [date(2026, 1, 3)]),
        ("it was the 19th", [date(2025, 12, 19)]),
        ("on 3 January", [date(2026, 1, 3)]),
        ("am 27. geht es los", [date(2025, 12, 27)]),
        ("the 23rd of February", [date(2026, 2, 23)]),
        ("not the 27th but tomorrow", [date(2025, 12, 27), date(2025, 12, 21)]),
        ("it costs 12.50, room 7, the 45th time", []),
    ],
)
def test_a_day_without_its_month_or_year_is_the_nearest_ahead(text, days):
    assert days_in(text, WRITTEN) == days


def test_times_are_read_as_written_and_in_order():
    assert times_in("7pm, no 6:30, or 18.45 Uhr; 12 euros") == [time(19), time(6, 30), time(18, 45)]


PIECES = ["31st", "0th", "30 February", "24:00", "99:99", "12am", "tomorrow", "31/12/9999", "1.", "at 25", ", ", " "]


@given(st.lists(st.sampled_from(PIECES), max_size=6).map(" ".join), st.dates(date(1970, 1, 1), date(2100, 1, 1)))
def test_any_text_gives_real_days_and_times(text, written):
    assert all(isinstance(day, date) for day in days_in(text, written))
    assert all(isinstance(moment, time) for moment in times_in(text))
