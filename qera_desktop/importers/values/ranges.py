"""Ranges of time such as 13:00-14:00, which can look like a time and its zone, such as 13:00-05:00."""

import re
from collections.abc import Iterable
from itertools import islice

from qera_desktop.importers.job import File, Job
from qera_desktop.importers.report import Choice

RANGE = re.compile(
    r"(?<![\d:.])(?P<start>(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?::\d\d)?)(?P<half> ?[ap]\.?m\.?)?"
    r"(?P<tail>(?: ?[-–—~] ?| (?:to|bis) )(?P<end_hour>\d\d?)(?:[:.](?P<end_minute>\d\d)(?::\d\d)?)?"
    r"(?: ?(?P<end_half>[ap])\.?m\b\.?)?)(?=\D*$)",
    re.IGNORECASE,
)

_REAL_OFFSET = re.compile(r" ?-(?:(?:0\d|1[0-2])(?::00)?|0[239]:30)")
_SAMPLE = 2000
_DAY = 24 * 60
_LONGEST_NIGHT = 12 * 60


def without_end(text: str) -> str:
    """A range's time is its start, which takes its half of the day from the end in "1:00-2:00 PM"."""
    found = RANGE.search(text)
    if not found:
        return text
    half = found["half"] or ""
    if found["end_half"] and not half:
        same = int(found["hour"]) % 12 <= int(found["end_hour"]) % 12
        half = " pm" if (found["end_half"] in "pP") == same else " am"
    return text[: found.end("start")] + half + text[found.end() :]


def may_be_zone(found: re.Match[str]) -> bool:
    return bool(_REAL_OFFSET.fullmatch(found["tail"]))


def is_zone(found: re.Match[str]) -> bool:
    """Programs write seconds, a T before the time, or a space before the offset alone."""
    by_program = found["start"].count(":") == 2 or found.string[: found.start()].endswith("T")
    return may_be_zone(found) and (by_program or found["tail"].startswith(" "))


def has_ranges(job: Job, file: File, texts: Iterable[str]) -> bool:
    """For a file with times that read both ways. One that does not settles the rest."""
    every = list(islice(filter(None, map(RANGE.search, texts)), _SAMPLE))
    if not all(map(may_be_zone, every)):
        return True
    lengths = [
        (int(found["end_hour"]) - int(found["hour"])) * 60 + int(found["end_minute"] or 0) - int(found["minute"])
        for found in every
    ]
    if all(length > 0 for length in lengths):
        return True
    if any(not 0 < length % _DAY <= _LONGEST_NIGHT for length in lengths):
        return False
    first = every[0]
    choices = [
        Choice("range", "The end of a range", (f"{first[0]} lasts until {first['tail'].lstrip(' -')}",)),
        Choice("zone", "A time zone", (f"{first[0]} is {first['start']} at UTC{first['tail'].strip()}",)),
    ]
    return job.choose(file, "What follows the dash in the times?", choices, "range") == "range"
