from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from log_samples import health, sample, span, utc, workout
from scratch_library import zipped

from qera_desktop.errors import QeraError
from qera_desktop.importers.logs.health_overlaps import counted_once
from qera_desktop.library.tallies import run_query
from qera_desktop.library.tallies.query import FieldIs, Query
from qera_desktop.records import Scope


def total(records, column="Value"):
    return sum(record.fields.get(column, 0) for record in records)


def sleep(stage, start, end, source="Watch", day=5):
    return sample("SleepAnalysis", f"HKCategoryValueSleepAnalysis{stage}", start, end, source, "", day)


def statistic(type, unit, **figures):
    figures = " ".join(f'{name}="{value}"' for name, value in figures.items())
    return f'<WorkoutStatistics type="HKQuantityTypeIdentifier{type}" {figures} unit="{unit}"/>'


@pytest.mark.parametrize(
    ("other", "steps"),
    [
        (sample("StepCount", 1100, source="iPhone"), 1000),
        (sample("StepCount", 1000, "10:05", "10:15", "iPhone"), 1500),
        (sample("StepCount", 300, "10:10", "10:20", "iPhone"), 1300),
        (sample("StepCount", 4000, "00:00", "23:59", "Stride app"), 4000),
        (sample("StepCount", 1000), 1000),
        (sample("StepCount", 700, source="Health"), 700),
    ],
    ids=["same time", "half", "afterwards", "a day's total", "written twice", "typed in"],
)
def test_steps_that_two_devices_recorded_count_once(read, other, steps):
    records = read("export.xml", health(other, sample("StepCount", 1000)))
    assert (len(records), total(records)) == (2, steps)


@given(st.lists(st.tuples(st.integers(0, 50), st.integers(1, 20), st.integers(0, 99)), min_size=1, max_size=8))
def test_a_second_device_with_the_same_samples_adds_nothing(samples):
    starts, lengths, amounts = np.array(samples * 2, float).T
    left = counted_once(starts, starts + lengths, amounts, np.repeat(np.array([0, 1], np.int32), len(samples)))
    assert left.tolist() == pytest.approx([amount for *_, amount in samples] + [0] * len(samples))


def test_a_total_never_adds_different_kinds(read, library):
    energy = [sample(kind, 20, unit="kcal") for kind in ("ActiveEnergyBurned", "DietaryEnergyConsumed")]
    rates = [sample("HeartRate", rate, unit="count/min") for rate in (60, 80)]
    read("export.xml", health(sample("StepCount", 500), sample("FlightsClimbed", 3), *energy, *rates))
    assert run_query(library, Scope(), Query("sum", "Value")).value is None
    assert run_query(library, Scope(), Query("sum", "Value", (FieldIs("Type", ("Steps",)),))).figure == "500 steps"
    with pytest.raises(QeraError, match="cannot be added up"):
        run_query(library, Scope(), Query("sum", "Reading"))
    assert run_query(library, Scope(), Query("mean", "Reading")).value == 70


def test_values_keep_their_digits_and_fractions_become_percentages(read):
    weight, oxygen = read(
        "Export.xml", health(sample("BodyMass", "70.15", unit="kg"), sample("OxygenSaturation", "0.97", unit="%"))
    )
    assert (weight.time, weight.fields["Reading"]) == (utc(2024, 3, 5, 9), Decimal("70.15"))
    assert oxygen.text == "Blood oxygen: 97 % (Ana’s Apple Watch)"


def test_equal_portions_of_food_both_count(read):
    assert total(read("export.xml", health(*[sample("DietaryWater", 250, unit="mL")] * 2))) == 500


def test_a_correlations_records_are_not_counted_again(read):
    pressure = sample("BloodPressureSystolic", 120, unit="mmHg")
    assert len(read("export.xml", health(f"<Correlation>{pressure}</Correlation>", pressure))) == 1


def test_sleep_is_apart_from_time_in_bed_and_a_night_stays_together(read):
    records = read(
        "export.xml",
        health(
            sleep("AsleepCore", "23:00", "23:59", day=4),
            sleep("InBed", "00:00", "07:00", "iPhone"),
            sleep("AsleepDeep", "00:00", "03:00"),
            sleep("Awake", "03:00", "03:30"),
            sleep("AsleepUnspecified", "00:00", "04:00", "Pillow"),
        ),
    )
    assert [total(records, name) / 60 for name in ("Time asleep", "Time in bed", "Time awake")] == [269, 420, 30]
    assert {record.fields["Night of"] for record in records} == {"2024-03-04"}


@pytest.mark.parametrize(
    "entry",
    [
        workout(totals='totalDistance="5" totalDistanceUnit="km" totalEnergyBurned="418.4" totalEnergyBurnedUnit="kJ"'),
        workout(
            f"<WorkoutActivity>{statistic('DistanceWalkingRunning', 'km', sum=2)}</WorkoutActivity>"
            + statistic("DistanceWalkingRunning", "m", sum=5000)
            + statistic("ActiveEnergyBurned", "Cal", sum=100)
            + statistic("BasalEnergyBurned", "Cal", sum=40)
        ),
    ],
)
def test_a_workouts_totals_come_from_either_layout_and_another_apps_copy_is_skipped(drop, library, entry):
    [imported] = drop("export.xml", health(workout(source="Strava", start="07:01"), entry)).imported
    [run] = library.records()
    assert [run.fields[name] for name in ("Workout", "Duration", "Distance", "Calories")] == ["Running", 1800, 5, 100]
    assert [skip.place for skip in imported.skipped] == ["line 4"]


def test_the_faults_of_ios_16_are_read_past(read):
    twice = f'<WorkoutStatistics type="x" {span("07:00", "07:30").replace("endDate", "startDate")}/>'
    prolog = "\n<!DOCTYPE HealthData [\n<!ATTLIST RightEye\n sphere CDATA #IMPLIED\n<!ELEMENT LeftEye EMPTY>\n]>"
    [run] = read("export.xml", health(workout(twice, source="Wa\x0btch"), prolog=prolog))
    assert (run.fields["Device"], run.place) == ("Wa tch", "line 9")


def test_entities_never_expand(drop, library):
    prolog = '<!DOCTYPE HealthData [<!ENTITY big "expanded">]>'
    [failure] = drop("export.xml", health(sample("StepCount", 5, source="&big;"), prolog=prolog)).failed
    assert "undefined entity" in failure.reason
    assert not library.count()


def test_what_is_not_read_is_listed(drop):
    export = health(sample("StepCount", 5), sample("StepCount", 5, "soon"), '<ActivitySummary dateComponents="x"/>')
    files = {"导出.xml": export, "export_cda.xml": "<ClinicalDocument/>", "electrocardiograms/e.csv": "a,b\n1,2\n"}
    report = drop("export.zip", zipped({f"apple_health_export/{name}": text for name, text in files.items()}))
    [imported] = report.imported
    assert [skip.place for skip in imported.skipped] == ["line 5", "activity summary"]
    assert len(report.ignored) == 2


def test_a_later_export_corrects_a_sample_that_the_watch_has_since_covered(drop, library):
    phone = sample("StepCount", 900, source="iPhone")
    drop("export.xml", health(phone))
    [imported] = drop("export.xml", health(phone, sample("StepCount", 1000))).imported
    assert (imported.added, total(library.records())) == (1, 1000)


def test_two_peoples_exports_stay_apart(drop, library):
    drop("export.xml", health(sample("StepCount", 900)))
    drop("export.xml", health(sample("StepCount", 20), born="1960-01-01"))
    assert [source.records for source in library.sources()] == [1, 1]
