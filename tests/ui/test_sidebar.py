from datetime import date

from PySide6.QtWidgets import QDateEdit
from ui.answers import QUESTION, plain
from ui.driving import names, shown, text_messages, text_of

from qera_desktop.records import Scope


def test_each_conversation_comes_back_after_a_restart_with_its_own_scope(
    user, start, model_file, pipeline, cabin_chat, workouts
):
    user.add(cabin_chat)
    pipeline.feed(plain("Who?", "Maya."), plain("How far?", "12 km."))
    user.ask("Who?")
    user.keys("Ctrl+N")
    user.add(workouts)
    user.click_entry(user.window.sources.list, 0, tick=True)
    user.keys("Ctrl+D")
    first, last = shown(user.dialog(), QDateEdit)
    first.setDate(date(2025, 3, 31))
    last.setDate(date(2025, 3, 1))
    user.press("Use these days", user.dialog())
    user.ask("How far?")
    chat, log = (source.id for source in user.assistant.library.sources())
    march = Scope((log,), date(2025, 3, 1), date(2025, 3, 31))
    assert [call["scope"] for call in pipeline.calls] == [Scope((chat,)), march]

    user = start(model=model_file)
    for row, (text, scope) in enumerate([("12 km.", march), ("Maya.", Scope((chat,)))]):
        user.click_entry(user.window.conversations.list, row)
        user.settle()
        assert (user.turn.text.toPlainText(), user.window.sources.scope) == (text, scope)


def test_a_long_conversation_opens_with_its_last_turns_and_can_show_the_rest(
    user, start, model_file, pipeline, cabin_chat
):
    user.add(cabin_chat)
    for number in range(20):
        pipeline.feed(plain(f"Question {number}?", f"Answer {number}."))
        user.assistant.ask("Question?", conversation=1 if number else None)
    user = start(model=model_file)
    user.click_entry(user.window.conversations.list, 0)
    user.settle()
    user.wait(lambda: not user.turn.visibleRegion().isEmpty())
    turns = user.window.chat.transcript.turns
    assert (user.turn.answer.answer, len(turns) < 20) == ("Answer 19.", True)
    for _ in range(2):
        user.press("Show earlier questions")
    assert [turn.answer.answer for turn in turns] == [f"Answer {number}." for number in range(20)]


def test_a_source_is_ticked_and_renamed_by_keyboard(user, cabin_chat):
    user.add(cabin_chat)
    user.keys("Ctrl+1")
    user.keys("Space")
    assert user.window.sources.scope.sources == ()
    user.keys("F2")
    user.type("Trip")
    user.keys("Return")
    user.settle()
    assert names(user.window.sources.list) == [source.name for source in user.assistant.library.sources()] == ["Trip"]


def test_removing_a_source_first_names_the_conversations_that_go_with_it(answered):
    user = answered
    user.keys("Ctrl+1")
    user.keys("Del")
    assert f"1 conversation that drew on it:\n•  {QUESTION}" in text_of(user.dialog())
    user.keys("Return")
    user.settle()
    assert len(user.assistant.library.sources()) == 1

    user.keys("Del")
    user.press("Remove", user.dialog())
    user.settle()
    assert user.assistant.library.sources() == names(user.window.sources.list) == []
    assert names(user.window.conversations.list) == []
    assert "9038" not in text_of(user.window)


def test_a_source_is_not_removed_from_under_a_question(user, pipeline, cabin_chat):
    user.add(cabin_chat)
    user.send("Who?")
    user.keys("Ctrl+1")
    user.keys("Del")
    assert "cannot be removed yet" in text_of(user.dialog())


def test_what_the_command_line_imported_shows_on_coming_back_to_the_window(user, cabin_chat):
    user.keys("Ctrl+Shift+V")
    user.activate(user.dialog())
    user.assistant.import_paths([cabin_chat])
    user.keys("Esc")
    user.activate(user.window)
    user.settle()
    assert names(user.window.sources.list) == ["Cabin weekend"]


def test_a_conversation_is_renamed_and_deleted(answered):
    user = answered
    user.keys("Ctrl+2")
    user.keys("F2")
    user.type("Door")
    user.keys("Return")
    user.settle()
    assert names(user.window.conversations.list) == ["Door"]
    user.keys("Del")
    user.press("Delete", user.dialog())
    user.settle()
    assert user.assistant.conversations.all() == []
    assert user.window.chat.welcome.isVisible()


def test_the_scope_is_narrowed_to_threads_until_other_sources_are_ticked(user, pipeline, tmp_path, workouts):
    user.add(workouts)
    assert "All threads" not in text_of(user.window.sources)
    user.add(text_messages(tmp_path / "sms.xml", ("Ana", 1, "hi"), ("Ana", 2, "lunch?"), ("Ben", 3, "bye")))
    user.press("Threads to ask about: All threads")
    user.dialog()
    user.type("be")
    for key in ("Down", "Space", "Return"):
        user.keys(key)
    assert "Ben" in text_of(user.window.sources)
    pipeline.feed(plain("Who?", "Ben."))
    user.ask("Who?")
    assert pipeline.calls[0]["scope"] == Scope((1, 2), threads=("Ben",))

    user.keys("Ctrl+N")
    assert user.window.sources.scope.threads is None
    user.click_entry(user.window.conversations.list, 0)
    user.settle()
    assert user.window.sources.scope.threads == ("Ben",)
    user.click_entry(user.window.sources.list, 1, tick=True)
    assert user.window.sources.scope == Scope((1,))
