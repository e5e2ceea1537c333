"""Telegram Desktop's HTML export, whose chats run over pages of a thousand messages."""

import re
from collections.abc import Hashable, Iterator
from datetime import datetime
from html import unescape
from typing import TYPE_CHECKING, Any

from qera_desktop.importers.chats.messages import UNKNOWN, base_name, chat, message, notice, paragraphs, reaction
from qera_desktop.importers.chats.parts import by_number, claim, each, load_page, loaded, needed, neighbourhood, within
from qera_desktop.importers.job import File, Job, NewRecord, NewSource
from qera_desktop.importers.values.dates import Dates

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

_TITLE = re.compile(r'<div class="text bold">(.{0,2000}?)</div>', re.DOTALL)
_PAGE_NUMBER = re.compile(r"(?<!\d)\d*+\.html?$")
# The offset is the zone's standard one even in summer, so the time is taken as wall-clock.
_OFFSET = re.compile(r" UTC.*")
_VIA_BOT = re.compile(r"(?<!\s)\s++via @\w+$")
_MESSAGE_ID = re.compile(r"message(-?\d+)$")
_LINK = ("http://", "https://")


def recognise(file: File) -> bool:
    text = file.head_text
    return text.lstrip().startswith("<") and 'class="history"' in text and 'class="message ' in text


def group(file: File) -> Hashable:
    return neighbourhood(file), _title(file), _PAGE_NUMBER.sub("", file.name)


def read(files: list[File], job: Job) -> Iterator[NewSource]:
    pages = by_number(files)
    yield chat(unescape(_title(pages[0])), "telegram", _Chat(pages[0], job).records(pages))


def _title(file: File) -> str:
    found = _TITLE.search(file.head_text)
    return found[1].strip() if found else ""


class _Chat:
    def __init__(self, file: File, job: Job) -> None:
        self._job, self._folder = job, file.folder
        self._dates = Dates(job, file, list, usual="dmy")
        self._sender = self._forwarded_from = UNKNOWN
        self._time: datetime | None = None

    def records(self, pages: list[File]) -> Iterator[NewRecord]:
        for file, page in loaded(pages, self._job, load_page):
            entries = enumerate(page.css("div.history > div.message"), 1)
            yield from each(self._job, entries, self._record, f"{within(file, pages)}entry", typed=True)

    def _record(self, node: LexborNode, place: str) -> NewRecord | None:
        own_id = _id(node.attributes.get("id"))
        if "service" in (node.attributes["class"] or "").split():
            text = " ".join(_text(node, ".body").split())
            # Older groups number their messages below zero too, so a divider is known by its words.
            if day := self._dates.read(text):
                self._time = self._time if self._time and self._time.date() == day.date() else day
                return None
            # A notice has no time of its own. It takes that of the entry above it.
            record = notice(text, self._time, place)
        else:
            record = self._message(node, place)
        record.own_id = own_id
        return record

    def _message(self, node: LexborNode, place: str) -> NewRecord:
        # A message that is "joined" to the one above repeats neither name.
        self._sender = _name(node.css_first(".body:not(.forwarded) > .from_name")) or self._sender
        self._forwarded_from = _name(node.css_first(".forwarded > .from_name")) or self._forwarded_from
        stamp = needed(node.css_first(".body > .date[title]")).attributes["title"] or ""
        self._time = needed(self._dates.read(_OFFSET.sub("", stamp)))
        for line_break in node.css(".text br"):
            line_break.replace_with("\n")
        words = _text(node, ".body > .text")
        hidden = [link for link in _links(node, ".body > .text a") if link.startswith(_LINK) and link not in words]
        described, fields = self._media(node)
        record = message(
            paragraphs(
                words, *(link for link in hidden if link.partition("//")[2].rstrip("/") not in words), described
            ),
            self._time,
            self._sender,
            place,
            forwarded_from=node.css_first(".forwarded.body") and self._forwarded_from,
            reactions=[_reaction(given) for given in node.css(".reactions .reaction")],
            **fields,
        )
        record.reply_to = next(map(_id, _links(node, ".reply_to a")), None)
        return record

    def _media(self, node: LexborNode) -> tuple[str, dict[str, Any]]:
        """The words that stand for a poll, a place, a contact or a call, and the fields."""
        media = node.css_first(".media_wrap")
        if media is None:
            return "", {}
        if poll := media.css_first(".media_poll"):
            return paragraphs(*(" ".join(row.text().split()) for row in poll.css(".question, .answer"))), {"poll": True}
        links = _links(media, "a")
        words = " ".join(filter(None, (_text(media, part) for part in (".title", ".description", ".status"))))
        if media.css_first(".media_location, .media_live_location, .media_venue"):
            return words, {"location": next(iter(links), None)}
        if media.css_first(".media_call, .media_contact, .media_game, .media_invoice"):
            return words, {"call": bool(media.css_first(".media_call"))}
        # An account's export links its files from the top folder.
        claim(self._job, self._folder, (re.sub(r"^\.\./\.\./chats/[^/]+/", "", link) for link in links))
        names = [base_name(link) for link in links] or [_text(media, ".media_file .title")]
        return "", {"attachments": names} if any(names) else {"media": True}


def _text(node: LexborNode, selector: str) -> str:
    found = node.css_first(selector)
    return found.text().strip() if found else ""


def _name(node: LexborNode | None) -> str:
    return _VIA_BOT.sub("", node.text(deep=False).strip()) if node else ""


def _links(node: LexborNode, selector: str) -> list[str]:
    return [link for anchor in node.css(selector) if (link := anchor.attributes.get("href"))]


def _id(text: str | None) -> str | None:
    found = _MESSAGE_ID.search(text or "")
    return found[1] if found else None


def _reaction(node: LexborNode) -> dict[str, Any]:
    count = _text(node, ".count")
    faces = node.css(".userpic")
    names = (face.attributes.get("title") for face in node.css("[title]"))
    return reaction(_text(node, ".emoji"), int(count) if count.isdecimal() else len(faces), names)
