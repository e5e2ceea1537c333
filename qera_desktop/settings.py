"""The user's preferences, which the window, the command line and Python programs share."""

from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from qera_desktop.errors import QeraError
from qera_desktop.folders import atomic_write

_FILE = "settings.json"


class Settings(Struct, frozen=True, kw_only=True, omit_defaults=True):
    reading_minutes: Annotated[float, Meta(gt=0, le=600)] = 5
    """A scope is read whole if this machine reads it in that time."""
    read_ahead: bool = True
    """The window has the model read the scope while a question is typed."""
    snapshot_gigabytes: Annotated[float, Meta(ge=0, le=1000)] = 4
    """The disk space for what models have read. 0 keeps nothing."""
    use_gpu: bool = True
    theme: Literal["system", "light", "dark"] = "system"
    zoom: Annotated[int, Meta(ge=70, le=200)] = 100
    """The window's text size, in percent."""


def read_settings(home: Path) -> Settings:
    try:
        return msgspec.json.decode((home / _FILE).read_bytes(), type=Settings)
    except FileNotFoundError:
        return Settings()
    except msgspec.DecodeError as error:
        raise QeraError(
            f"The settings in {home / _FILE} cannot be read ({error}). Mend or delete that file."
        ) from error


def change_settings(home: Path, changes: dict[str, Any]) -> Settings:
    """A value may be given as text, as it is on a command line."""
    if unknown := changes.keys() - set(Settings.__struct_fields__):
        raise QeraError(f"There is no setting {min(unknown)}. There are: {', '.join(Settings.__struct_fields__)}.")
    try:
        settings = msgspec.convert(msgspec.structs.asdict(read_settings(home)) | changes, Settings, strict=False)
    except msgspec.ValidationError as error:
        raise QeraError(f"That setting cannot be used: {error}.") from error
    try:
        with atomic_write(home / _FILE) as draft:
            draft.write_bytes(msgspec.json.encode(settings))
    except OSError as error:
        raise QeraError(f"The settings could not be saved in {home}: {error.strerror}. They are unchanged.") from error
    return settings
