"""Measures how much of LoCoMo's evidence a search finds, with each question as the query.

    python benchmarks/search_recall.py FOLDER_WITH_locomo10.json [--meaning] [--captions]

LoCoMo is by Maharana et al. (snap-research/LoCoMo, CC BY-NC 4.0), and the evidence labels are theirs. Each chat is
written as a WhatsApp export and imported. Recall is the share of a question's evidence messages among the first hits,
averaged over the questions of categories 1 to 4. The weights were fitted on the first five chats only.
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
from pathlib import Path
from statistics import fmean
from typing import Any

from qera_desktop import Assistant
from qera_desktop.records import Scope

TUNING_CHATS = 5


@dataclass(frozen=True)
class Question:
    text: str
    category: int
    chat: int
    source: int
    evidence: frozenset[int]
    """Record ids."""


def import_locomo(assistant: Assistant, folder: Path, captions: bool = False) -> list[Question]:
    questions = []
    for number, chat in enumerate(json.loads((folder / "locomo10.json").read_bytes())):
        labels, lines = zip(*messages(chat["conversation"], captions), strict=True)
        path = assistant.home / f"WhatsApp Chat with {chat['sample_id']}.txt"
        path.write_text("".join(lines), encoding="utf-8")
        [imported] = assistant.import_paths([path]).imported
        records = assistant.library.records(Scope((imported.source.id,)))
        ids = {label: record.id for label, record in zip(labels, records, strict=True)}
        for asked in chat["qa"]:
            evidence = frozenset(ids[x] for x in re.findall(r"D\d+:\d+", " ".join(asked["evidence"])) if x in ids)
            if asked["category"] <= 4 and evidence:
                questions.append(Question(asked["question"], asked["category"], number, imported.source.id, evidence))
    return questions


def messages(conversation: dict[str, Any], captions: bool) -> Iterator[tuple[str, str]]:
    """Each message's label and its line of the export. A session has one time, which all its messages get."""
    for name, turns in conversation.items():
        if isinstance(turns, list):
            start = datetime.strptime(conversation[f"{name}_date_time"], "%I:%M %p on %d %B, %Y")
            for turn in turns:
                text = f"{turn['text']} {turn.get('blip_caption', '') if captions else ''}"
                yield turn["dia_id"], f"{start:%d/%m/%Y, %H:%M} - {turn['speaker']}: {' '.join(text.split())}\n"


def report(assistant: Assistant, questions: list[Question], ranking: str) -> None:
    for searched, whole in (("its own chat", False), ("all ten chats", True)):
        recalls = {}
        for question in questions:
            hits = assistant.search.hits(question.text, Scope(None if whole else (question.source,)), 50)
            ids = [hit.record.id for hit in hits]
            recalls[question] = [len(question.evidence & {*ids[:k]}) / len(question.evidence) for k in (10, 50)]
        for label, tuning in (("tuning", True), ("held out", False)):
            rows = [row for question, row in recalls.items() if (question.chat < TUNING_CHATS) == tuning]
            at_10, at_50 = map(fmean, zip(*rows, strict=True))
            print(f"| {ranking} | {searched} | {label} | {len(rows)} | {at_10:.1%} | {at_50:.1%} |", flush=True)


def add_meaning(assistant: Assistant) -> None:
    """Downloads the search model, unless a folder in QERA_MODEL_PATH or the checkout's models folder has it."""
    assistant.models.get("meaning")
    started, records = time.process_time(), assistant.search.backlog()
    assistant.search.index()
    print(f"Indexed the meaning of {records:,} messages in {time.process_time() - started:.0f} CPU s.", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("locomo", type=Path)
    parser.add_argument("--meaning", action="store_true", help="also measure with the search model: some minutes")
    parser.add_argument("--captions", action="store_true", help="add the captions of shared photos to the text")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, Assistant(home) as assistant:
        questions = import_locomo(assistant, options.locomo, options.captions)
        print("| Ranking | Searching | Chats | Questions | Recall at 10 | At 50 |\n|---|---|---|---|---|---|")
        report(assistant, questions, "words alone")
        if options.meaning:
            add_meaning(assistant)
            report(assistant, questions, "with meaning")


if __name__ == "__main__":
    main()
