"""Slack, Discord and Google Chat."""

import json
from datetime import UTC, datetime

import pytest
from scratch_library import zipped


def test_slack_spells_out_names_and_links_threads_across_days(sample):
    _, (direct, joined, plan, bot, answer) = sample("slack")
    assert (direct.thread, direct.sender) == ("Wren Adler, Tomás Gil", "Slackbot")
    assert (joined.kind, joined.thread, joined.time) == ("system", "garden", datetime(2024, 5, 1, 10, tzinfo=UTC))
    assert plan.text == "@Tomás Gil see #garden & the plan (https://example.org/a?b=1&copy=2) <3"
    assert plan.fields == {"reactions": [{"emoji": ":seedling:", "count": 1, "by": ["Tomás Gil"]}]}
    assert (bot.sender, bot.text) == ("Frost watch", "Frost tonight")
    assert (answer.kind, answer.sender, answer.reply_to) == ("message", "Guest Ode", plan.id)
    assert answer.fields == {"edited": "2024-05-02T10:01:00+00:00", "attachments": ["beds.pdf"]}


def test_a_slack_day_alone_shows_ids_for_names(sample):
    imported, _ = sample("slack/garden/2024-05-01.json")
    assert set(imported.people) == {"U1", "Frost watch"}


def test_one_cut_off_slack_day_is_named_and_the_others_are_read(drop, samples):
    day = (samples / "slack" / "garden" / "2024-05-01.json").read_text("utf-8")
    files = {"channels.json": "[]", "a/2024-05-01.json": day, "b/2024-05-01.json": day[:200]}
    [imported] = drop("export.zip", zipped(files)).imported
    [skip] = imported.skipped
    assert (imported.added, skip.place) == (3, "b/2024-05-01.json")
    assert "cut off" in skip.reason


def test_discord_parts_are_one_channel(sample):
    imported, (joined, question, answer, forward, bot) = sample("discord")
    assert (imported.source.name, joined.kind) == ("Growers - beds", "system")
    assert (question.time, question.sender) == (datetime(2024, 5, 1, 10, 2, tzinfo=UTC), "Wren")
    assert question.fields == {"reactions": [{"emoji": "👀", "count": 3}]}
    assert (answer.reply_to, set(answer.fields)) == (question.id, {"edited", "attachments"})
    assert (forward.text, forward.reply_to, set(forward.fields)) == ("Gates shut at six", None, {"forwarded_from"})
    assert (bot.kind, bot.text) == ("message", "Frost tonight")


def test_discord_csv_keeps_lines_attachments_and_reactions(sample):
    _, (joined, canes) = sample("discord_csv")
    assert (joined.kind, canes.text) == ("system", 'Canes, "tall" ones\nplease')
    assert canes.fields == {
        "attachments": ["my bed.jpg"],
        "reactions": [{"emoji": "👀", "count": 3}, {"emoji": "🌱", "count": 1}],
    }


def test_discord_csv_with_locale_dates_and_semicolons(read):
    [record] = read("beds.csv", "AuthorID;Author;Date;Content;Attachments;Reactions\n1;wren;13/05/2024 16:07;hi;;\n")
    assert (record.time, record.sender, record.text) == (datetime(2024, 5, 13, 16, 7), "wren", "hi")


def test_the_discord_package_is_the_owners_messages_and_says_so(sample):
    imported, records = sample("discord_package")
    assert [(r.thread, r.sender, r.text, r.time.astimezone(UTC).minute) for r in records] == [
        ("beds in Growers", "wren", "Beans are up", 1),
        ("beds in Growers", "wren", "[attached: a.png]", 2),
        ("tools", "wren", "Hoe is back", 3),
    ]
    assert "only the messages that its owner wrote" in imported.notes[0]


def test_google_chat_links_topics_and_quotes_and_reports_deletions(sample):
    imported, (first, edited, thanks) = sample("google_chat")
    assert (imported.source.name, [skip.place for skip in imported.skipped]) == ("Allotment", ["message 2"])
    assert first.fields == {"reactions": [{"emoji": "👍", "count": 1, "by": ["Tomás"]}]}
    assert (edited.time, edited.reply_to) == (datetime(2024, 5, 1, 16, 2, tzinfo=UTC), first.id)
    assert edited.fields == {"edited": "2024-05-01T16:05:00+00:00", "attachments": ["peas.jpg"]}
    assert thanks.reply_to == edited.id


@pytest.mark.parametrize(
    "written",
    [
        "2023. október 12., csütörtök 16:41:03 UTC",
        "Donnerstag, 12. Oktober 2023 um 16:41:03 UTC",
        "jeudi 12 octobre 2023 à 16 h 41 min 03 s UTC",
        "2023年10月12日星期四 UTC 16:41:03",
        "2023년 10월 12일 목요일 오후 4시 41분 3초 UTC",
        "lúc 16:41:03 UTC Thứ Năm, 12 tháng 10, 2023",
    ],
)
def test_google_chat_dates_are_utc_in_any_language(read, written):
    entry = {"creator": {"name": "Emese"}, "created_date": written, "text": "Holnap"}
    [record] = read("messages.json", json.dumps({"messages": [entry]}))
    assert record.time == datetime(2023, 10, 12, 16, 41, 3, tzinfo=UTC)
