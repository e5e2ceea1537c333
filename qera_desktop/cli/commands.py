"""The list of commands, and the choice of one."""

import os
from pathlib import Path
from typing import Annotated

import typer
from typer.core import TyperGroup

from qera_desktop.cli import conversations, evaluation, models, people, questions, records, settings, sources, window
from qera_desktop.cli.terminal import complain
from qera_desktop.errors import Stopped

app = typer.Typer(
    help="Ask questions of your chats and activity logs, on your own machine, and check the answers.\n\n"
    "With no command, or with only paths, it opens the window.",
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)


@app.command("open")
def open_window(
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="[PATH...]", exists=True, help="Files, folders or zips to import.")
    ] = None,
) -> None:
    """Open the window, importing any paths. This is the default."""
    raise typer.Exit(window.open_window(paths or []))


app.command("demo")(questions.demo)
app.command("import")(sources.import_files)
app.command("remove")(sources.remove)
app.command("records")(records.list_records)
app.command("search")(records.search)
app.command("index")(records.index)
app.command("ask")(questions.ask)
app.command("export")(conversations.export)
app.command("eval")(evaluation.evaluate_tasks)
app.command("settings")(settings.show_or_change)
app.add_typer(sources.app, name="sources")
app.add_typer(conversations.app, name="conversations")
app.add_typer(people.app, name="people")
app.add_typer(models.app, name="models")


def dispatch(arguments: list[str]) -> int:
    command = typer.main.get_command(app)
    assert isinstance(command, TyperGroup)
    if arguments and arguments[0] not in command.commands and _is_path(arguments[0]):
        arguments = ["open", *arguments]
    try:
        return int(command.main(arguments, prog_name="qera", standalone_mode=False) or 0)
    except typer.Abort as error:
        raise Stopped from error
    except typer.TyperException as error:
        complain(error.format_message())
        return error.exit_code


def _is_path(argument: str) -> bool:
    """A bare word that names no file is taken for a mistyped command."""
    return not argument.startswith("-") and (os.path.lexists(argument) or Path(argument).stem != argument)
