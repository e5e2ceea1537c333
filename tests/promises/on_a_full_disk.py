"""A program that fills the small disk at its argument, and tries each kind of writing there."""

import os
import shutil
import sys
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest
from model_hub import CATALOG, WEIGHTS, serving
from promises.inspecting import chat, contents, traces
from scripted import Scripted

from qera_desktop import Assistant, export
from qera_desktop.engine.models import download
from qera_desktop.engine.models.installed import InstalledModels
from qera_desktop.engine.runtime import snapshots
from qera_desktop.errors import QeraError

DISK = Path(sys.argv[1])
HOME = DISK / "home"
CLEAR = "is full|No space left|free space"


def fill(leaving=0):
    with suppress(OSError), (DISK / "filler").open("wb") as filler:
        os.posix_fallocate(filler.fileno(), 0, shutil.disk_usage(DISK).free - leaving)


@contextmanager
def full(leaving=0):
    """Yields an assistant that was opened before the disk filled up. The library ends up as it was."""
    before = contents(HOME)
    with Assistant(HOME, Scripted({"answer": "It is there [2]."})) as assistant:
        fill(leaving)
        yield assistant
    (DISK / "filler").unlink()
    assert contents(HOME) == before


with Assistant(HOME, Scripted()) as assistant:
    assistant.import_text(chat(["Ana", "Bo"], "ladder", range(3000)), "Garden")
    assistant.import_text(chat(["Cy", "Zygmunt"], "quokka", range(5000, 5030)), "Hideout")
    assistant.ask("Where is the quokka?")
    assistant.change_settings(zoom=120)

for leaving in (0, 100_000, 500_000):
    with full(leaving) as assistant, pytest.raises(QeraError, match=CLEAR):
        raise QeraError(assistant.import_text(chat(["Ana", "Bo"], "ladder", range(9000)), "Garden").failed[0].reason)

with full() as assistant:
    for attempt in (
        lambda: assistant.ask("Where is the ladder?"),
        lambda: assistant.remove_source(2),
        lambda: assistant.conversations.delete(1),
        lambda: assistant.change_settings(zoom=150),
        lambda: export.save(DISK / "answer.md", "text"),
    ):
        with pytest.raises(QeraError, match=CLEAR):
            attempt()
    assert assistant.search.hits("quokka")
with Assistant(HOME) as assistant:
    assert assistant.settings.zoom == 120

with full(leaving=8192) as assistant:
    snapshots._LEFT_FREE_BYTES = -(10**9)  # As if the disk had filled up after it was measured.
    kept = snapshots.Snapshots(HOME / "snapshots", 10**9, "a", "b", snapshots.last_forgotten(HOME / "snapshots"))
    assert not kept.store((1, 2), 10**5, lambda path: path.write_bytes(bytes(10**5)))
assert not list(HOME.rglob("*.part"))

with pytest.MonkeyPatch.context() as patch, serving(patch):
    models = InstalledModels(HOME / "models", CATALOG)
    for download._SPARE_BYTES in (10**8, -(10**8)):
        with full(leaving=100_000), pytest.raises(QeraError, match=CLEAR):
            models.get("plain")
        assert not models.entry("plain").installed
    assert models.get("plain").read_bytes() == WEIGHTS

# There is room to remove the source, but not to rewrite the file.
with closing(Assistant(HOME)) as assistant:
    fill(leaving=400_000)
    with pytest.raises(QeraError, match=r"traces of it stay .* full"):
        assistant.remove_source(2)
    assert [source.name for source in assistant.library.sources()] == ["Garden"]
(DISK / "filler").unlink()
assert len(contents(HOME)[0]["Garden"]) == 3000
assert traces(HOME, "quokka", "Zygmunt") == set()
