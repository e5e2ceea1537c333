"""Claude's export. Each conversation is a thread."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from qera_desktop.importers.chats.assistants import branch, conversations, first_conversation, group, report_discarded
from qera_desktop.importers.chats.messages import Namesakes, chat, from_iso_utc, message
from qera_desktop.importers.chats.parts import LeftOut, claim, each
from qera_desktop.importers.job import File, Job, NewRecord, NewSource
from qera_desktop.importers.json_streams import expected_shape

__all__ = ["group", "read", "recognise"]

_NOT_CONVERSATIONS = ("users.json", "projects.json", "memories.json")


def recognise(file: File) -> bool:
    first = first_conversation(file)
    return "chat_messages" in first and ("uuid" in first or first["chat_messages"][0]["sender"] == "human")


def read(files: list[File], job: Job) -> Iterator[NewSource]:
    claim(job, files[0].folder, _NOT_CONVERSATIONS, "It is a part of Claude's export that holds no conversations.")
    with expected_shape():
        account = (first_conversation(files[0]).get("account") or {}).get("uuid")
    yield chat("Claude", "claude", _records(files, job), account)


def _records(files: list[File], job: Job) -> Iterator[NewRecord]:
    threads = Namesakes()
    for place, conversation in conversations(files):
        with expected_shape():
            entries = conversation.get("chat_messages") or []
            shown = _shown(entries, conversation.get("current_leaf_message_uuid"))
            thread = threads[conversation.get("uuid") or place, conversation.get("name") or "Untitled"]
        report_discarded(job, place, len(entries) - len(shown))
        convert = partial(_record, job, thread, conversation.get("created_at"))
        yield from each(job, enumerate(shown, 1), convert, f"{place}, message")


def _shown(entries: list[dict[str, Any]], leaf: str | None) -> list[dict[str, Any]]:
    """Newer exports name each message's parent. Without a whole tree, nothing can be called discarded."""
    parents = {entry.get("uuid", ""): entry.get("parent_message_uuid") for entry in entries}
    roots = set(parents.values()) - parents.keys()
    if len(parents) < len(entries) or len(roots) != 1 or not all(list(parents.values())[1:]):
        return entries
    by_id = dict(zip(parents, entries, strict=True))
    latest = max(reversed(by_id), key=lambda key: by_id[key].get("created_at") or "")
    return [by_id[key] for key in branch(parents, leaf if leaf in by_id else latest)]


def _record(job: Job, thread: str, began: str | None, entry: dict[str, Any], place: str) -> NewRecord:
    blocks = entry.get("content") or ()
    if any(block.get("type") in ("thinking", "tool_use", "tool_result") for block in blocks):
        job.note("Claude's reasoning and tool use were left out.")
    words = [block["text"].strip() for block in blocks if block.get("type") in ("text", "voice_note")]
    files = [*(entry.get("attachments") or ()), *(entry.get("files") or ())]
    names = list(dict.fromkeys(file["file_name"] for file in files if file.get("file_name")))
    time = entry.get("created_at") or began
    record = message(
        "\n\n".join(filter(None, words)) or entry.get("text"),
        from_iso_utc(time) if time else None,
        entry["sender"],
        place,
        attachments=names,
        media=bool(files) and not names,
    )
    if not record.text:
        raise LeftOut("It is empty.")
    record.thread, record.own_id = thread, entry.get("uuid")
    return record
