"""What the chat page asks of the assistant. These functions run away from the window's thread."""

from collections.abc import Callable
from contextlib import suppress
from threading import Event as Flag

from msgspec import Struct

from qera_desktop.assistant import Assistant
from qera_desktop.errors import QeraError
from qera_desktop.labels import with_people
from qera_desktop.library.people.roster import who_is_who
from qera_desktop.markup import parser
from qera_desktop.pipeline.results import Answer, Event, Mode, Updated, Way
from qera_desktop.records import Scope
from qera_desktop.ui.pages.chat.transcript import AT_ONCE, Saved
from qera_desktop.ui.widgets.markdown import html_of


class BranchPoint(Struct, frozen=True):
    """The first turns of a conversation, which a question follows in a copy of them."""

    conversation: int
    turns: tuple[Saved, ...]


class QuestionRequest(Struct, frozen=True):
    question: str
    scope: Scope
    mode: Mode
    way: Way | None = None
    origin: BranchPoint | None = None


def load(assistant: Assistant, conversation: int) -> list[Saved]:
    from qera_desktop.export import read_document

    document = read_document(assistant.library, conversation)
    for answer in document.answers[-AT_ONCE:]:
        html_of(answer)
    return list(zip(document.answers, document.scopes, strict=True))


def put(
    assistant: Assistant,
    request: QuestionRequest,
    conversation: int | None,
    on_event: Callable[[Event], None],
    stop: Flag,
) -> tuple[Answer, int]:
    """The answer, and how many answers its conversation now has."""
    parser()  # Its first use imports a library, which is not for the window's thread to wait for.
    saved, people, copy = assistant.conversations, who_is_who(assistant.library), None
    if request.origin and request.origin.turns:
        conversation = copy = saved.copy(request.origin.conversation, len(request.origin.turns))

    def named(event: Event) -> None:
        on_event(Updated(with_people(event.answer, people)) if isinstance(event, Updated) else event)

    try:
        answer = assistant.ask(
            request.question,
            scope=request.scope,
            mode=request.mode,
            way=request.way,
            conversation=conversation,
            on_event=named,
            stop=stop,
        )
    except Exception:
        # Without its answer, the copy would only repeat its original.
        if copy is not None:
            with suppress(QeraError):
                saved.delete(copy)
        raise
    html_of(answer)
    return with_people(answer, people), len(saved.answers(answer.conversation or 0))
