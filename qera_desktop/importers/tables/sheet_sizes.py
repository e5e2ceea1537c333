"""Refuses a zipped workbook that would not fit in memory. A sheet is held as a full grid of separate texts."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from xml.parsers import expat

from qera_desktop.importers import limits
from qera_desktop.importers.xml_streams import XmlStream
from qera_desktop.importers.zips import open_zip

_CELL = re.compile(rb"""\br=["']([A-Z]{1,3})(\d{1,8})["'][^<>]{0,200}(?<!/)>""")
_SHARED_TEXT = re.compile(rb"<(?:\w{1,20}:)?si[\s/>]")
_USE_OF_SHARED_TEXT = re.compile(rb"""t=["']s["'][^<>]{0,200}>\s*<(?:\w{1,20}:)?v>(\d{1,9})<""")
_SHORTEST_USE = len('<c t="s"><v>0</v></c>')


class TooManyCells(limits.PastLimit):
    def __init__(self) -> None:
        super().__init__("A sheet spans more than {} cells", limits.MOST_CELLS, "Save it as CSV.")


def check_sheets(data: bytes) -> None:
    with open_zip(partial(io.BytesIO, data), 0, len(data)) as archive:
        entries = archive.infolist()
        if sum(entry.file_size for entry in entries) > limits.LARGEST_WORKBOOK:
            gigabytes = limits.LARGEST_WORKBOOK // limits.GIGABYTE
            raise limits.PastLimit("The workbook unpacks to more than {} GB", gigabytes, "Save it as CSV.")
        blocks = partial(_blocks, archive)
        shared = next((entry for entry in entries if entry.filename.lower().endswith("sharedstrings.xml")), None)
        lengths = _shared_lengths(blocks(shared)) if shared else []
        for entry in entries:
            if entry.filename == "content.xml":
                _OpenDocument().check(blocks(entry))
            else:
                may_swell = max(lengths, default=0) * entry.file_size // _SHORTEST_USE > limits.MOST_REPEATED_TEXT
                _check_xlsx_part(blocks(entry), lengths if may_swell else [])


def _blocks(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[bytes]:
    """Python stops at the declared size, but the workbook's reader would go on. Asking for a byte more tells."""
    declared = entry.file_size
    entry.file_size += 1
    try:
        stream = archive.open(entry)
    except ValueError as error:
        raise zipfile.BadZipFile from error
    with stream:
        entry.file_size = declared
        while block := stream.read(limits.MEGABYTE) + stream.readline(200):
            if (declared := declared - len(block)) < 0:
                raise zipfile.BadZipFile
            yield block


def _shared_lengths(blocks: Iterator[bytes]) -> list[int]:
    lengths = [0]
    for block in blocks:
        rest, *following = map(len, _SHARED_TEXT.split(block))
        lengths[-1] += rest
        lengths += following
        _check(len(lengths), 0)
    return lengths[1:]


def _check_xlsx_part(blocks: Iterator[bytes], lengths: list[int]) -> None:
    last_row = last_column = characters = 0
    for block in blocks:
        if cells := _CELL.findall(block):
            letters, rows = map(set, zip(*cells, strict=True))
            last_row = max(last_row, *map(int, rows))
            last_column = max(last_column, *map(_column_number, letters))
        if lengths:
            characters += sum(lengths[n] for n in map(int, _USE_OF_SHARED_TEXT.findall(block)) if n < len(lengths))
        _check(last_row * last_column, characters)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))


def _check(cells: int, characters: int) -> None:
    if cells > limits.MOST_CELLS:
        raise TooManyCells
    if characters > limits.MOST_REPEATED_TEXT:
        raise limits.PastLimit("A sheet's cells come to more than {} characters", limits.MOST_REPEATED_TEXT)


class _OpenDocument:
    """An ods file writes a run of equal rows, cells or spaces once, with a count. All its sheets are held at once."""

    def __init__(self) -> None:
        self._earlier_cells = self._cells = self._characters = 0
        self._row = self._column = self._width = 0
        self._rows = self._copies = 1

    def check(self, blocks: Iterator[bytes]) -> None:
        stream = XmlStream()
        stream.parser.StartElementHandler = self._start
        stream.parser.CharacterDataHandler = lambda text: self._add(len(text))
        try:
            for block in blocks:
                stream.feed(block)
        except expat.ExpatError as error:
            raise zipfile.BadZipFile from error

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self._earlier_cells, self._row, self._width = self._cells, 0, 0
        elif tag == "table:table-row":
            self._rows, self._column = _count(attributes, "table:number-rows-repeated"), 0
            self._row += self._rows
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            columns = _count(attributes, "table:number-columns-repeated")
            self._column, self._copies = self._column + columns, 0
            # The empty cells with which programs fill a sheet up to its edges take no room.
            if any(name.startswith("office:") or name == "table:formula" for name in attributes):
                self._width, self._copies = max(self._width, self._column), self._rows * columns
                self._cells = self._earlier_cells + self._row * self._width
                self._add(len(attributes.get("office:string-value", "") + attributes.get("table:formula", "")))
        elif tag == "text:s":
            self._add(_count(attributes, "text:c"))

    def _add(self, characters: int) -> None:
        self._characters += characters * self._copies
        _check(self._cells, self._characters)


def _count(attributes: dict[str, str], name: str) -> int:
    with suppress(ValueError):
        return max(1, int(attributes.get(name, 1)))
    return 1
