"""What the exports of ChatGPT and Claude share: a list of conversations, each a tree of which one branch is shown."""

import re
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

from qera_desktop.importers.chats.parts import neighbourhood, within
from qera_desktop.importers.job import File, Job
from qera_desktop.importers.json_streams import json_items

_PART = re.compile(r"conversations(?:-\d+)?\.json")


def first_conversation(file: File) -> Any:
    """A browser add-on saves one conversation without the list around it."""
    return file.head_json[0] if isinstance(file.head_json, list) else file.head_json or {}


def group(file: File) -> Hashable:
    return (neighbourhood(file), "-" in file.name) if _PART.fullmatch(file.name) else file


def conversations(files: list[File]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each with its place."""
    for file in files:
        for number, found in enumerate(json_items(file), 1):
            yield f"{within(file, files)}conversation {number}", found


def branch(parents: Mapping[str, str | None], leaf: str | None) -> list[str]:
    """From the root down to the leaf."""
    path: dict[str, None] = {}
    while leaf is not None and leaf in parents and leaf not in path:
        path[leaf] = None
        leaf = parents[leaf]
    return list(reversed(path))


def report_discarded(job: Job, place: str, count: int) -> None:
    if count:
        job.skip(place, f"Messages that were replaced by an edit or by another answer: {count}.")
