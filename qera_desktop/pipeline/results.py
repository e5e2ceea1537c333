"""What a run produces: the answer object, and the events on the way to it."""

from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from math import inf
from typing import Literal

from msgspec import DecodeError, Struct, json
from msgspec.structs import replace

from qera_desktop.errors import QeraError
from qera_desktop.library.tallies.query import Tally
from qera_desktop.records import Window
from qera_desktop.text.plurals import counted

Mode = Literal["direct", "draft", "full"]
Status = Literal["met", "partly", "not_met", "not_checked"]
Way = Literal["whole", "gathered", "everything"]
"""How the scope is read: all in one prompt; the passages that a search gathers; or all of it, window by window."""
Noun = Literal["message", "row", "record"]
StageName = Literal["read", "ask", "tally", "gather", "answer", "check", "repair"]
RequirementKind = Literal[
    "lookup", "list", "count", "compute", "compare", "timeline", "summary", "classification", "infer", "write", "rule"
]
NeedKind = Literal["lookup", "enumerate", "count", "compute", "compare", "judge"]
Format = Literal["bullets", "numbered", "table", "json", "prose"]
LengthUnit = Literal["words", "sentences", "bullets"]


class Limit(Struct, frozen=True):
    """A bound on the reply's length that code can measure."""

    unit: LengthUnit
    least: int | None = None
    most: int | None = None
    per_item: bool = False
    """The bound is on each item of a list, not on the whole reply."""


class Requirement(Struct, frozen=True, kw_only=True):
    """Something that the reply must deliver, or a `rule` that it must keep."""

    id: int
    words: str
    """The user's own words, verbatim."""
    kind: RequirementKind
    earlier: bool = False
    """The words come from an earlier turn."""
    narrows: bool = False
    """A rule on which records count, as against one on the reply's form."""
    scope: str = ""
    """What the reply must cover, as the model puts it."""
    window: Window | None = None
    format: Format | None = None
    limits: tuple[Limit, ...] = ()
    required: tuple[str, ...] = ()
    exclusions: tuple[str, ...] = ()
    status: Status = "not_checked"
    note: str = ""
    """Why it has that status."""

    @property
    def is_figure(self) -> bool:
        return self.kind in ("count", "compute")


class Need(Struct, frozen=True, kw_only=True):
    """Something that must be found in the material."""

    id: int
    kind: NeedKind
    question: str
    serves: tuple[int, ...]
    terms: tuple[str, ...] = ()
    """Where to look: people and words that narrow the need."""
    window: Window | None = None
    broad: bool = False
    """It is for a summary or a timeline, so whatever happened may bear on it."""
    timed: bool = False
    """It may turn on a date or a time, so shifts such as "a week later" are worked out."""
    sent: bool = False
    """It turns on when a message was sent."""
    complete: bool = True
    """False where records that may hold more of its items are unread."""

    @property
    def is_itemised(self) -> bool:
        """Whether every item that qualifies is wanted, and not just one."""
        return self.kind in ("enumerate", "count", "compute")


class Removal(Struct, frozen=True):
    """Something that code took out, and why: a part of a requirement or need, a finding, or a whole tally."""

    what: str
    reason: str


class Evidence(Struct, frozen=True, kw_only=True):
    """A quote that code cut from a record: `quote == record.text[start:end]`."""

    number: int
    """What the answer cites it as: `[number]`."""
    need: int | None
    """None where only the answer's own citation points to it."""
    record_id: int
    source_id: int
    source: str
    sender: str | None
    time: datetime | None
    quote: str
    start: int
    end: int
    value: Decimal | None = None
    """The number that this item adds to a total."""
    unit: str = ""
    replaced_by: int | None = None
    """The `number` of the later evidence that corrects this."""


class Repair(Struct, frozen=True, kw_only=True):
    """One proposed replacement of a span of the draft. An empty `before` adds to the end."""

    before: str
    after: str
    accepted: bool
    reason: str
    """What it mends if accepted; which guard rule it broke if not."""


class Coverage(Struct, frozen=True):
    """How many of the records in scope the model read. A tally needs none read, and covers them all."""

    read: int
    total: int
    way: Way = "whole"
    noun: Noun = "record"
    asked_about: int | None = None
    """How many records are of the dates and sources that the request names, where only those were to be read."""
    seconds_for_the_rest: float | None = None
    """Set where records that may matter are unread: how long reading everything is expected to take from here."""


class Stage(Struct, frozen=True):
    name: StageName
    prompt_tokens: int
    """Newly read."""
    cached_tokens: int
    output_tokens: int
    seconds: float


class Answer(Struct, frozen=True, kw_only=True):
    question: str
    mode: Mode
    model: str
    answer: str = ""
    """Markdown, with citations as `[1]`."""
    not_found: bool = False
    draft: str = ""
    checked: bool = False
    """True only where Ask, Check and any Repair all ran to their end."""
    notices: tuple[str, ...] = ()
    """What could not be done or checked."""
    unsupported: tuple[str, ...] = ()
    """Names, numbers and quotations of `answer` that are in neither the material, the request nor a tally."""
    doubtful: tuple[str, ...] = ()
    """Claims of `answer` that no quote was found to support, or that a later message may change."""
    worked_out: tuple[str, ...] = ()
    """The dates and times that code computed from shifts such as "a week later"."""
    requirements: tuple[Requirement, ...] = ()
    needs: tuple[Need, ...] = ()
    removed: tuple[Removal, ...] = ()
    """What the filter took out of the requirements and needs."""
    evidence: tuple[Evidence, ...] = ()
    rejected_findings: tuple[Removal, ...] = ()
    tallies: tuple[Tally, ...] = ()
    dropped_tallies: tuple[Removal, ...] = ()
    repairs: tuple[Repair, ...] = ()
    coverage: Coverage = Coverage(0, 0)
    stages: tuple[Stage, ...] = ()
    conversation: int | None = None
    """Set once the answer is saved."""

    @property
    def how_much_was_read(self) -> str:
        coverage = self.coverage
        read, among = coverage.read, coverage.total if coverage.asked_about is None else coverage.asked_about
        records = counted(among, coverage.noun)
        if coverage.way != "whole" and not read:
            words = f"Read only passages of the {records}" if self.draft else f"Read 0 of {records}"
            return f"{words}; counts cover all of them" if self.tallies else words
        if self.tallies and not read:
            return f"Counted over all {records}"
        words = f"Read all {records}" if read == among > 1 else f"Read {read:,} of {records}"
        if coverage.asked_about is not None:
            words += f" asked about, of {coverage.total:,} in scope"
        counts = read < coverage.total and any(tally.query for tally in self.tallies)
        return f"{words}; counts cover all of them" if counts else words


def about_as_long_as(seconds: float) -> str:
    """A wait in words, no more exact than an estimate deserves."""
    if seconds < 55:
        return f"about {max(1, round(seconds / 10)) * 10} seconds"
    for unit, length, most in (("minute", 60, 90), ("hour", 3600, 48), ("day", 86_400, inf)):
        if (count := round(seconds / length)) < most:
            return f"about {counted(count, unit)}"
    return "very long"


class NotSaved(QeraError):
    """There is an answer, but the library could not take it."""

    def __init__(self, answer: Answer, cause: QeraError) -> None:
        super().__init__(f"This answer was not saved. {cause}")
        self.answer = answer


def saved_answer(text: str, conversation: int) -> Answer:
    try:
        return replace(json.decode(text, type=Answer), conversation=conversation)
    except DecodeError as error:
        raise QeraError(
            f"Conversation {conversation} is damaged. Delete it, or restore the library from a backup."
        ) from error


class Progress(Struct, frozen=True):
    """A stage has begun or moved on. `total` is 0 where the amount of work is unknown."""

    stage: StageName
    done: int = 0
    total: int = 0
    seconds_left: float | None = None
    """The expected wait, in a read that is long enough to tell."""
    way: Way | None = None
    """Set while the scope is read. A long `whole` read can be given up for `gathered`."""


class Drafting(Struct, frozen=True):
    """The whole draft so far."""

    text: str


class Updated(Struct, frozen=True):
    """The answer as far as it is known, after a stage has added to it."""

    answer: Answer


class Finished(Struct, frozen=True):
    answer: Answer


Event = Progress | Drafting | Updated | Finished
Listener = Callable[[Event], None]
