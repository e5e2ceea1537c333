"""For a summary, a timeline or a piece of writing: what one window holds, as short notes that each cite a record."""

import re
from collections.abc import Iterator
from string import Template

from qera_desktop.pipeline.calls import Calls
from qera_desktop.pipeline.context.prompt import Reading
from qera_desktop.pipeline.verify.grounding import Support
from qera_desktop.text.tokenize import one_line, words

_MOST_NOTES = 8
_PROMPT = f"""These records are one part of many, for this request: {{request}}
Do not answer yet. Note what matters for it in this part: at most {_MOST_NOTES} lines, each a record's number and one \
sentence on what happens there. Then write "end"."""
_GRAMMAR = Template(
    r"""start: line{0,$notes} "end"
line: record " " /[^\n]{8,200}/ "\n"
record: %json {"type": "integer", "minimum": 1, "maximum": $records, "x-guidance": {"whitespace_flexible": false}}
"""
)
_LINE = re.compile(r"^(\d+) (.+)\n", re.MULTILINE)


def take_notes(calls: Calls, reading: Reading, request: str) -> Iterator[tuple[int, str]]:
    """Record numbers and notes. A note with a name, number or quotation that is not in the window is emptied."""
    material = reading.material
    grammar = _GRAMMAR.substitute(notes=_MOST_NOTES, records=len(material.records))
    prompt = reading.prompt("notes", _PROMPT.format(request=one_line(request)))
    written = calls.write(prompt, 60 * _MOST_NOTES, grammar)
    support = Support((record.text for record in material.records.values()), material.facts)
    notes = {int(number): note.strip() for number, note in reversed(_LINE.findall(written.text))}
    for number, note in sorted(notes.items()):
        if words(material.records[number].text):
            copied = any(note in material.body(other) for other in material.records)
            yield number, "" if copied or support.unsupported(note) else note
