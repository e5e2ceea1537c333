"""Whether a query can be run, and on which sources."""

from msgspec import Struct
from msgspec.structs import replace

from qera_desktop.errors import QeraError
from qera_desktop.library import Library
from qera_desktop.library.browse import counts
from qera_desktop.library.db.sql import scope_sql, to_datetime
from qera_desktop.library.tallies.conditions import caseless, column_of
from qera_desktop.library.tallies.describe import listed
from qera_desktop.library.tallies.query import Compares, During, FieldIs, Filter, FromSource, Key, Query, SentBy
from qera_desktop.records import People, Scope, Source, Window

ANY_DAY = Window(None, None)
TIME_KEYS = ("weekday", "day", "month", "year")


class Plan(Struct, frozen=True):
    library: Library
    query: Query
    dates: Window
    """The scope's."""
    sources: tuple[Source, ...]
    newest_record: int
    notes: tuple[str, ...]
    threads: tuple[str, ...] | None
    """The scope's."""
    people: People
    senders: dict[int, list[str]]
    """Each source's, as written. Known only if the query turns on who wrote."""

    def as_written(self, filter: Filter, source: Source) -> Filter:
        """A filter by persons, as one by all the names that they write under in a source."""
        if not isinstance(filter, SentBy):
            return filter
        wanted, senders = set(map(caseless, filter.senders)), self.senders.get(source.id, ())
        return replace(filter, senders=tuple(one for one in senders if caseless(self.people.name(one)) in wanted))

    @property
    def by_sender(self) -> bool:
        """Whether it tells all persons apart."""
        return Key("sender") in (self.query.group, self.distinct)

    @property
    def named(self) -> list[str]:
        """The persons in its filters."""
        return [name for filter in self.filters + self.part if isinstance(filter, SentBy) for name in filter.senders]

    @property
    def filters(self) -> tuple[Filter, ...]:
        """The query's, and the scope's dates."""
        return self.query.filters + (() if self.dates == ANY_DAY else (During((self.dates,)),))

    @property
    def noun(self) -> str:
        """What one record is called."""
        shapes = {source.shape for source in self.sources}
        return "message" if shapes == {"chat"} else "row" if shapes == {"table"} else "record"

    @property
    def column(self) -> str | None:
        """The column that is measured."""
        return None if self.query.operation in ("count", "distinct") else self.query.column

    @property
    def is_pick(self) -> bool:
        """The result is one record's time or cell."""
        return self.query.operation in ("first", "last")

    @property
    def distinct(self) -> Key | None:
        return self.query.distinct if self.query.operation == "distinct" else None

    @property
    def part(self) -> tuple[Filter, ...]:
        return self.query.part if self.query.operation == "share" else ()

    @property
    def split(self) -> tuple[Window, ...]:
        """The windows that get a figure each."""
        several = (f.windows for f in self.filters if isinstance(f, During) and not f.negated and len(f.windows) > 1)
        return tuple(dict.fromkeys(next(several, ())))


def make_plan(library: Library, scope: Scope, query: Query, newest_record: int, people: People) -> Plan:
    plan = Plan(library, query, Window(scope.start, scope.end), (), newest_record, (), scope.threads, people, {})
    _check_shape(plan)
    if plan.by_sender or plan.named:
        with library.reading() as db:
            plan = replace(plan, senders=counts.senders(db))
    sources = within_threads(library, scope)
    for filter in query.filters:
        if isinstance(filter, FromSource):
            sources = [source for source in sources if (source.id in filter.sources) != filter.negated]
    if not sources:
        raise QeraError(f"There is no source {'' if scope.threads is None else 'with the chosen threads '}to count in.")
    notes = []
    for need, having in _needs(plan, sources):
        if not (kept := [source for source in sources if source.id in having]):
            raise QeraError(f"{listed([source.name for source in sources])}: there is no {need} to count by.")
        # That a chat has no Distance goes without saying.
        shapes = {source.shape for source in kept}
        if others := [source.name for source in sources if source.id not in having and source.shape in shapes]:
            notes.append(f"Left out for having no {need}: {listed(others)}.")
        sources = kept
    if query.operation in ("sum", "share") and query.column:
        columns = (column_of(source, query.column) for source in sources)
        if any(column and not column.additive for column in columns):
            raise QeraError(f"{query.column} cannot be added up: it is a running total or a rate, not an amount.")
    return replace(plan, sources=tuple(sources), notes=tuple(notes))


def within_threads(library: Library, scope: Scope) -> list[Source]:
    """The scope's sources that have its threads, each with the first and last time of those threads alone."""
    if scope.threads is None:
        return library.sources(scope)
    sources = []
    for source in library.sources(scope):
        if not library.threads(Scope((source.id,))).keys().isdisjoint(scope.threads):
            where, params = scope_sql(Scope((source.id,), threads=scope.threads))
            query = f"SELECT absolute, min(time), max(time) FROM records WHERE {where} GROUP BY 1"
            with library.reading() as db:
                rows = db.execute(query, params).fetchall()
            found = (to_datetime(time, absolute) for absolute, *ends in rows for time in ends)
            times = sorted(filter(None, found), key=lambda time: time.replace(tzinfo=None))
            sources.append(replace(source, first=times[0] if times else None, last=times[-1] if times else None))
    return sources


def _check_shape(plan: Plan) -> None:
    query = plan.query
    if query.operation in ("sum", "mean", "median", "min", "max") and not query.column:
        raise QeraError(f"A {query.operation} needs a column of numbers.")
    if query.operation == "distinct" and not query.distinct:
        raise QeraError("A count of different values needs something to tell them apart by.")
    if query.operation == "share" and not (query.part or query.group):
        raise QeraError("A share needs a part to compare with the whole.")
    if query.rank and not (query.group or plan.split):
        raise QeraError("A ranking needs groups to rank.")
    if query.rank and plan.is_pick and not query.column:
        raise QeraError("A ranking needs a number for each group, not a time.")
    if any(key and key.by == "field" and not key.column for key in (query.group, query.distinct)):
        raise QeraError("Grouping by a field needs the field's name.")


def _needs(plan: Plan, sources: list[Source]) -> list[tuple[str, set[int]]]:
    """What the query needs of a source, and the sources that have it."""
    filters = plan.filters + plan.part
    keys = [key for key in (plan.query.group, plan.distinct) if key]
    numbers = [filter.column for filter in filters if isinstance(filter, Compares)]
    others = [filter.column for filter in filters if isinstance(filter, FieldIs)]
    others += [key.column for key in keys if key.by == "field" and key.column]
    if plan.column:
        (others if plan.is_pick and not plan.query.rank else numbers).append(plan.column)
    needs = [(f"column “{name}”", {s.id for s in sources if column_of(s, name)}) for name in (*numbers, *others)]
    for name in numbers:
        numeric = {s.id for s in sources if (column := column_of(s, name)) and column.type in ("number", "duration")}
        needs.append((f"column of numbers “{name}”", numeric))
    if plan.by_sender or plan.named:
        needs.append(("sender", set(plan.senders)))
    return needs
