"""A Google Chat conversation from Takeout."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from qera_desktop.importers.chats.messages import UNKNOWN, Namesakes, Quotes, chat, message, paragraphs, reaction
from qera_desktop.importers.chats.parts import LeftOut, claim, each, needed, side_file
from qera_desktop.importers.job import File, Job, NewRecord, NewSource
from qera_desktop.importers.json_streams import expected_shape, json_items
from qera_desktop.importers.values.dates import Dates

# Every time is in UTC, and languages differ in where and how they say so.
_ZONE = re.compile(
    r"[(\[]?(?:UTC|GMT|\bTU\b|التوقيت العالمي|ইউটিসি|യു\.ടി\.സി\.)(?![+\-−]0?[1-9])(?:[+\-−]0+(?::00)?)?[)\]]?"
)
_SPELLED_CLOCK = re.compile(r"(\d\d?) ?(?:시|h|นาฬิกา) ?(\d\d?) ?(?:분|min|นาที) ?(\d\d?) ?(?:초|s|วินาที)")
_THAI_DAY = re.compile(r"^วัน\S+ที่ |[คพ]\.ศ\. ")
_VIETNAMESE = re.compile(r"(?:lúc )?(\d\d:\d\d:\d\d)\D+(\d\d?) tháng (\d\d?)\D+(\d{4})")


def recognise(file: File) -> bool:
    return file.head_json is not None and any(
        ("creator" in entry and "created_date" in entry) or ("topic_id" in entry and "message_id" in entry)
        for entry in file.head_json["messages"][:20]
    )


def read(files: list[File], job: Job) -> Iterator[NewSource]:
    [file] = files
    about = side_file(file.folder, "group_info.json", job, {})
    name = about.get("name")
    with expected_shape():
        members = {person.get("email"): person["name"] for person in about.get("members", ()) if "name" in person}
        # A message's id begins with that of its conversation.
        space, found, _ = str(file.head_json["messages"][0].get("message_id")).partition("/")
    entries = enumerate(json_items(file, "messages"), 1)
    records = each(job, entries, _Conversation(file, job, members).record, "message")
    yield chat(name if name != "Group Chat" else None, "google_chat", records, space if found else None)


class _Conversation:
    def __init__(self, file: File, job: Job, members: dict[str, str]) -> None:
        self._file, self._job, self._members = file, job, members
        self._people, self._quotes = Namesakes(), Quotes()
        self._topics: dict[str, str | None] = {}
        self._dates = Dates(job, file, self._written_dates)

    def _written_dates(self) -> Iterator[str]:
        entries = (entry for entry in json_items(self._file, "messages") if isinstance(entry, dict))
        return (_simplified(entry["created_date"]) for entry in entries if isinstance(entry.get("created_date"), str))

    def record(self, entry: dict[str, Any], place: str) -> NewRecord:
        get = entry.get
        if "creator" not in entry and ("deleted_date" in entry or get("message_state") == "DELETED"):
            raise LeftOut("It was deleted, and the export gives neither its sender nor its time.")
        # An edited message may have its first time only in its first version.
        versions = [entry, *get("previous_message_versions", ())]
        sent = next((version["created_date"] for version in versions if "created_date" in version), None)
        creator, files = entry["creator"], get("attached_files", ())
        sender = self._people[creator.get("email"), creator.get("name") or creator.get("email") or UNKNOWN]
        self._members[creator.get("email")] = sender
        claim(self._job, self._file.folder, (file.get("export_name", "") for file in files))
        quote = (get("quoted_message_metadata") or {}).get("text")
        titles = (note["drive_metadata"].get("title") for note in get("annotations", ()) if "drive_metadata" in note)
        record = message(
            get("text") or paragraphs(*titles),
            self._time(sent or entry["updated_date"]),
            sender,
            place,
            edited="updated_date" in entry and self._time(entry["updated_date"]).isoformat(),
            quote=quote,
            attachments=[file.get("original_name") or file["export_name"] for file in files],
            reactions=[self._reaction(given) for given in get("reactions", ())],
        )
        record.own_id = get("message_id")
        if topic := get("topic_id"):
            first = self._topics.setdefault(topic, record.own_id)
            record.reply_to = first if first != record.own_id else None
        return self._quotes.link(record, quote)

    def _reaction(self, given: dict[str, Any]) -> dict[str, Any]:
        emoji = given["emoji"].get("unicode") or given["emoji"].get("custom_emoji", {}).get("shortcode") or "?"
        return reaction(emoji, None, (self._members.get(email, email) for email in given.get("reactor_emails", ())))

    def _time(self, text: str) -> datetime:
        time = needed(self._dates.read(_simplified(text)), f"Its time cannot be read: {text[:80]}")
        return time if time.tzinfo else time.replace(tzinfo=UTC)


def _simplified(text: str) -> str:
    """Without the zone, and without the wordings that only the long style of a language has."""
    text = _THAI_DAY.sub("", " ".join(_ZONE.sub(" ", text).split()))
    text = _SPELLED_CLOCK.sub(lambda found: f"{found[1]}:{found[2]:0>2}:{found[3]:0>2}", text)
    return _VIETNAMESE.sub(r"\4-\3-\2 \1", text)
