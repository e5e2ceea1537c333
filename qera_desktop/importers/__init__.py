"""Files, folders, zips and pasted text become sources in the library."""

import io
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from qera_desktop.errors import QeraError, Stopped
from qera_desktop.importers.report import Ambiguity, Choice, Failure, Imported, ImportReport, Skipped
from qera_desktop.library import Library

if TYPE_CHECKING:
    from qera_desktop.importers.batch import Batch
    from qera_desktop.importers.files import ReadProgress

__all__ = ["Ambiguity", "Choice", "Failure", "ImportReport", "Imported", "Skipped", "import_paths", "import_text"]

Ask = Callable[[Ambiguity], str | None]
Progress = Callable[[str, int, int], None]


def import_paths(
    library: Library,
    paths: Iterable[Path | str],
    *,
    date_order: str | None = None,
    decimal_mark: str | None = None,
    ask: Ask | None = None,
    on_progress: Progress | None = None,
    stop: Event | None = None,
) -> ImportReport:
    """Imports whatever the paths hold. A file that fails leaves nothing behind, and does not stop the others.

    `date_order` ("dmy", "mdy" or "ymd") and `decimal_mark` ("." or ",") apply where a file reads both ways. Without
    them `ask` is called, and without that the system's locale decides. `on_progress` gets the current file's name,
    and the bytes done and in all.
    """
    from qera_desktop.importers.archives.unpack import Unpacker
    from qera_desktop.importers.archives.zips import explain_read_error

    batch, meter = _begin(library, date_order, decimal_mark, ask, on_progress, stop)
    with ExitStack() as open_files:
        trees = []
        try:
            for path in dict.fromkeys(map(Path, paths)):
                try:
                    trees.append(Unpacker(meter, open_files).tree(path))
                except Stopped:
                    raise
                except (QeraError, OSError) as error:
                    batch.fail(path.name, explain_read_error(error) if isinstance(error, OSError) else str(error))
            batch.read(trees)
        except Stopped:
            return batch.report(stopped=True)
    return batch.report()


def import_text(
    library: Library,
    text: str,
    name: str,
    *,
    date_order: str | None = None,
    decimal_mark: str | None = None,
    ask: Ask | None = None,
    on_progress: Progress | None = None,
    stop: Event | None = None,
) -> ImportReport:
    """Imports pasted text as `import_paths` would a file of that name."""
    from qera_desktop.importers.files import File, Folder

    batch, meter = _begin(library, date_order, decimal_mark, ask, on_progress, stop)
    data, tree = text.encode(errors="replace"), Folder()
    File(name.replace("/", "∕"), tree, len(data), lambda: io.BytesIO(data), meter)
    try:
        batch.read([tree])
    except Stopped:
        return batch.report(stopped=True)
    return batch.report()


def _begin(
    library: Library,
    date_order: str | None,
    decimal_mark: str | None,
    ask: Ask | None,
    on_progress: Progress | None,
    stop: Event | None,
) -> tuple[Batch, ReadProgress]:
    from qera_desktop.importers.batch import Batch
    from qera_desktop.importers.files import ReadProgress
    from qera_desktop.importers.job import Options

    if date_order not in (None, "dmy", "mdy", "ymd"):
        raise QeraError("The date order must be dmy, mdy or ymd.")
    if decimal_mark not in (None, ".", ","):
        raise QeraError("The decimal mark must be a full stop or a comma.")
    meter = ReadProgress(stop or Event(), library.scratch, on_progress)
    return Batch(library, Options(date_order, decimal_mark, ask), meter), meter
