"""`qera eval`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from qera_desktop.cli.options import AsJson, ModelName, ModeName
from qera_desktop.cli.progress import progress
from qera_desktop.cli.terminal import complain, remark, say, say_json, say_table
from qera_desktop.errors import QeraError
from qera_desktop.text.plurals import counted

if TYPE_CHECKING:
    from qera_desktop.evaluation import Row

_COSTS = ("Prompt tokens", "Output tokens", "Seconds")


def evaluate_tasks(
    tasks: Annotated[Path, typer.Argument(metavar="TASKS", exists=True, dir_okay=False, help="A JSON Lines file.")],
    out: Annotated[Path, typer.Option(metavar="FILE", dir_okay=False, help="Where the answers go, one a line.")],
    model: ModelName = None,
    mode: ModeName = "full",
    cache: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", file_okay=False, help="Keeps the model's results, and reuses those it has."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Answer and score a file of tasks in a scratch library."""
    from qera_desktop.engine.models.catalog import is_try_out
    from qera_desktop.evaluation import evaluate

    if out.exists() and out.samefile(tasks):
        raise QeraError("--out names the task file itself. Choose another file for the answers.")
    with progress() as show:
        report = evaluate(tasks, model, mode, out, lambda done, total: show("Answering the tasks", done, total), cache)
    if report.set_aside:
        remark(f"The answers in {out} came from a different run, and were moved to {report.set_aside}.")
    if report.resumed:
        remark(f"Kept {counted(report.resumed, 'answer')} from an earlier run.")
    for task, reason in report.failures.items():
        complain(f"task {task}: {reason}")
    if as_json:
        say_json(report.rows)
    else:
        _say_report(report.rows)
    if cache:
        remark(f"{counted(report.cached_calls, 'call')} came from the cache. Take timings from a run without --cache.")
    if is_try_out(report.model):
        remark(f"{report.model} is a try-out model with weak answers.")
    # A task that fails is a result like any other, unless there is no other.
    if len(report.failures) == report.rows[-1].tasks:
        raise typer.Exit(1)


def _say_report(rows: tuple[Row, ...]) -> None:
    say_table(
        ("Kind", "Tasks", "Scored", "Solved", *_COSTS),
        [(r.kind, r.tasks, r.scored, r.solved, r.prompt_tokens, r.output_tokens, f"{r.seconds:.1f}") for r in rows],
    )
    grade, stages = rows[-1].grade, rows[-1].stages
    if stages:
        say("")
        say_table(("Stage", *_COSTS), [(s.name, s.prompt_tokens, s.output_tokens, f"{s.seconds:.1f}") for s in stages])
    say("")
    if grade.facts:
        say(f"Facts: {grade.facts_right} of {grade.facts} right")
    if rows[-1].scored:
        say(
            f"Marked met: {grade.met}, of which {grade.met_wrong} wrong",
            f"Repairs: {grade.repairs_accepted} accepted, {grade.repairs_helped} helped, {grade.repairs_harmed} harmed",
        )
    if grade.evidence:
        others = counted(grade.evidence_other, "other record")
        say(f"Evidence: {grade.evidence_found} of {grade.evidence} found, and {others}")
