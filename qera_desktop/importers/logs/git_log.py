"""The output of `git log` in its default, short, full, fuller and raw styles, with or without a graph and colours.

A commit is a row whose sender is its author and whose time is the author date. `--stat`, `--shortstat`, `--numstat` and
`--patch` give the files changed and the lines added and removed; the patch itself is not kept. Relative dates ("2 days
ago") give no time. `--oneline` and custom formats are not recognised as this format.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from qera_desktop.importers.archives.limits import check_lines, checked_name
from qera_desktop.importers.job import File, Job, NewRecord, NewSource
from qera_desktop.importers.logs.stamps import as_shown
from qera_desktop.importers.values.dates import Dates
from qera_desktop.records import Column

_COMMIT = re.compile(r"((?:[|\\/_ ]*\*[|\\/_.\- ]*)?)commit ([0-9a-f]{7,64})(?: [0-9a-f]{7,64})*(?: \(.*\))?\s*")
_HEADER = re.compile(r"(Merge:|Author:|AuthorDate:|Date:|author|parent) +(.*)")
_SUMMARY = re.compile(r" (\d{1,18}) files? changed(?:, (\d{1,18}) insertions?\(\+\))?(?:, (\d{1,18}) deletions?\(-\))?")
_NUMSTAT = re.compile(r"(\d{1,18}|-)\t(\d{1,18}|-)\t(.+)")
_FILE = re.compile(r"[ACDMRT]\d*\t(?:.+\t)?(.+)| (\S.*?)(?<! ) ++\| ++(?:\d+|Bin)\b.*|diff --git a/.+ b/(.+)")
_TOTALS = ("Files changed", "Lines added", "Lines removed")
_MOST_LINES_ABOVE = 3


def recognise(file: File) -> bool:
    lines = as_shown(file.head_text).lstrip().split("\n", 50)[:50]
    starts = any(_COMMIT.fullmatch(line) for line in lines[: _MOST_LINES_ABOVE + 1])
    return starts and any(re.match(r"[|\\/ ]*(?:Author:|author) .*<", line) for line in lines)


def read(files: list[File], job: Job) -> Iterator[NewSource]:
    [file] = files
    source = NewSource(file.title, "git_log", "table", (), order="time")
    source.records = _commits(file, job, source)
    yield source


def _commits(file: File, job: Job, source: NewSource) -> Iterator[NewRecord]:
    dates = Dates(job, file, tuple, usual="mdy")
    counted = False
    for line, name, lines in _blocks(file, job):
        end = lines.index("") if "" in lines else len(lines)
        headers = [(found[1].rstrip(":").lower(), found[2]) for found in map(_HEADER.match, lines[:end]) if found]
        values = dict(headers)
        if ">" not in values.get("author", ""):
            job.skip(line, "The commit is cut off before its author.")
            continue
        author, _, rest = values["author"].partition("<")
        address, _, raw_date = rest.partition(">")
        when = _read_date(values.get("authordate") or values.get("date") or raw_date.strip(), dates)
        if when is None:
            job.note("Some commits have no exact date. `git log --date=iso` writes one.")
        body = lines[end + 1 :]
        end = next((at for at, text in enumerate(body) if text and not text.startswith(("    ", "Notes:"))), len(body))
        is_merge = "merge" in values or sum(key == "parent" for key, _ in headers) > 1
        fields = {"Type": "Merge" if is_merge else "Commit", "commit": name, **_changes(body[end:])}
        counted = counted or _TOTALS[1] in fields
        message = "\n".join(text.removeprefix("    ") for text in body[:end]).strip()
        yield NewRecord(
            f"{name[:7]} {message}",
            when,
            checked_name(author.strip() or address),
            "entry",
            line,
            fields,
            own_id=name[:7],
        )
    source.columns = [Column("Type", "text"), *(Column(name, "number") for name in _TOTALS if counted)]


def _blocks(file: File, job: Job) -> Iterator[tuple[int, str, list[str]]]:
    """Each commit's line, hash and further lines, without the graph."""
    start, name, indent = 0, "", 0
    lines: list[str] = []
    for number, line in enumerate(map(as_shown, file.lines()), 1):
        # A message is indented, and so may hold such a line itself.
        if (found := _COMMIT.fullmatch(line)) and not line.startswith("    "):
            if name:
                yield start, name, lines
            start, name, indent, lines = number, found[2], len(found[1]), []
        elif name:
            lines.append(line[indent:].rstrip())
            check_lines(len(lines))
        elif line.strip():
            job.skip(number, "It stands above the first commit.")
    if name:
        yield start, name, lines


def _read_date(text: str, dates: Dates) -> datetime | None:
    with suppress(ValueError, OverflowError, OSError):
        if found := re.fullmatch(r"(\d{9,11})(?: [+-]\d{4})?", text):
            return datetime.fromtimestamp(int(found[1]), UTC)
    # By default the year stands between the time and its zone.
    return dates.read(re.sub(r"^\w{3} (\w{3} +\d+) (\d\d:\d\d:\d\d) (\d{4})", r"\1 \3 \2", text))


def _changes(lines: list[str]) -> dict[str, Any]:
    patch = next((at for at, line in enumerate(lines) if line.startswith("diff --")), len(lines))
    counts = [found.groups() for found in map(_NUMSTAT.fullmatch, lines[:patch]) if found]
    named = (_FILE.fullmatch(line) for line in lines[:patch] or [line for line in lines if line.startswith("diff --")])
    names = [name for *_, name in counts] or [found[found.lastindex or 0] for found in named if found]
    if summary := next(filter(None, map(_SUMMARY.match, lines[:patch])), None):
        totals = [int(number or 0) for number in summary.groups()]
    elif counts:
        totals = [len(counts), *(sum(int(row[at]) for row in counts if row[at] != "-") for at in (0, 1))]
    elif patch < len(lines):
        totals = [len(names), *_count_patch(lines[patch:])]
    else:
        totals = []
    return dict(zip(_TOTALS, totals, strict=False)) | ({"files": names} if names else {})


def _count_patch(lines: list[str]) -> tuple[int, int]:
    signs, in_hunk = [], False
    for line in lines:
        in_hunk = line.startswith("@@") or (in_hunk and not line.startswith("diff --"))
        if in_hunk:
            signs.append(line[:1])
    return signs.count("+"), signs.count("-")
