"""A Reddit thread as the site serves it when ".json" is added to its address."""

from collections.abc import Iterator
from typing import Any

from qera_desktop.importers.chats.messages import chat, fingerprint, from_epoch, message, paragraphs, unescaped
from qera_desktop.importers.chats.parts import LeftOut, each
from qera_desktop.importers.job import File, Job, NewRecord, NewSource
from qera_desktop.importers.json_streams import expected_shape, load_json
from qera_desktop.records import Column

_GONE = ("[deleted]", "[removed]")


def recognise(file: File) -> bool:
    if file.head_json is None:
        return False
    first = file.head_json[0]
    return bool(first["kind"] == "Listing" and first["data"]["children"][0]["kind"] == "t3")


def read(files: list[File], job: Job) -> Iterator[NewSource]:
    [file] = files
    listings = load_json(file)
    with expected_shape():
        post = listings[0]["data"]["children"][0]["data"]
        title, entries = unescaped(post.get("title") or file.title), list(_walk(listings, _id(post)))
    records = each(job, enumerate(entries, 1), _record, "entry")
    source = chat(title, "reddit", records, post.get("id") or post.get("permalink"))
    source.columns = [Column("score", "number")] if "score" in post else []
    yield source


def _walk(listings: list[dict[str, Any]], post_id: str) -> Iterator[tuple[dict[str, Any], str | None]]:
    """Each entry with its parent's id, in the order in which the page shows them."""
    waiting = [(child, post_id) for listing in listings for child in listing["data"]["children"]][::-1]
    while waiting:
        entry, parent = waiting.pop()
        yield entry, None if entry["kind"] == "t3" else parent
        # A comment without replies has an empty string for them.
        if replies := entry["data"].get("replies"):
            waiting += [(child, _id(entry["data"])) for child in reversed(replies["data"]["children"])]


def _record(found: tuple[dict[str, Any], str | None], place: str) -> NewRecord:
    entry, parent = found
    get = entry["data"].get
    if entry["kind"] == "more":
        raise LeftOut(f"Reddit left comments out of the file here ({get('count') or 'some'}), so counts are too low.")
    words, edited = get("body") or get("selftext"), get("edited")
    record = message(
        unescaped(paragraphs(get("title"), words, get("url") if get("is_self") is False else None)),
        from_epoch(get("created_utc")) if get("created_utc") else None,
        get("author") or _GONE[0],
        place,
        deleted=words in _GONE,
        edited=edited and (edited is True or from_epoch(edited).isoformat()),
    )
    if get("score") is not None:
        record.fields = (record.fields or {}) | {"score": get("score")}
    record.own_id, record.reply_to = _id(entry["data"]), parent
    return record


def _id(data: dict[str, Any]) -> str:
    return str(data.get("name") or data.get("id") or fingerprint(f"{data.get('author')} {data.get('body')}"))
