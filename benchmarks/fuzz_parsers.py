"""Fuzzes the importers, guided by coverage. Needs Linux and `pip install atheris`.

    python benchmarks/fuzz_parsers.py FAMILY WORK [--seconds 120] [--seeds FOLDER...]

Readers run without a database. With `--import`, what the fuzzer has kept in WORK goes through a real import instead.
A fault is anything other than records or a QeraError: another exception, 5 CPU seconds on one input, or 4 GB of
memory. The first input for each is saved in WORK/faults. An input is a file's path, a line end, and its content.
"""

import argparse
import io
import json
import os
import random
import resource
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any

import atheris

with atheris.instrument_imports(include=["qera_desktop.importers"]):
    from qera_desktop.errors import QeraError
    from qera_desktop.importers import import_paths, registry
    from qera_desktop.importers.files import File, Folder, Meter
    from qera_desktop.importers.job import Job, Options
    from qera_desktop.importers.unpacking import Unpacker
    from qera_desktop.importers.zips import READ_ERRORS
    from qera_desktop.library import Library

    for place in range(len(registry.FORMATS)):
        registry.load(place)

TESTS = Path(__file__).parent.parent / "tests"
FAMILIES = {
    "json-chats": "telegram slack discord discord_package messenger google_chat chatgpt claude reddit",
    "pages": "telegram_html messenger_html google_activity",
    "text-chats": "imessage_text sigtop signal_export transcript zoom_chat irc",
    "whatsapp": "whatsapp",
    "mail": "mail",
    "xml": "sms apple_health",
    "calendars": "calendars",
    "logs": "git_log text_log notes",
    "json-lists": "json_lists spotify",
    "tables": "delimited",
    "binary": "zip imessage",
}
LONGEST_INPUT = 24_000
ODD_VALUES: list[object] = [
    None,
    "",
    "x",
    -1,
    0,
    1e30,
    True,
    [],
    [1],
    [[]],
    [{}],
    {},
    {"a": 1},
    "\ud83d",
    10**30,
    float("nan"),
]
ODD_TEXTS = b"0 00 -1 9999 0001 99999999999999999999 1e999 1e99999999 nan inf \xc2\xb2 \xd9\xa3 +2400 \0".split()


class Hang(BaseException):
    pass


def seed_exports(folders: list[Path]) -> Iterator[dict[str, bytes]]:
    """Each chat sample is a folder whose files need each other. Any other seed stands alone."""
    sys.path.insert(0, str(TESTS))
    from log_samples import SAMPLES

    yield from ({name: text.encode()} for name, text in SAMPLES.items())
    for export in sorted((TESTS / "importers/chats/samples").iterdir()):
        yield {str(path.relative_to(export.parent)): path.read_bytes() for path in export.rglob("*") if path.is_file()}
    for folder in (TESTS / "importers/framework/reported", *folders):
        yield from ({path.name: path.read_bytes()} for path in sorted(folder.rglob("*")) if path.is_file())


class Fuzzer:
    def __init__(self, work: Path, exports: list[dict[str, bytes]]) -> None:
        self.work, self.meter = work, Meter(Event(), work, None)
        self.neighbours = {name: export for export in exports if len(export) > 1 for name in export}
        self.runs: Counter[str] = Counter()
        self.seconds: Counter[str] = Counter()
        self.faults: Counter[str] = Counter()
        self.format = ""
        self.formats: list[str] = []
        """An input that has turned into any other format is only recognised."""

    def files(self, data: bytes) -> dict[str, bytes]:
        line, _, content = data.partition(b"\n")
        name = line.decode(errors="replace").replace("\0", "")
        if name in self.neighbours:
            return self.neighbours[name] | {name: content}
        return {name.rpartition("/")[2][-60:].lstrip(".") or "file": content}

    def read(self, data: bytes) -> None:
        with ExitStack() as open_files, suppress(QeraError, RecursionError, *READ_ERRORS):
            groups: dict[tuple[int, Any], list[File]] = {}
            for file in self.tree(self.files(data), open_files).walk():
                if file.head.strip() and (found := registry.recognise(file)):
                    groups.setdefault(found, []).append(file)
            claimed: dict[File, str | None] = {}
            for (place, _), files in sorted(groups.items(), key=lambda group: group[0][0]):
                self.format = self.format or registry.FORMATS[place].rpartition(".")[2]
                if files[0] not in claimed and (self.format in self.formats or not self.formats):
                    for source in registry.load(place).read(files, Job(Options(), claimed)):
                        assert all(isinstance(record.text, str) for record in source.records)
                        assert isinstance(source.name, str)

    def tree(self, files: dict[str, bytes], open_files: ExitStack) -> Folder:
        root = Folder()
        for path, content in files.items():
            if content.startswith(b"PK") and len(files) == 1:
                self.format = "zip"
                (self.work / "input.zip").write_bytes(content)
                return Unpacker(self.meter, open_files).tree(self.work / "input.zip")
            *steps, name = path.split("/")
            folder = root
            for step in steps:
                folder = folder.folders.get(step) or Folder(step, folder)
            File(name, folder, len(content), partial(io.BytesIO, content), self.meter)
        return root

    def import_for_real(self, data: bytes) -> None:
        self.format = "import"
        with tempfile.TemporaryDirectory(dir=self.work) as home, closing(Library(Path(home, "library.db"))) as library:
            for name, content in self.files(data).items():
                Path(home, "in", name).parent.mkdir(parents=True, exist_ok=True)
                Path(home, "in", name).write_bytes(content)
            report = import_paths(library, Path(home, "in").iterdir())
            assert len(list(library.records())) == sum(imported.added for imported in report.imported)
            assert report.imported or report.failed
            assert not (bugs := [failure for failure in report.failed if "fault in QERA" in failure.reason]), bugs

    def attempt(self, run: Callable[[bytes], None], data: bytes) -> None:
        self.format, began = "", time.process_time()
        signal.setitimer(signal.ITIMER_VIRTUAL, 5)
        try:
            run(data)
        except (Exception, Hang) as error:
            frames = traceback.extract_tb(error.__traceback__)
            frame = [frames[0], *(frame for frame in frames if "qera_desktop" in frame.filename)][-1]
            fault = f"{type(error).__name__}-{Path(frame.filename).stem}-{frame.lineno}"
            if not self.faults[fault]:
                (self.work / "faults" / fault).write_bytes(data)
                print(f"{fault}: {str(error)[:200]!a} in {frame.line}", flush=True)
            self.faults[fault] += 1
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        self.runs[self.format or "unrecognised"] += 1
        self.seconds[self.format or "unrecognised"] += time.process_time() - began  # type: ignore[assignment]

    def finish(self) -> None:
        for format, runs in self.runs.most_common():
            print(f"| {format} | {runs:,} runs | {self.seconds[format]:.1f} CPU seconds |")
        print(f"Faults: {len(self.faults)}", flush=True)
        # libFuzzer would take an ordinary exit for a crash.
        os._exit(bool(self.faults))


def mutate(data: bytes, longest: int, seed: int) -> bytes:
    """Changes of single bytes alone seldom keep JSON whole, or make the long runs that slow a pattern down."""
    chance = random.Random(seed)
    name, _, content = data.partition(b"\n")
    way, at = chance.random(), chance.randint(0, len(content))
    if way < 0.5 and content.startswith((b"{", b"[")):
        with suppress(ValueError, RecursionError):
            return (name + b"\n" + json.dumps(with_odd_value(json.loads(content), chance)).encode())[:longest]
    if way < 0.02:
        piece = content[at : at + chance.choice([1, 1, 2, 3, 8, 30])]
        content = content[:at] + piece * (chance.choice([50, 5000]) // max(1, len(piece))) + content[at:]
    elif way < 0.25:
        content = content[:at] + chance.choice(ODD_TEXTS) + content[at + chance.choice([0, 1, 2, 4]) :]
    elif way < 0.97:
        # A change to a short stretch leaves the format recognisable more often than one to the whole.
        end = at + chance.choice([4, 20, 100, len(content)])
        content = content[:at] + atheris.Mutate(content[at:end] or b" ", end - at + 40) + content[end:]
    else:
        name = atheris.Mutate(name or b"a", len(name) + 20)
    return (name + b"\n" + content)[:longest]


def with_odd_value(document: Any, chance: random.Random) -> Any:
    def places(value: Any) -> Iterator[tuple[Any, Any]]:
        for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
            yield value, key
            yield from places(value[key])

    holder, key = chance.choice(list(places([document])))
    if chance.random() < 0.15:
        del holder[key]
    else:
        holder[key] = chance.choice(ODD_VALUES)
    return document


def hang(*_: object) -> None:
    raise Hang


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("family", choices=FAMILIES)
    parser.add_argument("work", type=Path)
    parser.add_argument("--seconds", type=int, default=120, help="of CPU time")
    parser.add_argument("--seeds", type=Path, nargs="*", default=[], help="more exports to start from")
    parser.add_argument("--import", dest="for_real", action="store_true")
    options = parser.parse_args()
    corpus, exports = options.work / options.family, list(seed_exports(options.seeds))
    for folder in (corpus, options.work / "faults"):
        folder.mkdir(parents=True, exist_ok=True)
    signal.signal(signal.SIGVTALRM, hang)
    resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
    fuzzer = Fuzzer(options.work, exports)
    if options.for_real:
        for path in sorted(corpus.iterdir()):
            fuzzer.attempt(fuzzer.import_for_real, path.read_bytes())
        fuzzer.finish()
    if not any(corpus.iterdir()):
        for number, (name, content) in enumerate(item for export in exports for item in export.items()):
            if len(data := name.encode() + b"\n" + content) <= LONGEST_INPUT:
                fuzzer.attempt(fuzzer.read, data)
                if fuzzer.format in FAMILIES[options.family].split():
                    (corpus / f"seed-{number}").write_bytes(data)
        fuzzer.runs.clear()
        fuzzer.seconds.clear()
    fuzzer.formats = FAMILIES[options.family].split()
    end = time.process_time() + options.seconds

    def one(data: bytes) -> None:
        fuzzer.attempt(fuzzer.read, data)
        if time.process_time() > end:
            fuzzer.finish()

    flags = [f"-max_len={LONGEST_INPUT}", f"-artifact_prefix={options.work}/faults/", "-verbosity=0", "-reload=0"]
    atheris.Setup([sys.argv[0], str(corpus), *flags], one, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
