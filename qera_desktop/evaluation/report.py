"""What a run solved and cost, by kind of task."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import get_args

from msgspec import Struct

from qera_desktop.evaluation.answers_file import Outcome
from qera_desktop.evaluation.grading import Grade
from qera_desktop.evaluation.tasks import Task, TaskId
from qera_desktop.pipeline.results import Stage, StageName


class Row(Struct, frozen=True):
    kind: str
    tasks: int
    scored: int
    """Those with an `expect` or `checks`. A task that failed is scored, and not solved."""
    solved: int
    prompt_tokens: int
    """Newly read."""
    output_tokens: int
    seconds: float
    """Of the answers' stages, so without importing."""
    grade: Grade = Grade()
    stages: tuple[Stage, ...] = ()
    """The tokens and seconds of each stage, over all of the tasks."""


class Report(Struct, frozen=True):
    rows: tuple[Row, ...]
    """One for each kind, then one of kind "all"."""
    failures: dict[TaskId, str] = {}
    resumed: int = 0
    """How many answers an earlier run had already written."""
    set_aside: Path | None = None
    """Where the file's earlier answers went, if they came from another model, mode, code or tasks."""
    model: str = ""
    cached_calls: int = 0
    """How many of the model's results came from the cache. If any did, the seconds are no timings."""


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
        grade=Grade(**{name: sum(getattr(each.grade, name) for each in outcomes) for name in Grade.__struct_fields__}),
        stages=tuple(_total(name, stages) for name in get_args(StageName) if any(s.name == name for s in stages)),
    )


def _total(name: StageName, stages: Sequence[Stage]) -> Stage:
    named = [stage for stage in stages if stage.name == name]
    return Stage(
        name,
        prompt_tokens=sum(stage.prompt_tokens for stage in named),
        cached_tokens=sum(stage.cached_tokens for stage in named),
        output_tokens=sum(stage.output_tokens for stage in named),
        seconds=sum(stage.seconds for stage in named),
    )
