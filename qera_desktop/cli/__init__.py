"""The `qera` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import io
import os
import sys
from pathlib import Path
from typing import NoReturn

import typer
from typer.core import TyperGroup

from qera_desktop.cli import conversations, models, people, questions, records, sources, window
from qera_desktop.cli.terminal import complain
from qera_desktop.errors import QeraError, Stopped

_INTERRUPTED = 130

app = typer.Typer(
    help="Ask questions of your chats and activity logs, on your own machine, and check the answers.\n\n"
    "With no command, or with only paths, it opens the window.",
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("open")(window.open_window)
app.command("demo")(questions.demo)
app.command("import")(sources.import_files)
app.command("sources")(sources.list_sources)
app.command("remove")(sources.remove)
app.command("records")(records.list_records)
app.command("search")(records.search)
app.command("ask")(questions.ask)
app.command("export")(conversations.export)
app.command("eval")(questions.evaluate_tasks)
app.add_typer(conversations.app, name="conversations")
app.add_typer(people.app, name="people")
app.add_typer(models.app, name="models")


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    sys.exit(run(sys.argv[1:]))


def run(arguments: list[str]) -> int:
    """Runs one command line and returns its exit status. A failure is one line on standard error."""
    command = typer.main.get_command(app)
    assert isinstance(command, TyperGroup)
    if not arguments or (arguments[0] not in command.commands and _is_path(arguments[0])):
        arguments = ["open", *arguments]
    try:
        return int(command.main(arguments, prog_name="qera", standalone_mode=False) or 0)
    except (KeyboardInterrupt, Stopped, typer.Abort):
        return _INTERRUPTED
    except typer.TyperException as error:
        complain(error.format_message())
        return error.exit_code
    except Exception as error:
        if os.environ.get("QERA_DEBUG"):
            raise
        complain(_explain(error))
        return 1


def _is_path(argument: str) -> bool:
    """A bare word that names no file is taken for a mistyped command."""
    return not argument.startswith("-") and (os.path.lexists(argument) or Path(argument).stem != argument)


def _explain(error: Exception) -> str:
    match error:
        case QeraError():
            return str(error)
        case OSError(strerror=str(cause), filename=name):
            return f"{name}: {cause}." if name else f"{cause}."
        case _:
            return f"Unexpected {type(error).__name__}: {error}. Run again with QERA_DEBUG=1 to see where it arose."
