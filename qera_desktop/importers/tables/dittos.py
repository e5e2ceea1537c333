"""A date that is written once for several rows, with empty cells or ditto marks below it."""

from collections.abc import Callable
from itertools import pairwise

from qera_desktop.importers.job import File, Job
from qera_desktop.importers.report import Choice
from qera_desktop.importers.tables import headers
from qera_desktop.importers.tables.columns import Field

_PLAIN_DAY = headers.Hint("date day datum tag fecha data dia jour дата 日付 日期")


def blanks_repeat(when: Field, cells: list[str], job: Job, file: File) -> bool:
    """Whether an empty date means the one above. `cells` are those of the first rows of data."""
    blanks = cells.count("")
    # A task that is not yet due and a book that is not yet read have no date.
    leads = _PLAIN_DAY.matches(when.name) or (when.index == 0 and not headers.SIDE_DATE.within(when.name))
    if blanks < 2 or not (leads and cells[0] and when.read):
        return False
    days = [day.replace(tzinfo=None) for day in map(when.read, filter(None, cells)) if day]
    steps = [(after > before) - (after < before) for before, after in pairwise(days)]
    in_order = min(steps.count(1), steps.count(-1)) * 10 <= len(steps)
    written_once = steps.count(0) * 10 <= len(steps)
    common = blanks * 5 >= len(cells)
    signs = in_order + written_once + common
    if signs < 2:
        return False
    if signs == 3 and any(cells[cells.index("") :]):
        return True
    above = cells[cells.index("") - 1]
    choices = [
        Choice("above", "The date above", (f"the row below {above} is of that day too",)),
        Choice("none", "No date", (f"the row below {above} has none",)),
    ]
    question = f"What does an empty cell in “{when.name}” mean?"
    return job.choose(file, question, choices, "above" if len(days) == 1 else "none") == "above"


def filling(marks: frozenset[str]) -> Callable[[list[str]], list[str]]:
    """Takes a column batch by batch, and puts the cell above in the place of each mark."""
    above = ""

    def fill(cells: list[str]) -> list[str]:
        nonlocal above
        return [(above := (above or cell) if cell in marks else cell) for cell in cells]

    return fill
