"""The formats in which a document can be written."""

from pathlib import Path
from typing import Literal

import msgspec

from qera_desktop.errors import QeraError
from qera_desktop.export.document import Document

Format = Literal["html", "md", "json"]
FORMATS: dict[Format, str] = {"html": "Web page", "md": "Markdown", "json": "JSON"}
_SUFFIXES: dict[str, Format] = {".html": "html", ".htm": "html", ".md": "md", ".markdown": "md", ".json": "json"}


def format_of(path: Path) -> Format | None:
    return _SUFFIXES.get(path.suffix.lower())


def render(document: Document, format: Format) -> str:
    match format:
        case "html":
            from qera_desktop.export.web_page import web_page

            return web_page(document)
        case "md":
            from qera_desktop.export.markdown import markdown

            return markdown(document)
        case "json":
            return msgspec.json.format(msgspec.json.Encoder(decimal_format="number").encode(document)).decode() + "\n"
    raise QeraError(f"The format is html, md or json, not {format}.")
