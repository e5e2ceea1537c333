"""A saved conversation, or one answer of it, ready to be written in any format."""

from datetime import datetime

from msgspec import Struct

from qera_desktop.errors import QeraError
from qera_desktop.labels import counted, with_people
from qera_desktop.library import Library
from qera_desktop.library.conversations import Conversations
from qera_desktop.library.people.roster import who_is_who
from qera_desktop.pipeline.results import Answer, saved_answer
from qera_desktop.records import Scope


class Document(Struct, frozen=True):
    id: int
    title: str
    exported: datetime
    answers: tuple[Answer, ...]
    scopes: tuple[Scope, ...]
    """What each answer's question was asked about."""
    sources: dict[int, str]
    """The names of the sources that those scopes name."""


def read_document(library: Library, conversation: int, number: int | None = None) -> Document:
    """The whole conversation, or only its answer of that `number`, counted from 1."""
    saved, people = Conversations(library), who_is_who(library)
    turns = saved.turns(conversation)
    if number is not None:
        if not 1 <= number <= len(turns):
            raise QeraError(f"There is no answer {number}: the conversation has {counted(len(turns), 'answer')}.")
        turns = [turns[number - 1]]
    decoded = (saved_answer(text, conversation) for text, _ in turns)
    answers, scopes = tuple(with_people(each, people) for each in decoded), tuple(scope for _, scope in turns)
    named = {id for scope in scopes for id in scope.sources or ()}
    return Document(
        conversation,
        saved.get(conversation).title if number is None else " ".join(answers[0].question.split()),
        datetime.now().astimezone().replace(microsecond=0),
        answers,
        scopes,
        {source.id: source.name for source in library.sources() if source.id in named},
    )
