"""`qera settings`."""

from typing import Annotated

import typer

from qera_desktop.cli import completion
from qera_desktop.cli.options import AsJson
from qera_desktop.cli.terminal import say, say_json, say_table
from qera_desktop.errors import QeraError

_MEANINGS = {
    "reading_minutes": "Read a scope whole if that takes no more minutes than this, up to 600; else search it",
    "read_ahead": "Have the model read while a question is typed in the window: true or false",
    "snapshot_gigabytes": "Disk space for what models have read, up to 1000; 0 keeps nothing",
    "use_gpu": "Use a graphics card where the installed llama.cpp can: true or false",
    "theme": "The window's colours: system, light or dark",
    "zoom": "The window's text size in percent, from 70 to 200",
}
_SWITCHES = {"on": "true", "yes": "true", "off": "false", "no": "false"}


def show_or_change(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", autocompletion=completion.setting_names, help="One setting.")
    ] = None,
    value: Annotated[
        str | None,
        typer.Argument(metavar="[VALUE]", autocompletion=completion.setting_values, help='A new value, or "default".'),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show the settings, or change one."""
    from msgspec.structs import asdict

    from qera_desktop.folders import default_home, private_folder
    from qera_desktop.settings import Settings, change_settings, read_settings

    home, defaults = private_folder(default_home()), asdict(Settings())
    name = name and name.lower().replace("-", "_")
    if name is not None and name not in defaults:
        raise QeraError(f'There is no setting "{name}". There are: {", ".join(defaults)}.')
    if name and value is not None:
        typed = value.strip().lower().removesuffix("%")
        try:
            change_settings(home, {name: defaults[name] if typed == "default" else _SWITCHES.get(typed, typed)})
        except QeraError as error:
            read_settings(home)  # A damaged file is another matter than a wrong value.
            advice = f"{_MEANINGS.get(name, name)}. The default is {_shown(defaults[name])}."
            raise QeraError(f'{name} cannot be "{value}". {advice}') from error
    current = {each: its for each, its in asdict(read_settings(home)).items() if name in (None, each)}
    if as_json:
        say_json([current])
    elif name is None:
        rows = [(each, _shown(its), _shown(defaults[each]), _MEANINGS.get(each, "")) for each, its in current.items()]
        say_table(("Name", "Value", "Default", "Meaning"), rows)
    else:
        say((f"{name} is now " if value is not None else "") + _shown(current[name]))


def _shown(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value).lower()
