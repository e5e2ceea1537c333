"""Telegram Desktop's JSON export, of one chat or of a whole account."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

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
from qera_desktop.importers.chats.parts import LeftOut, claim, each
from qera_desktop.importers.job import File, Job, NewRecord, NewSource
from qera_desktop.importers.json_streams import Cursor

DELETED_ACCOUNT = "Deleted Account"

_PLAIN_KEYS = frozenset(
    ("id", "type", "date", "date_unixtime", "from", "from_id", "text", "text_entities", "reply_to_message_id")
)
_CHAT_TYPES = re.compile(r"saved_messages|\w+_(?:chat|group|supergroup|channel)")
_HTML_TWIN = re.compile(r"messages\d*\.html|chat_\d+")
_ACTIONS = {
    "create_group": "created the group",
    "create_channel": "created the channel",
    "edit_group_title": "renamed the group to",
    "edit_group_photo": "changed the group photo",
    "delete_group_photo": "removed the group photo",
    "invite_members": "added",
    "remove_members": "removed",
    "join_group_by_link": "joined by a link",
    "join_group_by_request": "joined by request",
    "pin_message": "pinned a message",
    "phone_call": "called",
    "group_call": "started a group call",
    "topic_created": "created the topic",
}


def recognise(file: File) -> bool:
    if (head := file.head_json) is None:
        return False
    if "chats" in head or "left_chats" in head or "about" in head:
        # An account's contacts can fill the head before its chats begin.
        lists = [head[key]["list"] for key in ("chats", "left_chats") if key in head]
        about = "Telegram" in head.get("about", "") or "personal_information" in head
        return about or any(_is_chat(found) for chats in lists for found in chats[:3])
    return _is_chat(head)


def read(files: list[File], job: Job) -> Iterator[NewSource]:
    [file] = files
    with file.open_text() as stream:
        cursor = Cursor(stream)
        while not cursor.at_end():
            yield from _chats(cursor, file, job)
    if file.name == "result.json":
        for folder in filter(None, (file.folder, file.folder.folders.get("chats"))):
            twins = filter(_HTML_TWIN.fullmatch, [*folder.files, *folder.folders])
            claim(job, folder, twins, "It belongs to the chats in result.json.")


def _is_chat(head: dict[str, Any]) -> bool:
    entries = head["messages"]
    return bool(_CHAT_TYPES.fullmatch(head.get("type") or "") and "id" in head) or any(
        entry["type"] in ("message", "service")
        and ("date_unixtime" in entry or ("date" in entry and not entry.keys().isdisjoint(("from", "actor"))))
        for entry in entries[:5]
    )


def _chats(cursor: Cursor, file: File, job: Job) -> Iterator[NewSource]:
    """Those in the object ahead, which is a chat, a list of chats or an account."""
    about: dict[str, Any] = {}
    source = None
    for key in cursor.keys():  # noqa: SIM118
        if key == "messages":
            convert = _Chat(file, job, _name(about)).record
            source = chat(_name(about), "telegram", each(job, enumerate(cursor.values(), 1), convert, "message"))
            yield source
        elif key in ("chats", "left_chats"):
            job.note("Of the account's export, only the chats were read: not its contacts, sessions or profile.")
            yield from _chats(cursor, file, job)
        elif key == "list":
            for _ in cursor.items():
                yield from _chats(cursor, file, job)
        else:
            about[key] = cursor.value()
    if source:
        source.name = _name(about) or source.name
        source.identity = str(about["id"]) if about.get("id") else None


def _name(about: dict[str, Any]) -> str:
    return str(about.get("name") or ("Saved Messages" if about.get("type") == "saved_messages" else ""))


class _Chat:
    def __init__(self, file: File, job: Job, name: str) -> None:
        self._file, self._job, self._name, self._people = file, job, name or UNKNOWN, Namesakes()

    def record(self, entry: dict[str, Any], place: str) -> NewRecord:
        kind, get = entry["type"], entry.get
        if kind == "unsupported":
            raise LeftOut("Telegram Desktop could not export this kind of message.")
        time = _time(entry, "date")
        if kind == "service":
            record = notice(_action(entry), time, place)
        else:
            # A channel's posts may name no sender. That of a deleted account is null.
            sender = self._people[get("from_id"), get("from", self._name) or DELETED_ACCOUNT]
            text = get("text", "")
            if text.__class__ is str and entry.keys() <= _PLAIN_KEYS:
                record = NewRecord(text.strip(), time, sender, "message", place)
            else:
                record = message(_all_words(entry), time, sender, place, **self._fields(entry))
        if "id" in entry:
            record.own_id = str(entry["id"])
        if "reply_to_message_id" in entry and "reply_to_peer_id" not in entry:
            record.reply_to = str(entry["reply_to_message_id"])
        return record

    def _fields(self, entry: dict[str, Any]) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        # Early versions gave every message an edit time, in 1970 if there was no edit.
        if "edited" in entry and (edited := _time(entry, "edited")).year > 1970:
            fields["edited"] = edited.isoformat()
        if "forwarded_from" in entry:
            fields["forwarded_from"] = entry["forwarded_from"] or DELETED_ACCOUNT
        if "reactions" in entry:
            fields["reactions"] = [
                reaction(
                    given.get("emoji") or given["type"],
                    given.get("count"),
                    (person.get("from") for person in given.get("recent", ())),
                )
                for given in entry["reactions"]
            ]
        if path := entry.get("file") or entry.get("photo"):
            # For a file that was left out, the path is a sentence in parentheses.
            if name := entry.get("file_name") or (not path.startswith("(") and base_name(path)):
                fields["attachments"] = [name]
            fields["media"] = not name
            claim(self._job, self._file.folder, [path])
        if point := entry.get("location_information"):
            fields["location"] = f"https://maps.google.com/maps?q={point['latitude']},{point['longitude']}"
        fields["poll"] = "poll" in entry
        return fields


def _time(entry: dict[str, Any], key: str) -> datetime:
    """The spelled time is the exporting computer's wall clock. Older exports have nothing else."""
    if seconds := entry.get(f"{key}_unixtime"):
        return datetime.fromtimestamp(int(seconds), UTC)
    return datetime.fromisoformat(entry[key])


def _words(text: Any) -> str:
    """Styled stretches are joined, and the targets of links that do not show them follow."""
    if not isinstance(text, list):
        return str(text or "")
    words = "".join(part if isinstance(part, str) else part["text"] for part in text)
    return paragraphs(words, *(part.get("href") for part in text if not isinstance(part, str)))


def _all_words(entry: dict[str, Any]) -> str:
    get = entry.get
    more = [get("sticker_emoji"), get("place_name"), get("address"), get("game_title")]
    if poll := get("poll"):
        more += [_words(poll["question"]), *(f"- {_words(a['text'])} (votes: {a['voters']})" for a in poll["answers"])]
    if tasks := get("todo_list"):
        more += [_words(tasks.get("title")), *(f"- {_words(task['text'])}" for task in tasks.get("answers", ()))]
    if contact := get("contact_information"):
        more.append(" ".join(filter(None, map(contact.get, ("first_name", "last_name", "phone_number")))))
    words = _words(get("text") or get("text_entities"))
    return paragraphs(words, *more) if any(more) else words


def _action(entry: dict[str, Any]) -> str:
    get = entry.get
    action, members = get("action", ""), [name or DELETED_ACCOUNT for name in get("members", ())]
    actor = (entry["actor"] or DELETED_ACCOUNT) if "actor" in entry else ""
    if members == [actor] and action in ("invite_members", "remove_members"):
        return f"{actor} {'joined' if action == 'invite_members' else 'left'}"
    seconds = get("duration_seconds") or get("duration")
    parts = (
        actor,
        _ACTIONS.get(action) or (action and f"({action.replace('_', ' ')})"),
        get("title") and f"“{entry['title']}”",
        members and action == "create_group" and "with",
        ", ".join(members),
        f"({seconds} seconds)" if seconds else get("discard_reason") and f"({entry['discard_reason']})",
        get("information_text"),
        _words(get("text")),
    )
    return " ".join(str(part) for part in parts if part)
