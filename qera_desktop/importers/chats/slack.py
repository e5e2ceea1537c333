"""A Slack workspace's export: a folder for each conversation, and in it a file for each day."""

import re
from collections.abc import Hashable, Iterator
from functools import partial
from typing import Any

from qera_desktop.importers.chats.messages import (
    UNKNOWN,
    Namesakes,
    chat,
    from_epoch,
    message,
    notice,
    paragraphs,
    reaction,
    unescaped,
)
from qera_desktop.importers.chats.parts import LeftOut, claim, each, folder_title, loaded, neighbourhood, side_file
from qera_desktop.importers.job import File, Folder, Job, NewRecord, NewSource
from qera_desktop.importers.json_streams import expected_shape, load_json

_STAMP = re.compile(r"\d{9,10}\.\d{6}")
_DAY_FILE = re.compile(r"\d{4}-\d\d-\d\d\.json")
_MARKUP = re.compile(r"<([@#!]?)([^<>|\s]+)(?:\|([^<>]*))?>")
_NOTICES = re.compile(
    r"(?:channel|group|huddle|sh_room|reminder|joiner|tabbed_canvas)_\w+|(?:un)?pinned_item|tombstone"
    r"|bot_(?:add|remove|enable|disable)|app_conversation_join|retention_threshold"
)
_CONVERSATION_LISTS = ("channels.json", "groups.json", "mpims.json", "dms.json")
_NOT_MESSAGES = (
    *("integration_logs.json", "canvases.json", "file_conversations.json", "huddle_transcripts.json", "lists.json"),
    *("content_flags.json", "__uploads"),
)


def recognise(file: File) -> bool:
    entries = file.head_json
    if _DAY_FILE.fullmatch(file.name) and "channels.json" in _workspace(file).files:
        return True
    return isinstance(entries, list) and any(
        _STAMP.fullmatch(entry.get("ts", "")) and (entry.get("type") == "message" or {"user", "text"} <= entry.keys())
        for entry in entries[:5]
    )


def group(file: File) -> Hashable:
    if not _DAY_FILE.fullmatch(file.name):
        return file
    return _workspace(file) if file.folder.name else neighbourhood(file)


def read(files: list[File], job: Job) -> Iterator[NewSource]:
    top = _workspace(files[0])
    with expected_shape():
        workspace = _Workspace(top, job)
    claim(job, top, _NOT_MESSAGES, "It is a part of the Slack export that holds no messages.")
    name = re.sub(r" Slack export .*", "", folder_title(top)) or "Slack"
    yield chat(name, "slack", workspace.records(files), workspace.team, "thread")


def _workspace(file: File) -> Folder:
    above = file.folder.parent
    return above if above and above.name and not file.folder.zipped else file.folder


class _Workspace:
    def __init__(self, top: Folder, job: Job) -> None:
        self._job, self._namesakes = job, Namesakes()
        # On Enterprise Grid the people are listed two folders above each workspace.
        organisation = top.parent.parent if top.parent and top.parent.name == "teams" else top
        users = [*side_file(top, "users.json", job, []), *side_file(organisation, "org_users.json", job, [])]
        self.team: str | None = next((user["team_id"] for user in users if user.get("team_id")), None)
        self._names = {"USLACKBOT": "Slackbot"}
        for user in users:
            self._learn(user["id"], user | (user.get("profile") or {}))
        self._titles: dict[str, str] = {}
        self._ids: dict[str, str] = {}
        for conversation in (found for name in _CONVERSATION_LISTS for found in side_file(top, name, job, [])):
            name = conversation.get("name")
            members = ", ".join(map(self._name, conversation.get("members") or ()))
            self._titles[conversation["id"]] = name if name and not name.startswith("mpdm-") else members
            self._ids[name or conversation["id"]] = conversation["id"]

    def records(self, files: list[File]) -> Iterator[NewRecord]:
        for file, entries in loaded(files, self._job, _day):
            folder = folder_title(file.folder)
            convert = partial(self._record, self._titles.get(self._ids.get(folder, "")) or folder or None)
            yield from each(self._job, entries, convert, f"{folder}/{file.name}, message".lstrip("/"))

    def _record(self, thread: str | None, entry: dict[str, Any], place: str) -> NewRecord:
        get, subtype = entry.get, entry.get("subtype") or ""
        if subtype in ("message_changed", "message_deleted"):
            raise LeftOut("It is the log of an edit or a deletion, not a message.")
        time, sender = from_epoch(entry["ts"]), self._sender(entry)
        text = self._plain(get("text") or paragraphs(*self._block_texts(get("blocks"))))
        if _NOTICES.fullmatch(subtype):
            record = notice(text or f"{sender} ({subtype.replace('_', ' ')})", time, place)
        else:
            cards = get("attachments") or ()
            files = get("files") or ([entry["file"]] if get("file") else [])
            record = message(
                paragraphs(text, *(self._plain(words) for card in cards for words in _card_texts(card))),
                time,
                sender,
                place,
                edited=get("edited") and from_epoch(entry["edited"]["ts"]).isoformat(),
                forwarded_from=next((card.get("author_name") or UNKNOWN for card in cards if _is_shared(card)), None),
                attachments=[name for file in files if (name := file.get("name") or file.get("title"))],
                media=any(not (file.get("name") or file.get("title")) for file in files),
                reactions=[
                    reaction(f":{given['name']}:", given.get("count"), map(self._name, given.get("users", ())))
                    for given in get("reactions") or ()
                ],
            )
        # A stamp is unique only within its conversation, whose id outlasts a change of name.
        record.thread, record.own_id = thread, f"{entry['ts']} {self._ids.get(thread or '', thread)}"
        if get("thread_ts") not in (None, entry["ts"]):
            record.reply_to = f"{entry['thread_ts']} {self._ids.get(thread or '', thread)}"
        return record

    def _sender(self, entry: dict[str, Any]) -> str:
        user = entry.get("user") or (entry.get("comment") or {}).get("user")
        if user and entry.get("user_profile"):
            self._learn(user, entry["user_profile"])
        bot = entry.get("username") or (entry.get("bot_profile") or {}).get("name")
        return str(self._names.get(user or "") or bot or user or entry.get("bot_id") or UNKNOWN)

    def _learn(self, user: str, profile: dict[str, Any]) -> None:
        name = profile.get("real_name") or profile.get("display_name") or profile.get("name")
        if name and user not in self._names:
            self._names[user] = self._namesakes[user, name]

    def _name(self, user: str) -> str:
        return self._names.get(user, user)

    def _plain(self, text: str) -> str:
        return unescaped(_MARKUP.sub(self._spell_out, text))

    def _spell_out(self, found: re.Match[str]) -> str:
        sign, target, label = found.groups()
        if sign == "@":
            return f"@{self._names.get(target) or label or target}"
        if sign == "#":
            return f"#{label or self._titles.get(target, target)}"
        if sign == "!":
            return str(label if label and "^" in target else f"@{target}")
        return str(f"{label} ({target})" if label and not target.rstrip("/").endswith(label) else label or target)

    def _block_texts(self, block: Any) -> Iterator[str]:
        """Apps can put all their words in blocks, which nest."""
        if isinstance(block, list):
            for inner in block:
                yield from self._block_texts(inner)
        elif isinstance(block, dict):
            if isinstance(block.get("text"), str):
                yield block["text"]
            for key in ("text", "fields", "elements"):
                yield from self._block_texts(block.get(key))


def _day(file: File) -> Iterator[tuple[int, Any]]:
    content = load_json(file)
    with expected_shape():
        return enumerate(content, 1)


def _is_shared(card: dict[str, Any]) -> bool:
    return bool(card.get("is_share") or card.get("is_msg_unfurl"))


def _card_texts(card: dict[str, Any]) -> list[str]:
    """What a bot wrote or a person passed on. A link's preview is nobody's words."""
    if _is_shared(card):
        return [card.get("text") or ""]
    if "from_url" in card or "original_url" in card:
        return []
    texts = [card[key] for key in ("pretext", "title", "text") if card.get(key)]
    texts += [f"{field.get('title') or ''}: {field.get('value')}" for field in card.get("fields") or ()]
    return texts or [card.get("fallback") or ""]
