"""How one answer did: its facts, its mark, its repairs and its evidence."""

from collections.abc import Iterable, Set
from itertools import accumulate, pairwise

from msgspec import Struct

from qera_desktop.errors import QeraError
from qera_desktop.evaluation.scoring import verdicts
from qera_desktop.evaluation.tasks import Task
from qera_desktop.labels import verdict
from qera_desktop.pipeline.results import Answer, Repair
from qera_desktop.records import Record


class Grade(Struct, frozen=True, kw_only=True):
    """Counts, so that the grades of several tasks add up. A task with nothing to score has only its evidence."""

    facts: int = 0
    facts_right: int = 0
    met: int = 0
    """Answers that got the green mark."""
    met_wrong: int = 0
    repairs_accepted: int = 0
    repairs_helped: int = 0
    """The answer passed more of its checks after the repair than before."""
    repairs_harmed: int = 0
    evidence: int = 0
    """The records that the task lists."""
    evidence_found: int = 0
    evidence_other: int = 0
    """The records that the answer quotes and the task does not list."""


def is_solved(task: Task, answer: Answer) -> bool | None:
    """None where the task has nothing to score."""
    results = _results(task, answer.answer, answer.not_found)
    return all(results) if results else None


def grade(task: Task, answer: Answer, evidence: Set[int]) -> Grade:
    """`evidence` holds the ids of the records that the task lists."""
    solved = is_solved(task, answer)
    facts = [check.passes(answer.answer) for check in task.checks if check.is_fact]
    met = solved is not None and verdict(answer)[0] == "met"
    gains = [] if solved is None else _gains(task, answer)
    quoted = {each.record_id for each in answer.evidence} if task.evidence else set()
    return Grade(
        facts=len(facts),
        facts_right=sum(facts),
        met=int(met),
        met_wrong=int(met and not solved),
        repairs_accepted=len(gains),
        repairs_helped=sum(gain > 0 for gain in gains),
        repairs_harmed=sum(gain < 0 for gain in gains),
        evidence=len(evidence) or len(task.evidence),
        evidence_found=len(quoted & evidence),
        evidence_other=len(quoted - evidence),
    )


def evidence_records(task: Task, records: Iterable[Record]) -> set[int]:
    """The ids of the records that a task's `evidence` points to."""
    if not task.evidence:
        return set()
    texts = {record.id: record.text.casefold() for record in records}
    ids = set()
    for words in task.evidence:
        holding = [id for id, text in texts.items() if words.casefold() in text]
        if len(holding) != 1:
            raise QeraError(f'The evidence "{words}" is in {len(holding)} records. It must be in exactly one.')
        ids.add(holding[0])
    return ids


def _results(task: Task, text: str, not_found: bool) -> list[bool]:
    expected = verdicts(task.expect, text, not_found) if task.expect else []
    return [*expected, *(check.passes(text, not_found) for check in task.checks)]


def _gains(task: Task, answer: Answer) -> list[int]:
    """For each accepted repair in turn, how many more checks the answer passes with it."""
    accepted = [repair for repair in answer.repairs if repair.accepted]
    *earlier, _ = accumulate(accepted, _applied, initial=answer.draft)
    passed = [sum(_results(task, text, False)) for text in earlier]
    passed.append(sum(_results(task, answer.answer, answer.not_found)))
    return [after - before for before, after in pairwise(passed)]


def _applied(text: str, repair: Repair) -> str:
    return text.replace(repair.before, repair.after, 1) if repair.before else f"{text}\n{repair.after}"
