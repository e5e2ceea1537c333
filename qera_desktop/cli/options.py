"""The options that several commands share, and what they open."""

from datetime import date
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from qera_desktop.cli.completion import model_names, source_ids
from qera_desktop.errors import QeraError

if TYPE_CHECKING:
    from qera_desktop.library import Library
    from qera_desktop.records import Scope


def _day(text: str) -> date:
    try:
        year, month, day = text.replace("/", "-").replace(".", "-").split("-")
        if len(year) == 4:
            return date(int(year), int(month), int(day))
    except ValueError:
        pass
    raise typer.BadParameter(f'"{text}" is not a date written as YYYY-MM-DD, such as 2026-03-31.')


def valid_text(argument: str) -> str:
    """Replaces bytes that the locale could not decode, which could be neither stored nor printed."""
    return argument.encode(errors="replace").decode()


AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, one object a line.")]
ModelName = Annotated[
    str | None,
    typer.Option(
        "--model", metavar="FILE_OR_NAME", autocompletion=model_names, help="A GGUF file, or a name from `qera models`."
    ),
]
ModeName = Annotated[
    Literal["direct", "draft", "full"],
    typer.Option("--mode", help="direct: the model alone. draft: with requirements and tallies. full: also checked."),
]
SourceIds = Annotated[
    list[int] | None,
    typer.Option(
        "--source", metavar="ID", autocompletion=source_ids, help="Only this source. May be given several times."
    ),
]
FirstDay = Annotated[
    date | None, typer.Option("--from", parser=_day, metavar="YYYY-MM-DD", help="Only records from this day on.")
]
LastDay = Annotated[
    date | None, typer.Option("--to", parser=_day, metavar="YYYY-MM-DD", help="Only records up to and on this day.")
]
Threads = Annotated[
    list[str] | None,
    typer.Option("--thread", metavar="NAME", help="Only this channel or thread. May be given several times."),
]


def chosen_scope(
    library: Library,
    ids: list[int] | None,
    start: date | None,
    end: date | None,
    before: Scope | None = None,
    threads: list[str] | None = None,
) -> Scope:
    """The scope that the options name. Whatever they leave out stays as it was `before`."""
    from qera_desktop.records import Scope

    before = before or Scope()
    sources = tuple(library.source(each).id for each in dict.fromkeys(ids or ())) or before.sources
    named = _threads(threads, list(library.threads(Scope(sources)))) if threads else before.threads
    scope = Scope(sources, start or before.start, end or before.end, named)
    if scope.start and scope.end and scope.start > scope.end:
        raise QeraError(f"The dates run backwards, from {scope.start} to {scope.end}. Change --from or --to.")
    return scope


def _threads(typed: list[str], known: list[str]) -> tuple[str, ...]:
    """A name may be typed in any letter case, and without the "#" that a shell takes for a comment."""
    from difflib import get_close_matches

    def bare(name: str) -> str:
        return name.strip().removeprefix("#").casefold()

    chosen: list[str] = []
    for name in map(valid_text, typed):
        found = [name] if name in known else [each for each in known if bare(each) == bare(name)]
        if not found:
            nearest = ", ".join(f'"{each}"' for each in get_close_matches(name, known, 5, 0))
            hint = f"The nearest are {nearest}." if known else "These sources have no threads."
            raise QeraError(f'There is no thread "{name}". {hint}')
        chosen += found
    return tuple(dict.fromkeys(chosen))
