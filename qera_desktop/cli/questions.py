"""`qera ask` and `demo`."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

import qera_desktop
from qera_desktop import example
from qera_desktop.cli.models import fetch, users_models
from qera_desktop.cli.options import (
    AsJson,
    FirstDay,
    LastDay,
    ModelName,
    ModeName,
    SourceIds,
    Threads,
    chosen_scope,
    valid_text,
)
from qera_desktop.cli.progress import progress
from qera_desktop.cli.terminal import remark, say, say_all, say_json
from qera_desktop.errors import NoModel, QeraError
from qera_desktop.folders import scratch_folder

if TYPE_CHECKING:
    from qera_desktop.assistant import Assistant
    from qera_desktop.pipeline.results import Answer


def ask(
    question: Annotated[str, typer.Argument(metavar="QUESTION", help="In quotes.")],
    model: ModelName = None,
    mode: ModeName = "full",
    source: SourceIds = None,
    start: FirstDay = None,
    end: LastDay = None,
    threads: Threads = None,
    follow_up: Annotated[
        bool, typer.Option("--continue", "-c", help="Follow on from the latest conversation.")
    ] = False,
    conversation: Annotated[
        int | None, typer.Option(metavar="ID", min=1, max=sys.maxsize, help="Follow on from this conversation.")
    ] = None,
    thorough: Annotated[
        bool, typer.Option("--thorough", help="Read everything, however long it takes. Run it again to resume.")
    ] = False,
    gathered: Annotated[bool, typer.Option("--gathered", help="Answer from a search, to spare a long read.")] = False,
    as_json: AsJson = False,
) -> None:
    """Answer a question from the imported sources."""
    from qera_desktop.pipeline.results import NotSaved

    if thorough and gathered:
        raise QeraError("--thorough and --gathered are two ways to read. Choose one.")
    way = "everything" if thorough else "gathered" if gathered else None
    with qera_desktop.Assistant(model=model) as assistant:
        if follow_up and conversation is None:
            conversation = next((latest.id for latest in assistant.conversations.all()), None)
            if conversation is None:
                raise QeraError("There is no conversation to continue yet. Ask without --continue.")
        before = None if conversation is None else assistant.conversations.get(conversation).scope
        scope = chosen_scope(assistant.library, source, start, end, before, threads)
        if not assistant.library.sources():
            raise QeraError("Nothing has been imported yet. Start with `qera import PATH`, or try `qera demo`.")
        try:
            answer = _answer(
                assistant, valid_text(question), scope=scope, mode=mode, way=way, conversation=conversation
            )
        except NotSaved as error:
            _print(error.answer, as_json)
            raise
    _print(answer, as_json)


def demo(model: ModelName = None, mode: ModeName = "full", as_json: AsJson = False) -> None:
    """Ask a question of the bundled example.

    Fetches the try-out model if there is no other. Your own library is not touched.
    """
    from msgspec.structs import replace

    from qera_desktop.settings import read_settings

    models = users_models()
    try:
        path = models.find(model)
    except NoModel:
        if model not in (None, "tiny"):
            raise
        remark("Fetching tiny, a try-out model, since none is installed. Only this download uses the network.")
        path = fetch(models, "tiny")
    with scratch_folder(models.folder.parent) as scratch, qera_desktop.Assistant(scratch, path) as assistant:
        assistant.change_settings(use_gpu=read_settings(models.folder.parent).use_gpu)
        report = assistant.import_paths(example.PATHS)
        if not as_json:
            names = " and ".join(f'"{imported.source.name}"' for imported in report.imported)
            say(f"Invented example: {names}", f"Question: {example.QUESTION}", "")
        answer = _answer(assistant, example.QUESTION, mode=mode)
    _print(replace(answer, conversation=None), as_json)


def _answer(assistant: Assistant, question: str, **options: Any) -> Answer:
    from qera_desktop.cli.answer_progress import ProgressPrinter

    with progress() as show:
        show("Loading the model", 0, 0)
        return assistant.ask(question, on_event=ProgressPrinter(show), **options)


def _print(answer: Answer, as_json: bool) -> None:
    from qera_desktop.cli.answers import answer_lines

    if as_json:
        say_json([answer])
    else:
        say_all(answer_lines(answer))
