"""Messenger and Instagram chats in JSON, in the usual layout and in that of encrypted chats."""

import re
from collections.abc import Hashable, Iterator
from datetime import datetime
from itertools import chain, groupby
from typing import Any

from qera_desktop.importers.chats.messages import (
    UNKNOWN,
    base_name,
    chat,
    from_epoch,
    message,
    notice,
    paragraphs,
    reactions,
)
from qera_desktop.importers.chats.parts import claim, each, loaded, neighbourhood, within
from qera_desktop.importers.job import File, Job, NewRecord, NewSource
from qera_desktop.importers.json_streams import expected_shape, load_json

MEDIA_FOLDERS = ("photos", "videos", "audio", "gifs", "files")

_PART = re.compile(r"message_\d+\.\w+")
# Older exports end a thread's path with letters that change from one export to the next.
_THREAD_ID = re.compile(r"[_/](\d{8,})$")
_MEDIA_KEYS = ("photos", "videos", "audio_files", "gifs", "files", "media")
# Instagram repeats a reaction as a message of its own.
_ECHO = re.compile(r"(?:\S+ l|L)iked a message|(?:\S+ r|R)eacted \S+ to your message")


def recognise(file: File) -> bool:
    if (head := file.head_json) is None:
        return False
    return ("participants" in head and ("threadName" in head or "thread_path" in head)) or any(
        {"sender_name", "timestamp_ms"} <= entry.keys()
        or ("participants" in head and not entry.keys().isdisjoint(("sender_name", "senderName", "timestamp_ms")))
        for entry in head["messages"][:5]
    )


def group(file: File) -> Hashable:
    return neighbourhood(file) if _PART.fullmatch(file.name) else file


def read(files: list[File], job: Job) -> Iterator[NewSource]:
    if _PART.fullmatch(files[0].name):
        claim(job, files[0].folder, MEDIA_FOLDERS)
    for (name, identity), parts in groupby(loaded(files, job, load_json), lambda part: _about(part[1])):
        records = chain.from_iterable(
            each(job, _oldest_first(content), _record, f"{within(file, files)}message") for file, content in parts
        )
        yield chat(name, "messenger", records, identity, "time")


def spoken_or_echo(text: str, time: datetime, sender: str, place: str, **fields: Any) -> NewRecord:
    if _ECHO.fullmatch(text.strip()):
        return notice(f"{sender}: {text}", time, place)
    return message(text, time, sender, place, **fields)


@expected_shape()
def _about(content: dict[str, Any]) -> tuple[str, str | None]:
    people = (person if isinstance(person, str) else person["name"] for person in content.get("participants", ()))
    name = content.get("title") or re.sub(r"_\d+$", "", content.get("threadName") or "") or ", ".join(people)
    found = _THREAD_ID.search(content.get("thread_path") or "")
    return _repaired(name), found[1] if found else None


@expected_shape()
def _oldest_first(content: dict[str, Any]) -> list[tuple[int, Any]]:
    """Sorting by time comes later, but cannot order the messages of one second."""
    entries = list(enumerate(content["messages"], 1))
    return entries if "threadName" in content else entries[::-1]


def _record(entry: dict[str, Any], place: str) -> NewRecord:
    get = entry.get
    time = from_epoch(get("timestamp_ms") or entry["timestamp"])
    sender = _repaired(get("sender_name") or get("senderName") or UNKNOWN)
    share = get("share") or {}
    text, link = _repaired(get("content") or get("text") or ""), share.get("link") or ""
    if get("type") in ("Subscribe", "Unsubscribe"):
        return notice(text or f"{sender} {'joined' if entry['type'] == 'Subscribe' else 'left'}", time, place)
    if "call_duration" in entry:
        text = text or ("[missed call]" if get("missed") else f"[call, {entry['call_duration']} seconds]")
    paths = [file.get("uri") or "" for key in _MEDIA_KEYS for file in get(key) or ()]
    # Where a file could not be fetched, its path is a sentence.
    names = [_repaired(base_name(path)) for path in paths if "." in path or "/" in path]
    return spoken_or_echo(
        paragraphs(text, _repaired(share.get("share_text") or ""), "" if link in text else link),
        time,
        sender,
        place,
        attachments=names,
        media=len(names) < len(paths) or "sticker" in entry,
        call="call_duration" in entry,
        deleted=get("is_unsent") or get("isUnsent"),
        reactions=reactions(
            (_repaired(given["reaction"]), _repaired(given.get("actor") or "")) for given in get("reactions") or ()
        ),
    )


def _repaired(text: str) -> str:
    """Meta writes each byte of UTF-8 as a character of its own, though not in every export.

    Repair comes before any trimming, as some of those characters count as white space.
    """
    try:
        return text.encode("latin-1").decode()
    except UnicodeError:
        return text
