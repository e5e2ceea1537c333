"""Mail: mbox files (Gmail's Takeout, Thunderbird, Apple Mail) and eml files.

The mail of one folder or zip is one source, and so are eml files dropped together. A thread is named by its subject.
The sender is the name in `From`, else the address. The time is that of `Date`, else of the mbox's `From ` line, else
of the latest `Received`. A mail that two files hold is kept once. Attachments are named, not read.

Of the history that a reply quotes at its end, the lines are left out that the mail that it answers holds too, if that
is in the same import. Quotes between a reply's own lines, and forwarded or enclosed mails, always stay.
"""

import pickle
import re
import sqlite3
from collections.abc import Hashable, Iterator
from contextlib import closing

from qera_desktop.errors import QeraError
from qera_desktop.importers.archives.limits import LARGEST_WHOLE, MEGABYTE, MOST_PIECES, PastLimit, TooDeep, check_lines
from qera_desktop.importers.chats.mail_history import without_history
from qera_desktop.importers.chats.mail_messages import Mail, read_mail
from qera_desktop.importers.chats.messages import UNKNOWN, Namesakes, message
from qera_desktop.importers.duplicates import export_of, place_in, sparing_others
from qera_desktop.importers.job import File, Job, NewRecord, NewSource
from qera_desktop.library.db.sql import to_microseconds
from qera_desktop.library.ingest.staging import LONGEST_RECORD, NO_TIME
from qera_desktop.library.people.similar_names import name_words
from qera_desktop.records import Column

# A body's "From here on" is not always escaped. A real separator has a time, or stands alone.
_SEPARATOR = re.compile(rb"^From (?:[^\n]{0,200}\d\d?:\d\d[^\n]{0,40}|-? ?\r?)\n(?=[!-9;-~]+:)", re.MULTILINE)
_HEADER_BLOCK = re.compile(rb"(?:[!-9;-~]++:[^\n]*+\n(?:[ \t][^\n]*+\n)*+)++")
_MAIL_HEADERS = {b"date", b"message-id", b"received", b"mime-version", b"content-type"}
_ESCAPED_FROM = re.compile(rb"\n>(>*From )")
_REPLY_MARKS = re.compile(
    r"^(?:(?:re|fwd?|aw|wg|sv|vs|tr|rv|res|enc|antw|odp|rif|r|ynt|回复|回覆|答复|转发|отв)(?:\[\d+\])? ?[:：]\s*)+",
    re.IGNORECASE,
)
_CHUNK = MEGABYTE
_LONGEST_SEPARATOR = 400


def recognise(file: File) -> bool:
    head = _trimmed(file.head)
    separator = _SEPARATOR.match(head)
    block = _HEADER_BLOCK.match(head + b"\n", separator.end() if separator else 0)
    if not block or separator:
        return bool(block)
    names = set(re.findall(rb"(?m)^([\w-]+):", block[0].lower()))
    has_sender = re.search(rb"(?im)^from:.*(?:\n[ \t].*)*@", block[0])
    return b"message-id" in names or bool(has_sender and (names & _MAIL_HEADERS or _is_bare(names)))


def group(file: File) -> Hashable:
    return export_of(file) or (file if _is_mbox(file) else None)


def read(files: list[File], job: Job) -> Iterator[NewSource]:
    export = export_of(files[0])
    if len(files) == 1 and files[0].name != "mbox":
        name = files[0].title
    else:
        folder = files[0].folder if len({file.folder for file in files}) == 1 else export
        name = re.sub(r"\.(?:zip|mbox)$", "", folder.name) if folder and folder.name else "Mail"
    for file in files:
        if index := file.folder.files.get(f"{file.name}.msf") or file.folder.files.get("table_of_contents"):
            job.claim(index, "It is the mail program's index.")
    yield NewSource(name, "email", "chat", _records(files, job), [Column("To", "text")], order="thread")


def _is_bare(names: set[bytes]) -> bool:
    """A mail pasted from Outlook has "Sent", and often others below it. As notes it loses nothing."""
    return {b"to", b"subject"} <= names and b"sent" not in names


def _trimmed(data: bytes) -> bytes:
    return _with_line_feeds(data.removeprefix(b"\xef\xbb\xbf").lstrip())


def _with_line_feeds(data: bytes) -> bytes:
    """Mailboxes of the classic Mac OS end their lines with a carriage return alone."""
    return data if b"\n" in data else data.replace(b"\r", b"\n")


def _is_mbox(file: File) -> bool:
    return _trimmed(file.head).startswith(b"From ")


def _records(files: list[File], job: Job) -> Iterator[NewRecord]:
    # Gmail writes the newest mail first, so all of them wait in a temporary database until the last has been read.
    with closing(sqlite3.connect("", check_same_thread=False)) as waiting:
        rows, names = _set_aside(files, job, waiting)
        threads: dict[str, str] = {}
        shortened = 0
        for row, data in waiting.execute("SELECT rowid, mail FROM mails"):
            files[0].reached(0)  # Lets Cancel through.
            place, mail = pickle.loads(data)
            record = _record(mail, place, threads, job)
            record.sender = names[_writer(mail)]
            if (earlier := rows.get(mail.parent, row)) != row:
                [(data,)] = waiting.execute("SELECT mail FROM mails WHERE rowid = ?", [earlier])
                whole, record.text = record.text, without_history(record.text, pickle.loads(data)[1])
                shortened += record.text != whole
            yield record
    if shortened:
        job.note(f"Replies whose quoted history was left out, as the earlier mail is here itself: {shortened:,}.")


def _set_aside(files: list[File], job: Job, waiting: sqlite3.Connection) -> tuple[dict[str | None, int], Namesakes]:
    """Returns the row of each Message-ID, and the name to show for each writer."""
    waiting.execute("CREATE TABLE mails (mail BLOB)")
    rows: dict[str | None, int] = {}
    first_mails: dict[tuple[str, str], int] = {}
    copies = 0
    for place, mail in (
        found for file in files for found in sparing_others(file, files, job, _mails(file, files, job))
    ):
        if mail.id in rows:
            copies += 1
            continue
        row = waiting.execute("INSERT INTO mails VALUES (?)", [pickle.dumps((place, mail))]).lastrowid
        if mail.id and row:
            rows[mail.id] = row
        writer, time = _writer(mail), to_microseconds(mail.time) if mail.time else NO_TIME
        first_mails[writer] = min(time, first_mails.get(writer, time))
    if copies:
        job.skip("copies", f"Mails with the same Message-ID as an earlier one are kept once: {copies:,}.")
    # Numbered by who wrote first, so that a later export numbers them alike.
    names = Namesakes()
    if namesakes := [
        writer for writer in sorted(first_mails, key=first_mails.__getitem__) if names[writer] != writer[1]
    ]:
        job.note(
            f"Senders who have another's name but their own address were numbered: {len(namesakes):,}. "
            f"“{names[namesakes[0]]}” is {namesakes[0][0]}. Join those who are one person."
        )
    return rows, names


def _writer(mail: Mail) -> tuple[str, str]:
    """The address and the name. A firm writes from many addresses at the domain that bears its name."""
    name = (mail.sender or "").strip() or UNKNOWN
    local, _, domain = mail.fields["address"].partition("@")
    is_firm = "".join(name_words(name)) in domain.replace("-", "").split(".")[:-1]
    return name if is_firm else f"{local.partition('+')[0]}@{domain}", name


def _record(mail: Mail, place: str, threads: dict[str, str], job: Job) -> NewRecord:
    subject = _REPLY_MARKS.sub("", mail.subject)
    thread = next((threads[key] for key in mail.kin if key in threads), subject or "(no subject)")
    for key in mail.kin:
        threads.setdefault(key, thread)
    # A search looks at the text alone, so the subject stands in it wherever it is new.
    heading = "" if mail.parent and subject == thread else mail.subject
    text = "\n\n".join(filter(None, (heading, mail.body))) or mail.subject
    if len(text) > LONGEST_RECORD:
        job.skip(place, f"The text after the first {LONGEST_RECORD:,} characters is past the limit.")
    if mail.time is None:
        job.note("Some mails have no readable date. They are kept without one.")
    record = message(text[:LONGEST_RECORD], mail.time, mail.sender or UNKNOWN, place, **mail.fields)
    record.thread, record.own_id, record.reply_to = thread, mail.id, mail.parent
    return record


def _mails(file: File, files: list[File], job: Job) -> Iterator[tuple[str, Mail]]:
    is_mbox = _is_mbox(file)
    mailbox = file.title if is_mbox and file.name != "mbox" else file.folder.name.removesuffix(".mbox")
    for number, (data, is_last) in enumerate(_split(file, is_mbox), 1):
        place = place_in(file, files, f"mail {number}")
        try:
            if len(data) > MOST_PIECES:
                check_lines(data.count(b"\n") + data.count(b"\r"))
            mail = read_mail(_ESCAPED_FROM.sub(rb"\n\1", data) if is_mbox else data, mailbox)
        except PastLimit as error:
            job.skip(place, str(error))
            continue
        except RecursionError:
            job.skip(place, str(TooDeep()))
            continue
        except ValueError, LookupError:
            job.skip(place, "The mail is damaged.")
            continue
        if is_last and mail.unfinished and not data.endswith((b"\n\n", b"\n\r\n")):
            raise QeraError(f"It is cut off within mail {number}. Export it again.")
        if mail.draft:
            job.skip(place, "It is a draft.")
        else:
            yield place, mail


def _split(file: File, is_mbox: bool) -> Iterator[tuple[bytes, bool]]:
    """Each mail, and whether it is the file's last."""
    with file.open() as stream:
        waiting, searched = bytearray(_trimmed(stream.read(_CHUNK))), 1
        while True:
            start = 0
            at = searched - 1
            while is_mbox and (at := waiting.find(b"\nFrom ", at) + 1):
                if _SEPARATOR.match(waiting, at):
                    yield bytes(waiting[start:at]), False
                    start = at
            del waiting[:start]
            if len(waiting) > LARGEST_WHOLE:
                raise QeraError(f"It has a mail of more than {LARGEST_WHOLE // MEGABYTE} MB, which is the limit.")
            searched = max(1, len(waiting) - _LONGEST_SEPARATOR)
            if not (chunk := stream.read(_CHUNK)):
                yield bytes(waiting), True
                return
            waiting += _with_line_feeds(chunk)
