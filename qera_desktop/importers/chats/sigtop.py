"""Signal chats as sigtop writes them in its text format: fields as in a mail, a blank line, and the words."""

import re
from collections.abc import Iterator
from datetime import datetime
from email.utils import parsedate_to_datetime

from qera_desktop.importers.chats.messages import OWNER, UNKNOWN, chat, message, notice, reactions
from qera_desktop.importers.chats.parts import each, needed, text_entries
from qera_desktop.importers.job import File, Job, NewRecord, NewSource

_TITLE = re.compile(r"\s*Conversation: (.*)")
_START = re.compile(r"(?<=\n\n)(?:From: .*\n)?Type: \S+\n(?=Sent: |Received: )")
_FIELD = re.compile(r"^(\w+): (.*)", re.MULTILINE)
_DETAIL = re.compile(r" \((?:\+\d+|group|[0-9a-f-]{36}|\w+\.\d+)\)$")
_ATTACHMENT = re.compile(r"(.*) \([^()]*\)")
_QUOTE = re.compile(r"> From: .*\n> Sent: (.*)\n((?:>.*\n)*)")


def recognise(file: File) -> bool:
    return bool(_TITLE.match(file.head_text) and _START.search(file.head_text))


def read(files: list[File], job: Job) -> Iterator[NewSource]:
    [file] = files
    name = _name(needed(_TITLE.match(file.head_text))[1])
    yield chat(name, "signal", each(job, text_entries(file, _START), _record, "line", typed=True))


def _record(entry: str, place: str) -> NewRecord | None:
    if _TITLE.match(entry):
        return None
    pairs, body = _divide(entry)
    fields = dict(pairs)
    time = needed(_time(fields.get("Sent")) or _time(fields.get("Received")))
    sender = _name(fields.get("From", UNKNOWN))
    if needed(fields.get("Type"), "It has no type.") not in ("incoming", "outgoing"):
        return notice(f"[{fields['Type']}] {body}", time, place)
    edited = None
    if "Edited" in fields:
        # Every version follows behind a bar, the latest first.
        latest, body = _divide(re.sub(r"(?m)^\| ?", "", body).split("\n\nVersion: ")[0] + "\n")
        edited = _time(dict(latest).get("Sent"))
    quote = _QUOTE.match(body)
    names = [found[1] for key, value in pairs if key == "Attachment" and (found := _ATTACHMENT.fullmatch(value))]
    given = (value.partition(" from ") for key, value in pairs if key == "Reaction")
    record = message(
        body[quote.end() :] if quote else body,
        time,
        sender,
        place,
        edited=edited.isoformat() if edited else "Edited" in fields,
        quote=quote and re.sub(r"(?m)^> ?", "", quote[2]).strip(),
        attachments=[name for name in names if name != "no filename"],
        media="no filename" in names,
        reactions=reactions((emoji, _name(name)) for emoji, _, name in given),
    )
    # The time alone names a message, since a quote calls the owner by a profile name that is given nowhere else.
    record.own_id = f"{time.timestamp():.0f}"
    if quote and (quoted := _time(quote[1])):
        record.reply_to = f"{quoted.timestamp():.0f}"
    return record


def _divide(entry: str) -> tuple[list[tuple[str, str]], str]:
    head, _, body = entry.partition("\n\n")
    return _FIELD.findall(head), body


def _name(text: str) -> str:
    return OWNER if text == "You" else _DETAIL.sub("", text.strip())


def _time(text: str | None) -> datetime | None:
    return None if text in (None, "unknown") else parsedate_to_datetime(text)
