"""A run's calls to the model: budgeted, stoppable, and counted by stage."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from math import exp, log
from threading import Event
from typing import NamedTuple

from msgspec.structs import replace

from qera_desktop.engine.model import Message, Model, Prompt, Usage, Watch, Written
from qera_desktop.errors import ModelError
from qera_desktop.pipeline.results import Listener, Progress, Stage, StageName, Way
from qera_desktop.text.tokenize import one_line

_STRONGEST_HINT = log(0.9 / 0.1)
_SURE_ODDS = log(0.95 / 0.05)
_WORTH_ANNOUNCING = 1_500


class Option[T](NamedTuple):
    text: str
    value: T
    hint: float = 0.0
    """How far the user's words or the data favour it, in log-odds."""


def after_examples(purpose: str, instruction: str, examples: str, case: str) -> Prompt:
    """One small question that continues a run of worked examples, the form that small models follow best."""
    return Prompt((Message("user", instruction),), worked=examples.strip() + "\n\n", opening=case, purpose=purpose)


class Calls:
    def __init__(self, model: Model, on_event: Listener, stop: Event) -> None:
        self._model, self._on_event, self._stop = model, on_event, stop
        self._stages: dict[StageName, Stage] = {}
        self._open: list[StageName] = []
        self._since = 0.0
        self._follower: Callable[[float], None] | None = None

    @property
    def model_name(self) -> str:
        return self._model.name

    @property
    def notices(self) -> tuple[str, ...]:
        return self._model.notices

    @property
    def stages(self) -> tuple[Stage, ...]:
        return tuple(self._stages.values())

    @contextmanager
    def stage(self, name: StageName) -> Iterator[None]:
        """Counts the calls inside towards a stage. An inner stage pauses the outer one."""
        self._switch([*self._open, name])
        try:
            yield
        finally:
            self._switch(self._open[:-1])

    @contextmanager
    def followed_by(self, follower: Callable[[float], None]) -> Iterator[None]:
        """As the calls inside move on, the follower gets the share of their material that has been read."""
        self._follower = follower
        try:
            yield
        finally:
            self._follower = None

    @cached_property
    def window(self) -> int:
        return self._model.window(self._watch())

    def count(self, prompt: Prompt) -> int:
        return self._model.count(prompt, self._watch())

    def seconds_to_read(self, tokens: int) -> float:
        return self._model.seconds_to_read(tokens, self._watch())

    def read(self, prompt: Prompt, announce: bool = False) -> None:
        """With `announce`, the progress of a long read comes with the expected wait."""
        tokens = self.count(prompt) if announce else 0
        seconds = self.seconds_to_read(tokens) if tokens > _WORTH_ANNOUNCING else 0.0

        def on_reading(done: int, total: int) -> None:
            if self._follower:
                self._follower(done / total)
            elif seconds:
                self.report(done, total, seconds * (total - done) / tokens, "whole")
            else:
                self.report(done, total)

        self._add(self._model.read(prompt, Watch(self._stop, on_reading)))

    def write(
        self, prompt: Prompt, max_tokens: int, grammar: str | None = None, on_text: Callable[[str], None] | None = None
    ) -> Written:
        """Writes at most `max_tokens`, or as many as the window has room for."""
        room = self.window - self.count(prompt) - 1
        if room < min(max_tokens, 64):
            raise ModelError("The model's window has no room left for this step.")
        written = self._model.write(prompt, min(max_tokens, room), self._watch(on_text), grammar)
        self._add(written.usage)
        return written

    def score(self, prompt: Prompt, texts: Sequence[str], outright: bool = False) -> tuple[float, ...]:
        scored = self._model.score(prompt, texts, self._watch(), outright)
        self._add(scored.usage)
        self._moved_on()
        return scored.scores

    def attend(self, prompt: Prompt) -> tuple[float, ...]:
        attended = self._model.attend(prompt, self._watch())
        self._add(attended.usage)
        self._moved_on()
        return attended.shares

    def chance(self, prompt: Prompt, replies: Sequence[str] = (" Yes", " No")) -> float:
        """Of the first reply, as against the others."""
        return exp(self.score(prompt, replies)[0])

    def likeliest[T](self, prompt: Prompt, options: Mapping[str, T]) -> tuple[float, T]:
        """The value of the option that the model favours, after its chance."""
        scored = zip(self.score(prompt, list(options)), options.values(), strict=True)
        score, value = max(scored, key=lambda pair: pair[0])
        return exp(score), value

    def choose[T](self, prompt: Prompt, options: Sequence[Option[T]], about: str = "") -> T:
        """A model that is sure decides alone. Otherwise the hints are added to its scores.

        `about` is the part of the prompt's opening that the choice should turn on. If the model goes against the
        hints, it is asked again without that part: what it prefers even then is habit, and is taken off its scores.
        """
        if len(options) == 1:
            return options[0].value
        texts = [option.text for option in options]
        scores = list(self.score(prompt, texts))
        favourite = max(range(len(options)), key=scores.__getitem__)
        odds = _log_odds(scores, favourite)
        if about and options[favourite].hint < max(option.hint for option in options):
            blank = replace(prompt, opening=prompt.opening.replace(one_line(about), "..."))
            habit = max(0.0, _log_odds(self.score(blank, texts), favourite))
            scores[favourite] -= habit
            odds -= habit
        if odds >= _SURE_ODDS:
            return options[favourite].value
        return max(zip(scores, options, strict=True), key=lambda pair: pair[0] + pair[1].hint)[1].value

    def choose_in_two[T](self, prompt: Prompt, heads: Sequence[str], options: Sequence[Option[T]]) -> T:
        """First how the reply begins, then how it goes on, so that many ways on do not thin out their beginning."""
        groups: dict[str, list[Option[T]]] = defaultdict(list)
        for option in options:
            groups[next((head for head in heads if option.text.startswith(head)), option.text)].append(option)
        head = self.choose(prompt, [Option(head, head, max(o.hint for o in group)) for head, group in groups.items()])
        # The hints count double here: how smoothly a date or a name reads says little about which is meant.
        rest = [Option(option.text.removeprefix(head), option.value, 2 * option.hint) for option in groups[head]]
        return self.choose(replace(prompt, opening=prompt.opening + head), rest)

    def agrees(self, prompt: Prompt, hint: float) -> bool:
        """For a prompt that ends in a question. No hint outweighs a model that is nine-tenths sure."""
        hint = max(-_STRONGEST_HINT, min(hint, _STRONGEST_HINT))
        return self.choose(prompt, [Option(" Yes", True, hint), Option(" No", False)])

    def report(self, done: int, total: int, seconds_left: float | None = None, way: Way | None = None) -> None:
        self._on_event(Progress(self._open[-1], done, total, seconds_left, way))

    def _watch(self, on_text: Callable[[str], None] | None = None) -> Watch:
        return Watch(self._stop, on_text=on_text or (lambda _: self._moved_on()))

    def _moved_on(self) -> None:
        if self._follower:
            self._follower(1.0)

    def _switch(self, stages: list[StageName]) -> None:
        now = time.perf_counter()
        if self._open:
            self._add(Usage(), now - self._since)
        moved = stages[-1:] != self._open[-1:]
        self._open, self._since = stages, now
        if stages and moved and not self._follower:
            self.report(0, 0)

    def _add(self, usage: Usage, seconds: float = 0.0) -> None:
        name = self._open[-1]
        so_far = self._stages.get(name, Stage(name, 0, 0, 0, 0.0))
        self._stages[name] = Stage(
            name,
            so_far.prompt_tokens + usage.prompt_tokens,
            # A stage's calls draw on the same cached tokens, so their sum would say nothing.
            max(so_far.cached_tokens, usage.cached_tokens),
            so_far.output_tokens + usage.output_tokens,
            round(so_far.seconds + seconds, 3),
        )


def _log_odds(scores: Sequence[float], of: int) -> float:
    return scores[of] - log(sum(exp(score) for at, score in enumerate(scores) if at != of) + 1e-30)
