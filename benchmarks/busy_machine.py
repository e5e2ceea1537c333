"""Times `qera demo` on an idle machine and with one core kept busy, with our thread spin and with OpenMP's own."""

import argparse
import os
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from statistics import median
from tempfile import TemporaryDirectory

_SPINS = {"ours": {}, "OpenMP's own": {"GOMP_SPINCOUNT": "300000"}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a GGUF file")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    seconds: dict[tuple[str, bool], list[float]] = defaultdict(list)
    for _ in range(options.runs):
        for name, spin in _SPINS.items():
            for busy in (False, True):
                with _one_core_busy() if busy else nullcontext():
                    seconds[name, busy].append(_answer(options.model, spin))
    for name in _SPINS:
        idle, loaded = median(seconds[name, False]), median(seconds[name, True])
        print(f"{name}: {idle:.1f} s idle, {loaded:.1f} s with one core busy, {loaded / idle:.2f} times as long")


@contextmanager
def _one_core_busy() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as process:
        try:
            yield
        finally:
            process.kill()


def _answer(model: str, variables: dict[str, str]) -> float:
    with TemporaryDirectory() as home:
        began = time.perf_counter()
        command = [sys.executable, "-m", "qera_desktop", "demo", "--model", model]
        subprocess.run(command, env=os.environ | variables | {"QERA_HOME": home}, capture_output=True, check=True)
        return time.perf_counter() - began


if __name__ == "__main__":
    main()
