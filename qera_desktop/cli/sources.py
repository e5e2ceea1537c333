"""`qera import`, `sources` and `remove`."""

import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import qera_desktop
from qera_desktop.cli.completion import source_ids
from qera_desktop.cli.options import AsJson, valid_text
from qera_desktop.cli.progress import progress
from qera_desktop.cli.terminal import complain, one_line, remark, say, say_all, say_json, say_table
from qera_desktop.errors import QeraError, Stopped
from qera_desktop.text.plurals import counted, first_few, format_name

if TYPE_CHECKING:
    from qera_desktop.importers.report import Imported, Skipped
    from qera_desktop.records import Source

app = typer.Typer(rich_markup_mode=None)

_Id = Annotated[int, typer.Argument(metavar="SOURCE_ID", autocompletion=source_ids, help="An ID from `qera sources`.")]
_PEOPLE_SHOWN = 12
_PLACES_SHOWN = 10


def import_files(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Files, folders or zips; - is standard input.")],
    date_order: Annotated[
        Literal["dmy", "mdy", "ymd"] | None, typer.Option(help="How to read dates such as 03/04/25.")
    ] = None,
    decimal_mark: Annotated[Literal[".", ","] | None, typer.Option(help="How to read numbers such as 1,250.")] = None,
    as_json: AsJson = False,
) -> None:
    """Import chats, logs and notes."""
    if "" in paths:
        # As a path it would mean the whole current folder.
        raise QeraError("An empty path was given. Name a file, a folder or a zip.")
    with qera_desktop.Assistant() as assistant, ExitStack() as stack:
        files = [
            _spool(assistant.library.scratch, stack) if path == "-" else Path(path) for path in dict.fromkeys(paths)
        ]
        with progress() as show:
            report = assistant.import_paths(files, date_order=date_order, decimal_mark=decimal_mark, on_progress=show)
    for failure in report.failed:
        complain(f"{failure.name}: {failure.reason}")
    if as_json:
        say_json([report])
    else:
        for imported in report.imported:
            say_all(_summary(imported))
        if report.ignored:
            say(f"Left out {counted(len(report.ignored), 'file')} with no records:", *_places(report.ignored))
    if report.stopped:
        # Ctrl-C inside SQLite ends the import as a stop, not as KeyboardInterrupt.
        raise Stopped
    if report.failed:
        raise typer.Exit(1)


def _spool(scratch: Path, stack: ExitStack) -> Path:
    """Saves standard input as a file, so that it is read exactly as that file would be."""
    from tempfile import TemporaryDirectory

    path = Path(stack.enter_context(TemporaryDirectory(dir=scratch))) / "Standard input"
    with path.open("wb") as file:
        shutil.copyfileobj(sys.stdin.buffer, file)
    return path


def _summary(imported: Imported) -> Iterator[str]:
    source = imported.source
    yield f"{one_line(source.name)} (source {source.id}, {format_name(source.format)})"
    repeated = f", {imported.already_there:,} already there" if imported.already_there else ""
    yield f"  {counted(imported.added, 'record')} added{repeated}"
    if imported.people:
        yield f"  People: {one_line(first_few(imported.people, _PEOPLE_SHOWN))}"
    if span := _span(source):
        yield f"  Dates: {span}"
    for note in imported.notes:
        yield f"  Note: {one_line(note)}"
    if imported.skipped:
        yield "  Skipped:"
        yield from _places(imported.skipped)


def _places(skipped: Sequence[Skipped]) -> Iterator[str]:
    by_reason: dict[str, list[str]] = {}
    for item in skipped:
        by_reason.setdefault(item.reason, []).append(item.place)
    for reason, places in by_reason.items():
        more = len(places) - _PLACES_SHOWN
        rest = f" and {more:,} more, which --json lists" if more > 0 else ""
        yield "    " + one_line(f"{', '.join(places[:_PLACES_SHOWN])}{rest}: {reason}")


def _span(source: Source) -> str:
    return f"{source.first.date()} to {source.last.date()}" if source.first and source.last else ""


@app.callback(invoke_without_command=True)
def list_sources(context: typer.Context, as_json: AsJson = False) -> None:
    """List and rename what has been imported."""
    if context.invoked_subcommand is not None:
        return
    with qera_desktop.Assistant() as assistant:
        sources = assistant.library.sources()
    if as_json:
        say_json(sources)
    elif sources:
        rows = [
            (source.id, source.name, format_name(source.format), f"{source.records:,}", _span(source))
            for source in sources
        ]
        say_table(("ID", "Name", "Format", "Records", "Dates"), rows)
    else:
        remark("Nothing has been imported yet. Start with: qera import PATH")


@app.command()
def rename(source_id: _Id, name: Annotated[str, typer.Argument(metavar="NAME", help="In quotes.")]) -> None:
    """Give a source another name."""
    with qera_desktop.Assistant() as assistant:
        assistant.library.rename(source_id, valid_text(name))
        say(f'Source {source_id} is now "{assistant.library.source(source_id).name}".')


def remove(
    source_id: _Id,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Erase a source and the conversations that drew on it."""
    with qera_desktop.Assistant() as assistant:
        source = assistant.library.source(source_id)
        what = f'"{one_line(source.name)}" ({counted(source.records, "record")})'
        if titles := [f'"{one_line(each.title)}"' for each in assistant.conversations.drawing_on(source_id)]:
            what += f" and {counted(len(titles), 'conversation')} ({', '.join(titles)})"
        if not yes:
            if not sys.stdin.isatty():
                raise QeraError(f"This would erase {what}. Add --yes to go ahead.")
            remark(f"This will erase {what}.")
            if not typer.confirm("Go ahead?", err=True):
                raise QeraError("Nothing was erased.")
        assistant.remove_source(source_id)
    say(f"Erased {what}.")
