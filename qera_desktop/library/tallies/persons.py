"""The persons that a query names, as senders are joined and separated."""

from collections.abc import Callable, Collection, Iterable

from msgspec.structs import replace

from qera_desktop.library.tallies.conditions import caseless
from qera_desktop.library.tallies.query import Filter, Query, SentBy
from qera_desktop.records import People


def under_current_names(query: Query, people: People, senders: Collection[str]) -> Query:
    """Any of a person's names becomes the one that they go by. `senders` are the library's."""
    persons = {caseless(people.name(sender)) for sender in senders}
    former = {caseless(sender): name for sender, name in people.names.items() if caseless(sender) not in persons}
    return with_persons(query, lambda name: [people.names.get(name) or former.get(caseless(name), name)])


def every_filter(query: Query) -> tuple[Filter, ...]:
    return *query.filters, *query.part, *(every_filter(query.minus) if query.minus else ())


def with_persons(query: Query, meant: Callable[[str], Iterable[str]]) -> Query:
    def changed(filters: tuple[Filter, ...]) -> tuple[Filter, ...]:
        return tuple(
            replace(filter, senders=tuple(dict.fromkeys(one for name in filter.senders for one in meant(name))))
            if isinstance(filter, SentBy)
            else filter
            for filter in filters
        )

    minus = query.minus and with_persons(query.minus, meant)
    return replace(query, filters=changed(query.filters), part=changed(query.part), minus=minus)
