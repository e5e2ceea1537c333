from datetime import datetime

import pytest
from log_samples import SAMPLES, calendar, utc
from scratch_library import zipped

WEEKLY = "UID:a|SUMMARY:Choir|DTSTAMP:20240601T000000Z|DTSTART;TZID=Europe/Berlin:20240325T190000|RRULE:FREQ=WEEKLY"


def zone(offset):
    rule = f"BEGIN:STANDARD\nDTSTART:16010101T000000\nTZOFFSETFROM:{offset}\nTZOFFSETTO:{offset}\nEND:STANDARD\n"
    return f"BEGIN:VTIMEZONE\nTZID:Customized Time Zone\n{rule}END:VTIMEZONE\n"


def test_a_series_keeps_its_hour_when_clocks_change_and_a_moved_event_replaces_its_occurrence(read):
    away, *meetings = read("work.ics", SAMPLES["work.ics"])
    assert [(m.time, m.fields["Duration"]) for m in meetings] == [
        (utc(2024, 3, 25, 8), 900),
        (utc(2024, 4, 2, 7), 3600),
        (utc(2024, 4, 8, 7), 900),
    ]
    assert (away.time, away.fields["Days"], "Duration" in away.fields) == (datetime(2024, 3, 1), 3, False)


@pytest.mark.parametrize(
    ("rest", "days"),
    [
        (";UNTIL=20240408T170000Z", [25, 1, 8]),
        (";UNTIL=20240408T165959Z", [25, 1]),
        (";UNTIL=20240408", [25, 1, 8]),
        (";COUNT=3|EXDATE:20240401T170000Z", [25, 8]),
        (";COUNT=3|EXDATE;VALUE=DATE:20240325,20240401", [8]),
        (";COUNT=1|RDATE;VALUE=PERIOD:20240327T100000Z/PT1H", [25, 27]),
        (";BYDAY=TU;COUNT=1;", [25, 26]),
        (";BYMONTH=2;BYMONTHDAY=30", [25]),
    ],
)
def test_rules_and_exceptions_shape_a_series(read, rest, days):
    assert [record.time.day for record in read("c.ics", calendar(WEEKLY + rest))] == days


def test_a_change_can_hold_for_all_later_events(read):
    change = "UID:a|SUMMARY:Late choir|RECURRENCE-ID;RANGE=THISANDFUTURE:20240401T170000Z|DTSTART:20240401T180000Z"
    records = read("c.ics", calendar(f"{WEEKLY};COUNT=3", change))
    assert [(r.time.hour, r.text) for r in records] == [(19, "Choir"), (20, "Late choir"), (20, "Late choir")]


def test_an_endless_series_stops_a_year_after_the_export_and_says_so(drop):
    [imported] = drop("c.ics", calendar(WEEKLY)).imported
    assert imported.source.last == utc(2025, 6, 2, 17)
    assert "2025-06-02" in imported.notes[0]


@pytest.mark.parametrize(
    ("rule", "rows"), [("DAILY;COUNT=999999999", 5000), ("SECONDLY", 1), ("DAILY;INTERVAL=0", 1), ("SOMETIMES", 1)]
)
def test_a_series_past_the_bound_is_reported(drop, rule, rows):
    [imported] = drop("c.ics", calendar(WEEKLY.replace("WEEKLY", rule))).imported
    assert (imported.source.records, len(imported.skipped)) == (rows, 1)


@pytest.mark.parametrize(
    ("name", "time"),
    [
        ("Eastern Standard Time", utc(2024, 7, 1, 13)),
        ("/mozilla.org/20050126_1/Europe/London", utc(2024, 7, 1, 8)),
        ("Nowhere", datetime(2024, 7, 1, 9)),
    ],
)
def test_zones_that_the_file_does_not_define(read, name, time):
    assert read("c.ics", calendar(f'DTSTART;TZID="{name}":20240701T090000'))[0].time == time


def test_a_files_own_zone_does_not_leak_into_the_next_file(read):
    event = "DTSTART;TZID=Customized Time Zone:20240701T090000"
    times = [read(f"{n}.ics", calendar(event, head=zone(f"+0{n}00")))[0].time for n in (3, 5)]
    assert times == [utc(2024, 7, 1, 6), utc(2024, 7, 1, 4)]


def test_folds_escapes_alarms_and_guests(read):
    event = (
        'DTSTART:20240701T090000Z|SUMMARY:Café\\, then work|ATTENDEE;CN="Roe, Ana":mailto:a@example.com'
        "|BEGIN:VALARM|SUMMARY:Ring|DESCRIPTION:Ring|END:VALARM|DESCRIPTION:Bring <b>cake</b>"
    )
    [record] = read("c.ics", b"\xef\xbb\xbf" + calendar(event).encode().replace(b"\xc3\xa9", b"\xc3\r\n \xa9"))
    assert record.text == "Café, then work\nWith Roe, Ana\nBring cake"


def test_cancelled_outdated_and_damaged_events_are_listed(drop):
    events = calendar("DTSTART:20240701|STATUS:CANCELLED", "DTSTART:soon", "UID:v|DTSTART:20240702")
    [imported] = drop("c.ics", events + calendar("UID:v|SEQUENCE:1|DTSTART:20240703")).imported
    assert (imported.source.records, imported.source.first) == (1, datetime(2024, 7, 3))
    assert [skip.place for skip in imported.skipped] == ["event 1", "event 2", "event 3"]


def test_a_folder_of_single_events_is_one_calendar_and_named_calendars_stay_apart(drop):
    files = {f"{day}.ics": calendar(f"DTSTART:2024070{day}") for day in (1, 2)}
    files["w.ics"] = calendar("DTSTART:20240705", head="X-WR-CALNAME:Work\n")
    assert sorted(imported.source.records for imported in drop("all.zip", zipped(files)).imported) == [1, 2]


def test_a_later_export_adds_only_the_further_weeks(drop):
    drop("c.ics", calendar(WEEKLY))
    [imported] = drop("c.ics", calendar(WEEKLY.replace("20240601", "20240615"))).imported
    assert (imported.added, imported.already_there) == (2, 63)
