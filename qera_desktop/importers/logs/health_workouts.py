"""Apple Health's workouts."""

from collections.abc import Iterator
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

import numpy as np

from qera_desktop.importers.archives.limits import checked_name
from qera_desktop.importers.job import Job, NewRecord
from qera_desktop.importers.logs.health_kinds import in_words
from qera_desktop.importers.logs.health_overlaps import counted_once, rank
from qera_desktop.importers.logs.health_xml import Attributes, Workout, seconds
from qera_desktop.records import Column

COLUMNS = (
    Column("Workout", "text"),
    Column("Duration", "duration"),
    Column("Distance", "number", unit_field="Distance unit"),
    Column("Calories", "number", "kcal"),
    Column("Average heart rate", "number", "bpm", additive=False),
    Column("Device", "text"),
)

_SECONDS = {"s": 1, "sec": 1, "min": 60, "hr": 3600, "h": 3600}
_LONG_UNITS = {"m": ("km", 1000), "yd": ("mi", 1760), "ft": ("mi", 5280)}
_KILOJOULES = Decimal("4.184")


def workout_rows(workouts: list[Workout], job: Job) -> Iterator[NewRecord]:
    """One that another device or app recorded for most of its length is the same workout, and is skipped."""
    rows, spans, sources = [], [], []
    for workout in workouts:
        given = workout.attributes
        try:
            start, end = seconds(given["startDate"]), seconds(given["endDate"])
            rows.append(_row(workout, start, end))
        except LookupError, ValueError, ArithmeticError, OSError:
            job.skip(workout.line, "The workout's time or one of its totals cannot be read.")
            continue
        spans.append((start, max(end, start + 1)))
        sources.append(rank(given.get("sourceName", ""), given.get("device", "")))
    if not rows:
        return
    starts, ends = np.array(spans).T
    order = {source: n for n, source in enumerate(sorted(set(sources)))}
    left = counted_once(starts, ends, ends - starts, np.array([order[source] for source in sources], np.int32))
    seen: set[tuple[float, float]] = set()
    for row, span, own in zip(rows, spans, left * 2 > ends - starts, strict=True):
        if own and span not in seen:
            seen.add(span)
            yield row
        else:
            job.skip(row.place, "This workout was recorded twice, and is counted once.")


def _row(workout: Workout, start: float, end: float) -> NewRecord:
    given = workout.attributes
    name = in_words(checked_name(given["workoutActivityType"]))
    length = (
        float(given["duration"]) * _SECONDS[given.get("durationUnit", "min")] if "duration" in given else end - start
    )
    fields: dict[str, Any] = {"Workout": name, "Duration": round(length)}
    parts = [f"{round(length / 60)} min"]
    if distances := [_in_long_unit(*total) for total in _totals(workout, "totalDistance", "Distance")]:
        unit = distances[0][1]
        distance = sum((_convert(value, own, unit) for value, own in distances), Decimal(0))
        fields |= {"Distance": round(distance, 3), "Distance unit": unit}
        parts.append(f"{round(distance, 3).normalize():f} {unit}")
    if energy := _totals(workout, "totalEnergyBurned", "ActiveEnergyBurned"):
        fields["Calories"] = round(sum(value / _KILOJOULES if unit == "kJ" else value for value, unit in energy), 1)
        parts.append(f"{fields['Calories']} kcal")
    rates = _statistics(workout, "HeartRate", "average")
    if len(rates) == 1:
        fields["Average heart rate"] = round(float(rates[0]["average"]))
        parts.append(f"{fields['Average heart rate']} bpm")
    fields["Device"] = " ".join(given.get("sourceName", "Unknown").split())
    time = datetime.fromtimestamp(start, UTC)
    return NewRecord(f"{name}: {', '.join(parts)}", time, place=workout.line, fields=fields, own_id=f"{name} {start}")


def _totals(workout: Workout, attribute: str, type: str) -> list[tuple[Decimal, str]]:
    """Before iOS 16 a total is the workout's attribute."""
    given = workout.attributes
    if attribute in given:
        totals = [(Decimal(given[attribute]), given.get(f"{attribute}Unit", ""))]
    else:
        totals = [(Decimal(total["sum"]), total.get("unit", "")) for total in _statistics(workout, type, "sum")]
    return [(value, unit) for value, unit in totals if value > 0]


def _statistics(workout: Workout, type: str, figure: str) -> list[Attributes]:
    def among(statistics: list[Attributes]) -> list[Attributes]:
        return [
            s for s in statistics if figure in s and s.get("type", "").startswith(f"HKQuantityTypeIdentifier{type}")
        ]

    return among(workout.totals) or among(workout.legs)


def _in_long_unit(value: Decimal, unit: str) -> tuple[Decimal, str]:
    """Swims are in metres or yards."""
    long_unit, size = _LONG_UNITS.get(unit, (unit, 1))
    return value / size, long_unit


def _convert(value: Decimal, unit: str, wanted: str) -> Decimal:
    kilometres = {"km": Decimal(1), "mi": Decimal("1.609344")}
    return value if unit == wanted else value * kilometres[unit] / kilometres[wanted]
