"""Tells a row that sums up or annotates others from a row of data."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from itertools import islice

from qera_desktop.importers.tables import headers
from qera_desktop.importers.tables.body import trimmed
from qera_desktop.importers.tables.columns import DITTO_MARKS, PLACEHOLDER, Field
from qera_desktop.importers.tables.layout import Row, kind_of
from qera_desktop.importers.values.languages import vocabulary
from qera_desktop.importers.values.numbers import Number, is_unit

_TOTAL = "It is a total, not a row of data."
_ROUNDING = Decimal("0.011")
_LONGEST_LABEL = 50
_BESIDE_TOTAL = headers.Hint(
    r"""(?:19|20)?\d\d? q\d grand sub sous net overall running all for of the this to date day daily week weekly month
    monthly quarter quarterly year yearly annual ytd period amount balance due paid spent spending expenses? costs?
    expenditure income outgoings debits? credits? hours time opening closing ending beginning starting monat jahr woche
    ausgaben einnahmen kosten général de des du del mois mes année año semaine semana dépenses recettes gastos
    ingresos"""
)
_WHAT_IS_LEFT = headers.Hint("net(?:_income|_savings)? balance difference remaining left(?:_?over)? differenz solde")
_RATING = headers.Hint("average mean")
"""After a row's own date or number, these say how something was."""
_BRAND = headers.Hint("total_(?:energies|wine|access|station|fitness|gym|tools|wireless)")
_REMARK = re.compile(r"[:*©]|\.$|\d{4}|(?: \S+){4}")
"""Tells "Exported on 3 May 2024" from a guest or a task whose other cells are still empty."""
_LETTERS = re.compile(r"[^\W\d_]+")
_MONTH_LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl")


class SummaryRows:
    """`rows` is a second pass, read only as far as a sum needs. `when` gives the time, which `gaps` says many lack."""

    def __init__(self, fields: list[Field], rows: Iterator[Row], when: Field | None, *, gaps: bool = False) -> None:
        self._fields, self._rows, self._when, self._gaps = fields, rows, when, gaps
        measures = [field for field in fields if field.type in ("number", "duration")]
        self._measures = [field for field in measures if field.additive] or measures
        self._has_names = any(field.type == "text" for field in fields)
        self._read = 0
        self._above: list[str] = []
        self._always_filled: set[Field] = set()
        self._whole, self._section = _Sum(), _Sum()
        self.totals: set[int] = set()
        """The numbers of the rows that were found to be totals."""

    def reason(self, number: int, cells: list[str], *, dated: bool, at_foot: bool) -> str | None:
        """Why the row is no record, or None if it is one. Rows are counted from 0, and asked about in order."""
        worded = any(map(_may_name_a_total, _LETTERS.findall(" ".join(cells)))) and any(map(_has_total_word, cells))
        if not worded and (dated or not (self._when or at_foot or number - 1 in self.totals or not cells[0].strip())):
            return None
        filled = {field: cell for field in self._fields if (cell := trimmed(cells[field.index]))}
        labels = {field: cell for field, cell in filled.items() if _is_label(cell)}
        misplaced = [cell for field, cell in labels.items() if field.type != "text"]
        if cells[0].strip() and self._fields[0] not in labels and _RATING.matches(" ".join(labels.values())):
            return None
        if dated:
            total = self._is_dated_total(number, cells, list(labels.values()))
        elif worded:
            total = any(map(_has_total_word, misplaced)) or self._is_named_total(number, cells, list(labels.values()))
        elif (misplaced or number - 1 in self.totals) and _WHAT_IS_LEFT.matches(" ".join(labels.values())):
            total = True
        elif labels and list(filled) == self._fields[:1] != self._fields:
            stands_out = misplaced or (at_foot and self._when and _REMARK.search(filled[self._fields[0]]))
            return "It is a remark, not a row of data." if stands_out else None
        elif labels:
            # An unknown word where other rows have their date. A sum alone may be chance.
            total = at_foot and bool(misplaced) and self._rows_summed(number, cells) > 1
        else:
            nameless = (self._when or self._fields[0]) not in filled and (self._has_names or not self._gaps)
            total = nameless and self._rows_summed(number, cells) > (0 if self.totals else 1)
        if total:
            self.totals.add(number)
        return _TOTAL if total else None

    def _is_dated_total(self, number: int, cells: list[str], labels: list[str]) -> bool:
        """Total is a petrol station too, and Total Wine a shop: the less the words say, the more rows must add up."""
        plain = list(filter(_names_only_a_total, labels))
        if any(" " in label for label in plain):
            summed = self._rows_summed(number, cells)
            # "Total balance" may sum nothing, but lacks the amount that every row has.
            differs = summed == 1 or not self._always_filled <= self._numbers(cells).keys()
            return summed > 1 or (differs and plain[0] not in self._above)
        if len(labels) != 1 or not headers.TOTAL.matches(labels[0]):
            return False
        return self._rows_summed(number, cells) > (1 if plain else 2)

    def _is_named_total(self, number: int, cells: list[str], labels: list[str]) -> bool:
        """Total Recall is a film, unless the row is a sum or lacks the date that others have."""
        if not any(map(headers.TOTAL.matches, labels)) and not any(map(_names_only_a_total, labels)):
            return False
        plain = all(map(_names_only_a_total, labels))
        if plain and (self._when or " " not in labels[0]):
            return True
        if len(labels) == 1 and self._when and not self._gaps and not _BRAND.within(labels[0]):
            return True
        summed = self._rows_summed(number, cells)
        if plain:
            # A list of nothing but totals is data.
            return bool(summed or (self._above and not any(map(_has_total_word, self._above))))
        # A pivot table puts "Fun Total" below the one row of "Fun".
        return summed > (0 if self.totals or labels[0].rpartition(" ")[0] in self._above else 1)

    def _rows_summed(self, number: int, cells: list[str]) -> int:
        """How many rows the numbers are the sum of: those since the last total, or all above. Else 0."""
        for at, (_, row) in enumerate(islice(self._rows, number - self._read), self._read):
            if at in self.totals:
                self._section = _Sum()
            elif numbers := self._numbers(row):
                self._always_filled = set(numbers) & self._always_filled if self._whole.rows else set(numbers)
                self._above = row
                self._whole.add(numbers)
                self._section.add(numbers)
        self._read = number
        numbers = self._numbers(cells)
        return next((above.rows for above in (self._whole, self._section) if above.equals(numbers)), 0)

    def _numbers(self, cells: list[str]) -> dict[Field, Number]:
        read = ((f, f.read(cell)) for f in self._measures if f.read and (cell := trimmed(cells[f.index])))
        return {field: value for field, value in read if value is not None}


class _Sum:
    def __init__(self) -> None:
        self.rows = 0
        self._sums: dict[Field, Decimal] = {}

    def add(self, numbers: dict[Field, Number]) -> None:
        self.rows += 1
        for field, value in numbers.items():
            self._sums[field] = self._sums.get(field, Decimal(0)) + value

    def equals(self, numbers: dict[Field, Number]) -> bool:
        """The total of what was spent may be written without its sign."""
        gaps = (abs(abs(self._sums.get(field, Decimal(0))) - abs(Decimal(value))) for field, value in numbers.items())
        return any(numbers.values()) and max(gaps) <= _ROUNDING


def _is_label(cell: str) -> bool:
    return kind_of(cell) == "text" and not (is_unit(cell) or cell in DITTO_MARKS or PLACEHOLDER.fullmatch(cell))


@lru_cache(50_000)
def _may_name_a_total(word: str) -> bool:
    """Words repeat where cells do not, so this passes over most rows quickly."""
    return len(word) <= _LONGEST_LABEL and (headers.TOTAL.within(word) or word.casefold() == "balance")


def _has_total_word(cell: str) -> bool:
    return len(cell) <= _LONGEST_LABEL and headers.TOTAL.within(cell)


def _names_only_a_total(label: str) -> bool:
    """As "Total", "Monthly total" and "Summe März 2024" do."""
    words = headers.simplified(label).split()
    others = (word for word in words if not (headers.TOTAL.matches(word) or _BESIDE_TOTAL.matches(word)))
    return _has_total_word(label) and all(map(_is_month, others))


@lru_cache(4096)
def _is_month(word: str) -> bool:
    return any(word in map(headers.simplified, vocabulary(language).months) for language in _MONTH_LANGUAGES)
