import os
import shutil
import signal
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path
from threading import Timer

import psutil
import pytest
from engine.ipc.test_client import PATIENCE
from processes import has_ended, wait_for
from promises.forking import forked
from promises.inspecting import chat, contents
from scratch_library import write
from scripted import Scripted
from ui.driving import text_of

from qera_desktop import Assistant, QeraError, Scope
from qera_desktop.errors import ModelLost
from qera_desktop.library import Library, LibraryError
from qera_desktop.pipeline.calls import Calls

WITH_THE_TESTS = {"PYTHONPATH": str(Path(__file__).parent.parent)}
QUESTION = "Where is the quokka?"


@pytest.fixture
def short_chat(tmp_path):
    return write(tmp_path / "chat.txt", chat(["Ana", "Bo"], "quokka", range(6)))


def test_a_full_disk_gets_a_clear_error_and_loses_nothing(tmp_path):
    mounted = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=8m disk "$0" && exec "$@"', tmp_path]
    if not shutil.which("unshare") or subprocess.run([*mounted, "true"]).returncode:
        pytest.skip("no small disk can be made here")
    program = [sys.executable, "-m", "promises.on_a_full_disk", tmp_path]
    subprocess.run([*mounted, *program], env=os.environ | WITH_THE_TESTS, check=True)


def test_the_window_says_that_the_model_died_keeps_the_question_and_answers_next_time(
    start, toy, short_chat, monkeypatch
):
    write_as_usual, others = Calls.write, set(psutil.Process().children())

    def write_and_die(self, prompt, *arguments, **options):
        if prompt.purpose == "answer":
            [child] = set(psutil.Process().children()) - others
            child.suspend()
            Timer(0.1, child.kill).start()
        return write_as_usual(self, prompt, *arguments, **options)

    user = start(model=toy)
    user.add(short_chat)
    with monkeypatch.context() as patch:
        patch.setattr(Calls, "write", write_and_die)
        user.ask(QUESTION, 120)
    assert "The model stopped unexpectedly" in text_of(user.turn)
    assert user.window.chat.composer.question == QUESTION

    user.keys("Return")
    user.settle(120)
    [turn] = user.window.chat.transcript.turns
    assert (turn.answer.question, turn.answer.coverage.read) == (QUESTION, 6)
    assert turn.answer.draft


@pytest.mark.skipif(sys.platform == "win32", reason="it has no SIGKILL")
def test_no_child_outlives_a_window_that_is_killed_in_mid_read(toy, short_chat):
    program = [sys.executable, "-m", "promises.at_the_window", "die_in_mid_read", short_chat]
    environment = os.environ | WITH_THE_TESTS | {"QERA_MODEL_PATH": str(toy.parent)}
    window = subprocess.run(program, env=environment, stdout=subprocess.PIPE)
    children = list(map(int, window.stdout.split()))
    assert (window.returncode, len(children)) == (-signal.SIGKILL, 1)
    with suppress(psutil.NoSuchProcess):
        assert wait_for(lambda: has_ended(psutil.Process(children[0])), PATIENCE)


def test_several_processes_start_import_ask_and_erase_in_one_new_library(home):
    def work(number):
        with Assistant(model=Scripted({"answer": "It is there [1]."})) as assistant:
            for name in ("kept", "erased"):
                numbers = range(at := 1000 * number + 500 * (name == "kept"), at + 50)
                report = assistant.import_text(chat([f"Ana{number}", "Bo"], name, numbers), f"{name}{number}")
                source = report.imported[0].source.id
                assistant.ask(f"{name}?", scope=Scope((source,)))
            assistant.remove_source(source)

    assert [each.wait() for each in [forked(work, number) for number in range(4)]] == [0] * 4
    sources, conversations = contents(home)
    assert {name: len(texts) for name, texts in sources.items()} == {f"kept{number}": 50 for number in range(4)}
    assert conversations == [("kept?", 1)] * 4


@pytest.mark.parametrize("problem", ["newer", "damaged"])
def test_a_library_that_is_refused_keeps_its_bytes_and_its_unfinished_journal(home, problem):
    path = home / "library.db"
    Library(path).close()

    def leave_a_journal():
        db = Library(path).db
        db.execute("INSERT INTO _sqlite_migrations (migration_set, name) VALUES ('qera', 'from_the_future')")
        if problem == "damaged":
            db.execute("PRAGMA writable_schema = ON")
            db.execute("UPDATE sqlite_master SET sql = 'CREATE ruin' WHERE name = 'records'")
        os._exit(0)

    assert forked(leave_a_journal).wait() == 0
    before = {file: file.read_bytes() for file in (path, home / "library.db-wal")}
    with pytest.raises(LibraryError, match=problem), closing(Assistant()):
        pass
    assert {file: file.read_bytes() for file in before} == before


def test_once_damage_is_seen_nothing_is_written_until_the_library_is_restored(home):
    with Assistant() as assistant:
        assistant.import_text(chat(["Ana", "Bo"], "ladder", range(30)), "Garden")
        assistant.import_text(chat(["Cy", "Di"], "quokka", range(100, 3000)), "Hideout")
    path = home / "library.db"
    sound = path.read_bytes()
    page = sound.index(b"quokka has number1500") // 8192 * 8192
    damaged = write(path, sound[:page] + bytes(8192) + sound[page + 8192 :]).read_bytes()

    with Assistant() as assistant:
        for attempt in (lambda: assistant.remove_source(1), lambda: assistant.library.rename(1, "Yard")):
            with pytest.raises(LibraryError, match="damaged"):
                attempt()
        assert len(list(assistant.library.records(Scope((1,))))) == 30
    assert path.read_bytes() == damaged

    path.write_bytes(sound)
    with Assistant() as assistant:
        assistant.library.rename(1, "Yard")
    assert [each.name for each in home.glob("library*")] == ["library.db"]


@pytest.mark.parametrize(("words", "byte"), [(b"quokka has number3", b"\xff"), (b'{"question"', b"!")])
def test_a_changed_byte_in_stored_text_is_called_damage(home, short_chat, words, byte):
    with Assistant(model=Scripted()) as assistant:
        assistant.import_paths([short_chat])
        assistant.ask(QUESTION)
    path = home / "library.db"
    path.write_bytes(path.read_bytes().replace(words, byte + words[1:]))
    with Assistant() as assistant, pytest.raises(QeraError, match="damaged"):
        _ = list(assistant.library.records()), assistant.answers(1)


@pytest.mark.parametrize("lose", [Path.unlink, lambda path: path.write_bytes(b"")], ids=["missing", "empty"])
def test_a_journal_that_has_lost_its_library_is_kept(home, short_chat, lose):
    def leave_a_journal():
        (assistant := Assistant()).import_paths([short_chat])
        os._exit(not assistant.library.count())

    assert forked(leave_a_journal).wait() == 0
    journal = (home / "library.db-wal").read_bytes()
    lose(home / "library.db")
    with pytest.raises(LibraryError, match="journal"):
        Assistant()
    assert (home / "library.db-wal").read_bytes() == journal


@pytest.mark.parametrize("purpose", ["ask.plan", "gather.attend"])
def test_a_model_that_dies_before_the_draft_is_not_left_to_answer_unchecked(short_chat, purpose):
    with Assistant(model=Scripted({purpose: ModelLost("It stopped."), "answer": "12"})) as assistant:
        assistant.import_paths([short_chat])
        with pytest.raises(ModelLost):
            assistant.ask(QUESTION)


def test_an_answer_that_cannot_be_saved_is_still_shown(start, short_chat, home):
    user = start(model=Scripted({"answer": "It is in the shed [1]."}))
    user.add(short_chat)
    user.assistant.library.patience = 0
    with closing(Library(home / "library.db")) as other, other.writing():
        user.ask(QUESTION)
    assert "in the shed" in text_of(user.turn)
    assert "This answer was not saved. The library is busy" in text_of(user.turn)
    assert "quokka has number" in text_of(user.window.panel)
