"""`qera models` and its subcommands."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from qera_desktop.cli.completion import model_names
from qera_desktop.cli.options import AsJson
from qera_desktop.cli.progress import progress
from qera_desktop.cli.terminal import one_line, remark, say, say_json, say_table
from qera_desktop.errors import ModelError, NoModel

if TYPE_CHECKING:
    from qera_desktop.engine.models.installed import InstalledModels, ModelEntry

app = typer.Typer(rich_markup_mode=None)

Name = Annotated[str, typer.Argument(metavar="NAME", autocompletion=model_names, help="A name from `qera models`.")]


def users_models() -> InstalledModels:
    """The user's models, without opening the user's library."""
    from qera_desktop.engine.models.installed import InstalledModels
    from qera_desktop.folders import default_home, models_folder, private_folder

    return InstalledModels(models_folder(private_folder(default_home())))


def fetch(models: InstalledModels, name: str) -> Path:
    from qera_desktop.engine.models.download_progress import DownloadMeter, DownloadProgress

    with progress() as show:

        def report(download_progress: DownloadProgress) -> None:
            show(
                f"{name}: {download_progress.words}",
                download_progress.done,
                0 if download_progress.arrived else download_progress.total,
            )

        try:
            return models.get(name, DownloadMeter(report))
        except KeyboardInterrupt:
            remark(f"What has arrived is kept. Resume with: qera models get {name}")
            raise


def _in_use(models: InstalledModels) -> Path | None:
    try:
        return models.find(None)
    except NoModel, ModelError:
        return None


def _status(entry: ModelEntry, in_use: Path | None) -> str:
    if entry.problem:
        return "cannot be used"
    if entry.path is None:
        return f"paused at {100 * entry.downloaded // entry.size}%" if entry.downloaded else "not installed"
    return "in use" if entry.path == in_use else "found" if entry.origin == "found" else "installed"


def _about(entry: ModelEntry) -> str:
    if entry.origin != "catalog":
        return entry.description
    return f"{entry.title}{', for search' if entry.use == 'search' else ''}. {entry.description}"


@app.callback(invoke_without_command=True)
def list_models(context: typer.Context, as_json: AsJson = False) -> None:
    """List, fetch, choose and delete models."""
    if context.invoked_subcommand:
        return
    from qera_desktop.engine.models.catalog import size_in_words

    models = users_models()
    entries = models.all()
    if as_json:
        say_json(entries)
        return
    in_use = _in_use(models)
    rows = [(entry.name, _status(entry, in_use), size_in_words(entry.size), _about(entry)) for entry in entries]
    say_table(("Name", "Status", "Size", "About"), rows)
    notes = [one_line(entry.problem) for entry in entries if entry.problem]
    advice = models.advice()
    if advice:
        notes.append(f'Recommended here: "{advice.name}". {advice.reason}')
    if any(entry.origin == "found" and not entry.problem for entry in entries):
        notes.append("Use a found model where it is with: qera models use NAME")
    say("", *notes)
    if in_use is None and advice:
        remark("No model is in use. Get one with: qera models get")


@app.command()
def get(
    name: Annotated[
        str | None,
        typer.Argument(
            metavar="[NAME]",
            autocompletion=model_names,
            help="A name from `qera models`. By default, the one it advises.",
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Download a model, or resume its download."""
    models = users_models()
    if name is None and (advice := models.advice()):
        name = advice.name
        remark(f'Getting "{name}". {advice.reason}')
    fetch(models, name or "")
    entry = models.entry(name or "")
    if as_json:
        say_json([entry])
        return
    say(f"{entry.name} ({_about(entry)}) is installed: {entry.path}")
    if entry.use == "answers" and entry.path != _in_use(models):
        say(f"It is not in use. Switch with: qera models use {shlex.quote(entry.name)}")


@app.command()
def use(
    model: Annotated[
        str,
        typer.Argument(
            metavar="FILE_OR_NAME", autocompletion=model_names, help="A GGUF file, or a name from `qera models`."
        ),
    ],
) -> None:
    """Make a model the default."""
    models = users_models()
    models.choose(model)
    entry = models.entry(str(models.find(None)))
    say(f"Now using {entry.name} ({_about(entry)}).")


@app.command()
def delete(name: Name) -> None:
    """Delete a model, or its unfinished download. A file outside QERA's folder is only forgotten."""
    models = users_models()
    entry = models.entry(name)
    models.delete(name)
    if entry.removal == "forget":
        say(f"{entry.name} is no longer one of your models. Its file was left at {entry.path}")
    else:
        say(f"Deleted {entry.name}." if entry.installed else f"Discarded the unfinished download of {entry.name}.")
