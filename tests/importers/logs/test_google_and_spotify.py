import json
from datetime import datetime
from decimal import Decimal

import pytest
from log_samples import activity_page, chrome, mail, mbox, play, utc, video_cell, watched
from scratch_library import write, zipped

from qera_desktop.importers import import_paths
from qera_desktop.records import Scope

BASIC = {"endTime": "2024-06-03 07:30", "artistName": "The Lintels", "trackName": "Paper Harbour", "msPlayed": 200_000}


def test_spotify_rows_of_every_kind(read):
    episode = play("2024-06-03T08:10:00Z", 1603, None, episode_name="Chisels", episode_show_name="Shed Radio")
    song, podcast, unknown = read("s.json", json.dumps([play(), episode, play("2024-06-04T00:00:00Z", 0, None)]))
    assert (song.time, song.text) == (utc(2024, 6, 3, 7, 30, 41), "Paper Harbour – The Lintels (played 3:20)")
    assert podcast.fields == {
        "Podcast": "Shed Radio",
        "Episode": "Chisels",
        "Time played": Decimal("1.603"),
        "Type": "Podcast",
        "Skipped": "yes",
    }
    assert unknown.fields["Type"] == "Unknown"


def test_spotifys_basic_files_are_one_source_in_utc(read):
    show = {"endTime": "2024-06-04 07:30", "podcastName": "Shed Radio", "episodeName": "Chisels", "msPlayed": 5}
    records = read("data.zip", zipped({"a.json": json.dumps([BASIC, BASIC]), "b.json": json.dumps([show])}))
    assert [(r.time, r.fields["Type"]) for r in records][1:] == [
        (utc(2024, 6, 3, 7, 30), "Music"),
        (utc(2024, 6, 4, 7, 30), "Podcast"),
    ]


def test_a_play_in_both_the_basic_and_the_extended_zip_counts_once(library, tmp_path):
    zips = [
        write(tmp_path / f"{n}.zip", zipped({"h.json": json.dumps([row])})) for n, row in enumerate([BASIC, play()])
    ]
    [imported] = import_paths(library, zips).imported
    assert (library.count(), len(imported.skipped)) == (1, 1)


def test_a_cut_off_part_and_a_bad_row_are_named_and_the_rest_is_read(drop):
    files = {"0.json": json.dumps([play(), play("never")]), "1.json": json.dumps([play(ms=1), play(ms=2)])[:-30]}
    [imported] = drop("data.zip", zipped(files)).imported
    assert imported.source.records == 1
    assert [skip.place for skip in imported.skipped] == ["data.zip/0.json, item 2", "data.zip/1.json"]


def test_a_large_cut_off_part_leaves_nothing_behind(drop, library, monkeypatch):
    monkeypatch.setattr("qera_desktop.importers.duplicates._LARGEST_HELD_BACK", 0)
    files = {"0.json": json.dumps([play()]), "1.json": json.dumps([play(ms=1), play(ms=2)])[:-30]}
    [failure] = drop("data.zip", zipped(files)).failed
    assert (failure.reason.startswith("1.json: The JSON is cut off"), library.count()) == (True, 0)


def test_youtube_tells_videos_from_searches_adverts_and_removed_videos(read):
    rows = [
        watched("Dovetails angesehen"),
        watched("Buy now angesehen", "ad", details=[{"name": "Von Google Anzeigen"}]),
        watched("Gesucht nach: leim", titleUrl="https://www.youtube.com/results?search_query=leim", subtitles=[]),
        {"title": "Watched a video that has been removed", "time": "2024-02-01T00:00:00Z", "products": ["YouTube"]},
    ]
    assert [
        [r.fields.get(name) for name in ("Action", "Title", "Channel")] for r in read("v.json", json.dumps(rows))
    ] == [
        ["Watched", "Dovetails", "Shed Works"],
        ["Advert", "Buy now", None],
        ["Searched", "leim", None],
        ["Watched", None, None],
    ]


@pytest.mark.parametrize(
    ("stamp", "time"),
    [
        ("Jan 15, 2024, 5:14:21\u202fPM CEST", utc(2024, 1, 15, 15, 14, 21)),
        ("15.01.2024, 17:14:21 MESZ", utc(2024, 1, 15, 15, 14, 21)),
        ("15 janv. 2024, 17:14:21 UTC+01:00", utc(2024, 1, 15, 16, 14, 21)),
        ("15 de jan. de 2024, 17:14:21 GMT-03:00", utc(2024, 1, 15, 20, 14, 21)),
        ("2024/01/15 17:14:21 JST", utc(2024, 1, 15, 8, 14, 21)),
        ("2024年1月15日 GMT+08:00 17:14:21", utc(2024, 1, 15, 9, 14, 21)),
        ("2024. 1. 15. 오후 5시 14분 21초 KST", utc(2024, 1, 15, 8, 14, 21)),
        ("Jan 15, 2024, 5:14:21 PM", utc(2024, 1, 15, 17, 14, 21)),
        ("15 Jan 2024, 17.14.21 WIB", datetime(2024, 1, 15, 17, 14, 21)),
    ],
)
def test_a_pages_times_have_the_offset_that_it_prints(read, stamp, time):
    [record] = read("Verlauf.html", activity_page(video_cell(stamp), styles=".mdl-x{top:0}" * 11_000))
    assert (record.time, record.text) == (time, "Watched Dovetails – Shed Works")


def test_a_page_after_the_json_adds_nothing(drop):
    drop("w.json", json.dumps([watched()]))
    [imported] = drop("w.html", activity_page(video_cell("Jan 15, 2024, 5:14:21 AM CEST"))).imported
    assert (imported.added, imported.already_there) == (0, 1)


def test_frames_within_a_page_are_no_visits(drop):
    files = {"Chrome/History.json": chrome(0), "Chrome/BrowserHistory.json": chrome(5, transition="AUTO_SUBFRAME")}
    [imported] = drop("t.zip", zipped(files)).imported
    assert (imported.source.records, len(imported.skipped)) == (1, 1)


def test_a_takeout_gives_a_source_for_each_product_and_no_event_twice(drop, library):
    visit = {"header": "wood.example", "title": "Visited Joinery", "time": "2023-11-14T22:13:20.000Z"}
    visit |= {"titleUrl": "https://www.google.com/url?q=https://www.wood.example/j&usg=1", "products": ["Chrome"]}
    search = {"header": "Search", "title": "Searched for glue", "time": "2024-01-01T00:00:00Z"}
    files = {
        "archive_browser.html": "<html><body>Your archive</body></html>",
        "YouTube und YouTube Music/Verlauf/Wiedergabeverlauf.json": json.dumps([watched()]),
        "Meine Aktivitäten/YouTube/a.html": activity_page(video_cell("15.01.2024, 04:14:21 MEZ")),
        "Meine Aktivitäten/Chrome/a.json": json.dumps([visit]),
        "Meine Aktivitäten/Suche/a.json": json.dumps([search]),
        "Chrome/Verlauf.json": chrome(0, 60),
        "Gmail/Alle E-Mails.mbox": mbox(mail("a", "Hello")),
    }
    assert not drop("takeout.zip", zipped({f"Takeout/{name}": text for name, text in files.items()})).failed
    assert {source.name: source.records for source in library.sources()} == {
        "YouTube history": 1,
        "Chrome history": 2,
        "Google activity": 1,
        "Alle E-Mails": 1,
    }
    assert library.values(Scope(), "Site", 5) == {"wood.example": 2}
