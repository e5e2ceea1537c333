from datetime import UTC, date, datetime, timedelta
from threading import Event

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scratch_library import holding, workbook

from qera_desktop.library.ingest.commit import import_transaction
from qera_desktop.library.ingest.staging import NewRecord, NewSource, batches
from qera_desktop.records import Scope

CHAT = [
    "13/01/2025, 10:00 - Messages are end-to-end encrypted.",
    "13/01/2025, 10:00 - Ana: Dinner on Friday?",
    "13/01/2025, 10:01 - Bo: ok",
    "13/01/2025, 10:01 - Bo: ok",
    "14/01/2025, 09:00 - Ana: The code is 1234",
    "14/01/2025, 09:05 - Bo: <Media omitted>",
    "15/01/2025, 18:00 - Ana: Running late",
    "15/01/2025, 18:02 - Bo: No hurry",
]


def lines(rows):
    return "\n".join(rows) + "\n"


def statement(*days, payee="Shop"):
    return "Date,Payee,Amount\n" + "".join(f"2025-01-{day:02},{payee} {day},{day}.50\n" for day in days)


def counts(report):
    [imported] = report.imported
    return imported.added, imported.already_there


def store(library, *records, **options):
    with import_transaction(library, Event()) as waiting:
        waiting.add(NewSource("Team", "test", "chat", records, **options))
        return waiting.commit(assumed=False)[0]


def at(minute):
    return datetime(2025, 1, 13, 10, minute, tzinfo=UTC)


def test_the_same_file_again_changes_nothing(drop, library):
    drop("chat.txt", lines(CHAT))
    before = list(library.records())
    assert counts(drop("copy of chat.txt", lines(CHAT))) == (0, len(CHAT))
    assert list(library.records()) == before


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=20)
@given(st.integers(5, len(CHAT)), st.integers(0, 2), st.booleans())
def test_overlapping_exports_in_either_order_give_the_whole_chat(read, library, end, start, older_first):
    first, second = [CHAT[:end], CHAT[start:]][:: 1 if older_first else -1]
    before = read("_chat.txt", lines(first))
    after = read("_chat.txt", lines(second))
    assert [r.text for r in library.get(r.id for r in before)] == [r.text for r in before]
    library.remove(after[0].source)
    assert [r.text for r in after] == [line.split(" - ")[1].split(": ")[-1] for line in CHAT]
    assert [r.position for r in after] == list(range(len(CHAT)))


def test_a_second_ok_in_the_same_minute_is_new(drop):
    drop("_chat.txt", lines(CHAT[:3]))
    assert counts(drop("_chat.txt", lines(CHAT[:4]))) == (1, 3)


def test_different_chats_of_one_name_stay_apart_though_they_share_a_greeting(drop, library):
    for friend in ("Bo", "Cy"):
        drop("_chat.txt", lines([CHAT[0], CHAT[1], f"13/01/2025, 10:05 - {friend}: Yes please"]))
    assert [(source.name, source.records) for source in library.sources()] == [("Ana, Bo", 3), ("Ana, Cy", 3)]


def test_a_renamed_contact_an_edit_and_included_media_add_nothing(drop, library):
    drop("chat.txt", lines(CHAT))
    newer = lines(CHAT).replace("1234", "4321 <This message was edited>")
    assert counts(drop("chat.txt", newer.replace("<Media omitted>", "IMG-20250114-WA0001.jpg (file attached)")))[0] == 0
    assert counts(drop("chat.txt", newer))[0] == 0
    assert [record.text for record in holding(library, "4321")] == ["The code is 1234\n[edited] The code is 4321"]
    assert counts(drop("chat.txt", lines(CHAT).replace("Bo:", "Bo Li:")))[0] == 0


def test_an_export_from_another_time_zone_is_the_same_chat(drop):
    drop("chat.txt", lines(CHAT[:6]))
    assert counts(drop("chat.txt", lines(CHAT).replace(", 10:", ", 12:").replace(", 09:", ", 11:"))) == (2, 6)


def test_a_longer_export_corrects_a_guessed_day_order(read, library):
    early = ["03/02/2025, 10:00 - Ana: Dinner?", "04/02/2025, 10:00 - Bo: Gladly"]
    [first, _] = read("chat.txt", lines(early))
    records = read("chat.txt", lines([*early, "14/02/2025, 10:00 - Ana: Today"]))
    assert (first.time.month, records[0].id) == (3, first.id)
    assert [record.time.date() for record in records] == [date(2025, 2, day) for day in (3, 4, 14)]


def test_the_option_corrects_a_guess_and_a_guess_never_overrules_it(read, library):
    table = "Date;Amount\n01/03/2025;1.200\n02/01/2025;2.500\n"
    read("t.csv", table)
    corrected = read("t.csv", table, date_order="dmy", decimal_mark=",")
    assert [r.fields for r in corrected] == [
        {"Date": "2025-01-02", "Amount": 2500},
        {"Date": "2025-03-01", "Amount": 1200},
    ]
    assert read("t.csv", table) == corrected
    assert len(library.sources()) == 1


def test_an_overlapping_statement_adds_only_its_new_rows(drop, library):
    drop("early.csv", statement(1, 2, 3, 3))
    assert counts(drop("late.csv", statement(5, 4, 3, 3, 3))) == (3, 2)
    assert [record.time.day for record in library.records()] == [1, 2, 3, 3, 3, 4, 5]


def test_a_statement_that_spans_two_others_doubles_neither(drop, library):
    drop("first.csv", statement(1, 2, 3))
    drop("second.csv", statement(5, 6))
    assert counts(drop("all.csv", statement(*range(1, 8)))) == (2, 5)
    assert library.count() == 7


def test_a_corrected_row_is_not_doubled(drop, library):
    drop("log.csv", statement(*range(1, 9)))
    assert counts(drop("log.csv", statement(*range(1, 9)).replace("4.50", "40.50"))) == (0, 8)
    assert holding(library, "40")[0].position == 3


def test_another_account_with_the_same_fee_stays_apart(drop, library):
    for name in ("Shop", "Café"):
        drop("statement.csv", statement(1, 2, 3, payee=name) + "2025-01-02,Fee,5.00\n")
    assert [source.records for source in library.sources()] == [4, 4]
    assert library.sources()[1].name == "statement (2)"


def test_notes_are_not_doubled_and_a_different_note_is_not_merged(drop, library):
    assert counts(drop("a.txt", "Milk\n\nEggs")) == (2, 0)
    assert counts(drop("a.txt", "Milk\n\nEggs\n\nTea")) == (1, 2)
    assert counts(drop("b.txt", "Milk\n\nFlour")) == (2, 0)


def test_replies_are_linked_within_and_across_exports(library):
    reply = NewRecord("Yes", at(2), "Bo", own_id="2", reply_to="1")
    store(library, reply, NewRecord("Lunch?", at(1), "Ana", own_id="1"), identity="chat 7", order="time")
    store(library, NewRecord("Me too", at(3), "Cy", own_id="3", reply_to="1"), identity="chat 7", order="time")
    question, *replies = library.records()
    assert [record.reply_to for record in replies] == [question.id, question.id]


def test_the_formats_own_id_keeps_equal_chats_apart(library):
    for identity in ("chat 7", "chat 8"):
        store(library, NewRecord("Hello", at(1), "Ana"), identity=identity)
    assert len(library.sources()) == 2


def test_new_records_join_their_own_thread(library):
    def message(minute, thread):
        return NewRecord(f"{thread}{minute}", at(minute), "Ana", thread=thread)

    store(library, message(2, "a"), message(1, "b"), message(3, "a"), identity="team", order="thread")
    store(library, message(5, "b"), message(4, "a"), identity="team", order="thread")
    assert [record.text for record in library.records()] == ["a2", "a3", "a4", "b1", "b5"]
    assert library.threads(Scope()) == {"a": 3, "b": 2}


def test_half_an_emoji_does_not_fail_an_import(library):
    store(library, NewRecord("cut \ud83d", at(1), "Ana", fields={"note": ["\ud83d"]}))
    assert [(r.text, r.fields) for r in library.records()] == [("cut �", {"note": ["�"]})]


def test_a_corrected_row_keeps_the_cells_that_an_answer_may_quote(read):
    before = read("log.csv", statement(*range(1, 9)))[3]
    for _ in range(2):
        after = read("log.csv", statement(*range(1, 9)).replace("4.50", "40.50"))[3]
        assert (after.id, after.fields["Amount"]) == (before.id, 40.5)
        assert after.text == f"{before.text}\n[corrected] 2025-01-04 | Shop 4 | 40.50"


def test_a_table_saved_again_by_a_spreadsheet_is_the_same_table(drop, read, library):
    before = read("a.csv", "Date;Payee;Amount\n13.01.2025;Tea;-1,00\n14.01.2025;Bus;-2,50\n")
    assert counts(drop("a.csv", "Date,Payee,Amount\n1/13/2025,Tea,-1\n1/14/2025,Bus,-2.5\n")) == (0, 2)
    sheet = [["Date", "Payee", "Amount"], [("date", 45670), "Tea", -1], [("date", 45671), "Bus", -2.5]]
    assert counts(drop("a.xlsx", workbook({"Sheet": sheet}))) == (0, 2)
    assert list(library.records()) == before


def test_a_column_that_only_one_export_has_is_kept(drop, library):
    wider = statement(1, 2).replace("Amount", "Amount,Kind").replace(".50", ".50,Food")
    assert [counts(drop("a.csv", table)) for table in (statement(1, 2), wider, statement(1, 2, 3))] == [
        (2, 0),
        (0, 2),
        (1, 2),
    ]
    assert [record.fields.get("Kind") for record in library.records()] == ["Food", "Food", None]
    assert next(library.records()).text == "2025-01-01 | Shop 1 | 1.50 | Food"


def test_a_log_entry_that_has_grown_takes_its_new_lines(read):
    log = "".join(f"2025-01-13 10:00:0{second} INFO step {second}\n" for second in range(9))
    read("app.log", log)
    assert read("app.log", log.replace("step 4\n", "step 4\n  at main\n"))[4].text.endswith("step 4\n  at main")


def test_long_records_come_in_short_batches():
    sizes = [len(batch) for batch in batches(iter(["x" * 100_000] * 120), lambda some: sum(map(len, some)))]
    assert sizes == [50, 50, 20]


def year_of_chat(header="{:%d/%m/%Y, %H:%M} - ", winter=0, summer=0, messages=24):
    for n in range(messages):
        time = datetime(2024, 1 + n // 2, 13, 10, n, 20)
        time += timedelta(hours=summer if 3 < time.month < 11 else winter)
        yield f"{header.format(time)}{['Ana', 'Bo'][n % 2]}: {f'message {n}' if n % 3 else 'ok'}"


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("hours", [0, 2])
def test_exports_with_and_without_seconds_are_one_chat(drop, library, step, hours):
    exports = [year_of_chat(messages=20), year_of_chat("[{:%d/%m/%Y, %H:%M:%S}] ", hours, hours)]
    for name, export in zip(["WhatsApp Chat with Bo.txt", "_chat.txt"], exports[::step], strict=True):
        drop(name, lines(export))
    assert [source.records for source in library.sources()] == [24]


@pytest.mark.parametrize(("winter", "summer"), [(4, 3), (0, -1), (11, 9), (5.5, 4.5)])
def test_a_move_to_a_zone_with_other_summer_time_doubles_nothing(drop, winter, summer):
    drop("chat.txt", lines(year_of_chat(messages=16)))
    report = drop("chat.txt", lines(year_of_chat(winter=winter, summer=summer, messages=22)))
    assert (counts(report), "change of zone" in report.imported[0].notes[0]) == ((6, 16), True)
    assert counts(drop("chat.txt", lines(year_of_chat(winter=winter, summer=summer)))) == (2, 22)


def test_the_same_words_an_hour_later_are_no_change_of_zone(drop):
    talk = [f"13/01/2025, 10:{n}0 - {name}: point {n}" for n, name in enumerate(["Ana", "Bo"] * 3)]
    drop("chat.txt", lines(["13/01/2025, 09:55 - Bo: ok", *talk]))
    assert counts(drop("chat.txt", lines([*talk, "13/01/2025, 10:55 - Bo: ok"]))) == (1, 6)


def test_chats_that_stay_apart_name_what_they_share(drop):
    for friend in ("Bo", "Cy"):
        own = [f"16/01/2025, 10:0{n} - {friend}: {friend} again, {n}" for n in range(5)]
        report = drop(f"{friend}.txt", lines(CHAT[:5] + own))
    assert "4 of its messages are also in “Bo”" in report.imported[0].notes[0]


@pytest.mark.parametrize(
    ("before", "after", "texts"),
    [
        ("Milk\n\nEggs", "Milk\n\nEggs\nTea", ["Milk", "Eggs\nTea"]),
        ("Milk\nEggs", "Milk\nEggs and ham\n\nTea", ["Milk\nEggs and ham", "Tea"]),
        ("Milk\n\nEggs\nTea", "Milk\n\nEggs", ["Milk", "Eggs\nTea"]),
        ("Buy 6 eggs\n\nTea", "Buy 9 eggs\n\nTea", ["Buy 6 eggs\n[corrected] Buy 9 eggs", "Tea"]),
    ],
)
def test_a_paragraph_that_grew_or_was_edited_is_not_doubled(drop, library, before, after, texts):
    for text in (before, after, after):
        drop("list.txt", text)
    assert [record.text for record in library.records()] == texts


def test_notes_that_share_only_a_name_and_a_heading_stay_apart(drop, library):
    for text in ("The roof leaks.", "Ben bought paint."):
        drop("minutes.txt", f"Minutes\n\n{text}")
    assert len(library.sources()) == 2


def test_the_last_entry_of_a_log_may_grow_too(read):
    log = "2025-01-13 10:00:00 INFO started\n2025-01-13 10:00:01 ERROR failed\n"
    read("app.log", log)
    assert [record.text[20:] for record in read("app.log", f"{log}  at main\n")] == [
        "INFO started",
        "ERROR failed\n  at main",
    ]
