"""Reads Apple Health's export.xml in one pass, into arrays that take about 30 bytes a sample."""

import re
from array import array
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from itertools import chain
from math import nan
from xml.parsers import expat

from msgspec import Struct

from qera_desktop.errors import QeraError
from qera_desktop.importers.archives.limits import MOST_SERIES, PastLimit, checked_name
from qera_desktop.importers.job import File, Job
from qera_desktop.importers.xml_streams import XmlStream

Attributes = dict[str, str]

_CHUNK = 1024 * 1024
_ROOT = "<HealthData"
_EARLIEST, _LATEST = -6e10, 2.5e11
"""In seconds since 1970. The calendar ends a little beyond these."""
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))
_SPACES = bytes.maketrans(_CONTROLS, b" " * len(_CONTROLS))
# iOS 16.0 called a statistic's end a second `startDate`.
_TWO_STARTS = re.compile(rb'(<WorkoutStatistics [^<>]*?startDate="[^"]*" )startDate=')
_UNREAD = {"ActivitySummary", "ClinicalRecord", "Audiogram", "VisionPrescription", "StateOfMind"}


class Series(Struct, frozen=True):
    """What a run of samples has in common."""

    type: str
    unit: str
    category: str
    """The value, where it is a name such as a stage of sleep."""
    source: str
    device: str


class Workout(Struct, frozen=True):
    line: int
    attributes: Attributes
    totals: list[Attributes] = []
    legs: list[Attributes] = []
    """The statistics of its laps or sports, which `totals` repeats where it is given."""


class Export:
    def __init__(self, file: File, job: Job) -> None:
        self.series: list[Series] = []
        self.codes, self.lines = array("i"), array("i")
        self.starts, self.ends, self.values = array("d"), array("d"), array("d")
        self.workouts: list[Workout] = []
        self.owner: Attributes = {}
        self.unread: Counter[str] = Counter()
        self._job, self._lines_above = job, 0
        self._known: dict[tuple[str | None, ...], int] = {}
        self._within: list[str] = []
        self._stream = XmlStream()
        self._parser = self._stream.parser
        self._parser.StartElementHandler = self._start
        self._parse(file)

    def _parse(self, file: File) -> None:
        ended = False
        try:
            for chunk in self._from_root(file):
                mended = _TWO_STARTS.sub(rb"\1endDate=", chunk) if b"<WorkoutStatistics" in chunk else chunk
                self._stream.feed(mended.translate(_SPACES))
            ended = True
            self._stream.end()
        except expat.ExpatError as error:
            fault = "cut off" if ended else f"damaged ({expat.errors.messages[error.code]})"
            raise QeraError(
                f"The XML is {fault} at line {error.lineno + self._lines_above:,}. Export it again."
            ) from error

    def _from_root(self, file: File) -> Iterator[bytes]:
        """Without the document type, which iOS 16 wrote wrongly. No entity can then be declared, and none expands."""
        with file.open_text() as stream:
            above, root, rest = stream.read(_CHUNK).partition(_ROOT)
            self._lines_above = above.count("\n")
            for text in chain([root + rest], iter(lambda: stream.read(_CHUNK), "")):
                yield (text + stream.readline(_CHUNK)).encode()

    def _start(self, name: str, attributes: Attributes) -> None:
        if name != "Record":
            if name != "MetadataEntry":
                self._start_other(name, attributes)
            return
        # The records within a correlation stand at the top level too.
        if self._within:
            return
        get, line = attributes.get, self._parser.CurrentLineNumber + self._lines_above
        try:
            first, last = attributes["startDate"], attributes["endDate"]
            start = seconds(first)
            end = start if last == first else seconds(last)
            if not _EARLIEST < start < _LATEST:
                raise ValueError(first)
            text, category = get("value", ""), ""
            try:
                value = float(text)
            except ValueError:
                value, category = nan, text
            key = (attributes["type"], get("unit"), category, get("sourceName"))
        except KeyError, ValueError, OverflowError, OSError:
            self._job.skip(line, "Its type or its time cannot be read.")
            return
        code = self._known.get(key)
        if code is None:
            code = self._known[key] = len(self.series)
            if code == MOST_SERIES:
                raise PastLimit("It has more than {} combinations of a measurement and a device", MOST_SERIES)
            self.series.append(Series(*(checked_name(part or "") for part in (*key, get("device")))))
        self.codes.append(code)
        self.lines.append(line)
        self.starts.append(start)
        self.ends.append(end)
        self.values.append(value)

    def _start_other(self, name: str, attributes: Attributes) -> None:
        if name in ("Correlation", "Workout", "WorkoutActivity"):
            self._within.append(name)
            # A call for the end of every record would cost a tenth of the time.
            self._parser.EndElementHandler = self._end
        if name == "Workout":
            self.workouts.append(Workout(self._parser.CurrentLineNumber + self._lines_above, attributes))
        elif name == "WorkoutStatistics" and "Workout" in self._within:
            workout = self.workouts[-1]
            (workout.totals if self._within[-1] == "Workout" else workout.legs).append(attributes)
        elif name == "Me":
            self.owner = attributes
        elif name in _UNREAD:
            self.unread[name] += 1

    def _end(self, name: str) -> None:
        if name == self._within[-1]:
            self._within.pop()
            if not self._within:
                self._parser.EndElementHandler = None


def seconds(text: str) -> float:
    """The offset is the export day's and not the sample's, but the two together are the right instant."""
    return datetime.fromisoformat(text).timestamp()
