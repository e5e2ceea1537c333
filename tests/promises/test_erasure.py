import os
import random
import signal
from contextlib import closing

import msgspec
import numpy as np
import psutil
import pytest
from processes import has_ended
from promises.forking import forked
from promises.inspecting import chat, traces
from scratch_library import write
from scripted import Scripted
from ui.driving import names, text_messages, text_of

from qera_desktop import Assistant, QeraError, Scope
from qera_desktop.evaluation import evaluate
from qera_desktop.folders import scratch_folder
from qera_desktop.library import Library, LibraryError, erasure
from qera_desktop.library.db import connection
from qera_desktop.library.index.vectors import save_vectors

SECRETS = ("quokka", "Zygmunt", "Przybysz", "Hideout")
KEPT, SECRET = Scope((1,)), Scope((2,))


@pytest.fixture
def files(tmp_path):
    return [
        write(tmp_path / "WhatsApp Chat with Garden.txt", chat(["Ana", "zp"], "ladder", range(30))),
        write(tmp_path / "WhatsApp Chat with Hideout.txt", chat(["Ana", "Zygmunt Przybysz"], "quokka", range(40, 340))),
    ]


@pytest.fixture
def assistant(files):
    with Assistant(model=Scripted({"answer": "It has number1.", "notes": "2 Zygmunt has it\nend"})) as assistant:
        for file in files:
            assistant.import_paths([file])
        yield assistant


def titles(conversations):
    return {each.title for each in conversations}


def test_nothing_of_a_source_stays_wherever_it_had_got_to(assistant, home):
    assistant.ask("Where is the ladder?", scope=KEPT)
    assistant.people.join(["zp", "Zygmunt Przybysz"])
    assistant.people.set_me("Zygmunt Przybysz")
    assistant.model.size = 4000
    assistant.ask("List every quokka", scope=SECRET, way="everything")
    with assistant.library.writing() as db:
        assert db.execute("SELECT 1 FROM passes").fetchone()
        save_vectors(db, 2, np.arange(1), np.frombuffer(b"its very meaning" * 3, np.uint8))
    assert all(traces(home, word) for word in (*SECRETS, "very meaning"))

    assistant.remove_source(2)

    assert traces(home, *SECRETS, "very meaning", "number339") == set()
    assert titles(assistant.conversations.all()) == {"Where is the ladder?"}
    assert len(assistant.search.hits("ladder", limit=99)) == 30


def test_a_conversation_goes_with_a_source_that_any_of_its_turns_drew_on(assistant, home):
    moved_away = assistant.ask("First?", scope=SECRET).conversation
    assistant.ask("And the ladder?", scope=KEPT, conversation=moved_away)
    assistant.conversations.copy(moved_away, 2)
    widened = assistant.ask("Second?", scope=KEPT).conversation
    assistant.ask("And elsewhere?", scope=Scope(), conversation=widened)
    assistant.ask("Third?", scope=KEPT)
    assistant.people.join(["zp", "Zygmunt Przybysz"])
    assert assistant.ask("Under a name from the other?", scope=KEPT).evidence[0].sender == "Zygmunt Przybysz"

    named = titles(assistant.conversations.drawing_on(2))
    assistant.remove_source(2)

    assert named == {"First?", "Copy of First?", "Second?", "Under a name from the other?"}
    assert titles(assistant.conversations.all()) == {"Third?"}
    assert traces(home, *SECRETS) == set()


def test_deleted_conversations_leave_nothing_in_the_pages_that_they_shared(assistant, home):
    # With this seed, SQLite moves a row that is deleted later.
    dice, saved = random.Random(3), assistant.conversations
    words = {id: f"secret{id:03}x" for id in range(1, 81)}
    for word in words.values():
        saved.add(None, word, Scope(), [1], msgspec.json.encode({"a": f"{word} " * dice.randrange(1, 150)}).decode())
    for id in dice.sample(list(words), 70):
        saved.delete(id)
        assert traces(home, words.pop(id)) == set()
    assert {each.id: saved.answers(each.id)[0][6:16] for each in saved.drawing_on(1)} == words


@pytest.mark.parametrize("what", ["source", "conversation"])
def test_what_a_reader_held_on_to_is_erased_at_the_next_opening(files, home, monkeypatch, what):
    monkeypatch.setattr(connection, "_READER_WAIT_MS", 1)
    with Assistant(model=Scripted()) as assistant, closing(Library(assistant.library.path)) as reader:
        assistant.import_paths(files[:1])
        assistant.ask("Who has the zither?")
        with reader.snapshot():
            reader.sources()
            if what == "conversation":
                assistant.conversations.delete(1)
            else:
                with pytest.raises(LibraryError, match="traces of it stay"):
                    assistant.remove_source(1)
        assert traces(home, "zither")
        with Assistant():
            assert traces(home, "zither") == set()


def die(*arguments):
    os.kill(os.getpid(), signal.SIGKILL)


def killed_import(file):
    with Assistant() as assistant:
        write(assistant.library.scratch / "copy", file.read_bytes())
        die()


def killed_evaluation(file):
    task = {"id": "a", "kind": "lookup", "files": [file.name], "messages": [{"role": "user", "content": "Where?"}]}
    tasks = write(file.with_name("tasks.jsonl"), msgspec.json.encode(task))
    evaluate(tasks, Scripted({"answer": die}), "direct", file.with_name("answers.jsonl"))


@pytest.mark.parametrize("work", [killed_import, killed_evaluation])
def test_the_copies_of_killed_work_are_cleared_and_those_of_living_work_are_not(files, home, work):
    with scratch_folder(home) as living:
        assert forked(work, files[1]).wait() == -signal.SIGKILL
        assert traces(home, "quokka")
        with Assistant():
            assert traces(home, "quokka") == set()
        assert living.is_dir()
    assert [path.name for path in home.iterdir()] == ["library.db"]


def test_another_process_erases_a_source_that_the_window_has_open(start, files, home, toy, qera):
    user = start(model=toy)
    user.add(write(files[1], chat(["Ana", "Zygmunt Przybysz"], "quokka", range(6))))
    user.ask("Where is it?", 120)
    user.read_source()
    assert any(name.endswith(".snapshot") for name in traces(home, "quokka"))

    qera("remove", "1", "--yes")
    assert traces(home, *SECRETS) == set()

    qera("import", files[0])
    user = start(model=toy)
    assert names(user.window.sources.list) == ["Garden"]
    assert traces(home, *SECRETS) == set()


@pytest.mark.parametrize(
    ("name", "said", "goes"),
    [
        (None, "Zygmunt has it.", True),
        ("ZYGMUNT P.", "ZYGMUNT P. has it.", True),
        (None, "Mr Przybysz has it.", True),
        (None, "zp and Ana have it.", False),
    ],
)
def test_a_conversation_goes_with_a_source_that_lent_it_a_part_of_a_name(assistant, name, said, goes):
    assistant.people.join(["zp", "Zygmunt Przybysz"], name)
    assistant.conversations.add(None, "Who?", KEPT, [1], msgspec.json.encode({"answer": said}).decode())
    assert bool(assistant.conversations.drawing_on(2)) == goes


def test_a_name_that_is_erased_during_an_answer_is_not_saved_with_it(assistant, home):
    def answer(prompt):
        with Assistant() as other:
            other.remove_source(2)
        return "It has number1."

    assistant.people.join(["zp", "Zygmunt Przybysz"])
    assistant.model.script["answer"] = answer
    with pytest.raises(QeraError, match="removed during the answer"):
        assistant.ask("Where is the ladder?", scope=KEPT)
    assert traces(home, *SECRETS) == set()


def test_a_snapshot_that_is_written_in_mid_removal_goes_when_the_erasure_is_finished(assistant, home):
    def killed_removal():
        def write_and_die(*arguments):
            write(home / "snapshots" / "late.snapshot", "quokka")
            die()

        erasure.finish_erasures = write_and_die
        Assistant().remove_source(2)

    assistant.close()
    assert forked(killed_removal).wait() == -signal.SIGKILL
    with Assistant():
        assert traces(home, *SECRETS) == set()


def test_a_model_that_has_read_an_erased_source_is_ended_and_snapshots_go_on(files, home, toy):
    with Assistant(model=toy) as assistant, Assistant() as other:
        assistant.import_paths([files[0], write(files[1], chat(["Ana", "Zygmunt Przybysz"], "quokka", range(40, 46)))])
        before = set(psutil.Process().children())
        assistant.read_ahead(SECRET)
        [child] = set(psutil.Process().children()) - before
        other.remove_source(2)
        assistant.read_ahead(KEPT)
        assert has_ended(child)
    assert any(name.endswith(".snapshot") for name in traces(home, "ladder"))


def test_the_window_lets_go_of_what_another_process_has_erased(start, files, home, tmp_path, qera):
    user = start(model=Scripted({"answer": "It is there [1]."}))
    user.add(files[0], text_messages(tmp_path / "sms.xml", ("Zygmunt", 1, "quokka"), ("Bo", 2, "hello")))
    [texts] = [id for id, source in user.window.sources.all.items() if source.format == "sms"]
    user.window.sources.set_threads(("Zygmunt",))
    user.ask("Where is it?")
    assert "quokka" in text_of(user.window)

    qera("remove", str(texts), "--yes")
    user.window.sources.refresh()
    user.window.conversations.refresh()
    user.settle()
    assert "quokka" not in text_of(user.window)
    user.ask("Where is the ladder?")
    assert user.turn.answered
    assert traces(home, *SECRETS) == set()
