"""Spotify's streaming history: the basic music, podcast and audiobook files, and the extended ones.

The files of one export are one source, with a row for each play. A row's time is when the play ended, in UTC.
"Skipped" is "yes" for a play of under 30 seconds, which Spotify does not count as a stream. IP addresses are not kept.

A play that both a basic and an extended history hold is kept once, as the extended one gives it.
"""

from collections.abc import Iterator
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from qera_desktop.importers.duplicates import DuplicateFilter, export_of, place_in, sparing_others
from qera_desktop.importers.job import File, Folder, Job, NewRecord, NewSource
from qera_desktop.importers.json_streams import json_items
from qera_desktop.records import Column

_SHORTEST_STREAM = 30
_LONGEST_PLAY = 30 * 24 * 3600
_NAMES = {
    "Artist": ("master_metadata_album_artist_name", "artistName"),
    "Track": ("master_metadata_track_name", "trackName"),
    "Album": ("master_metadata_album_album_name",),
    "Podcast": ("episode_show_name", "podcastName"),
    "Episode": ("episode_name", "episodeName"),
    "Audiobook": ("audiobook_title", "audiobookName"),
    "Chapter": ("audiobook_chapter_title", "chapterName"),
}
_TYPES = {"Music": ("Track", "Artist"), "Podcast": ("Episode", "Podcast"), "Audiobook": ("Chapter", "Audiobook")}
_COLUMNS = (
    *(Column(name, "text") for name in _NAMES),
    Column("Time played", "duration"),
    Column("Type", "text"),
    Column("Skipped", "text"),
)


def recognise(file: File) -> bool:
    return file.head_json is not None and any(
        {"endTime", "msPlayed"} <= row.keys() or _is_extended(row) for row in file.head_json[:5]
    )


def group(file: File) -> str:
    """The basic and the extended history come in separate zips."""
    return "spotify"


def read(files: list[File], job: Job) -> Iterator[NewSource]:
    exports: dict[Folder | None, list[File]] = {}
    for file in sorted(files, key=lambda file: not _is_extended(file.head_json[0])):
        exports.setdefault(export_of(file), []).append(file)
    repeats = DuplicateFilter(job)
    for parts in exports.values():
        source = NewSource("Spotify history", "spotify", "table", (), order="time")
        source.edition = int(_is_extended(parts[0].head_json[0]))
        source.records = _plays(parts, files, job, repeats, source)
        yield source


def _is_extended(row: object) -> bool:
    return isinstance(row, dict) and {"ts", "ms_played"} <= row.keys()


def _plays(
    files: list[File], dropped: list[File], job: Job, repeats: DuplicateFilter, source: NewSource
) -> Iterator[NewRecord]:
    filled: set[str] = set()
    for file in files:
        for number, row in enumerate(sparing_others(file, dropped, job, json_items(file)), 1):
            place = place_in(file, files, f"item {number}")
            try:
                ended = datetime.fromisoformat(row.get("ts") or row["endTime"])
                seconds = Decimal(row["ms_played" if "ms_played" in row else "msPlayed"]) / 1000
                text, fields = _describe(row, seconds)
            except AttributeError, LookupError, TypeError, ValueError, ArithmeticError:
                job.skip(place, "Its time or its length cannot be read.")
                continue
            ended = ended if ended.tzinfo else ended.replace(tzinfo=UTC)
            # The basic history gives only the minute.
            play = f"{int(ended.timestamp()) // 60} {seconds}"
            if not repeats.is_repeat(play):
                filled.update(fields)
                yield NewRecord(text, ended, place=place, fields=fields, own_id=play)
        repeats.end_of(file)
    source.columns = [column for column in _COLUMNS if column.name in filled]
    if filled:
        job.note(f"Plays of under {_SHORTEST_STREAM} seconds are rows too, marked as Skipped.")


def _describe(row: dict[str, Any], seconds: Decimal) -> tuple[str, dict[str, Any]]:
    if not 0 <= seconds < _LONGEST_PLAY:
        raise ValueError(seconds)
    fields: dict[str, Any] = {name: str(row[key]) for name, keys in _NAMES.items() for key in keys if row.get(key)}
    kind = next((kind for kind, names in _TYPES.items() if not fields.keys().isdisjoint(names)), "Unknown")
    title = " – ".join(fields[name] for name in _TYPES.get(kind, ()) if name in fields) or "Unknown item"
    minutes, rest = divmod(round(seconds), 60)
    fields |= {"Time played": seconds, "Type": kind, "Skipped": "yes" if seconds < _SHORTEST_STREAM else "no"}
    return f"{title} (played {minutes}:{rest:02})", fields
