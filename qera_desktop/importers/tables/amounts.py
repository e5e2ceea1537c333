"""Reading a table's numbers and durations: decimal marks, units, and which columns may be added up."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import cache, lru_cache
from itertools import islice, pairwise

from babel.numbers import get_decimal_symbol

from qera_desktop.importers.job import File, Job
from qera_desktop.importers.report import Choice
from qera_desktop.importers.tables import headers
from qera_desktop.importers.tables.columns import Field
from qera_desktop.importers.values.durations import TWO_PARTS, read_duration
from qera_desktop.importers.values.languages import system_locale
from qera_desktop.importers.values.numbers import Number, is_unit, shown_mark, spell_number
from qera_desktop.text.currencies import as_code, is_currency

_CACHED_CELLS = 20_000
_PLAIN = re.compile(r"-?[0-9]{1,15}(\.[0-9]{1,2})?")
_FEWEST_BALANCE_STEPS = 3
_CURRENCY_COLUMN = headers.Hint("cur* ccy währung devise moneda moeda valuta")
_UNIT_COLUMN = headers.Hint("unit* uom einheit unidad unité")
_OFTEN_MONEY = headers.Hint("gross net netto brutto value expense* income tax vat tip discount *kosten ausgabe* wert")
_COUNTED = headers.Hint(
    """quantity qty count number units items nights days people guests shares points score rating steps calories weight
    distance mileage lit(?:re|er)s? gallons anzahl menge stück cantidad quantité"""
)


def prepare_numbers(field: Field, job: Job, file: File, table_mark: Callable[[], str | None]) -> None:
    """Sets the column's unit and reader. `table_mark` gives the decimal mark that any of the columns shows."""
    if any(map(unit_of, field.sample)):
        units = set(map(unit_of, field.cells())) - {None}
        spellings = {_same_unit(unit) for unit in (*units, field.unit) if unit}
        if len(spellings) > 1:
            field.unit_field = f"{field.name} unit"
        else:
            field.unit = field.unit or min(filter(None, units))

    @cache
    def mark() -> str:
        return shown_mark(field.cells()) or job.options.decimal_mark or table_mark() or _ask_mark(field, job, file)

    @lru_cache(_CACHED_CELLS, typed=True)
    def read(cell: str) -> Number | None:
        if found := _PLAIN.fullmatch(cell):
            return Decimal(cell) if found[1] else int(cell)
        spelled = spell_number(cell)
        if spelled is None or (
            spelled.unit and not field.unit_field and _same_unit(spelled.unit) != _same_unit(field.unit)
        ):
            return None
        value = spelled.only_value
        return value if value is not None else spelled.with_point if mark() == "." else spelled.with_comma

    field.read = read


def prepare_durations(field: Field, job: Job, file: File) -> None:
    @cache
    def two_parts() -> str:
        in_hours, in_minutes = headers.IN_HOURS.within(field.name), headers.IN_MINUTES.within(field.name)
        if in_hours != in_minutes or (not in_hours and headers.LASTS_HOURS.within(field.name)):
            return "m:ss" if in_minutes else "h:mm"
        # A stopwatch leaves the hours out until there are some. Beside 0:45:00 or 8:00:00, 1:30 may be either.
        longer = [cell for cell in field.sample if cell.count(":") == 2]
        shorter = [cell.lstrip("+-−") for cell in field.sample if TWO_PARTS.fullmatch(cell)]
        many = any(int(cell[:-3]) >= 24 for cell in shorter)
        if longer and not any(re.match(r"\D?0+:", c) for c in longer) and (many or any(c[-2:] != "00" for c in longer)):
            return "m:ss"
        parts = [(cell, int(cell[:-3]), int(cell[-2:])) for cell in shorter[:3] or ["1:30"]]
        choices = [
            Choice(key, label, tuple(f"{cell} is {a} {large} {b} {small}" for cell, a, b in parts))
            for key, label, large, small in (
                ("h:mm", "Hours and minutes", "h", "min"),
                ("m:ss", "Minutes and seconds", "min", "s"),
            )
        ]
        return job.choose(file, f"What do the durations in “{field.name}” count?", choices, "m:ss" if many else "h:mm")

    field.read = lru_cache(_CACHED_CELLS)(
        lambda cell: read_duration(cell, two_parts() if TWO_PARTS.fullmatch(cell) else "m:ss")
    )


def unit_of(cell: str) -> str | None:
    spelled = spell_number(cell)
    return spelled.unit if spelled else None


def link_unit_columns(fields: list[Field]) -> None:
    """Finds the columns that give each row's currency or unit."""
    numbers = [field for field in fields if field.type == "number" and not field.unit and not field.unit_field]
    texts = [field for field in fields if field.type == "text"]
    currencies = [field for field in texts if _holds_currencies(field)]
    money = list(filter(is_money, numbers))
    links = {field: _nearest(field, currencies) for field in money if currencies}
    for column in texts:
        if _UNIT_COLUMN.within(column.name) and column not in currencies:
            measures = any(map(is_unit, column.sample)) or _UNIT_COLUMN.matches(column.name)
        else:
            measures = column in currencies and not money
        if measures and (free := [field for field in numbers if field not in links and field not in money]):
            links[min(free, key=lambda field: abs(field.index - column.index + 0.5))] = column
    # Among several currencies, a doubt is better settled for money: a count is then split, but yen never join euros.
    doubtful = [field for field in numbers if currencies and field not in links and _may_be_money(field)]
    mixed = cache(lambda column: any(cell != column.sample[0] for cell in column.cells()))
    for field in doubtful:
        column = _nearest(field, currencies)
        if _OFTEN_MONEY.within(field.name) or mixed(column):
            links[field] = column
    for field, column in links.items():
        field.unit_field = column.name


def find_balances(fields: list[Field], rows: list[list[str]]) -> None:
    """A column that moves by another one's amount from row to row is a running total, whatever it is called."""
    numbers = [field for field in fields if field.type == "number"]
    values = {field: [either_reading(row[field.index]) for row in islice(rows, 30)] for field in numbers[:20]}
    for field, totals in values.items():
        steps = [abs(after - before) for before, after in pairwise(totals)]
        amounts = list(zip(*(column for other, column in values.items() if other is not field), strict=True))
        if len(set(steps) - {0}) < _FEWEST_BALANCE_STEPS:
            continue
        for beside in (amounts[1:], amounts[:-1]):
            explained = sum(step != 0 and step in map(abs, row) for step, row in zip(steps, beside, strict=False))
            if explained * 10 >= len(steps) * 9:
                field.additive = False


def _holds_currencies(field: Field) -> bool:
    """Some codes are words too, as "all" and "top" are, so lower case counts only under a fitting name."""
    cells = [cell.upper() for cell in field.sample] if _CURRENCY_COLUMN.within(field.name) else field.sample
    return len(list(filter(is_currency, cells))) * 10 >= len(cells) * 9


def is_money(field: Field) -> bool:
    if field.unit or field.unit_field:
        return is_currency(field.unit or unit_of(field.sample[0]) or "") or headers.MONEY.matches(field.name)
    if _COUNTED.within(field.name):
        return headers.MONEY.within(re.sub("(?i)total", "", field.name))
    return headers.MONEY.within(field.name) or all(re.search(r"[.,]\d\d$", cell) for cell in field.sample)


def _may_be_money(field: Field) -> bool:
    """Under a name that says nothing, small whole numbers are a count."""
    if _COUNTED.within(field.name) or not field.additive:
        return False
    return _OFTEN_MONEY.within(field.name) or not all(re.fullmatch(r"\d\d?|\D*", cell) for cell in field.sample)


def _nearest(field: Field, columns: list[Field]) -> Field:
    """The column that shares a word with the field, as "Local currency" does with "Local amount", else the closest."""
    own = set(headers.simplified(field.name).split())

    def distance(column: Field) -> tuple[int, float]:
        words = set(headers.simplified(column.name).split())
        return -len(own & words), abs(column.index - field.index - 0.25)

    return min(columns, key=distance)


def _same_unit(unit: str | None) -> str:
    return as_code(unit or "").casefold()


def either_reading(cell: str) -> Number:
    spelled = spell_number(cell)
    return (spelled.with_point or spelled.with_comma or 0) if spelled else 0


def _ask_mark(field: Field, job: Job, file: File) -> str:
    spellings = ((cell, spell_number(cell)) for cell in field.cells())
    two_way = list(islice(((cell, s) for cell, s in spellings if s and s.only_value is None), 3))
    choices = [
        Choice(".", "Full stop", tuple(f"{cell} is {_in_words(s.with_point)}" for cell, s in two_way)),
        Choice(",", "Comma", tuple(f"{cell} is {_in_words(s.with_comma)}" for cell, s in two_way)),
    ]
    local = "," if get_decimal_symbol(system_locale("LC_NUMERIC")) == "," else "."
    return job.choose(file, "Which is the decimal mark in the numbers?", choices, local, "--decimal-mark")


def _in_words(number: Number | None) -> str:
    return str(number) if isinstance(number, int) else f"about {round(number or 0)}"
