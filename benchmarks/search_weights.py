"""Fits the ranking's weights on the first five chats of LoCoMo, and prints them for qera_desktop/search/weights.py.

    python benchmarks/search_weights.py FOLDER_WITH_locomo10.json

The weights make a question's evidence likeliest under a softmax over its candidates. See search_recall.py for LoCoMo.
"""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np
from search_recall import TUNING_CHATS, Question, import_locomo

from qera_desktop import Assistant
from qera_desktop.library.word_index import WordIndex, editions
from qera_desktop.records import People, Scope
from qera_desktop.search.candidates import candidates
from qera_desktop.search.filters import Filter
from qera_desktop.search.query import read_query
from qera_desktop.search.senders import Senders
from qera_desktop.search.signs import Signs, indexed_signs, written_signs
from qera_desktop.search.weights import CHOSEN

SHRINKAGE = 0.5


def example(assistant: Assistant, question: Question) -> tuple[Signs, np.ndarray]:
    """The candidates' signs, and each one's share of the evidence."""
    db = assistant.library.db
    index = WordIndex(db, editions(db, [question.source]))
    allowed = Filter(index, Scope(), None)
    query = read_query(db, index, Senders(index, People()), allowed, question.text, typing=False)
    slots = candidates(index, query, allowed, 50)
    records = assistant.library.get(index.entries["id"][slots].tolist())
    signs = indexed_signs(index, query, slots) | written_signs(query, [record.text for record in records])
    return signs, np.array([record.id in question.evidence for record in records]) / len(question.evidence)


def fit(examples: list[tuple[Signs, np.ndarray]]) -> dict[str, float]:
    """By Newton's method, in steps short enough not to overshoot."""
    names = [name for name in examples[0][0] if name not in CHOSEN]
    prepared = [
        (np.array([signs[name] for name in names]), sum(CHOSEN[name] * signs[name] for name in CHOSEN), shares)
        for signs, shares in examples
        if shares.any()
    ]
    weights = np.zeros(len(names))
    for _ in range(30):
        slope, curvature = SHRINKAGE * weights, SHRINKAGE * np.eye(len(names))
        for table, chosen, shares in prepared:
            odds = np.exp(weights @ table + chosen)
            expected = odds / odds.sum() * shares.sum()
            mean = table @ expected
            slope += mean - table @ shares
            curvature += (table * expected) @ table.T - np.outer(mean, mean) / shares.sum()
        step = np.linalg.solve(curvature, slope)
        weights -= step / max(1, np.linalg.norm(step))
    return dict(zip(names, weights.round(1).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("locomo", type=Path)
    with tempfile.TemporaryDirectory() as home, Assistant(home) as assistant:
        questions = import_locomo(assistant, parser.parse_args().locomo)
        examples = [example(assistant, question) for question in questions if question.chat < TUNING_CHATS]
    print(f"FITTED = {json.dumps(fit(examples), indent=4)}")


if __name__ == "__main__":
    main()
