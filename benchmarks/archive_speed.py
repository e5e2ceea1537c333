"""Times whole answers over a generated chat of 10,000 messages and of 1,000,000.

    python benchmarks/archive_speed.py [--model tiny] [--records 10000 1000000]

The same few messages are planted in each. A first question, which is not timed, loads the model.
"""

import argparse
import io
import tempfile
import time
from pathlib import Path

from import_speed import write_whatsapp

from qera_desktop import Assistant
from qera_desktop.engine.models.installed import InstalledModels
from qera_desktop.folders import models_folder

PLANTED = [
    "The padlock code for the boathouse is 4471",
    "I'll bring the life jackets",
    "The owner changed the padlock code, it's 9038 now",
    "I'll bring paddles",
]
QUESTIONS = {
    "lookup": "What is the padlock code for the boathouse?",
    "list": "Who is bringing what?",
    "count": "How many messages did Priya send?",
}


def chat(count: int) -> str:
    write_whatsapp(out := io.StringIO(), count)
    lines = out.getvalue().splitlines()
    for number, text in enumerate(PLANTED, 1):
        at = count * number // (len(PLANTED) + 1)
        while " - " not in lines[at]:
            at += 1
        lines[at] = f"{lines[at].partition(': ')[0]}: {text}"
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model")
    parser.add_argument("--records", type=int, nargs="+", default=[10_000, 1_000_000])
    options = parser.parse_args()
    model = InstalledModels(models_folder()).find(options.model)
    print("| Records | Question | Seconds | Of which gathering | Read | Answer |\n|---|---|---|---|---|---|")
    for count in options.records:
        with tempfile.TemporaryDirectory() as home, Assistant(home, model) as assistant:
            Path(home, "chat.txt").write_text(chat(count), encoding="utf-8")
            assistant.import_paths([Path(home, "chat.txt")])
            assistant.ask("How many messages are there?")
            for kind, question in QUESTIONS.items():
                began = time.perf_counter()
                answer = assistant.ask(question)
                seconds = time.perf_counter() - began
                gathering = sum(stage.seconds for stage in answer.stages if stage.name == "gather")
                cells = f"{count:,} | {kind} | {seconds:.1f} | {gathering:.1f} | {answer.coverage.read}"
                print(f"| {cells} | {answer.answer[:60]!r} |", flush=True)


if __name__ == "__main__":
    main()
