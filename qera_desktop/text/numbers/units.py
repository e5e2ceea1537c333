"""Units and currencies: their names in many languages, and conversion between those of one kind."""

from decimal import Decimal
from functools import cache

from qera_desktop.text import currencies
from qera_desktop.text.numbers.phrases import LANGUAGES, Phrases, cldr, tokenize

# Each unit's CLDR name, whose first word is its kind, and its size in metres, seconds or grams.
_UNITS = {
    "km": ("length-kilometer", "1000"),
    "m": ("length-meter", "1"),
    "cm": ("length-centimeter", "0.01"),
    "mi": ("length-mile", "1609.344"),
    "yd": ("length-yard", "0.9144"),
    "ft": ("length-foot", "0.3048"),
    "ms": ("duration-millisecond", "0.001"),
    "s": ("duration-second", "1"),
    "min": ("duration-minute", "60"),
    "h": ("duration-hour", "3600"),
    "d": ("duration-day", "86400"),
    "wk": ("duration-week", "604800"),
    "kg": ("mass-kilogram", "1000"),
    "g": ("mass-gram", "1"),
    "lb": ("mass-pound", "453.59237"),
    "oz": ("mass-ounce", "28.349523125"),
    "km/h": ("speed-kilometer-per-hour", "1"),
    "mph": ("speed-mile-per-hour", "1.609344"),
    "kcal": ("energy-kilocalorie", "1"),
    "L": ("volume-liter", "1"),
    "%": ("concentr-percent", "1"),
}
# Everyday names that CLDR lacks. They outrank its own, so "pounds" is money and "lbs" is weight.
_EVERYDAY = {
    **currencies.NAMES,
    "km": "kms kilometre kilometres kilometern",
    "m": "metre metres metern",
    "cm": "centimetre centimetres",
    "s": "sec secs",
    "min": "mins",
    "h": "hr hrs uren",
    "d": "tagen",
    "kg": "kgs kilo kilos",
    "lb": "lbs",
    "km/h": "kmh kph",
    "kcal": "cal calories calorías kalorien calorie",
    "L": "litre litres",
    "%": "per_cent ٪",
}


@cache
def _names() -> Phrases[str]:
    names: Phrases[str] = Phrases()
    for unit, everyday in _EVERYDAY.items():
        for name in everyday.split():
            names.add(name, unit)
    for unit in _UNITS:
        names.add(unit, unit)
    for language in LANGUAGES:
        data = cldr(language)
        for unit, (key, _) in _UNITS.items():
            for length in ("long", "short"):
                for count, pattern in data["unit_patterns"][key][length].items():
                    name = pattern.removeprefix("{0}").strip().removesuffix(".")
                    # One language's short form is another's common word.
                    telling = length == "long" or not name.isascii() or (len(name) > 2 and language == "de")
                    if count != "per" and pattern.startswith("{0}") and telling:
                        names.add(name, unit)
        for code in ("EUR", "USD", "GBP", "CHF", "CAD", "AUD"):
            for name in data["currency_names_plural"].get(code, {}).values():
                names.add(name, code)
    return names


def unit_at(text: str, position: int) -> tuple[str, int]:
    """The unit named at a position, after any space, and where its name ends. ("", position) where there is none."""
    tokens = tokenize(text, position, position + 40)
    if not tokens or "\n" in text[position : tokens[0].start]:
        return "", position
    if (code := text[tokens[0].start : tokens[0].end]) in currencies.COMMON_CODES:
        return code, tokens[0].end
    for end, unit, _ in _names().at([token.word for token in tokens], 0):
        # The "d" of "d'entre eux" is no unit.
        if not (tokens[end - 1].word in ("d", "l", "m", "s") and text.startswith(("'", "’"), tokens[end - 1].end)):
            return unit, tokens[end - 1].end
    return "", position


def normal_unit(name: str) -> str:
    """ "EUR" for "€" or "euros", "km" for "Kilometer". Empty for a name that is not a known unit."""
    name = name.strip().removesuffix(".")
    unit, end = unit_at(name, 0)
    return unit if end == len(name) else ""


def convert(value: Decimal, from_unit: str, to_unit: str) -> Decimal | None:
    """The value in another unit of the same kind. None where there is no fixed rate, as between currencies."""
    source, target = normal_unit(from_unit) or from_unit, normal_unit(to_unit) or to_unit
    if source == target:
        return value
    if source not in _UNITS or target not in _UNITS:
        return None
    (source_key, source_size), (target_key, target_size) = _UNITS[source], _UNITS[target]
    if source_key.partition("-")[0] != target_key.partition("-")[0]:
        return None
    return value * Decimal(source_size) / Decimal(target_size)
