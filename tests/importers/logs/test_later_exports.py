import json

import pytest
from log_samples import calendar, play, utc
from scratch_library import holding

LUNCH = "UID:lunch|SUMMARY:Lunch|DTSTART:20240312T120000Z"
DENTIST = "UID:dentist|SUMMARY:Dentist|DTSTART:20240305T090000Z"
CHOIR = "UID:choir|SUMMARY:Choir|DTSTART;TZID=Europe/Berlin:20240304T190000|RRULE:FREQ=WEEKLY;COUNT=3"
LATE_CHOIR = "UID:choir|SUMMARY:Choir|RECURRENCE-ID:20240311T180000Z|DTSTART:20240313T180000Z"


def exported(month, *events):
    return calendar(*(f"{event}|DTSTAMP:2024{month:02}01T000000Z" for event in events))


def agenda(library):
    records = list(library.records())
    assert [record.position for record in records] == list(range(library.count()))
    assert all(record in holding(library, record.text) for record in records)
    return [(record.text, record.time.day) for record in records]


def test_moved_events_count_once_and_keep_their_ids(read, library):
    before = read("c.ics", exported(2, LUNCH, DENTIST, CHOIR))
    after = read("c.ics", exported(3, LUNCH, DENTIST.replace("0305", "0320"), CHOIR, LATE_CHOIR))
    assert agenda(library) == [("Choir", 4), ("Lunch", 12), ("Choir", 13), ("Choir", 18), ("Dentist", 20)]
    assert {record.id for record in after} == {record.id for record in before}
    assert library.sources()[0].last == utc(2024, 3, 20, 9)


@pytest.mark.parametrize("step", [1, -1])
def test_the_later_export_decides_a_series_in_either_order(drop, library, step):
    for export in [exported(2, LUNCH, CHOIR), exported(3, LUNCH, CHOIR.replace("0304", "0306"))][::step]:
        drop("c.ics", export)
    assert agenda(library) == [("Choir", 6), ("Lunch", 12), ("Choir", 13), ("Choir", 20)]


def test_a_cancelled_event_goes_and_one_that_an_export_leaves_out_stays(drop, library):
    drop("c.ics", exported(2, LUNCH, DENTIST, CHOIR))
    [imported] = drop("c.ics", exported(3, f"{LUNCH}|STATUS:CANCELLED", CHOIR)).imported
    assert agenda(library) == [("Choir", 4), ("Dentist", 5), ("Choir", 11), ("Choir", 18)]
    assert "removed: 1" in imported.notes[-1]


def test_unrelated_calendars_that_number_their_events_alike_stay_apart(drop, library):
    for month, event in enumerate([LUNCH.replace("lunch", "1"), DENTIST.replace("dentist", "1")], 1):
        drop("c.ics", exported(month, event))
    assert [source.records for source in library.sources()] == [1, 1]


def test_an_invitation_to_one_occurrence_leaves_the_rest_of_its_series(drop, library):
    drop("c.ics", exported(2, CHOIR))
    drop("invitation.ics", exported(3, LATE_CHOIR))
    assert agenda(library) == [("Choir", 4), ("Choir", 13), ("Choir", 18)]


@pytest.mark.parametrize("step", [1, -1])
def test_spotifys_two_histories_count_a_play_once_in_either_order(drop, library, step):
    extended = [play(f"2024-06-0{day}T07:30:41Z") for day in (1, 2, 3)]
    names = {"artistName": "The Lintels", "trackName": "Paper Harbour", "msPlayed": 200_000}
    basic = [{"endTime": f"2024-06-0{day} 07:30", **names} for day in (2, 3, 4)]
    for history in [basic, extended][::step]:
        drop("history.json", json.dumps(history))
    assert [(record.time.day, record.time.second) for record in library.records()] == [
        (1, 41),
        (2, 41),
        (3, 41),
        (4, 0),
    ]
