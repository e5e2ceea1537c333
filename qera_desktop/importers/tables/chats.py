"""A table of times, senders and words is a chat."""

from collections.abc import Iterator

from qera_desktop.importers.archives.limits import checked_name
from qera_desktop.importers.job import NewRecord
from qera_desktop.importers.tables import headers
from qera_desktop.importers.tables.columns import Field
from qera_desktop.records import Kind

_ROLES = {
    "sender": headers.SENDER,
    "text": headers.MESSAGE,
    "thread": headers.THREAD,
    "own_id": headers.Hint("(?:message_|msg_)?id"),
    "reply_to": headers.Hint("(?:in_)?reply_to(?:_message)?(?:_id)? parent_id"),
}


def chat_roles(fields: list[Field]) -> dict[str, Field] | None:
    """The column for each part of a message. None where one is missing, or the table measures something."""
    roles = {}
    for role, hint in _ROLES.items():
        if named := [field for field in fields if field.type != "date" and hint.matches(field.name)]:
            roles[role] = min(named, key=lambda field: headers.simplified(field.name) in ("name", "comment"))
    others = [field for field in fields if field not in roles.values()]
    timed = [field for field in others if field.type == "date" or headers.WHEN.matches(field.name)]
    measures = any(
        field.type in ("number", "duration") and field not in timed and not headers.BESIDE_A_MESSAGE.within(field.name)
        for field in others
    )
    return roles if timed and not measures and {"sender", "text"} <= roles.keys() else None


def as_messages(rows: Iterator[NewRecord], roles: dict[str, Field]) -> Iterator[NewRecord]:
    for row in rows:
        fields = row.fields or {}
        parts = {role: fields.pop(field.name, None) for role, field in roles.items()}
        for role in ("sender", "thread"):
            if name := parts.get(role):
                parts[role] = checked_name(name)
        kind: Kind = "message" if parts["sender"] else "system"
        yield NewRecord(parts.pop("text") or "", row.time, kind=kind, place=row.place, fields=fields, **parts)
