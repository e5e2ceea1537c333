"""With the material in view, the model details one requirement and says what must be found for it."""

from datetime import date
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from qera_desktop.pipeline.calls import Calls
from qera_desktop.pipeline.context.prompt import Reading
from qera_desktop.pipeline.grammars import write_json
from qera_desktop.pipeline.results import Need, NeedKind, Requirement
from qera_desktop.records import Window
from qera_desktop.text.tokenize import one_line

_Phrase = Annotated[str, Meta(min_length=1, max_length=60)]
_Phrases = Annotated[tuple[_Phrase, ...], Meta(max_length=4)]
_Day = Annotated[str, Meta(pattern=r"^[12][0-9]{3}-[01][0-9]-[0-3][0-9]$")]


class _Need(Struct, forbid_unknown_fields=True):
    question: Annotated[str, Meta(min_length=3, max_length=160)]
    kind: NeedKind
    terms: _Phrases = ()
    dates: tuple[_Day, _Day] | None = None


class _Details(Struct, forbid_unknown_fields=True):
    needs: Annotated[tuple[_Need, ...], Meta(max_length=4)]
    scope: Annotated[str, Meta(max_length=120)] = ""
    dates: tuple[_Day, _Day] | None = None
    required: _Phrases = ()
    exclusions: _Phrases = ()


_EXAMPLE = "Who has the key?"
_PROMPT = """Plan only; do not answer yet. In JSON, give the "needs" of the request: the questions that the records \
must settle, each complete in itself, with its "kind" (lookup, enumerate, count, compute, compare or judge). Only \
where my own words call for it, add "terms" and "dates" to look under, the "scope", strings "required" in the \
reply, and "exclusions" from it.

Request: {example}
{{"needs": [{{"question": "{example}", "kind": "lookup"}}]}}

Request: {words}"""


def detail(calls: Calls, reading: Reading, requirement: Requirement) -> tuple[Requirement, list[Need]]:
    prompt = reading.prompt(
        "ask.needs", _PROMPT.format(example=_EXAMPLE, words=one_line(requirement.words)), with_turns=True
    )
    details = write_json(calls, prompt, _Details, 600)
    detailed = replace(
        requirement,
        scope=details.scope,
        window=_window(details.dates),
        required=details.required,
        exclusions=details.exclusions,
    )
    needs = [
        Need(id=0, kind=n.kind, question=n.question, serves=(requirement.id,), terms=n.terms, window=_window(n.dates))
        for n in details.needs
        if n.question != _EXAMPLE
    ]
    return detailed, [] if requirement.kind == "rule" else needs


def _window(days: tuple[str, str] | None) -> Window | None:
    try:
        return days and Window(*msgspec.convert(days, tuple[date, date]))
    except msgspec.ValidationError:
        return None
