"""Fuzzes the readers of what users type and models write, guided by coverage.

    python benchmarks/fuzz_questions.py TARGET WORK [--seconds 180]

`question` and `answer` go through the whole pipeline and each export, over the bundled example, with the tests' erratic
stand-in for a model.
"""

import json
import random
import sys
import tempfile
import zlib
from contextlib import suppress
from datetime import date
from pathlib import Path

import atheris
import fuzzing

with atheris.instrument_imports(include=["qera_desktop"]):
    from qera_desktop import example, export, search  # noqa: F401
    from qera_desktop.assistant import Assistant
    from qera_desktop.errors import QeraError
    from qera_desktop.pipeline import run  # noqa: F401
    from qera_desktop.text.dates import find_weekdays, find_windows, relative_days
    from qera_desktop.text.numbers import find_all_numbers

ROOT = Path(__file__).parent.parent
TODAY = date(2025, 7, 10)
LONGEST_INPUT = 4000
ODD_WORDS = """0 00 -1 31 60 0001 9999 99999999999999999999 1e999 1/0 29.02. 31/12/9999 1/1/0001 24:00 ² ٣ ½ İ ß 猫 🙂
    ago last next before after since until between to of per not first half week weeks month years quarter weekend
    hundred million dozen point OR NEAR from: in: * " “ ( ) [1] [0] [999] ** ` # | - \\ < & % € $ k""".split()  # noqa: SIM905


def seeds() -> list[str]:
    tasks = (ROOT / "benchmarks/tasks/starter/tasks.jsonl").read_text("utf-8").splitlines()
    said = [line.partition(": ")[2] for line in example.PATHS[0].read_text("utf-8").splitlines()]
    return [*(turn["content"] for task in tasks for turn in json.loads(task)["messages"]), *filter(None, said[:60])]


class Targets:
    def __init__(self, home: str) -> None:
        self._home, self._assistant = home, Assistant(home)
        self._assistant.import_paths(example.PATHS)

    def dates(self, text: str) -> None:
        for mention in find_windows(text, TODAY, date(2024, 1, 1), TODAY):
            assert 0 <= mention.start < mention.end <= len(text)
        find_weekdays(text)
        relative_days(text, TODAY)

    def numbers(self, text: str) -> None:
        for number in find_all_numbers(text):
            assert 0 <= number.start < number.end <= len(text)
            assert all(reading.is_finite() for reading in number.readings)

    def search(self, text: str) -> None:
        with suppress(QeraError):
            self._assistant.search.hits(text, typing=len(text) % 2 == 0)

    def question(self, text: str) -> None:
        self._ask(text, "The compost comes on Saturday.")

    def answer(self, text: str) -> None:
        self._ask(random.Random(text).choice([example.QUESTION, "List what Nadia bought, in under 40 words."]), text)

    def _ask(self, question: str, said: str) -> None:
        from erratic_model import Erratic

        dice = random.Random(zlib.crc32((question + said).encode()))
        with (
            Assistant(self._home, Erratic(dice, [said], dice.choice([3000, 32_000]))) as assistant,
            suppress(QeraError),
        ):
            answer = assistant.ask(question, today=TODAY)
            for each in answer.evidence:
                assert each.quote in assistant.library.get([each.record_id])[0].text
            if any(each.status == "met" and each.kind == "lookup" for each in answer.requirements):
                assert not (answer.doubtful or answer.unsupported)
            assert answer.conversation is not None
            for format in export.FORMATS:
                export.render(export.read_document(assistant.library, answer.conversation), format).encode()


def main() -> None:
    options = fuzzing.arguments(__doc__, ["dates", "numbers", "search", "question", "answer"]).parse_args()
    sys.path.insert(0, str(ROOT / "tests"))
    campaign, texts = fuzzing.Campaign(options.work, options.target), seeds()
    known = [word for text in texts for word in text.split()]
    for number, text in enumerate(texts):
        (campaign.corpus / f"seed-{number}").write_text(text, "utf-8")

    def mutate(data: bytes, longest: int, seed: int) -> bytes:
        chance, words = random.Random(seed), data.decode(errors="ignore").split(" ")
        way, at = chance.random(), chance.randrange(len(words))
        if way < 0.2:
            return bytes(atheris.Mutate(data or b" ", longest))
        new = [chance.choice(ODD_WORDS if way < 0.7 else known)] * chance.choice([0, 1, 1, 1, 1])
        words[at : at + chance.choice([0, 1])] = words[at : at + 2] * 100 if way > 0.998 else new
        return " ".join(words).encode()[:longest]

    def target(data: bytes) -> str:
        read(data.decode(errors="ignore"))
        return str(options.target)

    read = getattr(Targets(tempfile.mkdtemp(dir=options.work)), options.target)
    campaign.fuzz(target, mutate, LONGEST_INPUT, options.seconds)


if __name__ == "__main__":
    main()
