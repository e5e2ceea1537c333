"""What a format's reader works with: the types that it yields, and the job through which it reports and asks."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from qera_desktop.errors import QeraError
from qera_desktop.importers.archives.limits import printable
from qera_desktop.importers.files import File, Folder
from qera_desktop.importers.report import Ambiguity, Choice, Skipped
from qera_desktop.library.ingest.staging import NewRecord, NewSource

__all__ = ["File", "Folder", "Job", "NewRecord", "NewSource", "Options"]

_MOST_SKIPS_LISTED = 200


class Options(Struct, frozen=True):
    date_order: str | None = None
    decimal_mark: str | None = None
    ask: Callable[[Ambiguity], str | None] | None = None


class Job:
    """The reading of one group of files. Skips and notes go with the source that is being read."""

    def __init__(self, options: Options, claimed: dict[File, str | None]) -> None:
        self.options = options
        self.assumed = False
        """Whether a question was answered by its default, as nobody could be asked."""
        self._claimed = claimed
        self._answers: dict[tuple[str, str], str] = {}
        self._skipped: list[Skipped] = []
        self._skips = 0
        self._notes: dict[str, None] = {}

    def skip(self, place: str | int, reason: str) -> None:
        """Reports something that does not become a record. An int is a line number."""
        if self.lists_skips:
            self._skipped.append(
                Skipped(f"line {place}" if isinstance(place, int) else printable(place), printable(reason))
            )
        self._skips += 1

    @property
    def lists_skips(self) -> bool:
        """False once they are only counted."""
        return self._skips < _MOST_SKIPS_LISTED

    def note(self, text: str) -> None:
        """Adds a sentence to the summary, once."""
        self._notes[printable(text)] = None

    def claim(self, what: File | Folder, reason: str | None = None) -> None:
        """Keeps later formats off files that belong to this export. With a reason, they are listed as ignored."""
        for file in what.walk() if isinstance(what, Folder) else [what]:
            self._claimed.setdefault(file, reason)

    def choose(self, file: File, question: str, choices: Sequence[Choice], default: str, option: str = "") -> str:
        """Has the user settle a reading, once for the group. Where nobody can be asked, a note says what was assumed.

        `option` is the command-line option that would settle it.
        """
        asked = (question, " ".join(choice.key for choice in choices))
        if asked in self._answers:
            return self._answers[asked]
        if self.options.ask is None:
            answer, self.assumed = default, True
            chosen = next(choice for choice in choices if choice.key == default)
            others = " or ".join(f"{option} {choice.key}" for choice in choices if choice is not chosen)
            reading = f"{chosen.label.lower()} ({'; '.join(chosen.examples[:1])})"
            if option:
                outcome = f"the system's locale decided: {reading}. If that is wrong, import it with {others}."
            else:
                outcome = f"this was assumed: {reading}."
            self.note(f"{question} The file does not say, so {outcome}")
        else:
            answer = self.options.ask(Ambiguity(str(file.path), question, tuple(choices), default)) or ""
            if answer not in {choice.key for choice in choices}:
                raise QeraError(f"It was left out, as this went unanswered: {question}")
        self._answers[asked] = answer
        return answer

    def take_remarks(self) -> tuple[tuple[Skipped, ...], tuple[str, ...]]:
        """The skips and notes since the last call."""
        if (more := self._skips - len(self._skipped)) > 0:
            self._skipped.append(Skipped("further on", f"{more:,} more were skipped"))
        remarks = tuple(self._skipped), tuple(self._notes)
        self._skipped, self._skips, self._notes = [], 0, {}
        return remarks
