import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest
from model_hub import CATALOG, HALF, serving
from promises.inspecting import chat, open_to_others, traces
from scratch_library import write
from scripted import Scripted

from qera_desktop import Assistant
from qera_desktop.engine.ipc.client import ModelProcess
from qera_desktop.engine.model import Watch
from qera_desktop.engine.models.installed import InstalledModels
from qera_desktop.errors import QeraError
from qera_desktop.library import Library
from qera_desktop.ui.shell.crash_handler import in_words

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="permissions are inherited there")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")


@pytest.fixture(params=[0o022, 0])
def umask(request):
    before = os.umask(request.param)
    yield
    os.umask(before)


def use(assistant):
    assistant.import_text(chat(["Ana", "Bo"], "quokka", range(9)))
    assistant.ask("Where is the quokka?")
    assistant.change_settings(zoom=120)


def test_all_that_is_written_is_private_whatever_the_umask(umask, tmp_path, toy, monkeypatch):
    top = tmp_path / "new"
    with Assistant(top / "home", Scripted({"answer": "Here [1]."})) as assistant, serving(monkeypatch) as hub:
        use(assistant)
        models = InstalledModels(assistant.models.folder, CATALOG)
        models.get("finder")
        models.choose(toy)
        hub.cuts = [HALF, 0]
        with pytest.raises(QeraError):
            models.get("plain")
        assert open_to_others(top, *top.rglob("*")) == []


def test_a_folder_made_by_hand_or_restored_from_a_backup_is_closed_to_others(umask, home):
    home.mkdir()
    with Assistant(model=Scripted()) as assistant:
        assert open_to_others(home) == []
        use(assistant)
    for path in (home, *home.iterdir()):
        path.chmod(0o777)
    with Assistant():
        assert open_to_others(home, *home.iterdir()) == []


def test_a_folder_that_holds_other_things_keeps_them_and_its_permissions(umask, home):
    theirs = [write(home / name, "theirs") for name in ("notes.txt", "scratch/draft.txt", "models/ship.stl")]
    modes = {path: path.stat().st_mode for path in (home, *home.rglob("*"))}
    with Assistant(model=Scripted()) as assistant:
        use(assistant)
        assistant.remove_source(1)
        assert open_to_others(*set(home.rglob("*")) - set(modes)) == []
    assert {path: path.stat().st_mode for path in modes} == modes
    assert {path.read_text() for path in theirs} == {"theirs"}


def test_the_note_of_a_bug_holds_none_of_its_words(home):
    home.mkdir()
    with pytest.raises(KeyError) as caught:
        {}["quokka"]
    in_words(caught.value, home)
    assert (traces(home, "KeyError"), traces(home, "quokka")) == ({"errors.log"}, set())


@on_linux
def test_the_models_process_may_not_dump_its_memory(toy):
    import resource

    limits, others = resource.getrlimit(resource.RLIMIT_CORE), set(psutil.Process().children())
    resource.setrlimit(resource.RLIMIT_CORE, (limits[1], limits[1]))
    try:
        with closing(ModelProcess(toy)) as model:
            model.window(Watch())
            [child] = set(psutil.Process().children()) - others
            assert max(map(abs, child.rlimit(psutil.RLIMIT_CORE))) <= 1
            assert psutil.RLIM_INFINITY not in child.rlimit(psutil.RLIMIT_CORE)
    finally:
        resource.setrlimit(resource.RLIMIT_CORE, limits)


@on_linux
def test_nor_may_the_window_or_a_command():
    code = """import atexit, resource, qera_desktop.cli
resource.setrlimit(resource.RLIMIT_CORE, resource.getrlimit(resource.RLIMIT_CORE)[1:] * 2)
atexit.register(lambda: print(*resource.getrlimit(resource.RLIMIT_CORE)))
qera_desktop.cli.main()"""
    assert subprocess.check_output([sys.executable, "-c", code, "--help"]).split()[-1] in (b"0", b"1")


def open_files():
    """Those without a name too: SQLite either deletes a temporary file at once, or never names it."""
    return {path.readlink() for path in Path("/proc/self/fd").iterdir() if path.is_symlink()}


@on_linux
def test_what_sqlite_spills_stays_in_its_librarys_folder_after_another_was_opened(home, tmp_path):
    with closing(Library(home / "library.db")) as library:
        Library(tmp_path / "other" / "library.db").close()
        with library.reading() as db:
            before = open_files()
            db.execute("CREATE TEMP TABLE large AS SELECT zeroblob(9000000)")
            spilled = open_files() - before
    assert {path.parent for path in spilled} == {home}


@on_linux
def test_a_folder_whose_name_is_not_utf_8_can_hold_a_library(tmp_path):
    with Assistant(tmp_path / os.fsdecode(b"caf\xe9")) as assistant:
        assert assistant.import_text(chat(["Ana", "Bo"], "quokka", range(9))).imported
