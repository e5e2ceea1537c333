"""What Ask sees of a scope that is too large to read whole: its sources, people, columns and dates."""

from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec.structs import replace

from qera_desktop.library import Library
from qera_desktop.library.tallies.describe import describe_day, describe_window
from qera_desktop.records import Scope, Source, Window
from qera_desktop.text.tokenize import one_line

_MOST_SOURCES = 12
_MOST_NAMES = 8
_LONGEST_NAME = 40


def overview(library: Library, scope: Scope) -> str:
    counts = {source.id: library.count(replace(scope, sources=(source.id,))) for source in library.sources(scope)}
    sources = [replace(source, records=counts[source.id]) for source in library.sources(scope) if counts[source.id]]
    sources.sort(key=lambda source: -source.records)
    lines = [line for source in sources[:_MOST_SOURCES] for line in _about(library, source, scope)]
    if others := [source.name for source in sources[_MOST_SOURCES:]]:
        lines.append(f"# {len(others)} smaller sources, such as {_some(others)}")
    if scope.start or scope.end:
        lines.append(f"Only these dates are in scope: {describe_window(Window(scope.start, scope.end))}")
    return "\n".join(["The records are too many to show, so they will be searched. This is what there is.", *lines])


def _about(library: Library, source: Source, scope: Scope) -> Iterator[str]:
    dates = f", {describe_day(source.first)} to {describe_day(source.last)}" if source.first and source.last else ""
    yield f"# {_some([source.name])} ({source.format}): {source.records} records{dates}"
    whole = Scope((source.id,))
    for label, names in (
        ("People", library.people(whole)),
        ("Threads", scope.threads or library.threads(whole)),
        ("Columns", [column.name for column in source.columns]),
    ):
        if names:
            yield f"{label}: {_some(names)}" + (" and others" if len(names) > _MOST_NAMES else "")


def _some(names: Iterable[str]) -> str:
    return ", ".join(one_line(name)[:_LONGEST_NAME] for name in islice(names, _MOST_NAMES))
