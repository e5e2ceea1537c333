"""One request through the pipeline: ask, filter, tally, answer, check, audit, repair, guard."""

from collections.abc import Sequence
from datetime import date
from threading import Event

from qera_desktop.engine.model import Model
from qera_desktop.errors import QeraError, Stopped
from qera_desktop.pipeline.ask.intent import worked_examples
from qera_desktop.pipeline.calls import Calls
from qera_desktop.pipeline.reading import PROTOCOL
from qera_desktop.pipeline.request import Request, clean_question
from qera_desktop.pipeline.results import Answer, Listener, Mode
from qera_desktop.pipeline.stages import Run
from qera_desktop.pipeline.subjects import subjects
from qera_desktop.pipeline.ways.choice import Access, Choice
from qera_desktop.records import Scope


def answer_request(
    question: str,
    earlier: Sequence[Answer],
    access: Access,
    scope: Scope,
    model: Model,
    mode: Mode,
    on_event: Listener,
    stop: Event,
    today: date,
) -> Answer:
    if mode not in ("direct", "draft", "full"):
        raise QeraError(f"The mode is direct, draft or full, not {mode}.")
    if access.way not in (None, "gathered", "everything"):
        raise QeraError(f"The way to read is gathered or everything, not {access.way}.")
    question, library = clean_question(question), access.library
    # A question that is put again, to be read more thoroughly, is not a follow-up to its own first answer.
    while access.way and earlier and earlier[-1].question == question:
        earlier = earlier[:-1]
    request = Request(question, earlier, today)
    for source in scope.sources or ():
        library.source(source)
    if not library.count(scope):
        raise QeraError(
            "No records are in scope. Choose other sources or dates."
            if library.sources()
            else "There is nothing to ask about yet. Import a chat or a log first."
        )
    blank = Answer(question=request.question, mode=mode, model=model.name)
    run = Run(blank, request, access, scope, Calls(model, on_event, stop), on_event)
    try:
        if mode == "direct":
            run.gather()
            run.answer_directly()
        else:
            _in_stages(run, mode)
    except Stopped:
        if not run.has_read_in_part:
            raise
        return run.stopped()
    return run.result()


def _in_stages(run: Run, mode: Mode) -> None:
    run.attempt("ask", run.ask)
    run.filter()
    if run.asks_for_figures:
        run.attempt("tally", run.tally)
    run.attempt("ask", run.detail)
    run.filter()
    run.gather()
    if run.has_items_to_tally:
        run.attempt("tally", run.tally_items)
    run.answer()
    if mode == "full":
        run.attempt("check", run.check_and_audit)
        run.attempt("repair", run.repair_under_guard)
        run.attempt("check", run.judge)


def read_ahead(access: Access, scope: Scope, model: Model, stop: Event, today: date) -> None:
    """Reads what any question about the scope will need: Ask's worked examples, then the material or its overview."""
    if not access.library.count(scope):
        return
    calls = Calls(model, lambda event: None, stop)
    with calls.stage("read"):
        calls.read(worked_examples(subjects(access.library, scope)))
        Choice(access, scope, Request("", (), today), calls, PROTOCOL).outline.material  # noqa: B018
