"""Spreadsheets: xlsx, xls and ods. Each sheet that holds anything is a source."""

import io
import re
from collections.abc import Iterator, Sequence
from datetime import date, time, timedelta
from functools import partial
from math import isfinite
from typing import TYPE_CHECKING, cast

from qera_desktop.errors import QeraError
from qera_desktop.importers.job import File, Job, NewSource
from qera_desktop.importers.tables.layout import Row
from qera_desktop.importers.tables.sheet_sizes import TooManyCells, check_sheets
from qera_desktop.importers.tables.table import grid_sources
from qera_desktop.importers.values.numbers import Exact

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CellError

_OLD_OR_ENCRYPTED = b"\xd0\xcf\x11\xe0"
# An xlsx with a password holds a stream of this name. In an xls, the record FilePass follows the opening one.
_ENCRYPTED = re.compile(
    "EncryptedPackage".encode("utf-16-le") + rb"|\x09\x08\x10\0.{16}(?:\x86\0\0\0)?\x2f\0", re.DOTALL
)


def recognise(file: File) -> bool:
    named = file.name.lower().endswith((".xlsx", ".xlsm", ".xls", ".ods"))
    if file.head.startswith(b"PK"):
        return named or (b"xl/workbook" in file.head and b"word/" not in file.head)
    return named and file.head.startswith(_OLD_OR_ENCRYPTED)


def read(files: list[File], job: Job) -> Iterator[NewSource]:
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum

    [file] = files
    file.check_fits_in_memory()
    with file.open() as stream:
        data = stream.read()
    if data.startswith(b"PK"):
        check_sheets(data)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        for name in names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            if sheet.start is not None:
                title = f"{file.title}: {name}" if len(names) > 1 else file.title
                yield from grid_sources(job, file, title, "xlsx", partial(_rows, sheet, file))
    except CalamineError as error:
        if isinstance(error, PasswordError) or _ENCRYPTED.search(data):
            raise QeraError("The workbook is encrypted. Save a copy without a password.") from error
        if "Cell limit" in str(error):
            raise TooManyCells from error
        raise QeraError("The workbook is damaged or cut off. Save it again.") from error


def _rows(sheet: "CalamineSheet", file: File) -> Iterator[Row]:
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    number = 0
    try:
        for number, values in enumerate(rows, 1):
            if number % 1000 == 0:
                # The file has been read already, so nothing else would notice a Stop.
                file.reached(0)
            yield f"row {number}", list(map(_as_cell, values)) if values.count("") < len(values) else []
    except OverflowError as error:
        raise QeraError(f"Row {number + 1} has a number too large for its format as a time. Reformat it.") from error


def _as_cell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float) and not isfinite(value):
        return str(value)
    if isinstance(value, float | int):
        # A spreadsheet shows 15 digits. Any more are noise from binary fractions.
        return Exact(int(value) if value == int(value) else f"{value:.15g}")
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' * (value < timedelta())}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value) if isinstance(value, str | date | time) else str(cast("CellError", value).value)
