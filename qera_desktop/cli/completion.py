"""What Tab offers in a shell, beyond the commands, options and choices that typer knows itself."""

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import typer

import qera_desktop
from qera_desktop.errors import QeraError

if TYPE_CHECKING:
    from qera_desktop.assistant import Assistant

Offers = list[tuple[str, str]]
"""Each value, with a few words on it for the shells that show them."""

_PLAIN_WORD = re.compile(r"\w[\w.+@/-]*")


def source_ids() -> Offers:
    return _from_library(lambda assistant: ((each.id, each.name) for each in assistant.library.sources()))


def conversation_ids() -> Offers:
    return _from_library(lambda assistant: ((each.id, each.title) for each in assistant.conversations.all()))


def model_names() -> Offers:
    from qera_desktop.engine.models.installed import InstalledModels
    from qera_desktop.folders import models_folder

    return _offers((entry.name, entry.title) for entry in InstalledModels(models_folder()).all())


def setting_names() -> list[str]:
    from qera_desktop.settings import Settings

    return list(Settings.__struct_fields__)


def setting_values(context: typer.Context) -> list[str]:
    from typing import get_args, get_type_hints

    from qera_desktop.settings import Settings

    kind = get_type_hints(Settings).get(context.params.get("name") or "")
    return [*(("true", "false") if kind is bool else get_args(kind)), "default"]


def _from_library(listed: Callable[[Assistant], Iterable[tuple[object, str]]]) -> Offers:
    try:
        with qera_desktop.Assistant() as assistant:
            return _offers(listed(assistant))
    except QeraError, OSError:
        # The command itself will say what is wrong.
        return []


def _offers(named: Iterable[tuple[object, str]]) -> Offers:
    """Bash inserts a value unquoted and zsh evaluates the words on it, so neither may hold anything of a shell's."""
    return [(str(value), " ".join(re.findall(r"\w+", about))) for value, about in named if _is_plain(str(value))]


def _is_plain(value: str) -> bool:
    return _PLAIN_WORD.fullmatch(value) is not None
