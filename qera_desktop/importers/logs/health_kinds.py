"""What each of HealthKit's types is called, and how it may be totalled."""

import re
from typing import Literal

from msgspec import Struct

from qera_desktop.importers.logs.health_xml import Series

_PREFIX = re.compile(r"HK\w{1,30}?TypeIdentifier|HKDataType|HKWorkoutActivityType|HKCategoryValue")
_CUMULATIVE = re.compile(
    r"Distance|Dietary|NumberOf|\w+EnergyBurned|(?:Step|Push|SwimmingStroke)Count|FlightsClimbed"
    r"|Apple(?:Exercise|Stand|Move)Time|TimeInDaylight|NikeFuel|InhalerUsage|InsulinDelivery"
)
_TIMED = ("MindfulSession", "HandwashingEvent", "ToothbrushingEvent")
_NAMES = {
    "StepCount": "Steps",
    "BodyMass": "Weight",
    "ActiveEnergyBurned": "Active energy",
    "BasalEnergyBurned": "Resting energy",
    "DietaryEnergyConsumed": "Dietary energy",
    "DistanceWalkingRunning": "Walking and running distance",
    "HeartRateVariabilitySDNN": "Heart rate variability",
    "OxygenSaturation": "Blood oxygen",
    "VO2Max": "VO2 max",
}
_SLEEP = {"InBed": "In bed", "Awake": "Awake", "AsleepCore": "Core", "AsleepDeep": "Deep", "AsleepREM": "REM"}


class Kind(Struct, frozen=True):
    name: str
    nature: Literal["amount", "time", "reading", "sleep", "event"]
    """Amounts and time add up. Readings do not, and events have no number."""
    unit: str = ""
    """As it is shown after a number."""
    scale: int = 1
    detail: str = ""

    @property
    def own_unit(self) -> str:
        """Differs from every other kind's, so that steps and flights, or calories eaten and burned, are never added."""
        name = self.name[0].lower() + self.name[1:] if self.name[1:2].islower() else self.name
        return f"{self.unit} ({name})" if self.unit else name


def kind_of(series: Series) -> Kind:
    short = _PREFIX.sub("", series.type)
    name, detail = in_words(series.type), _PREFIX.sub("", series.category).removeprefix(short)
    if short == "SleepAnalysis":
        return Kind(name, "sleep", detail=_SLEEP.get(detail, "Asleep"))
    if short in _TIMED:
        return Kind(name, "time", "min")
    if short == "AppleStandHour" and detail == "Idle":
        # Or else a count of stand hours would include the hours spent sitting.
        return Kind("Idle hour", "event")
    if series.category or not series.unit:
        return Kind(name, "event", detail=in_words(detail) if detail and detail != "NotApplicable" else "")
    unit = {"count": "", "Cal": "kcal", "count/min": "bpm" if "HeartRate" in short else "per min"}.get(series.unit)
    unit = re.sub(r"<[^<>]*>", "", series.unit) if unit is None else unit
    # Health writes 97% as 0.97.
    return Kind(name, "amount" if _CUMULATIVE.match(short) else "reading", unit, 100 if unit == "%" else 1)


def in_words(identifier: str) -> str:
    short = _PREFIX.sub("", identifier)
    words = re.findall(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+|\d+", short.removeprefix("Apple")) or ["Unknown"]
    return _NAMES.get(short) or " ".join([words[0], *(word if word.isupper() else word.lower() for word in words[1:])])
