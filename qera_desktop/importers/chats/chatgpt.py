"""ChatGPT's export. Each conversation is a thread."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from qera_desktop.importers.chats.assistants import branch, conversations, first_conversation, group, report_discarded
from qera_desktop.importers.chats.messages import Namesakes, chat, from_epoch, message
from qera_desktop.importers.chats.parts import claim, each, side_file
from qera_desktop.importers.job import File, Job, NewRecord, NewSource
from qera_desktop.importers.json_streams import expected_shape

__all__ = ["group", "read", "recognise"]

_NOT_CONVERSATIONS = (
    *("chat.html", "message_feedback.json", "model_comparisons.json", "shared_conversations.json"),
    *("user_settings.json", "export_manifest.json", "sora.json", "shopping.json"),
)
# Private-use characters enclose citations and cards. Of an entity's card, the second item is its name.
_ENTITY = re.compile('\ue200\\w*entity\ue202\\["[^"]*", ?"([^"]*)"[^\ue200\ue201]*\ue201')
_CITATION = re.compile(" ?\ue200[^\ue200\ue201]*\ue201|【[^【】†]*†[^【】]*】|[\ue200-\ue206]")


def recognise(file: File) -> bool:
    return any("message" in node or "parent" in node for node in first_conversation(file).get("mapping", {}).values())


def read(files: list[File], job: Job) -> Iterator[NewSource]:
    folder = files[0].folder
    claim(job, folder, _NOT_CONVERSATIONS, "It is a part of ChatGPT's export that adds no conversations.")
    uploads = [name for name in folder.files if re.match(r"file[-_][0-9A-Za-z]{20,}", name)]
    claim(job, folder, uploads)
    yield chat("ChatGPT", "chatgpt", _records(files, job), side_file(folder, "user.json", job, {}).get("id"))


def _records(files: list[File], job: Job) -> Iterator[NewRecord]:
    threads = Namesakes()
    for place, conversation in conversations(files):
        with expected_shape():
            nodes = conversation.get("mapping") or {}
            parents = {key: node.get("parent") for key, node in nodes.items()}
            leaf = conversation.get("current_node")
            shown = branch(parents, leaf if leaf in nodes else _latest_leaf(nodes))
            spoken = {key for key, node in nodes.items() if _is_spoken(node.get("message"))}
            own_id = conversation.get("conversation_id") or conversation.get("id") or conversation.get("create_time")
            thread = threads[own_id or place, conversation.get("title") or "Untitled"]
        report_discarded(job, place, len(spoken.difference(shown)))
        if any(nodes[key].get("message") and key not in spoken for key in shown):
            job.note("ChatGPT's hidden instructions, reasoning and tool use were left out.")
        entries = enumerate((nodes[key]["message"] for key in shown if key in spoken), 1)
        yield from each(job, entries, _Conversation(thread, conversation).record, f"{place}, message")


def _latest_leaf(nodes: dict[str, Any]) -> str | None:
    inner = {node.get("parent") for node in nodes.values()}
    leaves = [key for key in reversed(nodes) if key not in inner]
    return max(leaves, key=lambda key: (nodes[key].get("message") or {}).get("create_time") or 0, default=None)


def _is_spoken(entry: dict[str, Any] | None) -> bool:
    """Whether the app shows it as the words of the user or the assistant."""
    if not entry or (entry.get("metadata") or {}).get("is_visually_hidden_from_conversation"):
        return False
    return (
        (entry.get("author") or {}).get("role") in ("user", "assistant")
        and entry.get("recipient") in (None, "all")
        and (entry.get("content") or {}).get("content_type") in (None, "text", "multimodal_text", "code")
    )


class _Conversation:
    def __init__(self, thread: str, conversation: dict[str, Any]) -> None:
        self._thread, self._began = thread, conversation.get("create_time")
        self._time: datetime | None = None

    def record(self, entry: dict[str, Any], place: str) -> NewRecord | None:
        # A message without a time takes that of the one before it.
        if seconds := entry.get("create_time") or (not self._time and self._began):
            self._time = from_epoch(seconds)
        content = entry.get("content") or {}
        parts = content.get("parts") or [content.get("text") or ""]
        words = [part.get("text") if isinstance(part, dict) else part for part in parts]
        names = [file["name"] for file in (entry.get("metadata") or {}).get("attachments") or () if file.get("name")]
        record = message(
            _CITATION.sub("", _ENTITY.sub(r"\1", "\n".join(filter(None, words)))),
            self._time,
            entry["author"]["role"],
            place,
            attachments=names,
            media=None in words and not names,
        )
        record.thread, record.own_id = self._thread, entry.get("id")
        # The assistant sends an empty message before it uses a tool.
        return record if record.text else None
