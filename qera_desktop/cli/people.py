"""`qera people` and its subcommands."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

import qera_desktop
from qera_desktop.cli.options import AsJson, valid_text
from qera_desktop.cli.terminal import one_line, remark, say, say_json, say_table
from qera_desktop.errors import QeraError
from qera_desktop.text.plurals import counted, first_few

if TYPE_CHECKING:
    from qera_desktop.library.people.roster import Person, Roster

app = typer.Typer(rich_markup_mode=None)

_ANY_NAME = "A name or number from `qera people`."
_SOURCES_SHOWN = 3

Name = Annotated[str, typer.Argument(metavar="NAME", help=_ANY_NAME)]


@contextmanager
def _roster() -> Iterator[Roster]:
    with qera_desktop.Assistant() as assistant:
        yield assistant.people


def _described(person: Person) -> str:
    also = f", who also writes as {', '.join(person.other_names)}" if person.other_names else ""
    return one_line(f"{person.name}{also} ({counted(person.records, 'message')})")


@app.callback(invoke_without_command=True)
def list_people(context: typer.Context, as_json: AsJson = False) -> None:
    """List who writes in your sources, say who you are, and join one person's names."""
    if context.invoked_subcommand:
        return
    with _roster() as roster:
        persons = roster.all()
    if as_json:
        say_json(persons)
        return
    if not persons:
        remark("Nobody writes in your sources yet. Import a chat with: qera import PATH")
        return
    rows = [
        (
            p.name + (" (you)" if p.is_me else ""),
            f"{p.records:,}",
            ", ".join(p.other_names),
            first_few(p.sources, _SOURCES_SHOWN),
        )
        for p in persons
    ]
    say_table(("Name", "Messages", "Also writes as", "Sources"), rows)
    if not persons[0].is_me:
        remark("Say which one you are with: qera people me NAME")


@app.command()
def me(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help=_ANY_NAME)] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Forget who you are.")] = False,
) -> None:
    """Say which person "I" and "me" stand for. Without a name, show who that is."""
    if clear and name is not None:
        raise QeraError("Give either a name or --clear.")
    with _roster() as roster:
        if clear:
            roster.clear_me()
        elif name is not None:
            roster.set_me(valid_text(name))
        found = next((person for person in roster.all() if person.is_me), None)
    say(f"You are {_described(found)}." if found else "Nobody is marked as you.")


@app.command()
def join(
    names: Annotated[list[str], typer.Argument(metavar="NAME NAME...", help="Names or numbers from `qera people`.")],
    joint: Annotated[
        str | None, typer.Option("--as", metavar="NAME", help="What to call them. By default, the fullest name.")
    ] = None,
) -> None:
    """Count several senders as one person."""
    with _roster() as roster:
        person = roster.join([valid_text(name) for name in names], joint and valid_text(joint))
    say(f"Joined as {_described(person)}.")


@app.command()
def separate(
    name: Name, entirely: Annotated[bool, typer.Option("--all", help="Part all of the person's senders.")] = False
) -> None:
    """Make a joined sender a person of their own again."""
    with _roster() as roster:
        persons = roster.separate(valid_text(name), entirely)
    say("Now counted as:", *(f"  {_described(person)}" + (": you" if person.is_me else "") for person in persons))


@app.command()
def rename(name: Name, new_name: Annotated[str, typer.Argument(metavar="NEW_NAME")]) -> None:
    """Give a person another name. The old one still finds them."""
    with _roster() as roster:
        person = roster.rename(valid_text(name), valid_text(new_name))
    say(f"Renamed to {_described(person)}.")


@app.command()
def suggest(as_json: AsJson = False) -> None:
    """List names that may be one person's. Nothing is changed."""
    with _roster() as roster:
        suggestions = roster.suggestions()
    if as_json:
        say_json(suggestions)
    elif suggestions:
        rows = [
            (" + ".join(one.names) + (" may be you" if len(one.names) == 1 else ""), one.reason) for one in suggestions
        ]
        say_table(("Names", "Why"), rows)
        remark("Take one up with: qera people join NAME NAME, or qera people me NAME")
    else:
        remark("No names look like one person's.")
