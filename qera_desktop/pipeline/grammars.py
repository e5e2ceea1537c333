"""Structured replies. Every list and string in a schema is bounded, so a reply always ends."""

import json

import msgspec

from qera_desktop.engine.model import Prompt
from qera_desktop.errors import ModelError
from qera_desktop.pipeline.calls import Calls

# No free white space, in which a model can lose itself.
_COMPACT = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}


def write_json[T](calls: Calls, prompt: Prompt, shape: type[T], max_tokens: int) -> T:
    schema = {**msgspec.json.schema(shape), "x-guidance": _COMPACT}
    written = calls.write(prompt, max_tokens, f"start: %json {json.dumps(schema)}")
    try:
        return msgspec.json.decode(written.text, type=shape)
    except msgspec.DecodeError as error:
        raise ModelError("The model's reply was cut off.") from error


def one_line_of(most_characters: int) -> str:
    return f'start: /[^\\n]{{1,{most_characters}}}/ "\\n"?'


def record_rule(records: int) -> str:
    """Defines `record`, for a grammar whose lines point at the material."""
    number = {"type": "integer", "minimum": 1, "maximum": records, "x-guidance": {"whitespace_flexible": False}}
    return f"record: %json {json.dumps(number)}\n"
