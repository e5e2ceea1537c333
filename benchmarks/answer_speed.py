"""Times fully checked answers beside a peer's direct answers, on the same model and the same chat.

    python benchmarks/answer_speed.py [--model tiny] [--llama-server PATH] [--messages 90] [--kinds lookup count]

The peer is llama-cpp-python or, if it is faster, llama.cpp's llama-server. Both sides run on the CPU. Progress and the
answers go to standard error. Needs Linux or macOS.
"""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from answer_runs import CORES, Run, in_a_new_process, llama_cpp_python, llama_server, product

CHAT = Path(__file__).with_name("WhatsApp Chat with Street party.txt")
QUESTIONS = {
    "lookup": ["What is the code for the pavilion?", "Who changed it, and why?"],
    "list": ["List what people said they will bring.", "Which of those did Hana offer?"],
    "count": ["How many messages did Femi send?", "And how many did Owen send?"],
}
"""Each with its follow-up."""
MEMORY_ALLOWANCE_MB = 350


class Runs(NamedTuple):
    peer: Run
    cold: Run
    ahead: Run
    restarted: Run


RATIOS: list[tuple[str, float | None, Callable[[Runs], tuple[float, float]]]] = [
    ("Seconds, nothing cached", 1.0, lambda r: (r.cold.turns[0].seconds, r.peer.turns[0].seconds)),
    ("Seconds, after reading ahead", 0.5, lambda r: (r.ahead.turns[0].seconds, r.peer.turns[0].seconds)),
    ("Seconds, after a restart", 0.5, lambda r: (r.restarted.turns[0].seconds, r.peer.turns[0].seconds)),
    (
        "Seconds to the first word, after reading ahead",
        0.25,
        lambda r: (r.ahead.turns[0].first_word, r.peer.turns[0].seconds),
    ),
    (
        "Prompt tokens newly read, nothing cached",
        0.8,
        lambda r: (r.cold.turns[0].prompt_tokens, r.peer.turns[0].prompt_tokens),
    ),
    ("Seconds, follow-up against follow-up", None, lambda r: (r.ahead.turns[1].seconds, r.peer.turns[1].seconds)),
]


def measure(label: str, run: Callable[..., Run], *arguments: object) -> Run:
    done = in_a_new_process(run, *arguments)
    for turn in done.turns:
        cost = f"{turn.seconds:.1f} s, {turn.prompt_tokens} prompt tokens, {done.megabytes:.0f} MB"
        print(f"{label}: {cost}, {turn.answer[:100]!r}", file=sys.stderr)
    return done


def run_peers(model: Path, chat: str, kinds: list[str], server: str | None) -> dict[str, Run]:
    """Each answers the first question, and the faster answers the rest."""
    peers: dict[str, Callable[..., Run]] = {"llama-cpp-python": llama_cpp_python}
    if server:
        peers["llama-server"] = partial(llama_server, server)
    first, *rest = kinds
    tried = {name: measure(f"{name}, {first}", run, model, chat, QUESTIONS[first]) for name, run in peers.items()}
    name = min(tried, key=lambda name: tried[name].turns[0].seconds)
    times = ", ".join(f"{name} {run.turns[0].seconds:.1f} s" for name, run in tried.items())
    print(f"The peer is {name} (first answer: {times}{'' if server else '; llama-server was not found'}).\n")
    later = {kind: measure(f"{name}, {kind}", peers[name], model, chat, QUESTIONS[kind]) for kind in rest}
    return {first: tried[name], **later}


def run_all(model: Path, chat: Path, kinds: list[str], server: str | None) -> dict[str, Runs]:
    from qera_desktop.assistant import Assistant

    scratch = chat.parent
    with Assistant(scratch / "imported") as assistant:
        assistant.import_paths([chat])
        assistant.change_settings(use_gpu=False, reading_minutes=600)

    def in_copy(of: str, label: str, questions: list[str], read_ahead: bool) -> Run:
        return measure(label, product, model, shutil.copytree(scratch / of, scratch / label), questions, read_ahead)

    peer = run_peers(model, chat.read_text(encoding="utf-8"), kinds, server)
    cold = {kind: in_copy("imported", f"cold, {kind}", QUESTIONS[kind][:1], False) for kind in kinds}
    # Reading ahead is not timed, so it is done once. No run gains from another's questions.
    in_copy("imported", "read", [], True)
    ahead = {kind: in_copy("read", f"ahead, {kind}", QUESTIONS[kind], True) for kind in kinds}
    restarted = {kind: in_copy("read", f"restarted, {kind}", QUESTIONS[kind][:1], False) for kind in kinds}
    return {kind: Runs(peer[kind], cold[kind], ahead[kind], restarted[kind]) for kind in kinds}


def print_table(runs: dict[str, Runs]) -> None:
    def row(*cells: str) -> None:
        print("|", " | ".join(cells), "|")

    def verdict(missed: list[str]) -> str:
        return f"missed for {', '.join(missed)}" if missed else "met"

    def figure(value: float) -> str:
        return f"{value:,}" if isinstance(value, int) else f"{value:.1f}"

    row("Whole `full` run / the peer", *runs, "All", "Target")
    row(*["---"] * (len(runs) + 3))
    for label, target, pair_of in RATIOS:
        pairs = {kind: pair_of(one) for kind, one in runs.items()}
        cells = [f"{figure(ours)} / {figure(theirs)} = {ours / theirs:.2f}x" for ours, theirs in pairs.values()]
        overall = sum(ours for ours, _ in pairs.values()) / sum(theirs for _, theirs in pairs.values())
        missed = [kind for kind, (ours, theirs) in pairs.items() if target and ours > target * theirs]
        row(label, *cells, f"{overall:.2f}x", f"{target}x, {verdict(missed)}" if target else "none")
    peaks = {kind: (max(run.megabytes for run in one[1:]), one.peer.megabytes) for kind, one in runs.items()}
    extra = {kind: ours - theirs for kind, (ours, theirs) in peaks.items()}
    missed = [kind for kind in runs if extra[kind] > MEMORY_ALLOWANCE_MB]
    cells = [f"{ours:,.0f} / {theirs:,.0f}" for ours, theirs in peaks.values()]
    row("Peak MB, all processes", *cells, f"{max(extra.values()):+.0f}", f"+{MEMORY_ALLOWANCE_MB}, {verdict(missed)}")


def main() -> None:
    from qera_desktop.engine.models.installed import InstalledModels
    from qera_desktop.errors import QeraError
    from qera_desktop.folders import models_folder

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default="tiny", help="an installed model's name, or a GGUF file")
    parser.add_argument("--llama-server", default=shutil.which("llama-server"), help="if it is not on the PATH")
    parser.add_argument("--messages", type=int, default=0, help="only the last so many, for a quick check")
    parser.add_argument("--kinds", nargs="+", choices=QUESTIONS, default=list(QUESTIONS))
    options = parser.parse_args()
    if options.llama_server and not shutil.which(options.llama_server):
        parser.error(f"{options.llama_server} is not a program.")
    try:
        model = InstalledModels(models_folder()).find(options.model)
    except QeraError as error:
        parser.error(str(error))
    messages = CHAT.read_text(encoding="utf-8").splitlines(keepends=True)[-options.messages :]
    print(f"{model.name}, {len(messages)} messages, cores: {CORES}.", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        chat = Path(scratch, CHAT.name)
        chat.write_text("".join(messages), encoding="utf-8")
        print_table(run_all(model, chat, list(dict.fromkeys(options.kinds)), options.llama_server))


if __name__ == "__main__":
    main()
