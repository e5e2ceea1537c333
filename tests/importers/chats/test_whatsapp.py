from datetime import datetime, timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scratch_library import zipped

EVENING = datetime(2022, 5, 23, 19, 45)


@pytest.mark.parametrize(
    "header",
    [
        "23/05/2022, 19:45 - ",
        "5/23/22, 7:45\u202fPM - ",
        "23/5/22, 7:45\u00a0p.\u2009m. - ",
        "23.05.22, 19:45 - ",
        "23.5.2022 klo 19.45 - ",
        "23. 5. 2022 19:45 - ",
        "23-05-2022 19:45 - ",
        "2022-05-23, 19 h 45 - ",
        "2022. 05. 23. 19:45 - ",
        "2022/5/23 下午7:45 - ",
        "2022/5/23 晚上7:45 - ",
        "2022/05/23 午後7:45 - ",
        "2022. 5. 23. 오후 7:45 - ",
        "2022년 5월 23일 오후 7:45 - ",
        "23/05/2022, 7:45 in the evening - ",
        "23.05.22, 7:45 abends - ",
        "23.05.22, 7:45 nachm. - ",
        "23/5/22 7:45 de la tarde - ",
        "23.05.2022 ÖS 7:45 - ",
        "23.05.22 г., 19:45 ч. - ",
        "\u200f٢٣\u200f/٥\u200f/٢٠٢٢، ٧:٤٥ م - ",
        "۲۰۲۲/۵/۲۳،\u200f ۱۹:۴۵ - ",
        "[23/05/2022, 19:45:00] ",
        "\ufeff[5/23/22, 7:45:00\u202fPM] ",
        "[23/5/2565 BE, 19:45:00] ",
        "[R4/05/23 19:45:00] ",
        "[23/05/R4, 19:45:00] ",
        "[19:45, 23/05/2022] ",
        "[7:45 PM, 5/23/2022] ",
        "23.05.22 19:45:00: ",
        "5/23/22, 7:45:00 PM: ",
    ],
)
def test_every_locale_gives_the_same_message(read, header):
    records = read("export.txt", f"{header}Ana: hello\r\n{header}Bo: hi\r\n")
    assert [(r.time, r.sender, r.text) for r in records] == [(EVENING, "Ana", "hello"), (EVENING, "Bo", "hi")]


@pytest.mark.parametrize(
    ("clock", "hour"),
    [
        ("12:05 AM", 0),
        ("12:05 PM", 12),
        ("1:05 at night", 1),
        ("11:05 at night", 23),
        ("凌晨12:05", 0),
        ("中午12:05", 12),
    ],
)
def test_parts_of_the_day_around_noon_and_midnight(read, clock, hour):
    assert read("c.txt", f"23/05/2022, {clock} - Ana: hi")[0].time.hour == hour


def test_lines_that_look_like_headers_stay_in_their_message(read):
    text = "Plan:\n\n23.03.21 is the day\n23.03.21 10:00 - 12:00 workshop\n[10:00, 1/2/2021] Cy: pasted"
    records = read("c.txt", f"22.03.21, 16:20 - Ana: {text}\n22.03.21, 16:24 - Bo: Noted\n")
    assert [(r.text, r.place) for r in records] == [(text, "line 1"), ("Noted", "line 6")]


def test_android_notices_have_no_sender(read):
    lines = [
        "Messages and calls are end-to-end encrypted.",
        'Ana changed the subject from "Trip" to "Trip: 2024"',
        "Ana hat den Betreff zu „Reise: 2024“ geändert",
        "Ana: I added salt",
        'Bo "Bobby" Li:',
        "\u202a+44\u00a07700\u00a0900123\u202c:hi @\u2068Ana\u2069",
        "~\u202fCy: note: yes",
    ]
    records = read("c.txt", "".join(f"23/05/2022, 19:45 - {line}\n" for line in lines))
    assert [r.kind for r in records[:3]] == ["system"] * 3
    assert [(r.sender, r.text) for r in records[3:]] == [
        ("Ana", "I added salt"),
        ('Bo "Bobby" Li', ""),
        ("+44 7700 900123", "hi @Ana"),
        ("~ Cy", "note: yes"),
    ]


def test_an_ios_group_is_not_a_participant(read, library):
    at = "[23.05.22, 19:45:00]"
    records = read(
        "_chat.txt",
        f"{at} Trip: 2024: \u200eNachrichten und Anrufe sind Ende-zu-Ende-verschlüsselt. Niemand sonst liest mit.\n"
        f"{at} Ana: \u200eAna hat Bo hinzugefügt\n"
        f"\u200e{at} Ana: \u200eAna hat das Bild der Gruppe geändert\n"
        f"\u200e{at} Ana: \u200eBild weggelassen\n"
        f"{at} Bo: \u200eDiese Nachricht wurde gelöscht.\n"
        f"{at} Bo: \u200eStandort: https://maps.google.com/?q=1,2\n"
        f"{at} Bo: \u200eUMFRAGE:\nWann?\n\u200eOPTION: Montag (2 Stimmen)\n"
        f"{at} Bo: \u200eVerpasster Sprachanruf, \u200eZum Zurückrufen tippen\n",
    )
    assert [r.kind for r in records] == ["system"] * 3 + ["message"] * 5
    assert [set(r.fields) for r in records[3:]] == [{"media"}, {"deleted"}, {"location"}, {"poll"}, {"call"}]
    assert library.people() == {"Bo": 4, "Ana": 1}


@pytest.mark.parametrize(
    ("written", "text", "fields"),
    [
        ("<Media omitted>", None, {"media": True}),
        ("<Médias omis>", None, {"media": True}),
        ("IMG-20220523-WA0001.jpg (arquivo anexado)\nOlha", None, {"attachments": ["IMG-20220523-WA0001.jpg"]}),
        ("Plan.pdf • 2 pages <附件：00000007-Plan.pdf>", None, {"attachments": ["00000007-Plan.pdf"]}),
        ("at six <This message was edited>", "at six", {"edited": True}),
        ("a las seis <Se editó este mensaje.>", "a las seis", {"edited": True}),
        ("wrap it in a <div element>", None, {}),
        ("see example.com (nice site)", None, {}),
    ],
)
def test_what_the_app_adds_is_known_by_its_shape(read, written, text, fields):
    _, record = read("c.txt", f"23/05/2022, 19:45 - Ana: hi\n23/05/2022, 19:45 - Ana: {written}\n")
    assert (record.text, record.fields) == (text or written, fields)


def test_a_header_with_an_impossible_date_is_reported(drop):
    [imported] = drop("c.txt", "23/05/2022, 19:45 - <3 Mum: hi\n31/02/2022, 19:45 - Bo: yo\n").imported
    assert (imported.people, [skip.place for skip in imported.skipped]) == (("<3 Mum",), ["line 2"])


def test_file_order_is_kept_when_times_are_not_in_order(read):
    records = read("c.txt", "23/05/2022, 19:45 - Ana: first\n23/05/2022, 19:44 - Bo: second\n")
    assert [r.text for r in records] == ["first", "second"]


def test_a_zip_gives_its_title_and_keeps_its_attachments(drop):
    chat = "\u200e[23/05/2022, 19:45:00] Ana: \u200e<attached: 00000001-costs.csv>\n"
    report = drop("WhatsApp Chat - Book club.zip", zipped({"_chat.txt": chat, "00000001-costs.csv": "a,b\n1,2\n"}))
    assert [imported.source.name for imported in report.imported] == ["Book club"]
    assert "attachment" in report.ignored[0].reason


def test_a_program_log_is_no_chat(drop):
    report = drop("app.txt", "2024-01-05 10:00:00 - INFO: started\n2024-01-05 10:00:02 - ERROR: failed\n")
    assert report.imported[0].source.shape != "chat"


def test_messages_are_whole_across_the_blocks_of_a_long_file(read):
    long = "\n".join(["a line of a long message"] * 900)
    records = read("c.txt", f"23/05/2022, 19:45 - Ana: {long}\n" * 30)
    assert [(r.text, r.place) for r in records] == [(long, f"line {n * 900 + 1}") for n in range(30)]


WORDS = st.text(st.characters(categories=["Lu", "Nd", "So"], max_codepoint=0x1FF), min_size=1, max_size=12)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(st.lists(st.tuples(WORDS, st.lists(WORDS, min_size=1, max_size=3)), min_size=1, max_size=6))
def test_whatever_people_write_comes_back(read, library, messages):
    expected = [(sender, ":\n".join(lines)) for sender, lines in messages]
    records = read("_chat.txt", "".join(f"[23/05/2022, 19:45:00] {sender}: {text}\n" for sender, text in expected))
    library.remove(records[0].source)
    assert [(r.sender, r.text) for r in records] == expected


@pytest.mark.parametrize("header", ["21:05, 29/02/2024 - ", "[29/2/67 21:05:00] "])
def test_a_time_before_its_date_and_a_short_buddhist_year(read, header):
    records = read("chat.txt", f"{header}An: hi\n{header}Som: hello\n")
    assert [(r.time, r.sender) for r in records] == [(datetime(2024, 2, 29, 21, 5), name) for name in ("An", "Som")]


@pytest.mark.parametrize(
    ("header", "bodies"),
    [
        ("[2024-03-13 07:30] ", ["Good day.", "Plan for May: buy a tent.", "Rain all day."]),
        ("13/03/2024 07:30 - ", ["Breakfast: oats", "Lunch: salad", "Dinner: soup"]),
        ("13/03/2024 07:30 - ", ["Garden: weeded", "Piano: scales", "Garden: sowed", "Ran 5 km"]),
        ("[2024-03-13 07:30:00] ", ["rsync: started", "copied 120 files", "rsync: done"]),
        ("2024-03-13 07:30 - ", ["backup.py - Files copied: 80", "backup.py - Files copied: 9"]),
    ],
)
def test_a_diary_or_a_log_with_labels_is_no_chat(read, header, bodies):
    records = read("file.txt", "".join(f"{header}{body}\n" for body in bodies))
    assert [(r.kind, r.time) for r in records] == [("entry", datetime(2024, 3, 13, 7, 30))] * len(bodies)


@pytest.mark.parametrize(
    "bodies",
    [
        ["Ana hat Cy hinzugefügt", "Ana: hallo", "Bo: hi"],
        ["Cy left", "You were added", "Ana: hello", "Bo: hi"],
        ["Ana: hallo", "Cy hat die Gruppe verlassen", "Bo: <Medien ausgeschlossen>"],
        ["Meddelanden och samtal är heltäckande krypterade. Ingen utanför chatten kan läsa dem.", "Ana: hej"],
    ],
)
def test_a_renamed_export_with_notices_is_still_a_chat(drop, bodies):
    [imported] = drop("file.txt", "".join(f"13/03/2024, 07:30 - {body}\n" for body in bodies)).imported
    assert "Ana" in imported.people


ANDROID, IPHONE, AMERICAN = "{:%d/%m/%Y, %H:%M} - ", "[{:%d/%m/%Y, %H:%M:%S}] ", "[{:%m/%d/%y, %I:%M:%S %p}] "


@pytest.mark.parametrize("headers", [(ANDROID, IPHONE), (IPHONE, ANDROID), (ANDROID, AMERICAN)])
@pytest.mark.parametrize("size", [3, 15_000])
def test_exports_of_two_phones_in_one_file_are_both_read(read, headers, size):
    expected = [(EVENING + timedelta(hours=n), "Ana", f"hi\nthere {n}", f"line {2 * n + 1}") for n in range(size + 3)]
    text = "".join(
        f"{headers[2 <= n < size + 2].format(time)}Ana: {words}\n" for n, (time, _, words, _) in enumerate(expected)
    )
    assert [(r.time, r.sender, r.text, r.place) for r in read("c.txt", text)] == expected


@pytest.mark.parametrize("line", ["[22/05/2022, 10:00:00] Ana: earlier", "[28/05/2022, 10:00:00] Dentist: bring card"])
def test_lines_pasted_from_another_chat_stay_in_their_message_with_a_note(drop, line):
    [imported] = drop("c.txt", f"23/05/2022, 19:45 - Ana: look\n{line}\n").imported
    assert (imported.added, "kept as part of it" in imported.notes[0]) == (1, True)


@pytest.mark.parametrize("name", ['Tom TV 55"', 'Tom "Tiny', "Jan „Hausmeister“", "Luc »"])
def test_a_quotation_mark_in_a_name_makes_no_notice(read, name):
    assert read("c.txt", f"23/05/2022, 19:45 - {name}: hello\n")[0].sender == name


@pytest.mark.parametrize(
    "header", ["[{:%d/%m, %H:%M}] ", "[{:%m/%d, %I:%M\u202f%p}] ", "[{:%d.%m., %H:%M}] ", "[{:%d/%m %H.%M}] "]
)
def test_copied_messages_without_a_year_run_over_new_year_and_say_what_was_assumed(drop, library, header):
    times = [datetime(2023, 12, 30, 19, 45), datetime(2024, 1, 2, 9, 5), datetime(2024, 2, 29, 9, 5)]
    [imported] = drop("copied 2024.txt", "".join(f"{header.format(time)}Ana: hi\n" for time in times)).imported
    assert [(r.time, r.sender) for r in library.records()] == [(time, "Ana") for time in times]
    assert "end in 2024" in imported.notes[0]


def test_copied_messages_are_not_put_in_the_future(read):
    later = datetime.now() + timedelta(days=40)
    [record] = read(f"copied {later.year}.txt", f"[28/{later.month}, 10:00] Ana: hi\n")
    assert timedelta() < datetime.now() - record.time < timedelta(days=366)


def test_a_note_that_cites_one_copied_message_stays_a_note(drop):
    assert drop("n.txt", "Ask about this:\n[13/03, 10:01] Ana: hi\n").imported[0].source.shape == "notes"


@pytest.mark.parametrize("line", ["\x1b[32m{}Bo: hi\x1b[0m", "{}\x1b[01;31m\x1b[KBo\x1b[m\x1b[K: hi"])
def test_a_terminals_colours_lose_no_message(read, line):
    records = read("c.txt", f"{line.format(ANDROID.format(EVENING))}\n" * 2)
    assert [(r.sender, r.text) for r in records] == [("Bo", "hi")] * 2


@pytest.mark.parametrize(
    ("header", "bodies"),
    [
        ("[13/03/2024, 07:30:00] ", ["Dave - Plumber: I can come", "Ana: great"]),
        ("13.03.24, 07:30 - ", ["Ana: hallo", "Cy hat die Gruppe verlassen", "Bo: oh"]),
        ("13/03/2024, 07:30 - ", ["Ana: hi", "The message timer was updated.", "Bo: ok"]),
        ("13/03/2024 07:30 - ", ["Ana: oi", "Cy saiu", "Você bloqueou esse contato", "Bo: oi"]),
    ],
)
def test_a_short_paste_is_a_chat_whatever_its_names_and_notices(drop, header, bodies):
    [imported] = drop("file.txt", "".join(f"{header}{body}\n" for body in bodies)).imported
    assert (imported.source.format, len(imported.people)) == ("whatsapp", 2)
