"""A run's progress on standard error: its stage, the wait for a long read, and findings as they come."""

from qera_desktop.cli.progress import Show
from qera_desktop.cli.terminal import one_line, remark
from qera_desktop.labels import STAGES
from qera_desktop.pipeline.results import Event, Progress, Updated, about_as_long_as

_LONG_WAIT_SECONDS = 30
_ADVICE = {
    "whole": "For a quicker answer from a search, press Ctrl+C and add --gathered.",
    "everything": "Ctrl+C stops it, and --thorough goes on from there.",
}


class ProgressPrinter:
    def __init__(self, show: Show) -> None:
        self._show = show
        self._announced = False
        self._shown: set[tuple[int, int]] = set()

    def __call__(self, event: Event) -> None:
        if isinstance(event, Progress):
            self._show(STAGES[event.stage], event.done, event.total)
            wait = event.seconds_left or 0
            if event.way and not self._announced and (wait > _LONG_WAIT_SECONDS or event.way == "everything"):
                self._announced = True
                remark(f"Reading will take {about_as_long_as(wait)}. {_ADVICE[event.way]}")
        elif isinstance(event, Updated) and event.answer.coverage.way == "everything" and not event.answer.draft:
            for found in event.answer.evidence:
                if (found.record_id, found.start) not in self._shown:
                    self._shown.add((found.record_id, found.start))
                    remark(one_line(f"Found #{found.record_id}: “{found.quote}”"))
