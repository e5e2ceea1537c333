"""What a run solved and cost, by kind of task."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from qera_desktop.evaluation.answers_file import Outcome
from qera_desktop.evaluation.tasks import Task, TaskId


class Row(Struct, frozen=True):
    kind: str
    tasks: int
    scored: int
    """Those with an `expect`. A task that failed is scored, and not solved."""
    solved: int
    prompt_tokens: int
    """Newly read."""
    output_tokens: int
    seconds: float
    """Of the answers' stages, so without importing."""


class Report(Struct, frozen=True):
    rows: tuple[Row, ...]
    """One for each kind, then one of kind "all"."""
    failures: dict[TaskId, str] = {}
    resumed: int = 0
    """How many answers an earlier run had already written."""
    set_aside: Path | None = None
    """Where the file's earlier answers went, if they came from another model, mode, prompts or tasks."""
    model: str = ""


def rows_by_kind(tasks: Sequence[Task], outcomes: Mapping[TaskId, Outcome]) -> tuple[Row, ...]:
    kinds: dict[str, list[Outcome]] = {}
    for task in tasks:
        kinds.setdefault(task.kind, []).append(outcomes[task.id])
    return (*(_row(kind, of_kind) for kind, of_kind in kinds.items()), _row("all", list(outcomes.values())))


def _row(kind: str, outcomes: Sequence[Outcome]) -> Row:
    stages = [stage for outcome in outcomes for stage in outcome.stages]
    return Row(
        kind,
        tasks=len(outcomes),
        scored=sum(outcome.solved is not None for outcome in outcomes),
        solved=sum(outcome.solved is True for outcome in outcomes),
        prompt_tokens=sum(stage.prompt_tokens for stage in stages),
        output_tokens=sum(stage.output_tokens for stage in stages),
        seconds=sum(stage.seconds for stage in stages),
    )
