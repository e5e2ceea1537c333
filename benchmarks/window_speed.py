"""Times what a user waits for, apart from the model, on generated libraries of several sizes.

    python benchmarks/window_speed.py [--records 10000 1000000] [--keep FOLDER] [--model FILE] [--only start asking]

Each library has a chat and a log of that many records. "Wait" runs from the action until all that it asked for is
drawn. "Stall" is the longest that the window's thread went without handling an event meanwhile, by the clock and in
that thread's own processor time. With --model, real questions are asked too.
"""

import argparse
import gc
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Any

import psutil
from import_speed import write_csv, write_whatsapp
from msgspec.structs import replace
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication
from window_answers import LONG_ANSWERS, Replaying, rich_answer

from qera_desktop.library.browse.listing import Order, Selection
from qera_desktop.pipeline.results import Drafting, Updated
from qera_desktop.records import Scope
from qera_desktop.ui.shell.menus import add_menus
from qera_desktop.ui.shell.window import Window

Action = Callable[[], object]
Steps = Iterator[tuple[str, Iterable[Action]]]
REPEATS = 9
QUIET_SECONDS = 0.15
"""The window lays some things out after their work has ended."""


def write(path: Path, writer: Callable[..., None], count: int) -> Path:
    with path.open("w", encoding="utf-8") as out:
        writer(out, count)
    return path


def measure(window: Window, action: Action, quiet: float = QUIET_SECONDS) -> tuple[float, float, float]:
    """The wait and the longest stall by both clocks, in milliseconds."""
    loop, timer = QEventLoop(), QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    ticks, drawn = [(time.perf_counter(), time.thread_time())], list[float]()

    def tick() -> None:
        if window.work.busy or ("search" in vars(window) and window.search.searching):
            drawn.clear()
        elif not drawn:
            window.repaint()
            drawn.append(time.perf_counter())
        elif time.perf_counter() - drawn[0] > quiet:
            loop.quit()
        ticks.append((time.perf_counter(), time.thread_time()))

    timer.timeout.connect(tick)
    timer.start()
    action()
    loop.exec()
    timer.stop()
    stall, own = (max(later[clock] - earlier[clock] for earlier, later in pairwise(ticks)) for clock in (0, 1))
    return 1000 * (drawn[0] - ticks[0][0]), 1000 * stall, 1000 * own


def time_starts(homes: dict[int, Path]) -> None:
    """In turns, so that all meet the same machine. The first round only fills the caches."""
    probe = str(Path(__file__).with_name("window_start.py"))
    runs = {"A bare PySide6 window": ([probe, "bare"], "")}
    runs |= {f"A usable window, {count:,} records": ([probe, "qera"], str(home)) for count, home in homes.items()}
    runs["`qera --help`"] = ["-m", "qera_desktop", "--help"], ""
    waits: dict[str, list[tuple[float, float]]] = {name: [] for name in runs}
    with tempfile.TemporaryDirectory() as compiled:
        # An installed package has its bytecode, whatever this shell says about writing any.
        caching = {
            "PYTHONDONTWRITEBYTECODE": "",
            "PYTHONPYCACHEPREFIX": os.environ.get("PYTHONPYCACHEPREFIX", compiled),
        }
        for _ in range(REPEATS + 1):
            for name, (arguments, home) in runs.items():
                environment = os.environ | caching | {"QERA_HOME": home}
                began, used = time.time(), sum(os.times()[2:4])
                run = subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, check=True)
                ended, cpu = time.time(), sum(os.times()[2:4]) - used
                if probe in arguments:
                    ended, cpu = map(float, run.stdout.split())
                waits[name].append((1000 * (ended - began), 1000 * cpu))
    medians = {name: [median(each) for each in zip(*times[1:], strict=True)] for name, times in waits.items()}
    bare = next(iter(medians.values()))[0]
    print("| Start | Median wait, ms | Against the bare window | CPU of its main thread, ms |\n|---|---|---|---|")
    for name, (wait, cpu) in medians.items():
        print(f"| {name} | {wait:.0f} | {wait / bare:.1f}x | {cpu:.0f} |", flush=True)
    print()


def browsing(window: Window, assistant: Replaying) -> Steps:
    sources, shares = assistant.library.sources(), [(at + 0.5) / REPEATS for at in range(REPEATS)]
    yield "Tick a source", [partial(window.sources.list.toggled.emit, sources[0].id)] * 10
    yield "The first source that is opened", [partial(window.sources.list.opened.emit, sources[0].id)]
    from qera_desktop.ui.pages.reader.locations import ListLocation

    reader = window.reader

    def drag(share: float) -> None:
        view: Any = getattr(reader.view, "table", reader.view)
        bar = view.verticalScrollBar()
        bar.setValue(int(bar.maximum() * share))

    for source in reversed(sources):
        kind, whole = "Log" if source.columns else "Chat", Selection(source.id)
        quoted = [assistant.library.page(source.id, int(source.records * share), 1)[0] for share in shares]
        yield f"{kind}: overview with its charts", [partial(reader.open_overview, source.id)]
        yield f"{kind}: open a quote", [partial(reader.open_record, each.id, ((0, 3),)) for each in quoted]
        yield f"{kind}: drag the scroll bar", [partial(drag, share * 0.95) for share in shares]
        yield f"{kind}: go to a date", [partial(reader.open, ListLocation(whole, day=date(2018, 1, 30)))]
        if not source.columns:
            yield "Chat: one person", [partial(reader.open, ListLocation(Selection(source.id, person="Maya Lind")))]
        for column in source.columns[-2:]:
            yield f"Log: sort by {column.type}", [partial(reader.open, ListLocation(whole, Order(column)))]
    tally = rich_answer(assistant.library, 0).tallies[0]
    yield "The rows behind a count of all", [partial(reader.open_tally, tally, None)]
    yield "Search, with the pause after a key", [partial(window.sidebar.box.setText, t) for t in ("din", "coffee to")]
    yield "The people and the models", [window.show_people, window.show_models]
    yield "Back to the conversation", [window.focus_question]


def conversing(window: Window, assistant: Replaying) -> Steps:
    chat, scope, conversation = window.chat, window.sources.scope, None
    assistant.events, assistant.reply = (), (rich := rich_answer(assistant.library, 8))
    for number in range(200):
        conversation = assistant.ask(f"Question {number}?", scope=scope, conversation=conversation).conversation
    yield "Open a conversation of 200 answers", [partial(chat.open, conversation, at) for at in (None, 2, None)]
    yield "Select another answer", [partial(chat.transcript.step, -1)] * 3
    yield "Change the text size", [partial(window.preferences.change, zoom=zoom) for zoom in (110, 100)]
    for shape, text in LONG_ANSWERS.items():
        drafts = (Drafting(text[:end]) for end in range(0, len(text), len(text) // 200))
        assistant.events = [Updated(replace(rich, answer="", draft="")), *drafts]
        assistant.reply = replace(rich, answer=text)
        yield f"Stream 2,000 words in 2 seconds: {shape}", [partial(chat.ask, "A long one?")]
    yield "Open the conversation that ends in those three", [partial(chat.open, conversation)]
    found = assistant.reply = rich_answer(assistant.library, 300)
    assistant.events = [
        Updated(replace(found, answer="", draft="", evidence=found.evidence[:n])) for n in range(0, 300, 5)
    ]
    yield "Show 300 findings as they come", [partial(chat.ask, "All of them?")]


def asking(window: Window, assistant: Replaying) -> Steps:
    """The whole pipeline, with the model, runs beside the window."""
    assistant.reply = None
    window.sources.set_scope(Scope((assistant.library.sources()[0].id,)))
    for kind, question in (("count", "Who sent the most messages?"), ("search", "What did Maya say about coffee?")):
        window.chat.open(None)
        yield f"A real question: a {kind}", [partial(window.chat.ask, question)]
        assert window.chat.transcript.saved


def follow_memory(window: Window, assistant: Replaying) -> None:
    rich, used = rich_answer(assistant.library, 8), []
    assistant.events = ()
    window.new_conversation()
    for number in range(1, 201):
        assistant.reply = replace(rich, evidence=tuple(replace(each, end=number) for each in rich.evidence))
        measure(window, partial(window.chat.ask, f"Question {number}?"), 0.02)
        if number % 50 == 0:
            gc.collect()
            used.append(f"{psutil.Process().memory_info().rss / 1e6:.0f}")
    print(f"\nMemory after 50, 100, 150 and 200 questions: {', '.join(used)} MB")


def open_window(assistant: Replaying) -> Window:
    assistant.change_settings(read_ahead=False, reading_minutes=0.25, snapshot_gigabytes=0)
    window = Window(assistant)
    add_menus(window)
    measure(window, window.show)
    gc.freeze()  # As the app does.
    return window


def close_window(window: Window, assistant: Replaying) -> None:
    """Leaves a kept library as it was."""
    window.work.join()
    window.hide()
    for each in assistant.conversations.all():
        assistant.conversations.delete(each.id)


def report(window: Window, count: int, name: str, actions: Iterable[Action]) -> None:
    waits, stalls, own = zip(*(measure(window, action) for action in actions), strict=True)
    print(f"| {count:,} | {name} | {median(waits):.0f} | {max(stalls):.0f} | {max(own):.0f} |", flush=True)


def main() -> None:
    groups = {"browsing": browsing, "conversing": conversing, "asking": asking}
    parts = [*groups, "memory", "start"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--records", type=int, nargs="+", default=[10_000, 1_000_000])
    parser.add_argument("--keep", type=Path, help="keeps the libraries here for the next run, which then imports none")
    parser.add_argument("--model", type=Path, help="a GGUF file")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ["QT_LOGGING_RULES"] = "default.warning=false"
    _app = QApplication([])
    sys.setswitchinterval(0.0005)  # As the app does.
    wanted = [steps for name, steps in groups.items() if name in options.only and (options.model or name != "asking")]
    with tempfile.TemporaryDirectory() as scratch:
        homes = {count: Path(options.keep or scratch, str(count)) for count in options.records}
        print("| Records | Step | Median wait, ms | Longest stall, ms | Its own CPU, ms |\n|---|---|---|---|---|")
        for count, home in homes.items():
            with Replaying(home, options.model) as assistant:
                window = open_window(assistant)
                if not assistant.library.sources():
                    for name, writer in (("chat.txt", write_whatsapp), ("spending.csv", write_csv)):
                        path = write(Path(scratch, name), writer, count)
                        report(window, count, f"Import {name}", [partial(window.receive_paths, [path])])
                for steps in wanted:
                    for name, actions in steps(window, assistant):
                        report(window, count, name, actions)
                if "memory" in options.only and count == options.records[-1]:
                    follow_memory(window, assistant)
                close_window(window, assistant)
        print()
        if "start" in options.only:
            time_starts(homes)


if __name__ == "__main__":
    main()
