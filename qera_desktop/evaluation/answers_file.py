"""The file that a run writes, a line a task, and resumes from."""

import os
from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

from qera_desktop.errors import QeraError
from qera_desktop.evaluation.grading import Grade, grade, is_solved
from qera_desktop.evaluation.tasks import Task, TaskId
from qera_desktop.folders import atomic_write
from qera_desktop.pipeline.results import Answer, Stage

_ENCODER = msgspec.json.Encoder(decimal_format="number")
# Every line begins so, which marks even one that a crash cut short as ours.
_OPENING = b'{"fingerprint":"'


class Outcome(Struct, frozen=True):
    """The part of a line that resuming and the report need."""

    fingerprint: str
    id: TaskId
    solved: bool | None
    """None where the task has nothing to score."""
    error: str | None
    stages: tuple[Stage, ...]
    grade: Grade = Grade()


class AnswersFile:
    """Holds the answers that the file has under this fingerprint. Tasks that failed are left to be tried again."""

    def __init__(self, path: Path, fingerprint: str) -> None:
        self.outcomes: dict[TaskId, Outcome] = {}
        self._path = path.resolve()
        self._fingerprint = fingerprint
        self._lines: dict[TaskId, bytes] = {}
        self._from_another_run = False
        with self._explaining():
            if self._path.exists():
                self._load()

    def begin(self) -> Path | None:
        """Readies the file for more lines. Another run's answers move to a new name, which is returned."""
        aside = None
        with self._explaining():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            if self._from_another_run:
                names = (self._path.with_name(f"{self._path.name}.{number}") for number in count(1))
                aside = self._path.rename(next(name for name in names if not os.path.lexists(name)))
        self.rewrite(list(self._lines))
        return aside

    def add(self, task: Task, answer: Answer, evidence: Set[int], error: str | None) -> None:
        """A task that failed comes with an empty answer."""
        solved, graded = is_solved(task, answer), grade(task, answer, evidence)
        solved = solved and not error
        verdict = {"fingerprint": self._fingerprint, "id": task.id, "kind": task.kind, "solved": solved, "error": error}
        for_judge = {**task.for_judge, "model_output": answer.answer} if task.for_judge else {}
        line = _ENCODER.encode(verdict | {"grade": graded} | asdict(answer) | for_judge) + b"\n"
        with self._explaining(), self._path.open("ab") as file:
            file.write(line)
        self._lines[task.id] = line
        self.outcomes[task.id] = Outcome(self._fingerprint, task.id, solved, error, answer.stages, graded)

    def rewrite(self, order: Sequence[TaskId]) -> None:
        with self._explaining(), atomic_write(self._path) as draft, draft.open("wb") as file:
            file.writelines(self._lines[id] for id in order)

    def _load(self) -> None:
        unrelated = QeraError(f"{self._path} exists and is not a file of answers. Name another file to write to.")
        if not self._path.is_file():
            raise unrelated
        with self._path.open("rb") as file:
            for line in filter(bytes.strip, file):
                outcome = None
                with suppress(ValueError, msgspec.DecodeError):
                    outcome = msgspec.json.decode(line, type=Outcome)
                cut_short = not line.endswith(b"\n")
                if not _OPENING.startswith(line[: len(_OPENING)]) or not (outcome or cut_short):
                    raise unrelated
                if outcome and outcome.fingerprint != self._fingerprint:
                    self._from_another_run = True
                elif outcome and not outcome.error:
                    self._lines[outcome.id] = line.rstrip() + b"\n"
                    self.outcomes[outcome.id] = outcome

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise QeraError(f"The answers cannot be written to {self._path}: {error.strerror}.") from error
