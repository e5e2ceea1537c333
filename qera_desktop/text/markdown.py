"""Escaping, so that Markdown shows text as it is."""

import re

from qera_desktop.text.tokenize import one_line

# Answers are also read as plain text, so only what CommonMark or a citation would take is escaped: "$5" stays.
_IN_AN_ANSWER = re.compile(r"[\\`*\[\]~|]|<(?=\S)|(?<![^\W_])_|&(?=#?\w+;)|\((?=[Rr]ecords? )")
# Other programs add formulas, tags and attributes. A citation keeps its bare brackets, unless what follows would
# give it an address or define it.
_IN_A_FILE = re.compile(r"[\\`*_<>&|~#${^]|\[(?!\d+\](?![(:]))|^[+=-]|=(?==)")
# Matches up to the mark that would open a heading, a quotation, a rule or a list.
_BEFORE_A_BLOCK_MARK = re.compile(r"^(?:(?=#+(?!\S)|>|[-+=](?:[- =]|$))|\d+(?=[.)](?!\S)))")


def as_markdown(text: str) -> str:
    """For an answer: on one line, and with nothing that could pass for a citation."""
    return _escaped(_IN_AN_ANSWER, one_line(text))


def as_portable_markdown(line: str) -> str:
    """For an exported file, which a reader of any dialect may open."""
    return _escaped(_IN_A_FILE, line)


def _escaped(marks: re.Pattern[str], line: str) -> str:
    return _BEFORE_A_BLOCK_MARK.sub(r"\g<0>\\", marks.sub(r"\\\g<0>", line))
