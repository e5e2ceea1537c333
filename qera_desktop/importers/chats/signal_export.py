"""Signal chats as signal-export writes them, in Markdown or as data.json."""

import re
from collections.abc import Hashable, Iterator
from datetime import datetime
from functools import partial
from typing import Any
from urllib.parse import unquote

from qera_desktop.importers.chats.messages import Quotes, base_name, chat, message, notice, paragraphs, reactions
from qera_desktop.importers.chats.parts import claim, each, folder_title, needed, neighbourhood, text_entries
from qera_desktop.importers.job import File, Job, NewRecord, NewSource
from qera_desktop.importers.json_streams import json_items

_HEADER = re.compile(r"^\[(\d{4}-\d\d-\d\d),? (\d\d:\d\d(?::\d\d)?)\] ([^\n]{0,100}?):(?: |$)", re.MULTILINE)
# WhatsApp on an iPhone writes the same header in some locales, but always with seconds and none of the rest.
_OWN_SIGNS = re.compile(r"\A\s*\[\S+, \d\d:\d\d\]|\d\] Me: |\n\(- .+ -\)|\]\(\./media/|\A\s*\[.*\S  \n")
_QUOTE = re.compile(r" *\n\n?((?:>.*\n)+)")
_REACTIONS = re.compile(r"\n\(- (.+) -\)")
_STICKER = re.compile(r"\n\(\( (.+) \)\)|\[([^\[\]\n]*)\]\(\.\./exported_stickers/\S{1,500}\)")
_ATTACHMENT = re.compile(r"!?\[[^\[\]\n]*\]\((?:\./)?media[/\\](\S{1,1000})\)(?=\s|$)")
_USUAL_NAMES = ("data.json", "chat.md", "index.md")


def recognise(file: File) -> bool:
    text = file.head_text
    if _HEADER.match(text.lstrip()):
        from_whatsapp = "\u200e" in text[:500] or file.name == "_chat.txt" or "whatsapp" in file.name.lower()
        return file.name.endswith(".md") or (not from_whatsapp and bool(_OWN_SIGNS.search(text)))
    if file.head_json is None:
        return False
    first = file.head_json[0] if isinstance(file.head_json, list) else file.head_json
    return {"date", "sender", "body", "quote"} <= set(first.keys())


def group(file: File) -> Hashable:
    """A chat's folder holds the same messages in both forms."""
    return neighbourhood(file) if file.name in _USUAL_NAMES else file


def read(files: list[File], job: Job) -> Iterator[NewSource]:
    file = min(files, key=lambda file: file.name != "data.json")
    if file.name in _USUAL_NAMES:
        claim(job, file.folder, ["media"])
    if len(files) > 1:
        job.note(f"The chat is there in more than one form, and {file.name} was read.")
    if _HEADER.match(file.head_text.lstrip()):
        records = each(job, text_entries(file, _HEADER), partial(_from_markdown, Quotes()), "line", typed=True)
    else:
        records = each(job, enumerate(json_items(file), 1), partial(_from_json, Quotes()), "message")
    yield chat(folder_title(file.folder) if file.name in _USUAL_NAMES else file.title, "signal", records)


def _from_markdown(quotes: Quotes, entry: str, place: str) -> NewRecord:
    header = needed(_HEADER.match(entry), "It has no time or sender.")
    quote = _QUOTE.match(entry, header.end())
    body = entry[(quote or header).end() :]
    given = [pair.rpartition(": ") for line in _REACTIONS.findall(body) for pair in line.split(", ")]
    names = [base_name(unquote(path)) for path in _ATTACHMENT.findall(body)]
    body = _ATTACHMENT.sub("", _REACTIONS.sub("", body))
    return _record(
        quotes,
        paragraphs(_STICKER.sub("", body), *map("".join, _STICKER.findall(body))),
        datetime.fromisoformat(f"{header[1]} {header[2]}"),
        header[3],
        place,
        quote[1] if quote else "",
        attachments=names,
        reactions=reactions((emoji, name) for name, _, emoji in given),
    )


def _from_json(quotes: Quotes, entry: dict[str, Any], place: str) -> NewRecord:
    sticker = entry.get("sticker")
    given = (pair.values() if isinstance(pair, dict) else pair for pair in entry.get("reactions") or ())
    return _record(
        quotes,
        paragraphs(entry["body"], sticker.get("emoji") if isinstance(sticker, dict) else sticker),
        datetime.fromisoformat(entry["date"]),
        entry["sender"],
        place,
        entry["quote"] or "",
        attachments=[file["name"] for file in entry.get("attachments") or ()],
        reactions=reactions((emoji, name) for name, emoji in given),
    )


def _record(quotes: Quotes, text: str, time: datetime, sender: str, place: str, quote: str, **fields: Any) -> NewRecord:
    quote = re.sub(r"(?m)^> ?", "", quote).strip()
    record = message(text, time, sender, place, quote=quote, **fields)
    if not record.text:
        # Changes to a group, a timer or a safety number are written as empty messages.
        return notice("[an event that the export does not describe]", time, place)
    return quotes.link(record, quote)
