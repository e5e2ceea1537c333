"""Spreadsheets: xlsx, xls and ods. Each sheet that holds anything is a source."""

import io
import pickle
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from datetime import timedelta
from functools import partial
from itertools import chain
from math import isfinite
from pathlib import Path
from typing import cast

from qera_desktop.child_process import start_child
from qera_desktop.errors import QeraError
from qera_desktop.importers.archives import limits
from qera_desktop.importers.archives.zips import check_declared_sizes, open_zip
from qera_desktop.importers.job import File, Job, NewSource
from qera_desktop.importers.tables import workbook_reader
from qera_desktop.importers.tables.layout import Row
from qera_desktop.importers.tables.table import grid_sources
from qera_desktop.importers.tables.workbook_reader import ExitStatus, Sheets
from qera_desktop.importers.values.numbers import NumberCell

_STOP_POLL_SECONDS = 0.05
_OLD_OR_ENCRYPTED = b"\xd0\xcf\x11\xe0"
_OLD_WORKBOOK = b"\x09\x08\x10\0\0\x06\x05\0"
"""The record that opens an xls. Further down it could be a sheet within some other document."""
_OPEN_DOCUMENT = b"mimetypeapplication/vnd.oasis.opendocument.spreadsheet"
# An xlsx with a password holds a stream of this name. In an xls, the record FilePass follows the opening one.
_ENCRYPTED = re.compile(
    "EncryptedPackage".encode("utf-16-le") + rb"|\x09\x08\x10\0.{16}(?:\x86\0\0\0)?\x2f\0", re.DOTALL
)


def recognise(file: File) -> bool:
    if file.head.startswith(b"PK"):
        marked = _OPEN_DOCUMENT in file.head or (b"xl/workbook" in file.head and b"word/" not in file.head)
    elif file.head.startswith(_OLD_OR_ENCRYPTED):
        marked = _OLD_WORKBOOK in file.head[:4096]
    else:
        return False
    return marked or file.name.lower().endswith((".xlsx", ".xlsm", ".xls", ".ods"))


def read(files: list[File], job: Job) -> Iterator[NewSource]:
    [file] = files
    sheets = _sheets(file)
    for name, batches in sheets:
        if batches:
            title = f"{file.title}: {name}" if len(sheets) > 1 else file.title
            yield from grid_sources(job, file, title, "xlsx", partial(_rows, batches, file))


def _sheets(file: File) -> Sheets:
    file.check_fits_in_memory()
    with file.open() as stream:
        data = stream.read()
    if data.startswith(b"PK"):
        _check_parts(data)
    most_memory = limits.workbook_memory(len(data))
    ending, output = _run_reader(data, most_memory, file)
    if ending == ExitStatus.READ:
        return cast(Sheets, pickle.loads(output))
    if ending == ExitStatus.ENCRYPTED or _ENCRYPTED.search(data):
        raise QeraError("The workbook is encrypted. Save a copy without a password.")
    if ending == ExitStatus.DAMAGED:
        raise QeraError("The workbook is damaged or cut off. Save it again.")
    if ending == ExitStatus.NO_TIME:
        raise QeraError(f"Row {pickle.loads(output)} has a number too large for its format as a time. Reformat it.")
    advice = "Delete any stray cell far from its tables, or save it as CSV."
    if ending == ExitStatus.TOO_LARGE:
        raise limits.PastLimit("The workbook takes more than {} MB of memory", most_memory // limits.MEGABYTE, advice)
    raise QeraError(f"The workbook is damaged, or takes more memory than is free. {advice}")


def _check_parts(data: bytes) -> None:
    with open_zip(partial(io.BytesIO, data), 0, len(data)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > limits.LARGEST_WORKBOOK:
            gigabytes = limits.LARGEST_WORKBOOK // limits.GIGABYTE
            raise limits.PastLimit("The workbook unpacks to more than {} GB", gigabytes, "Save it as CSV.")
        check_declared_sizes(archive)


def _run_reader(data: bytes, most_memory: int, file: File) -> tuple[int, bytes]:
    with (
        start_child(Path(workbook_reader.__file__), workbook_reader.FLAG, str(len(data)), str(most_memory)) as reader,
        ThreadPoolExecutor(1) as thread,
    ):
        assert reader.stdin
        assert reader.stdout
        try:
            with suppress(OSError):  # An early end shows in the exit status.
                reader.stdin.write(data)
                reader.stdin.flush()
            output = thread.submit(reader.stdout.read)
            while wait([output], _STOP_POLL_SECONDS).not_done:
                file.reached(0)
            return reader.wait(), output.result()
        finally:
            reader.kill()


def _rows(batches: list[bytes], file: File) -> Iterator[Row]:
    def unpickled(batch: bytes) -> list[list[object]]:
        # The file has been read already, so nothing else would notice a Stop.
        file.reached(0)
        return cast(list[list[object]], pickle.loads(batch))

    for number, values in enumerate(chain.from_iterable(map(unpickled, batches)), 1):
        yield f"row {number}", list(map(_as_cell, values))


def _as_cell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float) and not isfinite(value):
        return str(value)
    if isinstance(value, float | int):
        # A spreadsheet shows 15 digits. Any more are noise from binary fractions.
        return NumberCell(int(value) if value == int(value) else f"{value:.15g}")
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' if value < timedelta() else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)
