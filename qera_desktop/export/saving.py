"""Writing a file so that it is there whole or not at all."""

import os
from collections.abc import Iterable
from pathlib import Path

from qera_desktop.errors import QeraError
from qera_desktop.folders import atomic_write


def save(path: Path | str, text: str | Iterable[str]) -> None:
    """Writes UTF-8, readable by this user alone. A file that is already there is replaced only by a finished one."""
    try:
        target = Path(os.path.realpath(path))
        if target.exists() and not target.is_file():
            raise QeraError(f"{path} is not a file. Choose another name.")
        with atomic_write(target, make_folder=False) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            file.writelines([text] if isinstance(text, str) else text)
    except OSError as error:
        raise QeraError(f"{path} was not saved: {error.strerror}. Choose another place, or make room.") from error
