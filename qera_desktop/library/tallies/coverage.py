"""How the days that a query asks about lie against the days that the data covers."""

from collections.abc import Iterator
from datetime import date

from msgspec.structs import replace

from qera_desktop.library.tallies.describe import describe_window, listed, name_window
from qera_desktop.library.tallies.plan import ANY_DAY, Plan
from qera_desktop.library.tallies.query import During, OnWeekday
from qera_desktop.records import Window


def holds(window: Window, day: date) -> bool:
    return (window.start or date.min) <= day <= (window.end or date.max)


def _overlap(one: Window, other: Window) -> Window | None:
    start, end = max(one.start or date.min, other.start or date.min), min(one.end or date.max, other.end or date.max)
    return Window(start, end) if start <= end else None


def _spans(plan: Plan) -> list[Window]:
    """Each source's first to last day within the scope's dates. Spans that meet are joined."""
    spans: list[tuple[date, date]] = []
    for first, last in sorted((s.first.date(), s.last.date()) for s in plan.sources if s.first and s.last):
        if spans and (first - spans[-1][1]).days <= 1:
            spans[-1] = (spans[-1][0], max(spans[-1][1], last))
        else:
            spans.append((first, last))
    return [within for span in spans if (within := _overlap(Window(*span), plan.dates))]


def _asked(plan: Plan) -> list[During]:
    return [filter for filter in plan.query.filters + plan.part if isinstance(filter, During) and not filter.negated]


def _extent(plan: Plan) -> str:
    return listed([describe_window(span) for span in _spans(plan)])


def is_outside(plan: Plan, window: Window) -> bool:
    return not any(_overlap(window, span) for span in _spans(plan))


def why_outside(plan: Plan) -> str | None:
    """What to say instead of 0 where the data has none of the days asked about."""
    if not any(isinstance(filter, During | OnWeekday) for filter in plan.filters + plan.part):
        return None
    if not any(source.first for source in plan.sources):
        return f"the {plan.noun}s have no dates"
    if not _spans(plan):
        return _say_outside(replace(plan, dates=ANY_DAY), (plan.dates,))
    outside = (f.windows for f in _asked(plan) if all(is_outside(plan, window) for window in f.windows))
    return next((_say_outside(plan, windows) for windows in outside), None)


def _say_outside(plan: Plan, windows: tuple[Window, ...]) -> str:
    names = listed([name_window(window) for window in windows])
    return f"{names} {'is' if len(windows) == 1 else 'are'} outside the data, which covers {_extent(plan)}"


def coverage_notes(plan: Plan) -> list[str]:
    def is_inside(window: Window) -> bool:
        return any(all(holds(span, end) for end in (window.start, window.end) if end) for span in _spans(plan))

    windows = [window for filter in _asked(plan) for window in filter.windows if not is_outside(plan, window)]
    partly = [name_window(window) for window in windows if not is_inside(window)]
    return [f"Only partly inside the data, which covers {_extent(plan)}: {listed(partly)}."] if partly else []


def covered_days(plan: Plan) -> Iterator[date]:
    """The days of the data that the query's filters let through."""
    filters = [filter for filter in plan.query.filters if isinstance(filter, During | OnWeekday)]
    for span in _spans(plan):
        assert span.start and span.end
        for day in map(date.fromordinal, range(span.start.toordinal(), span.end.toordinal() + 1)):
            if all(_lets_through(filter, day) != filter.negated for filter in filters):
                yield day


def _lets_through(filter: During | OnWeekday, day: date) -> bool:
    if isinstance(filter, OnWeekday):
        return day.weekday() in filter.weekdays
    return any(holds(window, day) for window in filter.windows)
