"""Any JSON list, or JSON Lines. Nested objects become columns such as "value.bpm"."""

import json
import re
from collections.abc import Callable, Hashable, Iterator
from decimal import Decimal
from functools import partial
from typing import Any

import msgspec

from qera_desktop.errors import QeraError
from qera_desktop.importers.archives.limits import MOST_CELLS, MOST_COLUMNS, TooSparse, TooWide, checked_name
from qera_desktop.importers.documents import notes
from qera_desktop.importers.job import File, Job, NewSource
from qera_desktop.importers.json_cursor import DECODER
from qera_desktop.importers.json_streams import Cursor, json_items
from qera_desktop.importers.tables.layout import Layout, Row
from qera_desktop.importers.tables.table import Table, grid_sources
from qera_desktop.importers.values.numbers import NumberCell

Items = Callable[[], Iterator[tuple[int | str, Any]]]
Keys = tuple[str, ...]

_LINE_ENDINGS = (".jsonl", ".ndjson")
_DAY_IN_NAME = re.compile(r"[-_ ]?\d{4}-\d\d-\d\d$")
_FITBIT_KEY = re.compile(r'"(?:dateTime|logId)"')
_MOST_LISTS = 50
_SPARSEST = 20
"""Cells left out for each one given. Objects of several kinds in one list leave out each other's keys."""
_VALUES_NAMED = 5
_ENCODER = msgspec.json.Encoder(decimal_format="number")


def recognise(file: File) -> bool:
    head = file.head_json
    if isinstance(head, dict) and "photoTakenTime" in head:
        # Google Photos puts one of these beside every picture, and each would become a source.
        return False
    if file.name.lower().endswith((".json", *_LINE_ENDINGS)):
        return head is not None
    # A log line such as "[1] started" begins like a list too.
    return bool(head) and (isinstance(head, dict) or isinstance(head[0], dict | list))


def group(file: File) -> Hashable:
    """Fitbit writes one file for each day or month of the same log."""
    name, dated = _DAY_IN_NAME.subn("", file.title)
    return (file.folder.path, name) if dated and _FITBIT_KEY.search(file.head_text) else file


def read(files: list[File], job: Job) -> Iterator[NewSource]:
    first = files[0]
    name = (_DAY_IN_NAME.sub("", first.title) if len(files) > 1 else first.title) or first.folder.name
    if _is_one_value_a_line(first):
        yield from _sources(job, first, name, partial(_lines, files))
        return
    lists = list(dict.fromkeys(keys for file in files for keys in _lists(file, job)))
    if len(lists) > _MOST_LISTS or not lists:
        for file in files:
            if notes.recognise(file):
                job.take_remarks()
                yield from notes.read([file], job)
        return
    for keys in lists:
        title = f"{name}: {'.'.join(keys)}" if len(lists) > 1 else name
        yield from _sources(job, first, title, partial(_items, files, keys))


def _sources(job: Job, file: File, name: str, items: Items) -> Iterator[NewSource]:
    if isinstance(next(items(), (0, None))[1], list):
        rows = lambda: ((place, [_as_cell(v) for v in _as_list(item)]) for place, item in items())  # noqa: E731
        yield from grid_sources(job, file, name, "json", rows)
        return
    names: dict[str, str] = {}
    filled = 0
    for count, (_, item) in enumerate(items(), 1):
        names |= (flat := _flatten(item))
        filled += len(flat)
        if len(names) > MOST_COLUMNS:
            raise TooWide
        if count * len(names) - filled > max(MOST_CELLS, _SPARSEST * filled):
            raise TooSparse

    def cells() -> Iterator[Row]:
        for place, item in items():
            flat = _flatten(item)
            yield place, [_as_cell(flat.get(name)) for name in names]

    yield Table(job, file, cells, Layout(list(names), [], 0, len(names)), usual_mark=".").source(name, "json")


def _lists(file: File, job: Job) -> list[Keys]:
    """The keys that lead to each outermost list. Within an object, only to those that hold rows."""
    is_list = file.head_text.lstrip().startswith("[")
    file.forget_head()
    if is_list:
        return [()]
    others: list[str] = []
    with file.open_text() as stream:
        cursor = Cursor(stream)
        found = list(_lists_under(cursor, (), others))
        if not cursor.at_end():
            # Objects one after the other, as jq prints them, are the rows themselves.
            return [()]
    if found and others:
        job.note(f"Only its lists were imported, and not values such as {', '.join(others)}.")
    return found


def _lists_under(cursor: Cursor, keys: Keys, others: list[str]) -> Iterator[Keys]:
    if cursor.is_at_object():
        for key in cursor.keys():  # noqa: SIM118
            yield from _lists_under(cursor, (*keys, key), others)
    elif cursor.is_at_list():
        if sum(isinstance(item, dict | list) for item in cursor.values()):
            yield keys
    elif cursor.value() is not None and len(others) < _VALUES_NAMED:
        others.append(".".join(keys)[:80])


def _items(files: list[File], keys: Keys) -> Iterator[tuple[str, Any]]:
    for file in files:
        where = f"{file.name}, " if len(files) > 1 else ""
        for number, item in enumerate(json_items(file, *keys), 1):
            yield f"{where}item {number}", item
        file.forget_head()


def _is_one_value_a_line(file: File) -> bool:
    first, _, rest = file.head_text.strip().partition("\n")
    try:
        DECODER.decode(first)
    except ValueError:
        return file.name.lower().endswith(_LINE_ENDINGS) and first.startswith("{")
    return bool(rest) or (file.name.lower().endswith(_LINE_ENDINGS) and first.startswith("{"))


def _lines(files: list[File]) -> Iterator[tuple[int | str, Any]]:
    for file in files:
        for number, line in enumerate(file.lines(), 1):
            try:
                if line.strip():
                    yield f"{file.name}, line {number}" if len(files) > 1 else number, DECODER.decode(line)
            except ValueError as error:
                raise QeraError(f"The JSON in line {number} is cut off or damaged.") from error


def _flatten(item: Any, path: str = "") -> dict[str, Any]:
    if not isinstance(item, dict):
        return {path or "value": item}
    if not path and dict not in map(type, item.values()):
        return item
    flat: dict[str, Any] = {}
    for key, value in item.items():
        flat |= _flatten(value, checked_name(f"{path}.{key}" if path else key))
    return flat


def _as_list(item: Any) -> list[Any]:
    return item if isinstance(item, list) else [item]


def _as_cell(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None or value == []:
        return ""
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        return ", ".join(value)
    if isinstance(value, int | Decimal) and not isinstance(value, bool) and abs(Decimal(value).adjusted()) < 100:
        return NumberCell(value)
    try:
        return str(value) if isinstance(value, float) else _ENCODER.encode(value).decode()
    except UnicodeEncodeError:
        # A text within it was cut in the middle of an emoji.
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=float)
