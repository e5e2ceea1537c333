"""Where the product writes, and for whose eyes. `QERA_HOME` overrides all of it."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

import platformdirs

_SCRATCH = "qera-scratch-"
_OWN_NAMES = ("library.db*", "settings.json", "window.*", "errors.log", "snapshots", f"{_SCRATCH}*")


def default_home() -> Path:
    return Path(os.environ.get("QERA_HOME") or platformdirs.user_data_dir("qera-desktop", appauthor=False)).expanduser()


def models_folder(home: Path | None = None) -> Path:
    return (home or default_home()) / "models"


def private_folder(path: Path) -> Path:
    """Creates the folder and any that are missing above it, readable by this user alone."""
    if path.parent != path and not path.parent.exists():
        private_folder(path.parent)
    path.mkdir(mode=0o700, exist_ok=True)
    return path


def close_to_others(home: Path) -> None:
    """Takes back what `mkdir` or a restored backup let others read. A folder that holds other things keeps its mode."""
    entries = list(home.iterdir())
    own = [entry for entry in entries if any(map(entry.match, _OWN_NAMES))]
    if {*entries} <= {*own, models_folder(home)}:
        own = [home, *entries]
    for path in own:
        # Some disks know no permissions, and what a link points at is not ours to change.
        with suppress(OSError):
            if (mode := path.stat().st_mode) & 0o077 and (path == home or not path.is_symlink()):
                path.chmod(mode & 0o700)


@contextmanager
def atomic_write(path: Path, *, make_folder: bool = True, durable: bool = True) -> Iterator[Path]:
    """A private draft, which takes the place of `path` once it is whole.

    Only a cache that can tell a torn file may do without `durable`, which waits for the disk.
    """
    folder = private_folder(path.parent) if make_folder else path.parent
    draft = folder / f"{os.urandom(16).hex()}{path.suffix}.part"
    draft.touch(0o600)
    try:
        yield draft
        if durable:
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def scratch_folder(home: Path) -> Iterator[Path]:
    """A private folder that is deleted afterwards, or by `clear_scratch` if this process is killed."""
    folder = private_folder(home) / f"{_SCRATCH}{os.urandom(8).hex()}"
    with _holding(folder):
        yield private_folder(folder)


def clear_scratch(home: Path) -> None:
    """Deletes the scratch folders that no living process holds."""
    for folder in filter(Path.is_dir, home.glob(f"{_SCRATCH}*")):
        with suppress(OSError), _holding(folder):
            pass


def locked(path: Path) -> AbstractContextManager[object]:
    """Raises TimeoutError if the lock is held. The system releases it however its process ends."""
    import filelock

    return filelock.FileLock(path, mode=0o600, thread_local=False).acquire(timeout=0)


def forbid_core_dumps() -> None:
    """A crash would write this process's memory, and the messages in it, to disk."""
    if sys.platform != "win32":
        import resource

        # Linux hands a dump to a crash reporter whatever the limit, unless that is exactly 1.
        limit = int(sys.platform == "linux" and resource.getrlimit(resource.RLIMIT_CORE)[1] != 0)
        resource.setrlimit(resource.RLIMIT_CORE, (limit, limit))


@contextmanager
def _holding(folder: Path) -> Iterator[None]:
    lock = folder.with_suffix(".lock")
    held = locked(lock)
    try:
        with held:
            yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        with suppress(OSError):
            lock.unlink()
