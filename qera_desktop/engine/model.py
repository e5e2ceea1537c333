"""What the pipeline asks of a model."""

from collections.abc import Callable, Sequence
from threading import Event
from typing import Literal, Protocol

from msgspec import Struct, field

Tokens = tuple[int, ...]


class Message(Struct, frozen=True):
    role: Literal["system", "user", "assistant"]
    text: str


class Prompt(Struct, frozen=True):
    """A chat for the model to continue. All of its text is read as plain text, never as special tokens."""

    messages: tuple[Message, ...]
    shared: int = 0
    """How many leading messages later calls will repeat. The state after them is kept as a snapshot."""
    opening: str = ""
    """Words that the reply is made to begin with."""
    worked: str = ""
    """Worked examples that stand in the reply before `opening`. The snapshot is then kept after these."""
    purpose: str = ""
    """Names the call, such as "check.support". The model never sees it."""
    lasting: bool = True
    """Whether later questions may repeat the shared messages too, which makes their snapshot worth keeping on disk."""


class Usage(Struct, frozen=True):
    prompt_tokens: int = 0
    """Newly read."""
    cached_tokens: int = 0
    output_tokens: int = 0


class Written(Struct, frozen=True):
    text: str
    cut_off: bool = False
    usage: Usage = Usage()


class Scored(Struct, frozen=True):
    scores: tuple[float, ...]
    """The log-probability of each option, given that the reply goes on with one of them."""
    usage: Usage = Usage()


class Attended(Struct, frozen=True):
    shares: tuple[float, ...]
    """For each line of the prompt's first message. All are 0 for a model without attention."""
    usage: Usage = Usage()


class Watch(Struct, frozen=True):
    """How a caller follows and stops a call."""

    stop: Event = field(default_factory=Event)
    on_reading: Callable[[int, int], None] = lambda done, total: None
    on_text: Callable[[str], None] = lambda piece: None


class Model(Protocol):
    """Every method may raise ModelError, and those that take a Watch raise Stopped."""

    @property
    def name(self) -> str: ...

    @property
    def notices(self) -> tuple[str, ...]:
        """What the user should know of how the model runs. Empty until it is loaded."""

    def window(self, watch: Watch) -> int:
        """How many tokens a prompt and its reply may hold together."""

    def count(self, prompt: Prompt, watch: Watch) -> int: ...

    def seconds_to_read(self, tokens: int, watch: Watch) -> float:
        """How long this machine takes over a prompt of that length. It never depends on what is cached."""

    def read(self, prompt: Prompt, watch: Watch) -> Usage:
        """Reads the prompt's shared messages, unless a snapshot of them is there."""

    def write(self, prompt: Prompt, max_tokens: int, watch: Watch, grammar: str | None = None) -> Written:
        """Continues greedily, under an llguidance Lark grammar if one is given."""

    def score(self, prompt: Prompt, options: Sequence[str], watch: Watch, outright: bool = False) -> Scored:
        """With `outright`, each score is the option's plain log-probability, whatever the other options."""

    def attend(self, prompt: Prompt, watch: Watch) -> Attended:
        """How much the model looks back at each line of the one shared message, as it reads the rest of the prompt."""

    def close(self) -> None: ...
