"""Messenger and Instagram chats as web pages. Their class names mean nothing, but have changed only once."""

import re
from collections.abc import Hashable, Iterator
from functools import partial
from html import unescape
from typing import TYPE_CHECKING

from qera_desktop.importers.chats import messenger
from qera_desktop.importers.chats.messages import UNKNOWN, base_name, chat, paragraphs, reactions
from qera_desktop.importers.chats.parts import by_number, claim, each, load_page, loaded, needed, within
from qera_desktop.importers.job import File, Job, NewRecord, NewSource
from qera_desktop.importers.values.dates import Dates

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

_SENDER, _TIME, _REACTIONS = "._a6-h, ._2lel", "._a6-o, ._a72d, ._2lem", "ul._a6-q, ul._tqp"
_STYLE = re.compile(r"_a6-g|_a706|_2lek|uiBoxWhite|<base href=\"\.\./")
_BLOCK_END = "\x1e"
_TITLE = re.compile(r"<title>([^<]*)</title>")
_REACTION = re.compile(r"([^\w\s]+)\s*(.*?)(?: \((?=[^()]*\d\d)[^()]*+\))?", re.DOTALL)


def recognise(file: File) -> bool:
    """Posts, likes and followers come in pages of the same style."""
    text = file.head_text
    if not (text.lstrip().startswith("<") and _STYLE.search(text)):
        return False
    named_in_title = re.search(rf'_a6-i"[^<>]*+>(?:<div>)?{re.escape(_title(file))}<', text)
    return bool(file.name.startswith("message_") or ">Participants: " in text or named_in_title)


def group(file: File) -> Hashable:
    return messenger.group(file)


def read(files: list[File], job: Job) -> Iterator[NewSource]:
    if files[0].name.startswith("message_"):
        claim(job, files[0].folder, messenger.MEDIA_FOLDERS)
    yield chat(unescape(_title(files[0])), "messenger", _records(files, job), order="time")


def _title(file: File) -> str:
    found = _TITLE.search(file.head_text)
    return found[1].strip() if found else ""


def _records(files: list[File], job: Job) -> Iterator[NewRecord]:
    """From the last page's end, since pages run newest first and many messages share a minute."""
    for file, page in loaded(by_number(files)[::-1], job, load_page):
        stamps = _stamps(page)
        dates = Dates(job, file, [stamp.text().strip() for stamp in stamps].copy)
        entries = reversed(list(enumerate(stamps, 1)))
        yield from each(job, entries, partial(_record, dates), f"{within(file, files)}message", typed=True)


def _stamps(page: LexborHTMLParser) -> list[LexborNode]:
    """Each message's time, which stands directly in the message's box."""
    found = page.css(_TIME)
    ids = {node.mem_id for node in found}
    return [node for node in found if node.parent and node.parent.mem_id not in ids]


def _record(dates: Dates, stamp: LexborNode, place: str) -> NewRecord:
    time, box = needed(dates.read(stamp.text().strip())), needed(stamp.parent)
    heading = box.css_first(_SENDER)
    sender = heading.text().strip() if heading else ""
    given = [_REACTION.fullmatch(item.text().strip()) for found in box.css(_REACTIONS) for item in found.css("li")]
    links = [node.attributes.get("href") or node.attributes.get("src") or "" for node in box.css("a, video, audio")]
    files = dict.fromkeys(base_name(link) for link in links if link and not re.match(r"\w+:", link))
    has_picture = box.css_first("img") is not None
    for part in (stamp, heading, *box.css(_REACTIONS)):
        if part:
            part.decompose()
    for line_break in box.css("br"):
        line_break.replace_with("\n")
    for block in box.css("div"):
        block.insert_after(_BLOCK_END)
    return messenger.spoken_or_echo(
        paragraphs(*box.text().split(_BLOCK_END)),
        time,
        sender or UNKNOWN,
        place,
        attachments=list(files),
        media=has_picture and not files,
        reactions=reactions((found[1], found[2]) for found in given if found),
    )
