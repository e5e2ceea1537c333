"""`qera records`, `search` and `index`."""

import sys
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

import qera_desktop
from qera_desktop.cli.options import AsJson, FirstDay, LastDay, SourceIds, Threads, chosen_scope, valid_text
from qera_desktop.cli.progress import progress
from qera_desktop.cli.terminal import hanging, one_line, remark, say, say_all, say_json, when

if TYPE_CHECKING:
    from qera_desktop.records import Record

_MOST_HITS = 1_000_000


def list_records(
    source: SourceIds = None, start: FirstDay = None, end: LastDay = None, as_json: AsJson = False
) -> None:
    """List records in source order."""
    with qera_desktop.Assistant() as assistant:
        records = assistant.library.records(chosen_scope(assistant.library, source, start, end))
        if as_json:
            say_json(records)
        else:
            say_all(map(_line, records))


def search(
    query: Annotated[
        str, typer.Argument(metavar="QUERY", help="Any words; - reads one query a line from standard input.")
    ],
    limit: Annotated[int, typer.Option(min=1, max=_MOST_HITS, metavar="K", help="The most hits for a query.")] = 10,
    source: SourceIds = None,
    start: FirstDay = None,
    end: LastDay = None,
    person: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this person's messages. With an empty QUERY, the latest.")
    ] = None,
    thread: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Find records by their words and the talk around them, best first."""
    piped = query == "-"
    queries = (
        (line.decode("utf-8-sig", "replace").rstrip("\r\n") for line in sys.stdin.buffer)
        if piped
        else [valid_text(query)]
    )
    with qera_desktop.Assistant() as assistant:
        scope = chosen_scope(assistant.library, source, start, end, threads=thread)
        if person is not None:
            person = assistant.people.find(valid_text(person)).name
        for words in queries:
            hits = [hit.record for hit in assistant.search.hits(words, scope, limit, person)]
            if as_json:
                say_json([{"query": words, "hits": hits}])
            elif piped:
                say(f"{one_line(words)}:", *map(_line, hits), "")
            elif hits:
                say_all(map(_line, hits))
            else:
                remark("Nothing was found.")


def index() -> None:
    """Finish the index for search by meaning. It can be stopped, and goes on from there."""
    with qera_desktop.Assistant() as assistant:
        with progress() as show:
            assistant.search.index(partial(show, "Indexing for search"))
        if assistant.search.finds_meaning:
            say("Search by words and by meaning is up to date.")
        else:
            say(
                f"Search by words covers all {assistant.library.count():,} records. "
                "To search by meaning too, run `qera models get meaning`, then `qera index` again."
            )


def _line(record: Record) -> str:
    sender = f"{one_line(record.sender)}: " if record.sender else ""
    return "  ".join(filter(None, (f"#{record.id}", when(record.time), sender + hanging(record.text))))
