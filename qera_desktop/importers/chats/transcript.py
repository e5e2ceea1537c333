"""Meeting transcripts and subtitles, as WebVTT or SRT.

Cues of one speaker that follow each other are joined into a turn of a few sentences, also across another's interruption
in the middle of a sentence. The speaker is a `<v Name>` tag (Teams), or a "Name: " before the words (Zoom) where the
file uses those throughout. A record's place is its offset in the recording. It has a time only where the file's name
gives the start, as Zoom's "GMT20240305-100000" does. Lines that rolling captions repeat are kept once.
"""

import html
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import groupby, pairwise

from msgspec import Struct

from qera_desktop.errors import QeraError
from qera_desktop.importers.archives.limits import checked_name
from qera_desktop.importers.job import File, Job, NewRecord, NewSource
from qera_desktop.records import Column

_OFFSET = r"((?:\d{1,4}:)?\d\d?:\d\d?(?:[.,]\d{1,3})?)"
_TIMING = re.compile(rf"\s*{_OFFSET} *--> *{_OFFSET}(?:\s.*)?")
_PART_OF_A_TIMING = re.compile(r"\d\d:\d\d:[\d.,]*(?: -*>? ?[\d:]*)?")
_NOT_SPEECH = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)\b")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*+)?\s++([^<>]*+)>")
_MARKUP = re.compile(r"</?(?:[biuvc]|font|ruby|rt|lang)(?:[.\s][^<>]*)?>|<\d[\d:.]+>|\{\\[^{}]*\}", re.IGNORECASE)
_ROLLING = re.compile(r"<\d[\d:.]+><c>")
_NAMED = re.compile(r"(?:>> ?|- )?(?:\[([^\]]{1,60})\]|([^:：\s][^:：]{0,59}))(?:: |：)\s*(.+)")
_SENTENCE_END = re.compile(r"[.!?…。！？][\"”')\]]?$")
_LONGEST_PAUSE = 3
"""In seconds."""
_USUAL_TURN = 400
"""In characters. A turn ends with the sentence that passes it, or at twice that."""


class _Cue(Struct):
    start: Decimal
    end: Decimal
    speaker: str | None
    text: str
    spoken: Decimal


def recognise(file: File) -> bool:
    lines = [line for line in file.head_text.split("\n", 30)[:30] if line.strip()]
    return file.head_text.lstrip().startswith("WEBVTT") or any(map(_TIMING.fullmatch, lines[:3]))


def read(files: list[File], job: Job) -> Iterator[NewSource]:
    [file] = files
    began, cues = recording_start(file.name), list(_cues(file, job))
    if not any(cue.speaker for cue in cues):
        _find_speakers(cues)
    records = (
        NewRecord(
            turn.text,
            began and began + timedelta(seconds=float(turn.start)),
            turn.speaker,
            place=f"at {timedelta(seconds=int(turn.start))}",
            fields={"Speaking time": turn.spoken},
        )
        for turn in _turns(sorted(cues, key=lambda cue: cue.start))
    )
    yield NewSource(file.title, "transcript", "chat", records, [Column("Speaking time", "duration")])


def recording_start(name: str) -> datetime | None:
    """From the name that Zoom gives a cloud recording's files."""
    with suppress(ValueError):
        if found := re.search(r"GMT\d{8}-\d{6}", name):
            return datetime.strptime(found[0], "GMT%Y%m%d-%H%M%S").replace(tzinfo=UTC)
    return None


def _cues(file: File, job: Job) -> Iterator[_Cue]:
    rolling, shown = bool(_ROLLING.search(file.head_text)), ""
    for timing, lines in _blocks(file, job):
        start, end = _seconds(timing[1]), _seconds(timing[2])
        if rolling:
            plain = [_MARKUP.sub("", line).strip() for line in lines]
            lines, shown = plain[plain[:1] == [shown] :], plain[-1] if plain else ""
        before, *voiced = _VOICE.split(" ".join(lines))
        parts = [
            (checked_name(" ".join(html.unescape(speaker).split())) or None, text)
            for speaker, words in zip(["", *voiced[::2]], [before, *voiced[1::2]], strict=True)
            if (text := " ".join(html.unescape(_MARKUP.sub("", words)).split()))
        ]
        for speaker, text in parts:
            yield _Cue(start, end, speaker, text, round(max(end - start, Decimal(0)) / len(parts), 3))


def _blocks(file: File, job: Job) -> Iterator[tuple[re.Match[str], list[str]]]:
    """Each cue's timing and lines. Editors lose the empty lines between cues, and add some within."""
    lines = file.all_lines()
    timings = [(at, found) for at, line in enumerate(lines) if (found := _TIMING.fullmatch(line))]
    last = next((line.strip() for line in reversed(lines) if line.strip()), "")
    if _PART_OF_A_TIMING.fullmatch(last):
        raise QeraError("It is cut off within its last cue. Export it again.")
    for (at, timing), (end, following) in pairwise([(-1, None), *timings, (len(lines), None)]):
        if following and end > at + 1 and (lines[end - 1].strip().isdigit() or _is_id(lines, end - 1, at)):
            end -= 1
        words: list[str] = []
        for filled, run in groupby(range(at + 1, end), lambda number: bool(lines[number].strip())):
            numbers = list(run)
            paragraph = [lines[number] for number in numbers]
            is_first = timing and numbers[0] == at + 1
            if not filled or (not is_first and _NOT_SPEECH.match(paragraph[0].lstrip())):
                continue
            if not timing or (not is_first and any("-->" in line for line in paragraph)):
                job.skip(numbers[0] + 1, "It is not a cue with a readable time.")
            elif not (words and "".join(paragraph).strip().isdigit()):
                words += paragraph
        if timing:
            yield timing, words


def _is_id(lines: list[str], at: int, previous_timing: int) -> bool:
    return at > previous_timing + 1 and not lines[at - 1]


def _seconds(offset: str) -> Decimal:
    return sum((Decimal(part) * 60**n for n, part in enumerate(offset.replace(",", ".").split(":")[::-1])), Decimal(0))


def _find_speakers(cues: list[_Cue]) -> None:
    """Speech has colons too, so "Name: " counts only where it looks like a name or keeps coming back."""
    matches = [_NAMED.fullmatch(cue.text) for cue in cues]
    names = Counter((found[1] or found[2]).strip() for found in matches if found)
    throughout = names.total() * 2 > len(cues)
    for cue, found in zip(cues, matches, strict=True):
        if found and (name := (found[1] or found[2]).strip()):
            words = re.sub(r"\(.*\)", "", name).split()
            capitals = sum(not word[0].islower() for word in words)
            like_a_name = (len(words) <= 5 and capitals * 2 > len(words)) or len(words) == 1
            usual = throughout and (like_a_name or names[name] > 1)
            if usual or (name.isupper() and names[name] > 1):
                cue.speaker, cue.text = name, found[3]


def _turns(cues: list[_Cue]) -> list[_Cue]:
    turns: list[_Cue] = []
    latest: dict[str | None, _Cue] = {}
    for cue in cues:
        turn = latest.get(cue.speaker)
        if turn and _goes_on(turn, cue, interrupted=turn is not turns[-1]):
            turn.text, turn.end, turn.spoken = f"{turn.text} {cue.text}", cue.end, turn.spoken + cue.spoken
        else:
            latest[cue.speaker] = cue
            turns.append(cue)
    return turns


def _goes_on(turn: _Cue, cue: _Cue, *, interrupted: bool) -> bool:
    if cue.start - turn.end > _LONGEST_PAUSE or len(turn.text) > 2 * _USUAL_TURN:
        return False
    if interrupted:
        return cue.start - turn.end < Decimal("0.5") and not _SENTENCE_END.search(turn.text)
    # Without names, the next sentence may be somebody else's.
    return not _SENTENCE_END.search(turn.text) or (bool(cue.speaker) and len(turn.text) < _USUAL_TURN)
