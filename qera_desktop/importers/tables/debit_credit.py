"""Amounts without signs, where something else says which way the money went. A sum would add rent to wages."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any

from qera_desktop.importers.job import File, Job
from qera_desktop.importers.report import Choice
from qera_desktop.importers.tables import headers
from qera_desktop.importers.tables.amounts import either_reading, is_money
from qera_desktop.importers.tables.columns import Field
from qera_desktop.importers.values.numbers import Number
from qera_desktop.text.currencies import is_currency

_AMOUNT = headers.Hint(
    "amount amt betrag umsatz bedrag importe monto montant importo valor kwota belopp сумма 金额 金額"
)
_ONE_WAY = headers.Hint("fees? commission gebühr* ^(?:debit|credit|withdrawal|deposit)$")
_DIRECTION = headers.Hint(
    """(?:transaction_|txn_|entry_|record_)?(?:type|typ|tipo|kind|direction) details indicator sign *kennzeichen sens
    art richtung flow тип 收_?支 类型"""
)
_SPENDING = "expenses? expenditure spending outflow ausgaben? gastos? egresos? dépenses? despesas? uscit[ae]"
_SPENDING += " uitgaven? wydatek расход 支出 지출"
_INCOME = "income revenue inflow einnahmen? ingresos? revenus? recettes? receitas? entrat[ae] inkomsten"
_INCOME += " przychód доход 收入 収入 수입"
_CLEAR_OUT, _CLEAR_IN = headers.Hint(_SPENDING), headers.Hint(_INCOME)
"""These mean the same under any column name. Under "Paid by", debit and credit are kinds of card."""
_DEBIT = f"{_SPENDING} exp debit debito debet dbit dr soll af cargo withdrawal (?:money|paid)_out"
_MONEY_OUT = headers.Hint(_DEBIT)
_OUT = headers.Hint(f"{_DEBIT} db d s out outgoing sent ausgang")
_IN = headers.Hint(
    f"{_INCOME} credit credito kredit crdt cr c h haben bij abono deposit (?:money_|paid_)?in incoming received eingang"
)
_ALSO_OUT = headers.Hint("(?:\\w+_)?(?:fees?|charges?|debit|withdrawal|out) purchase pos atm gebühr* lastschrift")
_ALSO_IN = headers.Hint("(?:\\w+_)?(?:deposit|in) refund salary dividend cashback gutschrift")
_MEANS_OF_PAYMENT = headers.Hint("cash paypal venmo visa mastercard amex prepaid")
_MARKED_AS_CREDIT = re.compile(r"^\+|\d ?\(?cr\.?\)?$", re.IGNORECASE)
_MOST_QUESTIONS = 5
_SIGNS = {"out": -1, "in": 1, "neither": 0}


def sign_amounts(fields: Sequence[Field], job: Job, file: File) -> Callable[[dict[str, Any]], None] | None:
    """Returns what each row still needs, if anything."""
    numbers = [f for f in fields if f.type == "number" and f.additive and not _goes_one_way(f.name)]
    amounts = [f for f in numbers if _AMOUNT.within(f.name) and (not f.unit or is_currency(f.unit))]
    column = next((field for field in fields if numbers and field.type == "text" and _gives_direction(field)), None)
    if column is None:
        for field in amounts:
            _sign_unmarked(field, job)
        return None
    # Calls, journeys and stock go in and out too, and their price has no sign.
    if not amounts and any(map(_MONEY_OUT.matches, column.sample)):
        money = list(filter(is_money, numbers))
        amounts = money if len(money) == 1 else []
    sides = Counter(filter(None, map(_side, column.sample)))
    # Fewer numbers below 0 than either side has rows are reversals.
    names = [field.name for field in amounts if _below_zero(field) * 2 < min(sides.values())]
    if not names:
        return None
    for field in amounts:
        field.signed = field.name in names
    job.note(f"“{names[0]}” has no signs, so it counts as negative where “{column.name}” says that money went out.")
    asked: set[str] = set()

    def sign_for(word: str) -> int:
        if side := _side(word):
            return side
        if not word and len(sides) == 1:
            return -next(iter(sides))
        if word not in asked and len(asked) >= _MOST_QUESTIONS:
            return 0
        asked.add(word)
        return _ask(column, word, job, file)

    def sign(values: dict[str, Any]) -> None:
        for name in names:
            if isinstance(value := values.get(name), int | Decimal) and value:
                side = sign_for(values.get(column.name, ""))
                values[name] = value * side if side else str(value)

    return sign


def _goes_one_way(name: str) -> bool:
    """As "Fee amount" and "Debit amount" do, and "Amount (after fees)" does not."""
    return _ONE_WAY.within(re.split("(?i)amount", name)[0])


def _gives_direction(field: Field) -> bool:
    words = set(field.sample)
    out, into = ({word for word in words if _side(word) == side} for side in (-1, 1))
    if sum(_side(cell) != 0 for cell in field.sample) * 2 < len(field.sample):
        return False
    if any(map(_CLEAR_OUT.matches, out)) and any(map(_CLEAR_IN.matches, into)):
        return True
    if _OUT.within(field.name) and _IN.within(field.name):
        return True
    if not _DIRECTION.matches(field.name) or any(map(_MEANS_OF_PAYMENT.matches, words)):
        return False
    # A letter could stand for anything, unless its opposite is there too, and nothing else.
    all_known, spelled = words == out | into, any(len(word) > 1 and _OUT.matches(word) for word in out)
    opposites = words == {"+", "-"} or (any(map(_OUT.matches, out)) and any(map(_IN.matches, into)))
    return all_known + spelled + opposites >= 2


@lru_cache(4096)
def _side(word: str) -> int:
    """-1 for money that goes out, 1 for money that comes in, else 0."""
    if word == "-" or _OUT.matches(word) or _ALSO_OUT.matches(word):
        return -1
    return int(word == "+" or _IN.matches(word) or _ALSO_IN.matches(word))


def _ask(column: Field, word: str, job: Job, file: File) -> int:
    choices = [
        Choice("out", "Out", ("it counts as spending",)),
        Choice("in", "In", ("it counts as income",)),
        Choice("neither", "Neither", ("totals report it and leave it out",)),
    ]
    says = f"says “{word[:80]}”" if word else "is empty"
    return _SIGNS[job.choose(file, f"Which way did the money go where “{column.name}” {says}?", choices, "neither")]


def _below_zero(field: Field) -> int:
    return sum(either_reading(cell) < 0 for cell in field.sample)


def _sign_unmarked(field: Field, job: Job) -> None:
    """A card's statement marks only its credits."""
    marked = list(filter(_MARKED_AS_CREDIT.search, field.sample))
    read = field.read
    if not (read and any(map(either_reading, marked))) or len(marked) == len(field.sample) or _below_zero(field):
        return
    job.note(f"“{field.name}” marks only its credits (“{marked[0]}”), so the other amounts count as negative.")

    def signed(cell: str) -> Number | None:
        value: Number | None = read(cell)
        return -value if value and value > 0 and not _MARKED_AS_CREDIT.search(cell) else value

    field.read, field.signed = signed, True
