"""Writing a file so that it is there whole or not at all."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from qera_desktop.errors import QeraError


def save(path: Path | str, text: str | Iterable[str]) -> None:
    """Writes UTF-8, readable by this user alone. A file that is already there is replaced only by a finished one."""
    try:
        target = Path(os.path.realpath(path))
        if target.exists() and not target.is_file():
            raise QeraError(f"{path} is not a file. Choose another name.")
        with NamedTemporaryFile(
            "w", encoding="utf-8", newline="", dir=target.parent, prefix=".qera-", delete=False
        ) as file:
            try:
                file.writelines([text] if isinstance(text, str) else text)
                file.flush()
                os.fsync(file.fileno())
                file.close()
                Path(file.name).replace(target)
            except BaseException:
                # Windows cannot delete an open file, and closing one on a full disk fails.
                with suppress(OSError):
                    file.close()
                Path(file.name).unlink()
                raise
    except OSError as error:
        raise QeraError(f"{path} was not saved: {error.strerror}. Choose another place, or make room.") from error
