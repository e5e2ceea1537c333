"""A conversation in imessage-exporter's text format: a time, a sender and the words, each on a line of its own."""

import re
from collections.abc import Iterator
from datetime import datetime

from qera_desktop.importers.chats.messages import TAPBACKS, base_name, chat, fingerprint, message, notice, reactions
from qera_desktop.importers.chats.parts import claim, each, needed, text_entries
from qera_desktop.importers.job import File, Job, NewRecord, NewSource
from qera_desktop.importers.values.dates import Dates

_STAMP = r"[A-Z][a-z]{2}\s\d\d?,\s\d{4}\s{1,2}\d\d?:\d\d:\d\d\s[AP]M"
_START = re.compile(rf"(?<=\n\n){_STAMP}")
_MESSAGE = re.compile(rf"\s*({_STAMP})(?: \(.*\))? *\n *(\S.*)\n?")
_NOTICE = re.compile(rf"\s*({_STAMP})[^\S\n](.*)", re.DOTALL)
_NESTED = re.compile(rf"^(?= {{4}}{_STAMP}(?: \(.*\))? *\n)", re.MULTILINE)
_FIRST_VERSION = re.compile(rf"\A(?>(.*?)^{_STAMP} ).*^Edited [^:\n]+ later: ", re.MULTILINE | re.DOTALL)
_REACTIONS = re.compile(r"^(?:Tapbacks|Reactions): *\n((?: *+(?:\S+ by|.*Sticker from) .+\n*)+)", re.MULTILINE)
_REACTION = re.compile(r"^ *(\S+) by (.+)", re.MULTILINE)
_ATTACHMENT = re.compile(r"^(?!.{1000})(?:(?:[/~]|[A-Z]:\\).*[/\\])?[Aa]ttachments[/\\].*\.\w+$\n?", re.MULTILINE)
_REMARK = re.compile(
    r"^This message (?:responded to an earlier message\.|was deleted from the conversation!)$\n?", re.MULTILINE
)
_UNSENT = re.compile(r"(?>.*? unsent this message part).*!")


def recognise(file: File) -> bool:
    """A log can begin its lines with such a time too, but it goes on in the same line."""
    text = file.head_text
    if not (_MESSAGE.match(text) or _NOTICE.match(text)):
        return False
    return any(_MESSAGE.match(text, start) for start in (0, *(found.start() for found in _START.finditer(text))))


def read(files: list[File], job: Job) -> Iterator[NewSource]:
    [file] = files
    claim(job, file.folder, ["attachments"])
    yield chat(file.title, "imessage", _Conversation(file, job).records(), order="time")


class _Conversation:
    def __init__(self, file: File, job: Job) -> None:
        self._file, self._job, self._dates = file, job, Dates(job, file, list)
        self._replies: dict[tuple[datetime, str], list[NewRecord]] = {}
        """Each reply stands indented under its parent, and again at its own time unless the export ends before."""

    def records(self) -> Iterator[NewRecord]:
        yield from each(self._job, text_entries(self._file, _START), self._record, "line", typed=True)
        for replies in self._replies.values():
            yield from replies

    def _record(self, entry: str, place: str) -> NewRecord:
        if not _MESSAGE.match(entry):
            found = needed(_NOTICE.match(entry), "It has no time or sender.")
            return notice(found[2], self._time(found[1]), place)
        own, *nested = _NESTED.split(entry)
        divided = _ATTACHMENT.search(own)
        for number, reply in enumerate(nested):
            # A message's parts are divided by its attachments, and the replies to each part stand below that part.
            before, _, after = reply.partition("\n\n")
            if not after.startswith(" ") and (divided := divided or _ATTACHMENT.search(after)):
                own, nested[number] = own + after, before
        key, record = self._message(own, place)
        if waiting := self._replies.get(key):
            record.reply_to = waiting.pop(0).reply_to
        for text in nested:
            key, reply_record = self._message(re.sub(r"(?m)^ {4}", "", text), place)
            reply_record.reply_to = record.own_id
            self._replies.setdefault(key, []).append(reply_record)
        return record

    def _message(self, entry: str, place: str) -> tuple[tuple[datetime, str], NewRecord]:
        header = needed(_MESSAGE.match(entry))
        time, sender, body = self._time(header[1]), header[2].strip(), entry[header.end() :]
        given = [pair for lines in _REACTIONS.findall(body) for pair in _REACTION.findall(lines)]
        names = [base_name(path.strip()) for path in _ATTACHMENT.findall(body)]
        body, edits = _FIRST_VERSION.subn(r"\1", _REMARK.sub("", _ATTACHMENT.sub("", _REACTIONS.sub("", body))))
        record = message(
            body,
            time,
            sender,
            place,
            edited=bool(edits),
            deleted=bool(_UNSENT.fullmatch(body.strip())),
            attachments=names,
            reactions=reactions((TAPBACKS.get(word, word), name.strip()) for word, name in given),
        )
        record.own_id = f"{time} {fingerprint(record.text)}"
        return (time, sender), record

    def _time(self, text: str) -> datetime:
        return needed(self._dates.read(" ".join(text.split())))
