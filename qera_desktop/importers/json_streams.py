"""Reading a JSON file: item by item, with a `Cursor`, or whole."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from qera_desktop.errors import QeraError
from qera_desktop.importers.archives.limits import MOST_PIECES
from qera_desktop.importers.files import File
from qera_desktop.importers.json_cursor import DECODER, Cursor, DamagedJson, check_values

__all__ = ["MISSHAPEN", "Cursor", "expected_shape", "json_items", "load_json"]

MISSHAPEN = (LookupError, TypeError, AttributeError)
"""What code runs into where JSON lacks a part, or has one of another type."""


def json_items(file: File, *keys: str) -> Iterator[Any]:
    """The items of the list under these keys. Without any: of the file's list, or its objects one after the other."""
    with file.open_text() as stream:
        cursor = Cursor(stream)
        while not cursor.at_end():
            yield from _items_under(cursor, keys) if keys or cursor.is_at_list() else [cursor.value()]


def load_json(file: File) -> Any:
    """The whole document, for files that are small by nature."""
    text = file.read_text()
    if len(text) > MOST_PIECES:
        check_values(text)
    try:
        return DECODER.decode(text)
    except ValueError as error:
        raise DamagedJson(f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else "") from error


@contextmanager
def expected_shape() -> Iterator[None]:
    """Around code that does nothing but find its way through an export's JSON."""
    try:
        yield
    except MISSHAPEN as error:
        raise QeraError("The JSON is not laid out as this kind of export should be. Export it again.") from error


def _items_under(cursor: Cursor, keys: Sequence[str]) -> Iterator[Any]:
    if keys and cursor.is_at_object():
        for key in cursor.keys():  # noqa: SIM118
            if key == keys[0]:
                yield from _items_under(cursor, keys[1:])
            else:
                cursor.skip()
    elif not keys and cursor.is_at_list():
        yield from cursor.values()
    else:
        cursor.skip()
