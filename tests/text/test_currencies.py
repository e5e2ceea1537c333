import pytest

from qera_desktop.library.tallies.describe import format_figure
from qera_desktop.text.currencies import as_code, is_currency


@pytest.mark.parametrize("unit", ["€", "$", "US$", "₹", "zł", "kr.", "Ft", "CHF", "BTC"])
def test_signs_and_codes_are_money(unit):
    assert is_currency(unit)
    assert format_figure("12.5", unit) == f"12.50 {unit}"


@pytest.mark.parametrize("unit", ["ft", "BPM", "km", "all"])
def test_other_units_are_not(unit):
    assert not is_currency(unit)
    assert format_figure("12.5", unit) == f"12.5 {unit}"


def test_only_a_sign_of_one_currency_stands_for_its_code():
    assert [as_code(unit) for unit in ("€", "£", "US$", "zł", "₹")] == ["EUR", "GBP", "USD", "PLN", "INR"]
    assert [as_code(unit) for unit in ("$", "¥", "kr", "km")] == ["$", "¥", "kr", "km"]
