"""Fuzzes one importer, guided by coverage. Anything other than records or a QeraError is a fault.

    python benchmarks/fuzz_importers.py FORMAT WORK [--seconds 180] [--seeds FOLDER...]

Readers run without a database. With `--import`, what the fuzzer has kept in WORK goes through a real import instead,
twice, and the second may add nothing. An input is a file's path, a line end, and its content.
"""

import io
import json
import random
import sqlite3
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any

import atheris
import fuzzing

# An instrumented comparison of NumPy arrays leaks memory.
with atheris.instrument_imports(include=["qera_desktop.importers"], exclude=["qera_desktop.importers.xml_streams"]):
    from qera_desktop.errors import QeraError
    from qera_desktop.importers import import_paths, registry
    from qera_desktop.importers.archives.unpack import Unpacker
    from qera_desktop.importers.archives.zips import READ_ERRORS
    from qera_desktop.importers.files import File, Folder, ReadProgress
    from qera_desktop.importers.job import Job, Options
    from qera_desktop.library import Library

    for place in range(len(registry.FORMATS)):
        registry.load(place)

TESTS = Path(__file__).parent.parent / "tests"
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


def short(format: str) -> str:
    return format.rpartition(".")[2]


def seed_exports(folders: list[Path]) -> Iterator[dict[str, bytes]]:
    """Each chat sample is a folder whose files need each other. Any other seed stands alone."""
    sys.path.insert(0, str(TESTS))
    from log_samples import SAMPLES
    from scratch_library import workbook

    yield from ({name: text.encode()} for name, text in SAMPLES.items())
    yield {"costs.xlsx": workbook({"a": [["Date", "For", "Cost"], [("date", 45000), ("duration", 1.5), 6.5]]})}
    for export in sorted((TESTS / "importers/chats/samples").iterdir()):
        yield {str(path.relative_to(export.parent)): path.read_bytes() for path in export.rglob("*") if path.is_file()}
    for folder in (TESTS / "importers/reported", *folders):
        yield from ({path.name: path.read_bytes()} for path in sorted(folder.rglob("*")) if path.is_file())


class Importing:
    def __init__(self, work: Path, exports: list[dict[str, bytes]]) -> None:
        self.work, self.meter = work, ReadProgress(Event(), work, None)
        self.neighbours = {name: export for export in exports if len(export) > 1 for name in export}

    def files(self, data: bytes) -> dict[str, bytes]:
        line, _, content = data.partition(b"\n")
        name = line.decode(errors="replace").replace("\0", "")
        if name in self.neighbours:
            return self.neighbours[name] | {name: content}
        return {name.rpartition("/")[2][-60:].lstrip(".") or "file": content}

    def read(self, data: bytes) -> str:
        format = "zip" if data.partition(b"\n")[0].endswith(b".zip") else ""
        with ExitStack() as open_files, suppress(QeraError, RecursionError, *READ_ERRORS):
            groups: dict[tuple[int, Any], list[File]] = {}
            for file in self.tree(self.files(data), open_files).walk():
                if file.head.strip() and (found := registry.recognise(file)):
                    groups.setdefault(found, []).append(file)
            claimed: dict[File, str | None] = {}
            for (place, _), files in sorted(groups.items(), key=lambda group: group[0][0]):
                format = format or short(registry.FORMATS[place])
                if files[0] not in claimed:
                    for source in registry.load(place).read(files, Job(Options(), claimed)):
                        assert all(isinstance(record.text, str) for record in source.records)
                        assert isinstance(source.name, str)
        return format or "unrecognised"

    def tree(self, files: dict[str, bytes], open_files: ExitStack) -> Folder:
        root = Folder()
        for path, content in files.items():
            if content.startswith(b"PK") and path.endswith(".zip"):
                (self.work / "input.zip").write_bytes(content)
                return Unpacker(self.meter, open_files).tree(self.work / "input.zip")
            *steps, name = path.split("/")
            folder = root
            for step in steps:
                folder = folder.folders.get(step) or Folder(step, folder)
            File(name, folder, len(content), partial(io.BytesIO, content), self.meter)
        return root

    def import_for_real(self, data: bytes) -> str:
        with tempfile.TemporaryDirectory(dir=self.work) as home, closing(Library(Path(home, "library.db"))) as library:
            for name, content in self.files(data).items():
                Path(home, "in", name).parent.mkdir(parents=True, exist_ok=True)
                Path(home, "in", name).write_bytes(content)
            report = import_paths(library, Path(home, "in").iterdir())
            assert len(list(library.records())) == sum(imported.added for imported in report.imported)
            assert report.imported or report.failed
            again = import_paths(library, Path(home, "in").iterdir())
            assert not any(imported.added for imported in again.imported)
            failed = report.failed + again.failed
            assert not (bugs := [failure for failure in failed if "fault in QERA" in failure.reason]), bugs
        return "import"


def mutate(data: bytes, longest: int, seed: int) -> bytes:
    """Changes of single bytes alone seldom keep JSON whole, or make the long runs that slow a pattern down."""
    chance = random.Random(seed)
    name, _, content = data.partition(b"\n")
    way, at = chance.random(), chance.randint(0, len(content))
    if way < 0.5 and content.startswith((b"{", b"[")):
        with suppress(ValueError, RecursionError):
            return (name + b"\n" + json.dumps(with_odd_value(json.loads(content), chance)).encode())[:longest]
    if way < 0.7 and content.startswith(b"SQLite"):
        with suppress(sqlite3.Error, UnicodeError, IndexError, OverflowError, MemoryError):
            return name + b"\n" + with_odd_cell(content, chance)
    if way < 0.7 and content.startswith(b"PK"):
        with suppress(*READ_ERRORS, RuntimeError, ValueError, IndexError):
            return (name + b"\n" + with_changed_entry(content, chance))[:longest]
    way = chance.random()
    if way < 0.02:
        piece = content[at : at + chance.choice([1, 1, 2, 3, 8, 30])]
        content = content[:at] + piece * (chance.choice([50, 5000]) // max(1, len(piece))) + content[at:]
    elif way < 0.25:
        content = content[:at] + chance.choice(ODD_TEXTS) + content[at + chance.choice([0, 1, 2, 4]) :]
    elif way < 0.35:
        lines = content.split(b"\n")
        start = chance.randrange(len(lines))
        lines[start : start + chance.choice([0, 1])] = chance.choices(lines, k=chance.choice([0, 1]))
        content = b"\n".join(lines)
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


def with_odd_cell(database: bytes, chance: random.Random) -> bytes:
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        db.deserialize(database)
        columns = db.execute("SELECT m.name, c.name FROM sqlite_master m, pragma_table_info(m.name) c").fetchall()
        table, column = chance.choice(columns)
        row, old = chance.choice(db.execute(f'SELECT rowid, "{column}" FROM "{table}"').fetchall())
        changed = atheris.Mutate(old, len(old) + 20) if old and isinstance(old, bytes) else chance.randrange(4000)
        odd = chance.choice([changed, chance.choice([None, "", "x", b"\xff", -1, 0, 1, 2, 3, 0.5, 1e300, 2**63 - 1])])
        db.execute(f'UPDATE "{table}" SET "{column}" = ? WHERE rowid = ?', (odd, row))
        return db.serialize()


def with_changed_entry(zipped: bytes, chance: random.Random) -> bytes:
    changed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(zipped)) as old, zipfile.ZipFile(changed, "w", zipfile.ZIP_DEFLATED) as new:
        chosen = chance.choice(old.namelist())
        for name in dict.fromkeys(old.namelist()):
            data = name.encode() + b"\n" + old.read(name)
            path, _, content = (
                mutate(data, LONGEST_INPUT, chance.getrandbits(32)) if name == chosen else data
            ).partition(b"\n")
            new.writestr(path.decode(errors="replace"), content)
    return changed.getvalue()


def main() -> None:
    parser = fuzzing.arguments(__doc__, [*map(short, registry.FORMATS), "zip"])
    parser.add_argument("--seeds", type=Path, nargs="*", default=[], help="more exports to start from")
    parser.add_argument("--import", dest="for_real", action="store_true")
    options = parser.parse_args()
    campaign, exports = fuzzing.Campaign(options.work, options.target), list(seed_exports(options.seeds))
    importing = Importing(options.work, exports)
    if options.for_real:
        for path in sorted(campaign.corpus.iterdir()):
            campaign.attempt(importing.import_for_real, path.read_bytes())
        campaign.finish()
    for number, (name, content) in enumerate(item for export in exports for item in export.items()):
        data = name.encode() + b"\n" + content
        if len(data) <= LONGEST_INPUT and campaign.attempt(importing.read, data) == options.target:
            (campaign.corpus / f"seed-{number}").write_bytes(data)
    # Most changed inputs would pass for notes, and the time would go there.
    registry.FORMATS = tuple(name for name in registry.FORMATS if short(name) == options.target)  # type: ignore[assignment]
    campaign.fuzz(importing.read, mutate, LONGEST_INPUT, options.seconds)


if __name__ == "__main__":
    main()
