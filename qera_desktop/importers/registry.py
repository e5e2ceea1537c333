"""The formats, one module each. docs/reference/python.md describes how to add one."""

from collections.abc import Hashable, Iterable
from importlib import import_module
from typing import Protocol, cast

from qera_desktop.importers.job import File, Job, NewSource

# The first to recognise a file gets it, and they are read in this order: particular formats go above general ones.
FORMATS = (
    # Chats. Signal's Markdown looks like WhatsApp, so it goes above it.
    "chats.telegram",
    "chats.telegram_html",
    "chats.slack",
    "chats.discord",
    "chats.discord_package",
    "chats.messenger",
    "chats.messenger_html",
    "chats.google_chat",
    "chats.chatgpt",
    "chats.claude",
    "chats.reddit",
    "chats.imessage",
    "chats.imessage_text",
    "chats.sms",
    "chats.sigtop",
    "chats.signal_export",
    "chats.mail",
    "chats.transcript",
    "chats.zoom_chat",
    "chats.irc",
    "chats.whatsapp",
    # Logs.
    "logs.apple_health",
    "logs.calendars",
    "logs.git_log",
    "logs.google_activity",
    "logs.spotify",
    "logs.text_log",
    # Whatever is left.
    "tables.json_lists",
    "tables.workbooks",
    "tables.delimited",
    "documents.notes",
)


class Format(Protocol):
    """A format's module. It may also have `group(file) -> Hashable`: files with equal keys are read together."""

    def recognise(self, file: File) -> bool:
        """Judges by the file's head, cheaply."""

    def read(self, files: list[File], job: Job) -> Iterable[NewSource]:
        """Each source's records are read to their end before the next source is asked for."""


def recognise(file: File) -> tuple[int, Hashable] | None:
    """The format's place in FORMATS and the key of the file's group."""
    for place in range(len(FORMATS)):
        format = load(place)
        try:
            if format.recognise(file):
                return place, format.group(file) if hasattr(format, "group") else file
        except LookupError, TypeError, AttributeError, ValueError:
            # JSON of some other shape than the format expects is simply not of that format.
            if file.head_json is None:
                raise
    return None


def load(place: int) -> Format:
    return cast(Format, import_module(f"qera_desktop.importers.{FORMATS[place]}"))
