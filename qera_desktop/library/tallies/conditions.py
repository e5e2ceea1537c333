"""Filters and cells as parameterised SQL.

A condition is 1, 0, or NULL where the record cannot say: it has no time, or no number in the cell. Negating NULL gives
NULL, so such a record is left out and reported either way.
"""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache

import msgspec
from sqlite_utils import Database

from qera_desktop.library.db.sql import Sql, days_sql, field_sql, joined, marks, sql
from qera_desktop.library.tallies.describe import same_name
from qera_desktop.library.tallies.query import (
    Compares,
    During,
    FieldIs,
    Filter,
    FromSource,
    Mentions,
    OnWeekday,
    SentBy,
)
from qera_desktop.records import Column, Source
from qera_desktop.text.fold import fold

_COMPARISONS = {"<": "<", "<=": "<=", "=": "=", ">=": ">=", ">": ">"}
# Thai, kana, Han and Hangul put no space at a word's end.
_WORD_CHARACTER = r"[^\W_\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"
_CELLS = msgspec.json.Decoder(dict[str, msgspec.Raw])


def _one_of(values: Sequence[object]) -> Sql:
    return Sql(f"({marks(values)})", tuple(values))


# Counted from the year 1, the seconds are never negative, so that dividing rounds down.
_SECONDS = "(time + 62135683200000000) / 1000000"
LOCAL_DAY = Sql(
    f"""(CASE WHEN absolute THEN strftime('%s', {_SECONDS} - 62135683200, 'unixepoch', 'localtime') + 62135683200
         ELSE {_SECONDS} END / 86400)"""
)
"""The record's day in the user's zone, as `date.toordinal` counts."""


def column_of(source: Source, name: str) -> Column | None:
    matching = [column for column in source.columns if same_name(column.name, name)]
    return next((column for column in matching if column.name == name), matching[0] if matching else None)


def cell(source: Source, name: str) -> Sql:
    return field_sql((column_of(source, name) or Column(name, "text")).name)


def is_number(source: Source, name: str) -> Sql:
    return sql("typeof({0}) IN ('integer', 'real')", cell(source, name))


def digits(source: Source, name: str) -> Sql:
    """A number cell as it is stored. SQLite would hand over a float, but it copies the digits into a list."""
    text, (path_or_name,) = cell(source, name)
    if text.startswith("json_extract"):
        return sql("trim(json_extract(fields, {0}, '$[0]'), '[],nul')", path_or_name)
    return sql("tally_digits(fields, {0})", path_or_name)


def condition(filter: Filter, source: Source) -> Sql:
    """A filter by sender must name the senders exactly as they are written."""
    return sql("(NOT ({0}))" if filter.negated else "({0})", _holds(filter, source))


def _holds(filter: Filter, source: Source) -> Sql:
    match filter:
        case FromSource():
            return sql("source IN {0}", _one_of(filter.sources))
        case SentBy():
            return sql("sender IS NOT NULL AND sender IN {0}", _one_of(filter.senders))
        case FieldIs():
            return sql(
                "tally_fold({0}) IN {1}", cell(source, filter.column), _one_of(list(map(caseless, filter.values)))
            )
        case During():
            windows = [days_sql(window.start, window.end) for window in filter.windows]
            return joined(" OR ", [Sql(text, tuple(params)) for text, params in windows])
        case OnWeekday():
            return sql("({0} + 6) % 7 IN {1}", LOCAL_DAY, _one_of(filter.weekdays))
        case Compares():
            return _compares(filter, source)
        case Mentions():
            return joined(" OR ", [_mentions(phrase) for phrase in filter.phrases if fold(phrase).strip()])


def _compares(filter: Compares, source: Source) -> Sql:
    # Floats settle all but the closest cases, which go to exact decimals.
    number = float(filter.number)
    margin = abs(number) * 1e-9 + 1e-300
    rough, exact = cell(source, filter.column), digits(source, filter.column)
    if filter.unsigned:
        rough, exact = sql("abs({0})", rough), sql("ltrim({0}, '-')", exact)
    return sql(
        f"""CASE WHEN NOT {{0}} THEN NULL WHEN {{1}} < {{2}} THEN -1 WHEN {{1}} > {{3}} THEN 1
            ELSE tally_compare({{4}}, {{5}}) END {_COMPARISONS[filter.comparison]} 0""",
        is_number(source, filter.column),
        rough,
        number - margin,
        number + margin,
        exact,
        str(filter.number),
    )


def _mentions(phrase: str) -> Sql:
    # LIKE rules out most plain ASCII texts without a call into Python.
    return sql(
        "((text LIKE {0} OR length(text) != length(CAST(text AS BLOB))) AND tally_mentions(text, {1}))",
        f"%{fold(phrase).split()[0]}%",
        phrase,
    )


@lru_cache(maxsize=4096, typed=True)
def caseless(value: object) -> str:
    """A value without its letter case and the spaces around it. An empty cell gives ""."""
    return "" if value is None else unicodedata.normalize("NFC", str(value).strip().casefold())


@lru_cache(maxsize=64)
def _pattern(phrase: str) -> re.Pattern[str]:
    words = fold(phrase).split()
    before = f"(?<!{_WORD_CHARACTER})" if re.match(_WORD_CHARACTER, words[0]) else ""
    after = f"(?!{_WORD_CHARACTER})" if re.match(_WORD_CHARACTER, words[-1][-1]) else ""
    return re.compile(before + r"\s+".join(map(re.escape, words)) + after)


def add_functions(db: Database) -> None:
    def tally_fold(value: object) -> str:
        return caseless(value)

    def tally_digits(fields: str | None, name: str) -> str | None:
        raw = _CELLS.decode(fields or "{}").get(name)
        return None if raw is None else bytes(raw).decode()

    def tally_compare(digits: str, number: str) -> int:
        return int(Decimal(digits).compare(Decimal(number)))

    def tally_mentions(text: str, phrase: str) -> bool:
        return _pattern(phrase).search(fold(text)) is not None

    for function in (tally_fold, tally_digits, tally_compare, tally_mentions):
        db.register_function(function, deterministic=True)
