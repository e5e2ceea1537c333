"""Any other text, a paragraph to a record."""

import re
from collections.abc import Iterator

from qera_desktop.importers.job import File, Job, NewRecord, NewSource

_PARAGRAPH = 1000
"""A longer run of lines is divided, so that a citation points at something that can be read at a glance."""
_SENTENCE_END = re.compile(r".*(?:[.!?]\s|[。！？])|.*\s|.*", re.DOTALL)
_MARKUP_ENDINGS = {".html", ".htm", ".xml", ".json"}
_PROGRAM_ENDINGS = {".css", ".js", ".svg", ".map", ".plist", ".ini", ".vcf", ".gpx", ".tcx", ".kml"}


def recognise(file: File) -> bool:
    """Exports come with pages, styles and settings of their own. Those are notes only if dropped on their own."""
    furniture = file.folder.name and file.path.suffix.lower() in _MARKUP_ENDINGS | _PROGRAM_ENDINGS
    return bool(file.head_text.strip()) and not furniture


def read(files: list[File], job: Job) -> Iterator[NewSource]:
    [file] = files
    job.note("It is not a chat or a table that QERA knows, so it was imported as notes.")
    yield NewSource(file.title, "notes", "notes", _paragraphs(file))


def _paragraphs(file: File) -> Iterator[NewRecord]:
    first, text = 0, ""
    for number, line in enumerate(file.lines(), 1):
        if text and (not line.strip() or len(text) + len(line) > _PARAGRAPH):
            yield from _pieces(text, first)
            text = ""
        if line.strip():
            first, text = (first, f"{text}\n{line.rstrip()}") if text else (number, line.rstrip())
    yield from _pieces(text, first)


def _pieces(text: str, line: int) -> Iterator[NewRecord]:
    start = 0
    while start < len(text):
        rest = text[start : start + 2 * _PARAGRAPH]
        piece = rest if len(rest) < 2 * _PARAGRAPH else _SENTENCE_END.findall(rest[:_PARAGRAPH])[0]
        start += len(piece)
        if piece.strip():
            yield NewRecord(piece.strip(), place=line)
