"""One request through the pipeline: ask, filter, tally, gather, answer, check, audit, repair, guard."""

from collections.abc import Callable, Sequence
from datetime import date
from threading import Event

from qera_desktop.engine.model import Model
from qera_desktop.errors import ModelError, ModelLost, QeraError, Stopped
from qera_desktop.pipeline import outcome
from qera_desktop.pipeline.calls import Calls
from qera_desktop.pipeline.context.access import Access
from qera_desktop.pipeline.request import Request, clean_question
from qera_desktop.pipeline.results import Answer, Listener, Mode, StageName, Updated
from qera_desktop.pipeline.stages import after_draft, ask, before_draft, judge
from qera_desktop.pipeline.stages.tally import intent
from qera_desktop.pipeline.state import Run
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
    question = clean_question(question)
    _refuse_what_cannot_be_asked(access, scope, mode)
    # A question that is put again, to be read more thoroughly, is not a follow-up to its own first answer.
    while access.way and earlier and earlier[-1].question == question:
        earlier = earlier[:-1]
    run = Run(Request(question, earlier, today), mode, access, scope, Calls(model, on_event, stop), on_event)
    try:
        _go_through_the_stages(run)
    except Stopped:
        if not any(sweep.state.records for sweep in run.choice.sweeps):
            raise
        return outcome.stopped(run)
    return outcome.result(run, final=True)


def _go_through_the_stages(run: Run) -> None:
    if run.mode != "direct":
        _attempt(run, "ask", before_draft.ask)
        before_draft.filter(run)
        if run.intents:
            _attempt(run, "tally", before_draft.tally)
    before_draft.choose_material(run)
    if run.open_needs:
        _attempt(run, "gather", before_draft.gather)
    if any(need.kind in ("count", "compute") for need in run.threads):
        _attempt(run, "tally", before_draft.work_out_figures)
    before_draft.answer(run)
    if run.mode != "direct" and run.reply.text:
        _attempt(run, "answer", before_draft.note_if_not_found)
    if run.mode == "draft":
        _attempt(run, "answer", after_draft.cite)
    if run.mode == "full":
        _attempt(run, "check", after_draft.find_flaws)
        _attempt(run, "repair", after_draft.repair_under_guard)
        _attempt(run, "check", after_draft.judge_requirements)


def _attempt(run: Run, stage: StageName, step: Callable[[Run], None]) -> None:
    """A step without which there is still a draft, unchecked. After one has failed, no other is attempted."""
    if run.failures:
        return
    try:
        with run.calls.stage(stage):
            step(run)
    except (ModelError, Stopped) as error:
        if isinstance(error, Stopped | ModelLost) and run.draft is None:
            raise
        ended = "was stopped" if isinstance(error, Stopped) else f"failed ({str(error).rstrip('.')})"
        run.failures.append(f"Not checked: the {stage} step {ended}.")
        run.reply, run.repairs, run.claims = run.draft or run.reply, [], []
    run.on_event(Updated(outcome.result(run)))


def _refuse_what_cannot_be_asked(access: Access, scope: Scope, mode: Mode) -> None:
    if mode not in ("direct", "draft", "full"):
        raise QeraError(f"The mode is direct, draft or full, not {mode}.")
    if access.way not in (None, "gathered", "everything"):
        raise QeraError(f"The way to read is gathered or everything, not {access.way}.")
    library = access.library
    for source in scope.sources or ():
        library.source(source)
    if not library.count(scope):
        raise QeraError(
            "No records are in scope. Choose other sources or dates."
            if library.sources()
            else "There is nothing to ask about yet. Import a chat or a log first."
        )


def read_ahead(access: Access, scope: Scope, model: Model, stop: Event, today: date) -> None:
    """Reads what any question about the scope will need: the worked examples, and the material if it fits."""
    if access.library.count(scope):
        run = Run(Request("", (), today), "full", access, scope, Calls(model, lambda _: None, stop), lambda _: None)
        with run.calls.stage("read"):
            run.calls.read(ask.worked_examples())
            if any(subject.is_table for subject in run.subjects):
                run.calls.read(intent.worked_examples(run.subjects))
            run.choice.read_ahead()
            for examples in judge.worked_examples():
                run.calls.read(examples)
