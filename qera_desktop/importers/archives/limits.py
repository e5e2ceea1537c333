"""How much an import accepts. Each limit is well above what real exports hold; past it comes a quick refusal."""

from qera_desktop.errors import QeraError
from qera_desktop.library.ingest.staging import LONGEST_RECORD

GIGABYTE = 1024**3
MEGABYTE = 1024**2

MOST_FILES = 500_000
"""Files and folders in one dropped folder or zip."""
LARGEST_ZIP_INDEX = 256 * MEGABYTE
DEEPEST_FOLDER = 100
DEEPEST_ZIP = 4
"""Zips within zips."""
LARGEST_UNPACKED = 200 * GIGABYTE
"""What the zips of one dropped path hold in all."""
HIGHEST_RATIO = 500
"""Unpacked to packed size, for whatever unpacks to more than `ALWAYS_UNPACKED`."""
ALWAYS_UNPACKED = 16 * MEGABYTE

LARGEST_WHOLE = 512 * MEGABYTE
"""A file that cannot be streamed, and is held in memory."""
LARGEST_WORKBOOK = 2 * GIGABYTE
"""Unpacked."""
MOST_PIECES = 10_000_000
"""Lines or JSON values that are held at once. Each takes far more memory than its few bytes in the file."""
MOST_TAGS = 5_000_000
MOST_ATTRIBUTES = 1000
LONGEST_VALUE = 64_000_000
"""The characters of a JSON value or an XML tag within a streamed file."""
DEEPEST_NESTING = 200
"""Of a JSON value, and of a mail's parts. A mail is refused where Python's stack ends, some way further down."""
DEEPEST_MARKUP = 1000
LONGEST_NAME = 5000
"""Of a sender, thread, source, column or zip entry. Most of these are repeated in every record."""
MOST_ACCENTS = 1000
"""On one letter. Putting them in order takes quadratic time."""

MOST_COLUMNS = 2000
MOST_CELLS = 40_000_000
"""That a table's rows leave out."""
MOST_TABLES = 500
"""One below the other."""
MOST_REPEATED_TEXT = 500_000_000
"""The characters that a calendar's series come to. Its file can write a text once for many rows."""
MOST_OCCURRENCES = 5000
"""Of one series in a calendar. Its later ones are skipped."""
MOST_EVENTS = 1_000_000
MOST_DAYS_TRIED = 3_000_000
"""In the search for a calendar's occurrences. A rule can ask for a day that never comes."""
MOST_DEVICES = 1000
MOST_SERIES = 10_000
"""Of Apple Health: the combinations of a measurement and a device."""


class PastLimit(QeraError):
    """`template` has a place for the limit, as in "It has more than {} columns"."""

    def __init__(self, template: str, limit: int, advice: str = "") -> None:
        super().__init__(f"{template.format(f'{limit:,}')}, which is the limit. {advice}".rstrip())


class LineTooLong(PastLimit):
    def __init__(self) -> None:
        super().__init__("It has a line of more than {} characters", LONGEST_RECORD)


class RecordTooLong(QeraError):
    def __init__(self, line: int, what: str = "a message") -> None:
        super().__init__(f"Line {line} begins {what} of more than {LONGEST_RECORD:,} characters, the limit.")


class TooDeep(PastLimit):
    def __init__(self) -> None:
        super().__init__("It is nested more than {} deep", DEEPEST_NESTING)


class TooSparse(PastLimit):
    def __init__(self) -> None:
        super().__init__("Its rows leave out more than {} cells", MOST_CELLS)


class TooWide(PastLimit):
    def __init__(self) -> None:
        super().__init__("It has more than {} columns", MOST_COLUMNS)


def workbook_memory(size: int) -> int:
    """What a workbook file of this size may take while it is read. A cell takes 32 bytes, even an empty one."""
    return min(GIGABYTE + 100 * size, 6 * GIGABYTE)


def checked_name(name: str) -> str:
    """As it can be stored."""
    if len(name) > LONGEST_NAME:
        raise PastLimit("It has a name of more than {} characters", LONGEST_NAME)
    return printable(name)


def printable(text: str) -> str:
    """Apps cut text in the middle of an emoji, and a file's name can be any bytes. UTF-8 holds neither."""
    return text.encode(errors="replace").decode()


def check_lines(count: int) -> None:
    if count > MOST_PIECES:
        raise PastLimit("More than {} of its lines would have to be held at once", MOST_PIECES)
