"""Are lookups and lists solved as often inside a large, untidy archive as in their chat alone?

    python benchmarks/archive_accuracy.py TASKS IRC_FOLDER [--model tiny]

IRC_FOLDER holds *.raw.txt logs from jkkummerfeld/irc-disentanglement (Kummerfeld et al., CC BY 4.0). Each WhatsApp chat
of TASKS is asked about alone, beside the logs as sources of their own, and with their lines spread through its own.
"""

import argparse
import json
import re
import tempfile
from datetime import datetime
from pathlib import Path

from qera_desktop import Assistant
from qera_desktop.evaluation import evaluate

KINDS = ("lookup", "list")
LAYOUTS = ("alone", "beside", "interleaved")


def irc_lines(logs: list[Path]) -> list[tuple[str, str]]:
    """Each line's nick and text. Notices of joining and leaving go under one name."""
    lines = [line for log in logs for line in log.read_text(errors="replace").splitlines()]
    said = [re.match(r"\[\d\d:\d\d\] <([^>:]+)> (.*)", line) for line in lines]
    return [(found[1], found[2]) if found else ("server", line) for found, line in zip(said, lines, strict=True)]


def interleaved(chat: Path, logs: list[Path], folder: Path) -> Path:
    """One export, with the IRC lines spread evenly over the chat's dates."""
    with Assistant(folder / f"{chat.stem} library") as assistant:
        assistant.import_paths([chat])
        own = [(r.time, r.sender, r.text) for r in assistant.library.records() if r.time]
    noise = irc_lines(logs)
    first, span = own[0][0], own[-1][0] - own[0][0]
    lines: list[tuple[datetime, str | None, str]] = [
        *own,
        *((first + span * at / len(noise), nick, text) for at, (nick, text) in enumerate(noise)),
    ]
    lines.sort(key=lambda line: line[0])
    path = folder / chat.name
    written = (f"{time:%d/%m/%Y, %H:%M} - {f'{who}: ' if who else ''}{text}\n" for time, who, text in lines)
    path.write_text("".join(written), encoding="utf-8")
    return path


def lay_out(tasks: Path, logs: list[Path], layout: str, folder: Path) -> Path:
    """Writes a task file for one layout."""
    folder.mkdir(parents=True, exist_ok=True)
    listed = [json.loads(line) for line in tasks.read_text(encoding="utf-8").splitlines()]
    listed = [task for task in listed if task["kind"] in KINDS and task["files"][0].startswith("WhatsApp")]
    for name in {task["files"][0] for task in listed}:
        chat = (tasks.parent / name).resolve()
        if layout == "interleaved":
            files = [interleaved(chat, logs, folder)]
        else:
            files = [chat, *logs] if layout == "beside" else [chat]
        listed = [task | {"files": list(map(str, files))} if task["files"][0] == name else task for task in listed]
    (folder / "tasks.jsonl").write_text("".join(json.dumps(task) + "\n" for task in listed))
    return folder / "tasks.jsonl"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("irc", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--layouts", nargs="+", choices=LAYOUTS, default=LAYOUTS)
    options = parser.parse_args()
    logs = sorted(options.irc.resolve().glob("*.raw.txt"))
    print("| Layout | " + " | ".join(KINDS) + " | Seconds a task |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for layout in options.layouts:
            tasks = lay_out(options.tasks, logs, layout, Path(scratch) / layout)
            rows = evaluate(tasks, options.model, "full", tasks.with_name("answers.jsonl")).rows
            solved = [f"{row.solved}/{row.tasks}" for kind in KINDS for row in rows if row.kind == kind]
            print(f"| {layout} | {' | '.join(solved)} | {rows[-1].seconds / rows[-1].tasks:.1f} |", flush=True)


if __name__ == "__main__":
    main()
