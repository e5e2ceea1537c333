"""Apple Health's export.xml, under any name. It gives up to three sources: measurements, sleep and workouts.

A measurement that adds up (steps, distance, energy, food) is in Value, and one that does not (heart rate, weight) is in
Reading. Unit names the kind too, so different kinds are never totalled together. Percentages run from 0 to 100. A row
stands at its start, as an absolute time. Sleep also has "Night of", which keeps a night together across midnight.

Where devices overlap, the time is counted once, in Health's default order: typed entries, watch, phone, apps. The other
sample stays as a row that says so, with only the rest of its amount. The export does not hold an order that the user
set in Health, so totals can differ a little from the app's. A workout that two apps recorded is kept once.

Daily ring summaries, which repeat the samples, are skipped. So are routes, electrocardiograms and clinical records.
"""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qera_desktop.importers.chats.messages import fingerprint
from qera_desktop.importers.job import File, Job, NewRecord, NewSource
from qera_desktop.importers.logs import health_workouts
from qera_desktop.importers.logs.health_kinds import Kind, in_words, kind_of
from qera_desktop.importers.logs.health_overlaps import Floats, counted_once, rank
from qera_desktop.importers.logs.health_xml import Export
from qera_desktop.records import Column

_MEASUREMENT_COLUMNS = (
    Column("Type", "text"),
    Column("Value", "number", unit_field="Unit"),
    Column("Reading", "number", unit_field="Unit", additive=False),
    Column("Device", "text"),
)
_SLEEP_TIMES = {"In bed": "Time in bed", "Awake": "Time awake"}
_SLEEP_COLUMNS = (
    Column("Stage", "text"),
    *(Column(name, "duration") for name in ("Time asleep", *_SLEEP_TIMES.values())),
    Column("Night of", "date"),
    Column("Device", "text"),
)
_COMPANIONS = ("export_cda.xml", "workout-routes", "electrocardiograms", "clinical-records")
_BATCH = 20_000


def recognise(file: File) -> bool:
    return file.head_text.lstrip().startswith("<") and bool(re.search(r"<(?:!DOCTYPE )?HealthData\b", file.head_text))


def read(files: list[File], job: Job) -> Iterator[NewSource]:
    [file] = files
    for name in _COMPANIONS:
        if companion := file.folder.files.get(name) or file.folder.folders.get(name):
            job.claim(companion, "Of a Health export, only the samples and the workouts are read.")
    export = Export(file, job)
    for name, count in export.unread.items():
        reason = "Daily summaries repeat the samples" if name == "ActivitySummary" else "This kind of entry is not read"
        job.skip(in_words(name).lower(), f"{reason}: {count:,}.")
    samples = _Samples(export, job)
    # An export has no id. The owner's date of birth tells a family's exports apart.
    born = export.owner.get("HKCharacteristicTypeIdentifierDateOfBirth")
    owner = born and fingerprint(born + export.owner.get("HKCharacteristicTypeIdentifierBiologicalSex", ""))
    for name, rows, columns in (
        ("Apple Health", samples.measurements(), _MEASUREMENT_COLUMNS),
        ("Apple Health sleep", samples.sleep(), _SLEEP_COLUMNS),
        ("Apple Health workouts", health_workouts.workout_rows(export.workouts, job), health_workouts.COLUMNS),
    ):
        yield NewSource(name, "apple_health", "table", rows, columns, f"{name} {owner}" if owner else None, "time")


class _Samples:
    def __init__(self, export: Export, job: Job) -> None:
        self._export, self._job = export, job
        self._kinds = [kind_of(series) for series in export.series]
        self._devices = [" ".join(series.source.split()) or "Unknown" for series in export.series]
        self._codes, self._lines = np.asarray(export.codes), np.asarray(export.lines)
        self._starts, self._ends, self._values = map(np.asarray, (export.starts, export.ends, export.values))
        timed = self._of("time", "sleep")
        self._values[timed] = np.maximum(self._ends - self._starts, 0)[timed]
        self._values[~np.isfinite(self._values)] = np.nan
        self._left = self._without_overlaps()

    def measurements(self) -> Iterator[NewRecord]:
        plans = [
            (kind, f"{kind.name}: ", f" {kind.unit}".rstrip() + f" ({device})", kind.own_unit, device)
            for kind, device in zip(self._kinds, self._devices, strict=True)
        ]
        for code, line, time, value, left in self._rows(~self._of("sleep")):
            kind, before, after, unit, device = plans[code]
            fields: dict[str, Any] = {"Type": kind.name, "Device": device}
            if value != value or kind.nature == "event":
                text = f"{before}{kind.detail} ({device})" if kind.detail else f"{kind.name} ({device})"
            else:
                if kind.nature == "time":
                    value, left = round(value / 60, 3), round(left / 60, 3)
                elif kind.scale != 1:
                    value = left = round(value * kind.scale, 6)
                # A float's shortest digits are the ones that the file gave it, and are what the library stores.
                number = int(value) if value.is_integer() else value
                text = f"{before}{number}{after}"
                if left != value:
                    number = round(left) if value.is_integer() and not kind.unit else round(left, 4)
                    text += _overlap_in_words(number and str(number))
                if number or left == value:
                    fields["Reading" if kind.nature == "reading" else "Value"], fields["Unit"] = number, unit
            # With the time, the type finds the row again after a change of unit or of the device's name.
            yield NewRecord(text, time, None, "entry", line, fields, None, kind.name)

    def sleep(self) -> Iterator[NewRecord]:
        for code, line, time, length, left in self._rows(self._of("sleep")):
            stage, device = self._kinds[code].detail, self._devices[code]
            night = (time.astimezone() - timedelta(hours=12)).date().isoformat()
            fields: dict[str, Any] = {"Stage": stage, "Night of": night, "Device": device}
            text = f"Sleep, {stage}: {round(length / 60)} min ({device})"
            if round(left) != round(length):
                text += _overlap_in_words(round(left) and f"{round(left / 60)} min")
            if round(left):
                fields[_SLEEP_TIMES.get(stage, "Time asleep")] = round(left)
            yield NewRecord(text, time, place=line, fields=fields, own_id=f"Sleep, {stage}")

    def _of(self, *natures: str) -> NDArray[np.bool_]:
        return np.asarray(np.take([kind.nature in natures for kind in self._kinds], self._codes), np.bool_)

    def _rows(self, chosen: NDArray[np.bool_]) -> Iterator[tuple[int, int, datetime, float, float]]:
        rows = np.flatnonzero(chosen)
        if overlapped := int(np.count_nonzero(self._left[rows] < self._values[rows])):
            self._job.note(f"Samples that overlap another device's are counted once in totals: {overlapped:,}.")
        for batch in np.split(rows, range(_BATCH, len(rows), _BATCH)):
            times = [datetime.fromtimestamp(start, UTC) for start in self._starts[batch].tolist()]
            codes, lines, values, left = (
                a[batch].tolist() for a in (self._codes, self._lines, self._values, self._left)
            )
            yield from zip(codes, lines, times, values, left, strict=True)

    def _without_overlaps(self) -> Floats:
        sources = [rank(series.source, series.device) for series in self._export.series]
        # A source ranks by its best device, which not all of its samples name.
        order = {name: n for n, name in enumerate(dict.fromkeys(source for _, source in sorted(sources)))}
        ranks = np.array([order[source] for _, source in sources], np.int32)
        rivals: dict[tuple[str, str], list[int]] = {}
        for code, kind in enumerate(self._kinds):
            if kind.nature in ("amount", "time", "sleep"):
                rivals.setdefault(_total_of(kind), []).append(code)
        left = self._values.copy()
        for (name, _), codes in rivals.items():
            rows = np.flatnonzero(np.isin(self._codes, codes) & ~np.isnan(self._values))
            starts, ends, amounts, levels = self._starts[rows], self._ends[rows], left[rows], ranks[self._codes[rows]]
            # Two equal portions of food at one time are real.
            if not name.startswith("Dietary"):
                amounts[_copies(starts, ends, amounts, levels)] = 0
            left[rows] = counted_once(starts, ends, amounts, levels)
        return left


def _total_of(kind: Kind) -> tuple[str, str]:
    """Time in bed overlaps the rest of sleep by nature. One device's "awake" overrules another's "asleep"."""
    return kind.name, "In bed" if kind.detail == "In bed" else kind.unit


def _copies(starts: Floats, ends: Floats, amounts: Floats, levels: NDArray[np.int32]) -> NDArray[np.intp]:
    """Samples that one source wrote twice, as happens when an app syncs again."""
    order = np.lexsort((amounts, ends, starts, levels))
    same = np.logical_and.reduce([np.diff(column[order]) == 0 for column in (starts, ends, amounts, levels)])
    return np.asarray(order[1:][same & (ends > starts)[order[1:]]])


def _overlap_in_words(left: object) -> str:
    return f"; overlaps another sample, so {left} counted" if left else "; overlaps another sample, so not counted"
