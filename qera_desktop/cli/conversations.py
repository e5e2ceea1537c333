"""`qera conversations` and `qera export`."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import qera_desktop
from qera_desktop.cli.completion import conversation_ids
from qera_desktop.cli.options import AsJson, valid_text
from qera_desktop.cli.terminal import harmless, one_line, remark, say, say_json, say_table, when, writes_to_file
from qera_desktop.errors import QeraError
from qera_desktop.text.plurals import counted

if TYPE_CHECKING:
    from qera_desktop.export import Document
    from qera_desktop.library.tallies.query import Tally

app = typer.Typer(rich_markup_mode=None)

_Id = Annotated[
    int,
    typer.Argument(
        metavar="ID", min=1, max=sys.maxsize, autocompletion=conversation_ids, help="An ID from `qera conversations`."
    ),
]


@app.callback(invoke_without_command=True)
def list_conversations(
    context: typer.Context,
    search: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Only those whose title, questions or answers hold these words.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List, search, rename and delete saved conversations."""
    if context.invoked_subcommand is not None:
        return
    with qera_desktop.Assistant() as assistant:
        matches = None if search is None else assistant.conversations.search(valid_text(search))
        conversations = assistant.conversations.all() if matches is None else matches
    if as_json:
        say_json(conversations)
    elif matches:
        rows = [(each.id, when(each.updated), each.title, each.excerpt) for each in matches]
        say_table(("ID", "Updated", "Title", "Found"), rows)
    elif conversations:
        say_table(("ID", "Updated", "Title"), [(each.id, when(each.updated), each.title) for each in conversations])
    elif search:
        remark("No conversation holds all of those words.")
    else:
        remark("There are no conversations yet. Start one with: qera ask QUESTION")


@app.command()
def rename(id: _Id, title: Annotated[str, typer.Argument(metavar="TITLE", help="In quotes.")]) -> None:
    """Give a conversation another title."""
    with qera_desktop.Assistant() as assistant:
        assistant.conversations.rename(id, valid_text(title))
        say(f'Conversation {id} is now "{one_line(assistant.conversations.get(id).title)}".')


@app.command()
def delete(id: _Id, yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False) -> None:
    """Erase a conversation. Its sources stay."""
    with qera_desktop.Assistant() as assistant:
        saved = assistant.conversations
        what = f'"{one_line(saved.get(id).title)}" ({counted(len(saved.answers(id)), "answer")})'
        if not yes and not sys.stdin.isatty():
            raise QeraError(f"This would erase {what}. Add --yes to go ahead.")
        if not yes and not typer.confirm(harmless(f"Erase {what}?"), err=True):
            raise QeraError("Nothing was erased.")
        saved.delete(id)
    say(f"Erased {what}.")


def export(
    id: _Id,
    format: Annotated[
        Literal["md", "html", "json", "csv"] | None,
        typer.Option(help="csv gives a tally's rows. Without it, the ending of --out decides, or else it is md."),
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write this file instead of printing.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
    answer: Annotated[int | None, typer.Option(metavar="N", min=1, help="Only the Nth answer.")] = None,
    tally: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="For csv: the Nth tally, where there are several.")
    ] = None,
    groups: Annotated[bool, typer.Option("--groups", help="For csv: the tally's groups in place of its rows.")] = False,
) -> None:
    """Print or save a conversation, with all that is needed to check it."""
    from qera_desktop.export import format_of, groups_csv, read_document, render, rows_csv, save

    wants_csv = tally is not None or groups
    if format is None:
        format = "csv" if wants_csv or (out and out.suffix.lower() == ".csv") else (out and format_of(out)) or "md"
    elif wants_csv and format != "csv":
        raise QeraError("--tally and --groups go with --format csv.")
    if out and out.is_file() and not force:
        raise QeraError(f"{out} exists already. Choose another name, or add --force to replace it.")
    with qera_desktop.Assistant() as assistant:
        document = read_document(assistant.library, id, answer)
        if format == "json" and not out:
            say_json([document])
            return
        if format == "csv":
            chosen = _chosen_tally(document, tally)
            pieces: Iterator[str] = groups_csv(chosen) if groups else rows_csv(assistant.library, chosen)
        else:
            pieces = iter([render(document, format)])
        if out:
            save(out, pieces)
            remark(f"Saved {out}")
        else:
            _print(pieces)


def _chosen_tally(document: Document, number: int | None) -> Tally:
    tallies = [tally for answer in document.answers for tally in answer.tallies]
    if not tallies:
        raise QeraError("No figure was computed there, so there are no rows to export. Choose md, html or json.")
    if (number is None and len(tallies) > 1) or (number or 1) > len(tallies):
        choices = "; ".join(f"{at} for {tally.description}" for at, tally in enumerate(tallies, 1))
        raise QeraError(f"Choose a tally with --tally: {choices}.")
    return tallies[(number or 1) - 1]


def _print(pieces: Iterable[str]) -> None:
    """A file gets what `--out` would. A pipe may end in a terminal."""
    to_file = writes_to_file()
    for piece in pieces:
        if to_file:
            sys.stdout.buffer.write(piece.encode())
        else:
            say(piece.replace("\r\n", "\n").removesuffix("\n"))
