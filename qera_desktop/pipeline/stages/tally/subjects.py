"""What a tally can be about: all the chats in scope, or the tables that share their columns."""

import re
from collections import defaultdict
from datetime import date

from msgspec import Struct
from msgspec.structs import replace

from qera_desktop.library import Library
from qera_desktop.library.browse import counts
from qera_desktop.library.people.roster import is_owner, who_is_who
from qera_desktop.library.tallies.plan import within_threads
from qera_desktop.records import Column, People, Scope, Source, first_and_last_day
from qera_desktop.text.numbers import normal_unit

MOST_VALUES = 5_000
# Such a column numbers its rows, and measures nothing.
_LABEL = re.compile(r"(?:\w ?#|\b(?:id|no|nr|ref|isbn)\.?|\w number|_id)$|^#$", re.IGNORECASE)


class Subject(Struct, frozen=True):
    sources: tuple[Source, ...]
    scope: Scope
    measures: tuple[Column, ...]
    values: dict[str, list[str]]
    """Each text column's values, most frequent first."""
    people: list[str]
    """Those who write within the scope, most first."""
    first: date | None
    last: date | None
    names: dict[str, str]
    """The person for each name that they have, here or in another source."""
    writers: dict[int, frozenset[str]]
    """The persons of each source that has any, whatever the scope's dates."""
    owners: frozenset[str]
    """The senders, such as "Me", that stand for whoever made an export."""
    me: str | None
    """Who the user has said they are."""
    myself: tuple[str, ...]
    """The persons here whom "I" stands for. Empty where that is not known."""

    @property
    def name(self) -> str:
        return ", ".join(source.name for source in self.sources[:3])

    @property
    def is_table(self) -> bool:
        return self.sources[0].shape == "table"


def unit_of(column: Column) -> str:
    """The unit of a column's stored numbers, which a header such as "Minutes" may be alone in giving."""
    if column.type == "duration":
        return "s"
    # "HR" is a heart rate, and the "min" of a column that does not add up is a minimum.
    ambiguous = ("hr",) if column.additive else ("hr", "min")
    names = (word for word in column.name.split() if word.lower().rstrip(".") not in ambiguous)
    return column.unit or next(filter(None, map(normal_unit, names)), "")


def unit_meant(word: str, subject: Subject) -> str:
    """The unit that a word of a request names. None is named by a word that a header uses in another sense."""
    unit = normal_unit(word)
    headed = [column for column in subject.measures if word.lower() in column.name.lower().split()]
    return "" if headed and unit not in map(unit_of, headed) else unit


def subjects(library: Library, scope: Scope) -> list[Subject]:
    alike: dict[frozenset[str] | str, list[Source]] = defaultdict(list)
    for source in sorted(
        within_threads(library, scope) or library.sources(scope), key=lambda source: -len(source.columns)
    ):
        columns = frozenset(column.name.casefold() for column in source.columns)
        # The same log, saved once with a column or two more, is still the same log.
        wider = (key for key in alike if isinstance(key, frozenset) and columns <= key and len(key) < 2 * len(columns))
        alike[next(wider, columns) if source.shape == "table" else source.shape].append(source)
    people = who_is_who(library)
    with library.reading() as db:
        senders = counts.senders(db)
    found = (_subject(library, scope, tuple(group), people, senders) for group in alike.values())
    return sorted(found, key=lambda subject: subject.sources[0].id)


def _subject(
    library: Library, scope: Scope, sources: tuple[Source, ...], people: People, senders: dict[int, list[str]]
) -> Subject:
    scope = replace(scope, sources=tuple(source.id for source in sources))
    columns = {column.name.casefold(): column for source in sources for column in source.columns}.values()
    first, last = first_and_last_day(sources)
    writers = {s.id: frozenset(map(people.name, senders[s.id])) for s in sources if s.id in senders}
    owners = frozenset(sender for s in sources for sender in senders.get(s.id, ()) if is_owner(sender, s.format))
    present = list(library.people(scope))[:MOST_VALUES]
    names = {name: name for name in present}
    myself = _myself(people, writers, owners)
    return Subject(
        sources,
        scope,
        tuple(c for c in columns if c.type in ("number", "duration") and not _LABEL.search(c.name)),
        {
            c.name: list(library.values(scope, c.name, MOST_VALUES))
            for c in columns
            if c.type == "text" and not _LABEL.search(c.name)
        },
        present,
        first,
        last,
        names | {sender: name for sender, name in people.names.items() if name in names or name in myself},
        writers,
        owners,
        people.me,
        myself,
    )


def _myself(people: People, writers: dict[int, frozenset[str]], owners: frozenset[str]) -> tuple[str, ...]:
    """In each source, who the user has said they are, or else whom the export calls its owner."""
    # An owner that the user has given to another person is that person's: it was their export.
    stand_ins = {people.name(owner) for owner in owners if people.me is None or people.name(owner) == owner}
    each = [persons & {people.me} or persons & stand_ins for persons in writers.values()]
    # The owner's messages of one chat would pass for the user's in all of them.
    return tuple(sorted({name for found in each for name in found})) if people.me or all(each) else ()
