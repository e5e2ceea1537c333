"""Times the window while it opens a long conversation, streams long answers and takes 200 questions.

    python benchmarks/conversation_speed.py [--questions 200]

No model runs: made-up answers arrive faster than any model writes. A stall is the longest time between two turns of
the event loop, by the clock and in the window thread's own processor time.
"""

import argparse
import gc
import tempfile
import time

import msgspec
import psutil
from msgspec.structs import replace
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from qera_desktop import example
from qera_desktop.assistant import Assistant
from qera_desktop.library.tallies import run_query
from qera_desktop.library.tallies.query import Key, Query
from qera_desktop.pipeline.results import Answer, Coverage, Drafting, Evidence, Need, Repair, Requirement, Updated
from qera_desktop.records import Scope
from qera_desktop.ui.theme import follow_system_theme
from qera_desktop.ui.window import Window

SENTENCE = "The **shed key** is with Nadia until the water rota changes in June"
LONG_ANSWERS = {
    "paragraphs": "\n\n".join(" ".join(f"{SENTENCE} [{n + 1}]." for n in range(6)) for _ in range(24)),
    "list": "\n".join(f"- {SENTENCE} [{n % 8 + 1}]" for n in range(144)),
    "table": "| Who | What | Hours |\n|---|---|--:|\n"
    + "\n".join(f"| Nadia | {SENTENCE} [{n % 8 + 1}] | {n} |" for n in range(125)),
}


class Replaying(Assistant):
    """Sends `events`, then saves `reply` as the answer."""

    events, reply = (), None

    def ask(self, question, *, scope, conversation=None, on_event=None, **options):
        for event in self.events:
            on_event(event)
            time.sleep(0.01)
        answer = replace(self.reply, question=question)
        saved = self.conversations.add(
            conversation, question, scope, scope.sources, msgspec.json.encode(answer).decode()
        )
        return replace(answer, conversation=saved)


def rich_answer(library, quotes):
    records = [record for record in library.records() if record.sender]
    evidence = tuple(
        Evidence(
            number=at + 1,
            need=1,
            record_id=(record := records[at % len(records)]).id,
            source_id=record.source,
            source="Allotment",
            sender=record.sender,
            time=record.time,
            quote=record.text,
            start=0,
            end=len(record.text),
        )
        for at in range(quotes)
    )
    text = "\n".join(f"- {SENTENCE} [{number}]" for number in range(1, 9))
    return Answer(
        question="",
        mode="full",
        model="made-up",
        answer=text,
        draft=text,
        checked=True,
        notices=("The list may be incomplete.",),
        requirements=tuple(Requirement(id=id, words=SENTENCE, kind="list", status="met") for id in range(3)),
        needs=(Need(id=1, kind="enumerate", question="Who has the key?", serves=(1,)),),
        evidence=evidence,
        tallies=(run_query(library, Scope(), Query("count", group=Key("sender"))),),
        repairs=(Repair(before=SENTENCE, after=f"{SENTENCE} 2026", accepted=True, reason="It names the year."),) * 2,
        coverage=Coverage(310, 88204, "gathered", seconds_for_the_rest=1500),
    )


def watched(window, act, linger=0.3):
    """Runs the event loop through `act` and the work that it starts. Gives the longest stall by both clocks, in ms."""
    loop, timer = QEventLoop(), QTimer(interval=1)
    ticks, quiet_from = [(time.perf_counter(), time.thread_time())], [time.perf_counter()]

    def tick():
        ticks.append((now := time.perf_counter(), time.thread_time()))
        if window.work.busy or len(ticks) < 3:
            quiet_from[0] = now
        elif now - quiet_from[0] > linger:
            loop.quit()

    timer.timeout.connect(tick)
    QTimer.singleShot(0, act)
    timer.start()
    loop.exec()
    timer.stop()
    return [1000 * max(ticks[at][clock] - ticks[at - 1][clock] for at in range(1, len(ticks))) for clock in (0, 1)]


def report(name, stalls):
    print(f"{name:<46} longest stall {stalls[0]:4.0f} ms, {stalls[1]:4.0f} ms of processor time", flush=True)


def measure(assistant, window, questions):
    chat, rich = window.chat, rich_answer(assistant.library, 8)
    scope, conversation = window.sources.scope, None
    assistant.reply = rich
    for number in range(200):
        conversation = assistant.ask(f"Question {number}?", scope=scope, conversation=conversation).conversation
    report("Open a conversation of 200 answers", watched(window, lambda: chat.open(conversation)))
    report("Open it again, at its third answer", watched(window, lambda: chat.open(conversation, 2)))
    report("Select another answer", watched(window, lambda: chat.transcript.step(1)))
    report("Open it again, at its end", watched(window, lambda: chat.open(conversation)))
    for shape, text in LONG_ANSWERS.items():
        assistant.events = [Updated(replace(rich, answer="", draft=""))]
        assistant.events += [Drafting(text[:end]) for end in range(0, len(text), len(text) // 200)]
        assistant.reply = replace(rich, answer=text)
        report(f"Stream a 2,000-word answer: {shape}", watched(window, lambda: chat.ask("A long one?")))
    report("Open the conversation that ends in those three", watched(window, lambda: chat.open(conversation)))
    found = assistant.reply = rich_answer(assistant.library, 300)
    assistant.events = [
        Updated(replace(found, answer="", draft="", evidence=found.evidence[:n])) for n in range(0, 300, 5)
    ]
    report("Show 300 findings as they come", watched(window, lambda: chat.ask("All of them?"), 2))

    assistant.events, assistant.reply = (), rich
    watched(window, lambda: chat.open(None))
    for number in range(1, questions + 1):
        assistant.reply = replace(rich, evidence=tuple(replace(each, end=number) for each in rich.evidence))
        watched(window, lambda number=number: chat.ask(f"Question {number}?"), 0.02)
        if number % 50 == 0:
            gc.collect()
            print(f"Memory after {number} questions: {psutil.Process().memory_info().rss / 1e6:.0f} MB", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=200)
    questions = parser.parse_args().questions
    app = QApplication([])
    follow_system_theme(app)
    with tempfile.TemporaryDirectory() as home, Replaying(home) as assistant:
        assistant.change_settings(read_ahead=False)
        assistant.import_paths(example.PATHS)
        window = Window(assistant)
        watched(window, window.show)
        measure(assistant, window, questions)
        window.close()
        window.work.join()


if __name__ == "__main__":
    main()
