"""A date that is written once for several rows, with empty cells or ditto marks below it."""

from collections.abc import Callable
from itertools import pairwise

from qera_desktop.importers.job import File, Job
from qera_desktop.importers.report import Choice
from qera_desktop.importers.tables import headers
from qera_desktop.importers.tables.columns import Field
from qera_desktop.importers.tables.layout import kind_of
from qera_desktop.text.currencies import SIGNS

_OUTCOME = headers.Hint("finished completed done read paid sent received returned sold watched bezahlt erledigt")


def blanks_repeat(when: Field, rows: list[list[str]], job: Job, file: File) -> bool:
    """Whether an empty date means the one above. `rows` are the first rows of data."""
    # The unused rows of a template hold only its formulas' zeros.
    cells = [row[when.index] for row in rows if "".join(row).strip(f"0.,:- {SIGNS}")]
    blanks = cells.count("")
    # A task that is not yet due and a book that is not yet read have no date, and their name comes first.
    named_first = any(kind_of(cell) == "text" for row in rows if not row[when.index] for cell in row[: when.index])
    may_lack = named_first or headers.SIDE_DATE.within(when.name) or _OUTCOME.within(when.name)
    if blanks < 2 or may_lack or not (cells[0] and when.read):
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
