"""The signs, codes and everyday names of currencies."""

import re
from functools import cache

SIGNS = "$¢£¥฿" + "".join(map(chr, range(ord("₠"), ord("₿") + 1)))

# Each of these means one currency only.
_OWN_SIGNS = {
    "EUR": "€ euro euros",
    "USD": "us$",
    "GBP": "£",
    "JPY": "円",
    "INR": "₹",
    "BRL": "r$",
    "CAD": "ca$",
    "AUD": "a$ au$",
    "MXN": "mx$",
    "PLN": "zł",
    "RUB": "₽ руб",
    "UAH": "₴ грн",
    "TRY": "₺",
    "KRW": "₩ 원",
    "ILS": "₪",
    "CZK": "kč",
}
# What running text most likely means. Amounts are never added up on the strength of these: "$" is many currencies.
_SPOKEN = {
    "EUR": "eur евро 欧元 ユーロ 유로 يورو",
    "USD": "$ usd dollar dollars bucks dólar dólares dollari dollaro доллар доллара долларов 美元 ドル 달러 دولار",
    "GBP": "gbp pound pounds quid sterline",
    "CHF": "chf franken franc francs franchi sfr",
    "JPY": "¥ jpy yen",
    "CNY": "cny rmb yuan 元",
    "INR": "inr rs rs. rupee rupees",
    "BRL": "brl reais",
    "CAD": "c$ cad",
    "AUD": "aud",
    "MXN": "mxn",
    "PLN": "pln złotych złote",
    "RUB": "рубль рубля рублей",
    "TRY": "tl",
    "CZK": "czk",
}
_CODE_OF = {sign: code for code, signs in _OWN_SIGNS.items() for sign in signs.split()}
_ABBREVIATIONS = "|".join([*map(re.escape, _CODE_OF), "kr|ft|lei|fr|rs|rp|р|лв|元"])
_SIGN = re.compile(rf"[A-Z]{{0,3}}[{SIGNS}]|(?i:{_ABBREVIATIONS})\.?")

NAMES = {code: f"{_OWN_SIGNS.get(code, '')} {_SPOKEN.get(code, '')}" for code in _OWN_SIGNS | _SPOKEN}
"""By code, what a currency is called in running text, with spaces between the names."""
COMMON_CODES = frozenset({*NAMES, *"ARS CLP COP DKK HKD HUF IDR NOK NZD PHP RON SEK SGD THB ZAR".split()})  # noqa: SIM905
"""The codes that count in running text, where "ALL" and "TOP" are words."""


def is_currency(unit: str) -> bool:
    """Whether the unit of a column or a cell is a currency's code or sign."""
    # In lower case, "ft" is feet and not forints.
    return bool(_SIGN.fullmatch(unit) and unit != "ft") or (unit.isupper() and unit in _codes())


def as_code(unit: str) -> str:
    """ "EUR" for "€". Any other unit stays as it is, and so does a sign that several currencies share."""
    return _CODE_OF.get(unit.casefold().removesuffix("."), unit)


@cache
def _codes() -> frozenset[str]:
    from babel.numbers import list_currencies

    return frozenset(list_currencies() | {"BTC", "ETH", "USDT", "USDC"})
