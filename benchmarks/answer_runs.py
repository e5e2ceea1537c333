"""The runs that answer_speed.py compares. Each has a process of its own, so that its peak memory is its own."""

import os
import resource
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
_WINDOW = 8192
_LONGEST_REPLY = 120  # A peer that rambles must not flatter us.
_SERVER_PATIENCE_SECONDS = 300


class Turn(NamedTuple):
    seconds: float
    first_word: float
    prompt_tokens: int
    answer: str


class Run(NamedTuple):
    turns: list[Turn]
    megabytes: float


def in_a_new_process(run: Callable[..., Run], *arguments: object) -> Run:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(run, *arguments).result()


def product(model: Path, home: Path, questions: list[str], read_ahead: bool) -> Run:
    """Unless it reads ahead, the first turn's time includes opening the library and loading the model."""
    start = time.perf_counter()
    from qera_desktop.assistant import Assistant
    from qera_desktop.pipeline.results import Drafting

    turns: list[Turn] = []
    words: list[float] = []
    conversation = None

    def on_event(event: object) -> None:
        if isinstance(event, Drafting) and event.text.strip():
            words.append(time.perf_counter())

    with Assistant(home, model) as assistant:
        if read_ahead:
            assistant.read_ahead()
            start = time.perf_counter()
        for question in questions:
            words.clear()
            answer = assistant.ask(question, mode="full", conversation=conversation, on_event=on_event)
            end, conversation = time.perf_counter(), answer.conversation
            if not answer.checked or answer.coverage.way == "gathered":
                raise RuntimeError(f"That was no full run over the whole chat. {' '.join(answer.notices)}")
            tokens = sum(stage.prompt_tokens for stage in answer.stages)
            turns.append(Turn(end - start, min([*words, end]) - start, tokens, answer.answer))
            start = end
    return Run(turns, _megabytes(resource.RUSAGE_SELF) + _megabytes(resource.RUSAGE_CHILDREN))


def llama_cpp_python(model: Path, chat: str, questions: list[str]) -> Run:
    from llama_cpp import Llama

    llama = Llama(str(model), n_ctx=_WINDOW, n_threads=CORES, n_threads_batch=CORES, flash_attn=True, verbose=False)
    return Run(_converse(llama.create_chat_completion, chat, questions), _megabytes(resource.RUSAGE_SELF))


def llama_server(program: str, model: Path, chat: str, questions: list[str]) -> Run:
    import httpx

    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --offline -c {_WINDOW} -t {CORES} -fa on -np 1 -ngl 0".split()
    server = subprocess.Popen([program, "-m", model, *options], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=None, trust_env=False) as client:
            deadline, ready = time.monotonic() + _SERVER_PATIENCE_SECONDS, False
            while not ready:
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"{program} did not start.")
                time.sleep(0.1)
                with suppress(httpx.TransportError):
                    ready = client.get("/health").is_success

            def complete(**request: Any) -> Any:
                return client.post("/v1/chat/completions", json=request).raise_for_status().json()

            turns = _converse(complete, chat, questions)
    finally:
        server.kill()
        server.wait()
    return Run(turns, _megabytes(resource.RUSAGE_CHILDREN))


def _converse(complete: Callable[..., Any], chat: str, questions: list[str]) -> list[Turn]:
    """A peer's time leaves out loading the model."""
    messages, turns = [{"role": "system", "content": f"Answer the user's questions about this chat.\n\n{chat}"}], []
    for question in questions:
        messages.append({"role": "user", "content": question})
        start = time.perf_counter()
        reply = complete(messages=messages, temperature=0, max_tokens=_LONGEST_REPLY)
        seconds, answer = time.perf_counter() - start, reply["choices"][0]["message"]["content"]
        messages.append({"role": "assistant", "content": answer})
        turns.append(Turn(seconds, seconds, reply["usage"]["prompt_tokens"], answer))
    return turns


def _megabytes(of: int) -> float:
    return resource.getrusage(of).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
