"""Times the window's source view and search box on generated libraries of several sizes.

    python benchmarks/window_speed.py [--records 10000 1000000] [--keep FOLDER]

Each library has a chat and a log of that many records. "Wait" runs from the action until all that it asked for is
drawn. "Stall" is the longest that the window's thread went without handling an event meanwhile.
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median

from import_speed import write_csv, write_whatsapp
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from qera_desktop.assistant import Assistant
from qera_desktop.library.browsing import Order, Selection
from qera_desktop.ui.reader.places import Around, Glance, Listing
from qera_desktop.ui.theme import follow_system_theme
from qera_desktop.ui.window import Window

Action = Callable[[], object]
REPEATS = 9


def fill(assistant: Assistant, count: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name, write in (("chat.txt", write_whatsapp), ("spending.csv", write_csv)):
            with (path := Path(folder, name)).open("w", encoding="utf-8") as out:
                write(out, count)
            assistant.import_paths([path])


def measure(window: Window, action: Action) -> tuple[float, float, float]:
    """The wait, the CPU time of all threads and the longest stall, in milliseconds."""
    loop, timer = QEventLoop(), QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    ticks, cpu = [time.perf_counter()], time.process_time()

    def tick() -> None:
        if not window.work.busy and not window.search.searching:
            window.repaint()
            if not window.work.busy:
                loop.quit()
        ticks.append(time.perf_counter())

    timer.timeout.connect(tick)
    timer.start()
    action()
    loop.exec()
    stall = max(later - earlier for earlier, later in pairwise(ticks))
    return 1000 * (ticks[-1] - ticks[0]), 1000 * (time.process_time() - cpu), 1000 * stall


def steps(window: Window, assistant: Assistant) -> Iterator[tuple[str, Iterable[Action]]]:
    reader, shares = window.reader, [(at + 0.5) / REPEATS for at in range(REPEATS)]

    def drag(share: float) -> None:
        bar = getattr(reader.view, "table", reader.view).verticalScrollBar()
        bar.setValue(int(bar.maximum() * share))

    for source in assistant.library.sources():
        kind, whole = "log" if source.columns else "chat", Selection(source.id)
        quoted = [assistant.library.page(source.id, int(source.records * share), 1)[0] for share in shares]
        yield f"{kind}: overview with its charts", [partial(reader.open, Glance(source.id))]
        yield f"{kind}: open a quote", [partial(reader.open, Around(each.id, ((0, 3),))) for each in quoted]
        yield f"{kind}: drag the scroll bar", [partial(drag, share * 0.95) for share in shares]
        yield f"{kind}: go to a date", [partial(reader.open, Listing(whole, day=date(2018, 1, 30)))]
        if not source.columns:
            yield "chat: one person", [partial(reader.open, Listing(Selection(source.id, person="Maya Lind")))]
        for column in source.columns[-2:]:
            yield f"log: sort by {column.type}", [partial(reader.open, Listing(whole, Order(column)))]
    yield "search, with the pause after a key", [partial(window.search.box.setText, t) for t in ("din", "coffee to")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--records", type=int, nargs="+", default=[10_000, 1_000_000])
    parser.add_argument("--keep", type=Path, help="keeps the libraries here, for the next run")
    options = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app = QApplication([])
    follow_system_theme(app)
    sys.setswitchinterval(0.0005)  # As the app does.
    print("| Records | Step | Median wait, ms | Median CPU, ms | Longest stall, ms |\n|---|---|---|---|---|")
    for count in options.records:
        with (
            tempfile.TemporaryDirectory() as scratch,
            Assistant(Path(options.keep or scratch, str(count))) as assistant,
        ):
            if not assistant.library.sources():
                fill(assistant, count)
            window = Window(assistant)
            measure(window, window.show)
            for name, actions in steps(window, assistant):
                waits, cpus, stalls = zip(*(measure(window, action) for action in actions), strict=True)
                print(
                    f"| {count:,} | {name} | {median(waits):.0f} | {median(cpus):.0f} | {max(stalls):.0f} |", flush=True
                )
            window.close()
            window.work.join()


if __name__ == "__main__":
    main()
