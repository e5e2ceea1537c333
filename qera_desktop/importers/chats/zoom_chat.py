"""Zoom's meeting chat, as saved by the app ("10:02:11 From A to Everyone:") or with a cloud recording (tab-separated),
and its saved captions ("[Name] 10:02:11").

The app writes the time of day, which becomes a wall-clock time where the line or the folder's name has the date. A
recording's chat counts from its start, which is absolute where the file's name has it ("GMT20240305-100000"). Otherwise
records have no time, and their place shows what was written. Reactions and replies, which Zoom writes as lines that
quote a few words, are tied to their message if the app was in English.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta

from qera_desktop.importers.chats.messages import fingerprint, reaction
from qera_desktop.importers.chats.parts import folder_title
from qera_desktop.importers.chats.transcript import recording_start
from qera_desktop.importers.job import File, Job, NewRecord, NewSource

_CLOCK = r"(?P<clock>\d\d:[0-5]\d:[0-5]\d)"
_FROM_AND_TO = {"From": "to", "Von": "an", "De": "à|a|para", "Da": "a", "Van": "aan|naar", "Od": "do", "От": "кому"}
_SAVED = re.compile(
    rf"(?:(?P<day>\d{{4}}-\d\d-\d\d) )?{_CLOCK}\s++(?P<from>{'|'.join(_FROM_AND_TO)})\s++"
    r"(?P<people>.{1,200}?)(?:\s?[:：](?:\s+|$)(?P<text>.*))"
)
_RECORDED = re.compile(rf"{_CLOCK}\t *(?P<people>[^\t]{{1,100}}?) ?:\t(?P<text>.*)")
_CAPTION = re.compile(rf"\[(?P<people>[^\]]{{1,100}})\] {_CLOCK}(?P<text>)\s*")
_EVERYONE = re.compile(r"everyone|all\b|alle|tout le monde|todos|tutti|iedereen|wszys|все", re.IGNORECASE)
_QUOTED = r"[\"“]?(?P<start>.*?)(?:\.\.\.|…)?[\"”]?"
_REACTION = re.compile(rf"Reacted to {_QUOTED} with [\"“]?(?P<emoji>[^\s\"”]+)[\"”]?", re.DOTALL)
_WITHDRAWAL = re.compile(rf"Removed an? (?P<emoji>\S+) reaction from {_QUOTED}", re.DOTALL)
_REPLY = re.compile(
    r"Replying to [\"“](?P<start>.{0,60}?)(?:(?:\.\.\.|…)[\"”]:?\s|[\"”]:?[ \t]*\n)(?P<text>.*)", re.DOTALL
)
_FOLDER_DAY = re.compile(r"(\d{4}-\d\d-\d\d) (\d\d)\.\d\d\.\d\d")
_FURTHEST_QUOTE = 1000
"""In messages."""
_HALF_A_DAY = timedelta(hours=12)


def recognise(file: File) -> bool:
    return _layout(file) is not None


def read(files: list[File], job: Job) -> Iterator[NewSource]:
    [file] = files
    records: list[NewRecord] = []
    for record in _entries(file, job):
        if not _react(record, records):
            if (reply := _REPLY.match(record.text)) and (parent := _quoted(reply["start"], records)):
                record.text, record.reply_to = reply["text"].strip(), parent.own_id
            records.append(record)
    named = _FOLDER_DAY.match(file.folder.name)
    name = f"{folder_title(file.folder)} ({file.title})" if named else file.title
    yield NewSource(name, "zoom_chat", "chat", records)


def _layout(file: File) -> re.Pattern[str] | None:
    lines = [line for line in file.head_text.split("\n", 200)[:200] if line.strip()]
    for layout in (_SAVED, _RECORDED, _CAPTION):
        if any(map(layout.fullmatch, lines[:2])):
            timed = [line for line in lines if re.match(r"(?:\d{4}-\d\d-\d\d |\[.*\] )?\d\d:\d\d:\d\d", line)]
            found = [found for found in map(layout.fullmatch, timed) if found]
            if layout is _CAPTION and not _CAPTION.fullmatch(lines[0]):
                return None
            return layout if len(found) >= 0.9 * len(timed) else None
    return None


def _entries(file: File, job: Job) -> Iterator[NewRecord]:
    layout = _layout(file) or _SAVED
    entries: list[tuple[int, re.Match[str], list[str]]] = []
    for number, line in enumerate(file.all_lines(), 1):
        if found := layout.fullmatch(line):
            entries.append((number, found, [found["text"]]))
        elif entries:
            entries[-1][2].append(line.removeprefix("\t").rstrip())
        elif line.strip():
            job.skip(number, "The text above the first message has no time or sender.")
    base, previous = _beginning(file, layout)
    for number, found, lines in entries:
        hours, minutes, seconds = map(int, found["clock"].split(":"))
        clock = timedelta(hours=hours, minutes=minutes, seconds=seconds)
        if day := found.groupdict().get("day"):
            base = _midnight(day)
        elif base and previous - clock > _HALF_A_DAY:
            base += timedelta(days=1)
        previous = clock
        sender, to = _split_people(found) if layout is _SAVED else (found["people"], "")
        yield NewRecord(
            "\n".join(lines).strip(),
            base and base + clock,
            " ".join(sender.split()),
            place=number if base else f"line {number}, at {found['clock']}",
            fields={"to": to} if to and not _EVERYONE.match(to) else {},
            own_id=f"{found['clock']} {fingerprint(sender + ''.join(lines))}",
        )


def _beginning(file: File, layout: re.Pattern[str]) -> tuple[datetime | None, timedelta]:
    """What the times count from, and the first time to expect."""
    if layout is _RECORDED:
        return recording_start(file.name), timedelta(0)
    if found := _FOLDER_DAY.search(str(file.disk_path or file.path)):
        return _midnight(found[1]), timedelta(hours=int(found[2]))
    return None, timedelta(0)


def _midnight(day: str) -> datetime | None:
    with suppress(ValueError):
        if (midnight := datetime.fromisoformat(day)).year < datetime.max.year:
            return midnight
    return None


def _split_people(found: re.Match[str]) -> tuple[str, str]:
    """At the last "to", since a name can hold one. Old versions name no recipient for a message to everyone."""
    both = re.fullmatch(rf"(?i)(.*\S)\s+(?:{_FROM_AND_TO[found['from']]})\s+(.+)", found["people"])
    return (both[1], both[2].strip()) if both else (found["people"], "")


def _quoted(start: str, records: list[NewRecord]) -> NewRecord | None:
    start = " ".join(start.split())
    recent = reversed(records[-_FURTHEST_QUOTE:])
    messages = (record for record in recent if record.kind == "message")
    return next((record for record in messages if " ".join(record.text[:200].split()).startswith(start)), None)


def _react(record: NewRecord, records: list[NewRecord]) -> bool:
    """Whether the line was a reaction, and is now part of its message. One whose message is missing is a notice."""
    found = _REACTION.fullmatch(record.text) or _WITHDRAWAL.fullmatch(record.text)
    if not found:
        return False
    target = _quoted(found["start"], records)
    if target is None or target.fields is None:
        record.text, record.sender, record.kind = f"{record.sender}: {record.text}", None, "system"
        return False
    people = {given["emoji"]: given.get("by", []) for given in target.fields.pop("reactions", ())}
    others = [name for name in people.get(found["emoji"], ()) if name != record.sender]
    people[found["emoji"]] = [*others, record.sender] if found.re is _REACTION else others
    if reactions := [reaction(emoji, len(by), by) for emoji, by in people.items() if by]:
        target.fields["reactions"] = reactions
    return True
