"""Fits the ranking's weights on the first five chats of LoCoMo, and prints them for qera_desktop/search/weights.py.

    python benchmarks/search_weights.py FOLDER_WITH_locomo10.json

The weights make a question's evidence likeliest under a softmax over its candidates. See search_recall.py for LoCoMo.
"""

import argparse
import json
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
from search_recall import TUNING_CHATS, Question, add_meaning, import_locomo

from qera_desktop import Assistant
from qera_desktop.library.index.vectors import Vectors
from qera_desktop.library.index.words import WordIndex, editions
from qera_desktop.records import People, Scope
from qera_desktop.search.candidates import candidates
from qera_desktop.search.features import Signs, indexed_signs, meaning_signs, written_signs
from qera_desktop.search.filters import Filter
from qera_desktop.search.query import read_query
from qera_desktop.search.semantic import SemanticSearch
from qera_desktop.search.senders import Senders
from qera_desktop.search.similarity import Similarity
from qera_desktop.search.weights import CHOSEN

SHRINKAGE = 0.5

Example = tuple[Signs, np.ndarray]


def examples(assistant: Assistant, questions: list[Question], meaning: SemanticSearch | None) -> Iterator[Example]:
    """The signs of each question's candidates, and each candidate's share of its evidence."""
    db = assistant.library.db
    for question in questions:
        index, similarity = WordIndex(db, editions(db, [question.source])), None
        allowed = Filter(index, Scope(), None)
        query = read_query(db, index, Senders(index, People()), allowed, question.text, typing=False)
        if meaning:
            (vectors := Vectors(index)).catch_up(db)
            similarity = Similarity(vectors, meaning.direction(query.subject))
        slots = candidates(index, query, similarity, allowed, 50)
        records = assistant.library.get(index.entries["id"][slots].tolist())
        signs = indexed_signs(index, query, slots) | written_signs(query, [record.text for record in records])
        signs |= meaning_signs(index, query, similarity, slots) if similarity else {}
        yield signs, np.array([record.id in question.evidence for record in records]) / len(question.evidence)


def fit(examples: list[Example], fixed: dict[str, float]) -> dict[str, float]:
    """By Newton's method, in steps short enough not to overshoot."""
    names = [name for name in examples[0][0] if name not in fixed]
    prepared = [
        (np.array([signs[name] for name in names]), sum(fixed[name] * signs[name] for name in fixed), shares)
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
        weights -= step / max(1.0, float(np.linalg.norm(step)))
    return dict(zip(names, weights.round(2).tolist(), strict=True))


def fit_all(assistant: Assistant, questions: list[Question]) -> dict[str, float]:
    """Words first, so that they rank as well as they can without the search model."""
    words = fit(list(examples(assistant, questions, None)), CHOSEN)
    with closing(SemanticSearch(assistant.library, assistant.models)) as meaning:
        return words | fit(list(examples(assistant, questions, meaning)), CHOSEN | words)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("locomo", type=Path)
    with tempfile.TemporaryDirectory() as home, Assistant(home) as assistant:
        questions = import_locomo(assistant, parser.parse_args().locomo)
        for source in assistant.library.sources()[TUNING_CHATS:]:
            assistant.library.remove(source.id)
        questions = [question for question in questions if question.chat < TUNING_CHATS]
        add_meaning(assistant)
        print(f"FITTED = {json.dumps(fit_all(assistant, questions), indent=4)}")


if __name__ == "__main__":
    main()
