"""Measures how much of a question's evidence a search finds, with the question as the query.

    python benchmarks/search_recall.py FOLDER... [--meaning]

A folder is one of the task sets, whose evidence is model-labelled, or holds LoCoMo's locomo10.json. Recall is the share
of a question's evidence among the first hits from its own sources, averaged over the questions that have evidence.

LoCoMo is by Maharana et al. (snap-research/LoCoMo), and its evidence labels are theirs. Its licence, CC BY-NC 4.0, bars
commercial use, so it serves to report a figure and never to choose a weight.
"""

import argparse
import json
import re
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

from msgspec.structs import replace

from qera_desktop import Assistant
from qera_desktop.evaluation.grading import evidence_records
from qera_desktop.evaluation.tasks import read_tasks
from qera_desktop.records import Scope


@dataclass(frozen=True)
class Question:
    text: str
    scope: Scope
    evidence: set[int]
    """Record ids."""


def import_tasks(assistant: Assistant, folder: Path) -> Iterator[Question]:
    @cache
    def source(path: Path) -> int:
        [imported] = assistant.import_paths([path]).imported
        return imported.source.id

    ideal = folder / "ideal.jsonl"
    choices = map(json.loads, ideal.read_bytes().splitlines() if ideal.exists() else ())
    anchors = {line["id"]: tuple(each["anchor"] for each in line["evidence"]) for line in choices}
    for task in read_tasks(folder / "tasks.jsonl"):
        if evidence := task.evidence or anchors.get(task.id):
            scope = Scope(tuple(map(source, task.material.files)))
            ids = evidence_records(replace(task, evidence=evidence), assistant.library.records(scope))
            yield Question(task.request, scope, ids)


def import_locomo(assistant: Assistant, folder: Path) -> Iterator[Question]:
    """Each chat is written as a WhatsApp export. Questions of category 5 have no answer, and are left out."""
    for chat in json.loads((folder / "locomo10.json").read_bytes()):
        labels, lines = zip(*messages(chat["conversation"]), strict=True)
        path = assistant.home / f"WhatsApp Chat with {chat['sample_id']}.txt"
        path.write_text("".join(lines), encoding="utf-8")
        [imported] = assistant.import_paths([path]).imported
        scope = Scope((imported.source.id,))
        ids = {label: record.id for label, record in zip(labels, assistant.library.records(scope), strict=True)}
        for asked in chat["qa"]:
            evidence = {ids[x] for x in re.findall(r"D\d+:\d+", " ".join(asked["evidence"])) if x in ids}
            if asked["category"] <= 4 and evidence:
                yield Question(asked["question"], scope, evidence)


def messages(conversation: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Each message's label and its line of the export. A session has one time, which all its messages get."""
    for name, turns in conversation.items():
        if isinstance(turns, list):
            start = datetime.strptime(conversation[f"{name}_date_time"], "%I:%M %p on %d %B, %Y")
            for turn in turns:
                text = " ".join(turn["text"].split())
                yield turn["dia_id"], f"{start:%d/%m/%Y, %H:%M} - {turn['speaker']}: {text}\n"


def report(assistant: Assistant, sets: dict[str, list[Question]], ranking: str) -> None:
    def recalls(question: Question) -> list[float]:
        ids = [hit.record.id for hit in assistant.search.hits(question.text, question.scope, 50)]
        return [len(question.evidence & {*ids[:k]}) / len(question.evidence) for k in (10, 50)]

    rows = {name: list(map(recalls, questions)) for name, questions in sets.items()}
    if len(rows) > 1:
        rows["all"] = [row for some in rows.values() for row in some]
    for name, some in rows.items():
        at_10, at_50 = map(fmean, zip(*some, strict=True))
        print(f"| {ranking} | {name} | {len(some)} | {at_10:.1%} | {at_50:.1%} |", flush=True)


def add_meaning(assistant: Assistant) -> None:
    """Downloads the search model, unless a folder in QERA_MODEL_PATH or the checkout's models folder has it."""
    assistant.models.get("meaning")
    started, records = time.perf_counter(), assistant.search.backlog()
    assistant.search.index()
    print(f"Indexed the meaning of {records:,} records in {time.perf_counter() - started:.0f} s.", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--meaning", action="store_true", help="also measure with the search model")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, Assistant(home) as assistant:
        sets = {}
        for folder in options.folders:
            read = import_locomo if (folder / "locomo10.json").exists() else import_tasks
            sets[folder.name] = list(read(assistant, folder))
        print("| Ranking | Set | Questions | Recall at 10 | At 50 |\n|---|---|---|---|---|")
        report(assistant, sets, "words alone")
        if options.meaning:
            add_meaning(assistant)
            report(assistant, sets, "with meaning")


if __name__ == "__main__":
    main()
