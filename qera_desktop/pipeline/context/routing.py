"""Which needs are searched for, and which give a search no words and are read by date."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from qera_desktop.pipeline.context.calendar import Calendar, within
from qera_desktop.pipeline.cues import OVERVIEW, Cue, topics
from qera_desktop.pipeline.results import Need, Requirement
from qera_desktop.pipeline.stages.filter import Plan
from qera_desktop.records import Scope, Source, Window
from qera_desktop.text.tokenize import blanked_spans, says

_BY_DATE = ("summary", "timeline", "write")
_SUMMARY = Cue("summarise summarize summary recap timeline resume resumen zusammenfassung zusammen résumé")
_WHAT_IS_NEW = Cue(
    """happen happened happening miss missed new topics highlights gist discussed discussing talked talking talk_about
    pasó perdí verpasst passiert passé raté"""
)
_NOTES = Cue("notes notas notizen")


class Route(Struct, frozen=True):
    sought: tuple[Need, ...]
    by_date: tuple[Need, ...]
    days: Window | None
    scope: Scope
    """What is read by date: the days and the sources that the request names, within its scope."""


def route(
    plan: Plan, question: str, before: Sequence[str], calendar: Calendar, scope: Scope, sources: Sequence[Source]
) -> Route:
    """`before` holds the earlier questions that this one leans on. Without a plan, the question's words decide."""
    requirements = plan.requirements
    needs = plan.needs
    if not needs:
        requirements = (Requirement(id=0, words=question, kind="summary" if _SUMMARY.found_in(question) else "lookup"),)
        needs = (Need(id=0, kind="lookup", question=question, serves=(0,)),)
    dated = [r for r in requirements if r.kind in _BY_DATE or _has_no_subject(r, before, calendar)]
    by_date = tuple(need for need in needs if any(r.id in need.serves for r in dated))
    asked = " ".join(requirement.words for requirement in dated)
    texts = (asked, " ".join(need.question for need in by_date), *reversed(before))
    days = next(filter(None, map(calendar.days_to_read, texts)), None)
    named = tuple(source.id for source in sources if _names(asked, source))
    return Route(
        tuple(need for need in needs if need not in by_date),
        by_date,
        days,
        replace(within(scope, days), sources=named or scope.sources),
    )


def _has_no_subject(requirement: Requirement, before: Sequence[str], calendar: Calendar) -> bool:
    """As in "what happened in April?", which a model may take for a fact or a list."""
    said = " ".join(blanked_spans(text, calendar.spans(text)) for text in (*before, requirement.words))
    is_open = requirement.kind != "rule" and not requirement.is_figure
    return (
        is_open and bool(_WHAT_IS_NEW.found_in(said) or _SUMMARY.found_in(said)) and not topics(said) - OVERVIEW.stems
    )


def _names(request: str, source: Source) -> bool:
    by_name = bool(topics(source.name) - OVERVIEW.stems) and says(request, source.name)
    return by_name or (source.shape == "notes" and bool(_NOTES.found_in(request)))
