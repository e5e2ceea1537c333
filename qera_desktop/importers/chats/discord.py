"""A Discord channel as DiscordChatExporter writes it, in JSON or CSV."""

import re
from collections.abc import Hashable, Iterator
from datetime import datetime
from functools import partial
from typing import Any

from qera_desktop.importers.chats.discord_rows import has_header, read_rows
from qera_desktop.importers.chats.messages import (
    UNKNOWN,
    Namesakes,
    base_name,
    chat,
    message,
    notice,
    paragraphs,
    reaction,
)
from qera_desktop.importers.chats.parts import by_number, claim, each, needed, neighbourhood, within
from qera_desktop.importers.job import File, Job, NewRecord, NewSource
from qera_desktop.importers.json_streams import expected_shape, json_items
from qera_desktop.importers.values.dates import Dates

_COLUMNS = ("authorid", "author", "date", "content")
_PART = re.compile(r" \[part \d+\]")
_CHANNEL_ID = re.compile(r" \[(\d{6,})\].*")
# The exporter writes a type's number where it knows no name for it. 20 and 23 are a bot's answers to commands.
_SPOKEN = {"Default", "Reply", "ChatInputCommand", "ContextMenuCommand", "0", "19", "20", "23"}
_STOCK_NOTICE = re.compile(
    r"Joined the server\.|Pinned a message\.|Started a thread\.|Left the group\.|Changed the channel icon\."
    r"|Started a call that lasted [\d,.]+ minutes\."
)
_REACTION = re.compile(r"(?<![^,])([^,]+) \((\d+)\)")


def recognise(file: File) -> bool:
    if file.head_json is None:
        return has_header(file, _COLUMNS)
    head = file.head_json
    return isinstance(head, dict) and "guild" in head and "id" in head["channel"] and "messages" in head


def group(file: File) -> Hashable:
    return neighbourhood(file), _PART.sub("", file.name)


def read(files: list[File], job: Job) -> Iterator[NewSource]:
    files = by_number(files)
    first, people = files[0], Namesakes()
    if head := first.head_json:
        with expected_shape():
            name = " - ".join(filter(None, (head["guild"].get("name"), head["channel"].get("name"))))
            identity: str | None = str(head["channel"]["id"])
    else:
        found = _CHANNEL_ID.search(first.title)
        name, identity = _CHANNEL_ID.sub("", first.title), found[1] if found else None
    reader = _json_records if head else _csv_records
    records = (record for file in files for record in reader(file, job, people, within(file, files)))
    # The exporter can be told to write the newest message first.
    yield chat(name, "discord", records, identity, "time")


def _json_records(file: File, job: Job, people: Namesakes, where: str) -> Iterator[NewRecord]:
    claim(job, file.folder, [f"{file.name}_Files"])
    entries = enumerate(json_items(file, "messages"), 1)
    return each(job, entries, partial(_from_json, people), f"{where}message")


def _from_json(people: Namesakes, entry: dict[str, Any], place: str) -> NewRecord:
    def name(user: dict[str, Any]) -> str:
        return people[user.get("id"), user.get("nickname") or user["name"]]

    time, sender, kind = datetime.fromisoformat(entry["timestamp"]), name(entry["author"]), str(entry.get("type", 0))
    forwarded = entry.get("forwardedMessage")
    if kind in _SPOKEN:
        parts = [entry, forwarded] if forwarded else [entry]
        record = message(
            paragraphs(*(text for part in parts for text in _texts(part))),
            time,
            sender,
            place,
            edited=entry.get("timestampEdited"),
            forwarded_from=forwarded and UNKNOWN,
            attachments=[
                file.get("fileName") or base_name(file["url"]) for part in parts for file in part.get("attachments", ())
            ],
            reactions=[
                reaction(given["emoji"]["name"], given.get("count"), map(name, given.get("users", ())))
                for given in entry.get("reactions", ())
            ],
        )
        if not forwarded and (parent := (entry.get("reference") or {}).get("messageId")):
            record.reply_to = str(parent)
    else:
        record = notice(f"{sender}: {paragraphs(*_texts(entry)) or kind}", time, place)
    record.own_id = str(entry["id"]) if "id" in entry else None
    return record


def _texts(entry: dict[str, Any]) -> Iterator[str | None]:
    content = entry.get("content") or ""
    yield content
    for embed in entry.get("embeds", ()):
        # Bots speak through embeds. Below a link, an embed is only its preview.
        if "://" not in content:
            yield from (embed.get("title"), embed.get("description"))
            yield from (f"{field['name']}: {field['value']}" for field in embed.get("fields", ()))
    yield from (f"[sticker: {sticker['name']}]" for sticker in entry.get("stickers", ()))


def _csv_records(file: File, job: Job, people: Namesakes, where: str) -> Iterator[NewRecord]:
    dates = Dates(job, file, lambda: (row.get("date", "") for _, row in read_rows(file, _COLUMNS)), forwards=True)

    def convert(row: dict[str, str], place: str) -> NewRecord:
        time, sender = needed(dates.read(row["date"].strip())), people[row["authorid"], row["author"]]
        if _STOCK_NOTICE.fullmatch(row["content"]):
            return notice(f"{sender}: {row['content']}", time, place)
        return message(
            row["content"],
            time,
            sender,
            place,
            attachments=[base_name(link) for link in row.get("attachments", "").split(",") if link.strip()],
            reactions=[reaction(emoji, int(count)) for emoji, count in _REACTION.findall(row.get("reactions", ""))],
        )

    return each(job, read_rows(file, _COLUMNS), convert, f"{where}line")
