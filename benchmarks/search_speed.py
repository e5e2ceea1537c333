"""Times searches of a generated chat, beside a LIKE scan for the same words.

    python benchmarks/search_speed.py [--records 1000000] [--meaning] [--keep FOLDER]

The scan is the quickest there is: it counts the records that hold all the words, and ranks nothing. Both run with the
library in the page cache. With --meaning the real model reads each query, but the records get random vectors: they
take as long to search as real ones, which take hours to compute.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from import_speed import COMMON, PEOPLE, write_whatsapp

from qera_desktop import Assistant
from qera_desktop.library.db.sql import scope_sql
from qera_desktop.library.index.vectors import DIMENSIONS, has_vectors, keys_of, save_vectors
from qera_desktop.library.index.words import WordIndex, editions
from qera_desktop.records import Scope

ROUNDS = 15

Case = tuple[str, str, dict[str, Any]]


def cases(assistant: Assistant) -> Iterator[Case]:
    chance, [source] = random.Random(2), assistant.library.sources()
    common = COMMON.split()
    for _ in range(ROUNDS):
        records = assistant.library.page(source.id, chance.randrange(source.records - 50), 50)
        rare = [word for record in records for word in record.text.split() if word.isalpha() and word not in common]
        one, other, topic = *chance.sample([word for word in rare if word != "omitted"], 2), chance.choice(common[50:])
        person, day = chance.choice(PEOPLE), next(record.time.date() for record in records if record.time)
        question = f"What did {person.split()[0]} think of the {one} and the {other} we got for {topic}?"
        yield "rare word", one, {}
        yield "common word", chance.choice(common), {}
        yield "three words", f"{one} {topic} {other}", {}
        yield "unfinished word", one[:3], {"typing": True}
        yield "question", question, {}
        yield "question naming a month", f"Who had the {one} at {topic} in {day:%B %Y}?", {}
        yield "word, one person", topic, {"person": person}
        yield "question, one year", question, {"scope": Scope(None, day - timedelta(365), day)}


def scan(assistant: Assistant, text: str, scope: Scope | None = None, person: str | None = None, **_: bool) -> None:
    where, params = scope_sql(scope or Scope())
    words = [f"%{word.strip('?')}%" for word in text.split()]
    where += (" AND sender = ?" if person else "") + " AND text LIKE ?" * len(words)
    params += [*filter(None, [person]), *words]
    assistant.library.db.execute(f"SELECT count(*) FROM records WHERE {where}", params).fetchall()


def milliseconds(work: Callable[[], object], clock: Callable[[], float]) -> float:
    started = clock()
    work()
    return 1000 * (clock() - started)


def report(assistant: Assistant, clock: Callable[[], float]) -> None:
    assistant.search.hits(f"Is {PEOPLE[0]} ready for the first search?")
    times: dict[str, list[tuple[float, float]]] = {}
    for kind, text, options in cases(assistant):
        searching, scanning = partial(assistant.search.hits, text, **options), partial(scan, assistant, text, **options)
        times.setdefault(kind, []).append((milliseconds(searching, clock), milliseconds(scanning, clock)))
    times["all"] = [pair for pairs in times.values() for pair in pairs]
    print("| Query | Median ms | Slowest ms | LIKE, median ms | Share |\n|---|---|---|---|---|")
    for kind, pairs in times.items():
        ours, like = zip(*pairs, strict=True)
        share = median(ours) / median(like)
        print(f"| {kind} | {median(ours):.1f} | {max(ours):.1f} | {median(like):.0f} | {share:.2f} |")


def add_random_vectors(assistant: Assistant) -> None:
    with assistant.library.writing() as db:
        index = WordIndex(db, editions(db, None))
        bits = np.random.default_rng(1).integers(0, 256, (len(index), DIMENSIONS // 8), np.uint8)
        for start in range(0, 0 if has_vectors(db) else len(index), 64):
            batch = slice(start, start + 64)
            save_vectors(db, index.sources[0], keys_of(index, batch), bits[batch])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--meaning", action="store_true", help="with the search model, which is downloaded")
    parser.add_argument("--keep", type=Path, help="a folder in which the library is kept between runs")
    parser.add_argument("--cpu-time", action="store_true", help="for a machine that is busy with other work")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, Assistant(options.keep or scratch) as assistant:
        if not assistant.library.sources():
            with Path(scratch, "chat.txt").open("w", encoding="utf-8") as out:
                write_whatsapp(out, options.records)
            assistant.import_paths([out.name])
        if options.meaning:
            assistant.models.get("meaning")
            add_random_vectors(assistant)
        report(assistant, time.process_time if options.cpu_time else time.perf_counter)
        command = [sys.executable, "-m", "qera_desktop", "search", "who is running late?"]
        run = partial(
            subprocess.run,
            command,
            env=os.environ | {"QERA_HOME": str(assistant.home)},
            capture_output=True,
            check=True,
        )
        print(f"\nOne `qera search`, from start to end: {milliseconds(run, time.perf_counter):.0f} ms")


if __name__ == "__main__":
    main()
