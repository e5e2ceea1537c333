"""Answers, conversations and tallies as files that can be read without the app. Users' text stays text in all."""

from qera_desktop.export.document import Document, read_document
from qera_desktop.export.formats import FORMATS, Format, format_of, render
from qera_desktop.export.saving import save
from qera_desktop.export.spreadsheet import groups_csv, rows_csv

__all__ = ["FORMATS", "Document", "Format", "format_of", "groups_csv", "read_document", "render", "rows_csv", "save"]
