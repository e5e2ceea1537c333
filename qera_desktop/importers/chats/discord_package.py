"""Discord's own data package, which holds only the messages that its owner wrote."""

from collections.abc import Hashable, Iterator
from functools import partial
from typing import Any

from qera_desktop.importers.chats.discord_rows import has_header, read_rows
from qera_desktop.importers.chats.messages import OWNER, Namesakes, base_name, chat, from_iso_utc, message
from qera_desktop.importers.chats.parts import each, loaded, side_file
from qera_desktop.importers.job import File, Folder, Job, NewRecord, NewSource
from qera_desktop.importers.json_streams import expected_shape, load_json

_COLUMNS = ("id", "timestamp", "contents")


def recognise(file: File) -> bool:
    if file.title == "messages" and "channel.json" in file.folder.files:
        return True
    return (
        has_header(file, _COLUMNS)
        if file.head_json is None
        else {"ID", "Timestamp", "Contents"} <= {*file.head_json[0]}
    )


def group(file: File) -> Hashable:
    return _top(file) if file.title == "messages" else file


def read(files: list[File], job: Job) -> Iterator[NewSource]:
    top = _top(files[0])
    # Folder names are translated, so the account's folder is known by the file in it.
    beside = top.parent.folders.values() if top.parent else ()
    account = side_file(next((folder for folder in beside if "user.json" in folder.files), None), "user.json", job, {})
    job.note("Discord's data package holds only the messages that its owner wrote, not anybody's answers.")
    records = _records(files, job, account.get("global_name") or account.get("username") or OWNER)
    yield chat("Discord messages", "discord", records, account.get("id") and f"account {account['id']}", "thread")


def _top(file: File) -> Folder:
    above = file.folder.parent
    return above if above and above.name else file.folder


def _records(files: list[File], job: Job, owner: str) -> Iterator[NewRecord]:
    index, threads = side_file(_top(files[0]), "index.json", job, {}), Namesakes()
    for file, entries in loaded(files, job, _entries):
        channel = side_file(file.folder, "channel.json", job, {})
        channel_id = str(channel.get("id") or file.folder.name.removeprefix("c"))
        name = index.get(channel_id) or channel.get("name") or channel_id
        convert = partial(_record, owner, threads[channel_id, str(name)] or None)
        unit = "message" if file.head_json is not None else "line"
        yield from each(job, entries, convert, f"{file.folder.name}/{file.name}, {unit}".lstrip("/"))
        file.forget_head()


def _entries(file: File) -> list[tuple[int, dict[str, Any]]]:
    if file.head_json is None:
        return list(read_rows(file, _COLUMNS))
    content = load_json(file)
    with expected_shape():
        return list(enumerate(content, 1))


def _record(owner: str, thread: str | None, entry: dict[str, Any], place: str) -> NewRecord:
    entry = {name.lower(): value for name, value in entry.items()}
    names = [base_name(link) for link in (entry.get("attachments") or "").split()]
    record = message(entry["contents"], from_iso_utc(entry["timestamp"]), owner, place, attachments=names)
    record.thread, record.own_id = thread, str(entry["id"])
    return record
