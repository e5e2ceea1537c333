"""What the fuzzers share. They need Linux and `pip install atheris`.

A fault is any exception that the target lets through, 5 CPU seconds on one input, or 4 GB of memory. The first input
for each is saved in WORK/faults.
"""

import argparse
import os
import resource
import signal
import sys
import time
import traceback
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NoReturn

import atheris

Target = Callable[[bytes], str]
"""Runs an input, and says what it was taken for."""


class Hang(BaseException):
    pass


def arguments(description: str | None, targets: Iterable[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("target", choices=list(targets))
    parser.add_argument("work", type=Path, help="keeps the inputs that reached new code, for the next run")
    parser.add_argument("--seconds", type=int, default=180, help="of CPU time")
    return parser


class Campaign:
    def __init__(self, work: Path, name: str) -> None:
        self.corpus, self._kept = work / name, work / "faults"
        for folder in (self.corpus, self._kept):
            folder.mkdir(parents=True, exist_ok=True)
        self._runs, self._seconds, self._faults = Counter[str](), defaultdict[str, float](float), set[str]()
        signal.signal(signal.SIGVTALRM, _hang)
        resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))

    def attempt(self, target: Target, data: bytes) -> str:
        taken_for, began = "a fault", _cpu_seconds()
        signal.setitimer(signal.ITIMER_VIRTUAL, 5)
        try:
            taken_for = target(data)
        except (Exception, Hang) as error:
            frames = traceback.extract_tb(error.__traceback__)
            frame = [frames[-1], *(frame for frame in frames if "qera_desktop" in frame.filename)][-1]
            if (fault := f"{type(error).__name__}-{Path(frame.filename).stem}-{frame.lineno}") not in self._faults:
                self._faults.add(fault)
                (self._kept / fault).write_bytes(data)
                print(f"{fault}: {str(error)[:200]!a} in {frame.line}", flush=True)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        self._runs[taken_for] += 1
        self._seconds[taken_for] += _cpu_seconds() - began
        return taken_for

    def fuzz(self, target: Target, mutate: Callable[[bytes, int, int], bytes], longest: int, seconds: int) -> None:
        self._runs.clear()
        self._seconds.clear()
        end = _cpu_seconds() + seconds

        def one(data: bytes) -> None:
            self.attempt(target, data)
            if _cpu_seconds() > end:
                self.finish()

        flags = [f"-max_len={longest}", f"-artifact_prefix={self._kept}/", "-verbosity=0", "-reload=0"]
        atheris.Setup([sys.argv[0], str(self.corpus), *flags], one, custom_mutator=mutate)
        atheris.Fuzz()

    def finish(self) -> NoReturn:
        for taken_for, runs in self._runs.most_common():
            print(f"| {taken_for} | {runs:,} runs | {self._seconds[taken_for]:.1f} CPU seconds |")
        print(f"Faults: {len(self._faults)}", flush=True)
        # libFuzzer would take an ordinary exit for a crash.
        os._exit(bool(self._faults))


def _cpu_seconds() -> float:
    """With those of the processes that read workbooks."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def _hang(*_: object) -> None:
    raise Hang
