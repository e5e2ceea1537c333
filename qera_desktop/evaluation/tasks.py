"""Reads task files: the project's own, and those of CL-bench."""

import codecs
import re
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from qera_desktop.errors import QeraError
from qera_desktop.evaluation.checks import Check
from qera_desktop.evaluation.scoring import Expect

TaskId = str | int

_DIVIDER = "<|TASK|>"
_UNDIVIDED = f"The task has no {_DIVIDER}, so its message was read as material and its last paragraph as the request."


class Turn(Struct, frozen=True):
    """An earlier exchange. A system message is a turn without a reply."""

    words: str
    reply: str = ""


class Material(Struct, frozen=True):
    files: tuple[Path, ...]
    pasted: tuple[str, ...]


class Task(Struct, frozen=True, kw_only=True):
    id: TaskId
    kind: str
    material: Material
    earlier: tuple[Turn, ...]
    request: str
    expect: Expect | None
    checks: tuple[Check, ...]
    evidence: tuple[str, ...]
    """For each record that the request turns on, words that only this record holds."""
    notices: tuple[str, ...]
    for_judge: dict[str, Any]
    """What CL-bench's judge reads beside the answer. Empty where the task has no rubrics."""


class _Message(Struct):
    role: Literal["system", "user", "assistant"]
    content: str


class _Line(Struct):
    messages: list[_Message]
    id: TaskId | None = None
    kind: str | None = None
    files: tuple[str, ...] = ()
    expect: Expect | None = None
    checks: tuple[Check, ...] = ()
    evidence: tuple[str, ...] = ()
    rubrics: list[Any] | None = None
    metadata: dict[str, Any] = {}


def read_tasks(path: Path) -> list[Task]:
    try:
        # Split as bytes: JSON text may hold characters that Python's strings also take for line ends.
        lines = path.read_bytes().removeprefix(codecs.BOM_UTF8).splitlines()
    except OSError as error:
        raise QeraError(f"The task file {path} cannot be read: {error.strerror}.") from error
    tasks: dict[TaskId, Task] = {}
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            task = _to_task(msgspec.json.decode(line, type=_Line), number, path.parent)
            if task.id in tasks:
                raise ValueError(f'an earlier task also has the id "{task.id}"')
        except (ValueError, msgspec.DecodeError) as error:
            raise QeraError(f"{path}, line {number}: {error}. Each line must hold one task as JSON.") from error
        tasks[task.id] = task
    if not tasks:
        raise QeraError(f"{path} holds no tasks.")
    return list(tasks.values())


def _to_task(line: _Line, number: int, folder: Path) -> Task:
    if not line.files and line.rubrics is None:
        raise ValueError("a task needs `files`, or `rubrics` if it comes from CL-bench")
    if not line.messages or line.messages[-1].role != "user":
        raise ValueError("`messages` must end with the user's request")
    pasted, messages, notices = ((), line.messages, ()) if line.files else _take_out_material(line.messages)
    if not messages[-1].content.strip():
        raise ValueError("the request is empty")
    id = msgspec.convert(line.metadata.get("task_id", f"line-{number}"), TaskId) if line.id is None else line.id
    return Task(
        id=id,
        kind=line.kind or str(line.metadata.get("context_category", "other")),
        material=Material(tuple((folder / name).resolve() for name in line.files), pasted),
        earlier=_turns(messages[:-1]),
        request=messages[-1].content,
        expect=line.expect,
        checks=line.checks,
        evidence=line.evidence,
        notices=notices,
        for_judge={} if line.rubrics is None else {"idx": id, "rubrics": line.rubrics, "metadata": line.metadata},
    )


def _take_out_material(messages: list[_Message]) -> tuple[tuple[str, ...], list[_Message], tuple[str, ...]]:
    """Returns the material, the messages without it, and a notice if the division is a guess.

    Where no message has the divider, the user's first one is the material.
    """
    pasted, kept, notices = [], [], []
    divided = any(_DIVIDER in message.content for message in messages if message.role != "assistant")
    first = next(message for message in messages if message.role == "user")
    for message in messages:
        material, words = "", message.content
        if message.role != "assistant" and _DIVIDER in words:
            material, _, words = words.rpartition(_DIVIDER)
        elif message is first and not divided:
            material, words = words, ""
            if message is messages[-1]:
                words = re.split(r"\n\s*\n", material.strip())[-1]
                notices.append(_UNDIVIDED)
        if material.strip():
            pasted.append(material.strip())
        kept.append(_Message(message.role, words.strip()))
    return tuple(pasted), kept, tuple(notices)


def _turns(messages: list[_Message]) -> tuple[Turn, ...]:
    turns: list[Turn] = []
    for message in messages:
        if message.role != "assistant":
            turns.append(Turn(message.content))
        else:
            unanswered = turns.pop().words if turns and not turns[-1].reply else ""
            turns.append(Turn(unanswered, message.content))
    return tuple(turn for turn in turns if turn.words or turn.reply)
