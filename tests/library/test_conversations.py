import json
from datetime import date

import pytest

from qera_desktop.assistant import Assistant
from qera_desktop.errors import QeraError
from qera_desktop.records import Scope

MARCH = Scope((1,), date(2025, 3, 1), date(2025, 3, 31))


@pytest.fixture
def assistant(cabin_chat):
    with Assistant() as assistant:
        assistant.import_paths([cabin_chat])
        id = None
        for question, answer, scope in (
            ("Who drives?", "Tomás [1] drives to Zürich.", Scope((1,))),
            ("And the food?", "Much was said, but in the end Maya buys the **crème** brûlée.", MARCH),
            ("Where?", "我们在北京见面", Scope()),
        ):
            text = json.dumps({"question": question, "answer": answer, "model": "hidden"})
            id = assistant.conversations.add(id, question, scope, [1], text)
        assistant.conversations.rename(id, "Große Reise")
        yield assistant


@pytest.mark.parametrize(
    ("typed", "turn", "excerpt"),
    [
        ("GROSSE", None, ""),
        ("tomas zurich", 0, "Who drives? Tomás drives to Zürich."),
        ("reise Creme", 1, "…buys the crème brûlée."),
        ("北京", 2, "Where? 我们在北京见面"),
    ],
)
def test_a_search_ignores_case_and_accents_and_says_where_it_found_the_words(assistant, typed, turn, excerpt):
    assert [(each.turn, each.excerpt) for each in assistant.conversations.search(typed)] == [(turn, excerpt)]


@pytest.mark.parametrize("typed", ["tomas paris", "hidden", "question", "%", '"'])
def test_a_search_finds_only_what_the_user_saw(assistant, typed):
    assert assistant.conversations.search(typed) == []


def test_a_copy_has_the_earlier_turns_with_their_scopes_and_leaves_the_original_whole(assistant):
    saved = assistant.conversations
    copy = saved.copy(saved.copy(1, 3), 2)
    assert (saved.get(copy).title, saved.get(copy).scope) == ("Copy of Große Reise", MARCH)
    assert saved.turns(copy) == saved.turns(1)[:2]
    assert [scope for _, scope in saved.turns(1)] == [Scope((1,)), MARCH, Scope()]
    with pytest.raises(QeraError, match="no answer 4"):
        saved.copy(1, 4)


def test_a_copy_is_erased_with_its_sources_even_after_its_original(assistant):
    assistant.conversations.copy(1, 2)
    assistant.conversations.delete(1)
    assistant.remove_source(1)
    assert assistant.conversations.all() == []


def test_a_deleted_conversation_leaves_no_words_in_the_files(assistant, home):
    assistant.conversations.delete(1)
    assert [path.name for path in home.glob("library.db*") if b"And the food" in path.read_bytes()] == []
