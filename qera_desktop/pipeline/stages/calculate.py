"""Figures from the text: the model writes a sum of the thread's numbers, or lists items, and code does the rest."""

import ast
import operator
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from itertools import combinations

from msgspec import Struct

from qera_desktop.library.tallies import format_figure
from qera_desktop.library.tallies.describe import counted, rounded
from qera_desktop.library.tallies.query import Tally, json_number
from qera_desktop.pipeline.calls import Calls
from qera_desktop.pipeline.context.prompt import Reading
from qera_desktop.pipeline.context.render import Material
from qera_desktop.pipeline.results import Removal
from qera_desktop.pipeline.stages.audit import Quote, audit_items, quote_around
from qera_desktop.pipeline.stages.judge import chance_of_overruling
from qera_desktop.records import Record
from qera_desktop.text.numbers import Number, convert, find_all_numbers, find_numbers
from qera_desktop.text.tokenize import one_line

MOST_ITEMS = 40
_RARE, _CORRECTED = 0.7, 0.5
_SUM = """{question}

Do not answer in words. Write the one calculation that gives it, from the latest amounts, or "none"."""
_ITEMS = """{question}

Do not count. List each item that counts once, a line each, in the messages' own words. Then write "end"."""
_OPERATIONS: dict[type, Callable[[Decimal, Decimal], Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_SIGNS = str.maketrans("*/-", "×÷−")


class Figure(Struct, frozen=True):
    tally: Tally | None = None
    quotes: tuple[Quote, ...] = ()
    rejected: tuple[Removal, ...] = ()
    words: str = ""
    """The working, with its result."""


def calculate(calls: Calls, thread: Reading, question: str, numbers: Sequence[int]) -> Figure:
    """Only amounts of the thread and the question can be written. A small count may multiply or divide."""
    records = thread.material.records
    held = [
        (n, number)
        for n in _still_standing(calls, thread.material, numbers)
        for number in find_all_numbers(records[n].text)
    ]
    amounts = {
        _spelled(value)
        for number in (*(each for _, each in held), *find_numbers(question))
        for value in number.readings
    }
    if not held:
        return Figure()
    prompt = thread.prompt("tally.calculation", _SUM.format(question=one_line(question)), "Calculation:")
    written = calls.write(prompt, 12 * MOST_ITEMS, _grammar(amounts))
    expression = written.text.rstrip(" =\n").strip()
    if written.cut_off or not re.search(r"[-+*/]", expression) or (value := evaluate(expression)) is None:
        return Figure()
    inputs = _inputs(expression, held)
    units = {number.unit for _, number in inputs} - {""}
    if len(units) > 1 and any(convert(Decimal(1), a, b) or (a + b).isupper() for a, b in combinations(units, 2)):
        return Figure(rejected=(Removal(expression, "It adds amounts in different units."),))
    if doubled := _doubled(expression, [*(number for _, number in held), *find_numbers(question)]):
        return Figure(rejected=(Removal(expression, f"It adds {doubled} more often than the records give it."),))
    unit, value = units.pop() if len(units) == 1 else "", rounded(value)
    quotes = tuple(quote_around(n, records[n].text, (number.start, number.end), number) for n, number in inputs)
    description = f"{expression.translate(_SIGNS)}, from amounts that the model picked from the text"
    tally = _tally(description, value, format_figure(value, unit), unit, quotes, records)
    return Figure(tally, quotes, words=f"{expression} = {tally.figure}")


def count_items(calls: Calls, thread: Reading, question: str, numbers: Sequence[int]) -> Figure:
    """An item that is not in the thread may be a real one, misquoted, so no figure rests on the others."""
    grammar = rf"start: /(- [^\n]{{1,80}}\n){{0,{MOST_ITEMS}}}\n?end/"
    written = calls.write(
        thread.prompt("tally.items", _ITEMS.format(question=one_line(question))), 20 * MOST_ITEMS, grammar
    )
    items, records = re.findall(r"^- (.+)\n", written.text, re.MULTILINE), thread.material.records
    quotes, rejected = audit_items(items, {number: records[number] for number in numbers})
    if rejected or not quotes or written.cut_off or len(items) >= MOST_ITEMS:
        return Figure(None, tuple(quotes), tuple(rejected))
    description = f"Count of {counted(len(quotes), 'item')} that the model picked from the text"
    tally = _tally(description, Decimal(len(quotes)), str(len(quotes)), "", quotes, records)
    return Figure(tally, tuple(quotes), words=f"{', '.join(dict.fromkeys(items))} = {tally.figure} in all")


def evaluate(expression: str) -> Decimal | None:
    """In decimal arithmetic. None for anything but numbers, the four operations and brackets."""

    def value(node: ast.expr) -> Decimal:
        if isinstance(node, ast.BinOp):
            return _OPERATIONS[type(node.op)](value(node.left), value(node.right))
        return Decimal(ast.get_source_segment(expression, node) or "")

    try:
        result = value(ast.parse(expression, mode="eval").body)
    except SyntaxError, ValueError, KeyError, ArithmeticError, RecursionError:
        return None
    return result if result.is_finite() else None


def _still_standing(calls: Calls, material: Material, numbers: Sequence[int]) -> list[int]:
    """Left to itself, a model adds an amount to its own correction. So a corrected one is not offered."""
    priced = [n for n in material.in_time_order(numbers) if find_numbers(material.records[n].text)]

    def corrects(later: int, earlier: int) -> bool:
        same_sender = material.records[later].sender == material.records[earlier].sender
        shared = (word for word in material.topics[later] & material.topics[earlier] if word.isalpha())
        if not (same_sender and any(material.rarity[word] >= _RARE for word in shared)):
            return False
        return chance_of_overruling(calls, material.body(earlier), material.body(later)) >= _CORRECTED

    gone = {n for at, n in enumerate(priced) if any(corrects(later, n) for later in priced[at + 1 :])}
    return [number for number in numbers if number not in gone]


def _grammar(amounts: set[str]) -> str:
    amount = "|".join(sorted(map(re.escape, amounts)))
    product = rf"([1-9][0-9]? \* )?({amount})( [*\/] ({amount}|[1-9][0-9]?))?"
    total = rf"{product}( [-+] {product}){{0,{MOST_ITEMS}}}"
    term = rf"({product}|\({total}\)( [*\/] ({amount}|[1-9][0-9]?))?)"
    return rf"start: / (none|{term}( [-+] {term}){{0,{MOST_ITEMS}}}( =|\n\n?)?)/"


def _spelled(value: Decimal) -> str:
    return f"{abs(value).normalize():f}"


def _doubled(expression: str, numbers: Sequence[Number]) -> str | None:
    """A number that is added on its own more often than it is written."""
    alone = Counter(re.findall(r"(?<![*/] )(?<![\d.])[\d.]++(?! [*/])", expression))
    written = Counter(spelled for number in numbers for spelled in set(map(_spelled, number.readings)))
    return next(iter(alone - written), None)


def _inputs(expression: str, held: Sequence[tuple[int, Number]]) -> list[tuple[int, Number]]:
    """Where each number of the calculation stands. One with a unit is likelier meant, and then the latest."""
    left, found = sorted(held, key=lambda pair: (not pair[1].unit, -pair[0])), []
    for operand in re.findall(r"[\d.]+", expression):
        if pair := next((pair for pair in left if operand in map(_spelled, pair[1].readings)), None):
            left.remove(pair)
            found.append(pair)
    return sorted(found, key=lambda pair: (pair[0], pair[1].start))


def _tally(
    description: str, value: Decimal, figure: str, unit: str, quotes: Sequence[Quote], records: Mapping[int, Record]
) -> Tally:
    ids = tuple(dict.fromkeys(records[quote.record].id for quote in quotes))
    return Tally(
        description=description,
        value=json_number(value),
        exact=value,
        figure=figure,
        unit=unit,
        rows=len(ids),
        record_ids=ids,
    )
