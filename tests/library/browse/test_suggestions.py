from qera_desktop.importers import import_paths
from qera_desktop.library.browse.contents import contents_of
from qera_desktop.library.people.roster import Roster
from qera_desktop.suggestions import questions_about


def test_a_chats_questions_name_its_own_people_and_months(library, cabin_chat):
    import_paths(library, [cabin_chat])
    Roster(library).rename("Priya Nair", "Pri")
    assert questions_about(contents_of(library, 1)) == [
        "Summarise this chat.",
        "Who sent the most messages?",
        "How many messages did Pri send in March 2025?",
        "In which month were the most messages sent?",
    ]


def test_a_logs_questions_name_its_own_columns_and_values(library, workouts):
    import_paths(library, [workouts])
    assert questions_about(contents_of(library, 1))[:2] == [
        "Which activity has the highest total distance?",
        "What is the total distance for Run in May 2025?",
    ]


def test_no_question_sums_a_balance_or_groups_by_a_flag_or_a_description(library, drop):
    rows = (f"2025-03-{day:02},Bought thing {day},{('yes', 'no')[day % 2]},{100 - day}\n" for day in range(1, 20))
    drop("bank.csv", "Date,Description,Cleared,Balance\n" + "".join(rows))
    assert questions_about(contents_of(library, 1)) == ["How many rows are there?"]


def test_a_long_chat_is_not_offered_a_summary_of_all_of_it(library, drop):
    drop("chat.txt", "".join(f"{13 + at // 400}/02/2025, 10:00 - Ana: {at}\n" for at in range(500)))
    assert questions_about(contents_of(library, 1))[0] == "Summarise what was said on 14 February 2025."


def test_notes_have_questions_too(library, drop):
    drop("notes.txt", "The spare key is under the pot.")
    assert questions_about(contents_of(library, 1))[0] == "Summarise these notes."


def test_a_long_and_quiet_chat_is_offered_a_summary_of_its_last_week(library, drop):
    drop("chat.txt", "".join(f"{13 + at // 30}/03/2025, 10:00 - Ana: {at}\n" for at in range(500)))
    assert (
        questions_about(contents_of(library, 1))[0]
        == "Summarise what was said between 23 March 2025 and 29 March 2025."
    )
