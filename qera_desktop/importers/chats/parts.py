"""Taking a chat export apart: its files, and the entries in each."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from qera_desktop.errors import QeraError, Stopped
from qera_desktop.importers.archives.limits import RecordTooLong, checked_name
from qera_desktop.importers.html_text import parse_html
from qera_desktop.importers.job import File, Folder, Job, NewRecord
from qera_desktop.importers.json_streams import MISSHAPEN, load_json
from qera_desktop.library.ingest.staging import LONGEST_RECORD

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser


# What a time or a number raises that cannot be one. Windows raises OSError for a wild time.
_UNREADABLE = (ValueError, ArithmeticError, OSError)
_MISSHAPEN_REASON = "It is not laid out as a message should be."
_TEXT_OR_NONE = {str, type(None)}


class LeftOut(Exception):
    """An entry that does not become a record. The argument is the reason, for the summary."""


def each[T](
    job: Job,
    entries: Iterable[tuple[int, T]],
    convert: Callable[[T, str], NewRecord | None],
    place: str,
    *,
    typed: bool = False,
) -> Iterator[NewRecord]:
    """Calls `convert` with each numbered entry and its place. An odd entry is reported, and the rest are read.

    Text and markup are `typed`: unlike in JSON, a missing key or a wrong type there is the reader's fault.
    """
    odd = _UNREADABLE if typed else _UNREADABLE + MISSHAPEN
    for number, entry in entries:
        try:
            record = convert(entry, f"{place} {number}")
        except LeftOut as reason:
            job.skip(f"{place} {number}", str(reason))
        except odd:
            job.skip(f"{place} {number}", _MISSHAPEN_REASON)
        else:
            if record is None:
                continue
            if {type(record.thread), type(record.own_id), type(record.reply_to)} <= _TEXT_OR_NONE:
                record.sender, record.thread = _checked(record.sender), _checked(record.thread)
                yield record
            else:
                job.skip(f"{place} {number}", _MISSHAPEN_REASON)


@lru_cache(1024)
def _checked(name: str | None) -> str | None:
    return name and checked_name(name)


def needed[T](value: T | None, reason: str = "Its time cannot be read.") -> T:
    if value is None:
        raise LeftOut(reason)
    return value


def text_entries(file: File, start: re.Pattern[str]) -> Iterator[tuple[int, str]]:
    """The text cut before each match of `start`, with the number of each piece's first line."""
    line, rest = 1, ""
    for block in file.blocks():
        rest, begin = rest + block, 0
        for found in start.finditer(rest):
            entry, begin = rest[begin : found.start()], found.start()
            if entry.strip():
                yield line, entry
            line += entry.count("\n")
        rest = rest[begin:]
        if len(rest) > LONGEST_RECORD:
            raise RecordTooLong(line)
    if rest.strip():
        yield line, rest


def loaded[T](files: list[File], job: Job, load: Callable[[File], T]) -> Iterator[tuple[File, T]]:
    """One damaged file among an export's many is reported, and the rest are read."""
    for file in files:
        try:
            content = load(file)
        except QeraError as error:
            if len(files) == 1 or isinstance(error, Stopped):
                raise
            job.skip(f"{file.folder.name}/{file.name}".lstrip("/"), str(error))
        else:
            yield file, content


def load_page(file: File) -> LexborHTMLParser:
    text = file.read_text()
    if "</html>" not in text[-2000:].lower():
        raise QeraError("The page is cut off. Export it again.")
    return parse_html(text)


def side_file(folder: Folder | None, name: str, job: Job, empty: object) -> Any:
    """A JSON file of names or settings that belongs to the export. The messages can be read without it."""
    file = folder.files.get(name) if folder else None
    if file is None:
        return empty
    job.claim(file)
    try:
        content = load_json(file)
    except Stopped:
        raise
    except QeraError as error:
        job.skip(name, str(error))
        return empty
    return content if isinstance(content, type(empty)) else empty


def claim(job: Job, folder: Folder, paths: Iterable[str], reason: str = "It is an attachment of the chat.") -> None:
    """Keeps other formats off the files and folders at these paths, where they exist."""
    for path in paths:
        *steps, name = path.split("/")
        inner: Folder | None = folder
        for step in steps:
            inner = inner.folders.get(step) if inner else None
        if inner and (found := inner.files.get(name) or inner.folders.get(name)):
            job.claim(found, reason)


def neighbourhood(file: File) -> Hashable:
    """A key that the files of one folder share, even if they were picked out of it and dropped together."""
    return file.disk_path.parent if file.disk_path and not file.folder.name else file.folder


def by_number(files: list[File]) -> list[File]:
    """The parts of one chat. By name alone, the tenth would come before the second, and one without a number last."""
    return sorted(files, key=lambda file: (len(file.name), file.name))


def within(file: File, files: list[File]) -> str:
    """The start of a place, which names the file only where a chat has several."""
    return f"{file.name}, " if len(files) > 1 else ""


def folder_title(folder: Folder) -> str:
    return folder.name.removesuffix(".zip")
