"""Answers, conversations and tallies as files that can be read without the app. Users' text stays text in all."""

from qera_desktop.export.document import FORMATS, Document, Format, format_of, read_document, render
from qera_desktop.export.saving import save
from qera_desktop.export.spreadsheet import groups_csv, rows_csv

__all__ = ["FORMATS", "Document", "Format", "format_of", "groups_csv", "read_document", "render", "rows_csv", "save"]
