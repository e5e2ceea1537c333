"""A phone's texts in the XML of SMS Backup & Restore."""

import re
from collections.abc import Iterator
from functools import partial
from xml.parsers import expat

from msgspec import Struct

from qera_desktop.errors import QeraError
from qera_desktop.importers.chats.messages import OWNER, UNKNOWN, chat, from_epoch, message, paragraphs
from qera_desktop.importers.chats.parts import LeftOut, each
from qera_desktop.importers.job import File, Job, NewRecord, NewSource
from qera_desktop.importers.xml_streams import XmlStream

_CHUNK = 4 * 1024 * 1024
_ROOT = re.compile(r"<smses[\s>]")
_REFERENCES = re.compile(r"(?:&#(?:\d{1,7}|x[0-9A-Fa-f]{1,6});)+")
_UNFINISHED = re.compile(r"(?:&#(?:5[56]\d{3}|x[Dd][89ABab]\w\w);)?(?:&#?\w*)?$")
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_NOTHING = ("null", "", "(Unknown)", "insert-address-token")
_RECEIVED, _SENT, _DRAFT = "1", "2", "3"
_FROM = "137"


class _Text(Struct):
    """An `sms` or `mms` element. Attributes that say nothing are left out."""

    own: dict[str, str]
    parts: list[dict[str, str]] = []
    addresses: list[dict[str, str]] = []

    @property
    def others(self) -> list[str]:
        return [address for address in self.own.get("address", "").split("~") if address]


def recognise(file: File) -> bool:
    return file.head_text.lstrip().startswith("<") and bool(_ROOT.search(file.head_text[:5000]))


def read(files: list[File], job: Job) -> Iterator[NewSource]:
    [file] = files
    # A group's names are not in the order of its numbers, so names are learnt from the other conversations.
    names: dict[str, str] = {}
    for _, text in _texts(file):
        if len(text.others) == 1 and "contact_name" in text.own:
            names[_key(text.others[0])] = text.own["contact_name"]
    yield chat("Text messages", "sms", each(job, _texts(file), partial(_record, names), "message"), order="thread")


def _record(names: dict[str, str], text: _Text, place: str) -> NewRecord:
    def name(address: str) -> str:
        return names.setdefault(_key(address), address)

    own, others = text.own, text.others
    box = own.get("msg_box") or own["type"]
    if box == _DRAFT:
        raise LeftOut("It is a draft.")
    if box != _RECEIVED:
        sender = OWNER
    elif len(others) == 1:
        sender = name(others[0])
    else:
        sender = next(
            (name(a["address"]) for a in text.addresses if a.get("type") == _FROM and "address" in a), UNKNOWN
        )
    files = [part for part in text.parts if part.get("ct") not in ("text/plain", "application/smil")]
    file_names = [found for part in files if (found := part.get("name") or part.get("fn") or part.get("cl"))]
    words = (part.get("text") for part in text.parts if part.get("ct") == "text/plain")
    record = message(
        paragraphs(own.get("sub") or own.get("subject"), own.get("body"), *words),
        from_epoch(own["date"]),
        sender,
        place,
        attachments=file_names,
        media=len(file_names) < len(files),
        not_sent=box not in (_RECEIVED, _SENT),
    )
    record.thread = ", ".join(sorted(set(map(name, others or [a.get("address", UNKNOWN) for a in text.addresses]))))
    return record


def _key(address: str) -> str:
    """One number is written with and without its country code."""
    digits = re.sub(r"[\s()+.-]", "", address)
    return digits[-9:] if digits.isdecimal() else address.casefold()


def _texts(file: File) -> Iterator[tuple[int, _Text]]:
    begun: list[_Text] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        # A message that says "null" means it.
        known = {k: v for k, v in attributes.items() if k != "data" and (v not in _NOTHING or k == "body")}
        if tag in ("sms", "mms"):
            begun.append(_Text(known))
        elif begun and tag in ("part", "addr"):
            (begun[-1].parts if tag == "part" else begun[-1].addresses).append(known)

    stream = XmlStream()
    stream.parser.StartElementHandler = start
    count = 0
    try:
        for chunk in _without_media(_mended(file)):
            stream.feed(chunk.encode())
            yield from enumerate(begun[:-1], count + 1)
            count += len(begun[:-1])
            del begun[:-1]
        stream.end()
    except expat.ExpatError as error:
        raise QeraError(f"The XML is cut off or damaged at line {error.lineno}. Make the backup again.") from error
    yield from enumerate(begun, count + 1)


def _without_media(chunks: Iterator[str]) -> Iterator[str]:
    """A video is one attribute, which the parser would search anew with each chunk."""
    in_media = False
    for chunk in chunks:
        if in_media and not any(mark in chunk for mark in "\"'<"):
            continue
        in_media = chunk.endswith(' data="', 0, chunk.rfind('"') + 1)
        yield chunk


def _mended(file: File) -> Iterator[str]:
    """The app writes an emoji as references to its two surrogates, and lets control characters through."""
    with file.open_text() as stream:
        text = stream.read(_CHUNK).lstrip()
        while text:
            more = stream.read(_CHUNK)
            unfinished = _UNFINISHED.search(text, max(0, len(text) - 30)) if more else None
            end = unfinished.start() if unfinished else len(text)
            yield _FORBIDDEN.sub("", _REFERENCES.sub(_joined, text[:end]))
            text = text[end:] + more


def _joined(run: re.Match[str]) -> str:
    numbers = (int(n[1:], 16) if n[0] == "x" else int(n) for n in run[0][2:-1].split(";&#"))
    halves = "".join(chr(number) if number <= 0x10FFFF else "\ufffd" for number in numbers)
    whole = halves.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return "".join(f"&#{ord(character)};" for character in _FORBIDDEN.sub("", whole))
