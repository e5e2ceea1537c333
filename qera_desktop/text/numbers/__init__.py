"""Numbers and their units, as people write them."""

from qera_desktop.text.numbers.digits import Number, find_numbers
from qera_desktop.text.numbers.spelled import find_all_numbers, find_number_words
from qera_desktop.text.numbers.units import convert, normal_unit

__all__ = ["Number", "convert", "find_all_numbers", "find_number_words", "find_numbers", "normal_unit"]
