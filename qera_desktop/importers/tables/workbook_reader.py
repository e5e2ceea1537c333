"""The program that takes a workbook apart. It runs in a process of its own, and imports little, to start fast.

The workbook library holds each sheet as a full grid of separate texts, so a small file can ask for any amount of
memory, and it aborts when that runs out. Standard input brings the file. The exit status says how it went, and
standard output has the pickled `Sheets`.
"""

import io
import os
import pickle
import signal
import sys
import time
from enum import IntEnum
from itertools import islice
from threading import Thread
from typing import Any, NoReturn

from qera_desktop.folders import forbid_core_dumps

FLAG = "--workbook-process"
Sheets = list[tuple[str, list[bytes]]]
"""Each sheet's name, and its rows in pickled batches. An empty row has no cells."""

_BATCH = 1000
_WATCH_SECONDS = 0.05


class ExitStatus(IntEnum):
    READ = 0
    DAMAGED = 10
    ENCRYPTED = 11
    TOO_LARGE = 12
    NO_TIME = 13
    """A cell's format is a time, which its number is too large for. The output is the row's number."""


def serve() -> None:
    from python_calamine import PasswordError

    forbid_core_dumps()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches the parent too, which knows what to say.
    size, most_memory = map(int, sys.argv[2:])
    data = sys.stdin.buffer.read(size)
    Thread(target=_end_with_parent, daemon=True).start()
    Thread(target=_end_past, args=(most_memory,), daemon=True).start()
    try:
        sheets = _read(data)
    except PasswordError:
        _end(ExitStatus.ENCRYPTED)
    except MemoryError:
        os.abort()
    except BaseException as error:  # A panic in the library is no Exception.
        _end(ExitStatus.TOO_LARGE if "Cell limit" in str(error) else ExitStatus.DAMAGED)
    _end(ExitStatus.READ, sheets)


def _read(data: bytes) -> Sheets:
    from python_calamine import CalamineWorkbook, SheetTypeEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    # Held all at once, so that the limit on memory is also one on the time that many sheets take.
    sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    return [(sheet.name, _batches(sheet) if sheet.start else []) for sheet in sheets]


def _batches(sheet: Any) -> list[bytes]:
    from python_calamine import CellError

    rows, batches = sheet.iter_rows(preserve_errors=True), list[bytes]()
    while True:
        batch: list[list[object]] = []
        try:
            batch.extend(row if row.count("") < len(row) else [] for row in islice(rows, _BATCH))
        except OverflowError:
            _end(ExitStatus.NO_TIME, len(batches) * _BATCH + len(batch) + 1)
        if not batch:
            return batches
        pickler = pickle.Pickler(pickled := io.BytesIO())
        pickler.dispatch_table = {CellError: lambda error: (str, (error.value,))}
        pickler.dump(batch)
        batches.append(pickled.getvalue())


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _end_past(most_memory: int) -> None:
    """Only Linux would enforce a limit that is set on the process."""
    time.sleep(_WATCH_SECONDS)  # Most workbooks are done by then, and need not wait for this import.
    import psutil

    while psutil.Process().memory_info().rss < most_memory:
        time.sleep(_WATCH_SECONDS)
    os._exit(ExitStatus.TOO_LARGE)


def _end(ending: ExitStatus, output: object = None) -> NoReturn:
    pickle.dump(output, sys.stdout.buffer)
    sys.stdout.flush()
    os._exit(ending)


if __name__ == "__main__":
    serve()
