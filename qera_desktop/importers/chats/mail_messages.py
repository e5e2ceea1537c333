"""One mail: its headers, its words and the names of its attachments."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email import errors, message_from_bytes
from email.header import decode_header
from email.message import Message
from email.policy import Compat32
from email.utils import getaddresses, parsedate_to_datetime
from typing import Any, cast

from msgspec import Struct

from qera_desktop.importers.archives.limits import LONGEST_NAME, PastLimit, checked_name
from qera_desktop.importers.html_text import html_to_text

# Mail programs name a small character set, and write the larger one that contains it.
_CHARSETS = {
    **dict.fromkeys(("us-ascii", "ascii"), "utf-8"),
    **dict.fromkeys(("iso-8859-1", "latin1"), "cp1252"),
    **dict.fromkeys(("ks_c_5601-1987", "euc-kr"), "cp949"),
    **dict.fromkeys(("shift_jis", "shift-jis", "x-sjis", "windows-31j"), "cp932"),
    **dict.fromkeys(("gb2312", "gbk", "x-gbk"), "gb18030"),
    "iso-2022-jp": "iso2022_jp_ext",
    "iso-8859-8-i": "iso-8859-8",
    "windows-874": "cp874",
}
_ENCODED_WORDS = re.compile(r"=\?[^?\s]+\?[BbQq]\?[^?]*\?=(?:\s*=\?[^?\s]+\?[BbQq]\?[^?]*\?=)*")
_ID = re.compile(r"<([^<>\s]+)>")
_UNCLOSED = (errors.CloseBoundaryNotFoundDefect, errors.StartBoundaryNotFoundDefect)
_FORWARDED = re.compile(r"(?:fwd?|wg|tr|rv|enc|转发) ?[:：]", re.IGNORECASE)
_DRAFTS = re.compile(
    r"drafts?|entw[uü]rfe?|brouillons?|borrador(?:es)?|bozz[ae]|rascunhos?|concepten|utkast|wersje robocze|черновики?"
    r"|taslaklar|下書き|草稿|임시보관함",
    re.IGNORECASE,
)


class Mail(Struct, frozen=True):
    id: str | None
    parent: str | None
    """The id of the mail that it answers."""
    kin: tuple[str, ...]
    """Ids that the mails of one thread have in common."""
    time: datetime | None
    sender: str | None
    subject: str
    body: str
    fields: dict[str, Any]
    unfinished: bool
    draft: bool


class _ShortParameters(Compat32):
    """The library takes quadratic time over the parameters of a header."""

    def header_source_parse(self, sourcelines: list[str]) -> tuple[str, str]:
        name, value = super().header_source_parse(sourcelines)
        if len(value) > LONGEST_NAME and name.lower() in ("content-type", "content-disposition"):
            raise PastLimit("It has a content header of more than {} characters", LONGEST_NAME)
        return name, value


def read_mail(data: bytes, mailbox: str) -> Mail:
    """`mailbox` is the name of the folder that the mail program kept it in."""
    message = message_from_bytes(data, policy=_ShortParameters())
    attachments: list[str] = []
    body = "\n\n".join(filter(None, _texts(message, attachments)))
    headers = _headers(message)
    subject = _decode_words(headers.get("subject", ""))
    own = _ID.findall(headers.get("message-id", ""))[:1] or headers.get("message-id", "").split()[:1]
    earlier = _ID.findall(headers.get("references", "")) + _ID.findall(headers.get("in-reply-to", ""))[:1]
    senders = _people(headers.get("from") or headers.get("sender", ""))
    fields = {
        "To": ", ".join(name for name, _ in _people(headers.get("to", ""))),
        "cc": ", ".join(name for name, _ in _people(headers.get("cc", ""))),
        "address": senders[0][1] if senders else "",
        "labels": _decode_words(headers.get("x-gmail-labels", "")),
        "attachments": attachments,
    }
    in_drafts = any(_DRAFTS.fullmatch(label.strip()) for label in (mailbox, *str(fields["labels"]).split(",")))
    dates = (headers.get("date", ""), message.get_unixfrom() or "", headers.get("received", "").rpartition(";")[2])
    return Mail(
        id=own[0] if own else None,
        parent=earlier[-1] if earlier and not _FORWARDED.match(subject) else None,
        kin=tuple(filter(None, (headers.get("x-gm-thrid"), *earlier, *own))),
        time=next(filter(None, map(_read_date, dates)), None),
        sender=checked_name(senders[0][0]) if senders else None,
        subject=checked_name(subject),
        body=body,
        fields=fields,
        unfinished=not re.search(rb"\n\r?\n", data) or any(isinstance(d, _UNCLOSED) for d in message.defects),
        draft="received" not in headers and (in_drafts or headers.get("x-unsent") == "1"),
    )


def _headers(message: Message) -> dict[str, str]:
    """The first of each name."""
    charset = next(filter(None, message.get_charsets()), None)
    return {name.lower(): _unfold(value, charset) for name, value in reversed(list(message.raw_items()))}


def _texts(part: Message, attachments: list[str]) -> Iterator[str]:
    kind, disposition, name = part.get_content_type(), part.get_content_disposition(), _file_name(part)
    children = cast(list[Message], part.get_payload()) if part.is_multipart() else []
    if kind == "message/rfc822" and children:
        enclosed = _headers(children[0])
        sender, subject = (_decode_words(enclosed.get(header, "")) for header in ("from", "subject"))
        yield f"[Enclosed mail from {sender or 'unknown'}: {subject or '(no subject)'}]"
        yield from _texts(children[0], attachments)
    elif kind == "multipart/alternative" and children:
        versions = ["\n\n".join(filter(None, _texts(child, attachments))) for child in children]
        yield next(filter(None, versions), "")
    elif children:
        for child in children:
            yield from _texts(child, attachments)
    elif disposition == "attachment" or (name and (kind, disposition) != ("text/plain", "inline")):
        attachments.append(name or kind)
    elif kind in ("text/plain", "text/html") or kind.startswith("multipart/"):
        yield _words(part)
    elif kind != "text/calendar":
        attachments.append(kind)


def _words(part: Message) -> str:
    text = _decode(cast(bytes, part.get_payload(decode=True) or b""), part.get_content_charset())
    if part.get_content_subtype() == "html":
        return html_to_text(text)
    text = text.replace("\r\n", "\n")
    if str(part.get_param("format")).lower() == "flowed":
        gap = "" if str(part.get_param("delsp")).lower() == "yes" else " "
        text = re.sub(r"(?m)^((?!>|-- $).*\S) \n(?=[^>\n])", rf"\1{gap}", text)
    return text.strip()


def _file_name(part: Message) -> str:
    headers = Message()
    for name, value in part.raw_items():
        if name.lower() in ("content-type", "content-disposition"):
            headers[name] = _unfold(value, None)
    return _decode_words(headers.get_filename() or "")


def _decode(data: bytes, charset: str | None) -> str:
    name = (charset or "utf-8").lower().partition("*")[0]
    try:
        return data.decode(_CHARSETS.get(name, name), "replace")
    except LookupError, ValueError:
        return data.decode("utf-8", "replace")


def _unfold(value: str, charset: str | None) -> str:
    """Headers with bytes above 127 are UTF-8 by the standard, and in old mail of the body's character set."""
    data = value.encode("utf-8", "surrogateescape")
    try:
        text = data.decode()
    except UnicodeDecodeError:
        text = _decode(data, charset)
    return " ".join(text.split())


def _decode_words(text: str) -> str:
    def decoded(found: re.Match[str]) -> str:
        with suppress(errors.HeaderParseError, ValueError):
            pieces = decode_header(found[0])
            return "".join(p if isinstance(p, str) else _decode(p, charset) for p, charset in pieces)
        return found[0]

    return " ".join(_ENCODED_WORDS.sub(decoded, text).split())


def _people(header: str) -> list[tuple[str, str]]:
    """Each one's name, or else address, and address."""
    # Outlook leaves the comma of "Roe, Sunniva <…>" unquoted.
    header = re.sub(r'^([^"<@,=:]+,[^"<@,=]+?) ?(?=<[^<]*$)', r'"\1" ', header)
    pairs = [(_decode_words(name).strip("'\""), address.lower()) for name, address in getaddresses([header])]
    people = [(name or address, address) for name, address in pairs if name or address]
    return people or ([(_decode_words(header), "")] if "@" in header else [])


def _read_date(text: str) -> datetime | None:
    # Gmail's `From ` line has the zone before the year.
    text = re.sub(r"^From .*?(\w{3}) +(\d+) (\d+:[\d:]+) (?:(\S+) )?(\d{4})", r"\2 \1 \5 \3 \4", text)
    try:
        time = parsedate_to_datetime(text)
    except ValueError, IndexError, OverflowError, TypeError:
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            return None
    return time.replace(tzinfo=UTC) if time.tzinfo is None and "-0000" in text else time
