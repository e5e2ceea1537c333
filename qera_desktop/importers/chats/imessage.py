"""The Messages database of a Mac or an iPhone. Only a copy of it is opened."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta

from qera_desktop.errors import QeraError
from qera_desktop.importers.archives.limits import LONGEST_VALUE
from qera_desktop.importers.chats.messages import (
    OWNER,
    TAPBACKS,
    UNKNOWN,
    base_name,
    chat,
    message,
    notice,
    paragraphs,
    reactions,
)
from qera_desktop.importers.chats.parts import LeftOut, claim, each
from qera_desktop.importers.job import File, Job, NewRecord, NewSource

_EPOCH = datetime(2001, 1, 1, tzinfo=UTC)
_SCHEMA_REACH = 4 * 1024 * 1024
_ADDS, _REMOVES = range(2000, 3000), range(3000, 4000)
_LONG_LENGTHS = {0x81: 2, 0x82: 4}
_STAND_INS = dict.fromkeys(map(ord, "\ufffc\ufffd"))
"""Where an attachment or an app's bubble stands in the text."""
_MESSAGE_COLUMNS = """rowid guid text attributedBody subject handle_id other_handle date date_edited date_retracted
    is_from_me item_type group_action_type group_title associated_message_guid associated_message_type
    associated_message_emoji thread_originator_guid"""
_EVENTS = {
    (1, 0): "added {other}",
    (1, 1): "removed {other}",
    (2, 0): "named the conversation “{title}”",
    (3, 0): "left the conversation",
    (3, 1): "changed the group photo",
    (3, 2): "removed the group photo",
    (4, 0): "changed location sharing",
    (5, 0): "kept an audio message",
    (6, 0): "started a call",
}


def recognise(file: File) -> bool:
    if not file.head.startswith(b"SQLite format 3\0"):
        return False
    with file.open() as stream:
        start = stream.read(_SCHEMA_REACH)
    # In a young database, even the tables are only in the write-ahead log.
    return file.name == "chat.db" or (b"is_from_me" in start and b"handle_id" in start)


def read(files: list[File], job: Job) -> Iterator[NewSource]:
    [file] = files
    for suffix in ("-wal", "-shm"):
        if beside := file.folder.files.get(file.name + suffix):
            job.claim(beside)
    claim(job, file.folder, ["Attachments", "StickerCache"])
    job.note("The Messages database holds no contact names, so people appear by phone number or address.")
    yield chat("Messages", "imessage", _records(file, job), order="thread")


def _records(file: File, job: Job) -> Iterator[NewRecord]:
    try:
        with file.private_copy("-wal") as path, closing(sqlite3.connect(path)) as db:
            db.row_factory, db.text_factory = sqlite3.Row, lambda data: data.decode(errors="replace")
            db.execute("PRAGMA trusted_schema = OFF")
            db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, LONGEST_VALUE)
            messages = _Messages(db, file)
            yield from each(job, ((row["rowid"], row) for row in messages.rows()), messages.record, "row")
    except (sqlite3.DatabaseError, UnicodeDecodeError, MemoryError) as error:
        # SQLite's own message can quote the damaged bytes, and it asks for as much memory as a damaged length says.
        raise QeraError("The database is cut off or damaged. Quit Messages, and copy it again.") from error


class _Messages:
    def __init__(self, db: sqlite3.Connection, file: File) -> None:
        self._db, self._file = db, file
        # A virtual table has no root page, and can compute rows without end.
        self._tables = {
            name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage")
        }
        if not {"message", "handle"} <= self._tables:
            raise QeraError("The database holds no Messages tables. If there is a chat.db-wal, keep it beside it.")
        self._handles = {rowid: name for rowid, name in self._select("handle", "rowid id")}  # noqa: C416
        self._threads = self._thread_names()
        self._attachments = self._attachment_names()
        self._reactions = self._given_reactions()
        self._reacted_to = {guid for (guid,) in self._select("message", "guid") if guid in self._reactions}

    def rows(self) -> Iterator[sqlite3.Row]:
        return self._select("message", _MESSAGE_COLUMNS)

    def record(self, row: sqlite3.Row, place: str) -> NewRecord | None:
        if _is_reaction(row):
            if _target(row) not in self._reacted_to:
                raise LeftOut("It is a reaction to a message that is not in the database.")
            return None
        time, sender = _time(row["date"]), self._sender(row)
        text = (row["text"] or _archived_text(row["attributedBody"])).translate(_STAND_INS)
        if row["item_type"]:
            event = _EVENTS.get((row["item_type"], row["group_action_type"] or 0), "changed the conversation")
            other = self._handles.get(row["other_handle"], OWNER)
            record = notice(f"{sender} {event.format(other=other, title=row['group_title'] or '')}", time, place)
        else:
            names = self._attachments.get(row["rowid"])
            # A message that was taken back is stored as an edit to nothing.
            deleted = bool(row["date_retracted"] or (row["date_edited"] and not text.strip() and not names))
            record = message(
                paragraphs(row["subject"], text),
                time,
                sender,
                place,
                attachments=names,
                deleted=deleted,
                media=not (text.strip() or names or deleted),
                edited=row["date_edited"] and not deleted and _time(row["date_edited"]).isoformat(),
                reactions=reactions((emoji, by) for (by, _), emoji in self._reactions.get(row["guid"], {}).items()),
            )
        record.thread = self._threads.get(row["rowid"]) or self._handles.get(row["handle_id"])
        record.own_id, record.reply_to = row["guid"], row["thread_originator_guid"] or None
        return record

    def _select(self, table: str, columns: str) -> Iterator[sqlite3.Row]:
        """Each system version adds tables and columns. One that is not there yet reads as empty."""
        if table not in self._tables:
            return
        present = {"rowid", *(row["name"] for row in self._db.execute(f"PRAGMA table_info({table})"))}
        chosen = ", ".join(f"{name if name in present else 'NULL'} AS {name}" for name in columns.split())
        cursor = self._db.execute(f"SELECT {chosen} FROM {table}")
        while rows := cursor.fetchmany(1000):
            # The file has been read already, so this is where a Cancel is noticed.
            self._file.reached(0)
            yield from rows

    def _sender(self, row: sqlite3.Row) -> str:
        return OWNER if row["is_from_me"] else str(self._handles.get(row["handle_id"]) or UNKNOWN)

    def _thread_names(self) -> dict[int, str]:
        members: dict[int, set[str]] = defaultdict(set)
        for chat_id, handle_id in self._select("chat_handle_join", "chat_id handle_id"):
            members[chat_id].add(str(self._handles.get(handle_id) or UNKNOWN))
        names = {
            rowid: title or ", ".join(sorted(members[rowid])) or identifier
            for rowid, title, identifier in self._select("chat", "rowid display_name chat_identifier")
        }
        joins = self._select("chat_message_join", "chat_id message_id")
        return {message_id: names[chat_id] for chat_id, message_id in joins if chat_id in names}

    def _attachment_names(self) -> dict[int, list[str]]:
        files = self._select("attachment", "rowid transfer_name filename")
        names = {rowid: name or base_name(str(path or "")) for rowid, name, path in files}
        attached = defaultdict(list)
        for message_id, attachment_id in self._select("message_attachment_join", "message_id attachment_id"):
            # A link's preview is stored as an attachment too.
            if (name := str(names.get(attachment_id) or "")) and not name.endswith(".pluginPayloadAttachment"):
                attached[message_id].append(name)
        return attached

    def _given_reactions(self) -> dict[str, dict[tuple[str, str], str]]:
        """By message, then by giver and part of the message. A later reaction replaces an earlier one."""
        columns = "date handle_id is_from_me associated_message_guid associated_message_type associated_message_emoji"
        given: dict[str, dict[tuple[str, str], str]] = defaultdict(dict)
        emojis = dict(enumerate(TAPBACKS.values()))
        for row in sorted(filter(_is_reaction, self._select("message", columns)), key=_order_of):
            kind, key = row["associated_message_type"], (self._sender(row), row["associated_message_guid"])
            emoji = row["associated_message_emoji"] or emojis.get(kind % 1000, "sticker")
            standing = given[_target(row)]
            if kind in _ADDS:
                standing[key] = emoji
            elif standing.get(key) == emoji:
                del standing[key]
        return given


def _is_reaction(row: sqlite3.Row) -> bool:
    kind = row["associated_message_type"]
    return isinstance(kind, int) and (kind in _ADDS or kind in _REMOVES)


def _order_of(row: sqlite3.Row) -> float:
    """SQLite lets any column hold any type."""
    return float(row["date"]) if isinstance(row["date"], int | float) else 0


def _target(row: sqlite3.Row) -> str:
    """The guid stands behind "p:0/" or "bp:"."""
    return str(row["associated_message_guid"]).rpartition("/")[2].removeprefix("bp:")


def _time(count: int) -> datetime:
    """Seconds in old databases, and nanoseconds in new ones."""
    return _EPOCH + timedelta(seconds=count // 10**9 if count > 1e11 else count)


def _archived_text(blob: bytes | None) -> str:
    """The string in an archived NSAttributedString: five bytes after the class name come its length and its UTF-8."""
    if not blob:
        return ""
    rest = blob.partition(b"NSString")[2][5:]
    if not rest:
        raise LeftOut("Its text is stored in a form that cannot be read.")
    width = _LONG_LENGTHS.get(rest[0], 0)
    length = int.from_bytes(rest[1 : 1 + width], "little") if width else rest[0]
    return rest[1 + width : 1 + width + length].decode(errors="replace")
