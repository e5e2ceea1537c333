"""How filters go together."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from datetime import date

from msgspec.structs import replace

from qera_desktop.library.tallies.query import Compares, During, FieldIs, Filter, FromSource, Key, Mentions, SentBy

_BOTH = re.compile(r"\b(both|ambos|ambas|sowohl|à la fois)\b", re.IGNORECASE)


def axis(filter: Filter) -> Hashable:
    """Two filters on one axis are alternatives, so a later one takes the place of an earlier one."""
    bound = filter.comparison[0] if isinstance(filter, Compares) else None
    return type(filter), getattr(filter, "column", None), bound


def not_restated(filters: Sequence[Filter], restated: Sequence[Filter]) -> list[Filter]:
    axes = {axis(filter) for filter in restated}
    return [filter for filter in filters if axis(filter) not in axes and not isinstance(filter, FromSource)]


def merged(filters: Sequence[Filter], text: str = "") -> tuple[Filter, ...]:
    """Runs and rides means either. Comparisons all hold, and so do windows of which one lies in another."""
    alike: dict[Hashable, list[Filter]] = defaultdict(list)
    for at, filter in enumerate(filters):
        both = isinstance(filter, Mentions) and not filter.negated and bool(_BOTH.search(text))
        alone = both or isinstance(filter, Compares) or any(_overlap(filter, other) for other in filters[:at])
        alike[at if alone else (axis(filter), filter.negated)].append(filter)
    result = []
    for first, *others in alike.values():
        if others:
            # Each kind of filter that can merge lists its alternatives in one field.
            field = next(name for name in first.__struct_fields__ if isinstance(getattr(first, name), tuple))
            together = tuple(dict.fromkeys(value for filter in (first, *others) for value in getattr(filter, field)))
            said = ", ".join(dict.fromkeys(filter.words for filter in (first, *others)))
            first = replace(first, **{field: together}, words=said)
        result.append(first)
    return tuple(result)


def _overlap(one: Filter, other: Filter) -> bool:
    if not (isinstance(one, During) and isinstance(other, During)):
        return False
    return any(
        (a.start or date.min) <= (b.end or date.max) and (b.start or date.min) <= (a.end or date.max)
        for a in one.windows
        for b in other.windows
    )


def each_of(filters: Sequence[Filter]) -> Key | None:
    """Where several values or people are counted together, each one's own figure is shown as well."""
    for filter in (filter for filter in filters if not filter.negated):
        if isinstance(filter, FieldIs) and len(filter.values) > 1:
            return Key("field", filter.column)
        if isinstance(filter, SentBy) and len(filter.senders) > 1:
            return Key("sender")
    return None
